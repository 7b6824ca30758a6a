/* Files that are large enough for several threads. */
#include "base/csv.h"
#include "base/file.h"
#include "base/parallel.h"
#include "tests/support/command.h"

#include <errno.h>
#include <unistd.h>

enum { ROWS = 60000 };

static void format_numbers(SwtSlice slice, GString *text, void *data)
{
    (void)data;
    for (size_t number = slice.begin; number < slice.end; number++)
        g_string_append_printf(text, "%zu\n", number);
}

static void test_writing_keeps_order(void)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    format_numbers((SwtSlice){0, 0, ROWS}, expected, NULL);
    g_autofree char *found = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&found, &length);
    swt_parallel_write(stream, ROWS, 77, format_numbers, NULL);
    fclose(stream);
    g_assert_cmpstr(found, ==, expected->str);

    stream = fopen("/dev/full", "w");
    g_assert_nonnull(stream);
    swt_parallel_write(stream, SIZE_MAX / 2, 1000, format_numbers, NULL);
    g_assert_cmpint(errno, ==, ENOSPC);
    g_assert_true(ferror(stream));
    fclose(stream);
}

static void test_views_end_with_a_nul(void)
{
    for (size_t size = (1 << 20) - 1; size <= (1 << 20) + 1; size++) {
        g_autofree char *text = g_strnfill(size, 'x');
        test_write("file", "%s", text);
        g_autoptr(GBytes) view = swt_file_view("file", size, NULL);
        g_assert_cmpint(truncate("file", (off_t)size + 9), ==, 0);
        g_assert_cmpuint(g_bytes_get_size(view), ==, size);
        g_assert_cmpstr(g_bytes_get_data(view, NULL), ==, text);
        g_autoptr(GError) error = NULL;
        g_assert_null(swt_file_view("file", size, &error));
        test_assert_contains(error->message, "larger than the limit");
    }
}

/* Row n has n and a half, and `note`. Every tenth is followed by an empty line. */
static GString *make_table(char separator, const char *note, const char *line_end)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Title%s%cnumber%cnote%s", line_end, separator, separator, line_end);
    for (int row = 0; row < ROWS; row++)
        g_string_append_printf(text, "\"%d\"%c%d%c5%c%s%s%s", row, separator, row,
                               separator == ';' ? ',' : '.', separator, note, line_end,
                               row % 10 == 9 ? line_end : "");
    return text;
}

static void test_parts_join_up(void)
{
    static const struct {
        char separator;
        const char *note, *cell, *line_end;
        size_t lines;
    } cases[] = {
        {',', "caf\xC3\xA9 ", "caf\xC3\xA9", "\n", 1},
        {';', "\"a;b\"", "a;b", "\r\n", 1},
        {'\t', "\"5\"\" nail\"", "5\" nail", "\r", 1},
        {',', "\"\n\n,1,2\n\"", ",1,2", "\n", 4},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(GString) text =
            make_table(cases[index].separator, cases[index].note, cases[index].line_end);
        test_write("t.csv", "%s", text->str);
        g_autoptr(SwtCsv) csv = swt_csv_read("t.csv", "note", NULL);
        g_assert_cmpuint(swt_csv_row_count(csv), ==, ROWS);
        for (size_t row = 0; row < ROWS; row++) {
            double number = 0;
            g_assert_true(swt_csv_number(csv, row, 0, &number, NULL));
            g_assert_cmpfloat(number, ==, row + 0.5);
            g_assert_cmpstr(swt_csv_cell(csv, row, 1), ==, cases[index].cell);
            g_assert_cmpuint(swt_csv_line(csv, row), ==, 2 + (row + 1) * cases[index].lines + row / 10);
        }
    }
}

static void test_late_faults_name_their_line(void)
{
    static const char *const cases[][2] = {
        {"1,2\n", "t.csv: line 66003: the header has 3 cells"},
        {"1,2,caf\xE9\n", "t.csv: line 66003: byte"},
        {"1,2,\"open\n", "t.csv: line 66003: a quote is not closed"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(GString) text = make_table(',', "note", "\r\n");
        test_write("t.csv", "%s%s", text->str, cases[index][0]);
        g_autoptr(GError) error = NULL;
        g_assert_null(swt_csv_read("t.csv", "note", &error));
        test_assert_contains(error->message, cases[index][1]);
    }
}

static void test_width_has_a_limit(void)
{
    g_autoptr(GString) text = g_string_new("key");
    for (int column = 1; column < SWT_CSV_MAX_COLUMNS; column++)
        g_string_append_printf(text, ",c%d", column);
    test_write("t.csv", "%s\n", text->str);
    g_autoptr(SwtCsv) csv = swt_csv_read("t.csv", "key", NULL);
    g_assert_cmpuint(swt_csv_column_count(csv), ==, SWT_CSV_MAX_COLUMNS);
    test_write("t.csv", "%s,more\n", text->str);
    g_autoptr(GError) error = NULL;
    g_assert_null(swt_csv_read("t.csv", "key", &error));
    test_assert_contains(error->message, "more than 8192 columns");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/io/large/writing-keeps-order", test_writing_keeps_order);
    test_add("/io/large/views-end-with-a-nul", test_views_end_with_a_nul);
    test_add("/io/large/parts-join-up", test_parts_join_up);
    test_add("/io/large/late-faults-name-their-line", test_late_faults_name_their_line);
    test_add("/io/large/width-has-a-limit", test_width_has_a_limit);
    return g_test_run();
}
