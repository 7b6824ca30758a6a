/* Putting a program's headers in their places. */
#include "capture/layer/source.h"
#include "problem/source/rewrites.h"
#include "tests/support/command.h"

/* Asserts the obstacle and, without one, the text's words. */
static void assert_flat(const char *text, const char *options, SwtObstacle obstacle, const char *expected)
{
    SwtSource source = {0};
    g_assert_cmpint(swt_source_flatten(text, options, NULL, 0, &source), ==, obstacle);
    if (!obstacle) {
        g_autoptr(GRegex) blanks = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
        g_autofree char *words = g_regex_replace_literal(blanks, source.text, -1, 0, " ", 0, NULL);
        g_assert_cmpstr(g_strstrip(words), ==, expected);
    }
    swt_source_clear(&source);
}

static void test_spellings(void)
{
    const char *const includes[] = {
        "#include \"a.h\"",
        "  #  include<a.h>\r\n",
        "#/* \n */include \"a.h\"",
        "#inc\\\nlude \\\r\n\"a.h\"",
        "%:include \"a.h\"",
        "?\?=include \"a.h\"",
        "\xef\xbb\xbf#include \"a.h\"",
        "\r#include \"./a.h\"",
    };
    test_write("a.h", "\xef\xbb\xbf"
                      "A");
    for (size_t index = 0; index < G_N_ELEMENTS(includes); index++)
        assert_flat(includes[index], "", SWT_OBSTACLE_NONE, "A");
    assert_flat("'\"' \"/*\\\"\" it's\n#include \"a.h\" // b", "", SWT_OBSTACLE_NONE,
                "'\"' \"/*\\\"\" it's A // b");
    assert_flat("/*/\n#include X */ // \\\n#include Y", "", SWT_OBSTACLE_NONE,
                "/*/ #include X */ // \\ #include Y");
    assert_flat("#if 0\n#include <absent.h>\n#endif", "", SWT_OBSTACLE_NONE,
                "#if 0 #include <absent.h> #endif");
}

static void test_search(void)
{
    test_write("first folder/a.h", "A1\n#include \"b.h\"\n#include <b.h>");
    test_write("first folder/b.h", "B1");
    test_write("second/b.h", "B2");
    assert_flat("#include <a.h>", "-Isecond -I \"first folder\"", SWT_OBSTACLE_NONE, "A1 B1 B2");
    test_write("b.h", "B2");
    assert_flat("#include <b.h>", "-Isecond", SWT_OBSTACLE_NONE, "B2");
    assert_flat("#include <b.h>", "-I\"first folder\"", SWT_OBSTACLE_HEADER_AMBIGUOUS, NULL);

    test_write("once.h", "#pragma once\nO");
    assert_flat("#include <once.h>", "", SWT_OBSTACLE_NONE,
                "#ifndef SWARMTUNE_READ_0 #define SWARMTUNE_READ_0 O #endif");
    test_write("self.h", "S\n#include <self.h>");
    assert_flat("#include <self.h>", "", SWT_OBSTACLE_NONE,
                "S S #error a header includes itself again and again");
}

