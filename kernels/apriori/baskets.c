#include "kernels/apriori/baskets.h"

#include "io/array.h"
#include "io/csv.h"
#include "io/lines.h"
#include "io/parallel.h"
#include "io/record.h"

enum {
    MAX_NAME_BYTES = 4096,
    QUICK_DIGITS = 6,
    QUICK_NUMBERS = 1000000,
    SAMPLE_BYTES = 1 << 20,
    MAX_HEADING_ROWS = 32,
    LEAST_PART_RUNS = 4, /* repay the merging of a part's names */
};

typedef struct {
    uint32_t support, last_basket; /* baskets count from 1 here */
} Tally;

/* Each part of a file has one, with its own numbers for the items. The first then takes in the others. */
typedef struct {
    const SwtBasketFormat *format;
    SwtLines lines;
    char separator;
    SwtBaskets baskets;
    GHashTable *by_name, *by_folded_name; /* an item, plus 1 */
    uint32_t *by_number;                  /* the same, for names that are small numbers */
    GArray *tallies;
    size_t item_count, line;
    size_t first_lines[MAX_HEADING_ROWS]; /* where the first baskets end */
    GError *error;

    uint32_t *merged_items; /* the first reader's number for each of this one's */
    size_t earlier_baskets, earlier_items;
} __attribute__((aligned(128))) Reader;

/* With room for so many baskets and items. */
static void start_reader(Reader *reader, const SwtBasketFormat *format, size_t baskets, size_t items)
{
    *reader = (Reader){
        .format = format,
        .baskets = {.starts = swt_resize_array(NULL, baskets + 1, sizeof(uint32_t)),
                    .items = swt_resize_array(NULL, items + 1, sizeof(uint32_t)),
                    .names = g_ptr_array_new_with_free_func(g_free)},
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_number = g_new0(uint32_t, QUICK_NUMBERS),
        .tallies = g_array_new(false, true, sizeof(Tally)),
    };
    if (reader->baskets.starts && reader->baskets.items)
        reader->baskets.starts[0] = 0;
    else
        g_set_error_literal(&reader->error, SWT_ERROR, SWT_ERROR_MACHINE, "out of memory");
}

static void clear_reader(Reader *reader)
{
    swt_baskets_clear(&reader->baskets);
    g_clear_pointer(&reader->by_name, g_hash_table_unref);
    g_clear_pointer(&reader->by_folded_name, g_hash_table_unref);
    g_clear_pointer(&reader->tallies, g_array_unref);
    g_clear_error(&reader->error);
    g_free(reader->by_number);
    g_free(reader->merged_items);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

/* Names are compared in Unicode's compatibility form, in which a no-break space is a space. */
static uint32_t add_name(Reader *reader, const char *name)
{
    GPtrArray *names = reader->baskets.names;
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
static uint32_t find_name(Reader *reader, const char *name)
{
    uint32_t found = reader->error ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_name, name));
    if (found || reader->error)
        return found;
    return strlen(name) <= MAX_NAME_BYTES
               ? add_name(reader, name)
               : swt_fail(&reader->error, SWT_ERROR_INPUT, "an item's name is longer than %d bytes",
                          MAX_NAME_BYTES);
}

static uint32_t find_word(Reader *reader, const char *start, const char *end)
{
    char name[MAX_NAME_BYTES + 2];
    size_t length = MIN(end - start, MAX_NAME_BYTES + 1);
    memcpy(name, start, length);
    name[length] = '\0';
    return find_name(reader, name);
}

static inline void add_item(Reader *reader, uint32_t found)
{
    if (!found)
        return;
    SwtBaskets *baskets = &reader->baskets;
    Tally *tally = &g_array_index(reader->tallies, Tally, found - 1);
    if (tally->last_basket == baskets->count + 1)
        return;
    *tally = (Tally){tally->support + 1, baskets->count + 1};
    baskets->items[reader->item_count++] = found - 1;
}

static void end_basket(Reader *reader)
{
    SwtBaskets *baskets = &reader->baskets;
    if (reader->item_count == baskets->starts[baskets->count])
        return;
    if (baskets->count < MAX_HEADING_ROWS)
        reader->first_lines[baskets->count] = reader->line;
    baskets->starts[++baskets->count] = reader->item_count;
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
            reader->by_number[number] = find_word(reader, text, end);
        add_item(reader, reader->by_number[number]);
        return end;
    }
    const char *closing = *text == '"' ? text + 1 + strcspn(text + 1, "\"\r\n") : text;
    if (*closing == '"') {
        if (closing > text + 1)
            add_item(reader, find_word(reader, text + 1, closing));
        return closing + 1;
    }
    while ((unsigned char)*end > ' ')
        end++;
    add_item(reader, find_word(reader, text, end));
    return end;
}

static void read_words(Reader *reader)
{
    for (const char *text = reader->lines.start; text < reader->lines.end && !reader->error;
         text = swt_next_line(text)) {
        reader->line++;
        while (*text && *text != '\n' && *text != '\r') {
            if ((unsigned char)*text > ' ')
                text = take_word(reader, text);
            else
                text++;
        }
        end_basket(reader);
    }
}

