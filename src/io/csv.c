#include "io/csv.h"

#include "io/array.h"
#include "io/file.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { HEADER_SEARCH_BYTES = 1 << 20, NUMBER_SIZE = 128 };

struct SwtCsv {
    char *path;
    char *text; /* the file, cut up where cells lie in it */
    GStringChunk *texts;
    GPtrArray *names;
    char **cells; /* row by row */
    size_t cell_count, cell_capacity;
    GArray *lines;     /* size_t */
    char decimal_mark; /* 0 when no number tells */
    bool has_commas;   /* within cells; without any, the decimal mark does not matter */
};

typedef struct {
    SwtCsv *csv;
    const char *key;
    size_t line;
    GPtrArray *row;       /* the cells so far */
    GPtrArray *header;    /* with its unnamed columns; NULL until it is found */
    bool is_between_rows; /* libcsv holds nothing back */
    GError *error;
} Reader;

static char fold(char letter)
{
    return letter == ' ' || letter == '-' ? '_' : g_ascii_tolower(letter);
}

bool swt_csv_same_name(const char *left, const char *right)
{
    while (*left && fold(*left) == fold(*right))
        left++, right++;
    return !*left && !*right;
}

static gboolean names_match(gconstpointer left, gconstpointer right)
{
    return swt_csv_same_name(left, right);
}

static bool is_space(const char *letter)
{
    return g_unichar_isspace(g_utf8_get_char(letter));
}