/* The C preprocessor must make of the flat text alone what it makes of the source with its headers. */
static void test_headers_named_by_macros(void)
{
#define QUOTING "#define Q(x) #x\n#define S(x) Q(x)\n"
    static const char *const cases[][3] = {
        {"#define H \"d/a.h\"\n#include H // c", "", "A"},
        {QUOTING "#include S(P/a.h)\n#include Q(d/b.h)", "-DP=d", "A B"},
        {"#include S(P/a.h)", "-D Q(x)=#x -D S(x)=Q(x) -D P=d", "A"},
        {"#ifdef X\n#define H <a.h>\n#else\n#define H <b.h>\n#endif\n#include H", "-Id -DX", "A"},
        {"#ifdef X\n#define H <a.h>\n#else\n#define H <b.h>\n#endif\n#include H", "-Id", "B"},
        {"#ifndef H\n#define H <a.h>\n#endif\n#include H", "-Id -DH=<b.h>", "B"},
        {QUOTING "#define N a\n#include S(d/N.h)\n#undef N\n#define N b\n#include S(d/N.h)", "", "A B"},
        {QUOTING "#define J(x, y) S(x ## y.h)\n#include J(d/, )\n", "", NULL},
        {QUOTING "#define J(x, y) S(d/x ## y.h)\n#include J(ne, sted)\n", "", "B"},
        {QUOTING "#define H() Q(d/a.h)\n#include H()", "", "A"},
        {"#ifdef USER\n#include USER\n#endif\nK", "", "K"},
        {"K", "-Id -include a.h -include d/b.h", "A B K"},
        {"#if defined(__has_include) && __has_include(<a.h>) && !__has_include(\"c.h\")\nK\n#endif", "-Id",
         "K"},
        {"#define H H\n#include H", "", NULL},
    };
    test_write("d/a.h", "A");
    test_write("d/b.h", "B");
    test_write("d/nested.h", "#define INNER \"b.h\"\n#include INNER");
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        SwtSource source = {0};
        g_assert_cmpint(swt_source_flatten(cases[index][0], cases[index][1], NULL, 0, &source), ==,
                        SWT_OBSTACLE_NONE);
        g_assert_null(strstr(source.text, "#include"));
        test_write("flat.c", "%s\n", source.text);
        g_autofree char *line = g_strdup_printf("cpp -P flat.c %s", source.options), *output = NULL;
        g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
        int status = 0;
        g_assert_true(g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                                   NULL, &output, NULL, &status, NULL));
        g_assert_cmpstr(status ? NULL : g_strdelimit(g_strstrip(output), "\n", ' '), ==, cases[index][2]);
        swt_source_clear(&source);
    }
}

static void test_doubts(void)
{
    assert_flat("#pragma pop_macro(\"NAME\")\n#include NAME", "", SWT_OBSTACLE_HEADER_UNKNOWN, NULL);
    assert_flat("#include_next <a.h>", "", SWT_OBSTACLE_HEADER_UNKNOWN, NULL);
    assert_flat("#if __has_include(<a.h>)", "", SWT_OBSTACLE_HEADER_UNKNOWN, NULL);
    assert_flat("#define HAS __has_include", "", SWT_OBSTACLE_HEADER_UNKNOWN, NULL);
    assert_flat("", "-DA -imacros a.h", SWT_OBSTACLE_HEADER_UNKNOWN, NULL);
    for (int level = 0; level < 12; level++) {
        g_autofree char *path = g_strdup_printf("%d.h", level);
        test_write(path, "#include <%d.h>\n#include <%d.h>\n%10000d", level + 1, level + 1, 0);
    }
    assert_flat("#include <0.h>", "", SWT_OBSTACLE_SOURCE_SIZE, NULL);
}

/* Text without a header that exists comes back as it is, however it is cut off. */
static void test_random_texts(void)
{
    static const char *const pieces[] = {"#",  "include", "\"", "'", "<", ">", "\\",
                                         "\n", "\r",      "/",  "*", " ", "x", "%:"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) joined = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 14); count > 0; count--)
            g_string_append(joined, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *text = g_strdup(joined->str);
        SwtSource source = {0};
        if (swt_source_flatten(text, "", NULL, 0, &source) == SWT_OBSTACLE_NONE &&
            !strstr(source.text, "#error"))
            g_assert_cmpstr(source.text, ==, text);
        swt_source_clear(&source);
    }
}

static void test_restrict(void)
{
    static const char *const cases[][2] = {
        {"kernel void k(global int *a, int n, constant T*const b) { f(a[0] * n); }",
         "kernel void k(global int * restrict a, int n, constant T* restrict const b) { f(a[0] * n); }"},
        {"__kernel __attribute__((reqd_work_group_size(2 * 4, 1, 1)))\nvoid k(\n#if A * B\nglobal int *a /* "
         "* */\n#endif\n)",
         "__kernel __attribute__((reqd_work_group_size(2 * 4, 1, 1)))\nvoid k(\n#if A * B\nglobal int * "
         "restrict a /* * */\n#endif\n)"},
        {"#define K(name) \\\nkernel void name(global int *a)\n",
         "#define K(name) \\\nkernel void name(global int * restrict a)\n"},
        {"#define K kernel\nvoid helper(global int *a, global int *b);"},
        {"kernel void k(void); void helper(int *a); // kernel\nint f(int *kernels, int *a);"},
        {"constant char c[] = \"kernel(*\", d = (2 * 3"},
        {""},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *text = swt_source_restrict(cases[index][0]);
        g_assert_cmpstr(text, ==, cases[index][1] ?: cases[index][0]);
    }
}

