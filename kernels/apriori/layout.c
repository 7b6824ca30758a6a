#include "kernels/apriori/layout.h"

/* A band of the pair table should stay in the cache, unless that takes dozens of passes. */
enum { GROUP_SIZE = 64, GPU_RUNS_PER_UNIT = 32, BAND_WORDS = 8 << 20 };

void swt_layout_send(SwtHost *host, cl_mem buffer, const void *data, size_t bytes)
{
    if (!host->failed &&
        clEnqueueWriteBuffer(host->queue, buffer, CL_FALSE, 0, bytes, data, 0, NULL, NULL) != CL_SUCCESS)
        host->write(host, buffer, 0, bytes, data); /* which says why */
}

void swt_layout_receive(SwtHost *host, cl_mem buffer, void *data, size_t bytes)
{
    host->read(host, buffer, 0, bytes, data);
    if (host->failed)
        clFinish(host->queue);
}

static cl_mem copy(SwtHost *host, const void *data, size_t bytes)
{
    cl_mem buffer = host->acquire(host, bytes);
    host->write(host, buffer, 0, bytes, data);
    return buffer;
}

static size_t divide_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit;
}

static void launch(SwtHost *host, const char *name, size_t count, const SwtKernelArgument *arguments)
{
    host->launch(host, host->kernel(host, "layout", name), (SwtRange){1, {count}, {GROUP_SIZE}}, arguments);
}

/* For kernels that take long runs of transactions, and so should not share a core. */
static size_t run_group_size(SwtHost *host)
{
    return host->integer(host, "device_is_processor") ? 1 : GROUP_SIZE / 2;
}

static void launch_runs(SwtHost *host, const char *name, size_t count, const SwtKernelArgument *arguments)
{
    host->launch(host, host->kernel(host, "layout", name), (SwtRange){1, {count}, {run_group_size(host)}},
                 arguments);
}

void swt_layout_upload(SwtHost *host, SwtLayout *layout, const SwtAprioriTask *task)
{
    layout->task = task;
    layout->starts = copy(host, task->starts, (task->transaction_count + 1) * sizeof *task->starts);
    layout->items = copy(host, task->items, task->starts[task->transaction_count] * sizeof *task->items);
}

size_t swt_layout_scratch_bytes(const SwtHost *host, const SwtLayout *layout)
{
    return MIN(layout->task->memory_bytes / 2, host->max_buffer_bytes);
}

void swt_layout_acquire_bitmaps(SwtHost *host, SwtLayout *layout, size_t unit_bytes)
{
    const SwtAprioriTask *task = layout->task;
    unit_bytes = MAX(unit_bytes, sizeof(cl_ulong4)); /* which a descent reads */
    size_t units = divide_up(task->transaction_count, 8 * unit_bytes),
           room = swt_layout_scratch_bytes(host, layout) / task->item_count / unit_bytes;
    layout->chunk_count = divide_up(units, MAX(room, 1));
    units = divide_up(units, layout->chunk_count);
    /* Bitmaps that are a large power of two apart would all want the same few lines of a cache. */
    units += units * unit_bytes % 1024 == 0 && units > 8 && units < room;
    layout->bitmap_bytes = units * unit_bytes;
    layout->present_chunk = SIZE_MAX;
    layout->bitmaps = host->acquire(host, layout->bitmap_bytes * task->item_count);
}

void swt_layout_fill_bitmaps(SwtHost *host, SwtLayout *layout, size_t chunk)
{
    if (chunk == layout->present_chunk)
        return;
    layout->present_chunk = chunk;
    size_t length = 8 * layout->bitmap_bytes;
    cl_uint first = chunk * length, end = MIN(first + length, layout->task->transaction_count);
    host->fill(host, layout->bitmaps, 0, layout->bitmap_bytes * layout->task->item_count, 0);
    launch(host, "fill_bitmaps", divide_up(end - first, host->integer(host, "device_is_processor") ? 8 : 1),
           SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items), SWT_ARGUMENT(first),
                         SWT_ARGUMENT(end), SWT_ARGUMENT(layout->bitmaps),
                         SWT_ARGUMENT(layout->bitmap_bytes)));
}

static void deal(SwtHost *host, const SwtLayout *layout, cl_uint parts, cl_mem places, cl_mem lists)
{
    const SwtAprioriTask *task = layout->task;
    launch_runs(host, "deal_transactions", parts * run_group_size(host),
                SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items),
                              SWT_ARGUMENT(task->transaction_count), SWT_ARGUMENT(task->item_count),
                              SWT_ARGUMENT(places), SWT_ARGUMENT(lists)));
}

