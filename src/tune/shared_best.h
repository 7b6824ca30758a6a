/* Where searches that run at once, for one input on unlike devices, show each other their best
 * configurations. Times stay behind, since they do not compare. Any thread may use it. */
#pragma once

#include <glib.h>

typedef struct SwtBoard SwtBoard;

SwtBoard *swt_board_new(size_t search_count);
void swt_board_free(SwtBoard *board);

/* Takes over a configuration's key, which replaces that search's earlier one. */
void swt_board_post(SwtBoard *board, size_t search, char *key);

/* Copies of the other searches' keys. */
GStrv swt_board_read(SwtBoard *board, size_t search);
