/* Types, and the contents of buffers. */
#include "problem/random.h"
#include "tests/problem/sample.h"

#include <math.h>
#include <stdio.h>

#define BUFFER(type, members) "{'Name':'o','MemoryType':'Vector','Type':'" type "'," members "}"
#define FROM(path) "'FillType':'BinaryRaw','DataSource':'" path "'"
#define GENERATED(formula) "'FillType':'Generator','DataSource':'" formula "'"

#define assert_contents(argument, type, ...)                                                            \
    do {                                                                                                \
        const type expected[] = {__VA_ARGS__};                                                          \
        SwtProblem *loaded = LOAD(.arguments = (argument));                                             \
        g_assert_cmpmem(sample_fill(loaded, 0), loaded->arguments[0].bytes, expected, sizeof expected); \
    } while (false)

static void test_type_names(void)
{
    static const struct {
        const char *name, *scalar;
        size_t bytes;
    } CASES[] = {{"int8", "char", 1},         {"uint16", "ushort", 2}, {"int32x8", "int", 32},
                 {"int4", "int", 16},         {"half16", "half", 32},  {"Float3", "float", 16},
                 {"double16", "double", 128}, {"bool", "uchar", 1}};
    SwtType type;
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_assert_true(swt_type_parse(CASES[i].name, &type));
        g_assert_cmpstr(type.scalar->name, ==, CASES[i].scalar);
        g_assert_cmpuint(swt_type_bytes(type), ==, CASES[i].bytes);
    }
    g_assert_false(swt_type_parse("float5", &type));
    REFUSED("the size of 'float' is 4", .arguments = BUFFER("float", "'Size':1,'TypeSize':8"));
}

/* Every half survives a round trip, and every midpoint goes to the even neighbour. */
static void test_half(void)
{
    const SwtScalarType *half = swt_scalar_type(SWT_NUMBER_REAL, 2);
    uint16_t stored = 0;
    for (uint16_t bits = 0, next = 1; next < 0x7c00; bits++, next++) {
        double value = swt_scalar_load(half, &bits);
        g_assert_true(swt_scalar_store(half, -value, &stored) && stored == (bits | 0x8000));
        g_assert_true(swt_scalar_store(half, (value + swt_scalar_load(half, &next)) / 2, &stored));
        g_assert_cmphex(stored, ==, bits % 2 ? next : bits);
    }
    g_assert_cmpfloat(swt_scalar_load(half, &(uint16_t){0x7bff}), ==, 65504);
    g_assert_false(swt_scalar_store(half, 65520, &stored));
}

static void test_constants_and_generators(void)
{
    assert_contents(BUFFER("int16", "'Size':3,'FillValue':-2"), int16_t, -2, -2, -2);
    assert_contents(BUFFER("custom", "'Size':2,'TypeSize':3,'FillValue':[1,2,3]"), uint8_t, 1, 2, 3, 1, 2, 3);
    assert_contents(BUFFER("float", "'Size':4," GENERATED("0.5*(i//2) if i%2 < 1 else 7")), float, 0, 7, 0.5f,
                    7);
    assert_contents(BUFFER("int3", "'Size':2," GENERATED("i * max(V) / 3")), int32_t, 0, 1, 2, 0, 4, 5, 6, 0);
    SwtProblem *problem =
        LOAD(.arguments = BUFFER("custom", "'Size':300001,'TypeSize':3,'FillValue':[0,1,2]"));
    const uint8_t *bytes = sample_fill(problem, 0);
    for (size_t i = 0; i < problem->arguments[0].bytes; i++)
        g_assert_cmpuint(bytes[i], ==, i % 3);

    REFUSED("DataSource: 299 does not fit the type uchar, for i = 299",
            .arguments = BUFFER("uint8", "'Size':300," GENERATED("i")));
    REFUSED("needs the FillType", .arguments = BUFFER("float", "'Size':1,'DataSource':'i'"));
    REFUSED("not supported", .arguments = BUFFER("float", "'Size':1,'FillType':'Script'"));
    problem = LOAD(.arguments = BUFFER("float", "'Size':200000," GENERATED("1 / (i % 100000 - 5)")));
    g_autoptr(GError) error = NULL;
    g_assert_false(swt_problem_fill(problem, 0, sample_keep(g_malloc(problem->arguments[0].bytes)), &error));
    g_assert_true(g_str_has_suffix(error->message, "for i = 5"));
}