void swt_layout_make_lists(SwtHost *host, SwtLayout *layout)
{
    const SwtAprioriTask *task = layout->task;
    g_assert(task->item_count > 0);
    g_autofree cl_uint *starts = g_new0(cl_uint, task->item_count + 1);
    for (size_t item = 0; item < task->item_count; item++)
        starts[item + 1] = starts[item] + task->supports[item];
    layout->list_starts = copy(host, starts, (task->item_count + 1) * sizeof *starts);
    layout->lists = host->acquire(host, divide_up(starts[task->item_count], 4) * sizeof(cl_uint4));

    size_t row_bytes = task->item_count * sizeof(cl_uint),
           wanted = host->integer(host, "device_compute_units") *
                    (host->integer(host, "device_is_processor") ? 1 : GPU_RUNS_PER_UNIT);
    cl_uint parts = MIN(wanted, swt_layout_scratch_bytes(host, layout) / 2 / row_bytes);
    cl_mem places = host->acquire(host, parts * row_bytes);
    host->fill(host, places, 0, parts * row_bytes, 0);
    deal(host, layout, parts, places, NULL);
    launch(host, "place_runs", task->item_count,
           SWT_ARGUMENTS(SWT_ARGUMENT(task->item_count), SWT_ARGUMENT(parts), SWT_ARGUMENT(places),
                         SWT_ARGUMENT(layout->list_starts)));
    deal(host, layout, parts, places, layout->lists);
    host->release(host, places);
}

void swt_layout_cut_lists(SwtHost *host, SwtLayout *layout, cl_uint window)
{
    const SwtAprioriTask *task = layout->task;
    layout->window_count = divide_up(task->transaction_count, window);
    size_t count = (size_t)task->item_count * (layout->window_count + 1);
    if (count * sizeof(cl_uint) > swt_layout_scratch_bytes(host, layout))
        host->fail(host, SWT_FAULT_LIMIT, "the lists have too many windows of %u transactions for the memory",
                   window);
    layout->cuts = host->acquire(host, count * sizeof(cl_uint));
    launch(host, "cut_lists", count,
           SWT_ARGUMENTS(SWT_ARGUMENT(layout->lists), SWT_ARGUMENT(layout->list_starts),
                         SWT_ARGUMENT(task->item_count), SWT_ARGUMENT(window),
                         SWT_ARGUMENT(layout->window_count), SWT_ARGUMENT(layout->cuts)));
}

void swt_layout_release_sets(SwtHost *host, SwtLayout *layout)
{
    host->release(host, g_steal_pointer(&layout->bitmaps));
    host->release(host, g_steal_pointer(&layout->lists));
    host->release(host, g_steal_pointer(&layout->list_starts));
    host->release(host, g_steal_pointer(&layout->cuts));
}

typedef struct {
    cl_uint first, rows, columns, copies;
    cl_mem table, ranges, pairs;
} Band;

static void count_band(SwtHost *host, const SwtLayout *layout, const Band *band)
{
    const SwtAprioriTask *task = layout->task;
    cl_uint parts = host->integer(host, "device_is_processor") ? band->copies : task->transaction_count;
    host->fill(host, band->table, 0, sizeof(cl_uint) * band->copies * band->rows * band->columns, 0);
    host->fill(host, band->ranges, 0, sizeof(cl_uint), 0);
    launch_runs(host, "count_pairs", parts,
                SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items),
                              SWT_ARGUMENT(task->transaction_count), SWT_ARGUMENT(band->first),
                              SWT_ARGUMENT(band->rows), SWT_ARGUMENT(band->columns), SWT_ARGUMENT(parts),
                              SWT_ARGUMENT(band->table)));
    launch(host, "gather_pairs", band->rows,
           SWT_ARGUMENTS(SWT_ARGUMENT(band->table), SWT_ARGUMENT(band->copies), SWT_ARGUMENT(band->first),
                         SWT_ARGUMENT(band->rows), SWT_ARGUMENT(band->columns),
                         SWT_ARGUMENT(task->min_support), SWT_ARGUMENT(band->ranges),
                         SWT_ARGUMENT(band->pairs)));
}

