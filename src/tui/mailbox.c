#include "tui/mailbox.h"

#include "base/alloc.h"

#include <stdlib.h>

bool mailbox_open(Mailbox *mailbox, Error *error)
{
    *mailbox = (Mailbox){0};
    if (!wake_open(&mailbox->ui_wake, error))
        return false;
    if (!wake_open(&mailbox->worker_wake, error)) {
        wake_close(&mailbox->ui_wake);
        return false;
    }
    pthread_mutex_init(&mailbox->lock, NULL);
    return true;
}

void mailbox_free(Mailbox *mailbox)
{
    wake_close(&mailbox->ui_wake);
    wake_close(&mailbox->worker_wake);
    pthread_mutex_destroy(&mailbox->lock);
    canvas_free(&mailbox->frame.canvas);
    free(mailbox->events);
}

static void trade(Frame *a, Frame *b)
{
    Frame held = *a;
    *a = *b;
    *b = held;
}

void mailbox_post(Mailbox *mailbox, Event event)
{
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->first_event == mailbox->event_count)
        mailbox->first_event = mailbox->event_count = 0;
    ARRAY_PUSH(mailbox->events, mailbox->event_count, mailbox->event_capacity, event);
    pthread_mutex_unlock(&mailbox->lock);
    wake_ring(&mailbox->worker_wake, 0);
}

bool mailbox_take_frame(Mailbox *mailbox, Frame *frame)
{
    pthread_mutex_lock(&mailbox->lock);
    bool has_frame = mailbox->has_frame;
    if (has_frame)
        trade(frame, &mailbox->frame);
    mailbox->has_frame = false;
    pthread_mutex_unlock(&mailbox->lock);
    return has_frame;
}

void mailbox_close(Mailbox *mailbox)
{
    atomic_store(&mailbox->is_closed, true);
    wake_ring(&mailbox->worker_wake, 0);
}

bool mailbox_take(Mailbox *mailbox, Event *event)
{
    pthread_mutex_lock(&mailbox->lock);
    bool has_event = mailbox->first_event < mailbox->event_count;
    if (has_event)
        *event = mailbox->events[mailbox->first_event++];
    pthread_mutex_unlock(&mailbox->lock);
    return has_event;
}

// Resizes are kept: the screen has changed whether or not the user still wants the keys.
static void drop_keys_through(Mailbox *mailbox, size_t last)
{
    size_t kept = last + 1;
    for (size_t i = last; i-- > mailbox->first_event;) {
        if (mailbox->events[i].kind == EVENT_RESIZE)
            mailbox->events[--kept] = mailbox->events[i];
    }
    mailbox->first_event = kept;
}

static bool find_interruption(Mailbox *mailbox)
{
    bool is_typing = false;
    for (size_t i = mailbox->first_event; i < mailbox->event_count; i++) {
        Action action;
        if (mailbox->events[i].kind != EVENT_KEY || !action_for_key(mailbox->events[i].key, &action))
            continue;
        if (action == ACTION_COMMAND || action == ACTION_SEARCH) {
            is_typing = true;
        } else if (is_typing) {
            is_typing = action != ACTION_ENTER && action != ACTION_ESCAPE;
        } else if (action == ACTION_ESCAPE) {
            drop_keys_through(mailbox, i);
            return true;
        } else if (action == ACTION_QUIT) {
            return true;
        }
    }
    return false;
}

bool mailbox_take_interruption(Mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    bool found = find_interruption(mailbox);
    pthread_mutex_unlock(&mailbox->lock);
    return found;
}

void mailbox_show(Mailbox *mailbox, Frame *frame)
{
    pthread_mutex_lock(&mailbox->lock);
    trade(frame, &mailbox->frame);
    mailbox->has_frame = true;
    pthread_mutex_unlock(&mailbox->lock);
    wake_ring(&mailbox->ui_wake, 0);
}

void mailbox_finish(Mailbox *mailbox)
{
    atomic_store(&mailbox->is_done, true);
    wake_ring(&mailbox->ui_wake, 0);
}
