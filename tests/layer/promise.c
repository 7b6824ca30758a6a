/* `apply` does not change results. Random kernels are captured and tuned on harmless launches, and run on
 * others. One that is free of races must give the same bits as alone. One that races has no result to
 * compare, and must be left as it is. All accesses stay within the buffers.
 *
 * SWARMTUNE_TEST_SEED is the first round's seed, and SWARMTUNE_TEST_ROUNDS their number. */
#include "problem/source/rewrites.h"
#include "tests/layer/launcher.h"
#include "tests/layer/support.h"

enum { KERNELS = 6, LAUNCHES = 10, START = 1024, PADDED_KERNEL = 4 };

#define PICK(random, ...) \
    (((const int[]){__VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const int[]){__VA_ARGS__})))])
#define PICK_TEXT(random, texts) ((texts)[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))])

/* START + x * step + y * width + shift * shifts + constant */
typedef struct {
    int step, shifts, constant;
} Index;

typedef enum { UNGUARDED, BELOW_LIMIT, BELOW_WIDTH, FROM_SHIFT } Guard;

typedef struct {
    int dimensions;
    Guard guard;
    Index read, write;
    bool wraps; /* x is taken modulo `limit` */
    bool reads_group, requires_group;
    int group;
} Kernel;

typedef struct {
    unsigned launches, racing, changed, regrouped, trimmed;
} Counts;

static void append_index(GString *source, const Kernel *kernel, Index index)
{
    g_string_append_printf(source, "out[%d + %s * %d + y * width + shift * %d + %d]", START,
                           kernel->wraps ? "x % limit" : "x", index.step, index.shifts, index.constant);
}

static int place_of(const Kernel *kernel, Index index, const Launch *launch, int x, int y)
{
    int place = START + (kernel->wraps ? x % launch->limit : x) * index.step + y * launch->width +
                launch->shift * index.shifts + index.constant;
    g_assert_true(place >= 0 && place < BUFFER_FLOATS);
    return place;
}

/* Values stay finite. `@` is an operand. */
static void append_value(GString *source, GRand *random, int depth, bool is_plain)
{
    static const char *const leaves[] = {"u", "v", "factor", "(u - 1)", "0.3f"};
    static const char *const plain[] = {"(@ + @)",
                                        "(@ * @)",
                                        "(@ - @)",
                                        "(@ * @ + @)",
                                        "(@ / (0.5f + fabs(@)))",
                                        "sqrt(fabs(@))",
                                        "mad(@, @, @)",
                                        "fma(@, @, @)",
                                        "fmin(@, @)",
                                        "fmod(@, 0.5f + fabs(@))",
                                        "floor(@ * 9)",
                                        "ldexp(@, 2)",
                                        "clamp(@, 0.7f, 1.2f)",
                                        "(u > v ? @ : @)",
                                        "((u - 1) / v + @)"};
    static const char *const others[] = {"rsqrt(0.5f + fabs(@))",
                                         "native_divide(@, v)",
                                         "sin(@)",
                                         "exp(-fabs(@))",
                                         "log(1 + fabs(@))",
                                         "mix(@, @, u)",
                                         "dot((float2)(@, u), (float2)(v, @))",
                                         "half_sqrt(fabs(@))",
                                         "hypot(@, @)"};
    const char *form = depth == 0                           ? PICK_TEXT(random, leaves)
                       : is_plain || g_rand_boolean(random) ? PICK_TEXT(random, plain)
                                                            : PICK_TEXT(random, others);
    for (; *form; form++)
        if (*form == '@')
            append_value(source, random, depth - 1, is_plain);
        else
            g_string_append_c(source, *form);
}

