bench_PACKAGES += libstb-dev
$(BUILD)/tests/bench/encoders: OWN_LIBS += -lstb
