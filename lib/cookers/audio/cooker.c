#include "build_config.h"
#include "cookers/audio/audio.h"
#include "runtime/bytes.h"

static const ke_setting settings[] = {
    { .key = "audio.format",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto pcm vorbis opus", /* as ke_audio_format numbers them */
      .help = "The product's format; auto ships a lossy source without its tags, and makes PCM of "
              "a short sound and Vorbis of a long one." },
    { .key = "audio.quality",
      .kind = KE_SETTING_NUMBER,
      .initial = "5",
      .maximum = 10,
      .help = "Of Vorbis and Opus that the cook encodes; in stereo, 5 is about 160 kbit/s of "
              "Vorbis and is 112 kbit/s of Opus." },
    { .key = "audio.reencode",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .help = "Decodes and encodes a lossy source even where it could be shipped as it is." },
    { .key = "audio.rate",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = 384000,
      .help = "Resamples to this many frames a second, from 8000; 0 keeps the source's rate." },
    { .key = "audio.mono",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .help = "Mixes all channels into one." },
    { .key = "audio.loudness",
      .kind = KE_SETTING_NUMBER,
      .initial = "0",
      .minimum = -70,
      .help = "Normalises to this loudness in LUFS, such as -16, as far as a true peak of -1 dB "
              "allows; 0 leaves the level alone." },
    { .key = "audio.loop",
      .kind = KE_SETTING_TEXT,
      .initial = "auto",
      .help = "auto takes the loop from the file, true loops the whole sound, false has no loop, "
              "and START-END gives its first frame and the one past its last in the source." },
    { .key = "audio.long_seconds",
      .kind = KE_SETTING_NUMBER,
      .initial = "10",
      .maximum = 1000000,
      .help = "A sound that lasts longer than this counts as long." },
    { .key = "audio.stream",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto true false",
      .help = "Marks the product as one to read in pieces; auto marks long sounds." },
};

#ifndef KE_HAVE_AUDIO
static ke_status refuse(ke_job *job)
{
    return ke_job_error(job, NULL,
                        "this build cannot cook sound; install libsndfile1-dev, libvorbis-dev, "
                        "libopusfile-dev, libopusenc-dev, libmpg123-dev and libebur128-dev and "
                        "build again, or set type=raw");
}
#endif

const ke_cooker kei_audio_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "audio",
    .extensions = "wav wave flac ogg oga opus mp3",
    .version = 3,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .cost = 10,
#ifdef KE_HAVE_AUDIO
    .cook = kei_audio_cook,
    .check = kei_audio_check,
    .decode = kei_audio_decode,
    .describe_libraries = kei_audio_describe_libraries,
#else
    .cook = refuse,
#endif
};
