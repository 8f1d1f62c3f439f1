#include "cache/remote/address.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/remote/remote.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define ALPHANUMERIC LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS
#define UNRESERVED ALPHANUMERIC "-._~"
#define BLANKS " \t\r\n"

enum {
    DEFAULT_PATIENCE_SECONDS = 10
};

typedef struct credential_names {
    const char *user;
    const char *password;
    const char *token;
} credential_names;

static const credential_names http_names = {
    "KE_ASSETS_REMOTE_USER",
    "KE_ASSETS_REMOTE_PASSWORD",
    "KE_ASSETS_REMOTE_TOKEN",
};

static const credential_names s3_names = {
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
};

static void forget(const credential_names *names)
{
    kei_environment_remove(names->user);
    kei_environment_remove(names->password);
    kei_environment_remove(names->token);
}

void kei_remote_forget_credentials(void)
{
    forget(&http_names);
    forget(&s3_names);
}

/* The environment ----------------------------------------------------------------------------- */

/* Without the blanks and the line end that a pasted value brings along. NULL where it is empty. */
static const char *variable(kei_arena *arena, const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return NULL;
    value += strspn(value, BLANKS);
    size_t length = strlen(value);
    while (length > 0 && strchr(BLANKS, value[length - 1]))
        length--;
    return length > 0 ? kei_arena_copy(arena, value, length) : NULL;
}

static const char *either_variable(kei_arena *arena, const char *first, const char *second)
{
    const char *value = variable(arena, first);
    return value ? value : variable(arena, second);
}

static ke_status read_credentials(kei_arena *arena, const credential_names *names, kei_address *out,
                                  ke_error *err)
{
    const char *const wanted[] = { names->user, names->password, names->token };
    const char **const values[] = { &out->user, &out->password, &out->token };
    for (size_t i = 0; i < KEI_COUNT(wanted); i++) {
        *values[i] = variable(arena, wanted[i]);
        if (*values[i] && strpbrk(*values[i], "\r\n"))
            return kei_fail(err, KE_ERR_CONFIG, "%s holds more than one line", wanted[i]);
    }
    if (!out->user != !out->password)
        return kei_fail(err, KE_ERR_CONFIG, "set both %s and %s, or neither", names->user,
                        names->password);
    return KE_OK;
}

static ke_status read_patience(kei_arena *arena, kei_address *out, ke_error *err)
{
    const char *text = variable(arena, "KE_ASSETS_REMOTE_TIMEOUT");
    double seconds = DEFAULT_PATIENCE_SECONDS;
    if (text && (!kei_parse_number(text, &seconds) || seconds < 0.1 || seconds > 3600))
        return kei_fail(err, KE_ERR_CONFIG,
                        "KE_ASSETS_REMOTE_TIMEOUT takes a number of seconds from 0.1 to 3600");
    out->patience = (int64_t)(seconds * KEI_SECOND);
    return KE_OK;
}

/* URLs ---------------------------------------------------------------------------------------- */

/* What follows a prefix in any case, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if (kei_ascii_lower(*text) != *prefix)
            return NULL;
    }
    return text;
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

/* Appends a path, with the bytes that are not `plain` escaped, and ends it with one slash. */
static void append_path(kei_buffer *url, const char *path, const char *plain)
{
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        for (; *path && *path != '/'; path++)
            kei_buffer_format(url, strchr(plain, *path) ? "%c" : "%%%02X", (uint8_t)*path);
        kei_buffer_text(url, "/");
    }
}

static ke_status append_http_url(kei_buffer *out, const char *url, const char *what, ke_error *err)
{
    const char *secure = after(url, "https://");
    const char *host = secure ? secure : after(url, "http://");
    if (host && strpbrk(host, "@?#"))
        return kei_fail(err, KE_ERR_CONFIG,
                        "%s may hold no user, password or query; credentials come from the "
                        "environment",
                        what);
    const size_t length = host ? strcspn(host, "/") : 0;
    if (length == 0 || strspn(host, UNRESERVED ":[]%") < length)
        return kei_fail(err, KE_ERR_CONFIG, "%s must be http[s]://HOST[:PORT][/PATH]", what);
    kei_buffer_text(out, secure ? "https://" : "http://");
    kei_buffer_append(out, host, length);
    kei_buffer_text(out, "/");
    append_path(out, host + length, UNRESERVED "%!$&'()*+,;=:");
    return KE_OK;
}

bool kei_address_is_own(const kei_address *address, const char *url)
{
    const char *host = strstr(address->root, "://") + strlen("://");
    const size_t through_slash = (size_t)(strchr(host, '/') - address->root) + 1;
    return strncmp(url, address->root, through_slash) == 0;
}

static ke_status read_file_url(const char *rest, kei_buffer *root, ke_error *err)
{
    const char *local = after(rest, "localhost");
    const char *path = local ? local : rest;
    if (*path != '/')
        return kei_fail(err, KE_ERR_CONFIG, "a file:// remote must be file:///ABSOLUTE/PATH");
    path += kei_path_root_length(path + 1) > 1 && path[1] != '/'; /* file:///C:/cache */
    while (*path) {
        uint8_t byte = 0;
        const bool escaped = *path == '%' && path[1] && kei_hex_parse(path + 1, &byte, 1) && byte;
        kei_buffer_u8(root, escaped ? byte : (uint8_t)*path);
        path += escaped ? 3 : 1;
    }
    return KE_OK;
}

