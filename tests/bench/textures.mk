bench_PACKAGES += libstb-dev
$(BUILD)/tests/bench/textures: OWN_LIBS += -lstb
