/* Where work that goes on after a fault sends its errors and warnings. */
#ifndef KE_PROJECT_MESSAGES_H
#define KE_PROJECT_MESSAGES_H

#include <ke/cook.h>

typedef struct kei_messages {
    void (*report)(void *user, const ke_message *message);
    void *user;
    size_t errors;
    size_t warnings;
} kei_messages;

/* Tells `about`, with this as its text. */
void kei_say(kei_messages *messages, ke_message about, const char *format, ...) KE_PRINTF(3, 4);

#define kei_say_error(messages, at, ...) \
    kei_say((messages), (ke_message){ .severity = KE_SEVERITY_ERROR, .path = (at) }, __VA_ARGS__)
#define kei_say_warning(messages, at, ...) \
    kei_say((messages), (ke_message){ .severity = KE_SEVERITY_WARNING, .path = (at) }, __VA_ARGS__)

/* Tells a failure as an error about `path`, which its message may start with. */
void kei_say_failure(kei_messages *messages, const char *path, const ke_error *err);

/* Takes "<path>: <cause>" apart, in place. The path is NULL where the text starts with none. */
ke_message kei_message_of_error(ke_error *err);

#endif
