#include "kernels/apriori/task.h"

#include "base/parallel.h"
#include "kernels/apriori/baskets.h"
#include "kernels/setting.h"

#include <float.h>
#include <math.h>

enum { DEFAULT_LIMIT = 10000000, MAX_LIMIT = 500000000, DEFAULT_MEGABYTES = 1024, DEFAULT_ITEMS = 20 };

/* With few cores a new thread may wait milliseconds for one, so it then gets more work. */
enum { LEAST_SLICE_ITEMS = 1 << 17, SHARED_ITEMS = 1 << 20 };

const char *const swt_apriori_settings[] = {"min-support", "max-size",   "limit",       "memory",
                                            "separator",   "skip-lines", "letter-case", "basket-column",
                                            "item-column", "form",       NULL};

static SwtBasketFormat read_format(SwtHost *host)
{
    SwtBasketFormat format = {.skip_lines = (gint64)swt_setting_integer(host, "skip-lines", 0, INT32_MAX, -1),
                              .is_literal = swt_setting_choice(host, "form", "any|baskets"),
                              .basket_column = host->setting(host, "basket-column"),
                              .item_column = host->setting(host, "item-column")};
    const char *separator = host->setting(host, "separator");
    if (separator) {
        const char *mark = g_str_equal(separator, "space")                                  ? " "
                           : g_str_equal(separator, "tab") || g_str_equal(separator, "\\t") ? "\t"
                                                                                            : separator;
        if (strlen(mark) != 1 || !(g_ascii_ispunct(*mark) || strchr(" \t", *mark)) || *mark == '"')
            host->fail(host, SWT_FAULT_INPUT, "separator must be space, tab or a mark such as ';', not '%s'",
                       separator);
        format.separator = *mark;
    }
    if (host->setting(host, "letter-case"))
        format.letter_case =
            swt_setting_choice(host, "letter-case", "ignore|keep") ? SWT_CASE_KEEP : SWT_CASE_IGNORE;
    if (!format.basket_column != !format.item_column)
        host->fail(host, SWT_FAULT_INPUT, "basket-column and item-column must be given together");
    if (format.item_column && (separator || format.skip_lines >= 0))
        host->fail(host, SWT_FAULT_INPUT,
                   "a table's header is found by item-column; leave out separator and skip-lines");
    return format;
}

uint32_t swt_apriori_least_count(double fraction, uint32_t total)
{
    return (uint32_t)ceil(fraction * total * (1 - 4 * DBL_EPSILON));
}

/* Sets the task's support where it is a count, and returns it where it is a fraction. */
static double read_support(SwtHost *host, SwtAprioriTask *task)
{
    const char *text = host->setting(host, "min-support");
    guint64 count = 0;
    double fraction = 0;
    if (!text || g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &count, NULL))
        task->min_support = count;
    else if (!swt_parse_share(text, &fraction) || fraction == 0)
        host->fail(host, SWT_FAULT_INPUT,
                   "min-support must be a number of transactions, such as 100, or a share above 0, such "
                   "as 0.05 or 5%%, not '%s'",
                   text);
    return fraction;
}

static int compare_supports(gconstpointer left, gconstpointer right, gpointer supports)
{
    uint32_t first = ((uint32_t *)supports)[*(const uint32_t *)left],
             second = ((uint32_t *)supports)[*(const uint32_t *)right];
    return (first > second) - (first < second);
}

/* The items that reach the task's support, rarest first. Without a support, it chooses the lowest that leaves
 * at most DEFAULT_ITEMS, whose itemsets cannot explode. */
static GArray *frequent_items(const SwtBaskets *baskets, SwtAprioriTask *task)
{
    GArray *items = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t item = 0; item < baskets->names->len; item++)
        if (baskets->supports[item] >= task->min_support)
            g_array_append_val(items, item);
    g_array_sort_with_data(items, compare_supports, baskets->supports);
    if (!task->min_support) {
        const uint32_t *sorted = (uint32_t *)items->data;
        guint rare = items->len > DEFAULT_ITEMS ? items->len - DEFAULT_ITEMS : 0;
        task->min_support = rare ? baskets->supports[sorted[rare - 1]] + 1 : 1;
        while (rare < items->len && baskets->supports[sorted[rare]] < task->min_support)
            rare++;
        g_array_remove_range(items, 0, rare);
    }
    return items;
}

typedef struct {
    size_t first, kept; /* of the baskets' items */
    double pair_visits;
} Share;

typedef struct {
    SwtBaskets *baskets;
    const uint16_t *ranks; /* by item, plus 1 */
    Share *shares;
} Narrowing;

/* Narrows the slice's items where they lie, and makes its baskets' ends count from its first. */
static void narrow_baskets(SwtSlice slice, void *data)
{
    const Narrowing narrowing = *(Narrowing *)data;
    Share share = narrowing.shares[slice.index];
    uint32_t *starts = narrowing.baskets->starts, *items = narrowing.baskets->items;
    for (size_t basket = slice.begin, next = share.first; basket < slice.end; basket++) {
        size_t before = share.kept;
        for (size_t end = starts[basket + 1]; next < end; next++) {
            uint16_t rank = narrowing.ranks[items[next]] - 1;
            memcpy((char *)(items + share.first) + share.kept * sizeof rank, &rank, sizeof rank);
            share.kept += rank != UINT16_MAX;
        }
        starts[basket + 1] = share.kept;
        share.pair_visits += (double)((share.kept - before) * (share.kept - before));
    }
    narrowing.shares[slice.index] = share;
}