/* An item that is in every transaction is a perfect extension, and so in no stored pair. */
static void add_band(SwtHost *host, const SwtAprioriTask *task, const Band *band, SwtItemsets *itemsets)
{
    g_autofree cl_uint *ranges = g_new(cl_uint, 1 + 2 * band->rows);
    host->read(host, band->ranges, 0, (1 + 2 * band->rows) * sizeof *ranges, ranges);
    g_autofree cl_uint2 *pairs = g_new(cl_uint2, ranges[0]);
    host->read(host, band->pairs, 0, ranges[0] * sizeof *pairs, pairs);
    for (cl_uint row = 0; row < band->rows && !host->failed; row++)
        for (cl_uint pair = ranges[1 + 2 * row], end = pair + ranges[2 + 2 * row]; pair < end; pair++)
            if (task->supports[pairs[pair].s[0]] < task->transaction_count)
                swt_itemsets_add(itemsets, 2, band->first + row, pairs[pair].s[0], pairs[pair].s[1]);
}

void swt_layout_count_pairs(SwtHost *host, const SwtLayout *layout, SwtItemsets *itemsets)
{
    const SwtAprioriTask *task = layout->task;
    size_t items = task->item_count, words = MIN(swt_layout_scratch_bytes(host, layout) / sizeof(cl_uint),
                                                 MAX(BAND_WORDS, items * items / 8)) -
                                             1;
    /* A cell takes a word in each copy and two in `pairs`. A further copy must save more than it costs. */
    Band band = {.copies = 1};
    while (host->integer(host, "device_is_processor") &&
           band.copies < host->integer(host, "device_compute_units") &&
           (double)(band.copies * items * items) < task->pair_visits && (band.copies + 5) * items < words)
        band.copies++;
    size_t cells = CLAMP((words - 2 * items) / (band.copies + 2), items, items * items);
    band.table = host->acquire(host, band.copies * cells * sizeof(cl_uint));
    band.pairs = host->acquire(host, cells * sizeof(cl_uint2));
    band.ranges = host->acquire(host, (1 + 2 * items) * sizeof(cl_uint));
    for (; band.first + 1 < items && !host->failed; band.first += band.rows) {
        band.columns = items - band.first;
        band.rows = MIN(cells / band.columns, band.columns);
        count_band(host, layout, &band);
        add_band(host, task, &band, itemsets);
        swt_apriori_check_limit(host, task, (double)itemsets->count, swt_itemsets_max_size(itemsets));
    }
    host->release(host, band.table);
    host->release(host, band.pairs);
    host->release(host, band.ranges);
}

void swt_layout_count_rows(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets)
{
    const SwtAprioriTask *task = layout->task;
    swt_layout_make_lists(host, layout);
    cl_uint items = task->item_count, vectors = divide_up(items, 8);
    size_t half = swt_layout_scratch_bytes(host, layout) / 2, own_bytes = 3 * sizeof(cl_uint8) * vectors,
           cores = CLAMP(half / own_bytes, 1, (size_t)host->integer(host, "device_compute_units")),
           most_pairs = (size_t)(task->pair_visits / 2 / task->min_support),
           room = MIN(most_pairs, MAX(half / sizeof(cl_uint2), items));
    cl_mem counters = host->acquire(host, cores * own_bytes);
    Band band = {.pairs = host->acquire(host, room * sizeof(cl_uint2)),
                 .ranges = host->acquire(host, (1 + 2 * items) * sizeof(cl_uint))};
    for (; band.first + 1 < items && !host->failed; band.first += band.rows) {
        band.columns = items - band.first;
        band.rows = room == most_pairs ? band.columns : MIN(room / band.columns, band.columns);
        host->fill(host, counters, 0, cores * own_bytes, 0);
        host->fill(host, band.ranges, 0, sizeof(cl_uint), 0);
        launch_runs(host, "count_rows", cores,
                    SWT_ARGUMENTS(SWT_ARGUMENT(layout->starts), SWT_ARGUMENT(layout->items),
                                  SWT_ARGUMENT(layout->lists), SWT_ARGUMENT(layout->list_starts),
                                  SWT_ARGUMENT(band.first), SWT_ARGUMENT(band.rows), SWT_ARGUMENT(vectors),
                                  SWT_ARGUMENT(task->min_support), SWT_ARGUMENT(counters),
                                  SWT_ARGUMENT(band.ranges), SWT_ARGUMENT(band.pairs)));
        add_band(host, task, &band, itemsets);
        swt_apriori_check_limit(host, task, (double)itemsets->count, swt_itemsets_max_size(itemsets));
    }
    host->release(host, counters);
    host->release(host, band.pairs);
    host->release(host, band.ranges);
}