/* Ends a cell, without the spaces around it, and returns its start. */
static char *trim(char *start, char *end)
{
    while (start < end && !g_ascii_isgraph(*start) && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && !g_ascii_isgraph(end[-1]) && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return start;
}

static void add_cell(void *data, size_t length, void *state)
{
    Reader *reader = state;
    if (reader->row->len > SWT_CSV_MAX_COLUMNS)
        return;
    char *copy = g_string_chunk_insert_len(reader->csv->texts, length ? data : "", length);
    reader->csv->has_commas |= reader->header && strchr(copy, ',');
    g_ptr_array_add(reader->row, trim(copy, copy + length));
}

static const char *cell_at(const GPtrArray *row, size_t column)
{
    return column < row->len ? row->pdata[column] : "";
}

/* The number of cells up to the last one that is not empty. */
static size_t filled_width(const GPtrArray *row)
{
    size_t width = row->len;
    while (width > 0 && !*cell_at(row, width - 1))
        width--;
    return width;
}

static bool take_header(Reader *reader)
{
    reader->header = g_ptr_array_copy(reader->row, NULL, NULL);
    g_ptr_array_set_size(reader->header, (int)filled_width(reader->row));
    for (size_t column = 0; column < reader->header->len; column++) {
        const char *name = cell_at(reader->header, column);
        if (!*name)
            continue;
        for (guint earlier = 0; earlier < reader->csv->names->len; earlier++)
            if (g_str_equal(name, reader->csv->names->pdata[earlier]))
                return swt_fail(&reader->error, SWT_ERROR_INPUT, "two columns are named '%s'", name);
        g_ptr_array_add(reader->csv->names, (char *)name);
    }
    return true;
}

static bool repeats_header(const Reader *reader)
{
    for (size_t column = 0; column < reader->header->len; column++)
        if (!swt_csv_same_name(cell_at(reader->row, column), cell_at(reader->header, column)))
            return false;
    return true;
}

static bool is_header(const Reader *reader)
{
    if (reader->key)
        return g_ptr_array_find_with_equal_func(reader->row, reader->key, names_match, NULL);
    size_t width = filled_width(reader->row);
    for (size_t column = 0; column < width; column++)
        if (strpbrk(cell_at(reader->row, column), ";\t|"))
            return false;
    return width > 1 && g_unichar_isalpha(g_utf8_get_char(cell_at(reader->row, width - 1))) &&
           !g_ascii_isdigit(*cell_at(reader->row, 0));
}

static bool make_room_for_row(Reader *reader)
{
    SwtCsv *csv = reader->csv;
    size_t needed = csv->cell_count + csv->names->len;
    if (needed <= csv->cell_capacity)
        return true;
    char **cells = swt_resize_array(csv->cells, 2 * needed, sizeof *cells);
    if (!cells)
        return swt_fail(&reader->error, SWT_ERROR_MACHINE, "out of memory");
    csv->cells = cells;
    csv->cell_capacity = 2 * needed;
    return true;
}

static bool take_row(Reader *reader)
{
    const GPtrArray *row = reader->row;
    if (row->len > SWT_CSV_MAX_COLUMNS)
        return swt_fail(&reader->error, SWT_ERROR_INPUT, "more than %d columns", SWT_CSV_MAX_COLUMNS);
    if (!reader->header)
        return !is_header(reader) || take_header(reader);
    size_t width = filled_width(row);
    if (width == 0 || repeats_header(reader))
        return true;
    if (row->len < reader->header->len || width > reader->header->len)
        return swt_fail(&reader->error, SWT_ERROR_INPUT, "the header has %u cells, but this row has %u",
                        reader->header->len, row->len);
    if (!make_room_for_row(reader))
        return false;
    /* R and pandas write row labels under an empty first name. */
    for (size_t column = 0; column < reader->header->len; column++) {
        if (*cell_at(reader->header, column))
            reader->csv->cells[reader->csv->cell_count++] = row->pdata[column];
        else if (column > 0 && *cell_at(row, column))
            return swt_fail(&reader->error, SWT_ERROR_INPUT, "column %zu has a value but no name",
                            column + 1);
    }
    g_array_append_val(reader->csv->lines, reader->line);
    return true;
}

static void end_row(int terminator, void *state)
{
    (void)terminator;
    Reader *reader = state;
    if (!reader->error)
        take_row(reader);
    g_ptr_array_set_size(reader->row, 0);
    reader->is_between_rows = true;
}

/* A line without quotes is cut up where it lies, which makes millions of rows several times as quick. */
static void split_line(Reader *reader, char *start, char *end, char separator)
{
    reader->csv->has_commas |= separator != ',' && memchr(start, ',', end - start);
    for (char *next = start; start <= end && reader->row->len <= SWT_CSV_MAX_COLUMNS; start = ++next) {
        while (next < end && *next != separator)
            next++;
        g_ptr_array_add(reader->row, trim(start, next));
    }
    end_row(0, reader);
}

/* Feeds libcsv a line at a time, to know the line of each row. Stops at the first error, or when no header
 * has come in time. */
static void parse(Reader *reader, char *text, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    char *next = text;
    while (*next && !reader->error && (reader->header || next - text < HEADER_SEARCH_BYTES)) {
        size_t width = strcspn(next, "\r\n"), length = width;
        length += next[length] == '\r';
        length += next[length] == '\n';
        reader->line++;
        reader->is_between_rows &= reader->header && !memchr(next, '"', width);
        if (reader->is_between_rows)
            split_line(reader, next, next + width, separator);
        else if (csv_parse(&parser, next, length, add_cell, end_row, reader) != length && !reader->error)
            g_set_error_literal(&reader->error, SWT_ERROR, SWT_ERROR_INPUT, csv_strerror(csv_error(&parser)));
        next += length;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI); /* a stray quote is fine, an open one is not */
    if (csv_fini(&parser, add_cell, end_row, reader) != 0 && !reader->error)
        g_set_error_literal(&reader->error, SWT_ERROR, SWT_ERROR_INPUT, "the file ends inside a quoted cell");
    csv_free(&parser);
}

/* The decimal mark that a number proves: 0 for "12", for "1,234" and for what is no number. */
static char proven_mark(const char *cell)
{
    if (cell[strspn(cell, "0123456789+-.,eE")])
        return 0;
    cell += *cell == '-' || *cell == '+';
    const char *first = strpbrk(cell, ".,");
    if (!first)
        return 0;
    const char *last = first;
    for (const char *next = first; next; next = strpbrk(next + 1, ".,"))
        last = next;
    if (first != last)
        return *first != *last ? *last : 0;
    bool could_group = first > cell && first - cell <= 3 && *cell != '0' && strlen(first + 1) == 3 &&
                       strspn(first + 1, "0123456789") == 3;
    return could_group ? 0 : *first;
}

/* The mark that most numbers prove. */
static char find_decimal_mark(const SwtCsv *csv)
{
    size_t points = 0, commas = 0;
    for (size_t i = 0; i < csv->cell_count; i++) {
        char mark = proven_mark(csv->cells[i]);
        points += mark == '.';
        commas += mark == ',';
    }
    if (points + commas == 0)
        return 0;
    return commas > points ? ',' : '.';
}

static bool read_rows(SwtCsv *csv, char *text, const char *key, GError **error)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_autoptr(GPtrArray) row = g_ptr_array_new();
        Reader reader = {.csv = csv, .key = key, .row = row};
        parse(&reader, text, *separator);
        g_autoptr(GPtrArray) header = reader.header;
        g_autoptr(GError) cause = reader.error;
        if (header && cause)
            return swt_fail(error, SWT_ERROR_INPUT, "%s: line %zu: %s", csv->path, reader.line,
                            cause->message);
        if (header)
            return true;
    }
    g_autofree char *wanted = key ? g_strdup_printf("a column '%s'", key) : g_strdup("names");
    return swt_fail(error, SWT_ERROR_INPUT,
                    "%s: found no header with %s and at most %d columns, separated by commas, "
                    "semicolons or tabs",
                    csv->path, wanted, SWT_CSV_MAX_COLUMNS);
}

