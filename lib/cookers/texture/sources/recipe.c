#include "cookers/texture/sources/recipe.h"

#include "base/base64.h"

enum {
    ALPHA = 3,
    RGB = 4, /* its place in `targets` */
};

static const char targets[] = "r g b a rgb $schema";
static const char fields[] =
    "file value channel scale invert roughness_of smoothness_of normal_scale";

/* Also of a key that comes twice, since one of the two would be lost. */
static void check_keys(kei_texture_recipe *recipe, const kei_json *object, const char *known)
{
    ke_job *job = recipe->file.job;
    KEI_JSON_EACH(member, object) {
        if (kei_word_index(known, member->key) < 0)
            kei_json_file_error(
                &recipe->file, member->key_offset, "unexpected key \"%s\"; the keys here are: %s%s",
                member->key, known,
                kei_suggestion(job, kei_nearest_word(kei_job_arena(job), known, member->key)));
        else if (kei_json_member(object, member->key) != member)
            kei_json_file_error(&recipe->file, member->key_offset, "\"%s\" is given twice",
                                member->key);
        if (recipe->file.failed)
            return;
    }
}

static kei_texture_recipe_image read_image(kei_texture_recipe *recipe, const kei_json *value)
{
    ke_job *job = recipe->file.job;
    const char *text = kei_json_string(value);
    const char *base64 = text && kei_starts_with(text, "data:") ? strstr(text, ";base64,") : NULL;
    kei_texture_recipe_image image = { .offset = value->offset };
    if (!text || !*text) {
        kei_json_file_error(&recipe->file, value->offset, "expected the path of an image");
    } else if (base64) {
        const char *digits = base64 + strlen(";base64,");
        uint8_t *bytes = ke_job_alloc(job, value->count, 1);
        image.embedded.data = bytes;
        if (!kei_base64_decode((const uint8_t *)digits, strlen(digits), bytes,
                               &image.embedded.size))
            kei_json_file_error(&recipe->file, value->offset, "the data URI is not base64");
    } else {
        image.name = ke_job_locate(job, NULL, text);
        if (!image.name)
            kei_json_file_error(&recipe->file, value->offset,
                                "\"%s\" is not a path within the source tree", text);
    }
    return image;
}

static float read_number(kei_texture_recipe *recipe, const kei_json *value, double least,
                         double most)
{
    double number = 1;
    if (!value)
        return 1;
    if (value->kind == KEI_JSON_NUMBER && kei_parse_number(value->text, &number) &&
        number >= least && number <= most)
        return (float)number;
    kei_json_file_error(&recipe->file, value->offset, "expected a number from %g to %g", least,
                        most);
    return 1;
}

static int read_channel_name(kei_texture_recipe *recipe, const kei_json *value)
{
    const char *text = kei_json_string(value);
    const int index = text ? kei_word_index("r g b a", text) : KEI_CHANNEL_UNSAID;
    if (value && index < 0)
        kei_json_file_error(&recipe->file, value->offset, "expected \"r\", \"g\", \"b\" or \"a\"");
    return index;
}

static void read_normals(kei_texture_recipe *recipe, const kei_json *object, int target)
{
    const double steepest = 100;
    const kei_json *rough = kei_json_member(object, "roughness_of");
    const kei_json *smooth = kei_json_member(object, "smoothness_of");
    if (!rough && !smooth)
        return;
    if ((rough && smooth) || target == RGB || kei_texture_recipe_has(&recipe->normals))
        kei_json_file_error(&recipe->file, object->offset,
                            "only one channel can be the roughness or smoothness of a normal map");
    recipe->normals = read_image(recipe, rough ? rough : smooth);
    recipe->normal_scale =
        read_number(recipe, kei_json_member(object, "normal_scale"), -steepest, steepest);
    recipe->rough_channel = (uint32_t)target;
    recipe->is_smoothness = smooth != NULL;
}

