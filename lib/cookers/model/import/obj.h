/* What the passes over OBJ and MTL text share. That text has no tabs, and ends in a zero byte. */
#ifndef KE_COOKERS_MODEL_IMPORT_OBJ_H
#define KE_COOKERS_MODEL_IMPORT_OBJ_H

#include "base/buffer.h"
#include "cookers/model/import/importer.h"

/* In the order of the indices in a face's corner. */
typedef enum kei_obj_vector {
    KEI_OBJ_POSITION,
    KEI_OBJ_UV,
    KEI_OBJ_NORMAL,
    KEI_OBJ_NO_VECTOR,
} kei_obj_vector;

static inline const char *kei_obj_vector_name(kei_obj_vector kind)
{
    return kind == KEI_OBJ_POSITION ? "vertex" : kind == KEI_OBJ_UV ? "UV" : "normal";
}

static inline bool kei_obj_at_end(const char *at)
{
    return *at == '\0' || *at == '\n' || *at == '#';
}

/* A backslash joins two lines. */
static inline const char *kei_obj_skip_blanks(const char *at)
{
    while (*at == ' ' || (at[0] == '\\' && at[1] == '\n'))
        at += *at == '\\' ? 2 : 1;
    return at;
}

static inline const char *kei_obj_skip_word(const char *at)
{
    while ((uint8_t)*at > ' ' && *at != '\\')
        at++;
    return at;
}

static inline const char *kei_obj_next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static inline kei_obj_vector kei_obj_vector_of(const char *line)
{
    const ptrdiff_t length = line[0] == 'v' ? kei_obj_skip_word(line) - line : 0;
    if (length == 2 && (line[1] == 't' || line[1] == 'n'))
        return line[1] == 't' ? KEI_OBJ_UV : KEI_OBJ_NORMAL;
    return length == 1 ? KEI_OBJ_POSITION : KEI_OBJ_NO_VECTOR;
}

/* Copies, without the blanks or the double quotes around them. */
char *kei_obj_rest_of_line(kei_arena *arena, const char *at);
char *kei_obj_unquote(kei_arena *arena, const char *text, size_t length);

/* Moves a buffer's bytes into the model's arena. */
ke_bytes kei_obj_keep(kei_model_source *model, kei_buffer *buffer);

/* Checks the numbers of every vector, and gives the text with the same lines for assimp to read. */
ke_bytes kei_obj_mend_vectors(kei_model_source *model, ke_bytes text);

/* All of an OBJ's MTL files. */
typedef struct kei_obj_library {
    kei_buffer text; /* for assimp to read */
    kei_table names; /* of its materials, by kei_name_id */
} kei_obj_library;

/* Adds the MTL file `name` to `library`, and its maps to those of `input`. */
void kei_obj_add_materials(kei_arena *arena, kei_assimp_input *input, const char *name,
                           ke_bytes text, kei_obj_library *library);

#endif
