/* The layer under other loaders and drivers than the system's. */
#include "tests/layer/support.h"

static const TestResult *run_loaded(const char *command, const char *arguments)
{
    g_autofree char *program = g_shell_quote(g_test_get_filename(G_TEST_BUILT, "tests/layer/loaded", NULL));
    return test_run(0, "%s --json -- %s %s", command, program, arguments);
}

static void assert_both_captured(const char *arguments)
{
    const cJSON *index = run_loaded("capture --output work", arguments)->json;
    g_assert_cmpstr(test_text(index, "kernels.0.name"), ==, "heavy");
    g_assert_cmpstr(test_text(index, "kernels.1.name"), ==, "light");
    for (const cJSON *kernel = test_item(index, "kernels.0"); kernel; kernel = kernel->next) {
        g_assert_cmpfloat(test_number(kernel, "launches"), ==, 4);
        test_item(kernel, "problems.0");
    }
    /* No processor takes 300 million steps in less. */
    g_assert_cmpfloat(test_number(index, "kernels.0.time_ms"), >, 0.1);
}

static void test_second_loader(void)
{
    assert_both_captured("system light copy heavy");
}

static void test_current_loader(void)
{
    assert_both_captured("current light current heavy");
    g_assert_null(strstr(run_loaded("apply", "current light")->messages, "never loaded"));
}

static void test_constant_events(void)
{
    assert_both_captured("clockless light clockless heavy");
}

int main(int count, char **words)
{
    layer_test_init(&count, &words);
    test_add("/loaders/second", test_second_loader);
    test_add("/loaders/current", test_current_loader);
    test_add("/loaders/constant-events", test_constant_events);
    return g_test_run();
}
