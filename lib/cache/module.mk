# libcurl is loaded on first use, so the build needs only its headers.
PACKAGES += libcurl4-openssl-dev
ifneq ($(call have,curl/curl.h),)
FEATURES  += KE_HAVE_CURL
else
LEFT_OUT += lib/cache/remote/curl.c lib/cache/remote/http.c
endif
