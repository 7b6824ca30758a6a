/* A large text in runs of whole lines, for several threads to read. A line ends with LF, CR or both, and a
 * text with a NUL. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *start, *end;
    size_t lines_before, line_count; /* only from swt_text_read */
} SwtLines;

static inline const char *swt_line_end(const char *text)
{
    return text + strcspn(text, "\r\n");
}

static inline const char *swt_next_line(const char *text)
{
    if (*text != '\n')
        text = swt_line_end(text);
    text += *text == '\r';
    return text + (*text == '\n');
}

/* An array of SwtLines of about `bytes` each. It has at least one, which may be empty. */
GArray *swt_lines_cut(const char *start, const char *end, size_t bytes);

/* The line ends from `start` up to `end`. */
size_t swt_lines_count(const char *start, const char *end);

typedef struct {
    GBytes *file;
    GArray *runs; /* SwtLines, without the byte order mark */
} SwtText;

/* Reads a file of up to `limit` bytes that must be UTF-8. Clear `text` after a failure too. */
bool swt_text_read(SwtText *text, const char *path, size_t limit, GError **error);

/* Drops the first `count` lines, which end at `rest`. */
void swt_text_drop(SwtText *text, const char *rest, size_t count);

void swt_text_clear(SwtText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtText, swt_text_clear)

static inline SwtLines *swt_text_run(const SwtText *text, size_t index)
{
    return &g_array_index(text->runs, SwtLines, index);
}

/* The runs from `first` up to `last` as one. */
SwtLines swt_text_join(const SwtText *text, size_t first, size_t last);
