#include "base/csv.h"

#include "base/array.h"
#include "base/csv_number.h"
#include "base/lines.h"
#include "base/parallel.h"
#include "base/record.h"

#include <stdatomic.h>

enum { HEADER_SEARCH_BYTES = 1 << 20, LISTED_NAMES = 30, ENOUGH_PROOFS = 256 };

struct SwtCsv {
    char *path;
    SwtText text;        /* below the header; its runs are the parts */
    SwtCsvRecord header; /* with its unnamed columns, up to the last name */
    GPtrArray *names;
    char decimal_mark; /* 0 when no number tells */

    GStringChunk *texts; /* from here on, only after swt_csv_read */
    char **cells;        /* row by row */
    GArray *lines;       /* size_t */
};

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

/* The number of cells up to the last one that is not empty. */
static size_t filled_width(const SwtCsvRecord *record)
{
    size_t width = record->count;
    while (width > 0 && !*record->cells[width - 1])
        width--;
    return width;
}

static bool is_header(const SwtCsvRecord *record, const char *key)
{
    size_t width = filled_width(record);
    for (size_t column = 0; column < width; column++) {
        if (key && swt_csv_same_name(record->cells[column], key))
            return true;
        if (!key && strpbrk(record->cells[column], ";\t|"))
            return false;
    }
    return !key && width > 1 && g_unichar_isalpha(g_utf8_get_char(record->cells[width - 1])) &&
           !g_ascii_isdigit(*record->cells[0]);
}

static bool fail_in_line(const SwtCsv *csv, size_t line, GError **error)
{
    g_prefix_error(error, "%s: line %zu: ", csv->path, line);
    return false;
}

/* Returns where the rows start, or NULL. */
static const char *seek_header(SwtCsvRecord *record, SwtLines text, const char *key)
{
    for (const char *next = text.start; next && next < text.end && next - text.start < HEADER_SEARCH_BYTES;) {
        next = swt_record_read(record, next, text.end, NULL);
        if (next && is_header(record, key))
            return next;
    }
    return NULL;
}

/* With each separator in turn. Sets `is_too_wide` where a row has too many cells. */
static const char *seek_any_header(SwtCsv *csv, const char *key, bool *is_too_wide)
{
    const char *rest = NULL;
    for (const char *separator = ",;\t|"; *separator && !rest; separator++) {
        swt_record_clear(&csv->header);
        csv->header = (SwtCsvRecord){.separator = *separator, .max_cells = SWT_CSV_MAX_COLUMNS};
        rest = seek_header(&csv->header, swt_text_join(&csv->text, 0, csv->text.runs->len), key);
        *is_too_wide |= csv->header.count == SWT_CSV_MAX_COLUMNS;
    }
    return rest;
}

/* Lists the names in the row that would be the header without a key, since the key may be mistyped. */
static bool refuse_key(SwtCsv *csv, const char *key, GError **error)
{
    g_autoptr(GString) hint = g_string_new(", separated by commas, semicolons or tabs");
    if (seek_any_header(csv, NULL, &(bool){false})) {
        g_string_printf(hint, "; line %zu has", csv->header.line);
        for (size_t column = 0; column < MIN(csv->header.count, LISTED_NAMES); column++)
            g_string_append_printf(hint, "%s '%s'", column ? "," : "", csv->header.cells[column]);
        g_string_append(hint, csv->header.count > LISTED_NAMES ? " and more" : "");
    }
    g_autofree char *wanted = key ? g_strdup_printf("a column '%s'", key) : g_strdup("names");
    return swt_fail(error, SWT_ERROR_INPUT, "%s: found no header with %s%s", csv->path, wanted,
                    g_strdelimit(hint->str, "\r\n", ' '));
}

static bool find_header(SwtCsv *csv, const char *key, const char *other_key, GError **error)
{
    bool is_too_wide = false;
    const char *rest = seek_any_header(csv, key, &is_too_wide);
    if (!rest && other_key)
        rest = seek_any_header(csv, other_key, &is_too_wide);
    if (!rest && is_too_wide)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are more than %d columns", csv->path,
                        SWT_CSV_MAX_COLUMNS);
    if (!rest)
        return refuse_key(csv, key, error);
    swt_text_drop(&csv->text, rest, csv->header.line);
    return true;
}

