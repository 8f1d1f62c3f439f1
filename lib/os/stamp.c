/* The part of file.h that compares stamps. */
#include "os/file.h"

#include "os/system.h"

bool kei_stamp_equal(const kei_stamp *a, const kei_stamp *b)
{
    return a->size == b->size && a->modified == b->modified && a->changed == b->changed &&
           a->inode == b->inode;
}

bool kei_file_has_stamp(const char *folder, const char *name, const kei_stamp *expected)
{
    kei_path path;
    kei_stamp found;
    kei_file_stat(kei_path_join(&path, folder, name), &found);
    return kei_stamp_equal(&found, expected);
}

bool kei_stamp_stabilise(const kei_stamp *stamp)
{
    /* Round times suggest a file system that keeps only those: FAT counts in two seconds, exFAT
     * in hundredths. The others take their times from the kernel's coarse clock. */
    int64_t tick = 0;
    if (stamp->changed % KEI_SECOND == 0)
        tick = 2 * KEI_SECOND;
    else if (stamp->changed % (10 * KEI_MILLISECOND) == 0)
        tick = 10 * KEI_MILLISECOND;

    for (;;) {
        const int64_t age = kei_coarse_clock() - stamp->changed;
        if (age > tick)
            return true;
        if (tick - age > 25 * KEI_MILLISECOND)
            return false;
        kei_sleep(KEI_MILLISECOND / 2);
    }
}

int64_t kei_file_clock(void)
{
    kei_file file = { 0 };
    kei_stamp stamp = { 0 };
    if (kei_file_create_in_memory(&file, NULL) == KE_OK)
        kei_file_stamp(&file, &stamp, NULL);
    kei_file_close(&file, NULL);
    return stamp.changed;
}

bool kei_stamp_is_since(const kei_stamp *stamp, int64_t time)
{
    return stamp->changed > time && stamp->changed <= kei_file_clock();
}
