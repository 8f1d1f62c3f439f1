PACKAGES += libisal-dev libjpeg-dev libwebp-dev libopenexr-dev liblcms2-dev libstb-dev \
            libtiff-dev libpng-dev

# $(call image_library,HEADER,FEATURE,LIBRARY,THE READERS THAT NEED IT[,FLAGS])
define image_library
ifneq ($(call have,$(1),$(5)),)
FEATURES  += $(2)
COOK_LIBS += $(3)
else
LEFT_OUT  += $(addprefix lib/image/read/,$(4))
endif
endef

$(eval $(call image_library,isa-l/igzip_lib.h,KE_HAVE_ISAL,-lisal,png.c png_colour.c))
$(eval $(call image_library,jpeglib.h,KE_HAVE_JPEG,-ljpeg,jpeg.c))
$(eval $(call image_library,webp/decode.h,KE_HAVE_WEBP,-lwebp,webp.c))
$(eval $(call image_library,tiffio.h,KE_HAVE_TIFF,-ltiff,tiff.c))
$(eval $(call image_library,png.h,KE_HAVE_LIBPNG,-lpng,))

EXR_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I OpenEXR 2>/dev/null))
EXR_LIBS  := $(shell pkg-config --libs OpenEXR 2>/dev/null) -lstdc++
$(eval $(call image_library,OpenEXRConfig.h,KE_HAVE_OPENEXR,$(EXR_LIBS),exr.c exr_file.cpp,$(EXR_FLAGS)))
$(BUILD)/obj/lib/image/read/decode.% $(BUILD)/obj/lib/image/read/exr_file.%: OWN_FLAGS += $(EXR_FLAGS)

ifneq ($(call have,lcms2.h),)
COOK_LIBS += -llcms2
LEFT_OUT  += lib/image/read/icc_absent.c
else
LEFT_OUT  += lib/image/read/icc.c
endif

test_PACKAGES += openexr libtiff-tools

# stb_image declares functions that the formats we leave out would define.
$(BUILD)/obj/lib/image/read/stb.%: OWN_FLAGS += -Wno-unused-function

# stb_image_resize cannot tell its version, so the checksum of its source stands for that.
STB_RESIZE := $(filter %/stb_image_resize.h,\
                $(shell $(CC) -M $(CPPFLAGS) -include stb/stb_image_resize.h -x c /dev/null 2>/dev/null))
$(BUILD)/obj/lib/image/read/decode.%: OWN_FLAGS += \
    -DKE_STB_RESIZE_VERSION='"$(firstword $(shell cksum $(STB_RESIZE) </dev/null))"'
