/* The transactions on the device, and what is made of them there: bitmaps, sorted lists and pair counts. */
#pragma once

#include "kernels/apriori/task.h"

typedef struct {
    const SwtAprioriTask *task;
    cl_mem starts, items;
    cl_mem bitmaps; /* one after another, by item */
    cl_ulong bitmap_bytes;
    size_t chunk_count, present_chunk;
    cl_mem lists, list_starts, cuts;
    cl_uint window_count;
} SwtLayout;

/* A new buffer on the device with these bytes. */
cl_mem swt_layout_copy(SwtHost *host, const void *data, size_t bytes);

void swt_layout_upload(SwtHost *host, SwtLayout *layout, const SwtAprioriTask *task);

/* The most bytes that the bitmaps may take; counters and batches may take as much again. */
size_t swt_layout_scratch_bytes(const SwtHost *host, const SwtLayout *layout);

/* Bitmaps are padded with zeros to a multiple of `unit_bytes`. Where they would be too large, they hold one
 * chunk of the transactions at a time. */
void swt_layout_acquire_bitmaps(SwtHost *host, SwtLayout *layout, size_t unit_bytes);
void swt_layout_fill_bitmaps(SwtHost *host, SwtLayout *layout, size_t chunk);

void swt_layout_make_lists(SwtHost *host, SwtLayout *layout);

/* Finds where each window of `window` transactions starts in each list. */
void swt_layout_cut_lists(SwtHost *host, SwtLayout *layout, cl_uint window);

/* Releases the bitmaps and the lists. */
void swt_layout_release_sets(SwtHost *host, SwtLayout *layout);

/* Adds the frequent pairs, which it counts in a table, to itemsets that hold the frequent items. */
void swt_layout_count_pairs(SwtHost *host, const SwtLayout *layout, SwtItemsets *itemsets);
