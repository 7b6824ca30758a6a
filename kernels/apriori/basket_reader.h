/* What the forms of transactions share: numbering the items, and reading the parts of a file at once. */
#pragma once

#include "kernels/apriori/baskets.h"

enum { SWT_ITEM_NAME_BYTES = 4096, SWT_HEADING_ROWS = 32 };

typedef struct {
    uint32_t support, last_basket; /* baskets count from 1 here */
} SwtItemTally;

/* Each part of a file has one, with its own numbers for the items. The first then takes in the others. */
typedef struct {
    SwtLetterCase letter_case;
    bool is_table; /* a word for a missing value is no item, and 3.0 is 3, as pandas writes beside gaps */
    SwtBaskets baskets;                   /* without supports */
    GHashTable *by_name, *by_folded_name; /* an item, plus 1 */
    GArray *tallies;
    size_t item_count, line;
    size_t first_lines[SWT_HEADING_ROWS]; /* where the first baskets end */
    GString *keys;                        /* of a table: each basket's name, with a NUL */
    GError *error;

    uint32_t *merged_items; /* the first reader's number for each of this one's */
    size_t earlier_baskets, earlier_items;
} __attribute__((aligned(128))) SwtBasketReader;

/* A file as `run_count` runs of lines. Each function is for those from `first` up to `last`. */
typedef struct SwtBasketSource SwtBasketSource;
struct SwtBasketSource {
    size_t run_count;
    void (*measure)(const SwtBasketSource *source, size_t first, size_t last, size_t *most_baskets,
                    size_t *most_items);
    void (*read)(const SwtBasketSource *source, size_t first, size_t last, SwtBasketReader *reader);
};

/* Clear `reader` afterwards, also after a failure. */
bool swt_basket_reader_run(SwtBasketReader *reader, const SwtBasketSource *source, SwtLetterCase letter_case,
                           GError **error);
void swt_basket_reader_clear(SwtBasketReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtBasketReader, swt_basket_reader_clear)

/* The item of that name, plus 1; or 0 for no item, and after a failure, whose error names no place. */
uint32_t swt_basket_find_item(SwtBasketReader *reader, const char *name);

static inline void swt_basket_add_item(SwtBasketReader *reader, uint32_t found)
{
    if (!found)
        return;
    SwtBaskets *baskets = &reader->baskets;
    SwtItemTally *tally = &g_array_index(reader->tallies, SwtItemTally, found - 1);
    if (tally->last_basket == baskets->count + 1)
        return;
    *tally = (SwtItemTally){tally->support + 1, baskets->count + 1};
    baskets->items[reader->item_count++] = found - 1;
}

static inline void swt_basket_end(SwtBasketReader *reader)
{
    SwtBaskets *baskets = &reader->baskets;
    if (reader->item_count == baskets->starts[baskets->count])
        return;
    if (baskets->count < SWT_HEADING_ROWS)
        reader->first_lines[baskets->count] = reader->line;
    baskets->starts[++baskets->count] = reader->item_count;
}

/* Refuses headings, comments and lists that were taken for items. It needs the supports, and its error names
 * no file. */
bool swt_basket_check_items(const SwtBasketReader *reader, const SwtBasketFormat *format, GError **error);

/* The form with a row for each item. */
bool swt_basket_table_read(SwtBasketReader *reader, const char *path, const SwtBasketFormat *format,
                           GError **error);
