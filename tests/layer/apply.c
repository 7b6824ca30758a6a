/* `apply`. Most tests hand the layer a plan of their own for kernels that tell how they were built and
 * launched. Each launch then prints "GROUP:MARK". */
#include "base/premises.h"
#include "capture/explain.h"
#include "capture/orders.h"
#include "tests/layer/support.h"

#include <glib/gstdio.h>

enum { MOST = 4 };

typedef struct {
    size_t global, local;
    SwtPlannedSetting settings[MOST]; /* up to one without a speed-up */
    double time_ms;
    bool has_aliases;
} Launch;

typedef struct {
    bool is_bound, is_checked, always_builds;
    const char *driver;
    Launch launches[MOST];
} Plan;

#define SHAPE(size)              \
    {                            \
        {size}, "", .speedup = 2 \
    }
#define MARKED(size)                     \
    {                                    \
        {size}, "-DMARK=7", .speedup = 3 \
    }

static SwtPlannedKernel planned;
static cJSON *explanation;

/* Learns the probe's program and device from a capture. */
static void identify(const char *arguments)
{
    const cJSON *launch = layer_problem(layer_capture("", arguments), "probe");
    const cJSON *device = test_item(test_run(0, "devices --json")->json, "devices.0");
    planned = (SwtPlannedKernel){(char *)test_text(launch, "Captured.Program"), "probe",
                                 (char *)test_text(launch, "Device.Name"),
                                 (char *)test_text(device, "driver"), .proofs = NULL};
}

static void identify_usual(void)
{
    identify("probes probe/1024/16");
}

static GArray *plan_launches(const Plan *plan)
{
    GArray *launches = g_array_new(false, false, sizeof(SwtPlannedLaunch));
    for (const Launch *given = plan->launches; given < plan->launches + MOST && given->global; given++) {
        SwtPlannedLaunch launch = {1,
                                   {given->global},
                                   {given->local},
                                   given->time_ms,
                                   given->has_aliases,
                                   .settings = g_array_new(false, false, sizeof(SwtPlannedSetting))};
        for (size_t index = 0; index < MOST && given->settings[index].speedup > 0; index++)
            g_array_append_val(launch.settings, given->settings[index]);
        g_test_queue_destroy((GDestroyNotify)g_array_unref, launch.settings);
        g_array_append_val(launches, launch);
    }
    return launches;
}

static void assert_applied(const Plan *plan, const char *arguments, const char *expected)
{
    g_autoptr(GArray) launches = plan_launches(plan);
    SwtPlannedKernel kernel = planned;
    kernel.launches = launches;
    static const int64_t everywhere[] = {[SWT_PROOF_HEAD] = 1, 0, 0};
    g_autoptr(GArray) proofs = g_array_new(false, false, sizeof(int64_t));
    kernel.proofs = plan->is_bound ? NULL : g_array_append_vals(proofs, everywhere, G_N_ELEMENTS(everywhere));
    kernel.driver = (char *)plan->driver ?: kernel.driver;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_ptr_array_add(kernels, &kernel);
    g_auto(SwtApplication) run = {0};
    g_assert_true(swt_application_open(&run, NULL));
    g_autoptr(GBytes) packed = swt_orders_pack(kernels, 0);
    SwtOrders *orders = swt_orders_share(&run, packed, NULL);
    orders->shapes_are_checked = plan->is_checked;
    orders->always_builds = plan->always_builds;
    g_autofree char *line = g_strdup_printf("%s %s >output", layer_application(), arguments), *output = NULL;
    const char *layer = g_test_get_filename(G_TEST_BUILT, ".libs/swarmtune-layer.so", NULL);
    g_assert_true(swt_application_start(
        &run, &(SwtApplicationCommand){(char *[]){"sh", "-c", line, NULL}, .layer = layer}, NULL));
    swt_application_finish(&run);
    g_assert_cmpint(run.status, ==, 0);
    g_assert_true(g_file_get_contents("output", &output, NULL, NULL));
    g_assert_cmpstr(output, ==, expected);
    g_test_queue_destroy((GDestroyNotify)cJSON_Delete, explanation = cJSON_CreateObject());
    swt_orders_explain(orders, explanation);
}

static void assert_reason(const char *part)
{
    test_assert_contains(test_text(explanation, "unchanged.0.reason"), part);
}

