#include "kernels/apriori/baskets.h"

#include "io/csv.h"
#include "io/file.h"

#include <csv.h>

enum {
    MAX_NAME_BYTES = 4096,
    QUICK_DIGITS = 6,
    QUICK_NUMBERS = 1000000,
    SAMPLE_BYTES = 1 << 20,
    MAX_HEADING_ROWS = 32
};

typedef struct {
    uint32_t support, last_basket; /* baskets count from 1 here */
} Tally;

typedef struct {
    const SwtBasketFormat *format;
    SwtBaskets *baskets;
    GHashTable *by_name, *by_folded_name; /* an item, plus 1 */
    uint32_t *by_number;                  /* the same, for names that are small numbers */
    GArray *tallies;
    size_t item_count, item_capacity, basket_capacity;
    size_t line;
    GArray *first_lines; /* size_t: where the first baskets end */
    GError *error;
} Reader;

/* Names are compared in Unicode's compatibility form, in which a no-break space is a space. */
static uint32_t add_name(Reader *reader, const char *name)
{
    GPtrArray *names = reader->baskets->names;
    SwtLetterCase letter_case = reader->format->letter_case;
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    char *key = letter_case == SWT_CASE_KEEP ? g_strdup(plain) : g_utf8_casefold(plain, -1);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_folded_name, key));
    if (!found) {
        g_ptr_array_add(names, g_strdup(name));
        g_array_set_size(reader->tallies, names->len);
        found = names->len;
    } else if (letter_case == SWT_CASE_UNSAID) {
        g_autofree char *earlier = g_utf8_normalize(names->pdata[found - 1], -1, G_NORMALIZE_NFKC);
        if (!g_str_equal(plain, earlier))
            g_set_error(&reader->error, SWT_ERROR, SWT_ERROR_INPUT,
                        "'%s' and '%s' differ only in letter case; give letter-case as ignore or keep", plain,
                        earlier);
    }
    g_hash_table_insert(reader->by_folded_name, key, GUINT_TO_POINTER(found));
    g_hash_table_insert(reader->by_name, g_strdup(name), GUINT_TO_POINTER(found));
    return found;
}

/* The item of that name, plus 1; or 0 after a failure. */
static uint32_t find_name(Reader *reader, const char *text, size_t length)
{
    if (reader->error)
        return 0;
    if (length > MAX_NAME_BYTES)
        return swt_fail(&reader->error, SWT_ERROR_INPUT, "an item's name is longer than %d bytes",
                        MAX_NAME_BYTES);
    char name[MAX_NAME_BYTES + 1];
    memcpy(name, text, length);
    name[length] = '\0';
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_name, name)) ?: add_name(reader, name);
}

static inline void add_item(Reader *reader, uint32_t found)
{
    if (!found)
        return;
    SwtBaskets *baskets = reader->baskets;
    Tally *tally = &g_array_index(reader->tallies, Tally, found - 1);
    if (tally->last_basket == baskets->count + 1)
        return;
    *tally = (Tally){tally->support + 1, baskets->count + 1};
    if (reader->item_count == reader->item_capacity) {
        reader->item_capacity = 2 * reader->item_capacity + 1024;
        baskets->items = g_renew(uint32_t, baskets->items, reader->item_capacity);
    }
    baskets->items[reader->item_count++] = found - 1;
}

static void end_basket(Reader *reader)
{
    SwtBaskets *baskets = reader->baskets;
    if (reader->item_count == baskets->starts[baskets->count])
        return;
    if (baskets->count < MAX_HEADING_ROWS)
        g_array_append_val(reader->first_lines, reader->line);
    if (++baskets->count == reader->basket_capacity) {
        reader->basket_capacity *= 2;
        baskets->starts = g_renew(uint32_t, baskets->starts, reader->basket_capacity);
    }
    baskets->starts[baskets->count] = reader->item_count;
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    text += *text == '\r';
    return text + (*text == '\n');
}

