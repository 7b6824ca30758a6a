/* Compressed files and strict JSON. */
#include "base/file.h"
#include "tests/support/command.h"

#include <lzma.h>
#include <unistd.h>
#include <zlib.h>

enum { LENGTH = 300000 };

static void assert_unreadable(const char *path, size_t limit, const char *part)
{
    g_autoptr(GError) error = NULL;
    size_t length = 0;
    g_assert_null(swt_file_read_all(path, limit, &length, &error));
    test_assert_contains(error->message, path);
    test_assert_contains(error->message, part);
}

static void write_three_ways(const uint8_t *data)
{
    g_assert_true(g_file_set_contents("plain", (const char *)data, LENGTH, NULL));
    for (size_t member = 0; member < 2; member++) {
        gzFile gzip = gzopen("gzip", "ab");
        gzwrite(gzip, data + member * LENGTH / 2, LENGTH / 2);
        gzclose(gzip);
    }
    g_autofree uint8_t *xz = g_malloc(2 * LENGTH);
    size_t used = 0;
    g_assert_cmpint(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, data, LENGTH, xz, &used, 2 * LENGTH),
                    ==, LZMA_OK);
    g_assert_true(g_file_set_contents("xz", (const char *)xz, used, NULL));
}

static void test_compression(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint8_t *data = g_malloc(LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        data[i] = g_rand_int_range(random, 32, 127);
    write_three_ways(data);
    for (const char *const *path = (const char *[]){"plain", "gzip", "xz", NULL}; *path; path++) {
        size_t length = 0;
        g_autofree char *read = swt_file_read_all(*path, LENGTH, &length, NULL);
        g_assert_cmpmem(read, length, data, LENGTH);
        assert_unreadable(*path, LENGTH - 1, "larger than the limit");
        g_autoptr(SwtFile) file = swt_file_open(*path, NULL);
        for (size_t done = 0; done < LENGTH; done += length) {
            length = swt_file_read(file, read, g_rand_int_range(random, 1, 9000), NULL);
            g_assert_cmpmem(read, length, data + done, MAX(length, 1));
        }
        g_assert_cmpint(swt_file_read(file, read, 1, NULL), ==, 0);
    }
    g_assert_true(truncate("gzip", 90000) == 0 && truncate("xz", 90000) == 0);
    assert_unreadable("gzip", LENGTH, "cut short");
    assert_unreadable("xz", LENGTH, "cut short");
    assert_unreadable("absent", LENGTH, "No such file");
}

static void test_faulty_json(void)
{
    static const char *const CASES[][2] = {
        {"", "line 1, column 1: empty"},
        {"{\"a\": 1}\n x", "line 2, column 2: text after"},
        {"{\"a\": 1,\n\"b\": 2, \"a\": 3}", "line 2, column 9: the key 'a' is given twice"},
        {"[1, 2,]", "a comma before a closing bracket"},
        {"{\"a\": 1, // b\n}", "no comments"},
        {"{'a': 1}", "double quotes"},
        {"[NaN]", "no NaN"},
        {"{\"a\": 1 \"b\": 2}", "column 9: not valid JSON: is a comma"},
        {"[1, 2", "ends too early"},
        {"{\"a\" 1}", "column 6: not valid JSON: is a comma, a colon"},
        {"{a: 1}", "column 2: not valid JSON: 'a' is no number"},
        {"[1, 2*3]", "column 5: not valid JSON: '2*3' is no number"},
        {"[\"it's # {\", None]", "column 14: JSON spells it 'null'"},
        {"[\u201ca\u201d]", "straight double quotes"},
        {"[\"a\\kernel.cl\"]", "column 4: a backslash"},
        {"[\"a,\n\"b\"]", "line 1, column 2: a quote is missing"},
        {"[\"a\\", "column 2: a quote is missing"},
        {"[\"\\u1", "column 3: \\u needs"},
        {"[{\"a\": 1], 2]", "column 9: not valid JSON: a bracket"},
        {"[\"\xc3\xa9\", 01]", "column 7: not a valid JSON number"},
        {"[1.]", "not a valid JSON number"},
        {"[1e999]", "too large"},
        {"[\"a\\u0000b\"]", "column 4: \\u needs"},
        {"[\"a\\u00zz\"]", "column 4: \\u needs"},
        {"[\"a\nb\"]", "must be escaped"},
        {"[\"\xe9\"]", "column 3: not text in UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(swt_json_parse(CASES[i][0], strlen(CASES[i][0]), "f.json", &error));
        test_assert_contains(error->message, CASES[i][1]);
    }
    g_autoptr(GString) wide = g_string_new("{");
    for (int key = 0; key <= 100; key++)
        g_string_append_printf(wide, "\"%d\":0%c", key % 100, key < 100 ? ',' : '}');
    g_assert_null(swt_json_parse(wide->str, wide->len, "f.json", NULL));
    g_autofree char *deep = g_strnfill(1001, '[');
    g_autoptr(GError) error = NULL;
    g_assert_null(swt_json_parse(deep, strlen(deep), "f.json", &error));
    test_assert_contains(error->message, "nested more than 1000 deep");
}

static void test_json_integers(void)
{
    const char *text =
        "\xef\xbb\xbf[9007199254740993, 18446744073709551615, -9223372036854775809, 2.0, 2.5, 1e17]";
    g_autoptr(cJSON) list = swt_json_parse(text, strlen(text), "f.json", NULL);
    int64_t value = 0;
    uint64_t natural = 0;
    g_assert_true(swt_json_integer(test_item(list, "0"), &value) && value == 9007199254740993);
    g_assert_true(swt_json_unsigned(test_item(list, "1"), &natural) && natural == UINT64_MAX);
    g_assert_true(swt_json_integer(test_item(list, "3"), &value) && value == 2);
    g_assert_false(swt_json_is_integer(test_item(list, "3")));
    for (const char *const *item = (const char *[]){"1", "2", "4", "5", NULL}; *item; item++)
        g_assert_false(swt_json_integer(test_item(list, *item), &value));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/files/compression", test_compression);
    test_add("/files/faulty-json", test_faulty_json);
    test_add("/files/json-integers", test_json_integers);
    return g_test_run();
}
