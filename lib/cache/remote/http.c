/* A remote on an HTTP or S3 server. Each request borrows a libcurl handle, and with it the
 * connection that the handle has kept. */
#include "base/buffer.h"
#include "base/text.h"
#include "cache/remote/curl.h"
#include "cache/remote/status.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/platform.h"

#include <stdlib.h>

enum {
    REDIRECT_LIMIT = 5,
    ERROR_BODY_LIMIT = 256 << 10,
    ASK_FIRST_SIZE = 1 << 20,  /* larger uploads wait for the server's "100 Continue" */
    FIRST_S3_CURL = 0x075700,  /* 7.87 signs the payload hash that it is given */
    RETRY_AFTER_LIMIT = 86400, /* seconds */
};

typedef struct http_backend {
    kei_backend backend;
    const kei_address *address;
    kei_mutex lock;
    bool loaded;
    kei_curl curl;
    kei_buffer idle; /* of CURL * */
} http_backend;

/* One request and its answer. */
typedef struct exchange {
    const kei_curl *curl;
    const kei_address *address;
    CURL *handle;
    kei_remote_transfer *transfer;
    kei_arena *arena;
    struct curl_slist *headers;
    uint64_t sent;
    uint64_t received;
    uint64_t reported;
    bool file_failed;
    char error_body[1024];
} exchange;

/* Handles ------------------------------------------------------------------------------------- */

static ke_status load(http_backend *self, ke_error *err)
{
    const ke_status status = kei_curl_load(&self->curl, err);
    if (status != KE_OK)
        return status;
    const curl_version_info_data *about = self->curl.version_info(CURLVERSION_NOW);
    const bool signs = self->address->protocol == KEI_PROTOCOL_S3 && self->address->user;
    if (signs && about->version_num < FIRST_S3_CURL)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "S3 needs libcurl 7.87 or later, not %s",
                        about->version);
    self->loaded = true;
    return KE_OK;
}

static CURL *borrow_handle(http_backend *self, ke_error *err)
{
    CURL *handle = NULL;
    kei_mutex_lock(&self->lock);
    if (self->idle.size > 0) {
        self->idle.size -= sizeof handle;
        handle = KEI_ITEMS(&self->idle, CURL *)[KEI_LENGTH(&self->idle, CURL *)];
    } else if (self->loaded || load(self, err) == KE_OK) {
        handle = self->curl.easy_init();
        if (!handle)
            kei_error_set(err, KE_ERR_MEMORY, "out of memory");
    }
    kei_mutex_unlock(&self->lock);
    return handle;
}

static void return_handle(http_backend *self, CURL *handle)
{
    self->curl.easy_reset(handle);
    kei_mutex_lock(&self->lock);
    KEI_PUSH(&self->idle, handle);
    if (self->idle.failed)
        self->curl.easy_cleanup(handle);
    kei_mutex_unlock(&self->lock);
}

/* Bodies -------------------------------------------------------------------------------------- */