static Kernel append_kernel(GString *source, GRand *random, int number)
{
    static const char *const guards[] = {"1", "x < limit", "x < width", "x >= shift"};
    static const char *const conditions[] = {"0",
                                             "0",
                                             "0",
                                             "0",
                                             "defined(NOBODY_DEFINES_THIS)",
                                             "__OPENCL_C_VERSION__ < 110",
                                             "defined(FROM_ENVIRONMENT)",
                                             "defined(MAX_WORK_DIM) || defined(__NV_CL_C_VERSION)",
                                             "defined(ATOMIC_VAR_INIT)"};
    static const char *const atomics[] = {"add", "xor", "max"};
    static const char *const marks[] = {"get_group_id(0)", "get_local_id(0) + 3 * get_group_id(1)",
                                        "get_num_groups(0) + 5 * get_local_size(0) + get_local_size(2)",
                                        "get_local_id(0) * get_num_groups(1) + get_group_id(2)",
                                        "as_int(get_local_size(0) * 0.3f + u)"};
    Kernel kernel = {PICK(random, 1, 2),
                     PICK(random, UNGUARDED, BELOW_LIMIT, BELOW_WIDTH, FROM_SHIFT),
                     .write = {PICK(random, 1, 1, 2), PICK(random, 0, 1), 0},
                     .wraps = PICK(random, 0, 0, 0, 0, 1),
                     .reads_group = number % 2,
                     .requires_group = number % 4 == 3,
                     .group = number % 4 == 1 ? 2 : 1};
    if (number == PADDED_KERNEL) {
        kernel.dimensions = 2;
        kernel.guard = BELOW_LIMIT;
        kernel.group = 128;
    }
    kernel.read = (Index){kernel.write.step, PICK(random, 0, 1, -1), PICK(random, 0, kernel.write.step - 1)};
    g_string_append_printf(
        source,
        "kernel %s void k%d(global float *out, global const float *in, int width, int shift, int limit, "
        "float "
        "factor)\n"
        "{\nint x = %s, y = get_global_id(1);\nif (!(%s))\nreturn;\nfloat u = in[%d + x], v = ",
        kernel.requires_group ? "__attribute__((reqd_work_group_size(1, 1, 1)))" : "", number,
        kernel.reads_group ? "get_global_offset(0) + get_group_id(0) * get_local_size(0) + get_local_id(0)"
                           : "get_global_id(0)",
        guards[kernel.guard], START + 1);
    append_index(source, &kernel, kernel.read);
    if (number % 3 == 2) /* below all other places */
        g_string_append_printf(source, ";\natomic_%s((global int *)out + (x & 255), as_int(u) + y)",
                               PICK_TEXT(random, atomics));
    g_string_append(source, ";\nfloat result = ");
    append_value(source, random, PICK(random, 0, 1, 1, 2, 2, 3), PICK(random, 0, 1, 1));
    g_string_append_printf(source, ";\n#if %s\nresult += (factor - 1) * get_group_id(0);\n#endif\n",
                           PICK_TEXT(random, conditions));
    append_index(source, &kernel, kernel.write);
    /* It needs both reads. */
    g_string_append_printf(source,
                           " = as_float(as_int(result) ^ ((as_int(u) + as_int(v) + (int)(%s)) & 255));\n}\n",
                           kernel.reads_group ? PICK_TEXT(random, marks) : "0");
    return kernel;
}

static bool runs(const Kernel *kernel, const Launch *launch, int x)
{
    return kernel->guard == BELOW_LIMIT   ? x < launch->limit
           : kernel->guard == BELOW_WIDTH ? x < launch->width
                                          : kernel->guard == UNGUARDED || x >= launch->shift;
}

/* By trying every item: first who writes each place, then whether another touches it. */
static bool races(const Kernel *kernel, const Launch *launch)
{
    g_autofree int *writers = g_new0(int, BUFFER_FLOATS);
    for (int pass = 0; pass < 2; pass++) {
        for (int item = 1; item <= launch->columns * launch->rows; item++) {
            int x = launch->offset + (item - 1) % launch->columns, y = (item - 1) / launch->columns;
            if (!runs(kernel, launch, x))
                continue;
            int written = place_of(kernel, kernel->write, launch, x, y);
            int places[] = {written, place_of(kernel, kernel->read, launch, x, y),
                            launch->is_aliased ? START + 1 + x : written};
            for (size_t index = 0; index < G_N_ELEMENTS(places) && pass == 1; index++)
                if (writers[places[index]] && writers[places[index]] != item)
                    return true;
            writers[written] = writers[written] ?: item;
        }
    }
    return false;
}

