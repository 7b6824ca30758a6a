/* The transactions on the device, and what is made of them there: bitmaps, sorted lists and pair counts. */
#pragma once

#include "kernels/apriori/task.h"

typedef struct {
    const SwtAprioriTask *task;
    cl_mem starts, items;
    cl_mem bitmaps; /* one after another, by item */
    cl_ulong bitmap_bytes;
    cl_mem lists, list_starts;
} SwtLayout;

void swt_layout_upload(SwtHost *host, SwtLayout *layout, const SwtAprioriTask *task);

/* The most bytes that counters or a batch may take. */
size_t swt_layout_scratch_bytes(const SwtHost *host, const SwtLayout *layout);

/* Bitmaps are padded with zeros to a multiple of `unit_bytes`. */
void swt_layout_make_bitmaps(SwtHost *host, SwtLayout *layout, size_t unit_bytes);
void swt_layout_make_lists(SwtHost *host, SwtLayout *layout);

/* Releases the bitmaps and the lists. */
void swt_layout_release_sets(SwtHost *host, SwtLayout *layout);

/* Adds the frequent pairs, which it counts in a table, to itemsets that hold the frequent items. */
void swt_layout_count_pairs(SwtHost *host, const SwtLayout *layout, SwtItemsets *itemsets);
