/* Reading transactions. */
#include "kernels/apriori/baskets.h"
#include "tests/support/command.h"

static const SwtBasketFormat unsaid = {.skip_lines = -1};

/* The baskets as "a+b/c", or the message. */
static char *describe(const char *text, SwtBasketFormat format)
{
    test_write("data", "%s", text);
    g_auto(SwtBaskets) baskets = {0};
    g_autoptr(GError) error = NULL;
    if (!swt_baskets_read("data", &format, &baskets, &error))
        return g_strdup(error->message);
    GString *result = g_string_new(NULL);
    for (size_t basket = 0; basket < baskets.count; basket++)
        for (size_t index = baskets.starts[basket]; index < baskets.starts[basket + 1]; index++)
            g_string_append_printf(result, "%s%s",
                                   index > baskets.starts[basket] ? "+"
                                   : basket                       ? "/"
                                                                  : "",
                                   (char *)baskets.names->pdata[baskets.items[index]]);
    return g_string_free(result, false);
}

static void assert_reads(const char *text, SwtBasketFormat format, const char *expected)
{
    g_autofree char *found = describe(text, format);
    g_assert_cmpstr(found, ==, expected);
}

static void assert_refuses(const char *text, SwtBasketFormat format, const char *cause)
{
    g_autofree char *found = describe(text, format);
    test_assert_contains(found, "data: ");
    test_assert_contains(found, cause);
}

static void test_numbers(void)
{
    assert_reads("1 2 3 \n2 3 \n", unsaid, "1+2+3/2+3");
    assert_reads("\xEF\xBB\xBF 1\t2  3 2\r\n\r\n2 3", unsaid, "1+2+3/2+3");
    assert_reads("1,2,3\r2,3,\r", unsaid, "1+2+3/2+3");
    assert_reads("0 7 007 999999 4294967303\n7 7a\n", unsaid, "0+7+007+999999+4294967303/7+7a");
}