static Launch harmless_launch(const Kernel *kernel, int number)
{
    int columns = kernel->dimensions == 1 ? 1 << 16 : 256;
    return (Launch){number,
                    kernel->dimensions,
                    columns,
                    (1 << 16) / columns,
                    .width = columns * kernel->write.step,
                    .limit = number == PADDED_KERNEL ? 150 : columns,
                    .group = kernel->group};
}

static Launch other_launch(GRand *random, const Kernel *kernel, int number)
{
    Launch launch = harmless_launch(kernel, number);
    launch.columns = launch.columns * PICK(random, 4, 4, 4, 2, 6, 8) / 4;
    launch.offset = PICK(random, 0, 0, 0, 1, 8);
    launch.width = PICK(random, launch.width, launch.columns * kernel->write.step,
                        launch.columns * kernel->write.step, launch.width + 5, launch.width - 1);
    launch.shift = PICK(random, 0, 0, 0, 1, -1, 2, 64);
    launch.limit =
        PICK(random, launch.limit, launch.columns, launch.columns, launch.columns - 3, launch.limit / 2);
    launch.is_aliased = PICK(random, 0, 0, 0, 0, 0, 0, 0, 1);
    launch.group = PICK(random, launch.group, launch.group, launch.group, 4);
    launch.group = kernel->requires_group ? 1 : launch.group;
    launch.seed = (unsigned)g_rand_int_range(random, 1, 1000);
    return launch;
}

static char *command_for(const char *options, const char *file, const GArray *launches)
{
    g_assert_true(g_file_set_contents(file, launches->data, (gssize)(launches->len * sizeof(Launch)), NULL));
    g_autofree char *launcher =
        g_shell_quote(g_test_get_filename(G_TEST_BUILT, "tests/layer/launcher", NULL));
    return g_strdup_printf("%s kernels.cl '%s' %s", launcher, options, file);
}

/* The launches that were changed, with `flag` among their flags. */
static unsigned count_changed(const TestResult *result, const char *flag)
{
    double count = 0;
    for (const cJSON *row = test_item(result->json, "changed")->child; row; row = row->next)
        if (strstr(test_text(row, "flags"), flag))
            count += test_number(row, "launches");
    return (unsigned)count;
}

static const char *output_of(const char *command)
{
    GStrv words = NULL;
    g_assert_true(g_shell_parse_argv(command, NULL, &words, NULL));
    return test_run_words(0, words)->output;
}

static void assert_same_results(const char *database, const char *command, Counts *counts)
{
    const char *alone = output_of(command);
    const TestResult *applied = test_run(0, "apply --db %s --always-build --json -- %s", database, command);
    test_assert_contains(applied->messages, alone);
    counts->changed += count_changed(applied, "");
    for (const cJSON *row = test_item(applied->json, "changed")->child; row; row = row->next)
        counts->trimmed +=
            cJSON_IsTrue(test_item(row, "trims_padding")) ? (unsigned)test_number(row, "launches") : 0;
    counts->regrouped += count_changed(applied, SWT_OWN_GROUP_PREFIX);
}