SwtCsv *swt_csv_read(const char *path, const char *key, GError **error)
{
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(path, SWT_CSV_MAX_BYTES, &length, error);
    if (!text)
        return NULL;
    const char *end = NULL;
    if (!g_utf8_validate_len(text, length, &end)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: byte %td is not UTF-8; save the file as UTF-8 CSV", path, end - text + 1);
        return NULL;
    }
    g_autoptr(SwtCsv) csv = g_new(SwtCsv, 1);
    *csv = (SwtCsv){
        .path = g_strdup(path),
        .text = g_steal_pointer(&text),
        .texts = g_string_chunk_new(1 << 16),
        .names = g_ptr_array_new(),
        .lines = g_array_new(false, false, sizeof(size_t)),
    };
    const char *mark = "\xEF\xBB\xBF";
    if (!read_rows(csv, csv->text + (g_str_has_prefix(csv->text, mark) ? strlen(mark) : 0), key, error))
        return NULL;
    csv->decimal_mark = csv->has_commas ? find_decimal_mark(csv) : 0;
    return g_steal_pointer(&csv);
}

void swt_csv_free(SwtCsv *csv)
{
    if (!csv)
        return;
    g_free(csv->path);
    g_free(csv->text);
    g_string_chunk_free(csv->texts);
    g_ptr_array_unref(csv->names);
    g_free(csv->cells);
    g_array_unref(csv->lines);
    g_free(csv);
}

size_t swt_csv_column_count(const SwtCsv *csv)
{
    return csv->names->len;
}

size_t swt_csv_row_count(const SwtCsv *csv)
{
    return csv->lines->len;
}

const char *swt_csv_name(const SwtCsv *csv, size_t column)
{
    return csv->names->pdata[column];
}

size_t swt_csv_column(const SwtCsv *csv, const char *name)
{
    guint column = 0;
    bool found = g_ptr_array_find_with_equal_func(csv->names, name, g_str_equal, &column) ||
                 g_ptr_array_find_with_equal_func(csv->names, name, names_match, &column);
    return found ? column : SWT_CSV_NO_COLUMN;
}

const char *swt_csv_cell(const SwtCsv *csv, size_t row, size_t column)
{
    return csv->cells[row * csv->names->len + column];
}

size_t swt_csv_line(const SwtCsv *csv, size_t row)
{
    return g_array_index(csv->lines, size_t, row);
}

/* Rewrites a number as C reads it. Fails on a foreign character or a digit group that is not of three. */
static bool normalise_number(const char *cell, char decimal_mark, char plain[NUMBER_SIZE])
{
    size_t length = 0;
    bool in_fraction = false;
    for (const char *next = cell; *next; next = g_utf8_next_char(next)) {
        if (length + 1 == NUMBER_SIZE)
            return false;
        if (*next == decimal_mark) {
            plain[length++] = '.';
            in_fraction = true;
        } else if (strchr("0123456789+-eE", *next)) {
            plain[length++] = *next;
        } else if (in_fraction || length == 0 || !g_ascii_isdigit(plain[length - 1]) || plain[0] == '0' ||
                   !(strchr(".,'", *next) || is_space(next)) ||
                   strspn(g_utf8_next_char(next), "0123456789") != 3) {
            return false;
        }
    }
    plain[length] = '\0';
    return length > 0;
}

/* Most numbers are a few digits with a point. One division of two exact doubles rounds those correctly. */
static bool read_short_number(const char *cell, double *number)
{
    static const double POWERS[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *first = cell + (*cell == '-'), *next = first, *point = NULL;
    uint64_t digits = 0;
    for (; *next && next < first + G_N_ELEMENTS(POWERS) - 1; next++) {
        if (g_ascii_isdigit(*next))
            digits = 10 * digits + (*next - '0');
        else if (*next == '.' && !point)
            point = next;
        else
            return false;
    }
    if (*next || next - first == (point != NULL))
        return false;
    double size = (double)(int64_t)digits / POWERS[point ? next - point - 1 : 0];
    *number = first > cell ? -size : size;
    return true;
}

bool swt_csv_number(const SwtCsv *csv, size_t row, size_t column, double *number, GError **error)
{
    const char *cell = swt_csv_cell(csv, row, column);
    if (csv->decimal_mark != ',' && read_short_number(cell, number))
        return true;
    char plain[NUMBER_SIZE];
    char *end = NULL;
    bool readable = normalise_number(cell, csv->decimal_mark ? csv->decimal_mark : '.', plain);
    if (readable)
        *number = g_ascii_strtod(plain, &end);
    if (!readable || *end || !isfinite(*number))
        return swt_csv_fail(csv, row, column, error, "'%s' is not a number%s", cell,
                            csv->decimal_mark == ',' ? " with a decimal comma, as the file's others are"
                                                     : "");
    const char *comma = csv->decimal_mark ? NULL : strchr(cell, ',');
    if (comma && comma == strrchr(cell, ','))
        return swt_csv_fail(csv, row, column, error,
                            "the comma in '%s' may mark decimals or thousands; write the number without it",
                            cell);
    return true;
}

bool swt_csv_fail(const SwtCsv *csv, size_t row, size_t column, GError **error, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *letter = cause; *letter; letter++)
        *letter = g_ascii_iscntrl(*letter) ? ' ' : *letter;
    return swt_fail(error, SWT_ERROR_INPUT, "%s: line %zu, column '%s': %s", csv->path,
                    swt_csv_line(csv, row), swt_csv_name(csv, column), cause);
}
