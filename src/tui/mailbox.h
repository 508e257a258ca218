// All that the UI thread and the worker share: events go one way, finished screens the other.
#pragma once

#include "tui/wake.h"
#include "view/shell/view.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { EVENT_KEY, EVENT_MOUSE, EVENT_RESIZE, EVENT_RESUMED } EventKind;

typedef struct {
    EventKind kind;
    Key key;
    MouseEvent mouse;
    int x, y; // of a resize, the width and the height
} Event;

typedef struct {
    Canvas canvas;
    bool wants_mouse;
} Frame;

typedef struct {
    Wake ui_wake, worker_wake;
    atomic_bool is_closed; // the worker is to stop
    atomic_bool is_done;   // it has
    pthread_mutex_t lock;  // guards the rest
    Event *events;
    size_t first_event, event_count, event_capacity;
    Frame frame;
    bool has_frame;
} Mailbox;

bool mailbox_open(Mailbox *mailbox, Error *error);
void mailbox_free(Mailbox *mailbox);

// ---- For the UI thread

void mailbox_post(Mailbox *mailbox, Event event);
// Trades `frame` for a newer one, if there is one.
bool mailbox_take_frame(Mailbox *mailbox, Frame *frame);
void mailbox_close(Mailbox *mailbox);

// ---- For the worker

bool mailbox_take(Mailbox *mailbox, Event *event);
// Whether a key waits that ends a long action. An escape is used up, with the keys before it; a quit stays.
bool mailbox_take_interruption(Mailbox *mailbox);
// Trades `frame` for an older one to draw into next.
void mailbox_show(Mailbox *mailbox, Frame *frame);
void mailbox_finish(Mailbox *mailbox);
