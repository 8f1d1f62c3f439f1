/* A sidecar, read as a cook does and then edited as an import does. */
#include "tests/support/fuzz.h"
#include "tests/support/project.h"

#include "base/text.h"
#include "project/sidecar.h"

#include <string.h>

#define NEW_NAME "moved/\"caf\xc3\xa9\" \xf0\x9f\x8e\xb2.png"

static void require_same_settings(const kei_assignments *a, const kei_assignments *b)
{
    FUZZ_REQUIRE(a->count == b->count);
    for (size_t i = 0; i < a->count; i++) {
        FUZZ_REQUIRE(strcmp(a->items[i].key, b->items[i].key) == 0);
        FUZZ_REQUIRE(strcmp(a->items[i].value, b->items[i].value) == 0);
    }
}

static void check_edit(const kei_document *document, ke_bytes file, const kei_sidecar *before,
                       ke_uuid uuid)
{
    kei_buffer once = { 0 };
    kei_sidecar_edit(&once, document, file, NEW_NAME, uuid);
    kei_document edited = { .path = document->path, .arena = document->arena };
    kei_sidecar after;
    FUZZ_REQUIRE(kei_sidecar_parse(&edited, project_registry(), kei_buffer_bytes(&once), &after) ==
                 KE_OK);
    FUZZ_REQUIRE(after.name && strcmp(after.name, NEW_NAME) == 0);
    FUZZ_REQUIRE(after.has_uuid && memcmp(&after.uuid, &uuid, sizeof uuid) == 0);
    require_same_settings(&before->settings, &after.settings);

    kei_buffer twice = { 0 };
    kei_sidecar_edit(&twice, &edited, kei_buffer_bytes(&once), NEW_NAME, uuid);
    FUZZ_REQUIRE(twice.size == once.size && memcmp(twice.data, once.data, once.size) == 0);
    kei_buffer_free(&once);
    kei_buffer_free(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ke_bytes file = { data, size };
    kei_arena scratch = { 0 };
    kei_arena lasting = { 0 };
    ke_error err;
    kei_document document = { .path = "a.png.kemeta", .arena = &scratch, .err = &err };
    kei_sidecar parsed;
    kei_sidecar copy = { 0 };
    if (kei_sidecar_parse(&document, project_registry(), file, &parsed) == KE_OK) {
        FUZZ_REQUIRE(kei_sidecar_copy(&copy, &lasting, &parsed, NULL) == KE_OK);
        check_edit(&document, file, &copy, copy.uuid);
        check_edit(&document, file, &copy, (ke_uuid){ { 1, 2, 3 } });
        fuzz_accept();
    } else {
        FUZZ_REQUIRE(kei_starts_with(err.message, "a.png.kemeta: ") && err.line > 0);
    }
    kei_arena_free(&scratch);
    fuzz_touch_text(copy.name);
    project_check_settings(&copy.settings);
    kei_arena_free(&lasting);
    return 0;
}
