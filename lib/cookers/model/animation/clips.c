#include "cookers/model/animation/clips.h"

#include "base/text.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"

/* Prefixes ------------------------------------------------------------------------------------- */

/* A `*` at the start of a prefix takes all that comes before the rest of it. */
static const char *strip(const char *name, const char *prefix)
{
    const bool anywhere = *prefix == '*';
    const char *wanted = prefix + anywhere;
    const size_t size = strlen(wanted);
    const char *rest = name;
    for (const char *at = name; *at && (anywhere || at == name); at++) {
        if (size > 0 && strncmp(at, wanted, size) == 0 && at[size])
            rest = at + size;
    }
    return rest;
}

void kei_model_strip_prefixes(kei_model_source *model)
{
    const ke_texts prefixes = ke_job_list(model->job, "model.strip_prefix");
    for (size_t p = 0; p < prefixes.count; p++) {
        for (uint32_t i = 0; i < model->node_count; i++)
            model->nodes[i].name = strip(model->nodes[i].name, prefixes.items[p]);
    }
}

/* Names ---------------------------------------------------------------------------------------- */

static const char *file_stem(kei_model_source *model)
{
    const char *file = kei_path_file_name(ke_job_source_name(model->job));
    const char *dot = strrchr(file, '.');
    return kei_arena_copy(model->arena, file, dot ? (size_t)(dot - file) : strlen(file));
}

static const char *fill_in_name(kei_model_source *model, const char *pattern, const char *old_name)
{
    const char *name = "";
    for (const char *brace; (brace = strchr(pattern, '{')); pattern = brace + strlen("{file}")) {
        const bool is_file = kei_starts_with(brace, "{file}");
        if (!is_file && !kei_starts_with(brace, "{clip}")) {
            kei_model_error(model, NULL, "\"%s\" in a clip's name must be {file} or {clip}", brace);
            break;
        }
        name = kei_arena_format(model->arena, "%s%.*s%s", name, (int)(brace - pattern), pattern,
                                is_file ? file_stem(model) : old_name);
    }
    return kei_arena_format(model->arena, "%s%s", name, pattern);
}

static char *without_spaces_around(char *text)
{
    text += strspn(text, " ");
    for (size_t size = strlen(text); size > 0 && text[size - 1] == ' '; size--)
        text[size - 1] = '\0';
    return text;
}

/* From `NAME=RANGE`, or `NAME=RANGE loop`. */
static kei_source_animation part_of(kei_model_source *model, const kei_source_animation *whole,
                                    const char *item)
{
    kei_source_animation part = *whole;
    char *name = kei_arena_string(model->arena, item);
    char *equals = strrchr(name, '=');
    if (!equals || equals == name) {
        kei_model_error(model, NULL,
                        "\"%s\" in model.clips must be a name and a range, such as walk=0-24@30",
                        item);
        return part;
    }
    *equals = '\0';
    char *range = without_spaces_around(equals + 1);
    part.loops = kei_ends_with(range, " loop");
    range[strlen(range) - (part.loops ? strlen(" loop") : 0)] = '\0';
    part.range = range;
    part.item.name = fill_in_name(model, without_spaces_around(name), whole->item.name);
    for (uint32_t i = 0; i < kei_clip_curve_count(whole); i++)
        kei_model_spend(model, kei_track_value_count(kei_clip_curve(whole, i)), sizeof(float));
    return part;
}

bool kei_model_name_clips(kei_model_source *model)
{
    const kei_source_animation *sources = model->animations;
    const uint32_t source_count = model->animation_count;
    bool changed = false;
    model->animations = NULL;
    model->animation_count = 0;
    for (uint32_t i = 0; i < source_count && !model->failed; i++) {
        kei_source_animation clip = sources[i];
        clip.source_label = clip.item.label;
        ke_job_select(model->job, clip.source_label);
        const char *name = ke_job_text(model->job, "model.clip_name");
        const ke_texts parts = ke_job_list(model->job, "model.clips");
        ke_job_select(model->job, NULL);
        if (*name)
            clip.item.name = fill_in_name(model, name, clip.item.name);
        if (parts.count == 0)
            kei_model_append_animation(model, clip);
        for (size_t p = 0; p < parts.count && !model->failed; p++)
            kei_model_append_animation(model, part_of(model, &clip, parts.items[p]));
        changed |= *name || parts.count > 0;
    }
    return changed && !model->failed;
}

/* Settings ------------------------------------------------------------------------------------- */

