/* Counts triples without candidates. For each item, a table of the pairs of its partners is filled from the
 * transactions that hold it. On sparse data most candidates occur nowhere, and then cost only a cell. */
#pragma once

#include "kernels/apriori/layout.h"

/* Adds the frequent triples to condensed itemsets that hold the frequent pairs. False, with nothing added,
 * where one item's table would not fit the memory. */
bool swt_triples_count(SwtHost *host, SwtLayout *layout, SwtItemsets *itemsets);
