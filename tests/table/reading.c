/* CSV files, tables and priors. */
#include "base/csv.h"
#include "search/table.h"
#include "tests/support/command.h"

#include <math.h>

static SwtTable *read_text(const char *text, GError **error)
{
    g_assert_true(g_file_set_contents("t.csv", text, -1, NULL));
    return swt_table_read("t.csv", error);
}

static void spellings_agree(void)
{
    const char *const texts[] = {
        "size,mode,time_ms\n1024,a,1234.5\n8,b,failed\n8,a,0.25\n",
        "\xEF\xBB\xBFsize,mode,time_ms\r\n1024,a,1234.5\r\n8,b,failed\r\n8,a,0.25",
        "size,mode,time_ms\r1024,a,1234.5\r8,b,failed\r8,a,0.25\r",
        "Run 3, on a GPU\n\nsize;mode;Time ms;;\n1.024;a;1.234,5;;\n;;;;\n8;b;FAILED;;\n8;a;0,25;;\n",
        "size\tmode\ttime_ms\n 1024 \ta\t1.2345e3\n\n8.0\tb\tFailed\nsize\tmode\ttime_ms\n8\ta\t.25\n",
        "\"size\",\"mode\",\"time_ms\"\n\"1,024\",\"a\",\"1,234.5\"\n8,b,failed\n8,a,0.25\n",
        ",size,mode,time_ms\n0,1024,a,\"1234,5\"\n1,8,b,failed\n2,8,a,\"0,25\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SwtTable) table = read_text(texts[i], &error);
        g_assert_no_error(error);
        const SwtChoice configs[] = {1, 0, 0, 1, 0, 0};
        const double times[] = {1234.5, INFINITY, 0.25};
        g_assert_cmpmem(table->configs, table->row_count * table->parameter_count * sizeof(SwtChoice),
                        configs, sizeof configs);
        for (size_t row = 0; row < G_N_ELEMENTS(times); row++)
            g_assert_cmpfloat(table->metrics[SWT_METRIC_TIME][row], ==, times[row]);
        g_assert_cmpstr(table->parameters[0].name, ==, "size");
        g_assert_cmpint(table->parameters[0].values[1].integer, ==, 1024);
        g_assert_cmpstr(table->parameters[1].values[1].text, ==, "b");
    }
}

static void faults_are_named(void)
{
    const char *const cases[][2] = {
        {"", "t.csv: found no header with a column 'time_ms'"},
        {"a,time_ms\n", "no rows below the header"},
        {"time_ms\n1\n", "names no parameter"},
        {"a,a,time_ms\n1,1,1\n", "line 1: two columns are named 'a'"},
        {"a,time_ms\n1,2\n\n1\n", "line 4: the header has 2 cells, but this row has 1"},
        {"a,time_ms\n1,2,5\n", "line 2: the header has 2 cells, but this row has 3"},
        {"a,,time_ms\n1,2,5\n", "line 2: column 2 has a value but no name"},
        {"a,time_ms\n1,\"2\n3,4\n", "line 2: a quote is not closed"},
        {"a,time_ms\n1,fast\n",
         "line 2, column 'time_ms': a time is a number above 0 or 'failed', not 'fast'"},
        {"a,time_ms\n1,#N/A\n", "or 'failed', not '#N/A'"},
        {"a,time_ms\n1,1\n#DIV/0!,2\n", "line 3, column 'a': '#DIV/0!' is a spreadsheet's error value"},
        {"a,time_ms\n-,-\n1,1\n", "line 2, column 'a': '-' is no setting"},
        {"a,time\n1,1\n", "the column 'time' names no unit"},
        {"a,status,time_ms\n1,0,1\n", "a status is 'ok' or 'failed', not '0'"},
        {"a,rating,time_ms\n1,17.31,1\n2,9.04,2\n", "column 'rating' looks measured"},
        {"a,time_ms\n1,1e999\n", "'1e999' is not a number"},
        {"a,time_ms\n1,0\n", "a time is a number above 0 or 'failed'"},
        {"a,time_ms\n1,\"1,234\"\n", "may mark decimals or thousands"},
        {"a;time_ms\n1;0.5\n2;0.7\n3;0,25\n", "line 4, column 'time_ms': '0,25' is not a number"},
        {"a,energy,time_ms\n1,,1\n", "column 'energy': '' is not a number"},
        {"a,time_ms\n\xE9,1\n", "save the file as UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(read_text(cases[i][0], &error));
        g_assert_error(error, SWT_ERROR, SWT_ERROR_INPUT);
        test_assert_contains(error->message, cases[i][1]);
    }
}

static void quoted_cells_survive(void)
{
    const char alphabet[] = "ab,;\"\n\t|";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new("key;other\n");
    for (int i = 0; i < 200; i++) {
        g_autoptr(GString) cell = g_string_new("[]");
        for (int length = g_rand_int_range(random, 0, 8); length > 0; length--)
            g_string_insert_c(cell, 1, alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)]);
        g_ptr_array_add(cells, g_strdup(cell->str));
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(text, "\"%s\"%c", cell->str, i % 2 ? '\n' : ';');
    }
    test_write("t.csv", "%s", text->str);
    g_autoptr(SwtCsv) csv = swt_csv_read("t.csv", "KEY", NULL);
    g_assert_cmpuint(swt_csv_row_count(csv), ==, cells->len / 2);
    for (guint i = 0; i < cells->len; i++)
        g_assert_cmpstr(swt_csv_cell(csv, i / 2, i % 2), ==, cells->pdata[i]);
}

