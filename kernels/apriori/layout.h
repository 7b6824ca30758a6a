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

typedef struct {
    size_t count; /* of the candidates that were counted by intersection */
    double bytes; /* of the bitmaps, or the walked or scanned lists, that the kernel read, from any level of
                     memory */
    double ms;    /* from each launch until its counts were back */
} SwtIntersections;

/* Small inputs take mostly the time of waiting for the device, so these two wait once: the `data` that is
 * sent must stay until something has been received. */
void swt_layout_send(SwtHost *host, cl_mem buffer, const void *data, size_t bytes);
void swt_layout_receive(SwtHost *host, cl_mem buffer, void *data, size_t bytes);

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

/* These add the frequent pairs to itemsets that hold the frequent items. The first counts them in a table.
 * The second, for processors, counts a row at a time from the lists, which is quicker where most cells stay
 * 0. */
void swt_layout_count_pairs(SwtHost *host, const SwtLayout *layout, SwtItemsets *itemsets);
void swt_layout_count_rows(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets);
