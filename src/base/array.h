/* What GLib's arrays lack. */
#pragma once

#include <glib.h>

/* Without huge pages, first touching a large array takes most of the time. */
void swt_advise_huge_pages(void *memory, size_t bytes);

/* As g_try_realloc_n, with huge pages. */
void *swt_resize_array(void *array, size_t count, size_t size);

/* By their bytes. */
void swt_sort_texts(GStrv texts);
