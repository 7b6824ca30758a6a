#include "base/expression/suggest.h"
#include "tests/expr/show.h"
#include "tests/support/command.h"

#include <locale.h>

typedef struct {
    const char *text, *result;
} Case;

static void test_values(void)
{
    static const Case cases[] = {
        {"list(range(8, 24+1, 8))", "[8, 16, 24]"},
        {"[1, 3] + [4*k for k in range(1,3)]", "[1, 3, 4, 8]"},
        {" ['a', \"b-c\", 'it\\'s',]\r\n", "['a', 'b-c', 'it's']"},
        {"1, 2", "[1, 2]"},
        {"(1,)", "[1]"},
        {"32 % (64/128)", "0.0"},
        {"-2 ** 2, 2 ** 3 ** 2, 2 ** -1", "[-4, 512, 0.5]"},
        {"A // B, A % B, -X // 2, -X % 2", "[-2, -2, -2.0, 1.5]"},
        {"8 <= A * 2 <= 128", "True"},
        {"not A == 2 and B % 4 != 0 or MODE", "'fast'"},
        {"Z and 1 // Z", "0"},
        {"0.5*(A//2) if A%2 < 1 else 7", "1.5"},
        {"ProblemSize[-1] * max(ProblemSize)", "3000"},
        {"MODE in ('fast', 'slow'), 'as' in MODE, MODE[0], len('größe')", "[True, True, 'f', 5]"},
        {"['-O' + str(k) for k in range(2)]", "['-O0', '-O1']"},
        {"int(' -12 '), float('1e3')", "[-12, 1000.0]"},
        {"[A for A in range(2)] + [A]", "[0, 1, 6]"},
        {"[[j for j in range(k)] for k in (1, 2)]", "[[0], [0, 1]]"},
        {"1e16, 1e15, 0.0001, 0.00001, 5e-324, -0.0, .5, 1.",
         "[1e+16, 1000000000000000.0, 0.0001, 1e-05, 5e-324, -0.0, 0.5, 1.0]"},
        {"2 ** -44, 3 / -9007199254740994", "[5.684341886080802e-14, -3.330669073875469e-16]"},
        {"round(2.5), round(2.675, 2), round(25, -1)", "[2, 2.67, 20]"},
        {"math.lcm(4, 6), math.log(8, 2), 0b11, 0o17", "[12, 3.0, 3, 15]"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *result = test_evaluate(cases[index].text);
        g_assert_cmpstr(result, ==, cases[index].result);
    }
}

static void assert_refused(const char *text, const char *message)
{
    g_autofree char *result = test_evaluate(text);
    g_assert_true(g_str_has_prefix(result, "error"));
    test_assert_contains(result, message);
}

static void test_messages(void)
{
    static const Case cases[] = {
        {"A > 1 && B", "7: '&&' is not understood; write 'and'"},
        {"A || B", "write 'or'"},
        {"A\u00a0> 1", "no-break space"},
        {"!A", "write 'not'"},
        {"A = 1", "write '=='"},
        {"A ? 1 : 2", "if CONDITION else"},
        {"1 + ProblemSise[0]", "5: unknown name 'ProblemSise'; did you mean 'ProblemSize'?"},
        {"true", "did you mean 'True'?"},
        {"ceil(X)", "unknown function 'ceil'; did you mean 'math.ceil'?"},
        {"'é' ≤ A", "5: expected an operator, not '≤'"},
        {"", "expected a value, but the expression ends"},
        {"(A", "expected ')'"},
        {"A if B", "expected 'else'"},
        {"'open", "never closed"},
        {"1.5f", "'1.5f' is not a number"},
        {"010", "leading zero"},
        {"range()", "at least 1 argument"},
        {"MODE < 3", "6: '<' cannot take a text and an integer"},
        {"ProblemSize[2]", "index 2 is outside a list of length 2"},
        {"A % Z", "3: division by zero"},
        {"9223372036854775808", "does not fit in 64 bits"},
        {"A ** 25", "overflow"},
        {"1 << 63", "overflow"},
        {"(-9223372036854775807 - 1) // -1", "overflow"},
        {"int(1e19)", "overflow"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_refused(cases[index].text, cases[index].result);
}

static void assert_repetition_refused(const char *part, const char *message)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int copy = 0; copy < 100000; copy++)
        g_string_append(text, part);
    assert_refused(g_string_append(text, "A")->str, message);
}

static void test_limits(void)
{
    assert_repetition_refused("(", "nested");
    assert_repetition_refused("-", "nested");
    assert_repetition_refused("A if A else ", "nested");
    assert_repetition_refused("A + ", "operators");
    assert_refused("range(10**12)", "items");
    assert_refused("[0] * 10**18", "items");
    assert_refused("[0 for j in range(10**5) for k in range(10**5) if Z]", "steps");
    assert_refused("[[[A] * 9999] * 9999] * 9999 == [[[A] * 9999] * 9999] * 9999", "steps");
}

static void test_decimal_comma(void)
{
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8") && !setlocale(LC_NUMERIC, "fr_FR.UTF-8")) {
        g_test_skip("no locale with a decimal comma is installed");
        return;
    }
    g_autofree char *result = test_evaluate("1.25 * X, round(X / 3, 2)");
    setlocale(LC_NUMERIC, "C");
    g_assert_cmpstr(result, ==, "[3.125, 0.83]");
}

static void test_nearest_name(void)
{
    static const char *const names[] = {"MWG", "NWG", "block_size_x", "Size", "X"};
    static const Case cases[] = {
        {"MWGG", "MWG"}, {"nwg", "NWG"}, {"BLOCKSIZE_X", "block_size_x"}, {"Szie", "Size"}, {"Y", NULL},
        {"tile", NULL},  {"", NULL},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        g_assert_cmpstr(swt_nearest_name(cases[index].text, names, G_N_ELEMENTS(names)), ==,
                        cases[index].result);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    g_test_add_func("/expression/values", test_values);
    g_test_add_func("/expression/messages", test_messages);
    g_test_add_func("/expression/limits", test_limits);
    g_test_add_func("/expression/decimal-comma", test_decimal_comma);
    g_test_add_func("/expression/nearest-name", test_nearest_name);
    return g_test_run();
}
