/* What is proven of a captured kernel, and for which other launches. */
#include "base/premises.h"
#include "tests/layer/support.h"

enum { SIDE = 32, VARIABLES = SWT_VARIABLE_ARGUMENT + 5 };

/* Sizes, offsets, and the arguments `width`, `height` and `step`. */
typedef struct {
    int64_t x, y, offset, width, height, step;
} Launch;

typedef struct {
    const char *reason;
    bool is_settled;
    int64_t premises[1024];
} Verdict;

static Verdict judge(unsigned dimensions, const char *body, const char *options, const char *mode)
{
    static unsigned count;
    test_write("k.cl",
               "kernel void k(global float *out, global const float *in, int width, int height, int step)\n"
               "{\nint x = get_global_id(0), y = get_global_id(1);\n%s\n}\n",
               body);
    test_write(
        "k.json",
        "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"SWT_GROUP_X\", \"Type\": \"int\", "
        "\"Values\": [1]}]},"
        "\"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelName\": \"k\", \"KernelFile\": \"k.cl\","
        "\"CompilerOptions\": [\"%s\"], \"Captured\": {\"Program\": \"abababababababababababababababab\"},"
        "\"GlobalSize\": {\"X\": \"32\"%s}, \"LocalSize\": {\"X\": \"SWT_GROUP_X\"}, \"Arguments\": ["
        "{\"Name\": \"out\", \"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 4096},"
        "{\"Name\": \"in\", \"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 4096},"
        "{\"Type\": \"int32\", \"MemoryType\": \"Scalar\", \"FillValue\": 32},"
        "{\"Type\": \"int32\", \"MemoryType\": \"Scalar\", \"FillValue\": 32},"
        "{\"Type\": \"int32\", \"MemoryType\": \"Scalar\", \"FillValue\": 0}]}}",
        options, dimensions == 2 ? ", \"Y\": \"32\"" : "");
    test_write("capture.json", "{\"version\": 1, \"kernels\": [{\"name\": \"k\", \"problems\": [{\"file\": "
                               "\"k.json\", \"share\": 1}]}]}");
    const cJSON *run = test_item(
        test_run(0, "tune . --db %u.db --budget 2 --workers 1 --json %s", ++count, mode)->json, "runs.0");
    Verdict verdict = {cJSON_GetStringValue(cJSON_GetObjectItem(run, "shape_reason")), false, {0}};
    const cJSON *rows = test_run(0,
                                 "sql --db %u.db --json \"SELECT features ->> 'premises' AS text, "
                                 "features ->> 'is_settled' AS settled FROM features WHERE kind = 'proof'\"",
                                 count)
                            ->json;
    verdict.is_settled = test_number(rows, "rows.0.settled") == 1;
    g_auto(GStrv) numbers = g_strsplit(test_text(rows, "rows.0.text"), " ", G_N_ELEMENTS(verdict.premises));
    for (size_t index = 0; numbers[index]; index++)
        verdict.premises[index] = g_ascii_strtoll(numbers[index], NULL, 10);
    return verdict;
}

static bool read_variable(const void *data, size_t variable, int64_t *value)
{
    const Launch *launch = data;
    *value = (int64_t[VARIABLES]){launch->x,     launch->y,      1,           launch->offset, 0, 0, 0, 0,
                                  launch->width, launch->height, launch->step}[variable];
    return true;
}

static bool lacks_analyser(void)
{
    if (!layer_has_analyser())
        g_test_skip("built without LLVM");
    return !layer_has_analyser();
}

