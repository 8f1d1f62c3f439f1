/* Loop points, in the ways that editors and engines write them. */
#include "formats/audio.h"
#include "runtime/audio/probe.h"

/* Keeps letters, in capitals, and what a number or a time is made of. That drops the separator,
 * the underscore of LOOP_START, and all that UTF-16 adds to ASCII. */
static void squeeze(ke_bytes tag, char *out)
{
    for (size_t i = 0; i < tag.size; i++) {
        const uint8_t c = tag.data[i];
        if (c >= 'a' && c <= 'z')
            *out++ = (char)(c - 'a' + 'A');
        else if ((c >= 'A' && c <= 'Z') || (c >= '-' && c <= ':'))
            *out++ = (char)c;
    }
    *out = '\0';
}

static bool read_digits(const char **text, uint64_t *value)
{
    const char *start = *text;
    for (*value = 0; **text >= '0' && **text <= '9' && *value < KEI_AUDIO_FRAME_LIMIT; ++*text)
        *value = *value * 10 + (uint64_t)(**text - '0');
    return *text != start;
}

/* A count of frames, or a time such as 1:02.5 or 62.5. */
static bool parse_position(const char *text, uint32_t rate, uint64_t *frames)
{
    if (!read_digits(&text, frames))
        return false;
    if (*text == '\0')
        return true;
    double seconds = (double)*frames;
    while (*text == ':') {
        uint64_t part;
        text++;
        if (!read_digits(&text, &part))
            return false;
        seconds = seconds * 60 + (double)part;
    }
    if (*text == '.') {
        double divisor = 1;
        for (text++; *text >= '0' && *text <= '9'; text++) {
            divisor *= 10;
            seconds += (*text - '0') / divisor;
        }
    }
    if (*text != '\0' || seconds * rate >= (double)KEI_AUDIO_FRAME_LIMIT)
        return false;
    *frames = (uint64_t)(seconds * rate * 2 + 1) / 2;
    return true;
}

bool kei_loop_tags_offer(kei_loop_tags *tags, ke_bytes tag)
{
    if (tag.size > KEI_LOOP_TAG_LIMIT)
        return false;
    char text[KEI_LOOP_TAG_LIMIT + 1] = { 0 };
    squeeze(tag, text);
    const struct {
        const char *key;
        uint64_t *value;
    } known[] = {
        { "LOOPSTART", &tags->start },
        { "LOOPLENGTH", &tags->length },
        { "LOOPEND", &tags->end },
    };
    for (size_t i = 0; i < KEI_COUNT(known); i++) {
        const size_t length = strlen(known[i].key);
        if (strncmp(text, known[i].key, length) != 0)
            continue;
        tags->found = true;
        if (!parse_position(text + length, tags->rate, known[i].value))
            tags->unreadable = true;
        return true;
    }
    return false;
}

static void set_loop(kei_audio_probe *probe, uint64_t start, uint64_t end)
{
    const uint64_t frames = probe->info.frames;
    if (start >= KEI_MIN(end, frames)) {
        probe->loop_remark = "the file's loop is empty or lies past the end, so it is left out";
        return;
    }
    /* Tools disagree on whether the end belongs to the loop, so one frame too many is usual. */
    if (end > frames + 1)
        probe->loop_remark = "the file's loop runs past the end of the sound, so it ends there";
    probe->info.loop_start = start;
    probe->info.loop_end = KEI_MIN(end, frames);
}

void kei_loop_from_tags(kei_audio_probe *probe, const kei_loop_tags *tags)
{
    if (tags->unreadable)
        probe->loop_remark = "a loop tag is neither a frame nor a time, so the loop is left out";
    else if (tags->length)
        set_loop(probe, tags->start, tags->start + tags->length);
    else if (tags->found)
        set_loop(probe, tags->start, tags->end ? tags->end : probe->info.frames);
}

void kei_loop_from_sampler_chunk(kei_audio_probe *probe, ke_bytes chunk)
{
    enum {
        COUNT = 28,
        DIRECTION = 40,
        FIRST = 44,
        LAST = 48,
        SIZE_WITH_A_LOOP = 60
    };
    if (chunk.size < SIZE_WITH_A_LOOP || kei_load_u32(chunk.data + COUNT) == 0)
        return;
    if (kei_load_u32(chunk.data + COUNT) > 1)
        probe->loop_remark = "the file has several loops, and only the first is kept";
    /* 1 is back and forth, and 2 backwards. Higher ones are a maker's own, as FL Studio's is. */
    const uint32_t direction = kei_load_u32(chunk.data + DIRECTION);
    if (direction == 1 || direction == 2)
        probe->loop_remark = "the file's loop does not run forwards, but is kept as one that does";
    set_loop(probe, kei_load_u32(chunk.data + FIRST), kei_load_u32(chunk.data + LAST) + 1ULL);
}
