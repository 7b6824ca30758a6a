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
    assert_refuses("0,1\na,b\na\nb\na,b\na\n", unsaid, "line 1 looks like a heading");
    assert_reads("8 9\n1\n1\n1\n1\n1\n", unsaid, "8+9/1/1/1/1/1");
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
    test_add("/baskets/table", test_table);
    test_add("/baskets/bad-files", test_bad_files);
    test_add("/apriori/baskets/parts-join-up", test_parts_join_up);
    test_add("/apriori/baskets/table-parts-join-up", test_table_parts_join_up);
    return g_test_run();
}