enum { DRAWS = 400000 };
#define RANDOM(type, members) BUFFER(type, "'Size':400000,'FillType':'Random'" members)

/* The share of the numbers below each point must be within five standard errors of the law's. */
static void assert_distribution(const char *argument, const double *points, const double *shares,
                                size_t count)
{
    SwtProblem *problem = LOAD(.arguments = argument);
    const SwtScalarType *scalar = problem->arguments[0].type.scalar;
    const char *memory = sample_fill(problem, 0);
    for (size_t point = 0; point < count; point++) {
        double below = 0, share = shares[point];
        for (size_t i = 0; i < DRAWS; i++)
            below += swt_scalar_load(scalar, memory + i * scalar->bytes) < points[point];
        g_assert_cmpfloat(fabs(below / DRAWS - share), <=, 5 * sqrt(share * (1 - share) / DRAWS));
    }
}

static void test_random_laws(void)
{
    double points[] = {-3.7, -2, -0.1, 0, 1, 3}, shares[G_N_ELEMENTS(points)];
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        shares[i] = erfc(-points[i] / G_SQRT2) / 2;
    assert_distribution(RANDOM("float", ""), points, shares, G_N_ELEMENTS(points));
    assert_distribution(RANDOM("double", ",'FillValue':0"), points, shares, G_N_ELEMENTS(points));
    const double quarters[] = {0, 0.25, 1};
    assert_distribution(RANDOM("float", ",'FillValue':40"), (double[]){0, 10, 40}, quarters, 3);
    assert_distribution(RANDOM("half", ",'FillValue':40"), (double[]){0, 10, 40}, quarters, 3);
    assert_distribution(RANDOM("uint8", ",'FillValue':256"), (double[]){0, 64, 256}, quarters, 3);
    assert_distribution(RANDOM("int64", ""), (double[]){0, 25, 100}, quarters, 3);
    REFUSED("256 does not fit", .arguments = RANDOM("uint8", ",'FillValue':257"));
}

static void test_random_seeds(void)
{
    SwtProblem *problem =
        LOAD(.arguments = RANDOM("float", "") "," RANDOM("float", "") "," RANDOM(
                 "float", ",'RandomSeed':9007199254740993") "," RANDOM("float",
                                                                       ",'RandomSeed':9007199254740992"));
    g_assert_cmpfloat(*(float *)sample_fill(problem, 0), !=, *(float *)sample_fill(problem, 1));
    g_assert_cmpfloat(*(float *)sample_fill(problem, 2), !=, *(float *)sample_fill(problem, 3));
    g_autofree float *pieces = g_new(float, DRAWS);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t first = 0, end = 0; first < DRAWS; first = end) {
        end = first + g_rand_int_range(random, 1, 5000);
        swt_random_fill(problem->arguments[2].type.scalar, 9007199254740993, 0, first, MIN(end, DRAWS),
                        pieces);
    }
    g_assert_cmpmem(sample_fill(problem, 2), problem->arguments[2].bytes, pieces, DRAWS * sizeof(float));
}

static void write_npy(const char *descr, const char *order, const char *shape, const void *data, size_t bytes)
{
    g_autoptr(GString) file = g_string_new_len("\x93NUMPY\1\0\0\0", 10);
    g_string_append_printf(file, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order,
                           shape);
    file->str[8] = (char)(file->len - 10);
    g_string_append_len(file, data, (gssize)bytes);
    g_assert_true(g_file_set_contents("a.npy", file->str, (gssize)file->len, NULL));
}

