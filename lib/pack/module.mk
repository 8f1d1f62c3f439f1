PACKAGES += libarchive-dev
ifneq ($(call have,archive.h),)
FEATURES += KE_HAVE_LIBARCHIVE
endif
