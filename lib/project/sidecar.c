#include "project/sidecar.h"

#include "base/text.h"
#include "project/splice.h"
#include "project/uuid.h"

#include <stdio.h>
#include <string.h>

#define KEYS "$schema version uuid name origin set"

ke_status kei_sidecar_parse(kei_document *document, const kei_registry *registry, ke_bytes file,
                            kei_sidecar *out)
{
    *out = (kei_sidecar){ 0 };
    if (kei_document_parse(document, file) != KE_OK)
        return KE_ERR_CONFIG;
    const kei_json *version = kei_json_member(document->root, "version");
    double number = 0;
    if (version && !(version->text && kei_parse_number(version->text, &number) && number == 1))
        return kei_document_fail(document, version, "this ke-assets reads only version 1 sidecars");

    const kei_json *uuid = kei_json_member(document->root, "uuid");
    const kei_json *name = kei_json_member(document->root, "name");
    const kei_json *origin = kei_json_member(document->root, "origin");
    if (kei_document_expect_object(document, document->root, KEYS) != KE_OK ||
        kei_document_expect(document, origin, KEI_JSON_STRING) != KE_OK ||
        kei_document_expect(document, uuid, KEI_JSON_STRING) != KE_OK ||
        kei_document_expect(document, name, KEI_JSON_STRING) != KE_OK)
        return KE_ERR_CONFIG;
    if (uuid && !kei_uuid_parse(uuid->text, &out->uuid))
        return kei_document_fail(document, uuid, "\"%s\" is not a UUID", uuid->text);
    out->has_uuid = uuid != NULL;
    out->name = kei_json_string(name);
    out->origin = kei_json_string(origin);
    return kei_document_asset_settings(document, registry, kei_json_member(document->root, "set"),
                                       &out->settings);
}

static bool follows_from(ke_uuid uuid, const char *name)
{
    return name && kei_uuid_key(uuid) == kei_uuid_key(kei_uuid_of_name(name));
}

void kei_sidecar_enter_pool(kei_sidecar *sidecar, const char *prefix)
{
    const char *origin = sidecar->origin ? sidecar->origin : sidecar->name;
    if (!*prefix || !sidecar->has_uuid || !follows_from(sidecar->uuid, origin))
        return;
    kei_path name;
    snprintf(name.text, sizeof name.text, "%s%s", prefix, origin);
    sidecar->is_adjusted = true;
    sidecar->written = sidecar->uuid;
    sidecar->uuid = kei_uuid_of_name(name.text);
}

ke_status kei_sidecar_copy(kei_sidecar *out, kei_arena *arena, const kei_sidecar *sidecar,
                           ke_error *err)
{
    *out = *sidecar;
    out->origin = NULL;
    out->settings = (kei_assignments){ 0 };
    if (sidecar->name && !(out->name = kei_arena_string(arena, sidecar->name)))
        return kei_fail_memory(err);
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < sidecar->settings.count; i++) {
        kei_assignment setting = sidecar->settings.items[i];
        setting.value = kei_arena_string(arena, setting.value);
        status = setting.value ? kei_assignments_add(arena, setting, &out->settings, err)
                               : kei_fail_memory(err);
    }
    return status;
}

/* The UUID stands between the name and any settings, so that a rename on one branch and a new
 * setting on another change lines that are apart, and merge. */
static void write_new(kei_buffer *out, const char *name, ke_uuid uuid)
{
    kei_buffer_text(out, "{\n  \"name\": ");
    kei_buffer_json_string(out, name);
    kei_buffer_text(out, ",\n  \"uuid\": \"");
    kei_buffer_text(out, kei_uuid_to_text(uuid).text);
    kei_buffer_text(out, "\",\n  \"version\": 1\n}\n");
}

typedef struct editor {
    const kei_document *document;
    kei_splicer splicer;
    kei_buffer added; /* the members that it lacks, which go first */
} editor;

static void set_member(editor *self, const char *key, const char *text)
{
    kei_arena *arena = self->document->arena;
    const kei_json *first = self->document->root->first;
    const kei_json *member = kei_json_member(self->document->root, key);
    const char *value = kei_json_quoted(arena, text);
    const char *separator =
        first ? kei_member_separator(arena, self->document->text, first->key_offset, " ") : ", ";
    if (!value || !separator)
        self->added.failed = true;
    else if (member)
        kei_splice(&self->splicer, member->offset, member->end, value);
    else if (first)
        kei_buffer_format(&self->added, "\"%s\": %s%s", key, value, separator);
    else
        kei_buffer_format(&self->added, "%s\"%s\": %s", self->added.size > 0 ? separator : "", key,
                          value);
}

static bool has_uuid(const kei_document *document, ke_uuid uuid)
{
    const char *text = kei_json_string(kei_json_member(document->root, "uuid"));
    ke_uuid written;
    return text && kei_uuid_parse(text, &written) && memcmp(&written, &uuid, sizeof uuid) == 0;
}

void kei_sidecar_edit(kei_buffer *out, const kei_document *document, ke_bytes file,
                      const char *name, ke_uuid uuid)
{
    const kei_json *root = document->root;
    const bool is_blank = root->end == 0;
    if (is_blank) {
        write_new(out, name, uuid);
        return;
    }
    editor self = { .document = document, .splicer = { .file = file, .text = document->text } };
    const char *former = kei_json_string(kei_json_member(root, "name"));
    set_member(&self, "name", name);
    if (follows_from(uuid, former) && strcmp(former, name) != 0)
        set_member(&self, "origin", former);
    if (!has_uuid(document, uuid))
        set_member(&self, "uuid", kei_uuid_to_text(uuid).text);
    const size_t at = root->first ? root->first->key_offset : root->offset + 1;
    kei_splice(&self.splicer, at, at, kei_buffer_string(&self.added));
    kei_splicer_write(&self.splicer, out);
    out->failed |= self.added.failed;
    kei_buffer_free(&self.added);
    kei_splicer_free(&self.splicer);
}

/* One that does not fit comes out too long for any call, as from kei_path_join. */
const char *kei_sidecar_path(const char *source, kei_path *out)
{
    const size_t length = strlen(kei_path_join(out, source, ""));
    if (length + sizeof KEI_SIDECAR_SUFFIX > sizeof out->text)
        return kei_path_join(out, source, KEI_SIDECAR_SUFFIX);
    memcpy(out->text + length, KEI_SIDECAR_SUFFIX, sizeof KEI_SIDECAR_SUFFIX);
    return out->text;
}

const char *kei_sidecar_source(const char *sidecar, kei_path *out)
{
    const size_t length = strlen(kei_path_join(out, sidecar, ""));
    out->text[length - strlen(KEI_SIDECAR_SUFFIX)] = '\0';
    return out->text;
}
