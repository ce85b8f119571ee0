#define _DEFAULT_SOURCE
#include "common/arena.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "hingebox.h"

enum { LINE = 64, HUGE_PAGE = 2 << 20 };

struct hb_block {
    struct hb_block *next;
};

static _Atomic int64_t allocations_until_failure = -1, live_allocations;

void hb_fail_allocation_after(int64_t count) { allocations_until_failure = count; }

int64_t hb_live_allocations(void) { return live_allocations; }

static bool must_fail(void) {
    return allocations_until_failure >= 0 && allocations_until_failure-- == 0;
}

void *hb_allocate(hb_arena *arena, int64_t count, size_t item_size, bool zeroed) {
    if (count < 0 || (uint64_t)count > SIZE_MAX / 2 / item_size || must_fail()) {
        arena->failed = true;
        return NULL;
    }
    size_t size = (size_t)count * item_size;
    /* Touching fresh memory costs more than most passes over it, unless the pages are huge. */
    bool huge = size >= HUGE_PAGE;
    size_t alignment = huge ? HUGE_PAGE : LINE;
    size_t padded = huge ? (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE : size;
    struct hb_block *block = malloc(sizeof *block + alignment + padded);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    live_allocations++;
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    start += (alignment - (uintptr_t)start % alignment) % alignment;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(start, padded, MADV_HUGEPAGE);
#endif
    return zeroed ? memset(start, 0, size) : start;
}

void hb_release(hb_arena *arena) {
    for (struct hb_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
        live_allocations--;
    }
    *arena = (hb_arena){0};
}