static bool take_names(SwtCsv *csv, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    csv->header.count = filled_width(&csv->header);
    for (char **name = csv->header.cells; name < csv->header.cells + csv->header.count; name++) {
        if (!**name)
            continue;
        if (!g_hash_table_add(seen, *name))
            return swt_fail(error, SWT_ERROR_INPUT, "%s: line %zu: two columns are named '%s'", csv->path,
                            csv->header.line, *name);
        g_ptr_array_add(csv->names, *name);
    }
    return true;
}

static bool repeats_header(const SwtCsvRecord *record, const SwtCsvRecord *header)
{
    for (size_t column = 0; column < header->count; column++)
        if (column == record->count || !swt_csv_same_name(record->cells[column], header->cells[column]))
            return false;
    return true;
}

/* Leaves the named columns. R and pandas write row labels under an empty first name. */
static bool fit_to_header(const SwtCsv *csv, SwtCsvRecord *record, GError **error)
{
    const SwtCsvRecord *header = &csv->header;
    if (record->count < header->count || filled_width(record) > header->count)
        return swt_fail(error, SWT_ERROR_INPUT, "the header has %zu cells, but this row has %zu",
                        header->count, record->count);
    for (size_t column = 0, kept = 0; csv->names->len < header->count && column < header->count; column++) {
        if (*header->cells[column]) {
            record->cells[kept++] = record->cells[column];
        } else if (column > 0 && *record->cells[column]) {
            return swt_fail(error, SWT_ERROR_INPUT, "column %zu has a value but no name", column + 1);
        }
    }
    return true;
}

bool swt_csv_visit(const SwtCsv *csv, size_t part, SwtCsvVisitor *visit, void *data, GError **error)
{
    const SwtLines *run = swt_text_run(&csv->text, part);
    g_auto(SwtCsvRecord) record = {
        .separator = csv->header.separator, .max_cells = SWT_CSV_MAX_COLUMNS, .line = run->lines_before};
    for (const char *next = run->start; next < run->end;) {
        next = swt_record_read(&record, next, run->end, error);
        if (next && (filled_width(&record) == 0 || repeats_header(&record, &csv->header)))
            continue;
        if (!next || !fit_to_header(csv, &record, error))
            return fail_in_line(csv, record.line, error);
        if (!visit(&(SwtCsvRow){csv, record.line, (const char *const *)record.cells}, data, error))
            return false;
    }
    return true;
}

typedef struct {
    const SwtCsv *csv;
    atomic_bool has_commas;       /* within cells; without any, the decimal mark does not matter */
    atomic_bool has_breaks;       /* perhaps within quotes, where no part may end */
    atomic_size_t points, commas; /* proofs */
} Survey;

static void survey_quotes(SwtSlice slice, void *data)
{
    Survey *survey = data;
    const SwtLines *run = swt_text_run(&survey->csv->text, slice.index);
    bool has_commas = survey->csv->header.separator != ',' && memchr(run->start, ',', run->end - run->start);
    for (const char *next = run->start; next < run->end && (next = memchr(next, '"', run->end - next));
         next++) {
        for (next++; *next && *next != '"' && *next != '\n' && *next != '\r'; next++)
            has_commas |= *next == ',';
        if (*next != '"')
            survey->has_breaks = has_commas = true;
    }
    if (has_commas)
        survey->has_commas = true;
}

typedef struct {
    size_t points, commas;
} Proofs;

static bool count_proofs(const SwtCsvRow *row, void *data, GError **error)
{
    (void)error;
    Proofs *proofs = data;
    for (size_t column = 0; column < row->csv->names->len; column++) {
        char mark = swt_number_proven_mark(row->cells[column]);
        proofs->points += mark == '.';
        proofs->commas += mark == ',';
    }
    return proofs->points + proofs->commas < ENOUGH_PROOFS;
}

static void survey_marks(SwtSlice slice, void *data)
{
    Survey *survey = data;
    Proofs proofs = {0};
    swt_csv_visit(survey->csv, slice.index, count_proofs, &proofs, NULL);
    survey->points += proofs.points;
    survey->commas += proofs.commas;
}

/* The decimal mark is the one that most numbers prove, among the first of each part. */
static void survey_rows(SwtCsv *csv)
{
    Survey survey = {.csv = csv};
    GArray *runs = csv->text.runs;
    swt_parallel(runs->len, 1, survey_quotes, &survey);
    if (survey.has_breaks) {
        *swt_text_run(&csv->text, 0) = swt_text_join(&csv->text, 0, runs->len);
        g_array_set_size(runs, 1);
    }
    if (survey.has_commas)
        swt_parallel(runs->len, 1, survey_marks, &survey);
    if (survey.points + survey.commas > 0)
        csv->decimal_mark = survey.commas > survey.points ? ',' : '.';
}

