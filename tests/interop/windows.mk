# make test-windows: the tests of the command line, put to ke-assets.exe under Wine.

lint_PACKAGES         += gcc-mingw-w64-x86-64-posix
interop_PACKAGES      += wine wine64
test-windows_PACKAGES  = $(test_PACKAGES) $(windows_PACKAGES) wine wine64

ifeq ($(SYSTEM),windows)
TOOL_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/*.c))
WINE_TOOLS   := $(patsubst %,$(BUILD)/tests/%.exe,test-assets live-game cook_mazes host hold)

$(BUILD)/tests/test-assets.exe: $(TOOL_OBJECTS) $(BUILD)/obj/tests/tools/test-assets.o \
    $(BUILD)/obj/tests/interop/windows/kills.o
$(BUILD)/tests/test-assets.exe: OWN_LIBS += -Wl,--wrap=kei_pipeline_open,--wrap=ke_cook_main \
    -Wl,--wrap=kei_file_rename,--wrap=kei_file_remove,--wrap=kei_file_write,--wrap=kei_file_sync
$(BUILD)/tests/live-game.exe: $(BUILD)/obj/tests/tools/live-game.o
$(BUILD)/tests/cook_mazes.exe: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard examples/c-cooker/*.c))
$(BUILD)/tests/host.exe: $(BUILD)/obj/tests/interop/windows/host.o
$(BUILD)/tests/hold.exe: $(BUILD)/obj/tests/interop/windows/hold.o
$(WINE_TOOLS): $(BUILD)/libke-cook.a
	$(LINK) $(ALL_LIBS)

.PHONY: wine-tools
wine-tools: $(WINE_TOOLS)
else
LEFT_OUT += $(wildcard tests/interop/windows/*.c)
endif

ifeq ($(filter deps,$(MAKECMDGOALS)),)
.PHONY: test-windows windows-test-programs

WITHOUT_THE_TOOL := $(patsubst %,tests/cli/%.bats,back_end bcn fuzz layers limits_runtime release_api)

windows-test-programs: windows
	@+$(WINDOWS_MAKE) wine-tools
	@tests/interop/windows/prepare.sh

test-windows: test-programs windows-test-programs
	@KE_WINE=1 tests/run $(filter-out $(WITHOUT_THE_TOOL),$(filter %.bats,$(TESTS)))

ifneq ($(shell command -v wine),)
interop: $(if $(shell command -v x86_64-w64-mingw32-g++-posix),test-windows)
endif
endif
