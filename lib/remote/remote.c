#include "remote/remote.h"
#include "runtime/error.h"
ke_status kei_remote_open(const kei_remote_desc *d, kei_remote **o, ke_error *e)
{
    (void)d;
    (void)o;
    return kei_fail(e, KE_ERR_CONFIG, "no");
}
void kei_remote_close(kei_remote *r)
{
    (void)r;
}
bool kei_remote_get(kei_remote *r, ke_hash k, const kei_file *i)
{
    (void)r;
    (void)k;
    (void)i;
    return false;
}
void kei_remote_note_damage(kei_remote *r, ke_hash k)
{
    (void)r;
    (void)k;
}
void kei_remote_put(kei_remote *r, ke_hash k, const char *p, bool x)
{
    (void)r;
    (void)k;
    (void)p;
    (void)x;
}
void kei_remote_flush(kei_remote *r)
{
    (void)r;
}
kei_remote_counts kei_remote_count(kei_remote *r)
{
    (void)r;
    return (kei_remote_counts){ 0 };
}
