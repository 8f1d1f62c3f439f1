bench_PACKAGES += gltfpack jq libnvtt-bin libphysfs-dev ninja-build python3-pil zip
LEFT_OUT += $(if $(call have,physfs.h),,tests/bench/shipping.c)
$(BUILD)/tests/bench/shipping: OWN_LIBS += -lphysfs