/* Leaves the padded kernel so few work-groups that a search is sure to try a trim. */
static void narrow_padded_kernel(guint32 seed)
{
    g_autofree char *index = g_strdup_printf("work%u/capture.json", seed),
                    *name = g_strdup_printf("k%d", PADDED_KERNEL);
    g_autofree char *path = g_strdup_printf(
        "work%u/%s", seed, test_text(layer_kernel(layer_json(index), name), "problems.0.file"));
    const cJSON *problem = layer_json(path),
                *sides = test_item(problem, "ConfigurationSpace.TuningParameters");
    cJSON_ReplaceItemInObject(sides->child, "Values", cJSON_CreateString("[16, 128]"));
    cJSON_ReplaceItemInObject(sides->child->next, "Values", cJSON_CreateString("[1]"));
    g_autofree char *text = cJSON_Print(problem);
    test_write(path, "%s", text);
}

static void run_round(guint32 seed, Counts *counts)
{
    static const char *const all_options[] = {
        "", "", "", "-cl-fast-relaxed-math", "-cl-denorms-are-zero", "-cl-mad-enable"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *options = PICK_TEXT(random, all_options);
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GArray) harmless = g_array_new(false, false, sizeof(Launch)),
                      free_ones = g_array_copy(harmless), racing = g_array_copy(harmless);
    for (int number = 0; number < KERNELS; number++) {
        Kernel kernel = append_kernel(source, random, number);
        Launch launch = harmless_launch(&kernel, number);
        g_assert_false(races(&kernel, &launch));
        g_array_append_val(harmless, launch);
        for (int index = 0; index < LAUNCHES; index++) {
            launch = other_launch(random, &kernel, number);
            g_array_append_val(races(&kernel, &launch) ? racing : free_ones, launch);
        }
    }
    g_test_message("seed %u, options '%s':\n%s", seed, options, source->str);
    test_write("kernels.cl", "%s", source->str);
    g_autofree char *database = g_strdup_printf("%u.db", seed),
                    *learning = command_for(options, "harmless", harmless),
                    *comparing = command_for(options, "free", free_ones),
                    *risking = command_for(options, "racing", racing);
    test_run(0, "capture --output work%u -- %s", seed, learning);
    narrow_padded_kernel(seed);
    test_run(0, "tune work%u --db %s --kernel-budget 3 --min-share 0.000001 --workers 1", seed, database);
    test_run(0,
             "tune work%u --db %s --kernel k%d --limit 'SWT_TRIM_X >= 0' --strategy exhaustive --workers 1",
             seed, database, PADDED_KERNEL);
    assert_same_results(database, comparing, counts);
    g_assert_cmpuint(
        count_changed(test_run(0, "apply --db %s --always-build --json -- %s", database, risking), ""), ==,
        0);
    g_setenv("POCL_EXTRA_BUILD_FLAGS", "-DFROM_ENVIRONMENT", true);
    g_assert_cmpuint(count_changed(test_run(0, "apply --db %s --json -- %s", database, learning), ""), ==, 0);
    g_unsetenv("POCL_EXTRA_BUILD_FLAGS");
    counts->launches += free_ones->len;
    counts->racing += racing->len;
}

/* Each stores a value, and uses it again after a store to the other buffer, which only `restrict` sees past.
 * The second step may be a loop. */
static void append_storing_kernel(GString *source, GRand *random, int number)
{
    static const char *const stored[] = {"0.3f", "u + v", "u / v", "u * v + factor", "u * v", "-0.0f", "u"};
    static const char *const loops[] = {"int k = 1;", "for (int k = 0; k < limit; k++)",
                                        "for (int k = 0; k < 16; k++)"};
    static const char *const updates[] = {
        "W * 0.7f + v", "v - fabs(W)",          "W + u * v",    "W * u + v",      "W + v", "u / (W + 3)",
        "W * u",        "(W + u * v) + factor", "k * 0.3f + W", "W + u / (k + 3)"};
    bool is_fixed = number < 2;
    g_string_append_printf(source,
                           "kernel void k%d(global float *out, global float *in, int width, int shift, int "
                           "limit, float factor)\n"
                           "{\nint x = get_global_id(0);\nfloat u = in[2 * x], v = W;\nW = %s;\n%s {\nin[2 * "
                           "x + 1] = v;\nW = %s;\n}\n}\n",
                           number, is_fixed ? stored[number] : PICK_TEXT(random, stored),
                           is_fixed ? loops[0] : PICK_TEXT(random, loops),
                           is_fixed ? updates[0] : PICK_TEXT(random, updates));
}

