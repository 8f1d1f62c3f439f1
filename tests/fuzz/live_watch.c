/* The watch's end of the live link, fed what a game might send: whole, and in pieces. */
#include "tests/support/fuzz.h"
#include "tests/support/project.h"

#include "base/hash.h"
#include "runtime/link/message.h"
#include "watch/asset_events.h"
#include "watch/client.h"

#include <sys/socket.h>

#define TOKEN "secret"
#define PRODUCT "cooked bytes"

enum {
    PIECE_SIZE = 61
};

static void on_want(void *user, ke_id id, const char *name)
{
    (void)user;
    (void)id;
    FUZZ_REQUIRE(!name || (*name && strlen(name) < KEL_REQUEST_LIMIT));
}

/* It has one product. A file lies beside that, and one above, which no request may reach. */
static kei_server *the_server(void)
{
    static kei_server server = { 0 };
    if (server.desc.folder)
        return &server;
    kei_mutex_init(&server.lock);
    server.desc = (kei_server_desc){ .folder = fuzz_folder(), .token = TOKEN, .want = on_want };
    const kei_asset asset = {
        .name = "a.txt",
        .type = "raw",
        .extension = "txt",
        .id = ke_id_of("a.txt"),
        .hash = kei_hash_of(PRODUCT, strlen(PRODUCT)),
        .size = strlen(PRODUCT),
    };
    project_put_text(kei_product_path_of(asset.hash, asset.extension).text, PRODUCT);
    project_put_text("files/x", "PRIVATE");
    project_put_text("x", "PRIVATE");
    kei_asset_events events = { .server = &server };
    kei_asset_events_unchanged(&events, &asset, 1);
    kei_asset_events_free(&events);
    return &server;
}

static void serve(kei_client *client, const kei_socket *game, kei_buffer *answers)
{
    for (bool busy = true; busy;) {
        busy = client->socket.open && kei_client_serve(the_server(), client);
        uint8_t piece[4096];
        const ptrdiff_t size = kei_socket_receive(game, piece, sizeof piece);
        if (size > 0)
            kei_buffer_append(answers, piece, (size_t)size);
        busy |= size > 0;
    }
}

/* Gives whether the connection is still open at the end. */
static bool converse(ke_bytes input, size_t piece_size, kei_buffer *answers)
{
    int pair[2];
    FUZZ_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    kei_client client = { .socket = kei_socket_adopt(pair[0]), .token = the_server()->desc.token };
    kei_socket game = kei_socket_adopt(pair[1]);
    for (size_t at = 0; at < input.size && client.socket.open;) {
        const ptrdiff_t sent =
            kei_socket_send(&game, input.data + at, KEI_MIN(piece_size, input.size - at));
        FUZZ_REQUIRE(sent > 0);
        at += (size_t)sent;
        serve(&client, &game, answers);
    }
    const bool open = client.socket.open;
    kei_client_free(&client);
    kei_socket_close(&game);
    return open;
}

static void check_answers(ke_bytes input, ke_bytes answers)
{
    for (bool first = true; answers.size > 0; first = false) {
        kei_link_message message;
        const uint64_t whole = kei_link_message_at(answers, &message);
        FUZZ_REQUIRE(whole <= answers.size);
        FUZZ_REQUIRE(first == (message.kind == KEL_WELCOME || message.kind == KEL_REFUSED));
        if (message.kind == KEL_REFUSED)
            FUZZ_REQUIRE(whole == answers.size);
        else if (message.kind == KEL_WELCOME)
            FUZZ_REQUIRE(memmem(input.data, input.size, TOKEN, sizeof TOKEN));
        else if (message.kind == KEL_DATA)
            FUZZ_REQUIRE(memmem(PRODUCT, strlen(PRODUCT), message.body.data, message.body.size));
        answers = (ke_bytes){ answers.data + whole, answers.size - (size_t)whole };
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ke_bytes input = { data, size };
    kei_buffer whole = { 0 };
    kei_buffer pieced = { 0 };
    const bool open = converse(input, SIZE_MAX, &whole);
    FUZZ_REQUIRE(converse(input, PIECE_SIZE, &pieced) == open);
    FUZZ_REQUIRE(whole.size == pieced.size &&
                 (whole.size == 0 || memcmp(whole.data, pieced.data, whole.size) == 0));
    check_answers(input, kei_buffer_bytes(&whole));
    if (open && whole.size > 0)
        fuzz_accept();
    kei_buffer_free(&whole);
    kei_buffer_free(&pieced);
    return 0;
}