/* A basket is one line, so a stray quote cannot swallow the baskets below it. */
static void read_cells(Reader *reader)
{
    g_auto(SwtRecord) record = {.separator = reader->separator, .max_cells = SIZE_MAX};
    for (const char *text = reader->lines.start; text < reader->lines.end && !reader->error;) {
        reader->line++;
        text = swt_record_read(&record, text, swt_next_line(text), &reader->error);
        if (!text)
            return;
        for (size_t index = 0; index < record.count; index++)
            if (*record.cells[index])
                add_item(reader, find_name(reader, record.cells[index]));
        end_basket(reader);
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
static bool check_heading(const Reader *reader, const char *path, GError **error)
{
    const SwtBaskets *baskets = &reader->baskets;
    size_t rows = 0, others = 0;
    while (rows < MAX_HEADING_ROWS && reader->first_lines[rows] && stands_alone(baskets, rows))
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

static void read_part(SwtSlice slice, void *readers)
{
    Reader *reader = (Reader *)readers + slice.index;
    reader->line = reader->lines.lines_before;
    (reader->separator == ' ' ? read_words : read_cells)(reader);
}

/* Gives the first reader the names and supports of a later one, and leaves room for its baskets. */
static void merge_names(Reader *first, Reader *later)
{
    later->merged_items = g_new(uint32_t, later->tallies->len);
    for (guint item = 0; item < later->tallies->len; item++) {
        uint32_t found = find_name(first, later->baskets.names->pdata[item]);
        if (!found)
            return;
        later->merged_items[item] = found - 1;
        g_array_index(first->tallies, Tally, found - 1).support +=
            g_array_index(later->tallies, Tally, item).support;
    }
    later->earlier_baskets = first->baskets.count;
    later->earlier_items = first->item_count;
    first->baskets.count += later->baskets.count;
    first->item_count += later->item_count;
}

static void merge_baskets(SwtSlice slice, void *readers)
{
    const Reader *first = readers, *later = first + 1 + slice.index;
    uint32_t *starts = first->baskets.starts + later->earlier_baskets,
             *items = first->baskets.items + later->earlier_items;
    for (size_t basket = 1; basket <= later->baskets.count; basket++)
        starts[basket] = later->earlier_items + later->baskets.starts[basket];
    for (size_t index = 0; index < later->item_count; index++)
        items[index] = later->merged_items[later->baskets.items[index]];
}

/* Reads the text in `count` parts at once, into `result`. Only with one part is a failure's line right. */
static bool read_parts(const SwtText *text, const SwtBasketFormat *format, char separator, size_t count,
                       Reader *result)
{
    size_t runs = text->runs->len;
    Reader *readers = g_aligned_alloc(count, sizeof *readers, _Alignof(Reader));
    for (size_t part = 0; part < count; part++) {
        size_t first = runs * part / count, last = runs * (part + 1) / count;
        SwtLines room = swt_text_join(text, first, part ? last : runs);
        start_reader(&readers[part], format, room.line_count, (room.end - room.start + 1) / 2);
        readers[part].lines = swt_text_join(text, first, last);
        readers[part].separator = separator;
    }
    swt_parallel(count, 1, read_part, readers);
    bool is_sound = !readers->error;
    for (size_t part = 1; part < count && is_sound; part++) {
        merge_names(readers, &readers[part]);
        is_sound = !readers->error && !readers[part].error;
    }
    if (is_sound)
        swt_parallel(count - 1, 1, merge_baskets, readers);
    for (size_t part = 1; part < count; part++)
        clear_reader(&readers[part]);
    *result = *readers;
    g_aligned_free(readers);
    return is_sound;
}

static bool read_lines(Reader *reader, const char *path, const SwtBasketFormat *format, GError **error)
{
    g_auto(SwtText) text = {0};
    if (!swt_text_read(&text, path, SWT_BASKETS_MAX_BYTES, error))
        return false;
    const char *rest = swt_text_run(&text, 0)->start;
    long skipped = 0;
    for (; skipped < format->skip_lines && *rest; skipped++)
        rest = swt_next_line(rest);
    swt_text_drop(&text, rest, skipped);
    char separator = format->separator;
    if (!separator && !find_separator(swt_text_join(&text, 0, text.runs->len), path, &separator, error))
        return false;
    size_t parts = MIN(swt_slice_count(text.runs->len, LEAST_PART_RUNS), swt_thread_count());
    if (!read_parts(&text, format, separator, parts, reader) && parts > 1) {
        clear_reader(reader);
        read_parts(&text, format, separator, 1, reader);
    }
    return true;
}

/* A basket's rows may lie anywhere in the table, so they are chained before they are taken. */
static bool read_table(Reader *reader, const char *path, const SwtBasketFormat *format, GError **error)
{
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
    start_reader(reader, format, first_rows->len, rows);
    for (guint basket = 0; basket < first_rows->len && !reader->error; basket++) {
        size_t row = g_array_index(first_rows, size_t, basket);
        do {
            const char *item = swt_csv_cell(csv, row, item_column);
            reader->line = swt_csv_line(csv, row);
            if (*item)
                add_item(reader, find_name(reader, item));
        } while ((row = next_rows[row]) && !reader->error);
        end_basket(reader);
    }
    return true;
}

bool swt_baskets_read(const char *path, const SwtBasketFormat *format, SwtBaskets *baskets, GError **error)
{
    g_auto(Reader) reader = {0};
    if (!(format->item_column ? read_table : read_lines)(&reader, path, format, error))
        return false;
    if (reader.error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&reader.error), "%s: line %zu: ", path,
                                   reader.line);
        return false;
    }
    if (!reader.baskets.count)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are no transactions", path);
    reader.baskets.supports = g_new(uint32_t, reader.tallies->len);
    for (guint item = 0; item < reader.tallies->len; item++)
        reader.baskets.supports[item] = g_array_index(reader.tallies, Tally, item).support;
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
