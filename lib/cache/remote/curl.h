/* libcurl, loaded on first use: linking it would add about 8 ms to every start. */
#ifndef KE_CACHE_REMOTE_CURL_H
#define KE_CACHE_REMOTE_CURL_H

#include <ke/core.h>

#include <curl/curl.h>

/* Without the "curl_" that each starts with. */
#define KEI_EACH_CURL_FUNCTION(X) \
    X(global_init)                \
    X(version_info)               \
    X(easy_init)                  \
    X(easy_reset)                 \
    X(easy_setopt)                \
    X(easy_perform)               \
    X(easy_getinfo)               \
    X(easy_cleanup)               \
    X(easy_strerror)

typedef struct kei_curl {
#define KEI_CURL_MEMBER(name) __typeof__(curl_##name) *(name);
    KEI_EACH_CURL_FUNCTION(KEI_CURL_MEMBER)
#undef KEI_CURL_MEMBER
} kei_curl;

/* Also initialises it. It is never unloaded, since the TLS libraries under it cannot be. */
ke_status kei_curl_load(kei_curl *curl, ke_error *err);

/* Where the system has no certificate authorities, has `handle` trust those that came with libcurl,
 * as in the portable tarball. */
void kei_curl_trust_spare_certificates(const kei_curl *curl, CURL *handle);

/* easy_perform, without the SIGPIPE that some TLS libraries raise where a server hangs up. */
CURLcode kei_curl_perform(const kei_curl *curl, CURL *handle);

#endif