/* Takes the word at `text`, and returns its end. */
static inline const char *take_word(Reader *reader, const char *text)
{
    const char *end = text;
    uint32_t number = 0;
    for (; (unsigned char)(*end - '0') < 10; end++)
        number = 10 * number + (*end - '0');
    if ((unsigned char)*end <= ' ' && end - text <= QUICK_DIGITS && (*text != '0' || end - text == 1)) {
        if (!reader->by_number[number])
            reader->by_number[number] = find_name(reader, text, end - text);
        add_item(reader, reader->by_number[number]);
        return end;
    }
    const char *closing = *text == '"' ? text + 1 + strcspn(text + 1, "\"\r\n") : text;
    if (*closing == '"') {
        if (closing > text + 1)
            add_item(reader, find_name(reader, text + 1, closing - text - 1));
        return closing + 1;
    }
    while ((unsigned char)*end > ' ')
        end++;
    add_item(reader, find_name(reader, text, end - text));
    return end;
}

static void read_words(Reader *reader, const char *text)
{
    while (*text && !reader->error) {
        reader->line++;
        while (*text && *text != '\n' && *text != '\r') {
            if ((unsigned char)*text > ' ')
                text = take_word(reader, text);
            else
                text++;
        }
        end_basket(reader);
        text = next_line(text);
    }
}

