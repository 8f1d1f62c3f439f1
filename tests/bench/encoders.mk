test_PACKAGES += libstb-dev
$(BUILD)/tests/bench/encoders: OWN_LIBS += -lstb

# tests/cli/bcn.bats checks this benchmark's measure of quality.
test-programs: $(BUILD)/tests/bench/encoders
