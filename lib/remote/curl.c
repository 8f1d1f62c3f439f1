#include "remote/curl.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <dlfcn.h>
#include <signal.h>

#define FUNCTION(name)                          \
    {                                           \
        "curl_" #name, offsetof(kei_curl, name) \
    }

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    FUNCTION(global_init),  FUNCTION(version_info), FUNCTION(easy_init),
    FUNCTION(easy_reset),   FUNCTION(easy_setopt),  FUNCTION(easy_perform),
    FUNCTION(easy_getinfo), FUNCTION(easy_cleanup), FUNCTION(easy_strerror),
};

ke_status kei_curl_load(kei_curl *curl, ke_error *err)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library)
        library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    if (!library)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "cannot load libcurl (install libcurl4)");
    for (size_t i = 0; i < KEI_COUNT(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return kei_fail(err, KE_ERR_UNSUPPORTED, "libcurl lacks %s", functions[i].name);
        memcpy((char *)curl + functions[i].offset, &function, sizeof function);
    }
    const CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return kei_fail(err, KE_ERR_IO, "cannot start libcurl: %s", curl->easy_strerror(code));
    return KE_OK;
}

/* Left to itself, libcurl would change the signal's handler, which all threads share. */
CURLcode kei_curl_perform(const kei_curl *curl, CURL *handle)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    const CURLcode code = curl->easy_perform(handle);
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}