static void test_npy(void)
{
    write_npy("<f8", "False", "2, 3", (double[]){1, 2, 3, 4, 5, 0.1}, 48);
    assert_contents(BUFFER("float", FROM("a.npy")), float, 1, 2, 3, 4, 5, 0.1f);
    assert_contents(BUFFER("float3", FROM("a.npy")), float, 1, 2, 3, 0, 4, 5, 0.1f, 0);
    REFUSED("item 5 is 0.1, which does not fit the type int", .arguments = BUFFER("int32", FROM("a.npy")));
    write_npy("<f8", "False", "2,", (double[]){1, 1e300}, 16);
    REFUSED("item 1 is 1e+300", .arguments = BUFFER("float", FROM("a.npy")));
    write_npy(">i2", "False", "2,", "\1\2\xff\xff", 4);
    assert_contents(BUFFER("int64", FROM("a.npy")), int64_t, 258, -1);
    write_npy("<c8", "False", "1,", (float[]){1, 2}, 8);
    assert_contents(BUFFER("float2", FROM("a.npy")), float, 1, 2);
    write_npy("|u1", "True", "2, 2", "abcd", 4);
    REFUSED("Fortran order", .arguments = BUFFER("uint8", FROM("a.npy")));
    write_npy("|u1", "False", "5,", "abcd", 4);
    REFUSED("promises 5 numbers", .arguments = BUFFER("uint8", FROM("a.npy")));
    write_npy("|O", "False", "1,", "abcd", 4);
    REFUSED("plain numbers", .arguments = BUFFER("uint8", FROM("a.npy")));
}

static const char *const SCALARS[] = {"int8",  "uint8",  "int16", "uint16", "int32", "uint32",
                                      "int64", "uint64", "half",  "float",  "double"};

static const SwtScalarType *scalar_named(const char *name)
{
    SwtType type;
    g_assert_true(swt_type_parse(name, &type));
    return type.scalar;
}

/* Whatever passes through a double must come out as the exact way has it. Numbers cluster around powers of
 * two. */
static void test_fast_conversions(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    size_t passed = 0;
    for (int draw = 0; draw < 200000; draw++) {
        const SwtScalarType *from = scalar_named(SCALARS[draw % 11]),
                            *to = scalar_named(SCALARS[draw / 11 % 11]);
        long double value = ldexpl(g_rand_boolean(random) ? 1 : -1, g_rand_int_range(random, 0, 66)) +
                            g_rand_int_range(random, -3, 4) / 2.0L;
        uint64_t source = 0, fast = 0, exact = 0;
        double number = 0;
        bool drops_fractions = g_rand_boolean(random);
        if (!swt_scalar_store(from, value, &source) || !swt_scalars_load(from, &source, 1, &number) ||
            !swt_scalars_store(to, &number, 1, drops_fractions, &fast))
            continue;
        value = swt_scalar_load_exact(from, &source);
        g_assert_true(swt_scalar_store(to, value, &exact));
        g_assert_true(drops_fractions || to->kind == SWT_NUMBER_REAL || value == truncl(value));
        g_assert_cmphex(fast, ==, exact);
        passed++;
    }
    g_assert_cmpuint(passed, >, 30000);
}

