#include "tests/tune/sample.h"

void sample_write(Sample sample)
{
    test_write("k.cl",
               "%s\n__kernel void k(__global %s *out, __global const float *in) {\n"
               "const int i = get_global_id(0), n = get_global_size(0); const float x = in[i];\n%s\n}\n",
               sample.prelude ?: "", sample.type ?: "float", sample.body ?: "out[i] = x;");
    const char *values = sample.values ?: "[0, 1, 2, 3]";
    g_autofree char *json = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'V', 'Type': 'int', 'Values': '%s', "
        "'Default': %d}%s%s],\n"
        "  'Conditions': [{'Expression': '%s'}]},\n"
        " 'KernelSpecification': {'Language': 'OpenCL', 'KernelName': 'k', 'KernelFile': 'k.cl', "
        "'ProblemSize': [%u],\n"
        "  'GlobalSize': {'X': 'ProblemSize[0]'}, 'LocalSize': {'X': '%s'}, %s%s\n"
        "  'Arguments': [\n"
        "   {'Name': 'out', 'Type': '%s', 'MemoryType': 'Vector', 'AccessType': '%s', 'Size': "
        "'ProblemSize[0]'},\n"
        "   {'Name': 'in', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'ReadOnly', 'Size': "
        "'ProblemSize[0]', %s}]}}\n",
        values, (int)g_ascii_strtoll(values + 1, NULL, 10), sample.parameter ? ", " : "",
        sample.parameter ?: "", sample.condition ?: "True", sample.size ?: 256, sample.group ?: "16",
        sample.extra ?: "", sample.extra ? "," : "", sample.type ?: "float", sample.access ?: "WriteOnly",
        sample.input ?: "'FillType': 'Random'");
    test_write("p.json", "%s", g_strdelimit(json, "'", '"'));
}

const TestResult *sample_tune(const char *options)
{
    return test_run(0, "tune p.json --strategy exhaustive --json %s", options);
}

void sample_assert_statuses(const TestResult *result, const char *statuses)
{
    g_autoptr(GString) found = g_string_new(NULL);
    const cJSON *trial = NULL, *best = cJSON_GetObjectItem(result->json, "best");
    cJSON_ArrayForEach(trial, test_item(result->json, "trials")) {
        const char *status = test_text(trial, "status");
        g_string_append_printf(found, "%s%s", found->len ? " " : "", status);
        g_assert_cmpint(cJSON_IsNumber(test_item(trial, "time_ms")), ==, g_str_equal(status, "ok"));
        if (cJSON_IsObject(best) &&
            cJSON_Compare(test_item(trial, "config"), test_item(best, "config"), true))
            g_assert_cmpstr(status, ==, "ok");
    }
    if (!g_str_equal(found->str, statuses))
        g_printerr("%s\n", result->output);
    g_assert_cmpstr(found->str, ==, statuses);
}

void sample_assert_undisturbed(void)
{
    g_assert_true(g_file_test("watched", G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test("disturbed", G_FILE_TEST_EXISTS));
}

void sample_set_variable(const char *name, const char *value)
{
    g_setenv(name, value, true);
    g_test_queue_destroy((GDestroyNotify)g_unsetenv, (gpointer)name);
}

void sample_mock(const char *fault)
{
    sample_set_variable("LD_PRELOAD", g_test_get_filename(G_TEST_BUILT, "tests/tune/mock_driver.so", NULL));
    sample_set_variable("MOCK_FAULT", fault);
}

guint sample_count_built(const char *text)
{
    g_autofree char *built = NULL;
    g_assert_true(g_file_get_contents("built.txt", &built, NULL, NULL));
    g_auto(GStrv) pieces = g_strsplit(built, text, -1);
    return g_strv_length(pieces) - 1;
}