/* Builds them with the flags itself, since `apply` does so only for a gain. PoCL then works out the first
 * kernel's product itself, and rounds it. The second has no such constant. */
static unsigned count_settled(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) source = g_string_new("#define W out[x]\n");
    g_autoptr(GArray) harmless = g_array_new(false, false, sizeof(Launch)), others = g_array_copy(harmless);
    for (int number = 0; number < KERNELS; number++) {
        append_storing_kernel(source, random, number);
        Launch launch = {number, 1, 1 << 12, 1, .limit = 19, .group = 64};
        g_array_append_val(harmless, launch);
        launch.seed = seed;
        g_array_append_val(others, launch);
    }
    g_test_message("seed %u:\n%s", seed, source->str);
    test_write("kernels.cl", "%s", source->str);
    g_autofree char *database = g_strdup_printf("%u.db", seed),
                    *learning = command_for("", "harmless", harmless),
                    *comparing = command_for("", "others", others);
    test_run(0, "capture --output work%u -- %s", seed, learning);
    test_run(0, "tune work%u --db %s --kernel-budget 2 --min-share 0.000001 --workers 1", seed, database);
    const cJSON *rows = test_item(
        test_run(0, "sql --db %s --json \"SELECT problem FROM features WHERE features ->> 'is_settled'\"",
                 database)
            ->json,
        "rows");
    g_auto(GStrv) alone = g_strsplit(output_of(comparing), "\n", 0);
    g_autofree char *rearranged =
        swt_source_with_flags(source->str, SWT_RESTRICT_OPTION " " SWT_UNROLL_OPTION);
    test_write("kernels.cl", "%s", rearranged);
    const char *output = output_of(comparing);
    for (const cJSON *row = rows->child; row; row = row->next)
        test_assert_contains(output, alone[g_ascii_strtoull(test_text(row, "problem") + 1, NULL, 10)]);
    return cJSON_GetArraySize(rows);
}

static guint32 number_from(const char *variable, guint32 otherwise)
{
    return g_getenv(variable) ? (guint32)g_ascii_strtoull(g_getenv(variable), NULL, 10) : otherwise;
}

static void test_random_launches(void)
{
    if (!layer_has_analyser()) {
        g_test_skip("built without LLVM");
        return;
    }
    Counts counts = {0};
    guint32 first = number_from("SWARMTUNE_TEST_SEED", 1);
    for (guint32 round = 0; round < number_from("SWARMTUNE_TEST_ROUNDS", 1); round++)
        run_round(first + round, &counts);
    g_test_message("%u launches gave the same bits, %u of them with other settings, which %u read and %u "
                   "trimmed; %u that "
                   "race were left alone",
                   counts.launches, counts.changed, counts.regrouped, counts.trimmed, counts.racing);
    g_assert_cmpuint(counts.changed, >, 0);
    g_assert_cmpuint(counts.regrouped, >, 0);
    g_assert_cmpuint(counts.trimmed, >, 0);
}

static void test_rearranging(void)
{
    if (!layer_has_analyser()) {
        g_test_skip("built without LLVM");
        return;
    }
    guint32 first = number_from("SWARMTUNE_TEST_SEED", 1);
    for (guint32 round = 0; round < number_from("SWARMTUNE_TEST_ROUNDS", 1); round++) {
        unsigned count = count_settled(first + round);
        g_test_message("%u of %d kernels are settled", count, KERNELS);
        g_assert_true(count > 0 && count < KERNELS);
    }
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/promise/random-launches", test_random_launches);
    test_add("/promise/rearranging", test_rearranging);
    return g_test_run();
}