static ke_status read_http(kei_arena *arena, const char *url, kei_buffer *root, kei_address *out,
                           ke_error *err)
{
    out->protocol = KEI_PROTOCOL_HTTP;
    out->certificates = variable(arena, "SSL_CERT_FILE");
    ke_status status = append_http_url(root, url, "the remote's URL", err);
    if (status == KE_OK)
        status = read_credentials(arena, &http_names, out, err);
    if (status == KE_OK && out->user && out->token)
        return kei_fail(err, KE_ERR_CONFIG, "set %s or %s, not both", http_names.user,
                        http_names.token);
    return status;
}

/* Amazon wants the bucket in the host's name, but its certificates cover no name with more dots. */
static void append_amazon_url(kei_buffer *root, const char *bucket, const char *region)
{
    const char *domain = kei_starts_with(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    if (consists_of(bucket, LOWER_CASE DIGITS "-"))
        kei_buffer_format(root, "https://%s.s3.%s.%s/", bucket, region, domain);
    else
        kei_buffer_format(root, "https://s3.%s.%s/%s/", region, domain, bucket);
}

static ke_status read_s3(kei_arena *arena, const char *rest, kei_buffer *root, kei_address *out,
                         ke_error *err)
{
    const size_t length = strcspn(rest, "/");
    const char *bucket = kei_arena_copy(arena, rest, length);
    const char *region = either_variable(arena, "AWS_REGION", "AWS_DEFAULT_REGION");
    const char *endpoint = either_variable(arena, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    out->protocol = KEI_PROTOCOL_S3;
    out->region = region ? region : "us-east-1";
    out->certificates = either_variable(arena, "AWS_CA_BUNDLE", "SSL_CERT_FILE");
    if (!bucket)
        return kei_fail_memory(err);
    if (!consists_of(bucket, UNRESERVED) || strpbrk(rest, "@?#"))
        return kei_fail(err, KE_ERR_CONFIG,
                        "an S3 remote must be s3://BUCKET[/PREFIX]; the endpoint and the "
                        "credentials come from the environment");
    if (!consists_of(out->region, ALPHANUMERIC "-_"))
        return kei_fail(err, KE_ERR_CONFIG, "AWS_REGION must be a name such as eu-west-1");

    ke_status status = read_credentials(arena, &s3_names, out, err);
    if (status == KE_OK && endpoint) {
        status = append_http_url(root, endpoint, "AWS_ENDPOINT_URL", err);
        append_path(root, bucket, UNRESERVED);
    } else {
        append_amazon_url(root, bucket, out->region);
    }
    append_path(root, rest + length, UNRESERVED);
    return status;
}

/* A URL whose scheme is missing or mistyped would pass for a folder, which messages name and
 * --remote-write makes. */
static bool may_hold_credentials(const char *folder)
{
    const char *at = strrchr(folder, '@');
    const char *query = strchr(folder, '?');
    const bool is_plain_path = folder[0] == '.' || (folder[0] == '/' && folder[1] != '/');
    const bool has_user = at && (!is_plain_path || memchr(folder, ':', (size_t)(at - folder)));
    return (has_user || (query && strchr(query, '='))) &&
           kei_file_stat(folder, NULL) != KEI_FILE_FOLDER;
}

static ke_status read_url(kei_arena *arena, const char *url, kei_buffer *root, kei_address *out,
                          ke_error *err)
{
    if (after(url, "http:") || after(url, "https:"))
        return read_http(arena, url, root, out, err);
    if (after(url, "s3://"))
        return read_s3(arena, after(url, "s3://"), root, out, err);
    if (after(url, "file://"))
        return read_file_url(after(url, "file://"), root, err);
    const bool has_scheme = kei_starts_with(url + strspn(url, ALPHANUMERIC "+-." BLANKS), ":/");
    if (!*url || (has_scheme && !kei_path_is_absolute(url)))
        return kei_fail(err, KE_ERR_CONFIG,
                        "a remote is a folder, or a file://, http://, https:// or s3:// URL");
    kei_buffer_text(root, url);
    return KE_OK;
}

ke_status kei_address_read(kei_arena *arena, const char *url, kei_address *out, ke_error *err)
{
    *out = (kei_address){ .protocol = KEI_PROTOCOL_FOLDER };
    kei_buffer root = { 0 };
    ke_status status = read_patience(arena, out, err);
    if (status == KE_OK)
        status = read_url(arena, url, &root, out, err);
    if (status == KE_OK && out->protocol == KEI_PROTOCOL_FOLDER &&
        may_hold_credentials(kei_buffer_string(&root)))
        status = kei_fail(err, KE_ERR_CONFIG,
                          "the remote is no folder, and looks like a mistyped URL with a user, a "
                          "password or a query; credentials come from the environment");
    out->root = kei_arena_string(arena, kei_buffer_string(&root));
    if (root.failed || arena->failed)
        status = kei_fail_memory(err);
    kei_buffer_free(&root);
    return status;
}
