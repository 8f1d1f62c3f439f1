PACKAGES += libisal-dev libjpeg-dev libwebp-dev libtinyexr-dev

# $(call image_library,HEADER,FEATURE,LIBRARY,THE READER THAT NEEDS IT)
define image_library
ifneq ($(call have,$(1)),)
FEATURES  += $(2)
COOK_LIBS += $(3)
else
LEFT_OUT  += lib/image/read/$(4)
endif
endef

$(eval $(call image_library,isa-l/igzip_lib.h,KE_HAVE_ISAL,-lisal,png.c))
$(eval $(call image_library,jpeglib.h,KE_HAVE_JPEG,-ljpeg,jpeg.c))
$(eval $(call image_library,webp/decode.h,KE_HAVE_WEBP,-lwebp,webp.c))
$(eval $(call image_library,tinyexr.h,KE_HAVE_TINYEXR,-ltinyexr,exr.c))
