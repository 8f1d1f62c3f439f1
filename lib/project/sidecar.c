#include "project/sidecar.h"

#include "project/name.h"

#include <string.h>

ke_status kei_sidecar_parse(kei_document *document, const kei_registry *registry, ke_bytes file,
                            kei_sidecar *out)
{
    *out = (kei_sidecar){ 0 };
    if (kei_document_parse(document, file) != KE_OK)
        return KE_ERR_CONFIG;
    const kei_json *version = kei_json_member(document->root, "version");
    if (version && (version->kind != KEI_JSON_NUMBER || strcmp(version->text, "1") != 0))
        return kei_document_fail(document, version, "this ke-assets reads only version 1 sidecars");

    const kei_json *uuid = kei_json_member(document->root, "uuid");
    const kei_json *name = kei_json_member(document->root, "name");
    if (kei_document_expect_object(document, document->root, "$schema version uuid name set") ||
        kei_document_expect(document, uuid, KEI_JSON_STRING) ||
        kei_document_expect(document, name, KEI_JSON_STRING))
        return KE_ERR_CONFIG;
    if (uuid && !kei_uuid_parse(uuid->text, &out->uuid))
        return kei_document_fail(document, uuid, "\"%s\" is not a UUID", uuid->text);
    out->has_uuid = uuid != NULL;
    out->name = kei_json_string(name);
    return kei_document_settings(document, registry, kei_json_member(document->root, "set"),
                                 &out->settings);
}
