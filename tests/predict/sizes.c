/* A prediction is right at its size: in `predict`, the library and the header. */
#include "predict/lookup/coverage.h"
#include "swarmtune/swarmtune.h"
#include "tests/tune/sample.h"
#include "tune/size_search.h"

#include <sqlite3.h>

/* What a kernel silently needs of a size. */
typedef struct {
    size_t axes;
    uint64_t multiple[SWT_MOST_AXES], least[SWT_MOST_AXES];
    uint64_t most_remainder, most; /* of the first extent */
    enum { ANY_SHAPE, SQUARE, WIDE, POWER_OF_TWO, SHAPE_COUNT } shape;
    size_t questions;
} Needs;

static bool is_met(const Needs *needs, const uint64_t *size)
{
    uint64_t last = size[needs->axes - 1];
    bool holds = size[0] <= needs->most && (needs->shape != SQUARE || size[0] == last) &&
                 (needs->shape != WIDE || size[0] >= last) &&
                 (needs->shape != POWER_OF_TWO || (last & (last - 1)) == 0);
    for (size_t axis = 0; axis < needs->axes; axis++)
        holds &= size[axis] % needs->multiple[axis] <= (axis ? 0 : needs->most_remainder) &&
                 size[axis] >= needs->least[axis];
    return holds;
}

static SwtSizeVerdict verify(void *context, const uint64_t *size)
{
    Needs *needs = context;
    needs->questions++;
    return is_met(needs, size) ? SWT_SIZE_RIGHT : SWT_SIZE_WRONG;
}

static Needs draw_needs(GRand *random, uint64_t tuned)
{
    Needs needs = {g_rand_int_range(random, 1, SWT_MOST_AXES + 1),
                   .most = g_rand_boolean(random) ? tuned : UINT64_MAX};
    needs.shape = g_rand_boolean(random) ? ANY_SHAPE : g_rand_int_range(random, 0, SHAPE_COUNT);
    needs.shape = needs.shape == POWER_OF_TWO && tuned % 3 == 0 ? ANY_SHAPE : needs.shape;
    for (size_t axis = 0; axis < needs.axes; axis++) {
        needs.multiple[axis] =
            g_rand_boolean(random)
                ? 1
                : swt_common_divisor(tuned, g_rand_int_range(random, 1, 9) << g_rand_int_range(random, 0, 4));
        needs.least[axis] = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 64);
    }
    needs.most_remainder = g_rand_boolean(random) ? 0 : needs.multiple[0] / 4;
    return needs;
}

static void test_search_covers_only_right_sizes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 600; round++) {
        uint64_t tuned = round % 2 ? 1024 : 1536;
        Needs needs = draw_needs(random, tuned);
        SwtSizeQuery query = {.axis_count = needs.axes, .tries_larger = true, verify, &needs};
        for (size_t axis = 0; axis < needs.axes; axis++)
            query.axes[axis] = (SwtSizeAxis){tuned, 64, tuned % 3 ? 64 : 192};
        g_autofree char *text = swt_size_search(&query);
        SwtExpression *coverage = swt_coverage_parse(text, needs.axes, needs.axes);
        g_assert_nonnull(coverage);
        for (int draw = 0; draw < 300; draw++) {
            uint64_t size[SWT_MOST_AXES] = {0};
            double numbers[SWT_MOST_AXES] = {0};
            for (size_t axis = 0; axis < needs.axes; axis++) {
                size[axis] = (uint64_t)g_rand_int_range(random, 1, 48) << g_rand_int_range(random, 0, 8);
                size[axis] = draw == 0 ? tuned : draw % 3 == 0 ? size[0] : size[axis];
                numbers[axis] = (double)size[axis];
            }
            bool is_covered = swt_coverage_holds_for_size(coverage, numbers, needs.axes);
            bool is_usual = needs.shape == ANY_SHAPE && needs.most_remainder == 0;
            for (size_t axis = 0; axis < needs.axes; axis++)
                is_usual &= size[axis] >= 600;
            if (is_covered ? !is_met(&needs, size) : draw == 0 || (is_usual && is_met(&needs, size)))
                g_error("round %d: '%s' at %g, %g", round, text, numbers[0], numbers[needs.axes - 1]);
        }
        swt_expression_free(coverage);
    }
}

