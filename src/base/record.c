#include "base/record.h"

#include "base/lines.h"

#include <csv.h>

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
static const char *parse_row(SwtCsvRecord *record, const char *start, const char *end, GError **error)
{
    Parsed parsed = {g_string_truncate(record->text, 0), false};
    size_t first_line = record->line + 1;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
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

/* An empty line has one empty cell. */
static bool list_cells(SwtCsvRecord *record, GError **error)
{
    char *cell = record->text->str, *end = cell + record->text->len;
    record->count = 0;
    do {
        if (record->count == record->max_cells)
            return swt_fail(error, SWT_ERROR_INPUT, "more than %zu columns", record->max_cells);
        if (record->count == record->capacity) {
            record->capacity = 2 * record->capacity + 64;
            record->cells = g_renew(char *, record->cells, record->capacity);
        }
        size_t length = strlen(cell);
        record->cells[record->count++] = trim(cell, cell + length);
        cell += length + 1;
    } while (cell < end);
    return true;
}

const char *swt_record_read(SwtCsvRecord *record, const char *start, const char *end, GError **error)
{
    if (!record->text)
        record->text = g_string_new(NULL);
    const char *next = parse_row(record, start, end, error);
    return next && list_cells(record, error) ? next : NULL;
}

void swt_record_clear(SwtCsvRecord *record)
{
    g_free(record->cells);
    if (record->text)
        g_string_free(record->text, true);
}
