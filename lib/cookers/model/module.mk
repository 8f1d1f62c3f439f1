PACKAGES += libmeshoptimizer-dev

ifneq ($(call have,meshoptimizer.h),)
FEATURES  += KE_HAVE_MESHOPTIMIZER
COOK_LIBS += -lmeshoptimizer
else
LEFT_OUT += lib/runtime/model/mesh_decode.c
endif
