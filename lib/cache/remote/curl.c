#include "cache/remote/curl.h"

#include "os/file.h"
#include "os/library.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

ke_status kei_curl_load(kei_curl *curl, ke_error *err)
{
#define SYMBOL(name) { "curl_" #name, &curl->name },
    const kei_library_symbol symbols[] = { KEI_EACH_CURL_FUNCTION(SYMBOL) };
#undef SYMBOL
    ke_error cause;
    if (kei_library_load("curl", 4, symbols, KEI_COUNT(symbols), &cause) != KE_OK &&
        kei_library_load("curl-gnutls", 4, symbols, KEI_COUNT(symbols), NULL) != KE_OK)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "HTTP and S3 need libcurl (%s)", cause.message);
    const CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return kei_fail(err, KE_ERR_IO, "cannot start libcurl: %s", curl->easy_strerror(code));
    return KE_OK;
}

void kei_curl_trust_spare_certificates(const kei_curl *curl, CURL *handle)
{
    const char *usual = curl->version_info(CURLVERSION_NOW)->cainfo;
    kei_path spare;
    if (usual && kei_file_stat(usual, NULL) == KEI_FILE_MISSING &&
        kei_library_find_beside(&spare, (const void *)curl->easy_init, "ca-certificates.crt"))
        curl->easy_setopt(handle, CURLOPT_CAINFO, spare.text);
}

typedef struct transfer {
    const kei_curl *curl;
    CURL *handle;
    CURLcode code;
} transfer;

static void perform(void *context)
{
    transfer *self = context;
    self->code = self->curl->easy_perform(self->handle);
}

/* Left to itself, libcurl would change the signal's handler, which all threads share. */
CURLcode kei_curl_perform(const kei_curl *curl, CURL *handle)
{
    transfer self = { curl, handle, CURLE_OK };
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    kei_call_ignoring_broken_pipes(perform, &self);
    return self.code;
}