static void test_long_conversions(void)
{
    enum { COUNT = 3 * 50001 };
    int64_t *numbers = sample_keep(g_new(int64_t, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = i == 100000 ? INT64_MAX : (int64_t)i;
    write_npy("<i8", "False", "50001, 3", numbers, COUNT * sizeof *numbers);
    const int64_t *padded = sample_fill(LOAD(.arguments = BUFFER("uint64x3", FROM("a.npy"))), 0);
    const int64_t *generated =
        sample_fill(LOAD(.arguments = BUFFER(
                             "long3", "'Size':50001," GENERATED("2**62 - 1 + 2**62 if i == 100000 else i"))),
                    0);
    for (size_t i = 0; i < COUNT / 3 * 4; i++)
        g_assert_true(padded[i] == (i % 4 == 3 ? 0 : numbers[i - i / 4]) && generated[i] == padded[i]);
    REFUSED("item 65536 is 65536", .arguments = BUFFER("uint16", FROM("a.npy")));
}

static void test_raw_files(void)
{
    test_write("a.csv", "1.5\n");
    REFUSED("only raw numbers and .npy", .arguments = BUFFER("float", FROM("a.csv")));
    assert_contents(BUFFER("uint8", FROM(".\\\\a.csv")), char, '1', '.', '5', '\n');
    test_write("data", "abcdef");
    assert_contents(BUFFER("uint8", FROM("data")), char, 'a', 'b', 'c', 'd', 'e', 'f');
    REFUSED("6 bytes of data are not one or more elements of 4", .arguments = BUFFER("float", FROM("data")));
    REFUSED("Size: is 4, but", .arguments = BUFFER("int16", "'Size':4," FROM("data")));
    SwtProblem *problem =
        LOAD(.arguments = "{'MemoryType':'Scalar','Type':'custom','TypeSize':6," FROM("data") "}");
    g_assert_cmpmem(sample_launch(problem, "")->values[0].data, 6, "abcdef", 6);

    problem = LOAD(.arguments = BUFFER("int16", "'Size':2," FROM("data")));
    sample_warned(problem, "takes all 3 elements");
    g_autoptr(GBytes) packed = swt_problem_pack(problem);
    test_write("data", "abcdeF");
    g_autoptr(SwtProblem) copy = swt_problem_unpack(packed, NULL);
    g_assert_cmpstr(copy->input_key, ==, problem->input_key);
    g_autoptr(GError) error = NULL;
    g_assert_false(swt_problem_fill(copy, 0, (char[6]){0}, &error));
    test_assert_contains(error->message, "changed since");
    g_assert_cmpstr(LOAD(.arguments = BUFFER("int16", FROM("data")))->input_key, !=, problem->input_key);
}

static void test_moved_data(void)
{
    test_write("data", "abcdef");
    SwtProblem *problem = LOAD(.arguments = BUFFER("int16", FROM("data")));
    g_auto(GStrv) files = swt_problem_data_files(problem);
    g_assert_cmpuint(g_strv_length(files), ==, 1);
    g_assert_cmpint(rename(files[0], "copy"), ==, 0);
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(copies, files[0], "copy");
    g_autoptr(GBytes) packed = swt_problem_pack(problem);
    g_autoptr(SwtProblem) moved = swt_problem_unpack_moved(packed, copies, NULL);
    g_autoptr(GBytes) repacked = swt_problem_pack(moved);
    g_autoptr(SwtProblem) copy = swt_problem_unpack(repacked, NULL);
    char contents[7] = "";
    g_assert_true(swt_problem_fill(copy, 0, contents, NULL));
    g_assert_cmpstr(contents, ==, "abcdef");
    g_assert_cmpstr(copy->input_key, ==, problem->input_key);
}

static void test_reference_of_doubles(void)
{
    const double expected[] = {0.1, 2};
    g_assert_true(g_file_set_contents("raw", (const char *)expected, sizeof expected, NULL));
    REFUSED("holds 4 elements of the type of 'o', which has 2", .arguments = BUFFER("float", "'Size':2"),
            .kernel = "'ReferenceArguments':[{'TargetName':'o'," FROM("raw") "}]");
    write_npy("<f8", "False", "2,", expected, sizeof expected);
    SwtProblem *problem = LOAD(.arguments = BUFFER("float", "'Size':2"),
                               .kernel = "'ReferenceArguments':[{'TargetName':'o'," FROM("a.npy") "}]");
    float found[2];
    g_assert_true(problem->arguments[0].has_reference && swt_problem_fill_reference(problem, 0, found, NULL));
    g_assert_true(found[0] == 0.1f && found[1] == 2);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/data/type-names", test_type_names);
    test_add("/data/half", test_half);
    test_add("/data/constants-and-generators", test_constants_and_generators);
    test_add("/data/random-laws", test_random_laws);
    test_add("/data/random-seeds", test_random_seeds);
    test_add("/data/npy", test_npy);
    test_add("/data/fast-conversions", test_fast_conversions);
    test_add("/data/long-conversions", test_long_conversions);
    test_add("/data/raw-files", test_raw_files);
    test_add("/data/reference-of-doubles", test_reference_of_doubles);
    test_add("/data/moved", test_moved_data);
    return g_test_run();
}
