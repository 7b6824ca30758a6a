#include "kernels/apriori/basket_reader.h"

#include "base/array.h"
#include "base/csv_text.h"
#include "base/parallel.h"

/* So many runs repay the merging of a part's names. */
enum { LEAST_PART_RUNS = 4 };

static void start_reader(SwtBasketReader *reader, SwtLetterCase letter_case, size_t baskets, size_t items)
{
    *reader = (SwtBasketReader){
        .letter_case = letter_case,
        .baskets = {.starts = g_new(uint32_t, baskets + 1),
                    .items = g_new(uint32_t, items + 1),
                    .names = g_ptr_array_new_with_free_func(g_free)},
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tallies = g_array_new(false, true, sizeof(SwtItemTally)),
        .keys = g_string_new(NULL),
    };
    swt_advise_huge_pages(reader->baskets.items, items * sizeof(uint32_t));
    reader->baskets.starts[0] = 0;
}

void swt_basket_reader_clear(SwtBasketReader *reader)
{
    if (!reader->tallies)
        return;
    swt_baskets_clear(&reader->baskets);
    g_hash_table_unref(reader->by_name);
    g_hash_table_unref(reader->by_folded_name);
    g_array_unref(reader->tallies);
    g_string_free(reader->keys, true);
    g_clear_error(&reader->error);
    g_free(reader->merged_items);
}

/* Names are compared in Unicode's compatibility form, in which a no-break space is a space. */
static uint32_t add_name(SwtBasketReader *reader, const char *name)
{
    GPtrArray *names = reader->baskets.names;
    SwtLetterCase letter_case = reader->letter_case;
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    char *fraction = plain + strspn(plain, "0123456789");
    bool is_whole = reader->is_table && fraction > plain && g_str_equal(fraction, ".0");
    if (is_whole)
        *fraction = '\0';
    char *key = letter_case == SWT_CASE_KEEP ? g_strdup(plain) : g_utf8_casefold(plain, -1);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_folded_name, key));
    if (!found) {
        g_ptr_array_add(names, g_strdup(is_whole ? plain : name));
        g_array_set_size(reader->tallies, names->len);
        found = names->len;
    } else if (letter_case == SWT_CASE_UNSAID) {
        g_autofree char *earlier = g_utf8_normalize(names->pdata[found - 1], -1, G_NORMALIZE_NFKC);
        if (!g_str_equal(plain, earlier))
            g_set_error(&reader->error, SWT_ERROR, SWT_ERROR_INPUT,
                        "'%s' and '%s' differ only in letter case; give letter-case as ignore or keep", plain,
                        earlier);
    }
    g_hash_table_insert(reader->by_folded_name, key, GUINT_TO_POINTER(found));
    g_hash_table_insert(reader->by_name, g_strdup(name), GUINT_TO_POINTER(found));
    return found;
}

uint32_t swt_basket_find_item(SwtBasketReader *reader, const char *name)
{
    uint32_t found = reader->error ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_name, name));
    if (found || reader->error || (reader->is_table && swt_csv_is_missing(name)))
        return found;
    return strlen(name) <= SWT_ITEM_NAME_BYTES
               ? add_name(reader, name)
               : swt_fail(&reader->error, SWT_ERROR_INPUT, "an item's name is longer than %d bytes",
                          SWT_ITEM_NAME_BYTES);
}

/* Gives the first reader the names and supports of a later one, and leaves room for its baskets. */
static void merge_names(SwtBasketReader *first, SwtBasketReader *later)
{
    later->merged_items = g_new(uint32_t, later->tallies->len);
    for (guint item = 0; item < later->tallies->len; item++) {
        uint32_t found = swt_basket_find_item(first, later->baskets.names->pdata[item]);
        if (!found)
            return;
        later->merged_items[item] = found - 1;
        g_array_index(first->tallies, SwtItemTally, found - 1).support +=
            g_array_index(later->tallies, SwtItemTally, item).support;
    }
    g_string_append_len(first->keys, later->keys->str, later->keys->len);
    later->earlier_baskets = first->baskets.count;
    later->earlier_items = first->item_count;
    first->baskets.count += later->baskets.count;
    first->item_count += later->item_count;
}

static void merge_baskets(SwtSlice slice, void *readers)
{
    const SwtBasketReader *first = readers, *later = first + 1 + slice.index;
    uint32_t *starts = first->baskets.starts + later->earlier_baskets,
             *items = first->baskets.items + later->earlier_items;
    for (size_t basket = 1; basket <= later->baskets.count; basket++)
        starts[basket] = later->earlier_items + later->baskets.starts[basket];
    for (size_t index = 0; index < later->item_count; index++)
        items[index] = later->merged_items[later->baskets.items[index]];
}

typedef struct {
    const SwtBasketSource *source;
    SwtBasketReader *readers;
} Parts;

static void read_part(SwtSlice slice, void *data)
{
    const Parts *parts = data;
    parts->source->read(parts->source, slice.begin, slice.end, &parts->readers[slice.index]);
}

/* Only with a single part is the result's error the first in the file. */
static bool read_parts(SwtBasketReader *result, const SwtBasketSource *source, SwtLetterCase letter_case,
                       size_t grain)
{
    size_t runs = source->run_count, count = swt_slice_count(runs, grain);
    SwtBasketReader *readers = g_aligned_alloc(count, sizeof *readers, _Alignof(SwtBasketReader));
    for (size_t part = 0; part < count; part++) {
        size_t baskets = 0, items = 0;
        source->measure(source, part * grain, part ? MIN((part + 1) * grain, runs) : runs, &baskets, &items);
        start_reader(&readers[part], letter_case, baskets, items);
    }
    swt_parallel(runs, grain, read_part, &(Parts){source, readers});
    bool is_sound = !readers->error;
    for (size_t part = 1; part < count && is_sound; part++) {
        merge_names(readers, &readers[part]);
        is_sound = !readers->error && !readers[part].error;
    }
    if (is_sound)
        swt_parallel(count - 1, 1, merge_baskets, readers);
    for (size_t part = 1; part < count; part++)
        swt_basket_reader_clear(&readers[part]);
    *result = *readers;
    g_aligned_free(readers);
    return is_sound;
}

bool swt_basket_reader_run(SwtBasketReader *reader, const SwtBasketSource *source, SwtLetterCase letter_case,
                           GError **error)
{
    size_t grain = MAX(swt_slice_count(source->run_count, swt_thread_count()), LEAST_PART_RUNS);
    if (!read_parts(reader, source, letter_case, grain) && grain < source->run_count) {
        swt_basket_reader_clear(reader);
        read_parts(reader, source, letter_case, source->run_count);
    }
    if (!reader->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return false;
}
