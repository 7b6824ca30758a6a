/* Loops on all cores, for reading and writing large files. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* The things from `begin` up to `end`: the range with that `index`, from 0. */
typedef struct {
    size_t index, begin, end;
} SwtSlice;

static inline size_t swt_slice_count(size_t count, size_t grain)
{
    return (count + grain - 1) / grain;
}

/* The threads that a loop may use. */
unsigned swt_thread_count(void);

/* Cuts `count` things into slices of `grain`, calls `work` for each, and returns when all are done. The
 * slices do not depend on the cores, so neither do sums that are made of theirs. A single slice starts no
 * thread. */
void swt_parallel(size_t count, size_t grain, void (*work)(SwtSlice slice, void *data), void *data);

/* The same, where `format` appends each slice's text, and the texts are written in order. It stops when a
 * write fails, and leaves the cause in errno. `stream` may be NULL if all texts are empty. */
void swt_parallel_write(FILE *stream, size_t count, size_t grain,
                        void (*format)(SwtSlice slice, GString *text, void *data), void *data);
