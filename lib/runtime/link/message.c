#include "runtime/link/message.h"

#include "runtime/error.h"

enum {
    EXTENSION_LIMIT = 15
};

uint64_t kei_link_message_at(ke_bytes bytes, kei_link_message *out)
{
    kei_reader in = kei_reader_from(bytes);
    const uint32_t size = kei_read_u32(&in);
    const uint32_t kind = kei_read_u32(&in);
    const uint8_t *body = kei_read_bytes(&in, size);
    if (!in.failed)
        *out = (kei_link_message){ kind, { body, size } };
    return sizeof(kel_header) + (uint64_t)size;
}

const char *kei_link_read_text(kei_reader *in)
{
    const uint8_t *end = in->left > 0 ? memchr(in->at, 0, in->left) : NULL;
    const uint8_t *text = kei_read_bytes(in, end ? (size_t)(end - in->at) + 1 : in->left + 1);
    return text ? (const char *)text : "";
}

bool kei_link_is_extension(const char *text)
{
    return strlen(text) <= EXTENSION_LIMIT && !strpbrk(text, "/\\:");
}

bool kei_link_asset_parse(ke_bytes body, kei_link_asset *out)
{
    kei_reader in = kei_reader_from(body);
    out->fixed = (const kel_asset *)kei_read_bytes(&in, sizeof *out->fixed);
    if (!out->fixed)
        return false;
    const size_t count = kei_load_u32(out->fixed->dependency_count);
    if (count > in.left / sizeof(kel_dependency))
        return false;
    out->dependencies = (const kel_dependency *)kei_read_bytes(&in, count * sizeof(kel_dependency));
    out->meta.size = kei_load_u32(out->fixed->meta_size);
    out->meta.data = kei_read_bytes(&in, out->meta.size);
    out->name = kei_link_read_text(&in);
    out->type = kei_link_read_text(&in);
    out->extension = kei_link_read_text(&in);
    out->locale = kei_link_read_text(&in);
    return !in.failed && kei_link_is_extension(out->extension);
}

bool kei_link_failure_parse(ke_bytes body, kei_link_failure *out)
{
    kei_reader in = kei_reader_from(body);
    out->id = kei_read_u64(&in);
    const uint32_t line = kei_read_u32(&in);
    const uint32_t column = kei_read_u32(&in);
    out->name = kei_link_read_text(&in);
    const char *path = kei_link_read_text(&in);
    const char *cause = kei_link_read_text(&in);
    kei_error_set(&out->error, KE_ERR_ASSET, "%s", cause);
    if (line > 0)
        kei_error_prefix(&out->error, "%s:%lu", path, (unsigned long)line);
    else if (*path)
        kei_error_prefix(&out->error, "%s", path);
    out->error.line = line;
    out->error.column = column;
    return !in.failed;
}
