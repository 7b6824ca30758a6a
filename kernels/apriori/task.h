/* What is to be mined: the settings, and the transactions reduced to their frequent items. */
#pragma once

#include "kernels/apriori/itemsets.h"
#include "swarmtune/workload.h"

/* Items are numbered by ascending support, so that an itemset starts with its rarest item. */
typedef struct {
    char *path;
    uint32_t min_support;
    unsigned max_size;
    size_t limit;        /* of itemsets, and of rules */
    size_t memory_bytes; /* half for bitmaps, half for counters and batches */

    uint32_t transaction_count, item_count;
    uint32_t *starts; /* transaction_count + 1 positions in `items` */
    uint16_t *items;  /* in any order within a transaction */
    uint32_t *supports;
    GPtrArray *names;
    double pair_visits; /* the sum of the squares of the transactions' lengths */
    double prepare_ms;  /* from the parsed file to the transactions on the device */
} SwtAprioriTask;

/* The names of the settings; NULL-terminated. */
extern const char *const swt_apriori_settings[];

/* Reads the settings and the file, and declares the features. Clear `task` also after a failure. */
void swt_apriori_task_load(SwtHost *host, const char *path, SwtAprioriTask *task);
void swt_apriori_task_clear(SwtAprioriTask *task);

/* The least count that is at least that fraction of `total`, whatever rounding the fraction has suffered. */
uint32_t swt_apriori_least_count(double fraction, uint32_t total);

/* Fails, naming the remedies, where a `count` of itemsets of up to `size` items is past the limit. */
void swt_apriori_check_limit(SwtHost *host, const SwtAprioriTask *task, double count, unsigned size);
