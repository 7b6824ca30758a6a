/* The drivers that are registered with the ICD loader, which says nothing of those that it cannot use. */
#pragma once

#include <glib.h>

/* Adds to `failures` a text for each driver that cannot be loaded or gives no platform. It loads none if the
 * loader's `platform_count` accounts for them all. */
void swt_drivers_find_failures(unsigned platform_count, GPtrArray *failures);