static kei_texture_recipe_channel read_object(kei_texture_recipe *recipe, const kei_json *object,
                                              int target)
{
    const kei_json *file = kei_json_member(object, "file");
    const kei_json *value = kei_json_member(object, "value");
    const kei_json *from = kei_json_member(object, "channel");
    const kei_json *invert = kei_json_member(object, "invert");
    check_keys(recipe, object, fields);
    if (!recipe->file.failed && !file == !value)
        kei_json_file_error(&recipe->file, object->offset, "expected either \"file\" or \"value\"");
    if (invert && invert->kind != KEI_JSON_TRUE && invert->kind != KEI_JSON_FALSE)
        kei_json_file_error(&recipe->file, invert->offset, "expected true or false");

    kei_texture_recipe_channel channel = { .invert = invert && invert->kind == KEI_JSON_TRUE };
    if (file)
        channel.image = read_image(recipe, file);
    channel.from = read_channel_name(recipe, from);
    channel.scale = read_number(recipe, value, 0, 1);
    channel.scale *= read_number(recipe, kei_json_member(object, "scale"), 0, UINT8_MAX);
    read_normals(recipe, object, target);
    return channel;
}

static kei_texture_recipe_channel read_channel(kei_texture_recipe *recipe, const kei_json *value,
                                               int target)
{
    kei_texture_recipe_channel channel = { .from = KEI_CHANNEL_UNSAID, .scale = 1 };
    if (value->kind == KEI_JSON_OBJECT)
        channel = read_object(recipe, value, target);
    else if (value->kind == KEI_JSON_NUMBER)
        channel.scale = read_number(recipe, value, 0, 1);
    else if (value->kind == KEI_JSON_STRING)
        channel.image = read_image(recipe, value);
    else
        kei_json_file_error(&recipe->file, value->offset,
                            "expected a path, a number or an object, not %s",
                            kei_json_kind_text(value->kind));
    return channel;
}

static void read_channels(kei_texture_recipe *recipe, const kei_json *root)
{
    unsigned given = 0;
    recipe->channels[ALPHA].scale = 1;
    KEI_JSON_EACH(member, root) {
        const int target = kei_word_index(targets, member->key);
        if (target > RGB)
            continue;
        const kei_texture_recipe_channel channel = read_channel(recipe, member, target);
        const unsigned filled = target == RGB ? 7 : 1u << target;
        if (given & filled)
            kei_json_file_error(&recipe->file, member->key_offset,
                                "\"rgb\" cannot stand beside \"r\", \"g\" or \"b\"");
        given |= filled;
        recipe->has_rgb |= target == RGB;
        for (int c = 0; c < 4; c++) {
            if (!(filled >> c & 1))
                continue;
            recipe->channels[c] = channel;
            if (target == RGB && channel.from == KEI_CHANNEL_UNSAID)
                recipe->channels[c].from = c;
        }
    }
    if (given == 0)
        kei_json_file_error(&recipe->file, root->offset, "it has none of r, g, b, a and rgb");
    recipe->only_red = given == 1;
}

ke_status kei_read_recipe(ke_job *job, bool muted, kei_texture_recipe *out)
{
    kei_json *root;
    ke_error err;
    *out = (kei_texture_recipe){ .file = { .job = job, .muted = muted } };
    if (kei_json_file_open(&out->file) != KE_OK)
        return KE_ERR_ASSET;
    if (kei_json_parse(kei_job_arena(job), out->file.text, &root, &err) != KE_OK)
        return kei_json_file_fail(&out->file, &err);
    if (root->kind != KEI_JSON_OBJECT)
        return kei_json_file_error(&out->file, root->offset,
                                   "expected an object with \"r\", \"g\", \"b\" or \"a\"");
    check_keys(out, root, targets);
    if (!out->file.failed)
        read_channels(out, root);
    return out->file.failed ? KE_ERR_ASSET : KE_OK;
}

/* A normal map is drawn with as well, so it still ships. */
ke_status kei_analyse_recipe(ke_job *job)
{
    kei_texture_recipe recipe;
    kei_read_recipe(job, true, &recipe);
    for (int c = 0; c < 4; c++) {
        if (recipe.channels[c].image.name)
            ke_job_absorb(job, recipe.channels[c].image.name);
    }
    return KE_OK;
}