static void test_names(void)
{
    static const char *const forms[] = {
        "whole milk,bread\nbread\n",         "whole milk ; bread\r\n;\r\nbread;\r\n",
        "whole milk\tbread\nbread\t\n",      "\"whole milk\"|\"bread\"\nbread\xC2\xA0",
        "\"whole milk\" bread\n\"bread\"\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++)
        assert_reads(forms[index], unsaid, "whole milk+bread/bread");
    assert_reads("\"a, b\",\"5\"\" nail\"\n", unsaid, "a, b+5\" nail");
    assert_reads("x y,z\nx\xC2\xA0y,z\n", unsaid, "x y+z/x y+z");
    assert_reads("caf\xC3\xA9,a\ncafe\xCC\x81,b\n", unsaid, "caf\xC3\xA9+a/caf\xC3\xA9+b");
}

static void test_separators(void)
{
    assert_refuses("milk 1,5 l;bread\n", unsaid, "either ';' or ','");
    assert_reads("milk 1,5 l;bread\n", (SwtBasketFormat){.separator = ';'}, "milk 1,5 l+bread");
    assert_reads("milk 1,5 l;bread\ntea;bread\n", unsaid, "milk 1,5 l+bread/tea+bread");
}

static void test_letter_case(void)
{
    const char *text = "Milk,tea\nmilk,Milk\n";
    assert_refuses(text, unsaid, "line 2: 'milk' and 'Milk' differ only in letter case");
    assert_reads(text, (SwtBasketFormat){.letter_case = SWT_CASE_IGNORE}, "Milk+tea/Milk");
    assert_reads(text, (SwtBasketFormat){.letter_case = SWT_CASE_KEEP}, "Milk+tea/milk+Milk");
}

static void test_heading(void)
{
    assert_refuses("```\n1 2\n2 3\n```\n", unsaid, "line 1 is a Markdown fence");
    const char *text = "Sales\n\nfirst,second\na,b\na\nb\na,b\na\n";
    assert_refuses(text, unsaid, "line 3 looks like a heading");
    assert_reads(text, (SwtBasketFormat){.skip_lines = 3}, "a+b/a/b/a+b/a");
    assert_reads(text, (SwtBasketFormat){.skip_lines = 0}, "Sales/first+second/a+b/a/b/a+b/a");
    assert_refuses("one,two\na,b\na,\nb,\n", unsaid, "line 1 looks like a heading");
    assert_reads("8 9\n1\n1\n1\n1\n1\n", unsaid, "8+9/1/1/1/1/1");
}

static void test_saved_forms(void)
{
    static const char *const forms[] = {
        "tea,jam,oil\n1,1,0\n1,1,1\n1,0,1\n1,0,0\n",
        ",tea,jam,oil\n0,True,True,False\n1,True,True,True\n2,True,False,True\n3,True,False,False\n",
        "Sales;;;\n\norder;tea;jam;oil\nA7;x;x;\nB2;x;x;x\n;;;\nA9;x;;x\nC1;x;;\n",
        "id\ttea\tjam\toil\n5\t1.0\t1.0\t0.0\n6\t1.0\t1.0\t1.0\n7\t1.0\tNaN\t1.0\n8\t1.0\t\t\n",
        "tea  jam  oil\nyes  yes  no\nyes  yes  yes\nyes  no   yes\nyes  no   no\n",
        "tea,jam,nan\ntea,jam,oil\ntea,oil,None\ntea,NA,#N/A\n",
        "# sales, of one week\n\ntea jam\ntea jam oil\n% Tuesday; rain\ntea oil\n//\ntea\n####\n",
        "0,1,2\ntea,jam,\ntea,jam,oil\ntea,oil,\ntea,,\n",
        ",0,1,2\n0,tea,jam,\n1,tea,jam,oil\n2,tea,oil,\n3,tea,,\n",
        "Item 1;Item 2;Item 3\ntea;jam\ntea;jam;oil\ntea;oil\ntea\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",tea,jam,NA\n\"2\",tea,jam,oil\n\"3\",tea,oil,NA\n\"4\",tea,NA,NA\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++)
        assert_reads(forms[index], unsaid, "tea+jam/tea+jam+oil/tea+oil/tea");
    assert_reads("0,1,2\nTrue,True,False\nTrue,False,True\n", unsaid, "0+1/0+2");
    assert_reads(",0,1,2\n0,5,3.0,\n1,3,5.0,7.0\n", unsaid, "5+3/3+5+7");
}

static void test_ambiguous_forms(void)
{
    static const char *const cases[][2] = {
        {"tid,items\n1,\"tea,jam\"\n2,\"jam,oil\"\n", "'tea,jam' seems a list"},
        {"\"tea,jam\"\n\"jam,oil\"\ntea\n", "'tea,jam' seems a list"},
        {"k,tea jam\nf,jam oil\nb,tea\n", "'tea jam' seems a list"},
        {"May,\"tea|jam\"\nMay,\"jam|oil\"\nJune,tea\n", "'tea|jam' seems a list"},
        {",items\n0,\"['tea', 'jam']\"\n1,['jam']\n", "line 2: the items are a list in brackets"},
        {"[[\"tea\", \"jam\"], [\"jam\"]]", "a list in brackets"},
        {"{tea,jam}\n{jam}\n", "a list in brackets"},
        {"tea,jam,0\njam,tea,oil\n", "line 1: short rows seem padded"},
        {"5 7 -1\n5 -1 -1\n7 5 9\n", "seem padded"},
        {"1,1,0\n1,0,1\n", "needs a header"},
        {"tea,jam,oil\n0,2,0\n1,0,0\n0,0,1\n", "line 2: column 'jam' has '2'"},
        {"tea,jam\n1,1\n1,0\n0,1\n2,2\n", "line 5: column 'tea' has '2'"},
        {"tea,jam\n1,1\n1,0\n0,1,1\n", "line 4: column 3 has a value but no name"},
        {"tea,jam,shop\n1,1,north\n1,0,south\n0,1,north\n", "line 2: column 'shop' has 'north'"},
        {"0,1,2\n5,2,\n1,5,7\n", "line 1 may number the columns"},
        {"T1,tea,jam\nT2,jam\nT3,tea\n", "the first column seems to number"},
        {"2,tea,jam\n1,jam\n1,tea\n", "or count their items"},
        {"#sales\ntea jam\njam\n", "'#sales' seems to start a comment"},
        {"tea jam # Monday\njam\n", "'#' seems to start a comment"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_refuses(cases[index][0], unsaid, cases[index][1]);
    assert_refuses("id,items\n1,\"a,b\"\n2,\"b,c\"\n",
                   (SwtBasketFormat){.basket_column = "id", .item_column = "items"}, "seems a list");
}

static void test_odd_items_stay(void)
{
    assert_reads("#tea #jam\n#jam\n", unsaid, "#tea+#jam/#jam");
    assert_reads("I1,I2,I3\nI2,I3\n", unsaid, "I1+I2+I3/I2+I3");
    assert_reads("0 1 2\n1 2\n0 1\n2 3\n", unsaid, "0+1+2/1+2/0+1/2+3");
    assert_reads("a,x,y\nb,x,y\n", unsaid, "a+x+y/b+x+y");
    assert_reads("nan,tea\ntea\n", unsaid, "nan+tea/tea");
    assert_reads("\"milk, whole\",tea\n\"milk, skim\",tea,jam\ntea\n", unsaid,
                 "milk, whole+tea/milk, skim+tea+jam/tea");
    assert_reads("# 0,NA\n1,1\n", (SwtBasketFormat){.is_literal = true, .separator = ','}, "# 0+NA/1");
}

/* Rows of nothing but zeros count as transactions, as in mlxtend. */
static void test_random_one_hot(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        static const char *const words[][2] = {{"0", "1"}, {"False", "True"}, {"0.0", "1.0"}};
        int rows = round ? g_rand_int_range(random, 3, 30) : 60000, items = g_rand_int_range(random, 2, 9);
        uint32_t supports[9] = {0};
        g_autoptr(GString) text = g_string_new(NULL);
        for (int row = -1; row < rows; row++) {
            if (round % 2)
                g_string_append_printf(text, row < 0 ? "," : "%d,", row);
            for (int item = 0; item < items; item++) {
                bool is_bought = row == 0 || g_rand_boolean(random);
                supports[item] += row >= 0 && is_bought;
                if (row < 0)
                    g_string_append_printf(text, "item %d", item);
                g_string_append(text, row < 0 ? "" : words[round % 3][is_bought]);
                g_string_append_c(text, item + 1 < items ? ',' : '\n');
            }
        }
        test_write("data", "%s", text->str);
        g_auto(SwtBaskets) baskets = {0};
        g_assert_true(swt_baskets_read("data", &unsaid, &baskets, NULL));
        g_assert_cmpuint(baskets.count, ==, rows);
        g_assert_cmpmem(baskets.supports, baskets.names->len * sizeof *supports, supports,
                        items * sizeof *supports);
    }
}

static void test_table(void)
{
    SwtBasketFormat format = {.skip_lines = -1, .basket_column = "order", .item_column = "product"};
    assert_reads("May\nOrder;Price;Product\n7;1;tea\n8;2;rye bread\n7;3;milk\n7;1;tea\n", format,
                 "tea+milk/rye bread");
    assert_refuses("order,product\n,tea\n", format, "line 2");
    assert_refuses("id,product\n1,tea\n", format, "no column 'order'");
}

static void test_bad_files(void)
{
    assert_refuses("", unsaid, "no transactions");
    assert_refuses("a,b\n\"c,d\ne,f\n", unsaid, "line 2: a quote is not closed");
    assert_refuses("caf\xE9 tea\n", unsaid, "byte 4 is not UTF-8");
    g_autofree char *name = g_strnfill(5000, 'x');
    assert_refuses(name, unsaid, "line 1: an item's name is longer than 4096 bytes");
}

/* Threads read parts of a long file, and each meets names in another order. */
static void test_parts_join_up(void)
{
    for (const char *separator = " ;"; *separator; separator++) {
        g_autoptr(GString) text = g_string_new(NULL), expected = g_string_new(NULL);
        for (int basket = 0; basket < 150000; basket++) {
            g_string_append_printf(text, "Tea%c%d%cw%d\n", *separator, basket % 1001, *separator,
                                   basket / 50);
            g_string_append_printf(expected, "%sTea+%d+w%d", basket ? "/" : "", basket % 1001, basket / 50);
        }
        assert_reads(text->str, unsaid, expected->str);
        g_string_append(text, "W7\n");
        assert_refuses(text->str, unsaid, "line 150001: 'W7' and 'w7' differ only in letter case");
        g_string_append(expected, "/w7");
        assert_reads(text->str, (SwtBasketFormat){.letter_case = SWT_CASE_IGNORE}, expected->str);
    }
}

/* Each order has two rows at the top, and two more at the bottom, of which one is a repeat. */
static void test_table_parts_join_up(void)
{
    enum { ORDERS = 50000 };
    g_autoptr(GString) text = g_string_new("order,item\n"), expected = g_string_new(NULL);
    for (int order = 0; order < ORDERS; order++) {
        g_string_append_printf(text, "%d,tea\n%d,w%d\n", order, order, order / 7);
        g_string_append_printf(expected, "%stea+w%d+%d", order ? "/" : "", order / 7, order % 99);
    }
    for (int order = ORDERS; order-- > 0;)
        g_string_append_printf(text, "%d,tea\n%d,%d\n", order, order, order % 99);
    SwtBasketFormat format = {.basket_column = "order", .item_column = "item"};
    assert_reads(text->str, format, expected->str);
    assert_refuses(g_string_append(text, "1,W0\n")->str, format, "line 200002: 'W0' and 'w0' differ");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/baskets/numbers", test_numbers);
    test_add("/baskets/names", test_names);
    test_add("/baskets/separators", test_separators);
    test_add("/baskets/letter-case", test_letter_case);
    test_add("/baskets/heading", test_heading);
    test_add("/baskets/saved-forms", test_saved_forms);
    test_add("/baskets/ambiguous-forms", test_ambiguous_forms);
    test_add("/baskets/odd-items-stay", test_odd_items_stay);
    test_add("/baskets/random-one-hot", test_random_one_hot);
    test_add("/baskets/table", test_table);
    test_add("/baskets/bad-files", test_bad_files);
    test_add("/apriori/baskets/parts-join-up", test_parts_join_up);
    test_add("/apriori/baskets/table-parts-join-up", test_table_parts_join_up);
    return g_test_run();
}