static void test_search_is_short_for_a_right_kernel(void)
{
    Needs needs = {2, {1, 1}, .most = UINT64_MAX};
    g_autofree char *text =
        swt_size_search(&(SwtSizeQuery){{{1024, 32, 32}, {512, 32, 32}}, 2, true, verify, &needs});
    g_assert_cmpstr(text, ==, "True");
    g_assert_cmpuint(needs.questions, <=, 12);
}

/* V=8 wins. */
static void write_kernel(const char *is_right, Sample sample)
{
    g_autofree char *body =
        g_strdup_printf("float y = x; for (int j = 0; j < (V == 8 ? 0 : 300); j++) y = sin(y);"
                        "out[i] = y > 1e9f ? y : %s ? x : 0;",
                        is_right);
    sample.body = body;
    sample.values = sample.values ?: "[1, 8]";
    sample.group = sample.group ?: "1";
    sample_write(sample);
}

/* The V that is predicted for each size, and 0 for the default; the same from all three. */
static void assert_answers(const char *sizes, const char *expected)
{
    const char *device = test_text(test_run(0, "devices --json")->json, "devices.0.name");
    SwtTuning *tuning = swt_tuning_open(NULL, &(SwtTunedKernel){"p", .device = device});
    g_auto(GStrv) words = g_strsplit(sizes, " ", -1);
    g_autoptr(GString) command = g_string_new(NULL), library = g_string_new(NULL);
    for (char **size = words; *size; size++) {
        const cJSON *json = test_run(0, "predict p.json --size %s --json", *size)->json;
        bool is_default = g_str_equal(test_text(json, "source"), "default");
        g_assert_false(is_default && test_item(json, "alternatives")->child);
        g_string_append_printf(command, " %g", is_default ? 0 : test_number(json, "config.V"));
        SwtSettings settings;
        swt_tuning_for_size(tuning, (size_t[]){g_ascii_strtoull(*size, NULL, 10)}, 1, &settings);
        g_string_append_printf(library, " %g", swt_settings_number(&settings, "V", 0));
    }
    swt_tuning_close(tuning);
    g_assert_cmpstr(command->str + 1, ==, expected);
    g_assert_cmpstr(library->str + 1, ==, expected);

    test_run(0, "export p.json --output tuned.h");
    test_write(
        "main.c", "%s",
        "#include \"tuned.h\"\n#include <stdlib.h>\nint main(int count, char **words) {\n"
        "  for (int i = 2; i < count; i++) { p_settings s; size_t size = (size_t)atol(words[i]);\n"
        "    printf(\" %s\", p_lookup(words[1], &size, &s) ? s.values[0] : \"0\"); }\n  return 0;\n}\n");
    const char *script =
        "${CC:-cc} $CFLAGS -std=c99 -pedantic -Wall -Wextra -Werror main.c -o main && ./main \"$0\" $1";
    const TestResult *header = test_run_words(
        0, g_strdupv((char *[]){"sh", "-c", (char *)script, (char *)device, (char *)sizes, NULL}));
    g_assert_cmpstr(header->output + 1, ==, expected);
}

static void test_dropped_remainder(void)
{
    write_kernel("i < n / V * V", (Sample){0});
    sample_tune("--flags none");
    assert_answers("1001 1004 1000 24", "0 0 8 8");

    /* As a model is that was stored without coverage, for runs that found none. */
    sqlite3 *connection = NULL;
    sqlite3_open(g_getenv("SWARMTUNE_DB"), &connection);
    g_assert_cmpint(sqlite3_exec(connection,
                                 "UPDATE models SET configs = json_remove(configs, '$[0][#-1]', '$[1][#-1]')",
                                 NULL, NULL, NULL),
                    ==, SQLITE_OK);
    sqlite3_close(connection);
    assert_answers("1001 1000 128 1024", "0 0 0 8");
}

static void test_below_a_tile(void)
{
    write_kernel("n >= V", (Sample){0});
    sample_tune("--flags none");
    assert_answers("5 1001", "0 8");
}

