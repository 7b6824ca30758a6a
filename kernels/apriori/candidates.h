/* Joins the condensed itemsets of one size into candidates for the next, a batch at a time, on all cores. */
#pragma once

#include "kernels/apriori/condensed.h"

typedef struct {
    uint32_t parent, item;
    uint32_t support; /* 0 where the device must count it */
} SwtItemsetCandidate;

/* A job is up to `extensions` candidates with one parent. Its 16-bit words are: the position of its first
 * count among the batch's, low half first, the number of its candidates, the parent's items, and each
 * candidate's last item. */
enum { SWT_JOB_FIRST, SWT_JOB_COUNT = 2, SWT_JOB_ITEMS };

typedef struct {
    size_t capacity, word_capacity;
    unsigned extensions;
    SwtItemsetCandidate *candidates;
    uint16_t *jobs;

    size_t count, unknown_count, job_count, job_words;
} SwtBatch;

/* Start with `itemsets`, `size` and `prunes` set, and the rest zero. */
typedef struct {
    const SwtItemsets *itemsets;
    unsigned size; /* of the itemsets that are joined */
    bool prunes;   /* whether every subset is looked up */

    size_t left, joined; /* the next itemset, and how many later siblings it has been joined with */
} SwtJoin;

/* Refills the batch with the next candidates, in lexicographic order. False when there are none left. */
bool swt_join_next(SwtJoin *join, SwtBatch *batch);
