#include "report/thumbnails.h"
ke_status kei_thumbnails_make(kei_inventory *inventory, const kei_summary *summary,
                              const ke_bytes **out, ke_error *err)
{
    (void)summary;
    (void)err;
    *out = KEI_NEW(&inventory->arena, ke_bytes, inventory->item_count);
    return KE_OK;
}
