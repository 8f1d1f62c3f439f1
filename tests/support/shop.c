#include "shop.h"

#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void log_word(char log[1024], const char *prefix, const char *word)
{
    const size_t used = strlen(log);
    snprintf(log + used, 1024 - used, "%s%s%s", used ? " " : "", prefix, word);
}

static void expect_main_thread(shop *self)
{
    if (kei_thread_self() != self->main_thread)
        self->misplaced_calls++;
}

/* The source ---------------------------------------------------------------------------------- */

static shop_ware *ware_with_id(shop *self, ke_id id)
{
    for (size_t i = 0; i < self->ware_count; i++) {
        if (self->wares[i].id == id)
            return &self->wares[i];
    }
    return NULL;
}

/* Gives whether there is such a word. */
static bool word_at(const char *words, size_t index, char word[SHOP_TEXT_SIZE])
{
    for (; index > 0; index--) {
        words += strcspn(words, " ");
        words += *words == ' ';
    }
    snprintf(word, SHOP_TEXT_SIZE, "%.*s", (int)strcspn(words, " "), words);
    return word[0] != '\0';
}

/* An item carries its text, so that an old version can still be read. */
static ke_status find_ware(void *user, ke_id id, const char *locale, kei_found *out, ke_error *err)
{
    const shop_ware *ware = locale ? NULL : ware_with_id(user, id);
    if (!ware)
        return KE_ERR_NOT_FOUND;
    if (ware->answer != KE_OK)
        return kei_fail(err, ware->answer, "the shop says no");
    const ke_id hashes[2] = { ke_id_of(ware->text), ke_id_of(ware->needs) };
    memcpy(&out->item.hash, hashes, sizeof hashes);
    out->item.entry = (ke_entry){ .id = id, .size = strlen(ware->text) };
    memcpy(out->item.entry.reserved, ware->text, sizeof out->item.entry.reserved);
    for (char word[SHOP_TEXT_SIZE]; word_at(ware->needs, out->item.dependency_count, word);)
        out->item.dependency_count++;
    out->name = ware->name;
    out->type = "ware";
    return KE_OK;
}

static ke_status need_of_ware(void *user, const kei_asset_item *item, size_t index,
                              ke_dependency *out, ke_error *err)
{
    (void)err;
    char word[SHOP_TEXT_SIZE];
    word_at(ware_with_id(user, item->entry.id)->needs, index, word);
    out->load = word[0] == '+' ? KE_LOAD_QUEUE : word[0] == '-' ? KE_LOAD_NONE : KE_LOAD_PRELOAD;
    out->id = ke_id_of(word + (out->load != KE_LOAD_PRELOAD));
    return KE_OK;
}

static void want_ware(void *user, ke_id id, const char *name)
{
    (void)name;
    log_word(((shop *)user)->wanted, "", ware_with_id(user, id)->name);
}

static ke_status read_ware(void *user, const kei_asset_item *item, uint64_t offset, void *dst,
                           size_t size, ke_error *err)
{
    (void)user;
    (void)err;
    memcpy(dst, (const char *)item->entry.reserved + offset, size);
    return KE_OK;
}

static void poll_shop(void *user, uint32_t milliseconds)
{
    shop *self = user;
    expect_main_thread(self);
    if (self->on_poll)
        self->on_poll(self, milliseconds);
}

static void close_nothing(void *user)
{
    (void)user;
}

ke_mount shop_mount(shop *self)
{
    static const kei_source source = { .find = find_ware,
                                       .dependency = need_of_ware,
                                       .want = want_ware,
                                       .read = read_ware,
                                       .poll = poll_shop,
                                       .close = close_nothing };
    return kei_assets_mount_source(self->assets, &source, self, 0, NULL);
}

static shop_ware *ware_called(shop *self, const char *name)
{
    shop_ware *ware = ware_with_id(self, ke_id_of(name));
    if (ware)
        return ware;
    ware = &self->wares[self->ware_count++];
    snprintf(ware->name, sizeof ware->name, "%s", name);
    ware->id = ke_id_of(name);
    return ware;
}

void shop_stock(shop *self, const char *name, const char *text, const char *needs)
{
    kei_assets_lock(self->assets);
    shop_ware *ware = ware_called(self, name);
    snprintf(ware->text, sizeof ware->text, "%s", text);
    snprintf(ware->needs, sizeof ware->needs, "%s", needs);
    ware->answer = KE_OK;
    kei_assets_unlock(self->assets);
    kei_assets_refresh(self->assets, ke_id_of(name));
}

void shop_answer(shop *self, const char *name, ke_status answer)
{
    kei_assets_lock(self->assets);
    ware_called(self, name)->answer = answer;
    kei_assets_unlock(self->assets);
    kei_assets_refresh(self->assets, ke_id_of(name));
}