static long status_of(const exchange *self)
{
    long status = 0;
    self->curl->easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool is_receiving_object(const exchange *self)
{
    return self->transfer->verb == KEI_VERB_GET && status_of(self) / 100 == 2;
}

static size_t on_receive(char *data, size_t one, size_t size, void *user)
{
    (void)one;
    exchange *self = user;
    const uint64_t at = self->received;
    self->received += size;
    if (!is_receiving_object(self)) {
        const size_t room = sizeof self->error_body - 1;
        if (at < room)
            memcpy(self->error_body + at, data, KEI_MIN(size, room - at));
        return self->received <= ERROR_BODY_LIMIT ? size : 0;
    }
    kei_remote_transfer *transfer = self->transfer;
    self->file_failed =
        kei_file_write_at(transfer->file, at, data, size, &transfer->cause) != KE_OK;
    transfer->size = self->received;
    return !self->file_failed && self->received <= KEI_OBJECT_LIMIT ? size : 0;
}

static size_t on_send(char *data, size_t one, size_t room, void *user)
{
    (void)one;
    exchange *self = user;
    kei_remote_transfer *transfer = self->transfer;
    const size_t size = KEI_MIN(room, transfer->size - self->sent);
    self->file_failed =
        kei_file_read_at(transfer->file, self->sent, data, size, &transfer->cause) != KE_OK;
    self->sent += size;
    return self->file_failed ? CURL_READFUNC_ABORT : size;
}

/* libcurl starts an upload again where a kept connection turns out to have been closed. */
static int on_rewind(void *user, curl_off_t offset, int origin)
{
    if (offset != 0 || origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    ((exchange *)user)->sent = 0;
    return CURL_SEEKFUNC_OK;
}

static int on_progress(void *user, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)to_receive;
    (void)to_send;
    exchange *self = user;
    const uint64_t total = KEI_MAX((uint64_t)(received + sent), self->reported);
    const uint64_t moved = total - self->reported;
    self->reported = total;
    return !self->transfer->proceed(self->transfer->user, moved);
}

/* Requests ------------------------------------------------------------------------------------ */

#define SET(self, option, value) (self)->curl->easy_setopt((self)->handle, CURLOPT_##option, value)

static void add_header(exchange *self, const char *name, const char *value)
{
    struct curl_slist *header = KEI_NEW(self->arena, struct curl_slist, 1);
    if (!header)
        return;
    header->data = kei_arena_format(self->arena, "%s: %s", name, value);
    header->next = self->headers;
    self->headers = header;
}

/* S3 demands a payload hash, which libcurl 7 does not add. Entries carry their own hashes. */
static void sign_for_s3(exchange *self)
{
    const kei_address *address = self->address;
    SET(self, AWS_SIGV4, kei_arena_format(self->arena, "aws:amz:%s:s3", address->region));
    add_header(self, "x-amz-content-sha256", "UNSIGNED-PAYLOAD");
    if (address->token)
        add_header(self, "x-amz-security-token", address->token);
}

static void set_credentials(exchange *self)
{
    const kei_address *address = self->address;
    if (address->user) {
        SET(self, USERNAME, address->user);
        SET(self, PASSWORD, address->password);
    }
    if (address->protocol == KEI_PROTOCOL_S3 && address->user) {
        sign_for_s3(self);
    } else if (address->protocol == KEI_PROTOCOL_HTTP && address->token) {
        SET(self, HTTPAUTH, CURLAUTH_BEARER);
        SET(self, XOAUTH2_BEARER, address->token);
    }
}

static void set_upload(exchange *self)
{
    SET(self, UPLOAD, 1L);
    SET(self, INFILESIZE_LARGE, (curl_off_t)self->transfer->size);
    SET(self, UPLOAD_BUFFERSIZE, 256L << 10);
    SET(self, READFUNCTION, on_send);
    SET(self, READDATA, self);
    SET(self, SEEKFUNCTION, on_rewind);
    SET(self, SEEKDATA, self);
    /* The Expect header stays: libcurl 7.88 would sign it even after being told to drop it. */
    if (self->transfer->size < ASK_FIRST_SIZE)
        SET(self, EXPECT_100_TIMEOUT_MS, 0L);
}

static CURLcode perform(exchange *self, const char *url, bool with_credentials)
{
    self->curl->easy_reset(self->handle);
    SET(self, URL, url);
    SET(self, USERAGENT, "ke-assets");
#if LIBCURL_VERSION_NUM >= 0x075700
    SET(self, QUICK_EXIT, 1L); /* giving up does not wait for a name server */
#endif
    SET(self, BUFFERSIZE, 256L << 10);
    SET(self, MAXFILESIZE_LARGE, (curl_off_t)KEI_OBJECT_LIMIT);
    SET(self, WRITEFUNCTION, on_receive);
    SET(self, WRITEDATA, self);
    SET(self, XFERINFOFUNCTION, on_progress);
    SET(self, XFERINFODATA, self);
    SET(self, NOPROGRESS, 0L);
    SET(self, NOBODY, (long)(self->transfer->verb == KEI_VERB_HEAD));
    if (self->address->certificates)
        SET(self, CAINFO, self->address->certificates);
    else
        kei_curl_trust_spare_certificates(self->curl, self->handle);
    /* Windows' TLS would refuse a team's own authority that publishes no revocations. */
    SET(self, SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (self->transfer->verb == KEI_VERB_PUT)
        set_upload(self);
    if (with_credentials)
        set_credentials(self);
    SET(self, HTTPHEADER, self->headers);
    return self->arena->failed ? CURLE_OUT_OF_MEMORY : kei_curl_perform(self->curl, self->handle);
}

/* Answers ------------------------------------------------------------------------------------- */

static kei_reply judge_failure(const exchange *self, CURLcode code)
{
    if (self->file_failed)
        return KEI_REPLY_SKIPPED;
    if (code == CURLE_FILESIZE_EXCEEDED)
        return kei_skip_large_object(self->transfer);
    kei_error_set(&self->transfer->cause, KE_ERR_IO, "%s", self->curl->easy_strerror(code));
    switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
        return KEI_REPLY_STOPPED;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return KEI_REPLY_BUSY;
    default:
        return KEI_REPLY_REFUSED;
    }
}

/* A server that refuses an upload may well hang up on the rest of it, so its status comes first. */
static kei_reply judge(const exchange *self, CURLcode code)
{
    kei_remote_transfer *transfer = self->transfer;
    const long status = status_of(self);
    if (code != CURLE_OK && (status < 400 || code == CURLE_ABORTED_BY_CALLBACK))
        return judge_failure(self, code);
    curl_off_t seconds = 0;
    self->curl->easy_getinfo(self->handle, CURLINFO_RETRY_AFTER, &seconds);
    transfer->retry_after = KEI_MIN(KEI_MAX(seconds, 0), RETRY_AFTER_LIMIT) * KEI_SECOND;
    return kei_judge_status(self->address->protocol, transfer->verb, status, self->error_body,
                            &transfer->cause);
}

/* Where the same request is to be made instead, or NULL. "303 See Other" does not ask for that
 * after an upload, and nothing leads from HTTPS down to HTTP. */
static const char *redirection(const exchange *self, const char *from)
{
    const long status = status_of(self);
    const bool moved = status == 301 || status == 302 || status == 307 || status == 308 ||
                       (status == 303 && self->transfer->verb != KEI_VERB_PUT);
    char *to = NULL;
    self->curl->easy_getinfo(self->handle, CURLINFO_REDIRECT_URL, &to);
    if (!moved || !to)
        return NULL;
    const bool allowed = kei_starts_with(to, "https://") ||
                         (kei_starts_with(to, "http://") && kei_starts_with(from, "http://"));
    return allowed ? kei_arena_string(self->arena, to) : NULL;
}

/* libcurl would follow redirects by itself, but take S3's session token along to any host. */
static kei_reply follow(const exchange *blank)
{
    const kei_address *address = blank->address;
    const char *url = kei_arena_format(blank->arena, "%s%s", address->root, blank->transfer->name);
    bool at_home = true;
    for (unsigned hops = 0;; hops++) {
        exchange current = *blank;
        at_home = at_home && url && kei_address_is_own(address, url);
        const CURLcode code = perform(&current, url, at_home);
        url = code == CURLE_OK && hops < REDIRECT_LIMIT ? redirection(&current, url) : NULL;
        if (!url)
            return judge(&current, code);
    }
}

static kei_reply transfer_object(kei_backend *backend, kei_remote_transfer *transfer)
{
    http_backend *self = (http_backend *)backend;
    CURL *handle = borrow_handle(self, &transfer->cause);
    if (!handle)
        return KEI_REPLY_REFUSED;
    kei_arena arena = { 0 };
    const kei_reply reply = follow(&(exchange){
        .curl = &self->curl,
        .address = self->address,
        .handle = handle,
        .transfer = transfer,
        .arena = &arena,
    });
    return_handle(self, handle);
    kei_arena_free(&arena);
    return reply;
}

static void close_connections(kei_backend *backend)
{
    http_backend *self = (http_backend *)backend;
    for (size_t i = 0; i < KEI_LENGTH(&self->idle, CURL *); i++)
        self->curl.easy_cleanup(KEI_ITEMS(&self->idle, CURL *)[i]);
    kei_buffer_free(&self->idle);
    kei_mutex_destroy(&self->lock);
    free(self);
}

kei_backend *kei_http_backend(const kei_address *address)
{
    http_backend *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (http_backend){ .backend = { transfer_object, close_connections }, .address = address };
    kei_mutex_init(&self->lock);
    return &self->backend;
}