static SwtCsv *open_file(const char *path, const char *key, const char *other_key, size_t limit,
                         GError **error)
{
    g_autoptr(SwtCsv) csv = g_new(SwtCsv, 1);
    *csv = (SwtCsv){
        .path = g_strdup(path),
        .names = g_ptr_array_new(),
        .texts = g_string_chunk_new(1 << 16),
        .lines = g_array_new(false, false, sizeof(size_t)),
    };
    if (!swt_text_read(&csv->text, path, limit, error) || !find_header(csv, key, other_key, error) ||
        !take_names(csv, error))
        return NULL;
    survey_rows(csv);
    return g_steal_pointer(&csv);
}

SwtCsv *swt_csv_open(const char *path, const char *key, size_t limit, GError **error)
{
    return open_file(path, key, NULL, limit, error);
}

size_t swt_csv_part_count(const SwtCsv *csv)
{
    return csv->text.runs->len;
}

size_t swt_csv_most_rows(const SwtCsv *csv, size_t part)
{
    const SwtLines *run = swt_text_run(&csv->text, part);
    return MIN(run->line_count, (size_t)(run->end - run->start) / csv->header.count);
}

/* The cells lie in order in one piece of memory, which is copied whole. */
static bool keep_row(const SwtCsvRow *row, void *data, GError **error)
{
    (void)error;
    SwtCsv *csv = data;
    size_t width = csv->names->len;
    const char *first = row->cells[0], *last = row->cells[width - 1];
    char *copy = g_string_chunk_insert_len(csv->texts, first, last + strlen(last) - first),
         **cells = csv->cells + csv->lines->len * width;
    for (size_t column = 0; column < width; column++)
        cells[column] = copy + (row->cells[column] - first);
    g_array_append_val(csv->lines, row->line);
    return true;
}

SwtCsv *swt_csv_read(const char *path, const char *key, GError **error)
{
    return swt_csv_read_either(path, key, NULL, error);
}

SwtCsv *swt_csv_read_either(const char *path, const char *key, const char *other_key, GError **error)
{
    g_autoptr(SwtCsv) csv = open_file(path, key, other_key, SWT_CSV_MAX_BYTES, error);
    if (!csv)
        return NULL;
    size_t rows = 1;
    for (size_t part = 0; part < swt_csv_part_count(csv); part++)
        rows += swt_csv_most_rows(csv, part);
    csv->cells = swt_resize_array(NULL, rows * csv->names->len, sizeof *csv->cells);
    if (!csv->cells) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: out of memory", path);
        return NULL;
    }
    for (size_t part = 0; part < swt_csv_part_count(csv); part++)
        if (!swt_csv_visit(csv, part, keep_row, csv, error))
            return NULL;
    swt_text_clear(&csv->text);
    return g_steal_pointer(&csv);
}

void swt_csv_free(SwtCsv *csv)
{
    if (!csv)
        return;
    g_free(csv->path);
    swt_text_clear(&csv->text);
    swt_record_clear(&csv->header);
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

/* Puts the cell's place before an error. */
static bool locate(const SwtCsv *csv, size_t line, size_t column, GError **error)
{
    if (error)
        swt_blank_controls((*error)->message);
    g_prefix_error(error, "%s: line %zu, column '%s': ", csv->path, line, swt_csv_name(csv, column));
    return false;
}

bool swt_csv_number(const SwtCsv *csv, size_t row, size_t column, double *number, GError **error)
{
    return swt_number_read(swt_csv_cell(csv, row, column), csv->decimal_mark, number, error) ||
           locate(csv, swt_csv_line(csv, row), column, error);
}

bool swt_csv_row_number(const SwtCsvRow *row, size_t column, double *number, GError **error)
{
    return swt_number_read(row->cells[column], row->csv->decimal_mark, number, error) ||
           locate(row->csv, row->line, column, error);
}

bool swt_csv_fail_at(const SwtCsv *csv, size_t line, size_t column, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SWT_ERROR, SWT_ERROR_INPUT, format, arguments));
    va_end(arguments);
    return locate(csv, line, column, error);
}
