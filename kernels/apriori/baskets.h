/* Reads transactions: FIMI files, baskets of named items, and tables with a column or a row for each item. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Small enough that every count fits in 32 bits. */
#define SWT_BASKETS_MAX_BYTES (((size_t)1 << 32) - 2)

typedef enum { SWT_CASE_UNSAID, SWT_CASE_KEEP, SWT_CASE_IGNORE } SwtLetterCase;

typedef struct {
    char separator;  /* ' ' for any white space; 0 to tell it from the file */
    long skip_lines; /* -1 to refuse a file that seems to start with a heading */
    bool is_literal; /* every cell is an item, whatever it looks like */
    SwtLetterCase letter_case;
    const char *basket_column, *item_column; /* both, for a table; or neither */
} SwtBasketFormat;

/* Items are numbered in the order in which they appear. A basket holds no item twice. Only a row of a one-hot
 * table gives an empty one. */
typedef struct {
    size_t count;
    uint32_t *starts; /* count + 1 positions in `items` */
    uint32_t *items;
    GPtrArray *names;   /* by item */
    uint32_t *supports; /* by item */
} SwtBaskets;

/* A failure leaves `baskets` as it is. */
bool swt_baskets_read(const char *path, const SwtBasketFormat *wanted, SwtBaskets *baskets, GError **error);
void swt_baskets_clear(SwtBaskets *baskets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtBaskets, swt_baskets_clear)
