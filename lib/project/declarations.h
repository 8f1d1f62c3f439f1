/* assets.ad: short names for assets. formats/declarations.md has the syntax. */
#ifndef KE_PROJECT_DECLARATIONS_H
#define KE_PROJECT_DECLARATIONS_H

#include "project/rules.h"
#include "project/tree.h"

typedef struct kei_declaration {
    const char *name; /* "font:main_menu" */
    const kei_tree_file *file;
    const kei_cooker *cooker;
    kei_assignments settings;
    uint32_t line;
    /* Each locale variant of a line's file is declared too, as "font:main_menu.de". */
    const kei_locale *locale; /* or NULL */
    const char *plain_name; /* the line's own, which is no asset where its file has only variants */
} kei_declaration;

typedef struct kei_declarations {
    kei_declaration *items;
    size_t count;
} kei_declarations;

typedef struct kei_declarations_reader {
    const kei_tree *tree;
    kei_arena *arena;
    /* The cooker of a file, as its rules and its sidecar decide. */
    const kei_cooker *(*cooker_of)(void *user, const kei_tree_file *file);
    /* What decides that file's settings. */
    kei_subject (*subject_of)(void *user, const kei_tree_file *file);
    /* Called for a faulty line, which is then left out. Past 100, the rest are only counted. */
    void (*on_error)(void *user, const ke_error *err);
    void *user;
} kei_declarations_reader;

void kei_declarations_parse(const kei_declarations_reader *reader, ke_bytes file,
                            kei_declarations *out);

#endif