static void take_cell(void *data, size_t length, void *reader)
{
    const char *start = length ? data : "", *end = start + length;
    while (start < end && g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (start < end && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    if (start < end)
        add_item(reader, find_name(reader, start, end - start));
}

/* A basket is one line, so a stray quote cannot swallow the baskets below it. */
static void read_cells(Reader *reader, const char *text, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    for (; *text && !reader->error; text = next_line(text)) {
        reader->line++;
        csv_parse(&parser, text, strcspn(text, "\r\n"), take_cell, NULL, reader);
        csv_parse(&parser, "\n", 1, take_cell, NULL, reader);
        end_basket(reader);
        if ((parser.quoted || csv_error(&parser)) && !reader->error)
            g_set_error_literal(&reader->error, SWT_ERROR, SWT_ERROR_INPUT,
                                csv_error(&parser) ? csv_strerror(csv_error(&parser))
                                                   : "a quote is not closed");
    }
    csv_free(&parser);
}

/* Counts the lines at the start of `text` in which `mark` stands outside quotes. */
static size_t count_lines_with(const char *text, char mark)
{
    size_t count = 0;
    for (const char *line = text; *line && line - text < SAMPLE_BYTES; line = next_line(line)) {
        bool is_quoted = false;
        const char *next = line;
        for (; *next && *next != '\n' && *next != '\r' && (is_quoted || *next != mark); next++)
            is_quoted ^= *next == '"';
        count += *next == mark;
    }
    return count;
}

/* The mark that most lines have. Tabs between nothing but numbers are white space like any other. */
static bool find_separator(const char *text, char *separator, GError **error)
{
    *separator = ' ';
    if (!text[strspn(text, "0123456789 \t\r\n")])
        return true;
    size_t most = 0;
    char rival = 0;
    for (const char *mark = "\t;|,"; *mark; mark++) {
        size_t count = count_lines_with(text, *mark);
        if (count > most)
            most = count, *separator = *mark, rival = 0;
        else if (count && count == most && *separator != '\t')
            rival = *mark;
    }
    if (10 * most < count_lines_with(text, ' ') && most)
        rival = ' ';
    return !rival || swt_fail(error, SWT_ERROR_INPUT,
                              "either '%c' or '%c' may separate items; give separator", *separator, rival);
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
static bool check_heading(const Reader *reader, const char *path, GError **error)
{
    const SwtBaskets *baskets = reader->baskets;
    size_t rows = 0, others = 0;
    while (rows < reader->first_lines->len && stands_alone(baskets, rows))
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
    size_t line = g_array_index(reader->first_lines, size_t, rows - 1);
    return swt_fail(error, SWT_ERROR_INPUT,
                    "%s: line %zu looks like a heading, since none of its items comes again; give skip-lines "
                    "as %zu to leave it out or as 0 to keep it, or, where each row holds one item of a "
                    "basket, give basket-column and item-column",
                    path, line, line);
}

static bool read_lines(Reader *reader, const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *contents = swt_file_read_all(path, SWT_BASKETS_MAX_BYTES, &length, error);
    const char *text = contents, *end = NULL;
    if (!text)
        return false;
    if (!g_utf8_validate_len(text, length, &end))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: byte %td is not UTF-8 text; save the file as UTF-8",
                        path, end - text + 1);
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    for (; (long)reader->line < reader->format->skip_lines && *text; reader->line++)
        text = next_line(text);
    char separator = reader->format->separator;
    if (!separator && !find_separator(text, &separator, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (separator == ' ')
        read_words(reader, text);
    else
        read_cells(reader, text, separator);
    return true;
}

/* A basket's rows may lie anywhere in the table, so they are chained before they are taken. */
static bool read_table(Reader *reader, const char *path, GError **error)
{
    const SwtBasketFormat *format = reader->format;
    g_autoptr(SwtCsv) csv = swt_csv_read(path, format->item_column, error);
    if (!csv)
        return false;
    size_t item_column = swt_csv_column(csv, format->item_column), rows = swt_csv_row_count(csv),
           basket_column = swt_csv_column(csv, format->basket_column);
    if (basket_column == SWT_CSV_NO_COLUMN)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there is no column '%s'", path, format->basket_column);
    g_autoptr(GHashTable) last_rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) first_rows = g_array_new(false, false, sizeof(size_t));
    g_autofree size_t *next_rows = g_new0(size_t, rows);
    for (size_t row = 0; row < rows; row++) {
        const char *basket = swt_csv_cell(csv, row, basket_column);
        if (!*basket)
            return swt_csv_fail(csv, row, basket_column, error, "the basket is not named");
        size_t *link = g_hash_table_lookup(last_rows, basket);
        if (link)
            *link = row;
        else
            g_array_append_val(first_rows, row);
        g_hash_table_insert(last_rows, (char *)basket, &next_rows[row]);
    }
    for (guint basket = 0; basket < first_rows->len && !reader->error; basket++) {
        size_t row = g_array_index(first_rows, size_t, basket);
        do {
            const char *item = swt_csv_cell(csv, row, item_column);
            reader->line = swt_csv_line(csv, row);
            take_cell((char *)item, strlen(item), reader);
        } while ((row = next_rows[row]) && !reader->error);
        end_basket(reader);
    }
    return true;
}

bool swt_baskets_read(const char *path, const SwtBasketFormat *format, SwtBaskets *baskets, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *by_number = g_new0(uint32_t, QUICK_NUMBERS);
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(Tally)),
                      first_lines = g_array_new(false, false, sizeof(size_t));
    Reader reader = {format,
                     baskets,
                     by_name,
                     by_folded_name,
                     by_number,
                     tallies,
                     .basket_capacity = 1,
                     .first_lines = first_lines};
    *baskets = (SwtBaskets){.starts = g_new0(uint32_t, 1), .names = g_ptr_array_new_with_free_func(g_free)};
    if (!(format->item_column ? read_table : read_lines)(&reader, path, error))
        return false;
    if (reader.error) {
        g_propagate_prefixed_error(error, reader.error, "%s: line %zu: ", path, reader.line);
        return false;
    }
    if (!baskets->count)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are no transactions", path);
    baskets->supports = g_new(uint32_t, tallies->len);
    for (guint item = 0; item < tallies->len; item++)
        baskets->supports[item] = g_array_index(tallies, Tally, item).support;
    return format->item_column || format->skip_lines >= 0 || check_heading(&reader, path, error);
}

void swt_baskets_clear(SwtBaskets *baskets)
{
    g_free(baskets->starts);
    g_free(baskets->items);
    g_free(baskets->supports);
    g_clear_pointer(&baskets->names, g_ptr_array_unref);
}
