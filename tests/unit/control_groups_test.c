/* The limits of Linux's control groups. */
#include "os/capacity.h"
#include "os/folder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void save(const char *folder, const char *name, const char *text)
{
    kei_path path;
    kei_path parent;
    assert_int_equal(
        kei_folder_make(kei_path_parent(&parent, kei_path_join(&path, folder, name)), NULL), KE_OK);
    assert_int_equal(
        kei_file_save(path.text, (ke_bytes){ (const uint8_t *)text, strlen(text) }, NULL), KE_OK);
}

static void a_container_limits_cores_and_memory(void **state)
{
    (void)state;
    kei_path mount;
    assert_int_equal(kei_folder_make_temporary(&mount, NULL), KE_OK);
    save(mount.text, "pod/cpu.max", "250000 100000\n");
    save(mount.text, "pod/job/cpu.max", "max 100000\n");
    save(mount.text, "pod/job/memory.max", "1073741824\n");
    kei_capacity capacity = { 64, UINT64_MAX };
    kei_capacity_apply_groups(&capacity, "0::/pod/job\n", mount.text);
    assert_int_equal(capacity.cores, 3);
    assert_int_equal(capacity.memory, 1 << 30);

    /* Version 1, inside a container, which sees its own group at the top. */
    save(mount.text, "cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    save(mount.text, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    save(mount.text, "memory/memory.limit_in_bytes", "9223372036854771712\n");
    capacity = (kei_capacity){ 64, 1000 };
    kei_capacity_apply_groups(&capacity, "4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n",
                              mount.text);
    assert_int_equal(capacity.cores, 2);
    assert_int_equal(capacity.memory, 1000);
    kei_folder_remove_tree(mount.text, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_container_limits_cores_and_memory) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
