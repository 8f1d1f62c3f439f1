/* What a job makes: products, children, and what it says of other sources. All is checked here,
 * so that a mistake in a cooker is an error that names it. */
#include "worker/job_state.h"

#include "base/hash.h"
#include "base/name.h"
#include "runtime/memory.h"

enum {
    LABEL_LIMIT = 1024
};

static ke_status misuse(ke_job *job, const char *what)
{
    return ke_job_error(job, NULL, "the %s cooker %s", job->cooker->name, what);
}

const char *kei_job_label(ke_job *job, const char *label)
{
    char *folded = kei_name_fold(&job->arena, label ? label : "");
    if (!folded) {
        misuse(job, "gives a label that is not UTF-8");
        return "";
    }
    if (strlen(folded) > LABEL_LIMIT) {
        ke_job_error(job, NULL, "the label \"%.40s...\" of a product is longer than %d bytes",
                     folded, LABEL_LIMIT);
        return "";
    }
    for (char *slash = folded; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return folded;
}

static ke_status claim_label(ke_job *job, const char *label)
{
    if (job->request.phase != KEI_PHASE_COOK)
        return misuse(job, "makes a product in analyse");
    if (kei_table_add(&job->labels, kei_name_id(label), 0) != KEI_ABSENT)
        return ke_job_error(job, NULL, "two of its products have the label \"%s\"", label);
    return job->error_count > 0 ? KE_ERR_ASSET : KE_OK;
}

static kei_blob write_blob(ke_job *job, ke_bytes bytes)
{
    const kei_blob blob = { job->entry_size, bytes.size, kei_hash_of(bytes.data, bytes.size) };
    ke_error err;
    if (kei_file_write(&job->entry, bytes.data, bytes.size, &err) != KE_OK)
        kei_job_abandon(job, &err);
    job->entry_size += bytes.size;
    return blob;
}

static int compare_dependencies(const void *first, const void *second)
{
    const kei_dependency *a = first;
    const kei_dependency *b = second;
    const int order = strcmp(a->name, b->name);
    if (order != 0)
        return order;
    if (a->load != b->load)
        return a->load < b->load ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static ke_status set_dependencies(ke_job *job, const ke_product_desc *desc, kei_product *product)
{
    kei_dependency *list = KEI_NEW(&job->arena, kei_dependency, desc->dependency_count);
    for (size_t i = 0; i < desc->dependency_count; i++) {
        const ke_product_dependency *given = &desc->dependencies[i];
        const char *name = given->name ? kei_name_fold(&job->arena, given->name) : NULL;
        if (!name || (unsigned)given->load > KE_LOAD_NONE)
            return misuse(job, "gives a dependency without a name or a load mode");
        list[i] = (kei_dependency){
            .name = name, .load = given->load, .line = given->line, .column = given->column
        };
    }
    kei_sort(list, desc->dependency_count, sizeof *list, compare_dependencies);
    uint32_t count = 0;
    for (size_t i = 0; i < desc->dependency_count; i++) {
        if (count == 0 || strcmp(list[count - 1].name, list[i].name) != 0)
            list[count++] = list[i];
    }
    product->dependencies = list;
    product->dependency_count = count;
    return KE_OK;
}

static bool segments_are_in_order(const ke_product_desc *desc)
{
    uint64_t end = 0;
    for (size_t i = 0; i < desc->segment_count; i++) {
        const ke_segment *segment = &desc->segments[i];
        if (segment->offset < end ||
            !kei_range_fits(segment->offset, segment->size, desc->bytes.size))
            return false;
        end = segment->offset + segment->size;
    }
    return desc->segment_count <= UINT32_MAX;
}

static bool is_locale(ke_job *job, const char *tag)
{
    const ke_texts locales = ke_job_locales(job, NULL);
    for (size_t i = 0; i < locales.count; i++) {
        if (strcmp(locales.items[i], tag) == 0)
            return true;
    }
    return false;
}

static ke_status emit(ke_job *job, const ke_product_desc *desc)
{
    kei_product product = {
        .label = kei_job_label(job, desc->label),
        .type = desc->type ? desc->type : job->cooker->name,
        .extension = desc->extension ? desc->extension : "bin",
        .gpu_size = desc->gpu_size,
        .meta = desc->meta,
        .segments = desc->segments,
        .segment_count = (uint32_t)desc->segment_count,
        .streamed = desc->streamed,
        .locale = desc->locale,
        .variant_of = desc->variant_of ? kei_name_fold(&job->arena, desc->variant_of) : NULL,
    };
    if (desc->locale && !is_locale(job, desc->locale))
        return misuse(job, "gives a locale that is not one of ke_job_locales");
    if (desc->locale && !product.variant_of && !*product.label)
        return misuse(job, "makes its main product a variant of itself");
    if (!kei_are_plain_words(product.type, product.extension))
        return misuse(job,
                      "gives a type or an extension that is not a short word of a-z, 0-9 and _");
    if (desc->meta.size > KE_META_LIMIT)
        return misuse(job, "gives more meta bytes than KE_META_LIMIT");
    if (!segments_are_in_order(desc))
        return misuse(job, "gives segments that overlap or leave the product");
    product.info = desc->info ? kei_info_rewrite(&job->arena, desc->info) : NULL;
    if (desc->info && !product.info)
        return misuse(job, "gives an info that is not a JSON object");
    if (set_dependencies(job, desc, &product) != KE_OK || claim_label(job, product.label) != KE_OK)
        return KE_ERR_ASSET;
    product.blob = write_blob(job, desc->bytes);
    kei_record_product(&job->record, &product);
    return KE_OK;
}

ke_status ke_job_emit(ke_job *job, const ke_product_desc *product)
{
    ke_product_desc desc;
    if (kei_desc_copy(&desc, sizeof desc, product, NULL) != KE_OK)
        return misuse(job, "gives a product with a wrong struct_size");
    return emit(job, &desc);
}

static ke_status spawn(ke_job *job, const ke_child_desc *desc)
{
    kei_child child = {
        .label = kei_job_label(job, desc->label),
        .cooker = desc->cooker ? desc->cooker : "",
        .extension = kei_job_label(job, desc->extension),
        .settings = desc->settings ? desc->settings : "",
        .fixed_settings = desc->fixed_settings ? desc->fixed_settings : "",
    };
    if (claim_label(job, child.label) != KE_OK)
        return KE_ERR_ASSET;
    child.blob = write_blob(job, desc->bytes);
    kei_record_child(&job->record, &child);
    return KE_OK;
}

ke_status ke_job_spawn(ke_job *job, const ke_child_desc *child)
{
    ke_child_desc desc;
    if (kei_desc_copy(&desc, sizeof desc, child, NULL) != KE_OK)
        return misuse(job, "gives a child with a wrong struct_size");
    return spawn(job, &desc);
}

static void record_use(ke_job *job, const kei_use *use)
{
    if (job->request.phase != KEI_PHASE_ANALYSE)
        misuse(job, "uses or absorbs a file outside analyse");
    else if (use->name)
        kei_record_use(&job->record, use);
}

void ke_job_use(ke_job *job, const char *name, const char *label, int rank, const char *settings)
{
    record_use(job, &(kei_use){ name, kei_job_label(job, label), settings ? settings : "", rank });
}

void ke_job_absorb(ke_job *job, const char *name)
{
    record_use(job, &(kei_use){ .name = name, .settings = "", .rank = KEI_USE_ABSORBS });
}

void ke_job_need_output(ke_job *job, const char *name)
{
    record_use(job, &(kei_use){ .name = name, .settings = "", .rank = KEI_USE_NEEDS_OUTPUT });
}
