/* Memory with one owner: allocate freely, check `failed` once, and release everything together. */
#ifndef HB_ARENA_H
#define HB_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct hb_block *blocks;
    char *spare;
    size_t spare_size, total_size;
    bool failed;
} hb_arena;

/* Return room for `count` items, aligned to 64 bytes, or NULL with `failed` set. One arena serves
 * one thread at a time. */
void *hb_allocate(hb_arena *arena, int64_t count, size_t item_size, bool zeroed);
void hb_release(hb_arena *arena);

#define HB_NEW(arena, type, count) ((type *)hb_allocate(arena, count, sizeof(type), false))
#define HB_ZEROS(arena, type, count) ((type *)hb_allocate(arena, count, sizeof(type), true))

#endif
