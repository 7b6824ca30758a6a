/* The orders of the last `apply` with a database, which hold until that changes. */
#pragma once

#include "capture/plan.h"

typedef struct {
    char *path;    /* in the user's cache; NULL if the database's state cannot be told */
    guint64 state; /* of the database, and of this program */
} SwtKeptOrders;

/* Call it before the database is opened. `database_path` is as for swt_database_open. */
SwtKeptOrders swt_kept_orders_find(const char *database_path, SwtShapeLevel shapes, SwtFlagLevel flags);

/* What swt_orders_pack gave in that state; NULL if it is missing, older or damaged. */
GBytes *swt_kept_orders_read(const SwtKeptOrders *kept);

/* A failure only means that the next run plans again. */
void swt_kept_orders_write(const SwtKeptOrders *kept, GBytes *packed);

void swt_kept_orders_clear(SwtKeptOrders *kept);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtKeptOrders, swt_kept_orders_clear)
