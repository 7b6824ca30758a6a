/* What GLib's arrays lack. */
#pragma once

#include <glib.h>

/* As g_try_realloc_n. Asks for huge pages, without which first touching a large array takes most of the time.
 */
void *swt_resize_array(void *array, size_t count, size_t size);

/* By their bytes. */
void swt_sort_texts(GStrv texts);
