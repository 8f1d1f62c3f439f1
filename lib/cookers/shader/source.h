/* Shader source files, and what a quick scan tells about them without a compiler. */
#ifndef KE_COOKERS_SHADER_SOURCE_H
#define KE_COOKERS_SHADER_SOURCE_H

#include <ke/cooker.h>

typedef struct kei_shader_file {
    const char *name;      /* canonical */
    const char *extension; /* not that of its name, where a command made it */
    char *text;            /* UTF-8 where it can be told, with LF line ends */
    char *code;            /* the same with blanks for comments, so that offsets agree */
    const char *prepared;  /* for the compiler; NULL until it is first needed */
    bool is_binary;
} kei_shader_file;

kei_shader_file *kei_shader_file_from(ke_job *job, const char *name, ke_bytes bytes);

/* NULL where there is no such file. */
kei_shader_file *kei_shader_file_read(ke_job *job, const char *name);

/* The name of the file that `#include "path"` means in the file `from`, or NULL. */
const char *kei_shader_find_include(ke_job *job, const char *from, const char *path);

/* Absorbs all that `file` may include, whatever the conditions around each #include. */
void kei_shader_absorb_includes(ke_job *job, const kei_shader_file *file);

/* What follows the next `#directive` at or after `code`, past any blanks; or NULL. */
const char *kei_shader_next_directive(const char *code, const char *directive);

/* Where the first directive's name stands, if it looks like a slip for `version`; or NULL. */
const char *kei_shader_misspelt_version(ke_job *job, const kei_shader_file *file);

/* Where `word` stands in the file's first `#pragma word`, or NULL. */
const char *kei_shader_find_pragma(const kei_shader_file *file, const char *word);

/* The next whole identifier `word` at or after `from`, which lies in the file's code; or NULL. */
const char *kei_shader_next_word(const kei_shader_file *file, const char *from, const char *word);

size_t kei_shader_identifier_length(const char *text);

/* The likeliest place where `name` is declared: outside all brackets, if `at_file_scope`. */
const char *kei_shader_find_declaration(const kei_shader_file *file, const char *name,
                                        bool at_file_scope);

/* Of a pointer into the file's code. */
ke_place kei_shader_place(const kei_shader_file *file, const char *at);

#endif
