# Tests, benchmarks and linters. man/contributing.md says where each kind of test goes.

programs = $(patsubst %.c,$(BUILD)/%,$(filter-out $(LEFT_OUT),$(wildcard $(1))))

UNIT_TESTS     := $(call programs,tests/unit/*_test.c)
TEST_TOOLS     := $(call programs,tests/tools/*.c)
BENCH_PROGRAMS := $(call programs,tests/bench/*.c)
TESTS          ?= $(filter-out $(LEFT_OUT),$(wildcard tests/unit/*_test.c tests/cli/*.bats))
ANY_FOLDER     := encoders textures mobile transcode shipping reports runtime csharp team web
ALL_BENCHES    := $(basename $(notdir $(wildcard tests/bench/*.sh)))
BENCH          ?= $(ANY_FOLDER) $(if $(DIR),,$(filter-out $(ANY_FOLDER),$(ALL_BENCHES)))

export KE_BUILD := $(abspath $(BUILD))
export KE_CORPUS := $(abspath $(CORPUS))
export KE_SYSTEM := $(SYSTEM)
export KE_SANITIZE := $(SANITIZE)
export KE_LIBS = $(ALL_LIBS)
export PYTHON

$(BUILD)/libke-test-support.a: $(call objects,tests/support/*.c)

$(UNIT_TESTS) $(TEST_TOOLS) $(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o \
        $(BUILD)/libke-test-support.a $(BUILD)/libke-cook.a
	$(LINK) -lcmocka $(ALL_LIBS)

$(FUZZ_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o \
        $(if $(LIBFUZZER),,$(call objects,tests/fuzz/driver/replay.c)) \
        $(BUILD)/libke-test-support.a $(BUILD)/libke-cook.a
	$(LINK) $(if $(LIBFUZZER),-fsanitize=fuzzer -fsanitize-link-c++-runtime) $(ALL_LIBS)

.PHONY: reference test test-plain test-programs interop fuzz bench lint format
test-programs: all $(TEST_TOOLS) $(call programs,$(filter %.c,$(TESTS))) $(EXAMPLES) \
        $(if $(filter %/fuzz.bats,$(TESTS)),$(FUZZ_PROGRAMS))

test: test-programs
	@tests/run $(TESTS)

# Only os/ and the runtime's threads differ, so the other objects are copied and not compiled again.
test-plain: test-programs
	@mkdir -p $(BUILD)/plain
	@tar -C $(BUILD) -c --format=posix --exclude='*.d' --exclude=obj/lib/os --exclude=platform_posix.o \
	    obj gen | tar -C $(BUILD)/plain -x
	@+$(MAKE) BUILD=$(BUILD)/plain SYSTEM=plain test

interop: test-programs
	@tests/run $(wildcard tests/interop/*.bats)

# The define is gcc's sign of AddressSanitizer, which clang does not give.
fuzz:
	@+$(MAKE) BUILD=$(BUILD)/fuzz LIBFUZZER=1 CC=clang CXX=clang++ CFLAGS='-O2 -g1' \
	    CPPFLAGS=-D__SANITIZE_ADDRESS__ SANITIZE=fuzzer-no-link,address,undefined $(FUZZ:%=fuzz-%)

fuzz-%: $(BUILD)/tests/fuzz/%
	@tests/fuzz/driver/fuzz.sh $(FUZZ_SECONDS) $*

bench: all $(BENCH_PROGRAMS)
	@status=0; for name in $(BENCH); do \
	    echo "== $$name"; tests/bench/$$name.sh $(if $(DIR),"$(DIR)") || status=1; \
	done; exit $$status

reference: $(BUILD)/ke-assets
	$< --help-settings >man/settings.md
	$< --help-schema >formats/config.schema.json

FILES   ?= $(shell git ls-files --cached --others --exclude-standard)
C_FILES  = $(filter %.c %.h %.cpp,$(FILES))
SCRIPTS  = $(filter %.sh %.bash %.bats .ci/run .make/install-packages tests/run,$(FILES))
PY_FILES = $(filter %.py,$(FILES))
MANUALS  = $(filter man/%.1 man/%.3 man/%.5 man/%.7,$(FILES))
run_on   = $(if $(strip $(2)),$(1) $(2))
# The plain back end compiles here too.
NOT_TIDIED = $(filter-out lib/os/plain/%,$(LEFT_OUT))

format:
	@$(call run_on,clang-format -i,$(C_FILES))

WINDOWS_SOURCES := lib/os/windows/% lib/runtime/platform_windows.c lib/runtime/link/socket.c \
                   tests/interop/windows/%

ifneq ($(filter lint,$(MAKECMDGOALS)),)
lint: $(patsubst %.c,$(BUILD)/obj/%.windows-tidy,$(filter $(WINDOWS_SOURCES),$(filter %.c,$(FILES))))
lint: $(patsubst %,$(BUILD)/obj/%.tidy,$(basename $(filter-out %.h $(NOT_TIDIED),$(C_FILES))))
	@$(PYTHON) .make/layers.py
	@$(call run_on,clang-format --dry-run --Werror,$(C_FILES))
	@$(call run_on,shellcheck -x -P SCRIPTDIR,$(SCRIPTS))
	@$(call run_on,pyflakes3,$(PY_FILES))
	@$(call run_on,mypy --strict --ignore-missing-imports,$(filter-out tests/%,$(PY_FILES)))
	@$(call run_on,luacheck --quiet --std luajit+love,$(filter tests/interop/%.lua,$(FILES)))
	@$(call run_on,mandoc -Tlint -Wwarning,$(MANUALS))
endif

# clang-tidy also reports clang's own warnings, so the source meets both compilers. Its analyzer's
# budget for a function is a hundredth of the usual, which keeps CI quick; raise it for a deeper look.
ANALYZER_NODES ?= 2250
TIDY = @mkdir -p $(@D); echo "  tidy $<"; \
       clang-tidy --quiet --checks='clang-diagnostic-*' $< -- $(INCLUDES) $(CPPFLAGS) $(OWN_FLAGS) \
       -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

$(BUILD)/obj/%.tidy: %.c force | $(BUILD)/gen/build_config.h
	$(TIDY) -std=c11 $(C_WARNINGS) -fno-caret-diagnostics

$(BUILD)/obj/%.windows-tidy: %.c force
	$(TIDY) -std=c11 $(C_WARNINGS) -fno-caret-diagnostics --target=$(MINGW) \
	    -isystem /usr/$(MINGW)/include \
	    -Ilib/os/windows/libc -include extensions.h -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN=

$(BUILD)/obj/%.tidy: %.cpp force | $(BUILD)/gen/build_config.h
	$(TIDY) -std=c++17 $(WARNINGS) -fno-caret-diagnostics
