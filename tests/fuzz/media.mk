ifeq ($(filter KE_HAVE_ISAL,$(FEATURES)),)
LEFT_OUT += tests/fuzz/png.c
endif
# Its seeds include both.
ifneq ($(words $(filter KE_HAVE_JPEG KE_HAVE_WEBP,$(FEATURES))),2)
LEFT_OUT += tests/fuzz/images.c
endif
ifeq ($(filter KE_HAVE_AUDIO,$(FEATURES)),)
LEFT_OUT += tests/fuzz/sound_source.c
endif