/* A rule may know a renamed clip by either label, and the new one wins. Gives `key`. */
static const char *select_for(ke_job *job, const kei_source_animation *clip, const char *key)
{
    ke_job_select(job, NULL);
    const char *of_source = ke_job_text(job, key);
    ke_job_select(job, clip->item.label);
    if (strcmp(ke_job_text(job, key), of_source) == 0)
        ke_job_select(job, clip->source_label);
    return key;
}

static float number_for(ke_job *job, const kei_source_animation *clip, const char *key)
{
    return (float)ke_job_number(job, select_for(job, clip, key));
}

static unsigned read_motion_parts(kei_model_source *model, ke_texts words)
{
    unsigned parts = 0;
    for (size_t i = 0; i < words.count; i++) {
        const int part = kei_word_index(KEI_ROOT_MOTION_PARTS, words.items[i]);
        if (part < 0)
            kei_model_error(model, NULL,
                            "\"%s\" in model.root_motion must be ground, height or turn",
                            words.items[i]);
        parts |= part < 0 ? 0 : 1u << part;
    }
    return parts;
}

kei_clip_settings kei_clip_settings_of(kei_model_source *model, const kei_source_animation *clip)
{
    ke_job *job = model->job;
    kei_clip_settings out = { .range = clip->range };
    out.tolerances.skin = number_for(job, clip, "model.translation_error");
    out.tolerances.skin_distance = number_for(job, clip, "model.skin_distance");
    out.tolerances.rotation = number_for(job, clip, "model.rotation_error") * (float)KEI_PI / 180;
    out.tolerances.scale = number_for(job, clip, "model.scale_error");
    out.packed = ke_job_flag(job, select_for(job, clip, "model.pack_clips"));
    out.loops = clip->loops || ke_job_flag(job, select_for(job, clip, "model.clip_loop"));
    const char *range = ke_job_text(job, select_for(job, clip, "model.clip_range"));
    if (*range && clip->range)
        kei_model_error(model, NULL,
                        "clip \"%s\" has a range in model.clips and in model.clip_range",
                        clip->item.name);
    out.range = clip->range ? clip->range : range;
    out.root_motion.joint = ke_job_text(job, select_for(job, clip, "model.root_joint"));
    out.root_motion.parts =
        read_motion_parts(model, ke_job_list(job, select_for(job, clip, "model.root_motion")));
    ke_job_select(job, NULL);
    return out;
}

/* Ranges --------------------------------------------------------------------------------------- */

/* Leaves `out` alone where there is no text. */
static bool read_part(char *text, double *out)
{
    const char *number = without_spaces_around(text);
    return !*number || (kei_parse_number(number, out) && *out >= 0);
}

/* `FROM-TO` in seconds, or `FROM-TO@RATE` in frames. Either end may be left out. */
static bool parse_range(char *text, double duration, double *start, double *stop)
{
    double rate = 1;
    char *at = strchr(text, '@');
    if (at)
        *at = '\0';
    char *dash = strchr(text, '-');
    if (!dash || (at && !kei_parse_number(without_spaces_around(at + 1), &rate)) || rate <= 0)
        return false;
    *dash = '\0';
    *start = 0;
    *stop = duration * rate;
    const bool sound = read_part(text, start) && read_part(dash + 1, stop);
    *start /= rate;
    *stop /= rate;
    return sound;
}

kei_time_range kei_read_clip_range(kei_model_source *model, const kei_source_animation *clip,
                                   const char *text, float duration)
{
    const double slack = 1e-3 + kei_instant_at(duration); /* for a time that was rounded */
    double start = 0;
    double stop = duration;
    if (!parse_range(kei_arena_string(model->arena, text), duration, &start, &stop))
        kei_model_error(model, NULL,
                        "the range \"%s\" of clip \"%s\" must be seconds, such as 0.5-2, or frames "
                        "and their rate, such as 15-60@30",
                        text, clip->item.name);
    else if (KEI_MAX(start, stop) > duration + slack)
        kei_model_error(model, NULL,
                        "the range \"%s\" of clip \"%s\" passes its end at %g seconds%s", text,
                        clip->item.name, (double)duration,
                        strchr(text, '@') ? "" : "; frames need their rate, as in 15-60@30");
    else if (start > stop)
        kei_model_error(model, NULL, "the range \"%s\" of clip \"%s\" ends before it starts", text,
                        clip->item.name);
    return (kei_time_range){ (float)fmin(start, duration), (float)fmin(stop, duration) };
}