static void test_unroll(void)
{
#define HINT "_Pragma(\"unroll 16\") "
    static const char *const cases[][2] = {
        {"if (n) for (i = 0; i < n; i++) a[i] = 0;", "if (n) " HINT "for (i = 0; i < n; i++) a[i] = 0;"},
        {"for (;;) { f(); for (;;) { g(); } } for (;;);",
         "for (;;) { f(); " HINT "for (;;) { g(); } } " HINT "for (;;);"},
        {"#define ALL(f) for (;;) \\\n{ f; }\n", "#define ALL(f) " HINT "for (;;) \\\n{ f; }\n"},
        {"#pragma unroll 2\nfor (;;) {}\nfor (;;) {}", "#pragma unroll 2\nfor (;;) {}\n" HINT "for (;;) {}"},
        {"__attribute__((opencl_unroll_hint)) for (;;); NO_UNROLL for (;;); _Pragma(\"nounroll\") for (;;);"},
        {"for (;;) while (n) f(\"for\"); // for (;;);"},
        {"for (i = 0;"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *text = swt_source_with_flags(cases[index][0], "-w " SWT_UNROLL_OPTION);
        g_assert_cmpstr(text, ==, cases[index][1] ?: cases[index][0]);
    }
}

/* Stored keys follow from these very bytes. */
static void test_stored_spelling(void)
{
    test_write("a.h", "#pragma once // a\r\n#define A\\\nB 1\r\n#include <a.h>");
    SwtSource source = {0};
    g_assert_cmpint(swt_source_flatten(" #include \"a.h\" // k\nK", "-I. -D X", NULL, 0, &source), ==,
                    SWT_OBSTACLE_NONE);
#define START "#ifndef SWARMTUNE_READ_0\n#define SWARMTUNE_READ_0 // a\r\n#define A\\\nB 1\r\n"
    g_assert_cmpstr(source.text, ==,
                    " " START START
                    "#error a header includes itself again and again\n\n\n#endif\n\n\n#endif\n // k\nK");
    g_assert_cmpstr(source.macros, ==, "SWARMTUNE_READ_0\nAB\nSWARMTUNE_READ_0\nAB\n");
    g_assert_cmpstr(source.options, ==, "-D X");
    swt_source_clear(&source);
}

static void test_tokens(void)
{
    static const char *const expected[] = {"%:", "if", "1'000", "+", "1e-3", "'\\''", "##", "\"/*\"", "\r\n"};
    g_autofree SwtLexeme *tokens =
        swt_lexemes_new("%:i\\ \r\nf 1'000+1e-3/\\\n* */'\\''##\"/*\"// \\\nx\r\n");
    for (size_t index = 0; index < G_N_ELEMENTS(expected); index++)
        g_assert_true(swt_lexeme_is(&tokens[index], expected[index]));
    g_assert_cmpuint(tokens[G_N_ELEMENTS(expected)].length, ==, 0);
    g_assert_cmpint(swt_line_nesting(tokens), ==, 1);
    g_assert_true(swt_options_rearrange("-w " SWT_RESTRICT_OPTION));
    g_assert_false(swt_options_rearrange(SWT_RESTRICT_OPTION "ED"));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/source/spellings", test_spellings);
    test_add("/source/search", test_search);
    test_add("/source/headers-named-by-macros", test_headers_named_by_macros);
    test_add("/source/doubts", test_doubts);
    test_add("/source/random-texts", test_random_texts);
    test_add("/source/restrict", test_restrict);
    test_add("/source/unroll", test_unroll);
    test_add("/source/stored-spelling", test_stored_spelling);
    test_add("/source/tokens", test_tokens);
    return g_test_run();
}
