#include "base/record.h"

#include "base/decimal.h"
#include "base/lines.h"

#include <csv.h>
#include <math.h>

static bool is_space(const char *letter)
{
    return g_unichar_isspace(g_utf8_get_char(letter));
}

static inline bool is_visible(char letter)
{
    return (signed char)letter > ' ';
}

/* Ends a cell, without the spaces around it, and returns its start. */
static inline char *trim(char *start, char *end)
{
    while (start < end && !is_visible(*start) && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && !is_visible(end[-1]) && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return start;
}

static bool grow(SwtRecord *record)
{
    if (record->capacity == record->max_cells)
        return false;
    record->capacity = MIN(2 * record->capacity + 64, record->max_cells);
    record->cells = g_renew(char *, record->cells, record->capacity);
    record->numbers = g_renew(double, record->numbers, record->capacity);
    return true;
}

/* Cuts off the cell at `*cell`, moves that to its text, and returns the place of the separator or the line's
 * `end`. NULL for a cell whose quotes do more than enclose it. */
static inline char *cut_cell(char **cell, char *end, char separator)
{
    bool is_quoted = **cell == '"';
    char *last = *cell += is_quoted, stop = is_quoted ? '"' : separator;
    while (*last != stop && *last != '"' && last < end)
        last++;
    char *next = last + is_quoted;
    if (next > end || (next < end && *next != separator))
        return NULL;
    *cell = trim(*cell, last);
    return next;
}

/* Most lines are cut up here, with their numbers read on the way, which is ten times as quick as libcsv. */
static bool split_line(SwtRecord *record)
{
    char separator = record->separator,
         mark = record->decimal_mark == separator ? '\n' : record->decimal_mark;
    char *end = record->text->str + record->text->len;
    size_t count = 0;
    for (char *next = record->text->str; next <= end; next++, count++) {
        if (count == record->capacity && !grow(record))
            return false;
        record->cells[count] = next;
        next = mark ? (char *)swt_decimal_read(next, mark, &record->numbers[count]) : NULL;
        if (next && (*next == separator || next == end)) {
            *next = '\0';
            continue;
        }
        record->numbers[count] = NAN;
        next = cut_cell(&record->cells[count], end, separator);
        if (!next)
            return false;
    }
    record->count = count;
    return true;
}

typedef struct {
    GString *text;
    bool has_ended;
} Parsed;

static void add_cell(void *cell, size_t length, void *parsed)
{
    g_string_append_c(g_string_append_len(((Parsed *)parsed)->text, cell, length), '\0');
}

static void end_row(int terminator, void *parsed)
{
    (void)terminator;
    ((Parsed *)parsed)->has_ended = true;
}

/* Leaves the cells in the record's text, each with a NUL. */
static const char *parse_row(SwtRecord *record, const char *start, const char *end, GError **error)
{
    Parsed parsed = {g_string_truncate(record->text, 0), false};
    size_t first_line = record->line + 1;
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, record->separator);
    for (const char *next = NULL; start < end && !parsed.has_ended; start = next, record->line++) {
        next = swt_next_line(start);
        csv_parse(&parser, start, next - start, add_cell, end_row, &parsed);
    }
    bool has_memory = csv_error(&parser) == CSV_SUCCESS;
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI); /* a stray quote is fine, an open one is not */
    bool is_closed = csv_fini(&parser, add_cell, end_row, &parsed) == 0;
    csv_free(&parser);
    if (has_memory && is_closed)
        return start;
    record->line = first_line;
    g_set_error_literal(error, SWT_ERROR, SWT_ERROR_INPUT,
                        has_memory ? "a quote is not closed" : "out of memory");
    return NULL;
}

static bool list_cells(SwtRecord *record, GError **error)
{
    record->count = 0;
    for (char *cell = record->text->str, *end = NULL; cell < record->text->str + record->text->len;
         cell = end + 1) {
        if (record->count == record->capacity && !grow(record))
            return swt_fail(error, SWT_ERROR_INPUT, "more than %zu columns", record->max_cells);
        end = cell + strlen(cell);
        record->numbers[record->count] = NAN;
        record->cells[record->count++] = trim(cell, end);
    }
    return true;
}

const char *swt_record_read(SwtRecord *record, const char *start, const char *end, GError **error)
{
    const char *line_end = swt_line_end(start);
    if (!record->text)
        record->text = g_string_new(NULL);
    g_string_append_len(g_string_truncate(record->text, 0), start, line_end - start);
    if (split_line(record)) {
        record->line++;
        return swt_next_line(line_end);
    }
    const char *next = parse_row(record, start, end, error);
    return next && list_cells(record, error) ? next : NULL;
}

void swt_record_clear(SwtRecord *record)
{
    g_free(record->cells);
    g_free(record->numbers);
    if (record->text)
        g_string_free(record->text, true);
}
