#include "base/array.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void swt_advise_huge_pages(void *memory, size_t bytes)
{
    size_t before = (uintptr_t)memory % getpagesize();
    if (bytes >= 2 * HUGE_PAGE_BYTES)
        madvise((void *)((uintptr_t)memory - before), before + bytes, MADV_HUGEPAGE);
}

void *swt_resize_array(void *array, size_t count, size_t size)
{
    array = g_try_realloc_n(array, count, size);
    if (array)
        swt_advise_huge_pages(array, count * size);
    return array;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void swt_sort_texts(GStrv texts)
{
    qsort(texts, g_strv_length(texts), sizeof *texts, compare_texts);
}
