TEXTURE := lib/cookers/texture

COOKERS  += texture
PACKAGES += libastcenc-dev

ifneq ($(call have,astcenc.h),)
FEATURES  += KE_HAVE_ASTCENC
COOK_LIBS += -lastcenc -lstdc++
LEFT_OUT  += $(TEXTURE)/astc_absent.c
# libastcenc cannot tell its version, so that comes from the name of the library's file.
ASTCENC_VERSION := $(patsubst libastcenc.so.%,%,\
                     $(notdir $(realpath $(shell $(CC) -print-file-name=libastcenc.so))))
else
LEFT_OUT  += $(TEXTURE)/astc.cpp
endif

$(BUILD)/obj/$(TEXTURE)/astc.%: OWN_FLAGS += -DASTCENC_DYNAMIC_LIBRARY
$(BUILD)/obj/$(TEXTURE)/texture.%: OWN_FLAGS += -DKE_ASTCENC_VERSION='"$(ASTCENC_VERSION)"'
