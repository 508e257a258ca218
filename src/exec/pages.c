#include "exec/pages.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { KEY_BITS = 15, KEY_SLOTS = 1 << KEY_BITS };
_Static_assert(KEY_SLOTS >= 2 * PAGES_MAX_KEYED, "the table of keys stays half empty");

typedef struct {
    uint64_t key;
    uint32_t number; // from 1, in the order of first writes; 0 for an empty slot
} KeySlot;

// Keys are only ever added, so a fork from before a key's first write finds the key but no page.
struct PageStore {
    size_t users;
    size_t fixed_count; // keyed pages follow these in a table
    size_t bytes;
    KeySlot *keys; // NULL until the first keyed write
    uint32_t key_count;
};

static SharedPage *page_new(PageStore *store, size_t size)
{
    SharedPage *page = alloc_new(1, sizeof *page + size);
    page->owners = 1;
    page->size = (uint32_t)size;
    store->bytes += sizeof *page + size;
    return page;
}

static void page_release(PageStore *store, SharedPage *page)
{
    if (!page || --page->owners > 0)
        return;
    store->bytes -= sizeof *page + page->size;
    free(page);
}

static void grow_table(Pages *pages, size_t count)
{
    pages->table = alloc_resize(pages->table, count, sizeof(SharedPage *));
    for (size_t id = pages->count; id < count; id++)
        pages->table[id] = NULL;
    pages->store->bytes += (count - pages->count) * sizeof(SharedPage *);
    pages->count = count;
}

Pages *pages_new(void)
{
    Pages *pages = alloc_new(1, sizeof *pages);
    pages->store = alloc_new(1, sizeof *pages->store);
    pages->store->users = 1;
    return pages;
}

Pages *pages_fork(const Pages *pages)
{
    Pages *fork = alloc_new(1, sizeof *fork);
    fork->store = pages->store;
    fork->store->users++;
    grow_table(fork, pages->count);
    for (size_t id = 0; id < pages->count; id++) {
        fork->table[id] = pages->table[id];
        if (fork->table[id])
            fork->table[id]->owners++;
    }
    return fork;
}

void pages_free(Pages *pages)
{
    if (!pages)
        return;
    PageStore *store = pages->store;
    for (size_t id = 0; id < pages->count; id++)
        page_release(store, pages->table[id]);
    store->bytes -= pages->count * sizeof(SharedPage *);
    if (--store->users == 0) {
        free(store->keys);
        free(store);
    }
    free(pages->table);
    free(pages);
}

PageId pages_add(Pages *pages, size_t count, size_t size)
{
    size_t first = pages->count;
    if (count == 0)
        return (PageId)first;
    grow_table(pages, first + count);
    pages->store->fixed_count = pages->count;
    SharedPage *zeros = page_new(pages->store, size);
    zeros->owners = (uint32_t)count;
    for (size_t id = first; id < pages->count; id++)
        pages->table[id] = zeros;
    return (PageId)first;
}

void *pages_unshare(Pages *pages, PageId id)
{
    SharedPage *shared = pages->table[id];
    SharedPage *own = pages->table[id] = alloc_copy(shared, sizeof *shared + shared->size);
    pages->store->bytes += sizeof *own + own->size;
    own->owners = 1;
    shared->owners--;
    return own->bytes;
}

static KeySlot *find_key(const PageStore *store, uint64_t key)
{
    size_t at = (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - KEY_BITS));
    while (store->keys[at].number != 0 && store->keys[at].key != key)
        at = (at + 1) % KEY_SLOTS;
    return &store->keys[at];
}

const void *pages_read_keyed(const Pages *pages, uint64_t key)
{
    if (!pages->store->keys)
        return NULL;
    uint32_t number = find_key(pages->store, key)->number;
    size_t id = pages->store->fixed_count + number - 1;
    return number != 0 && id < pages->count && pages->table[id] ? pages->table[id]->bytes : NULL;
}

void *pages_write_keyed(Pages *pages, uint64_t key)
{
    PageStore *store = pages->store;
    if (!store->keys)
        store->keys = alloc_new(KEY_SLOTS, sizeof *store->keys);
    KeySlot *slot = find_key(store, key);
    if (slot->number == 0) {
        if (store->key_count == PAGES_MAX_KEYED)
            return NULL;
        *slot = (KeySlot){key, ++store->key_count};
    }
    size_t id = store->fixed_count + slot->number - 1;
    if (id >= pages->count)
        grow_table(pages, id + 1 + slot->number / 4);
    if (!pages->table[id])
        pages->table[id] = page_new(store, PAGES_KEYED_BYTES);
    return pages_write(pages, (PageId)id);
}

size_t pages_total_bytes(const Pages *pages)
{
    return pages->store->bytes;
}
