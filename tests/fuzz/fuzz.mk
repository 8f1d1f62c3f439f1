# Each .c file here is a fuzz target. `make fuzz` runs them under libFuzzer, and `make test` replays
# their inputs.

fuzz_PACKAGES += clang libclang-rt-dev llvm

FUZZ_TARGETS  = $(basename $(notdir $(filter-out $(LEFT_OUT),$(wildcard tests/fuzz/*.c))))
FUZZ_PROGRAMS = $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
FUZZ         ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 300

export KE_FUZZ_TARGETS = $(FUZZ_TARGETS)

$(BUILD)/tests/fuzz/json: OWN_LIBS += -ljansson
