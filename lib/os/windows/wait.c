#include "os/wait.h"

#include "os/system.h"
#include "os/windows/listeners.h"
#include "runtime/bytes.h"

ke_status kei_wakeup_open(kei_wakeup *wakeup, ke_error *err)
{
    wakeup->handle = CreateEventW(NULL, TRUE, FALSE, NULL);
    return wakeup->handle ? KE_OK : kei_fail_last_error(err, "watch", "make an event");
}

void kei_wakeup_set(const kei_wakeup *wakeup)
{
    SetEvent(wakeup->handle);
}

void kei_wakeup_reset(const kei_wakeup *wakeup)
{
    ResetEvent(wakeup->handle);
}

void kei_wakeup_close(kei_wakeup *wakeup)
{
    kei_close_native(wakeup->handle);
    wakeup->handle = NULL;
}

/* NULL for a socket, and for what is closed. */
static HANDLE event_of(const kei_awaited *item)
{
    if (item->wakeup)
        return item->wakeup->handle;
    return item->notifier && item->notifier->handle ? kei_notifier_event(item->notifier) : NULL;
}

static bool is_open_socket(const kei_awaited *item)
{
    return item->socket && item->socket->open;
}

static bool is_ready(const kei_awaited *item)
{
    if (!is_open_socket(item))
        return event_of(item) && WaitForSingleObject(event_of(item), 0) == WAIT_OBJECT_0;
    WSAPOLLFD request = { (SOCKET)item->socket->handle, item->to_send ? POLLOUT : POLLIN, 0 };
    return WSAPoll(&request, 1, 0) != 0;
}

static bool note_ready(kei_awaited *items, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        items[i].ready = is_ready(&items[i]);
        any |= items[i].ready;
    }
    return any;
}

/* Has the sockets set `event`, or with NULL, no longer. A socket has one such choice at a time, and
 * may be listed twice. */
static void select_sockets(const kei_awaited *items, size_t count, HANDLE event)
{
    for (const kei_awaited *item = items; item < items + count; item++) {
        if (!is_open_socket(item))
            continue;
        long wanted = FD_CLOSE;
        for (const kei_awaited *other = items; other < items + count; other++) {
            if (other->socket == item->socket)
                wanted |= other->to_send ? FD_WRITE : FD_READ | FD_ACCEPT;
        }
        WSAEventSelect((SOCKET)item->socket->handle, event, event ? wanted : 0);
    }
}

static DWORD milliseconds_until(int64_t deadline)
{
    if (deadline == KEI_NEVER)
        return INFINITE;
    const int64_t now = kei_now();
    const int64_t left = (KEI_MAX(deadline, now) - now + KEI_MILLISECOND - 1) / KEI_MILLISECOND;
    return (DWORD)KEI_MIN(left, INT32_MAX);
}

void kei_wait_for_any(kei_awaited *items, size_t count, int64_t deadline)
{
    HANDLE of_sockets = CreateEventW(NULL, TRUE, FALSE, NULL);
    HANDLE events[MAXIMUM_WAIT_OBJECTS] = { of_sockets };
    DWORD event_count = 1;
    for (size_t i = 0; i < count && event_count < KEI_COUNT(events); i++) {
        if (event_of(&items[i]))
            events[event_count++] = event_of(&items[i]);
    }
    select_sockets(items, count, of_sockets);
    if (!note_ready(items, count)) {
        WaitForMultipleObjects(event_count, events, FALSE, milliseconds_until(deadline));
        note_ready(items, count);
    }
    select_sockets(items, count, NULL);
    kei_close_native(of_sockets);
}
