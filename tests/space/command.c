/* swarmtune space */
#include "tests/support/command.h"

static void write_problem(const char *condition)
{
    test_write("problem.json",
               "{\"ConfigurationSpace\": {\"TuningParameters\": ["
               "{\"Name\": \"block_size_x\", \"Type\": \"int\", \"Values\": \"[2**k for k in range(8)]\"},"
               "{\"Name\": \"TILE\", \"Type\": \"int\", \"Values\": \"list(range(1, 21))\"}],"
               "\"Conditions\": [{\"Expression\": \"TILE <= 4\"}, {\"Expression\": \"%s\"}]},"
               "\"KernelSpecification\": {\"Language\": \"CUDA\", \"KernelName\": \"absent\","
               "\"KernelFile\": \"absent.cu\", \"ProblemSize\": [64], \"Frobnicate\": []}}",
               condition);
}

static void test_counts(void)
{
    write_problem("ProblemSize[0] % (block_size_x * TILE) == 0");
    const TestResult *result = test_run(0, "space problem.json --json");
    g_assert_cmpfloat(test_number(result->json, "combinations"), ==, 160);
    g_assert_cmpfloat(test_number(result->json, "valid"), ==, 7 + 6 + 5);
    g_assert_true(cJSON_IsTrue(test_item(result->json, "exact")));
    test_assert_contains(result->messages, "Frobnicate");

    result = test_run(0, "space problem.json --size 3");
    test_assert_contains(result->output, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ..., 20]");
    test_assert_contains(result->output, "Valid:        2\n");
}

static void test_empty(void)
{
    write_problem("TILE > 9");
    const TestResult *result = test_run(0, "space problem.json --json");
    g_assert_cmpfloat(test_number(result->json, "valid"), ==, 0);
    test_assert_contains(result->messages, "'TILE <= 4' together with 'TILE > 9'");
}

static void test_bad_conditions(void)
{
    write_problem("TILES > 1");
    const char *messages = test_run(2, "space problem.json")->messages;
    test_assert_contains(messages, "problem.json");
    test_assert_contains(messages, "Conditions[1]");
    test_assert_contains(messages, "did you mean 'TILE'?");
    write_problem("TILE ** block_size_x > 1");
    test_assert_contains(test_run(2, "space problem.json")->messages, "overflow");
}

static void test_launch(void)
{
    test_write("problem.json",
               "{\"ConfigurationSpace\": {\"Conditions\": \"GROUP > 8\", \"TuningParameters\":"
               "{\"Name\": \"GROUP\", \"Values\": [8, 16, 32], \"Default\": 8}},"
               "\"KernelSpecification\": {\"ProblemSize\": [64, 3], \"LocalSize\": {\"X\": \"GROUP\"},"
               "\"GlobalSize\": {\"X\": \"ProblemSize[0]\", \"Y\": \"ProblemSize[1]\"}}}");
    const TestResult *result = test_run(0, "space problem.json");
    test_assert_contains(result->messages, "the default configuration breaks the condition 'GROUP > 8'");
    test_assert_contains(result->output,
                         "With GROUP=16, by the GlobalSize rule:\nGlobal size:  64x3\nLocal size:   16x1\n");
    test_assert_contains(test_run(0, "space problem.json --size 65x3 --json")->messages,
                         "65 is not a multiple");
}

static void test_other_operands(void)
{
    test_assert_contains(test_run(2, "space spgemm")->messages, "is a workload");
    test_assert_contains(test_run(2, "space .")->messages, "is a folder");
    test_assert_contains(test_run(2, "space k.cl")->messages, "swarmtune init");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/space/command/counts", test_counts);
    test_add("/space/command/empty", test_empty);
    test_add("/space/command/bad-conditions", test_bad_conditions);
    test_add("/space/command/launch", test_launch);
    test_add("/space/command/other-operands", test_other_operands);
    return g_test_run();
}
