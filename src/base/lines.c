#include "base/lines.h"

#include "base/file.h"
#include "base/parallel.h"

enum { RUN_BYTES = 1 << 18 };

GArray *swt_lines_cut(const char *start, const char *end, size_t bytes)
{
    GArray *runs = g_array_new(false, false, sizeof(SwtLines));
    do {
        SwtLines run = {.start = start,
                        .end = (size_t)(end - start) > bytes ? swt_next_line(start + bytes) : end};
        g_array_append_val(runs, run);
        start = run.end;
    } while (start < end);
    return runs;
}

size_t swt_lines_count(const char *start, const char *end)
{
    size_t count = 0;
    for (const char *next = start; next < end && (next = swt_line_end(next)) < end;
         next = *next ? swt_next_line(next) : next + 1)
        count += *next != '\0';
    return count;
}

typedef struct {
    const SwtText *text;
    const char **faults; /* by run: its first byte that is no UTF-8, or its end */
} Survey;

static void survey_run(SwtSlice slice, void *data)
{
    const Survey *survey = data;
    SwtLines *run = swt_text_run(survey->text, slice.index);
    g_utf8_validate_len(run->start, run->end - run->start, &survey->faults[slice.index]);
    run->line_count =
        swt_lines_count(run->start, run->end) + (run->end > run->start && !strchr("\r\n", run->end[-1]));
}

bool swt_text_read(SwtText *text, const char *path, size_t limit, GError **error)
{
    static const char MARK[] = "\xEF\xBB\xBF";
    text->file = swt_file_view(path, limit, error);
    if (!text->file)
        return false;
    size_t length = 0, lines = 0;
    const char *start = g_bytes_get_data(text->file, &length);
    text->runs = swt_lines_cut(start + (strncmp(start, MARK, strlen(MARK)) ? 0 : strlen(MARK)),
                               start + length, RUN_BYTES);
    g_autofree const char **faults = g_new(const char *, text->runs->len);
    swt_parallel(text->runs->len, 1, survey_run, &(Survey){text, faults});
    for (size_t index = 0; index < text->runs->len; index++) {
        SwtLines *run = swt_text_run(text, index);
        if (faults[index] < run->end)
            return swt_fail(
                error, SWT_ERROR_INPUT, "%s: line %zu: byte %td is not UTF-8; save the file as UTF-8", path,
                lines + swt_lines_count(run->start, faults[index]) + 1, faults[index] - start + 1);
        run->lines_before = lines;
        lines += run->line_count;
    }
    return true;
}

void swt_text_drop(SwtText *text, const char *rest, size_t count)
{
    guint passed = 0;
    while (passed + 1 < text->runs->len && swt_text_run(text, passed)->end <= rest)
        passed++;
    g_array_remove_range(text->runs, 0, passed);
    SwtLines *run = swt_text_run(text, 0);
    *run = (SwtLines){rest, run->end, count, run->lines_before + run->line_count - count};
}

void swt_text_clear(SwtText *text)
{
    g_clear_pointer(&text->file, g_bytes_unref);
    g_clear_pointer(&text->runs, g_array_unref);
}

SwtLines swt_text_join(const SwtText *text, size_t first, size_t last)
{
    const SwtLines *head = swt_text_run(text, first), *tail = swt_text_run(text, last - 1);
    return (SwtLines){head->start, tail->end, head->lines_before,
                      tail->lines_before + tail->line_count - head->lines_before};
}
