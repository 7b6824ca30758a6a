#include "kernels/apriori/baskets.h"

#include "io/lines.h"
#include "io/record.h"
#include "kernels/apriori/basket_reader.h"

enum { QUICK_DIGITS = 6, QUICK_NUMBERS = 1000000, SAMPLE_BYTES = 1 << 20 };

/* A file with a basket on each line. */
typedef struct {
    SwtBasketSource source; /* first, so that its functions find the file */
    const char *path;
    const SwtText *text;
    char separator;
} File;

static uint32_t find_word(SwtBasketReader *reader, const char *start, const char *end)
{
    char name[SWT_ITEM_NAME_BYTES + 2];
    size_t length = MIN(end - start, SWT_ITEM_NAME_BYTES + 1);
    memcpy(name, start, length);
    name[length] = '\0';
    return swt_basket_find_item(reader, name);
}

/* Takes the word at `text`, and returns its end. `by_number` has the items, plus 1, whose names are small
 * numbers. */
static inline const char *take_word(SwtBasketReader *reader, uint32_t *by_number, const char *text)
{
    const char *end = text;
    uint32_t number = 0;
    for (; (unsigned char)(*end - '0') < 10; end++)
        number = 10 * number + (*end - '0');
    if ((unsigned char)*end <= ' ' && end - text <= QUICK_DIGITS && (*text != '0' || end - text == 1)) {
        if (!by_number[number])
            by_number[number] = find_word(reader, text, end);
        swt_basket_add_item(reader, by_number[number]);
        return end;
    }
    const char *closing = *text == '"' ? text + 1 + strcspn(text + 1, "\"\r\n") : text;
    if (*closing == '"') {
        if (closing > text + 1)
            swt_basket_add_item(reader, find_word(reader, text + 1, closing));
        return closing + 1;
    }
    while ((unsigned char)*end > ' ')
        end++;
    swt_basket_add_item(reader, find_word(reader, text, end));
    return end;
}

static void read_words(SwtBasketReader *reader, SwtLines lines)
{
    g_autofree uint32_t *by_number = g_new0(uint32_t, QUICK_NUMBERS);
    for (const char *text = lines.start; text < lines.end && !reader->error; text = swt_next_line(text)) {
        reader->line++;
        while (*text && *text != '\n' && *text != '\r') {
            if ((unsigned char)*text > ' ')
                text = take_word(reader, by_number, text);
            else
                text++;
        }
        swt_basket_end(reader);
    }
}

/* A basket is one line, so a stray quote cannot swallow the baskets below it. */
static void read_cells(SwtBasketReader *reader, SwtLines lines, char separator)
{
    g_auto(SwtRecord) record = {.separator = separator, .max_cells = SIZE_MAX};
    for (const char *text = lines.start; text < lines.end && !reader->error;) {
        reader->line++;
        text = swt_record_read(&record, text, swt_next_line(text), &reader->error);
        if (!text)
            return;
        for (size_t index = 0; index < record.count; index++)
            if (*record.cells[index])
                swt_basket_add_item(reader, swt_basket_find_item(reader, record.cells[index]));
        swt_basket_end(reader);
    }
}

/* Counts the lines in which `mark` stands outside quotes. */
static size_t count_lines_with(SwtLines sample, char mark)
{
    if (!memchr(sample.start, mark, sample.end - sample.start))
        return 0;
    size_t count = 0;
    for (const char *next = sample.start; next < sample.end; next = swt_next_line(next)) {
        for (bool is_quoted = false; *next && *next != '\n' && *next != '\r' && (is_quoted || *next != mark);
             next++)
            is_quoted ^= *next == '"';
        count += *next == mark;
    }
    return count;
}

/* The mark that most of the first lines have. Tabs between nothing but numbers are white space like any
 * other. */
static bool find_separator(SwtLines text, const char *path, char *separator, GError **error)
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
    return !rival ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: either '%c' or '%c' may separate items; give separator",
                    path, *separator, rival);
}

/* Whether no item of the basket is in another. */
static bool stands_alone(const SwtBaskets *baskets, size_t basket)
{
    for (size_t index = baskets->starts[basket]; index < baskets->starts[basket + 1]; index++)
        if (baskets->supports[baskets->items[index]] > 1)
            return false;
    return true;
}

/* Files of baskets have no header, so one can only be suspected: items at the top that never come again, in a
 * file that is not all numbers and whose other baskets nearly all share an item. */
static bool check_heading(const SwtBasketReader *reader, const char *path, GError **error)
{
    const SwtBaskets *baskets = &reader->baskets;
    size_t rows = 0, others = 0;
    while (rows < SWT_HEADING_ROWS && reader->first_lines[rows] && stands_alone(baskets, rows))
        rows++;
    bool has_word = false;
    for (guint item = 0; rows > 0 && item < baskets->names->len; item++) {
        const char *name = baskets->names->pdata[item];
        has_word |= name[strspn(name, "0123456789")] != '\0';
    }
    for (size_t basket = rows; has_word && basket < baskets->count; basket++)
        others += stands_alone(baskets, basket);
    if (!has_word || baskets->count - rows < 5 || 100 * others > baskets->count)
        return true;
    size_t line = reader->first_lines[rows - 1];
    return swt_fail(error, SWT_ERROR_INPUT,
                    "%s: line %zu looks like a heading, since none of its items comes again; give skip-lines "
                    "as %zu to leave it out or as 0 to keep it, or, where each row holds one item of a "
                    "basket, give basket-column and item-column",
                    path, line, line);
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
    if (file->separator == ' ')
        read_words(reader, lines);
    else
        read_cells(reader, lines, file->separator);
    g_prefix_error(&reader->error, "%s: line %zu: ", file->path, reader->line);
}

static bool read_file(SwtBasketReader *reader, const char *path, const SwtBasketFormat *format,
                      GError **error)
{
    g_auto(SwtText) text = {0};
    if (!swt_text_read(&text, path, SWT_BASKETS_MAX_BYTES, error))
        return false;
    const char *rest = swt_text_run(&text, 0)->start;
    long skipped = 0;
    for (; skipped < format->skip_lines && *rest; skipped++)
        rest = swt_next_line(rest);
    if (strncmp(rest, "```", strlen("```")) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: line %ld is a Markdown fence; remove it and its partner",
                        path, skipped + 1);
    swt_text_drop(&text, rest, skipped);
    File file = {{text.runs->len, measure_lines, read_lines}, path, &text, format->separator};
    return (file.separator ||
            find_separator(swt_text_join(&text, 0, text.runs->len), path, &file.separator, error)) &&
           swt_basket_reader_run(reader, &file.source, format->letter_case, error);
}

bool swt_baskets_read(const char *path, const SwtBasketFormat *format, SwtBaskets *baskets, GError **error)
{
    g_auto(SwtBasketReader) reader = {0};
    if (!(format->item_column ? swt_basket_table_read : read_file)(&reader, path, format, error))
        return false;
    if (!reader.baskets.count)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are no transactions", path);
    reader.baskets.supports = g_new(uint32_t, reader.tallies->len);
    for (guint item = 0; item < reader.tallies->len; item++)
        reader.baskets.supports[item] = g_array_index(reader.tallies, SwtItemTally, item).support;
    if (!format->item_column && format->skip_lines < 0 && !check_heading(&reader, path, error))
        return false;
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