static void test_premises(void)
{
    static const struct {
        unsigned dimensions;
        const char *body;
        Launch covered, racing;
    } cases[] = {
        {1,
         "out[x + (step & 1 ? 40 : 0)] = out[x + (step & 1 ? 0 : 64)];",
         {40, 1, 0, 1, 1, -1000000001},
         {41, 1, 0, 1, 1, 7}},
        {1, "out[step & 1 ? x / 2 : x] = x;", {SIDE, 1, 0, 1, 1, 0}, {SIDE, 1, 0, 1, 1, 1}},
        {1, "out[x] = out[x + step];", {5000, 1, 7, 1, 1, 5000}, {SIDE, 1, 0, SIDE, SIDE, 1}},
        {1, "out[x] = out[x + step];", {5000, 1, 0, -9, -9, 0}, {SIDE, 1, 0, SIDE, SIDE, -1}},
        {1, "out[x % 64] += in[x];", {64, 1, 3, 0, 0, 0}, {65, 1, 0, SIDE, SIDE, 0}},
        {1, "out[min(x, 40)] += in[x];", {20, 1, 21, 0, 0, 0}, {SIDE, 1, 10, SIDE, SIDE, 0}},
        {1,
         "out[x / width * height + x % width] = in[x];",
         {999, 1, 0, SIDE, SIDE, 0},
         {64, 1, 0, SIDE, 31, 0}},
        {1,
         "for (int k = 0; k < height; k++) out[x * width + k] += in[k];",
         {700, 1, 0, 90, 90, 0},
         {SIDE, 1, 0, 90, 91, 0}},
        {2, "out[y * width + x] = in[x];", {1000, 800, 0, 1000, 0, 0}, {1001, 2, 0, 1000, SIDE, 0}},
        {2,
         "if (x < width - 1 - step && y < width - step)\n"
         "out[width * (x + 1 + step) + y + step] -= out[width * step + y + step];",
         {512, 512, 0, 500, 0, 77},
         {SIDE, SIDE, -2, SIDE, SIDE, 1}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases) && !lacks_analyser(); index++) {
        g_test_message("%s", cases[index].body);
        unsigned dimensions = cases[index].dimensions;
        Verdict verdict = judge(dimensions, cases[index].body, "", "");
        g_assert_null(verdict.reason);
        g_assert_true(swt_premises_hold(verdict.premises, dimensions, read_variable, &cases[index].covered));
        g_assert_false(
            swt_premises_hold(verdict.premises, dimensions + 1, read_variable, &cases[index].covered));
        g_assert_false(swt_premises_hold(verdict.premises, dimensions, read_variable, &cases[index].racing));
    }
}

static void test_drivers_macros(void)
{
    if (lacks_analyser())
        return;
    const char *waits = "#ifdef MAX_WORK_DIM\nbarrier(CLK_GLOBAL_MEM_FENCE);\n#else\nout[x] = 1;\n#endif";
    test_assert_contains(judge(1, waits, "", "").reason, "barriers or atomics at k.cl:5");
    const char *nested = "#if __OPENCL_VERSION__ >= 110\n#define NEW 1\n#endif\n"
                         "#if !NEW\n#if 1\nout[0] = x;\n#else\nout[1] = x;\n#endif\n"
                         "#elif defined(__NVPTX__)\nout[2] = x;\n"
                         "#elif NEW\n#ifdef GROUPED\nx = get_local_id(0);\n#endif\nout[x] = 1;\n"
                         "#else\nout[3] = x;\n#endif";
    g_assert_null(judge(1, nested, "", "").reason);
    g_assert_null(judge(1, "#undef __opencl_c_int64\nout[x] = 1;", "", "").reason);
    const char *added = "#ifndef ID\n#define ID get_global_id\n#endif\nout[x] = ID(0);";
    g_setenv("POCL_EXTRA_BUILD_FLAGS", "-DGROUPED -DID=get_group_id", true);
    test_assert_contains(judge(1, nested, "", "").reason, "ids or sizes");
    test_assert_contains(judge(1, added, "", "").reason, "ids or sizes");
    g_unsetenv("POCL_EXTRA_BUILD_FLAGS");
}

static void test_group_ids(void)
{
    if (lacks_analyser())
        return;
    const char *own = "out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = get_num_groups(0);";
    g_assert_null(judge(1, own, "", "").reason);
    test_assert_contains(judge(1, own, "", "--flags none").reason, "ids or sizes");
    test_assert_contains(judge(1, "out[get_local_id(0)] = x;", "", "").reason, "race");
    test_assert_contains(judge(1, "out[x] += get_local_size(0) * 0.3f;", "", "").reason, "reals");
    test_assert_contains(judge(1, "#define ID(of) get_##of##_id(0)\nout[x] = ID(group);", "", "").reason,
                         "ids or sizes at k.cl:5");
}