static void columns_have_roles(void)
{
    g_autoptr(SwtTable) table =
        read_text("Input,block_size_x,tile_size_x,energy,fast,time_ms\n"
                  "big,32,1,2.5,True,1\nsmall,64,1,,false,failed\nbig,64,1,3,true,2\n",
                  NULL);
    g_assert_cmpuint(table->parameter_count, ==, 3);
    g_assert_true(table->parameters[0].sets_group_size);
    g_assert_false(table->parameters[1].sets_group_size);
    g_assert_cmpuint(table->parameters[2].value_count, ==, 2);
    g_assert_cmpint(table->parameters[2].values[1].kind, ==, SWT_VALUE_BOOLEAN);
    g_assert_cmpfloat(table->metrics[SWT_METRIC_ENERGY][2], ==, 3);
    g_assert_null(table->metrics[SWT_METRIC_ERROR]);
    g_assert_cmpuint(table->input_names->len, ==, 2);
    g_assert_cmpstr(table->input_names->pdata[table->inputs[1]], ==, "small");
}

static void priors_match_by_name_and_value(void)
{
    g_autoptr(SwtTable) own = read_text("a,b,c,time_ms\n1,x,0,1\n2,y,1,1\n4,y,1,1\n", NULL);
    g_autoptr(SwtSpace) space = swt_space_new(own->parameters, own->parameter_count, NULL, 0);
    g_autoptr(GArray) priors = swt_priors_new();
    test_write("p.csv", "input,B,unused,a,time_ms\nm,y,7,4.0,3\nm,y,7,8,1\nn,z,7,1,1\no,x,7,2,failed\n");
    g_assert_true(swt_priors_add_table(priors, "p.csv", space, NULL));
    g_assert_cmpuint(priors->len, ==, 2);
    const SwtPrior *first = &g_array_index(priors, SwtPrior, 0);
    const SwtChoice expected[] = {2, 1, 0};
    g_assert_cmpmem(first->configs, first->count * sizeof expected, expected, sizeof expected);
    g_assert_cmpfloat(first->times[0], ==, 3);
    g_assert_true(isinf(first[1].times[0]));

    const char *const faults[][2] = {{"z,time_ms\n1,1\n", "no column is named after a parameter"},
                                     {"a,time_ms\n3,1\n", "every row has a value that is not among"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_true(g_file_set_contents("p.csv", faults[i][0], -1, NULL));
        g_assert_false(swt_priors_add_table(priors, "p.csv", space, &error));
        test_assert_contains(error->message, faults[i][1]);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/table/spellings-agree", spellings_agree);
    test_add("/table/faults-are-named", faults_are_named);
    test_add("/table/quoted-cells-survive", quoted_cells_survive);
    test_add("/table/columns-have-roles", columns_have_roles);
    test_add("/table/priors-match-by-name-and-value", priors_match_by_name_and_value);
    return g_test_run();
}
