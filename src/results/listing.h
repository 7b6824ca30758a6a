/* Rows as a table for people, or as CSV or JSON for programs. */
#pragma once

#include "base/json.h"

#include <stdio.h>

typedef enum { SWT_LISTING_TABLE, SWT_LISTING_CSV, SWT_LISTING_JSON } SwtListingStyle;

/* Collects rows as text, so that a slow reader of the output keeps no database locked. */
typedef struct SwtListing SwtListing;

SwtListing *swt_listing_new(SwtListingStyle style);
void swt_listing_free(SwtListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtListing, swt_listing_free)

/* Adds an array's or an object's values as a row. The first row holds the columns' names. */
void swt_listing_add(SwtListing *listing, const cJSON *values);

/* About how much memory the rows take. */
size_t swt_listing_bytes(const SwtListing *listing);

/* The rows of a JSON listing, as an array of objects. */
cJSON *swt_listing_json(const SwtListing *listing);

void swt_listing_print(const SwtListing *listing, FILE *stream);

typedef enum {
    SWT_SHOW_PLAIN,   /* configurations as A=1,B=2 */
    SWT_SHOW_NUMBER,  /* four significant digits */
    SWT_SHOW_FACTOR,  /* 1.25x */
    SWT_SHOW_PERCENT, /* of a fraction */
    SWT_SHOW_DATE,    /* in local time */
    SWT_SHOW_METRICS, /* an object's numbers, as 12.35 GB/s, 3 waves */
} SwtColumnKind;

/* A list of columns ends with an empty one. */
typedef struct {
    const char *heading, *key;
    SwtColumnKind kind;
} SwtColumn;

/* A value as a table shows it; "-" for null. */
char *swt_listing_text(const cJSON *value, SwtColumnKind kind);

/* Prints an array of objects: as a table, the `columns` in which some row has a value; as CSV, every member.
 */
void swt_listing_print_rows(const cJSON *rows, const SwtColumn *columns, SwtListingStyle style, FILE *stream);
