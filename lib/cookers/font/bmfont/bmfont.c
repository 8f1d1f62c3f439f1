/* With no rule, a BMFont file is for the game's own loader. It ships as it is, and only sees to it
 * that its pages come along with every pixel in place. */
#include "cookers/font/bmfont/bmfont.h"

#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "runtime/error.h"

/* A page's use is that of a tileset's image, so one that is both is one product. */
#define USE_LABEL "sprite"

enum {
    USE_RANK = 10
};

ke_status kei_bmfont_of_source(ke_job *job, kei_bmfont **out, ke_error *err)
{
    const ke_bytes source = ke_job_source(job);
    *out = ke_job_alloc(job, 1, sizeof **out);
    if (source.size >= KEI_BMFONT_SIZE_LIMIT)
        return kei_fail(err, KE_ERR_FORMAT, "a BMFont file must be under the limit of 64 MiB");
    return kei_bmfont_read(kei_job_arena(job), source, *out, err);
}

/* Some programs write the path that the page had on the artist's machine. */
const char *kei_bmfont_find_page(ke_job *job, const kei_bmfont_page *page)
{
    if (!page->file)
        return NULL;
    const char *name = ke_job_beside(job, NULL, page->file);
    if (ke_job_exists(job, name))
        return name;
    name = ke_job_beside(job, NULL, kei_foreign_file_name(page->file));
    return ke_job_exists(job, name) ? name : NULL;
}

static const char *page_settings(ke_job *job, const kei_bmfont *font, const char *name)
{
    bool is_data = font->field != 0;
    for (size_t i = 0; i < font->glyph_count; i++)
        is_data |= kei_bmfont_is_packed(&font->glyphs[i]);
    const bool has_blocks = kei_word_index("dds ktx2", kei_path_extension(name)) >= 0;
    return kei_arena_format(kei_job_arena(job),
                            "texture.usage=%s\n"
                            "texture.format=%s\n"
                            "texture.mips=false\n"
                            "texture.wrap=clamp\n"
                            "texture.max_size=0",
                            is_data ? "data" : "sprite", has_blocks ? "auto" : "rgba8");
}

/* Any fault is left for the cook to report. */
static ke_status analyse(ke_job *job)
{
    kei_bmfont *font;
    if (kei_bmfont_of_source(job, &font, NULL) != KE_OK)
        return KE_OK;
    for (size_t i = 0; i < font->page_count; i++) {
        const char *name = kei_bmfont_find_page(job, &font->pages[i]);
        if (name)
            ke_job_use(job, name, USE_LABEL, USE_RANK, page_settings(job, font, name));
    }
    return KE_OK;
}

/* A missing page is no error, since a game may keep it elsewhere, such as in an atlas. */
static void depend_on_pages(ke_job *job, const kei_bmfont *font, ke_product_desc *product)
{
    ke_product_dependency *pages = ke_job_alloc(job, font->page_count, sizeof *pages);
    product->dependencies = pages;
    for (const kei_bmfont_page *page = font->pages; page < font->pages + font->page_count; page++) {
        if (!page->file)
            continue;
        const char *name = kei_bmfont_find_page(job, page);
        const ke_reference reference = { .name = name ? name : ke_job_beside(job, NULL, page->file),
                                         .use = USE_LABEL };
        ke_target target;
        if (ke_job_resolve(job, &reference, &target))
            pages[product->dependency_count++] =
                (ke_product_dependency){ .name = target.name, .line = page->line };
        else
            ke_job_warning(job, &(ke_place){ .line = page->line },
                           "its page %s is missing; if the game finds that elsewhere, set type=raw",
                           page->file);
    }
}

static ke_status cook(ke_job *job)
{
    ke_product_desc product = {
        .struct_size = sizeof product,
        .type = "raw",
        .extension = "fnt",
        .bytes = ke_job_source(job),
    };
    kei_bmfont *font;
    ke_error err = { 0 };
    const ke_status status = kei_bmfont_of_source(job, &font, &err);
    if (status == KE_OK)
        depend_on_pages(job, font, &product);
    else if (status != KE_ERR_FORMAT)
        ke_job_warning(job, &(ke_place){ .line = err.line, .column = err.column },
                       "%s, so it ships with no regard for its pages; type=raw confirms this",
                       err.message);
    return ke_job_emit(job, &product);
}

const ke_cooker kei_bmfont_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "bmfont",
    .extensions = "fnt",
    .version = 2,
    .flags = KE_COOKER_CHEAP,
    .analyse = analyse,
    .cook = cook,
    .cost = 5,
};
