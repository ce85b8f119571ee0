#define _DEFAULT_SOURCE
#include "common/arena.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "hingebox.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif

enum { LINE = 64, HUGE_PAGE = 2 << 20 };

struct hb_block {
    struct hb_block *next;
    size_t size;
};

static _Atomic int64_t allocations_until_failure = -1, live_allocations;

int64_t hb_fail_allocation_after(int64_t count) {
    return atomic_exchange(&allocations_until_failure, count);
}

int64_t hb_live_allocations(void) { return live_allocations; }

static bool must_fail(void) {
    return allocations_until_failure >= 0 && allocations_until_failure-- == 0;
}

/* Released huge blocks wait here while anyone recycles. A thread takes the whole list before it
 * reads any, so no lock is needed, and none can be left held in a forked child. */
static struct hb_block *_Atomic idle_blocks;
static _Atomic int n_recyclers;

static void retire(struct hb_block *blocks, bool keep_huge) {
    for (struct hb_block *block = blocks, *next; block; block = next) {
        next = block->next;
        if (keep_huge && block->size >= HUGE_PAGE) {
            block->next = idle_blocks;
            while (!atomic_compare_exchange_weak(&idle_blocks, &block->next, block)) continue;
        } else {
            free(block);
            live_allocations--;
        }
    }
}

void hb_recycle(int change) {
    if (atomic_fetch_add(&n_recyclers, change) == -change)
        retire(atomic_exchange(&idle_blocks, NULL), false);
}

/* Return the smallest idle block that is large enough. If none suits, they are all freed, so that
 * recycling adds little to the peak. */
static struct hb_block *take_idle(size_t size) {
    struct hb_block *blocks = atomic_exchange(&idle_blocks, NULL), **best = NULL, *taken = NULL;
    for (struct hb_block **link = &blocks; *link; link = &(*link)->next) {
        bool suits = (*link)->size >= size && (*link)->size <= size + size / 4 + HUGE_PAGE;
        if (suits && (!best || (*link)->size < (*best)->size)) best = link;
    }
    if (best) *best = (taken = *best)->next;
    retire(blocks, taken && n_recyclers);
    return taken;
}

static char *new_block(hb_arena *arena, size_t size) {
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : LINE;
    struct hb_block *block = size >= HUGE_PAGE ? take_idle(size) : NULL;
    if (!block) {
        if (!(block = malloc(sizeof *block + alignment + size))) return NULL;
        block->size = size;
        live_allocations++;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    start += (alignment - (uintptr_t)start % alignment) % alignment;
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE) madvise(start, size, MADV_HUGEPAGE);
#endif
    return start;
}

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

/* Touching fresh memory costs more than most passes over it, unless the pages are huge. So an arena
 * that has grown large carves its blocks out of such pages. A sanitizer must see each block apart. */
static char *take(hb_arena *arena, size_t size) {
    arena->total_size += size;
    if (SANITIZED || arena->total_size < HUGE_PAGE) return new_block(arena, size);
    size = round_up(size, LINE) + LINE; /* the extra line keeps equal arrays from sharing cache sets */
    if (size <= arena->spare_size) {
        arena->spare_size -= size;
        return (arena->spare += size) - size;
    }
    size_t whole = round_up(size, HUGE_PAGE);
    char *start = new_block(arena, whole);
    if (start && whole - size > arena->spare_size) {
        arena->spare = start + size;
        arena->spare_size = whole - size;
    }
    return start;
}

void *hb_allocate(hb_arena *arena, int64_t count, size_t item_size, bool zeroed) {
    bool possible = count >= 0 && (uint64_t)count <= SIZE_MAX / 4 / item_size && !must_fail();
    char *start = possible ? take(arena, (size_t)count * item_size) : NULL;
    arena->failed |= !start;
    return start && zeroed ? memset(start, 0, (size_t)count * item_size) : start;
}

void hb_release(hb_arena *arena) {
    retire(arena->blocks, n_recyclers);
    *arena = (hb_arena){0};
}
