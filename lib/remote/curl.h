/* libcurl, loaded on first use: linking it would add about 8 ms to every start. */
#ifndef KE_REMOTE_CURL_H
#define KE_REMOTE_CURL_H

#include <ke/core.h>

#include <curl/curl.h>

typedef struct kei_curl {
    CURLcode (*global_init)(long flags);
    curl_version_info_data *(*version_info)(CURLversion age);
    CURL *(*easy_init)(void);
    void (*easy_reset)(CURL *handle);
    CURLcode (*easy_setopt)(CURL *handle, CURLoption option, ...);
    CURLcode (*easy_perform)(CURL *handle);
    CURLcode (*easy_getinfo)(CURL *handle, CURLINFO info, ...);
    void (*easy_cleanup)(CURL *handle);
    const char *(*easy_strerror)(CURLcode code);
} kei_curl;

/* Also initialises it. It is never unloaded, since the TLS libraries under it cannot be. */
ke_status kei_curl_load(kei_curl *curl, ke_error *err);

/* easy_perform, without the SIGPIPE that some TLS libraries raise where a server hangs up. */
CURLcode kei_curl_perform(const kei_curl *curl, CURL *handle);

#endif
