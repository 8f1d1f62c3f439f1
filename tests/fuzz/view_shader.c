/* A shader product, with its code and every row of its reflection. */
#include "tests/support/fuzz.h"

#include <ke/shader.h>

#include "formats/shader.h"
#include "runtime/bytes.h"

#include <stdlib.h>

/* Searches are linear, so only the first rows are looked for again. */
enum {
    SEARCH_LIMIT = 16
};

static void check_codes(const ke_shader *shader)
{
    size_t count = 0;
    for (ke_shader_code code; ke_shader_code_at(shader, count, &code); count++) {
        fuzz_touch_text(code.entry_point);
        if (code.language == KE_SHADER_SPIRV) {
            FUZZ_REQUIRE(!code.text && (uintptr_t)code.words % 4 == 0 && code.size % 4 == 0);
            fuzz_touch(code.words, code.size);
        } else {
            FUZZ_REQUIRE(!code.words && code.text[code.size] == '\0');
        }
        ke_shader_code found;
        if (count < SEARCH_LIMIT)
            FUZZ_REQUIRE(ke_shader_find_code(shader, code.stage, code.language, &found));
    }
    FUZZ_REQUIRE(count == shader->code_count);
}

static void check_resources(const ke_shader *shader)
{
    size_t count = 0;
    for (ke_shader_resource resource; ke_shader_resource_at(shader, count, &resource); count++) {
        fuzz_touch_text(resource.name);
        FUZZ_REQUIRE((uint64_t)resource.first_uniform + resource.uniform_count <=
                     shader->uniform_count);
        ke_shader_resource found;
        if (count < SEARCH_LIMIT)
            FUZZ_REQUIRE(ke_shader_find_resource(shader, resource.name, &found));
    }
    FUZZ_REQUIRE(count == shader->resource_count);
}

static void check_variables(const ke_shader *shader)
{
    size_t count;
    ke_shader_variable variable;
    ke_shader_variable found;
    for (count = 0; ke_shader_uniform_at(shader, count, &variable); count++) {
        fuzz_touch_text(variable.name);
        FUZZ_REQUIRE(variable.resource < shader->resource_count);
        FUZZ_REQUIRE(count >= SEARCH_LIMIT ||
                     ke_shader_find_uniform(shader, variable.name, &found));
    }
    FUZZ_REQUIRE(count == shader->uniform_count);

    for (count = 0; ke_shader_input_at(shader, count, &variable); count++) {
        fuzz_touch_text(variable.name);
        FUZZ_REQUIRE(count >= SEARCH_LIMIT || ke_shader_find_input(shader, variable.name, &found));
    }
    FUZZ_REQUIRE(count == shader->input_count);

    for (count = 0; ke_shader_output_at(shader, count, &variable); count++)
        fuzz_touch_text(variable.name);
    FUZZ_REQUIRE(count == shader->output_count);

    if (ke_shader_find_uniform(shader, "absent", &found))
        FUZZ_REQUIRE(strcmp(found.name, "absent") == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size / 4 >= KEI_SHADER_HEADER_WORDS)
        kei_store_u32(mended + 4 * KEI_SHADER_HEADER_SIZE, (uint32_t)size);
    ke_shader shader;
    ke_error err;
    if (ke_shader_view(mended, size, &shader, &err) == KE_OK) {
        check_codes(&shader);
        check_resources(&shader);
        check_variables(&shader);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
