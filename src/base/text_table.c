#include "base/text_table.h"

#include <stdbool.h>

enum { GAP = 2 };

typedef struct {
    long width;
    bool has_words;
} Column;

struct SwtTextTable {
    GPtrArray *cells; /* row by row; NULL ends a row */
    GArray *columns;
    guint column; /* of the next cell */
    guint row;
};

SwtTextTable *swt_text_table_new(void)
{
    SwtTextTable *table = g_new0(SwtTextTable, 1);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    table->columns = g_array_new(false, true, sizeof(Column));
    return table;
}

void swt_text_table_free(SwtTextTable *table)
{
    g_ptr_array_unref(table->cells);
    g_array_unref(table->columns);
    g_free(table);
}

/* Takes over `text`. */
static char *make_printable(char *text)
{
    const char *plain = text;
    while (g_ascii_isprint(*plain))
        plain++;
    if (!*plain)
        return text;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(result, g_unichar_iscntrl(character) ? ' ' : character);
    }
    g_free(text);
    return g_string_free(result, false);
}

static long width_of(const char *text)
{
    return g_str_is_ascii(text) ? (long)strlen(text) : g_utf8_strlen(text, -1);
}

void swt_text_table_cell(SwtTextTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = make_printable(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    long width = width_of(text);
    g_ptr_array_add(table->cells, text);

    g_array_set_size(table->columns, MAX(table->columns->len, table->column + 1));
    Column *column = &g_array_index(table->columns, Column, table->column++);
    column->width = MAX(column->width, width);
    column->has_words |= table->row > 0 && text[0] && text[0] != '-' && !g_ascii_isdigit(text[0]);
}

void swt_text_table_end_row(SwtTextTable *table)
{
    g_ptr_array_add(table->cells, NULL);
    table->column = 0;
    table->row++;
}

void swt_text_table_row(SwtTextTable *table, ...)
{
    va_list texts;
    va_start(texts, table);
    for (const char *text = NULL; (text = va_arg(texts, const char *));)
        swt_text_table_cell(table, "%s", text);
    va_end(texts);
    swt_text_table_end_row(table);
}

void swt_text_table_print(const SwtTextTable *table, FILE *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    guint position = 0;
    for (guint cell = 0; cell < table->cells->len; cell++) {
        const char *text = table->cells->pdata[cell];
        if (!text) {
            fprintf(stream, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
            position = 0;
            continue;
        }
        const Column *column = &g_array_index(table->columns, Column, position++);
        size_t start = line->len, length = strlen(text), padding = column->width - width_of(text);
        g_string_set_size(line, start + length + padding + GAP);
        memset(line->str + start, ' ', line->len - start);
        memcpy(line->str + start + (column->has_words ? 0 : padding), text, length);
    }
}

static const char *cell_at(const SwtTextTable *table, guint row, guint column)
{
    return table->cells->pdata[row * (table->columns->len + 1) + column];
}

static long widest_in_row(const SwtTextTable *table, guint row)
{
    long width = 0;
    for (guint column = 0; column < table->columns->len; column++)
        width = MAX(width, width_of(cell_at(table, row, column)));
    return width;
}

void swt_text_table_print_within(const SwtTextTable *table, long width, FILE *stream)
{
    long needed = -GAP;
    for (guint column = 0; column < table->columns->len; column++)
        needed += GAP + g_array_index(table->columns, Column, column).width;
    if (needed <= width) {
        swt_text_table_print(table, stream);
        return;
    }
    for (guint first = 1, end = 1; first < table->row; first = end) {
        needed = widest_in_row(table, 0) + GAP + widest_in_row(table, end++);
        while (end < table->row && (needed += GAP + widest_in_row(table, end)) <= width)
            end++;
        g_autoptr(SwtTextTable) turned = swt_text_table_new();
        for (guint column = 0; column < table->columns->len; column++) {
            swt_text_table_cell(turned, "%s", cell_at(table, 0, column));
            for (guint row = first; row < end; row++)
                swt_text_table_cell(turned, "%s", cell_at(table, row, column));
            swt_text_table_end_row(turned);
        }
        fputs(first > 1 ? "\n" : "", stream);
        swt_text_table_print(turned, stream);
    }
}

SwtTimeText swt_time_text(double ms)
{
    SwtTimeText result;
    g_snprintf(result.text, sizeof result.text, ms < 999.95 ? "%#.4g" : "%.0f", ms);
    return result;
}