static void test_sizes(void)
{
    identify_usual();
    Plan plan = {.launches = {{1024, 16, {SHAPE(64), SHAPE(32)}}, {16384, 16, {SHAPE(32)}}, {512, 16}}};
    assert_applied(&plan, "probes probe/1024/16 probe/16384/16 probe/512/16 neighbour/1024/16",
                   "64:0 32:0 16:0 16:0");
    g_assert_cmpstr(test_text(explanation, "changed.0.group"), ==, "64");
    g_assert_cmpstr(test_text(explanation, "changed.0.source"), ==, "measured");

    /* The nearest size decides, with its first shape that divides. What the driver refuses stays refused. */
    assert_applied(&plan,
                   "probes probe/2048/16 probe/1056/16 probe/1040/16 probe/32768/0 probe/1048576/1048576",
                   "64:0 32:0 16:0 32:0 0:0");
    g_assert_cmpstr(test_text(explanation, "changed.0.source"), ==, "predicted");

    /* A smaller launch keeps enough work-groups for the device. */
    assert_applied(&(Plan){.launches = {{16384, 16, {SHAPE(64)}}}}, "probes probe/64/16", "16:0");
}

static void test_shapes_that_matter(void)
{
    identify_usual();
    Plan plan = {.is_bound = true, .launches = {{1024, 16, {SHAPE(64)}}}};
    assert_applied(&plan, "probes probe/1024/16", "16:0");
    plan.is_checked = true;
    assert_applied(&plan, "probes probe/1024/16 probe/2048/16 probe/1024/32 probe/1024/16/same",
                   "64:0 16:0 32:0 16:0");
}

static void test_aliases(void)
{
    identify_usual();
    Plan plan = {.launches = {{1024, 16, {SHAPE(64)}}, {1024, 16, {SHAPE(32)}, .has_aliases = true}}};
    assert_applied(
        &plan,
        "probes probe/1024/16/same probe/1024/16 probe/1024/16/inside probe/1024/16/apart probe/1024/16/host",
        "16:0 64:0 16:0 64:0 16:0");
    assert_reason("overlap");
    plan.is_checked = true;
    assert_applied(&plan, "probes probe/1024/16/same probe/2048/16/same", "32:0 16:0");
}

static void test_flags(void)
{
    identify_usual();
    Plan plan = {.launches = {{1024, 16, {MARKED(64), SHAPE(32)}, .time_ms = 1e6}}};
    assert_applied(
        &plan, "probes probe/1024/16 neighbour/1024/16 probe/1024/16/apart probe/1024/16/same remade/1024/16",
        "64:7 16:0 64:7 16:0 64:7");

    plan.launches[0].time_ms = 1e-6; /* now no build pays */
    assert_applied(&plan, "probes probe/1024/16 probe/1024/16", "32:0 32:0");
    plan.always_builds = true;
    assert_applied(&plan, "probes probe/1024/16", "64:7");

    plan = (Plan){.is_bound = true, .always_builds = true, .launches = {{1024, 16, {MARKED(16)}}}};
    assert_applied(&plan, "probes probe/1024/16 probe/2048/32", "16:7 32:7");
    assert_applied(&plan, "probes probe/1024/0", layer_plain_output("probes probe/1024/0"));
}

static void test_refusals(void)
{
    identify_usual();
    Plan plan = {.always_builds = true, .launches = {{65536, 16, {SHAPE(65536), SHAPE(32)}}}};
    assert_applied(&plan, "probes probe/65536/16 probe/65536/16", "16:0 32:0");
    assert_reason("refused");
    plan.launches[0] = (Launch){1024, 16, {{{64}, "-no-such-flag", .speedup = 2}}, .time_ms = 1};
    assert_applied(&plan, "probes probe/1024/16", "16:0");
    assert_applied(&(Plan){.driver = "another", .launches = {{1024, 16, {SHAPE(64)}}}},
                   "probes probe/1024/16", "16:0");
    assert_reason("another device or driver");
}

static void test_edited_header(void)
{
    test_write("main.cl",
               "#include <outer.h>\nkernel void probe(global int *out, global int *in, int amount) {\n"
               "out[0] = get_local_size(0); out[1] = VALUE; }\n");
    test_write("headers/outer.h", "#include \"inner.h\"\n");
    test_write("headers/inner.h", "#ifdef MARK\n#define VALUE MARK\n#else\n#define VALUE 1\n#endif\n");
    identify("file main.cl '-I headers'");
    Plan plan = {.always_builds = true, .launches = {{1024, 16, {MARKED(64)}}}};
    g_assert_cmpint(g_rename("headers", "moved"), ==, 0);
    assert_applied(&plan, "file main.cl -Imoved", "64:7");
    assert_applied(&plan, "file main.cl '-Imoved -DMARK=3'", "16:3");
    test_write("moved/inner.h", "#define VALUE 2\n");
    assert_applied(&plan, "file main.cl -Imoved", "16:2");
    assert_reason("headers");
}

