// Copy-on-write storage for all state that a checkpoint must hold. A page is a run of bytes that starts
// zeroed and contains no pointers. A fork shares every page with its origin until either writes to it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t PageId; // means the same in a Pages and in all its forks

enum {
    PAGES_KEYED_BYTES = 4096, // the size of a page that is found by key
    PAGES_MAX_KEYED = 12288,  // 48 MiB
};

typedef struct {
    uint32_t owners;
    uint32_t size;
    uint64_t bytes[];
} SharedPage;

typedef struct PageStore PageStore;

typedef struct {
    SharedPage **table; // by id; NULL for a keyed page that was never written
    size_t count;
    PageStore *store; // common to all forks
} Pages;

Pages *pages_new(void);
Pages *pages_fork(const Pages *pages);
void pages_free(Pages *pages);

// Adds `count` pages of `size` bytes, 8-byte aligned, with consecutive ids, and returns the first id.
// Only before the first fork. They take no memory until they are written.
PageId pages_add(Pages *pages, size_t count, size_t size);

// Pointers to a page's bytes last until the next fork; one from pages_read, also until that page's next
// write.
static inline const void *pages_read(const Pages *pages, PageId id)
{
    return pages->table[id]->bytes;
}

void *pages_unshare(Pages *pages, PageId id);

static inline bool pages_is_shared(const Pages *pages, PageId id)
{
    return pages->table[id]->owners != 1;
}

static inline void *pages_write(Pages *pages, PageId id)
{
    return pages_is_shared(pages, id) ? pages_unshare(pages, id) : pages->table[id]->bytes;
}

// Sparse memory: PAGES_KEYED_BYTES for each key. Reading gives NULL for a key that was never written,
// and writing gives NULL for a new key once PAGES_MAX_KEYED exist.
const void *pages_read_keyed(const Pages *pages, uint64_t key);
void *pages_write_keyed(Pages *pages, uint64_t key);

// The memory that `pages` and all its forks hold together.
size_t pages_total_bytes(const Pages *pages);
