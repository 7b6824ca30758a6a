#include "kernels/apriori/basket_form.h"

#include "base/csv_text.h"

enum { SAMPLE_BYTES = 1 << 20, SAMPLE_ROWS = 1000 };

typedef struct {
    GStrv cells;
    size_t width, filled, line;
    const char *start;
} Row;

/* The first rows that are not empty. */
typedef struct {
    Row rows[SAMPLE_ROWS];
    size_t count;
} Sample;

#define EACH_ROW(row, sample, first) \
    for (const Row *(row) = (sample)->rows + (first); (row) < (sample)->rows + (sample)->count; (row)++)

bool swt_basket_is_comment(const char *line)
{
    const char *rest = line + strspn(line, "#%/");
    return rest > line + (*line == '/') && (rest > line + 1 || (unsigned char)*rest <= ' ');
}

const char *swt_basket_row_read(SwtCsvRecord *record, const char *text, GError **error)
{
    const char *next = swt_next_line(text);
    if (record->separator != ' ')
        return swt_record_read(record, text, next, error);
    g_autofree char *spaced = g_strdelimit(g_strndup(text, next - text), "\t", ' ');
    if (!swt_record_read(record, spaced, spaced + (next - text), error))
        return NULL;
    size_t kept = 0;
    for (size_t index = 0; index < record->count; index++)
        if (*record->cells[index])
            record->cells[kept++] = record->cells[index];
    record->count = kept;
    return next;
}

int swt_basket_flag(const char *cell)
{
    char *end = NULL;
    double number = g_ascii_strtod(cell, &end);
    if (g_ascii_isdigit(*cell) && !*end)
        return number == 0 ? 0 : number == 1 ? 1 : -1;
    return swt_csv_is_missing(cell) ? 0 : g_ascii_strcasecmp(cell, "x") == 0 ? 1 : swt_csv_truth(cell);
}

/* Counts the lines in which `mark` stands outside quotes. */
static size_t count_lines_with(SwtLines sample, char mark)
{
    if (!memchr(sample.start, mark, sample.end - sample.start))
        return 0;
    size_t count = 0;
    for (const char *next = sample.start; next < sample.end; next = swt_next_line(next)) {
        if (swt_basket_is_comment(next))
            continue;
        for (bool is_quoted = false; *next && *next != '\n' && *next != '\r' && (is_quoted || *next != mark);
             next++)
            is_quoted ^= *next == '"';
        count += *next == mark;
    }
    return count;
}

/* The mark that most of the first lines have. Tabs between nothing but numbers are white space like any
 * other. */
static bool find_separator(SwtLines text, char *separator, GError **error)
{
    if (text.end - text.start > SAMPLE_BYTES)
        text.end = swt_next_line(text.start + SAMPLE_BYTES);
    size_t most = 0;
    char rival = 0;
    *separator = ' ';
    for (const char *mark = "\t;|,"; *mark; mark++) {
        size_t count = count_lines_with(text, *mark);
        if (count > most)
            most = count, *separator = *mark, rival = 0;
        else if (count && count == most && *separator != '\t')
            rival = *mark;
    }
    if (*separator == '\t' && !text.start[strspn(text.start, "0123456789 \t\r\n")])
        *separator = ' ';
    else if (most && 10 * most < count_lines_with(text, ' '))
        rival = ' ';
    return !rival || swt_fail(error, SWT_ERROR_INPUT,
                              "either '%c' or '%c' may separate items; give separator", *separator, rival);
}

static void take_sample(Sample *sample, SwtLines text, char separator)
{
    g_auto(SwtCsvRecord) record = {.separator = separator, .max_cells = SIZE_MAX, .line = text.lines_before};
    for (const char *line = text.start;
         *line && sample->count < SAMPLE_ROWS && (line - text.start < SAMPLE_BYTES || sample->count < 10);
         line = swt_next_line(line)) {
        bool is_read = swt_basket_row_read(&record, line, NULL);
        if (swt_basket_is_comment(line))
            continue;
        size_t width = is_read ? record.count : 1; /* the reader reports it, unless this explains it */
        Row row = {g_new0(char *, width + 1), width, .line = record.line, .start = line};
        for (size_t index = 0; index < row.width; index++) {
            row.cells[index] = g_strdup(is_read ? record.cells[index] : "\"");
            row.filled += *row.cells[index] != '\0';
        }
        if (row.filled)
            sample->rows[sample->count++] = row;
        else
            g_strfreev(row.cells);
    }
}

static void drop_through(SwtText *text, const Row *row)
{
    swt_text_drop(text, swt_next_line(row->start), row->line);
}

static bool refuse(const Row *row, const char *cause, GError **error)
{
    return swt_fail(error, SWT_ERROR_INPUT, "line %zu: %s; or give form as baskets if every cell is an item",
                    row->line, cause);
}

