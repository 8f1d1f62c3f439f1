#include "cookers/atlas/atlas.h"

#include "cookers/common/job_arena.h"
#include "runtime/bytes.h"

enum {
    BLOCK_SIDE = 4
};

static const ke_setting settings[] = {
    {
        .key = "atlas.format",
        .kind = KE_SETTING_CHOICE,
        .initial = "table",
        .plain = "texturepacker",
        .choices = "table texturepacker",
        .help = "A table that <ke/atlas.h> reads in place, or TexturePacker's JSON with PNG pages.",
    },
    {
        .key = "atlas.max_size",
        .kind = KE_SETTING_INTEGER,
        .initial = "4096",
        .mobile = "2048",
        .web = "2048",
        .minimum = 16,
        .maximum = KEI_IMAGE_SIDE_LIMIT,
        .help = "The longest side of a page, in pixels; sprites that do not fit go on more pages.",
    },
    {
        .key = "atlas.trim",
        .kind = KE_SETTING_FLAG,
        .initial = "true",
        .help = "Leaves out each sprite's fully transparent margins, and records their size.",
    },
    {
        .key = "atlas.extrude",
        .kind = KE_SETTING_INTEGER,
        .initial = "1",
        .maximum = 64,
        .help = "How many times a sprite's edge pixels are repeated around it, so that filtering "
                "does not reach a neighbour.",
    },
    {
        .key = "atlas.padding",
        .kind = KE_SETTING_INTEGER,
        .initial = "1",
        .maximum = 64,
        .help = "Transparent pixels between one sprite's extruded edge and the next one's.",
    },
    {
        .key = "atlas.power_of_two",
        .kind = KE_SETTING_FLAG,
        .initial = "false",
        .help = "Makes the sides of pages powers of two, where they would be multiples of 4.",
    },
    {
        .key = "atlas.fps",
        .kind = KE_SETTING_NUMBER,
        .initial = "10",
        .minimum = 0.01,
        .maximum = 1000,
        .help = "Frames a second in clips that have no durations of their own.",
    },
    {
        .key = "atlas.keep_sprites",
        .kind = KE_SETTING_FLAG,
        .initial = "false",
        .help = "Also ships each sprite as a texture of its own.",
    },
};

/* A sheet that only lies in a packed folder may be there for the game's own loader. */
static void absorb(ke_job *job, const kei_member *member)
{
    const ke_texts images = member->sheet ? kei_sheet_images(member) : (ke_texts){ 0 };
    for (size_t i = 0; i < images.count; i++)
        ke_job_absorb(job, images.items[i]);
    if (!member->sheet || member->is_named)
        ke_job_absorb(job, member->name);
}

static ke_status analyse_atlas(ke_job *job)
{
    kei_atlas_source source;
    if (kei_atlas_select(job, true, &source) != KE_OK)
        return KE_OK;
    for (size_t i = 0; i < source.member_count; i++) {
        if (source.members[i].kind == KEI_MEMBER_OUTPUT)
            ke_job_need_output(job, source.members[i].name);
        if (!ke_job_flag(job, "atlas.keep_sprites"))
            absorb(job, &source.members[i]);
    }
    return KE_OK;
}

static ke_status check_sizes(ke_job *job, const kei_atlas *atlas, uint32_t limit)
{
    ke_status status = KE_OK;
    for (size_t i = 0; i < atlas->sprite_count; i++) {
        const kei_sprite *sprite = &atlas->sprites[i];
        const kei_rectangle *frame = &atlas->frames[sprite->frame];
        if (frame->width > limit || frame->height > limit)
            status = ke_job_error(job, NULL,
                                  "%s needs %ux%u pixels with its extruded edge, and a page has "
                                  "%ux%u; raise atlas.max_size, or leave it out with a ! entry",
                                  sprite->name, frame->width, frame->height, limit, limit);
    }
    return status;
}

static ke_status make_atlas(kei_atlas *atlas, kei_atlas_source *source)
{
    ke_job *job = atlas->job;
    const kei_page_rules rules = {
        .max_side = (uint32_t)ke_job_integer(job, "atlas.max_size"),
        .gap = (uint32_t)ke_job_integer(job, "atlas.padding"),
        .multiple = BLOCK_SIDE,
        .power_of_two = ke_job_flag(job, "atlas.power_of_two"),
    };
    if (kei_atlas_add_members(atlas, source) != KE_OK ||
        kei_atlas_add_numbered_clips(atlas) != KE_OK ||
        kei_atlas_apply_details(atlas, source) != KE_OK ||
        kei_atlas_load(atlas, ke_job_flag(job, "atlas.trim")) != KE_OK ||
        check_sizes(job, atlas, kei_page_side_limit(&rules)) != KE_OK)
        return KE_ERR_ASSET;
    ke_error err;
    if (kei_rectangles_pack(kei_job_arena(job), atlas->frames, atlas->frame_count, &rules,
                            &atlas->pages, &err) != KE_OK)
        return ke_job_fail(job, NULL, &err);
    return kei_atlas_emit(job, atlas);
}

static ke_status cook_atlas(ke_job *job)
{
    kei_atlas_source source;
    if (kei_atlas_select(job, false, &source) != KE_OK)
        return KE_ERR_ASSET;
    kei_atlas atlas = { .job = job, .extrude = (uint32_t)ke_job_integer(job, "atlas.extrude") };
    const ke_status status = make_atlas(&atlas, &source);
    for (size_t i = 0; i < source.member_count; i++)
        kei_close_converter(&source.members[i].converter);
    kei_table_free(&atlas.sprite_ids);
    kei_table_free(&atlas.clip_ids);
    return status;
}

static void describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    kei_image_describe_libraries(text, size);
}

static uint64_t size_limit(const char *extension)
{
    return kei_word_index("keatlas json", extension) >= 0 ? KEI_JSON_FILE_LIMIT : 0;
}

const ke_cooker kei_atlas_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "atlas",
    .extensions = "keatlas",
    .version = 6,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .analyse = analyse_atlas,
    .cook = cook_atlas,
    .describe_libraries = describe_libraries,
    .check = kei_atlas_check,
    .decode = kei_atlas_decode,
    .cost = 1000000, /* the source is a few bytes that stand for many images */
    .size_limit = size_limit,
};
