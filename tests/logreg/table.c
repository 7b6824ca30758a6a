/* Reading rows and labels. */
#include "kernels/logreg/table.h"
#include "tests/support/command.h"

#include <math.h>

static SwtLogregTable read_table(const char *text, SwtLogregColumns columns)
{
    test_write("rows.csv", "%s", text);
    SwtLogregTable table = {0};
    g_autoptr(GError) error = NULL;
    swt_logreg_table_read(&table, "rows.csv", &columns, &error);
    g_assert_no_error(error);
    return table;
}

static void test_spellings(void)
{
    static const struct {
        const char *text;
        SwtLogregColumns columns;
    } cases[] = {
        {"a,b,y\n1.5,0,1\n-2000,1,0\n", {.label = "y"}},
        {"a,b,y\n1.5,false,TRUE\n-2e3,true,False", {0}},
        {"\xEF\xBB\xBF"
         "A;B;Y\r\n1,5;0;yes\r\n;;\r\n-2.000;1;no\r\n",
         {0}},
        {"Modules, by size\n\ny\ta\tb\n+1\t1.50\t0\n-1\t -2000 \t1\n", {.label = "Y"}},
        {",a,b,y\n0,\"1.5\",0,1.0\n1,\"-2,000\",1,0.0\n", {.label = "y"}},
        {"id,a,b,y\nm1,1.5,0,Bad\nm2,-2000,1,good\n", {.ignored = "id", .positive = "bad"}},
        {"a,b,y\n1.5,0,2.0\n-2000,1,1\n", {.positive = "2"}},
        {"a,b,y\n1.5,0,1\n?,1,1\n3,NA,0\n4,1,\n-2000,1,0\n", {.missing = SWT_MISSING_DROP}},
    };
    const double values[] = {1.5, 0, -2000, 1};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_auto(SwtLogregTable) table = read_table(cases[index].text, cases[index].columns);
        g_assert_cmpmem(table.values, table.rows * table.features * sizeof(double), values, sizeof values);
        g_assert_cmpmem(table.labels, table.rows, "\1\0", 2);
    }
}

static void test_several_classes(void)
{
    g_auto(SwtLogregTable) table = read_table("a,y\n1,T\n1,10\n1,y\n1,9\n1,t\n1,9.0\n1,y\n1,10\n?,odd\n",
                                              (SwtLogregColumns){.missing = SWT_MISSING_DROP});
    g_assert_cmpstrv(table.class_names, ((const char *[]){"9", "10", "T", "y", NULL}));
    g_assert_cmpmem(table.labels, table.rows, "\2\1\3\0\2\0\3\1", 8);
    g_auto(SwtLogregTable) two =
        read_table("a,y\n1,yes\n1,no\n1,0\n1,yes\n1,no\n1,0\n", (SwtLogregColumns){0});
    g_assert_cmpuint(two.classes, ==, 2);

    for (int classes = SWT_LOGREG_MAX_CLASSES + 1; classes < 500; classes *= 3) {
        g_autoptr(GString) text = g_string_new("a,y\n");
        for (int row = 0; row < 2 * classes; row++)
            g_string_append_printf(text, "1,%d\n", row / 2);
        test_write("rows.csv", "%s", text->str);
        g_auto(SwtLogregTable) refused = {0};
        g_autoptr(GError) error = NULL;
        g_assert_false(swt_logreg_table_read(&refused, "rows.csv", &(SwtLogregColumns){0}, &error));
        test_assert_contains(error->message, "more than 100 classes");
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"a,y\n1,0\n,1\n", "rows.csv: line 3, column 'a': the value is missing; --missing drop"},
        {"a,y\n1,0\n2,?\n", "line 3, column 'y': the label is missing"},
        {"a,y\n1,0\n2,2\n", "line 3, column 'y': the label '2' is not 0/1"},
        {"a,y\n1,-1\n2,0\n3,1\n", "line 3, column 'y': both -1 and 0"},
        {"a,y\nsmall,0\n", "line 2, column 'a': 'small' is not a number; --ignore"},
        {"a,y\n1,0\ninf,1\n", "line 3, column 'a': 'inf' is not a number"},
        {"a,y\n1,a\n1,b\n1,c\n1,cc\n1,a\n1,b\n1,c\n", "line 5, column 'y': the label 'cc' is no class"},
        {"a,y\n", "no rows"},
        {"y\n1\n", "0 columns beside the label"},
        {"a,b\n1,0\n", "no header with a column 'y'; line 1 has 'a', 'b'"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        test_write("rows.csv", "%s", cases[index][0]);
        g_auto(SwtLogregTable) table = {0};
        g_autoptr(GError) error = NULL;
        g_assert_false(swt_logreg_table_read(&table, "rows.csv", &(SwtLogregColumns){.label = "y"}, &error));
        test_assert_contains(error->message, cases[index][1]);
    }
}

static void test_numbers_are_exact(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GString) text = g_string_new("a,y\n");
    double expected[20000];
    for (size_t row = 0; row < G_N_ELEMENTS(expected); row++) {
        size_t start = text->len;
        g_string_append_printf(text, "%.*f,1\n", g_rand_int_range(random, 0, 18),
                               g_rand_double_range(random, -1, 1) *
                                   pow(10, g_rand_int_range(random, -3, 18)));
        expected[row] = g_ascii_strtod(text->str + start, NULL);
    }
    g_auto(SwtLogregTable) table = read_table(text->str, (SwtLogregColumns){0});
    g_assert_cmpmem(table.values, table.rows * sizeof(double), expected, sizeof expected);
}

/* Row n has n, or in every seventh nothing, and the label n % 2. */
static GString *make_long_table(size_t rows)
{
    GString *text = g_string_new("a,y\n");
    for (size_t row = 0; row < rows; row++)
        if (row % 7)
            g_string_append_printf(text, "%zu,%zu\n", row, row % 2);
        else
            g_string_append(text, "?,1\n\n");
    return text;
}

static void test_parts_join_up(void)
{
    enum { ROWS = 140000 };
    g_autoptr(GString) text = make_long_table(ROWS);
    g_auto(SwtLogregTable) table = read_table(text->str, (SwtLogregColumns){.missing = SWT_MISSING_DROP});
    g_assert_cmpuint(table.dropped_rows, ==, ROWS / 7);
    g_assert_cmpuint(table.rows, ==, ROWS - ROWS / 7);
    for (size_t index = 0; index < table.rows; index++) {
        size_t row = index + index / 6 + 1;
        g_assert_cmpfloat(table.values[index], ==, row);
        g_assert_cmpuint(table.labels[index], ==, row % 2);
    }

    test_write("rows.csv", "%s1,-1\n1,2\n", text->str);
    g_auto(SwtLogregTable) refused = {0};
    g_autoptr(GError) error = NULL;
    g_assert_false(swt_logreg_table_read(&refused, "rows.csv",
                                         &(SwtLogregColumns){.missing = SWT_MISSING_DROP}, &error));
    test_assert_contains(error->message, "line 160002, column 'y': both -1 and 0");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/logreg/table/spellings", test_spellings);
    test_add("/logreg/table/several-classes", test_several_classes);
    test_add("/logreg/table/refusals", test_refusals);
    test_add("/logreg/table/numbers-are-exact", test_numbers_are_exact);
    test_add("/logreg/table/parts-join-up", test_parts_join_up);
    return g_test_run();
}