/* The loader ---------------------------------------------------------------------------------- */

static void copy_text(char text[SHOP_TEXT_SIZE], const ke_loading *asset)
{
    snprintf(text, SHOP_TEXT_SIZE, "%.*s", (int)asset->bytes.size, asset->bytes.data);
}

static ke_status decode_ware(void *user, ke_loading *asset, ke_error *err)
{
    shop *self = user;
    const int now = ++self->decoding;
    for (int most = self->most_decoding;
         most < now && !atomic_compare_exchange_weak(&self->most_decoding, &most, now);)
        continue;
    while (self->holds_decodes)
        continue;
    char text[SHOP_TEXT_SIZE];
    copy_text(text, asset);
    if (strncmp(text, "uses ", 5) == 0)
        ke_loading_need(asset, SHOP_TYPE, ke_id_of(text + 5), KE_LOAD_PRELOAD);
    self->decodes++;
    self->decoding--;
    return strcmp(text, "undecodable") ? KE_OK : kei_fail(err, KE_ERR_FORMAT, "it is gibberish");
}

static ke_status create_ware(void *user, ke_loading *asset, ke_error *err)
{
    (void)err;
    shop *self = user;
    expect_main_thread(self);
    char text[SHOP_TEXT_SIZE];
    copy_text(text, asset);
    if (strcmp(text, "uncreatable") == 0)
        return KE_ERR_LIMIT;
    asset->resource = malloc(sizeof text);
    memcpy(asset->resource, text, strlen(text) + 1);
    self->resources++;
    log_word(self->created, "", asset->name);
    return KE_OK;
}

static void destroy_ware(void *user, ke_loading *asset)
{
    shop *self = user;
    expect_main_thread(self);
    if (!asset->resource)
        return;
    free(asset->resource);
    self->resources--;
    log_word(self->destroyed, "", asset->name);
}

/* The manager --------------------------------------------------------------------------------- */

static void log_event(void *user, const ke_event *event)
{
    static const char *const kinds[] = {
        "",      "ready:",   "failed:", "reloaded:",    "unloaded:",
        "told:", "removed:", "leaked:", "cook-failed:", "critical:"
    };
    shop *self = user;
    expect_main_thread(self);
    log_word(self->events, kinds[event->kind], event->name);
    if (event->error)
        self->last_error = *event->error;
}

static void *allocate_counted(void *user, size_t size)
{
    shop *self = user;
    if (self->allocations_left-- == 0)
        return NULL;
    self->live_bytes += (long)size;
    return malloc(size);
}

static void release_counted(void *user, void *block, size_t size)
{
    ((shop *)user)->live_bytes -= (long)size;
    free(block);
}

bool shop_open(shop *self, ke_assets_desc desc, long allocations_left)
{
    memset(self, 0, sizeof *self);
    self->allocations_left = allocations_left;
    self->main_thread = kei_thread_self();
    const ke_allocator allocator = { allocate_counted, release_counted, self };
    desc.struct_size = sizeof desc;
    desc.allocator = &allocator;
    desc.on_event = log_event;
    desc.user = self;
    const ke_loader loader = {
        .struct_size = sizeof loader,
        .type = SHOP_TYPE,
        .cooked_type = "ware",
        .user = self,
        .decode = decode_ware,
        .create = create_ware,
        .destroy = destroy_ware,
        .fallback = { (const uint8_t *)"fallback", 8 },
    };
    self->assets = ke_assets_create(&desc, NULL);
    if (!self->assets || ke_assets_add_loader(self->assets, &loader, NULL) != KE_OK)
        return false;
    self->created[0] = '\0';
    self->decodes = 0;
    self->mount = shop_mount(self);
    return self->mount != 0;
}

int shop_close(shop *self)
{
    self->events[0] = '\0';
    const int leaks = (int)ke_assets_destroy(self->assets);
    self->assets = NULL;
    return self->live_bytes == 0 && self->resources == 0 && self->misplaced_calls == 0 ? leaks : -1;
}

ke_handle shop_load(shop *self, const char *name, ke_priority priority)
{
    const ke_request request = { sizeof request, .name = name, .priority = priority };
    return ware_request(self->assets, &request, NULL).any;
}

ke_asset_state shop_state(shop *self, const char *name)
{
    return ke_assets_state(self->assets, ware_lookup(self->assets, ke_id_of(name)).any, NULL);
}

const char *shop_text(const shop *self, ke_handle handle)
{
    return ware_get_resource(self->assets, (ware_handle){ handle });
}

const char *shop_update(shop *self)
{
    self->events[0] = '\0';
    ke_assets_update(self->assets, KE_NO_TIME_LIMIT);
    return self->events;
}
