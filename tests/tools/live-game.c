/* A game with a live link. It loads the named assets and prints each event, until told to end.
 *
 *     live-game [--token TEXT] [--mount PATH] [--locale TAG] [--wait] [--list PREFIX] ADDRESS
 * [NAME]...
 *
 * A line is "<event> <name>", with the hash of a loaded asset or the cause of a failure. */
#include <ke/link.h>

#include "base/hash.h"
#include "os/console.h"
#include "os/system.h"

#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t stopping;

static void stop(int number)
{
    (void)number;
    stopping = 1;
}

static void print_event(void *user, const ke_event *event)
{
    static const char *const kinds[] = {
        [KE_EVENT_READY] = "ready",        [KE_EVENT_FAILED] = "failed",
        [KE_EVENT_RELOADED] = "reloaded",  [KE_EVENT_REMOVED] = "removed",
        [KE_EVENT_COOK_FAILED] = "broken", [KE_EVENT_CRITICAL_READY] = "critical",
    };
    if ((size_t)event->kind >= sizeof kinds / sizeof *kinds || !kinds[event->kind])
        return;
    printf("%s %s", kinds[event->kind], event->name);
    ke_asset_info info;
    if (event->error)
        printf(" line %u: %s", event->error->line, event->error->message);
    else if (ke_assets_describe(*(ke_assets **)user, event->handle, &info) == KE_OK)
        printf(" %s", kei_hash_to_text(kei_hash_of(info.bytes.data, info.bytes.size)).text);
    printf("\n");
    fflush(stdout);
}

static const char *take_option(char ***words, const char *name, int values)
{
    if (!**words || strcmp(**words, name) != 0)
        return NULL;
    *words += 1 + values;
    return (*words)[-1];
}

int main(int count, char **words)
{
    kei_console_start(&count, &words);
    words++;
    const char *token = take_option(&words, "--token", 1);
    const char *mount = take_option(&words, "--mount", 1);
    const char *locale = take_option(&words, "--locale", 1);
    const bool wait = take_option(&words, "--wait", 0) != NULL;
    const char *prefix = take_option(&words, "--list", 1);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);

    ke_error err;
    ke_assets *assets = NULL;
    const ke_assets_desc desc = { .struct_size = sizeof desc,
                                  .user = &assets,
                                  .on_event = print_event,
                                  .locale = locale,
                                  .link = ke_link_to(*words, token) };
    assets = ke_assets_create(&desc, &err);
    if (!assets || (mount && !ke_assets_mount(assets, mount, NULL, &err))) {
        fprintf(stderr, "%s\n", err.message);
        ke_assets_destroy(assets);
        return 1;
    }
    while (*words && *++words) {
        const ke_request request = { sizeof request, .name = *words,
                                     .flags = wait ? KE_REQUEST_WAIT : 0 };
        ke_assets_request(assets, KE_TYPE_ANY, &request, NULL);
    }
    ke_asset_list *list = prefix ? ke_assets_list(assets, KE_TYPE_ANY, prefix, NULL) : NULL;
    for (size_t i = 0; list && i < list->count; i++)
        printf("listed %s\n", list->items[i].name);
    ke_asset_list_free(list);
    puts("started");
    fflush(stdout);
    while (!stopping) {
        ke_assets_update(assets, 0);
        kei_sleep(2 * KEI_MILLISECOND);
    }
    ke_assets_destroy(assets);
    return 0;
}