/* The kernel's heading becomes a text, whose length it reports. */
static void test_restrict(void)
{
    test_write("main.cl", "#define TEXT(words) #words\n"
                          "constant char heading[] = TEXT(kernel(*a));\n"
                          "kernel void probe(global int *out, global int *in, int amount) {\n"
                          "out[0] = get_local_size(0); out[1] = sizeof heading; }\n");
    identify("file main.cl ''");
    Plan plan = {.always_builds = true,
                 .launches = {{1024, 16, {{{64}, SWT_RESTRICT_OPTION, .speedup = 2}}}}};
    assert_applied(&plan, "file main.cl ''", "64:21");
    plan.launches->settings->local[0] = 16;
    assert_applied(&plan, "file main.cl ''", "16:21");
    plan.is_bound = true;
    assert_applied(&plan, "file main.cl ''", "16:11");
}

/* A second build would have a copy of its own. PoCL 3 takes no such variable, and later versions need no
 * option. */
static void test_global_variables(void)
{
    const char *kernel =
        "kernel void probe(global int *out, global int *in, int amount) { out[0] = out[1] = VALUE; }\n";
    test_write("main.cl", "constant int table[] = {1, 2};\n#define VALUE table[amount & 1]\n%s", kernel);
    identify("file main.cl ''");
    test_write(
        "main.cl",
        "#ifdef __opencl_c_program_scope_global_variables\nglobal int count;\n"
        "#define VALUE (get_global_id(0) ? 7 : (count += amount + 1, 7))\n#else\n#define VALUE 0\n#endif\n%s",
        kernel);
    if (g_str_equal(layer_plain_output("file main.cl ''"), "0:0")) {
        g_test_skip("the driver has no global variables");
        return;
    }
    test_run(0, "capture --output other -- %s file main.cl ''", layer_application());
    test_assert_contains(test_text(layer_kernel(layer_json("other/capture.json"), "probe"), "not_captured"),
                         "global variables");
}

static bool was_changed(const cJSON *json, const char *kernel)
{
    for (const cJSON *row = test_item(json, "changed")->child; row; row = row->next)
        if (g_str_equal(test_text(row, "kernel"), kernel))
            return true;
    return false;
}

static bool changes_add(void)
{
    return was_changed(test_run(0, "apply --json -- %s slow 1", layer_application())->json, "add");
}

/* The fragile kernel passes every check on the captured data, and other data breaks it. */
static void test_whole_way(void)
{
    if (!layer_has_analyser()) {
        g_test_skip("built without LLVM");
        return;
    }
    int status = 0;
    const cJSON *index = layer_capture("", "slow 0");
    g_assert_cmpstr(test_text(layer_problem(index, "add"), "Arguments.0.Name"), ==, "out");
    test_run(0, "tune work --shapes checked --kernel-budget 3 --min-share 0.001 --workers 1");
    const char *right = layer_plain_output("slow 1");

    const TestResult *result = test_run(0, "apply --explain -- %s slow 1", layer_application());
    g_assert_cmpstr(result->output, ==, right);
    test_assert_contains(result->messages, "\nadd ");
    g_assert_null(strstr(result->messages, "fragile"));

    result = test_run(0, "apply --shapes checked --json -- %s slow 1", layer_application());
    g_assert_true(was_changed(result->json, "add") && was_changed(result->json, "fragile"));
    g_assert_cmpstr(result->messages, !=, right);

    /* A plan is kept for each mode, and holds only while it and the database are as they were. */
    g_assert_true(changes_add());
    g_assert_true(g_spawn_command_line_sync("sh -c 'for plan in cache/swarmtune/plans/*; do "
                                            "sed -i s/add/odd/ $plan || exit; done'",
                                            NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    g_assert_true(changes_add());
    test_run(0, "remove --problem add --yes");
    g_assert_false(changes_add());
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/apply/sizes", test_sizes);
    test_add("/apply/shapes-that-matter", test_shapes_that_matter);
    test_add("/apply/aliases", test_aliases);
    test_add("/apply/flags", test_flags);
    test_add("/apply/refusals", test_refusals);
    test_add("/apply/edited-header", test_edited_header);
    test_add("/apply/restrict", test_restrict);
    test_add("/apply/global-variables", test_global_variables);
    test_add("/apply/whole-way", test_whole_way);
    return g_test_run();
}