/* As Python, R, SQL and JSON write lists and sets. */
static bool check_brackets(const Sample *sample, GError **error)
{
    g_autoptr(GRegex) list = g_regex_new(
        "(^|[,;\t|] ?|^\\w*\\d )\"?(\\w*\\([\"'{]|[[{(]).*[]})][\"\\s,;]*$|^\\s*[][][\\s,]*$", 0, 0, NULL);
    size_t count = 0;
    const Row *first = NULL;
    EACH_ROW(row, sample, 0)
    {
        bool is_list =
            g_regex_match_full(list, row->start, swt_line_end(row->start) - row->start, 0, 0, NULL, NULL);
        count += is_list;
        first = first ?: is_list ? row : NULL;
    }
    return !first || (2 * count <= sample->count && !g_str_equal(sample->rows->cells[0], "[")) ||
           refuse(first, "the items are a list in brackets; save each in a cell of its own", error);
}

/* A number such as 0 that no other item ever follows. */
static bool check_padding(const Sample *sample, GError **error)
{
    static const char *const numbers[] = {"0", "0.0", "-1", "-1.0"};
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++) {
        const Row *padded = NULL;
        bool is_only_last = true, has_items = false;
        EACH_ROW(row, sample, 0)
        for (size_t column = 0; column + 1 < row->width; column++) {
            const char *next = row->cells[column + 1];
            bool pads = g_str_equal(next, numbers[index]);
            is_only_last &= pads || !g_str_equal(row->cells[column], numbers[index]) ||
                            (column == 0 && row == sample->rows);
            has_items |= row > sample->rows && swt_basket_flag(next) < 0;
            padded = padded ?: pads ? row : NULL;
        }
        if (padded && is_only_last && has_items)
            return refuse(padded, "short rows seem padded with 0 or -1; leave those cells empty", error);
    }
    return true;
}

/* Whether its cells, but perhaps the first, are flags; or else counts among zeros, or mostly flags that are
 * no letters. */
static bool holds_flags(const Row *row, bool *has_repeat)
{
    size_t flags = 0, letters = 0, zeros = 0, others = 0, words = 0;
    bool repeats = false;
    for (size_t column = 0; column < row->width; column++) {
        const char *cell = row->cells[column];
        int flag = swt_basket_flag(cell);
        others += flag < 0 && column > 0;
        words += flag < 0 && column > 0 && !g_ascii_isdigit(*cell);
        if (flag < 0 || swt_csv_is_missing(cell))
            continue;
        flags++;
        letters += g_ascii_isalpha(*cell) && !cell[1];
        zeros += flag == 0;
        for (size_t earlier = column - MIN(column, 2); earlier < column; earlier++)
            repeats |= g_str_equal(cell, row->cells[earlier]);
    }
    bool holds = words ? flags - letters > others : others ? zeros > 1 : flags > 0;
    *has_repeat |= holds && repeats;
    return holds;
}

static bool has_distinct_first_cells(const Sample *sample, size_t first)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_other = false;
    EACH_ROW(row, sample, first)
    {
        if (!g_hash_table_add(seen, row->cells[0]))
            return false;
        has_other |= swt_basket_flag(row->cells[0]) < 0;
    }
    return has_other;
}

/* A basket may hold items named 1 or y, but it repeats none, and has no header of longer words. */
static bool find_one_hot(SwtBasketForm *form, const Sample *sample, SwtText *text, GError **error)
{
    size_t width = sample->rows[sample->count / 2].width, flagged = 0;
    const Row *header = NULL;
    bool has_repeat = false, has_word = false;
    EACH_ROW(row, sample, 0)
    {
        bool has_flags = row->width == width && holds_flags(row, &has_repeat);
        if (!header && !flagged && !has_flags && row->width == width && row->filled > 1)
            header = row;
        flagged += has_flags;
    }
    if (header) {
        const char *name = header->cells[width - 1];
        has_word = !g_ascii_isdigit(*name) && strlen(name) > 1;
    }
    size_t first = header ? header - sample->rows + 1 : 0;
    if (width < 2 || 2 * flagged <= sample->count - first ||
        !(has_repeat || (has_word && flagged == sample->count - first)))
        return true;
    if (!header)
        return refuse(sample->rows,
                      "a table of flags, such as 0 and 1, needs a header that names each column", error);
    form->columns = g_strdupv(header->cells);
    form->first_cell = !*header->cells[0] || has_distinct_first_cells(sample, first);
    drop_through(text, header);
    return true;
}

/* The number that ends the cell, or -1. It must follow the same text as that which ends `model`. */
static long serial_number(const char *cell, const char *model)
{
    size_t stem = strcspn(model, "0123456789");
    guint64 number = 0;
    return strncmp(cell, model, stem) == 0 &&
                   g_ascii_string_to_unsigned(cell + stem, 10, 0, G_MAXINT64 - 1, &number, NULL)
               ? (long)number
               : -1;
}