/* The default and the winner drop the same remainder, so their agreement shows nothing. */
static void test_wrong_default(void)
{
    write_kernel("W && i < n / V * V",
                 (Sample){.values = "[8, 1]",
                          .parameter = "{'Name': 'W', 'Type': 'int', 'Values': [1, 2], 'Default': 1}"});
    sample_tune("--flags none");
    assert_answers("1001 1000", "0 8");
}

/* The default writes past the end, so another stands in for it. */
static void test_failing_default(void)
{
    write_kernel("(V != 4 || n % 4 == 0 || (out[n] = 1))", (Sample){.values = "[4, 1, 8]"});
    sample_tune("--flags none");
    const cJSON *json = test_run(0, "predict p.json --size 1001 --json")->json;
    g_assert_cmpfloat(test_number(json, "config.V"), ==, 8);
}

/* Only V=1 with G=1 can tell at 1001. */
static void test_default_ruled_out(void)
{
    write_kernel("i < n / V * V",
                 (Sample){.group = "G",
                          .condition = "V == 1 or G == 1",
                          .parameter = "{'Name': 'G', 'Type': 'int', 'Values': [1, 64], 'Default': 64}"});
    sample_tune("--flags none");
    assert_answers("1001 1000", "0 8");
}

/* The winner is ruled out at odd multiples of 16 and of 32, so the fastest that each allows is verified. */
static void test_runners_up(void)
{
    sample_write((Sample){.body =
                              "float y = x; for (int j = 0; j < (V == 64 ? 0 : 1200 / V); j++) y = sin(y);"
                              "out[i] = y > 1e9f ? y : x;",
                          .values = "[1, 8, 32, 64]",
                          .group = "1",
                          .condition = "ProblemSize[0] % V == 0"});
    sample_tune("--flags none --size 256 --size 512");
    assert_answers("1008 1056 1088", "8 32 64");
}

/* Larger is faster along both parameters, so a search has no reason to try V=16 with the best W. */
static void test_series_searches_small_tiles(void)
{
    sample_write((Sample){
        .body = "float y = x; for (int j = 0; j < 3 * (512 / V + 8 * (8 - W)); j++) y = sin(y);"
                "out[i] = y > 1e9f ? y : x;",
        .values = "[16, 128, 256, 384, 512]",
        .parameter = "{'Name': 'W', 'Type': 'int', 'Values': [1, 2, 3, 4, 5, 6, 7, 8], 'Default': 1}",
        .condition = "ProblemSize[0] % V == 0"});
    const cJSON *json =
        test_run(0, "tune p.json --flags none --size 1536 --size 3072 --budget 12 --json")->json;
    SWT_JSON_FOR_EACH(run, test_item(json, "runs")) {
        size_t count = 0;
        SWT_JSON_FOR_EACH(trial, test_item(run, "trials"))
            count += test_number(trial, "config.V") == 16;
        g_assert_cmpuint(count, >=, 5);
        g_assert_cmpfloat(test_number(run, "measured"), ==, 12);
    }
    json = test_run(0, "predict p.json --size 2000 --json")->json;
    g_assert_cmpfloat(test_number(json, "config.V"), ==, 16);
    g_assert_cmpfloat(test_number(json, "config.W"), >, 4);
}

static void test_several_devices(void)
{
    sample_set_variable("POCL_DEVICES", "pthread pthread");
    write_kernel("i < n / V * V", (Sample){0});
    sample_tune("--flags none --device all --workers 1");
    assert_answers("1001 1000", "0 8");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/sizes/search-covers-only-right-sizes", test_search_covers_only_right_sizes);
    test_add("/sizes/search-is-short-for-a-right-kernel", test_search_is_short_for_a_right_kernel);
    test_add("/sizes/dropped-remainder", test_dropped_remainder);
    test_add("/sizes/below-a-tile", test_below_a_tile);
    test_add("/sizes/wrong-default", test_wrong_default);
    test_add("/sizes/failing-default", test_failing_default);
    test_add("/sizes/default-ruled-out", test_default_ruled_out);
    test_add("/sizes/runners-up", test_runners_up);
    test_add("/sizes/series-searches-small-tiles", test_series_searches_small_tiles);
    test_add("/sizes/several-devices", test_several_devices);
    return g_test_run();
}
