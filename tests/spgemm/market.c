/* Reading and writing Matrix Market files. */
#include "kernels/spgemm/market.h"
#include "tests/spgemm/random_matrix.h"
#include "tests/support/command.h"

#include <math.h>
#include <zlib.h>

#define BANNER "%%MatrixMarket matrix coordinate "
#define GENERAL BANNER "real general\n"

static SwtSparseMatrix *read_text(const char *text, GError **error)
{
    test_write("a.mtx", "%s", text);
    return swt_market_read("a.mtx", error);
}

static void check_text(const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtSparseMatrix) matrix = read_text(text, &error);
    g_assert_no_error(error);
    g_autoptr(GString) shown = g_string_new(NULL);
    g_string_printf(shown, "%ux%u", matrix->rows, matrix->width);
    for (uint32_t row = 0; row < matrix->rows; row++)
        for (uint32_t entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; entry++)
            g_string_append_printf(shown, " %u,%u=%g", row + 1, matrix->columns[entry] + 1,
                                   matrix->values[entry]);
    g_assert_cmpstr(shown->str, ==, expected);
}

static void test_kinds(void)
{
    check_text(GENERAL "2 3 4\n2 3 1.5\n1 2 0\n2 1 -2\n2 3 0.25\n", "2x3 1,2=0 2,1=-2 2,3=1.75");
    check_text(BANNER "integer symmetric\n2 2 2\n1 1 7\n2 1 -3\n", "2x2 1,1=7 1,2=-3 2,1=-3");
    check_text(BANNER "real skew-symmetric\n2 2 1\n2 1 4\n", "2x2 1,2=-4 2,1=4");
    check_text(BANNER "pattern symmetric\n3 3 2\n1 3\n2 2\n", "3x3 1,3=1 2,2=1 3,1=1");
    check_text(GENERAL "0 5 0\n", "0x5");
    check_text(GENERAL "1 4 4\n1 1 1.5D+02\n1 2 +.5\n1 3 -Inf\n1 4 1e-400\n",
               "1x4 1,1=150 1,2=0.5 1,3=-inf 1,4=0");
}

