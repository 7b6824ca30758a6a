/* Neighbouring rows of one basket are first read as a basket of their own, and those of one name then joined.
 */
#include "base/array.h"
#include "base/csv.h"
#include "base/csv_text.h"
#include "kernels/apriori/basket_reader.h"

typedef struct {
    SwtBasketSource source; /* first, so that its functions find the table */
    const char *path;
    const SwtCsv *csv;
    size_t basket_column, item_column;
    bool is_literal;
} Table;

typedef struct {
    const Table *table;
    SwtBasketReader *reader;
    size_t last_key; /* its place in the reader's keys */
} Part;

static void measure_rows(const SwtBasketSource *source, size_t first, size_t last, size_t *most_baskets,
                         size_t *most_items)
{
    for (*most_items = 0; first < last; first++)
        *most_items += swt_csv_most_rows(((const Table *)source)->csv, first);
    *most_baskets = *most_items;
}

static bool take_row(const SwtCsvRow *row, void *data, GError **error)
{
    Part *part = data;
    const Table *table = part->table;
    SwtBasketReader *reader = part->reader;
    const char *key = row->cells[table->basket_column], *item = row->cells[table->item_column];
    if (!*key)
        return swt_csv_fail_at(row->csv, row->line, table->basket_column, error, "the basket is not named");
    if (!*item || (reader->is_table && swt_csv_is_missing(item)))
        return true;
    if (strcmp(key, reader->keys->str + part->last_key) != 0) {
        swt_basket_end(reader);
        part->last_key = reader->keys->len;
        g_string_append_len(reader->keys, key, strlen(key) + 1);
    }
    swt_basket_add_item(reader, swt_basket_find_item(reader, item));
    g_prefix_error(&reader->error, "%s: line %zu: ", table->path, row->line);
    return !reader->error;
}

static void read_rows(const SwtBasketSource *source, size_t first, size_t last, SwtBasketReader *reader)
{
    Part part = {(const Table *)source, .reader = reader};
    reader->is_table = !part.table->is_literal;
    while (first < last && swt_csv_visit(part.table->csv, first, take_row, &part, &reader->error))
        first++;
    swt_basket_end(reader);
}

/* For each basket the next of its name, or 0. Marks those that have an earlier one. */
static uint32_t *chain_baskets(const SwtBasketReader *reader, bool *is_later)
{
    g_autoptr(GHashTable) last_links = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t *links = g_new0(uint32_t, reader->baskets.count);
    char *key = reader->keys->str;
    for (size_t basket = 0; basket < reader->baskets.count; basket++, key += strlen(key) + 1) {
        uint32_t *link = g_hash_table_lookup(last_links, key);
        is_later[basket] = link;
        if (link)
            *link = basket;
        g_hash_table_insert(last_links, key, &links[basket]);
    }
    return links;
}

static void join_baskets(SwtBasketReader *reader)
{
    size_t count = reader->baskets.count;
    g_autofree bool *is_later = g_new(bool, count);
    g_autofree uint32_t *links = chain_baskets(reader, is_later), *starts = reader->baskets.starts,
                        *items = reader->baskets.items;
    reader->baskets = (SwtBaskets){.starts = g_new0(uint32_t, count + 1),
                                   .items = g_new(uint32_t, reader->item_count + 1),
                                   .names = reader->baskets.names};
    swt_advise_huge_pages(reader->baskets.items, reader->item_count * sizeof *items);
    reader->item_count = 0;
    for (guint item = 0; item < reader->tallies->len; item++)
        g_array_index(reader->tallies, SwtItemTally, item) = (SwtItemTally){0};
    for (size_t first = 0; first < count; first++) {
        if (is_later[first])
            continue;
        size_t basket = first;
        do
            for (size_t index = starts[basket]; index < starts[basket + 1]; index++)
                swt_basket_add_item(reader, items[index] + 1);
        while ((basket = links[basket]));
        swt_basket_end(reader);
    }
}

bool swt_basket_table_read(SwtBasketReader *reader, const char *path, const SwtBasketFormat *format,
                           GError **error)
{
    g_autoptr(SwtCsv) csv = swt_csv_open(path, format->item_column, SWT_BASKETS_MAX_BYTES, error);
    if (!csv)
        return false;
    Table table = {{swt_csv_part_count(csv), measure_rows, read_rows},
                   path,
                   csv,
                   swt_csv_column(csv, format->basket_column),
                   swt_csv_column(csv, format->item_column),
                   format->is_literal};
    if (table.basket_column == SWT_CSV_NO_COLUMN)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there is no column '%s'", path, format->basket_column);
    if (!swt_basket_reader_run(reader, &table.source, format->letter_case, error))
        return false;
    g_clear_pointer(&csv, swt_csv_free);
    join_baskets(reader);
    return true;
}
