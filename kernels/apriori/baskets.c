#include "kernels/apriori/baskets.h"

#include "base/csv_text.h"
#include "kernels/apriori/basket_form.h"
#include "kernels/apriori/basket_reader.h"

/* A file with a basket on each line. */
typedef struct {
    SwtBasketSource source; /* first, so that its functions find the file */
    const char *path;
    const SwtText *text;
    SwtBasketForm form;
    bool has_comments;
} File;

static bool fail_in(const char *path, GError **error)
{
    g_prefix_error(error, "%s: ", path);
    return false;
}

static uint32_t find_word(SwtBasketReader *reader, const char *start, const char *end)
{
    char name[SWT_ITEM_NAME_BYTES + 2];
    size_t length = MIN(end - start, SWT_ITEM_NAME_BYTES + 1);
    memcpy(name, start, length);
    name[length] = '\0';
    return swt_basket_find_item(reader, name);
}

/* Takes the word at `text`, and returns its end. */
static const char *take_word(SwtBasketReader *reader, const char *text)
{
    const char *closing = *text == '"' ? text + 1 + strcspn(text + 1, "\"\r\n") : text;
    if (*closing == '"') {
        if (closing > text + 1)
            swt_basket_add_item(reader, find_word(reader, text + 1, closing));
        return closing + 1;
    }
    const char *end = text;
    while ((unsigned char)*end > ' ')
        end++;
    swt_basket_add_item(reader, find_word(reader, text, end));
    return end;
}

static void read_words(SwtBasketReader *reader, SwtLines lines, bool has_comments)
{
    for (const char *text = lines.start; text < lines.end && !reader->error; text = swt_next_line(text)) {
        reader->line++;
        if (has_comments && *text < '0' && swt_basket_is_comment(text))
            continue;
        while (*text && *text != '\n' && *text != '\r') {
            if ((unsigned char)*text > ' ')
                text = take_word(reader, text);
            else
                text++;
        }
        swt_basket_end(reader);
    }
}

static void take_flags(SwtBasketReader *reader, const SwtCsvRecord *record, const SwtBasketForm *form)
{
    bool is_empty = !form->first_cell || !record->count || swt_csv_is_missing(record->cells[0]);
    char **name = form->columns + form->first_cell;
    for (size_t index = form->first_cell; index < record->count && !reader->error; index++, name += !!*name) {
        const char *cell = record->cells[index];
        int flag = swt_basket_flag(cell);
        is_empty = is_empty && swt_csv_is_missing(cell);
        if (flag && !(*name && **name))
            g_set_error(&reader->error, SWT_ERROR, SWT_ERROR_INPUT, "column %zu has a value but no name",
                        index + 1);
        else if (flag < 0)
            g_set_error(
                &reader->error, SWT_ERROR, SWT_ERROR_INPUT,
                "column '%s' has '%.40s', but a table with a column for each item holds only 0 and 1, or "
                "true and false",
                *name, cell);
        else if (flag)
            swt_basket_add_item(reader, swt_basket_find_item(reader, *name));
    }
    if (!is_empty)
        reader->baskets.starts[++reader->baskets.count] = reader->item_count;
}

/* A basket is one line, so a stray quote cannot swallow the baskets below it. */
static void read_cells(SwtBasketReader *reader, SwtLines lines, const File *file)
{
    const SwtBasketForm *form = &file->form;
    g_auto(SwtCsvRecord) record = {.separator = form->separator, .max_cells = SIZE_MAX};
    for (const char *text = lines.start; text < lines.end && !reader->error; text = swt_next_line(text)) {
        reader->line++;
        if ((file->has_comments && swt_basket_is_comment(text)) ||
            !swt_basket_row_read(&record, text, &reader->error))
            continue;
        if (form->columns) {
            take_flags(reader, &record, form);
            continue;
        }
        for (size_t index = form->first_cell; index < record.count; index++)
            if (*record.cells[index])
                swt_basket_add_item(reader, swt_basket_find_item(reader, record.cells[index]));
        swt_basket_end(reader);
    }
}

static void measure_lines(const SwtBasketSource *source, size_t first, size_t last, size_t *most_baskets,
                          size_t *most_items)
{
    SwtLines lines = swt_text_join(((const File *)source)->text, first, last);
    *most_items = (lines.end - lines.start + 1) / 2;
    *most_baskets = MIN(lines.line_count, *most_items);
}

static void read_lines(const SwtBasketSource *source, size_t first, size_t last, SwtBasketReader *reader)
{
    const File *file = (const File *)source;
    SwtLines lines = swt_text_join(file->text, first, last);
    reader->line = lines.lines_before;
    reader->is_table = file->form.is_table && !file->form.columns;
    if (file->form.separator == ' ' && !file->form.columns)
        read_words(reader, lines, file->has_comments);
    else
        read_cells(reader, lines, file);
    g_prefix_error(&reader->error, "%s: line %zu: ", file->path, reader->line);
}

static bool read_file(SwtBasketReader *reader, const char *path, SwtBasketFormat *format, GError **error)
{
    g_auto(SwtText) text = {0};
    if (!swt_text_read(&text, path, SWT_BASKETS_MAX_BYTES, error))
        return false;
    File file = {{0, measure_lines, read_lines}, path, &text, .has_comments = !format->is_literal};
    if (!swt_basket_form_find(&file.form, &text, format, error))
        return fail_in(path, error);
    g_auto(GStrv) columns = file.form.columns;
    format->is_literal |= columns != NULL; /* a header's names need no checks */
    file.source.run_count = text.runs->len;
    return swt_basket_reader_run(reader, &file.source, format->letter_case, error);
}

bool swt_baskets_read(const char *path, const SwtBasketFormat *wanted, SwtBaskets *baskets, GError **error)
{
    g_auto(SwtBasketReader) reader = {0};
    SwtBasketFormat format = *wanted;
    if (format.item_column ? !swt_basket_table_read(&reader, path, &format, error)
                           : !read_file(&reader, path, &format, error))
        return false;
    if (!reader.item_count)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are no transactions", path);
    reader.baskets.supports = g_new(uint32_t, reader.tallies->len);
    for (guint item = 0; item < reader.tallies->len; item++)
        reader.baskets.supports[item] = g_array_index(reader.tallies, SwtItemTally, item).support;
    if (!swt_basket_check_items(&reader, &format, error))
        return fail_in(path, error);
    *baskets = reader.baskets;
    reader.baskets = (SwtBaskets){0};
    return true;
}

void swt_baskets_clear(SwtBaskets *baskets)
{
    g_free(baskets->starts);
    g_free(baskets->items);
    g_free(baskets->supports);
    g_clear_pointer(&baskets->names, g_ptr_array_unref);
}
