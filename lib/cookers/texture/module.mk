TEXTURE := lib/cookers/texture

COOKERS  += texture
PACKAGES += libisal-dev libjpeg-dev libwebp-dev libtinyexr-dev libastcenc-dev

# $(call texture_library,HEADER,FEATURE,LIBRARY,SOURCES THAT NEED IT)
define texture_library
ifneq ($(call have,$(1)),)
FEATURES  += $(2)
COOK_LIBS += $(3)
else
LEFT_OUT  += $(addprefix $(TEXTURE)/,$(4))
endif
endef

$(eval $(call texture_library,isa-l/igzip_lib.h,KE_HAVE_ISAL,-lisal,read/png.c))
$(eval $(call texture_library,jpeglib.h,KE_HAVE_JPEG,-ljpeg,read/jpeg.c))
$(eval $(call texture_library,webp/decode.h,KE_HAVE_WEBP,-lwebp,read/webp.c))
$(eval $(call texture_library,tinyexr.h,KE_HAVE_TINYEXR,-ltinyexr,read/exr.c))
$(eval $(call texture_library,astcenc.h,KE_HAVE_ASTCENC,-lastcenc -lstdc++,astc.cpp))

# libastcenc cannot tell its version, so that comes from the name of the library's file.
ifneq ($(filter KE_HAVE_ASTCENC,$(FEATURES)),)
LEFT_OUT        += $(TEXTURE)/astc_absent.c
ASTCENC_VERSION := $(notdir $(realpath $(shell $(CC) -print-file-name=libastcenc.so)))
endif

$(BUILD)/obj/$(TEXTURE)/astc.%: OWN_FLAGS += -DASTCENC_DYNAMIC_LIBRARY
$(BUILD)/obj/$(TEXTURE)/texture.%: OWN_FLAGS += -DKE_ASTCENC_VERSION='"$(ASTCENC_VERSION)"'