static void test_layouts(void)
{
    const char *texts[] = {
        "\xef\xbb\xbf" BANNER "real general\r\n% note\r\n\r\n2 2 2\r\n1 1 3\r\n2 2 4",
        BANNER "real general\r2 2 2\r1 1 3\r2 2 4\r",
        "\n%matrixmarket MATRIX Coordinate Real GENERAL \n  2\t2\t2 \n\n\t1  1  3. % first\n% more\n2 2 "
        "4e0\n\n\n",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        check_text(texts[index], "2x2 1,1=3 2,2=4");
}

static void test_faults(void)
{
    const char *cases[][2] = {
        {"", "line 1: a Matrix Market file starts like"},
        {"2 2 1\n1 1 1\n", "line 1: a Matrix Market file starts like"},
        {"%%MatrixMarket matrix array real general\n1 1\n1\n", "line 1: only sparse"},
        {BANNER "complex general\n", "line 1: the field must be"},
        {BANNER "real upper\n", "line 1: the symmetry must be"},
        {GENERAL "%\n2 2\n", "line 3: expected the numbers"},
        {GENERAL "500000001 1 0\n", "line 2: the limit is 500000000"},
        {GENERAL "2 2 99999999999999999999999\n", "line 2: the limit is 2147483647"},
        {BANNER "real symmetric\n2 3 0\n", "line 2: a symmetric or skew-symmetric matrix must be square"},
        {GENERAL "2 2 2000000000\n1 1 1\n",
         "line 2: the file has 1 entries, but declares 2000000000; is it cut"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", "line 2: the file has 2 entries, but declares 1"},
        {GENERAL "2 2 1\r\n\r\n0 1 1\r\n", "line 4: rows and columns are numbered from 1: '0 1 1'"},
        {GENERAL "2 2 1\n1 3 1\n", "line 3: the entry lies outside"},
        {GENERAL "2 2 1\n18446744073709551617 1 1\n", "line 3: the entry lies outside"},
        {GENERAL "2 2 1\n1,1,1\n", "line 3: an entry starts with"},
        {GENERAL "2 2 1\n1 1.5\n", "line 3: an entry starts with"},
        {GENERAL "2 2 2\n1 1\n2 2 1\n", "line 3: the value is missing"},
        {GENERAL "2 2 1\n1 1 1,5\n", "line 3: the value has a comma"},
        {GENERAL "2 2 1\n1 1 1e\n", "line 3: the value is not a number"},
        {GENERAL "2 2 1\n1 1 1e999\n", "line 3: the value is too large"},
        {GENERAL "2 2 1\n1 1 1 2\n", "line 3: there is more than"},
        {BANNER "pattern general\n2 2 1\n1 1 5\n", "line 3: a pattern file has no values"},
        {BANNER "real skew-symmetric\n2 2 1\n1 1 5\n", "line 3: a skew-symmetric matrix has only zeros"},
        {BANNER "real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "line 4: a symmetric file lists only one"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(read_text(cases[index][0], &error));
        g_assert_error(error, SWT_ERROR, SWT_ERROR_INPUT);
        test_assert_contains(error->message, "a.mtx: ");
        test_assert_contains(error->message, cases[index][1]);
    }
}

/* Long enough for several threads. */
static void test_numbers(void)
{
    enum { COUNT = 200000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree double *expected = g_new(double, COUNT);
    g_string_printf(text, "%s1 %d %d\n", GENERAL, COUNT, COUNT);
    for (int index = 0; index < COUNT; index++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -120, 120));
        long double midway = ((long double)value + nextafter(value, 0)) / 2;
        g_string_append_printf(text, "1 %d ", index + 1);
        size_t start = text->len;
        g_string_append_printf(text, index % 3 ? "%.*Lg\n" : "%.*Lf\n", g_rand_int_range(random, 1, 23),
                               index % 2 ? midway : value);
        expected[index] = g_ascii_strtod(text->str + start, NULL);
    }
    g_autoptr(SwtSparseMatrix) matrix = read_text(text->str, NULL);
    g_assert_cmpmem(matrix->values, swt_matrix_entries(matrix) * sizeof(double), expected,
                    COUNT * sizeof(double));

    g_autoptr(GError) error = NULL;
    g_assert_null(read_text(g_string_append(text, "1 1 x\n")->str, &error));
    test_assert_contains(error->message, "line 200003: the value is not a number: '1 1 x'");
}

static void test_round_trip(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t side = 1; side < 600; side += 37) {
        g_autoptr(SwtSparseMatrix) matrix = random_matrix(random, side, 600 - side, 50);
        g_autofree char *text = NULL;
        size_t length, entries = swt_matrix_entries(matrix);
        FILE *stream = open_memstream(&text, &length);
        swt_market_write(matrix, false, stream);
        fclose(stream);
        gzFile file = gzopen("a.mtx.gz", "w1");
        gzwrite(file, text, length);
        gzclose(file);
        g_autoptr(SwtSparseMatrix) copy = swt_market_read("a.mtx.gz", NULL);
        g_assert_cmpuint(copy->width, ==, matrix->width);
        g_assert_cmpmem(copy->offsets, (copy->rows + 1) * sizeof(uint32_t), matrix->offsets,
                        (side + 1) * sizeof(uint32_t));
        g_assert_cmpmem(copy->columns, entries * sizeof(uint32_t), matrix->columns,
                        entries * sizeof(uint32_t));
        g_assert_cmpmem(copy->values, entries * sizeof(double), matrix->values, entries * sizeof(double));
    }
}

/* The shortest lines fill a thread's room for entries. */
static void test_many_short_lines(void)
{
    enum { COUNT = 200000 };
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int entry = 0; entry < COUNT; entry++)
        g_string_append(lines, "1 1\n");
    for (int declared = COUNT / 2; declared <= COUNT; declared += COUNT / 2) {
        test_write("short.mtx", "%%%%MatrixMarket matrix coordinate pattern general\n1 1 %d\n%s", declared,
                   lines->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(SwtSparseMatrix) matrix = swt_market_read("short.mtx", &error);
        if (declared == COUNT)
            g_assert_cmpfloat(matrix->values[0], ==, COUNT);
        else
            test_assert_contains(error->message, "has 200000 entries, but declares 100000");
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/spgemm/market/kinds", test_kinds);
    test_add("/spgemm/market/layouts", test_layouts);
    test_add("/spgemm/market/faults", test_faults);
    test_add("/spgemm/market/numbers", test_numbers);
    test_add("/spgemm/market/round-trip", test_round_trip);
    test_add("/spgemm/market/many-short-lines", test_many_short_lines);
    return g_test_run();
}
