#include "cookers/data/document.h"

#include "formats/data.h"

#include <string.h>

static bool is_lfs_pointer(ke_bytes text)
{
    static const char start[] = "version https://git-lfs";
    return text.size >= sizeof start && memcmp(text.data, start, sizeof start - 1) == 0;
}

ke_status kei_document_open(kei_document *document)
{
    ke_job *job = document->job;
    ke_bytes file;
    if (!document->name)
        file = ke_job_source(job);
    else if (!ke_job_read(job, document->name, &file))
        return kei_document_error(document, 0, "the file cannot be read");
    ke_error err;
    if (kei_text_decode(kei_job_arena(job), file, &document->text, &err) != KE_OK)
        return kei_document_fail(document, &err);
    document->cursor.text = document->text;
    if (document->text.size >= KEI_TREE_SIZE_LIMIT)
        return kei_document_error(document, 0, "JSON of 2 GiB or more needs type=raw");
    if (is_lfs_pointer(document->text))
        return kei_document_error(document, 0, "this is a Git LFS pointer; run `git lfs pull`");
    return KE_OK;
}

ke_place kei_document_place(kei_document *document, size_t offset)
{
    kei_text_seek(&document->cursor, offset);
    return (ke_place){ document->name, document->cursor.line, document->cursor.column };
}

ke_status kei_document_fail(kei_document *document, const ke_error *err)
{
    document->failed = true;
    if (!document->muted)
        ke_job_fail(document->job, document->name, err);
    return KE_ERR_ASSET;
}

ke_status kei_document_error(kei_document *document, size_t offset, const char *format, ...)
{
    document->failed = true;
    if (document->muted)
        return KE_ERR_ASSET;
    va_list arguments;
    va_start(arguments, format);
    const char *message = kei_arena_vformat(kei_job_arena(document->job), format, arguments);
    va_end(arguments);
    const ke_place place = kei_document_place(document, offset);
    ke_job_error(document->job, &place, "%s", message);
    return KE_ERR_ASSET;
}

const char *kei_suggestion(ke_job *job, const char *nearest)
{
    return nearest ? kei_arena_format(kei_job_arena(job), "; did you mean \"%s\"?", nearest) : "";
}
