/* Names, globs and sizes. */
#include "base/glob.h"
#include "base/name.h"
#include "base/text.h"
#include "base/uuid.h"
#include "os/command.h"
#include "os/folder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void names_are_canonical(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        { "", "Textures\\Wood.PNG", "textures/wood.png" },
        { "a/b", "../C//./d", "a/c/d" },
        { "", "E\xcc\x81.png", "\xc3\x89.png" },
        { "", "J\xcc\x8c", "\xc7\xb0" },
        { "a", "../../x", NULL },
        { "a", "..", NULL },
        { "", "/etc/passwd", NULL },
        { "", "C:\\art\\x.png", NULL },
        { "", "caf\xe9", NULL },
    };
    kei_arena arena = { 0 };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = kei_name_join(&arena, cases[i][0], cases[i][1]);
        if (cases[i][2])
            assert_string_equal(name, cases[i][2]);
        else
            assert_null(name);
    }
    assert_int_equal(ke_id_of(".\\Textures\\Wood.PNG"), kei_name_id("textures/wood.png"));
    assert_string_equal(kei_name_label_part("a.b/fox.glb#animation/run#2"), "#animation/run#2");
    assert_string_equal(kei_name_label_part("v1.0/a#4.wav"), "");
    kei_arena_free(&arena);
}

static void uuids_are_read_as_people_write_them(void **state)
{
    (void)state;
    const char *usual = "0f8fad5b-d9cb-469f-a165-70867728950e";
    const char *forms[] = { usual, "{0F8FAD5B-D9CB-469F-A165-70867728950E}",
                            "0f8fad5bd9cb469fa16570867728950e" };
    ke_uuid uuid;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        assert_true(kei_uuid_parse(forms[i], &uuid));
        assert_string_equal(kei_uuid_to_text(uuid).text, usual);
    }
    assert_false(kei_uuid_parse("0f8fad5b-d9cb-469f-a165-70867728950", &uuid));
    assert_false(kei_uuid_parse("0f8fad5b-d9cb-469f-a165-70867728950e0", &uuid));
}

static void save(const char *folder, const char *name, const char *text)
{
    kei_path path;
    kei_path parent;
    assert_int_equal(
        kei_folder_make(kei_path_parent(&parent, kei_path_join(&path, folder, name)), NULL), KE_OK);
    assert_int_equal(
        kei_file_save(path.text, (ke_bytes){ (const uint8_t *)text, strlen(text) }, NULL), KE_OK);
}

static bool git_ignores(const char *folder, const char *name)
{
    const char *const arguments[] = { "git", "check-ignore", "-q", "--no-index", name, NULL };
    return kei_command_run(&(kei_command){ .arguments = arguments, .folder = folder }, NULL) ==
           KE_OK;
}

static void globs_agree_with_git(void **state)
{
    (void)state;
    static const char *const patterns[] = {
        "*.png",     "/a.png",   "ui/*",      "ui/**",   "**/ui", "ui/**/a.png", "ui/",  "a.pn?",
        "[a-c].png", "[!a].png", "x/*/a.png", "\\*.png", "**",    "*/ui/*.png",  "[]]*",
    };
    static const char *const names[] = {
        "a.png",      "b.png",    "ui",    "ui/a.png", "ui/x/y/a.png",
        "x/ui/a.png", "x/a.pngs", "*.png", "].png",
    };
    kei_path folder;
    kei_arena arena = { 0 };
    assert_int_equal(kei_folder_make_temporary(&folder, NULL), KE_OK);
    const char *const init[] = { "git", "init", "-q", "-b", "main", folder.text, NULL };
    assert_int_equal(kei_command_run(&(kei_command){ .arguments = init }, NULL), KE_OK);
    for (size_t p = 0; p < sizeof patterns / sizeof *patterns; p++) {
        kei_glob glob;
        assert_int_equal(kei_glob_compile(&arena, patterns[p], &glob, NULL), KE_OK);
        save(folder.text, ".gitignore", patterns[p]);
        for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
            if (kei_glob_matches(&glob, names[n]) != git_ignores(folder.text, names[n]))
                fail_msg("%s against %s", patterns[p], names[n]);
        }
    }
    kei_folder_remove_tree(folder.text, NULL);
    kei_arena_free(&arena);
}

static void many_stars_do_not_take_for_ever(void **state)
{
    (void)state;
    char name[200] = { 0 };
    memset(name, 'a', sizeof name - 1);
    kei_arena arena = { 0 };
    kei_glob glob;
    assert_int_equal(kei_glob_compile(&arena, "*a*a*a*a*a*a*a*a*a*a*a*a*b", &glob, NULL), KE_OK);
    assert_false(kei_glob_matches(&glob, name));
    kei_arena_free(&arena);
}

static void sizes_take_units(void **state)
{
    (void)state;
    uint64_t size;
    assert_true(kei_parse_size("1.5MiB", &size) && size == 3 << 19);
    assert_true(kei_parse_size("2 GB", &size) && size == 2000000000);
    assert_true(kei_parse_size("64k", &size) && size == 65536);
    assert_false(kei_parse_size("1,5M", &size) || kei_parse_size("-1", &size) ||
                 kei_parse_size("", &size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_canonical),
        cmocka_unit_test(uuids_are_read_as_people_write_them),
        cmocka_unit_test(globs_agree_with_git),
        cmocka_unit_test(many_stars_do_not_take_for_ever),
        cmocka_unit_test(sizes_take_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