/* Whether a cell from that row and column on has a serial number like `model`. */
static bool has_same_kind(const Sample *sample, size_t first_row, size_t first_column, const char *model)
{
    EACH_ROW(row, sample, first_row)
    for (size_t column = first_column; column < row->width; column++)
        if (serial_number(row->cells[column], model) >= 0)
            return true;
    return false;
}

/* 0,1,2 as from pandas, V1,V2,V3 as from R, or Item 1,Item 2; perhaps behind a column of labels. Items may be
 * numbered like that too. */
static bool find_numbered_header(SwtBasketForm *form, const Sample *sample, SwtText *text, size_t *first,
                                 GError **error)
{
    const Row *header = sample->rows;
    size_t start = !*header->cells[0];
    if (header->width < start + 2 || sample->count < 2)
        return true;
    const char *model = header->cells[start];
    long base = serial_number(model, model);
    bool is_header = base == 0 || base == 1;
    for (size_t column = start; column < header->width; column++)
        is_header = is_header && serial_number(header->cells[column], model) == base + (long)(column - start);
    EACH_ROW(row, sample, 1)
    is_header &= row->width <= header->width;
    if (!is_header)
        return true;
    if (!start && has_same_kind(sample, 1, 0, model))
        return !form->is_table || form->separator == ' ' || !g_str_equal(model, "0") ||
               swt_fail(error, SWT_ERROR_INPUT,
                        "line %zu may number the columns or be a basket; give skip-lines as %zu to leave it "
                        "out or "
                        "as 0 to keep it",
                        header->line, header->line);
    form->first_cell = start;
    *first = 1;
    drop_through(text, header);
    return true;
}

/* Numbers that never fall, beside items of another kind; numbers that rise by 1 in many rows; or the number
 * of the row's items. The first row may be a header. */
static bool check_first_column(const Sample *sample, size_t first, GError **error)
{
    if (sample->count < first + 3)
        return true;
    const Row *top = sample->rows + first + (sample->count > first + 3);
    const char *model = top->cells[0];
    size_t rises = 0, steps = 0, counts = 0, rows = sample->rows + sample->count - top, longest = 0;
    long last = -1;
    for (const Row *row = top; row < top + rows; row++) {
        long number = serial_number(row->cells[0], model);
        if (number < 0)
            return true;
        rises = number < last ? 0 : rises + (number > last && (rises || row == top));
        steps += row == top || number == last + 1;
        counts += number == (long)row->filled - 1;
        longest = MAX(longest, row->filled);
        last = number;
    }
    bool is_only_kind = !has_same_kind(sample, top - sample->rows, 1, model);
    if (longest < 2 ||
        !((is_only_kind && (rises >= 3 || counts == rows)) || (rows >= 10 && MAX(steps, counts) == rows)))
        return true;
    return refuse(top,
                  "the first column seems to number the baskets or count their items; remove it, or for a "
                  "row for each item give basket-column and item-column",
                  error);
}

static bool judge(SwtBasketForm *form, const Sample *sample, SwtText *text, bool may_have_heading,
                  GError **error)
{
    form->is_table = sample->count > 1;
    EACH_ROW(row, sample, 1)
    form->is_table &= row->width == sample->rows->width;
    if (!check_brackets(sample, error) || (form->is_table && !check_padding(sample, error)) ||
        !find_one_hot(form, sample, text, error))
        return false;
    size_t first = 0;
    return form->columns || ((!may_have_heading || find_numbered_header(form, sample, text, &first, error)) &&
                             (form->first_cell || check_first_column(sample, first, error)));
}

bool swt_basket_form_find(SwtBasketForm *form, SwtText *text, const SwtBasketFormat *format, GError **error)
{
    const char *rest = swt_text_run(text, 0)->start;
    long skipped = 0;
    for (; *rest && (skipped < format->skip_lines || (!format->is_literal && swt_basket_is_comment(rest)));
         skipped++)
        rest = swt_next_line(rest);
    if (strncmp(rest, "```", strlen("```")) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "line %ld is a Markdown fence; remove it and its partner",
                        skipped + 1);
    swt_text_drop(text, rest, skipped);
    SwtLines lines = swt_text_join(text, 0, text->runs->len);
    *form = (SwtBasketForm){.separator = format->separator};
    if (!form->separator && !find_separator(lines, &form->separator, error))
        return false;
    if (format->is_literal)
        return true;
    g_autofree Sample *sample = g_new0(Sample, 1);
    take_sample(sample, lines, form->separator);
    bool is_sound = !sample->count || judge(form, sample, text, format->skip_lines < 0, error);
    EACH_ROW(row, sample, 0)
    g_strfreev(row->cells);
    return is_sound;
}
