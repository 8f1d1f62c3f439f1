TEXTURE := lib/cookers/texture

PACKAGES += libisal-dev libjpeg-dev libwebp-dev libtinyexr-dev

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
