COOKERS       += audio
PACKAGES      += libsndfile1-dev libvorbis-dev libopusfile-dev libopusenc-dev libmpg123-dev \
                 libebur128-dev
test_PACKAGES += sox lame opus-tools vorbis-tools

AUDIO_FLAGS   := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags opus 2>/dev/null))
AUDIO_HEADERS := vorbis/vorbisenc.h opusfile.h opusenc.h mpg123.h ebur128.h

ifneq ($(call have,sndfile.h,$(AUDIO_FLAGS) $(addprefix -include ,$(AUDIO_HEADERS))),)
FEATURES  += KE_HAVE_AUDIO
COOK_LIBS += -lsndfile -lvorbisenc -lvorbisfile -lvorbis -lopusenc -lopusfile -lopus -logg \
             -lmpg123 -lebur128
else
LEFT_OUT  += $(filter-out %/cooker.c,$(wildcard lib/cookers/audio/*.c)) \
             $(wildcard lib/runtime/audio/codec_*.c) tests/unit/audio_test.c tests/tools/play-sound.c
endif

$(BUILD)/obj/lib/cookers/audio/% $(BUILD)/obj/lib/runtime/audio/codec_opus.%: \
    OWN_FLAGS += $(AUDIO_FLAGS)