/* Takes over the baskets' starts and items. New memory would cost more in page faults than all this. */
static void narrow_items(SwtBaskets *baskets, const uint16_t *ranks, SwtAprioriTask *task)
{
    size_t slice_items = MAX(SHARED_ITEMS / swt_thread_count(), LEAST_SLICE_ITEMS),
           grain = 1 + slice_items * baskets->count / baskets->starts[baskets->count],
           count = swt_slice_count(baskets->count, grain), kept = 0;
    g_autofree Share *shares = g_new0(Share, count);
    for (size_t index = 0; index < count; index++)
        shares[index].first = baskets->starts[index * grain];
    Narrowing narrowing = {baskets, ranks, shares};
    swt_parallel(baskets->count, grain, narrow_baskets, &narrowing);
    uint32_t *items = g_steal_pointer(&baskets->items);
    task->items = (uint16_t *)items;
    for (size_t index = 0; index < count; kept += shares[index++].kept) {
        memmove(task->items + kept, items + shares[index].first, shares[index].kept * sizeof *task->items);
        for (size_t basket = index * grain; kept && basket < MIN((index + 1) * grain, baskets->count);
             basket++)
            baskets->starts[basket + 1] += kept;
        task->pair_visits += shares[index].pair_visits;
    }
    task->starts = g_steal_pointer(&baskets->starts);
}

static void keep_items(SwtBaskets *baskets, const GArray *frequent, SwtAprioriTask *task)
{
    g_autofree uint16_t *ranks = g_new0(uint16_t, baskets->names->len);
    task->item_count = frequent->len;
    task->supports = g_new(uint32_t, frequent->len);
    task->names = g_ptr_array_new_with_free_func(g_free);
    for (guint rank = 0; rank < frequent->len; rank++) {
        uint32_t item = g_array_index(frequent, uint32_t, rank);
        ranks[item] = rank + 1;
        task->supports[rank] = baskets->supports[item];
        g_ptr_array_add(task->names, g_strdup(baskets->names->pdata[item]));
    }
    narrow_items(baskets, ranks, task);
}

static void declare_features(SwtHost *host, const SwtAprioriTask *task)
{
    double transactions = task->transaction_count, items = task->item_count,
           occurrences = task->starts[task->transaction_count], mean_list = occurrences / MAX(items, 1);
    host->feature(host, "transactions", transactions);
    host->feature(host, "frequent_items", items);
    host->feature(host, "density", mean_list / transactions);
    host->feature(host, "relative_support", task->min_support / transactions);
    host->feature(host, "mean_transaction_length", occurrences / transactions);
    host->feature(host, "mean_list_length", mean_list);
    host->feature(host, "list_length_ratio",
                  items ? (double)task->supports[task->item_count - 1] / task->supports[0] : 1);
    host->feature(host, "pair_density", task->pair_visits / MAX(items * items * transactions, 1));
    host->feature(host, "bitmaps_fit", items * 8 * ceil(transactions / 64) <= (double)task->memory_bytes / 2);
}

void swt_apriori_task_load(SwtHost *host, const char *path, SwtAprioriTask *task)
{
    task->path = g_strdup(path);
    unsigned max_size = swt_setting_integer(host, "max-size", 1, INT32_MAX, SWT_ITEMSET_LEVELS);
    task->max_size = MIN(max_size, SWT_ITEMSET_LEVELS - 1);
    task->limit = swt_setting_integer(host, "limit", 1, MAX_LIMIT, DEFAULT_LIMIT);
    task->memory_bytes = swt_setting_integer(host, "memory", 2, 1 << 20, DEFAULT_MEGABYTES) << 20;
    double fraction = read_support(host, task);
    SwtBasketFormat format = read_format(host);
    g_auto(SwtBaskets) baskets = {0};
    g_autoptr(GError) error = NULL;
    if (!host->failed && !swt_baskets_read(path, &format, &baskets, &error))
        host->fail(host, SWT_FAULT_INPUT, "%s", error->message);
    if (host->failed)
        return;

    gint64 start = g_get_monotonic_time();
    task->transaction_count = baskets.count;
    if (fraction > 0)
        task->min_support = swt_apriori_least_count(fraction, task->transaction_count);
    g_autoptr(GArray) frequent = frequent_items(&baskets, task);
    if (frequent->len > SWT_MAX_FREQUENT_ITEMS) {
        host->fail(host, SWT_FAULT_INPUT,
                   "%s: %u items reach a support of %u, and the limit is %d; raise min-support", path,
                   frequent->len, task->min_support, SWT_MAX_FREQUENT_ITEMS);
        return;
    }
    /* The counts tell apart the ways of reading the file. */
    host->identify(host, "%u %u %zu %zu %u %u %u %s\n%s", task->min_support,
                   MIN(max_size, SWT_ITEMSET_LEVELS), task->limit, task->memory_bytes,
                   task->transaction_count, baskets.names->len, baskets.starts[baskets.count],
                   format.basket_column ?: "", format.item_column ?: "");
    keep_items(&baskets, frequent, task);
    task->prepare_ms = (double)(g_get_monotonic_time() - start) / 1000;
    task->items = g_renew(uint16_t, task->items, task->starts[task->transaction_count] + 1);
    declare_features(host, task);
}

void swt_apriori_task_clear(SwtAprioriTask *task)
{
    g_free(task->path);
    g_free(task->starts);
    g_free(task->items);
    g_free(task->supports);
    g_clear_pointer(&task->names, g_ptr_array_unref);
}

void swt_apriori_check_limit(SwtHost *host, const SwtAprioriTask *task, double count, unsigned size)
{
    if (count > (double)task->limit)
        host->fail(
            host, SWT_FAULT_INPUT,
            "%s: more than %zu itemsets reach a support of %u, counting those of up to %u items; raise "
            "min-support, lower max-size or raise limit",
            task->path, task->limit, task->min_support, size);
}