static void test_atomics(void)
{
    static const char *const cases[][2] = {
        {"atomic_add(N + (x & 7), x); atomic_add(N + width, 1); out[x + 40] = 1;", NULL},
        {"atomic_add(N, x);\natomic_max(N, 9);", "race at k.cl:"},
        {"atomic_inc(N + 31);\nout[x] = 1;", "race at k.cl:"},
        {"atomic_inc(N); out[x + 1] = *N;", "race at k.cl:4"},
        {"out[x + 1] = atomic_inc(N);", "atomics at k.cl:4"},
        {"atomic_xchg(N, x);", "atomics at k.cl:4"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases) && !lacks_analyser(); index++) {
        g_autofree char *body = g_strconcat("global int *N = (global int *)out; ", cases[index][0], NULL);
        const char *reason = judge(1, body, "", "").reason;
        if (cases[index][1])
            test_assert_contains(reason, cases[index][1]);
        else
            g_assert_null(reason);
    }
}

static void test_arrays_of_indexes(void)
{
#define EACH "int j[3] = {x, (x + 1) % 32, (x + 31) % 32}; for (int i = 0; i < 3; i++) "
    if (lacks_analyser())
        return;
    g_assert_null(judge(1, EACH "out[i * 32 + j[i]] += in[x];", "", "").reason);
    test_assert_contains(judge(1, EACH "out[i * 31 + j[i]] += in[x];", "", "").reason, "race");
}

static void test_rounding(void)
{
    if (lacks_analyser())
        return;
    const char *divides = "out[x] = (in[x] + 1) / (out[x] + 1);";
    g_assert_null(judge(1, divides, "", "").reason);
    test_assert_contains(judge(1, divides, "-cl-fast-relaxed-math", "").reason, "work-group at k.cl:4");
    g_assert_null(judge(1, divides, "-cl-fast-relaxed-math", "--flags fast").reason);
    g_assert_null(judge(1, "out[x] = in[x / width];", "-cl-fast-relaxed-math", "").reason);
}

static void test_settled_arithmetic(void)
{
#define LOOP "for (int k = 0; k < width; k++) "
    static const struct {
        bool is_settled;
        const char *body, *options;
    } cases[] = {
        {true, "out[x] = 0; " LOOP "out[x] += 3 * in[k] * in[x + k];", ""},
        {true, "out[x] *= in[x]; " LOOP "out[x] += in[k] * in[x + k];", ""},
        {true, "out[x] = sqrt(in[x] - in[x + 1]) / (in[x] + 3);", ""},
        {true, "((global int *)out)[x] += as_int(in[x]) / width;", "-cl-fast-relaxed-math"},
        {false, LOOP "out[x] += in[k];", "-cl-mad-enable"},
        {false, "out[x] = exp(in[x]);", ""},
        {false, "out[x] = in[x] * in[0]; " LOOP "out[x] += in[k];", ""},
        {false, "out[x] = fabs(in[x] / 3); " LOOP "out[x] += in[k];", ""},
        {false, "vstore2(vload2(x, in) * 3, x, out); " LOOP "out[2 * x] += in[k];", ""},
        {false, "float t[2] = {in[0] * 3, in[1]}; " LOOP "out[x] += t[k & 1];", ""},
        {false, "out[x] = 3; " LOOP "out[x] = (in[k] + 1) / out[x];", ""},
        {false, "out[x] = 0.3f; " LOOP "out[x] = out[x] * 0.7f + in[k];", ""},
        {false, LOOP "out[x] += k * 0.3f;", ""},
        {false, "float t = in[x]; " LOOP "{ out[x] += t; t = in[k] * 3; }", ""},
        {false,
         "void add(global int *, global int *); add((global int *)out + x, (global int *)out + x); }\n"
         "kernel void add(global int *a, global int *b) { *a = 1; *a += *b;",
         ""},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases) && !lacks_analyser(); index++) {
        g_test_message("%s", cases[index].body);
        Verdict verdict = judge(1, cases[index].body, cases[index].options, "--flags fast");
        g_assert_null(verdict.reason);
        g_assert_cmpint(verdict.is_settled, ==, cases[index].is_settled);
    }
}

static void test_missing_database(void)
{
    test_assert_contains(test_run(0, "apply --db typo.db -- true")->messages, "typo.db");
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/proofs/premises", test_premises);
    test_add("/proofs/drivers-macros", test_drivers_macros);
    test_add("/proofs/group-ids", test_group_ids);
    test_add("/proofs/atomics", test_atomics);
    test_add("/proofs/arrays-of-indexes", test_arrays_of_indexes);
    test_add("/proofs/rounding", test_rounding);
    test_add("/proofs/settled-arithmetic", test_settled_arithmetic);
    test_add("/proofs/missing-database", test_missing_database);
    return g_test_run();
}
