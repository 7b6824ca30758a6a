/* What captured launches need of a problem file: images, samplers, views, offsets, and identical results. */
#include "tests/tune/sample.h"

/* Writes p.json and k.cl, whose kernel k has the parameter V = 0, 1. JSON is written with single quotes. */
static void write_problem(const char *source, const char *members)
{
    g_autofree char *json = g_strdelimit(
        g_strdup_printf(
            "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'V', 'Type': 'int', 'Values': [0, 1],"
            " 'Default': 0}]}, 'KernelSpecification': {'KernelName': 'k', 'KernelFile': 'k.cl', %s}}",
            members),
        "'", '"');
    test_write("p.json", "%s", json);
    test_write("k.cl", "%s", source);
}

#define SIZES_2D "'GlobalSize': {'X': 8, 'Y': 4}, 'LocalSize': {'X': 2, 'Y': 2}, "
#define SIZES "'GlobalSize': {'X': 64}, 'LocalSize': {'X': 8}, "
#define IMAGE                                                                             \
    "'MemoryType': 'Image', 'Type': 'float', 'Image': {'Type': 'CL_MEM_OBJECT_IMAGE2D', " \
    "'ChannelOrder': 'CL_RGBA', 'ChannelType': 4318, 'Width': 8, 'Height': 4}"
#define COUNTING "'FillType': 'Generator', 'DataSource': 'i'"
#define EXPECT(name, formula)                                                                                \
    "'ReferenceArguments': [{'TargetName': '" name "', 'FillType': 'Generator', 'DataSource': '" formula "'" \
    "}"                                                                                                      \
    "]"

static void test_images_and_samplers(void)
{
    write_problem(
        "kernel void k(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {\n"
        "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "    write_imagef(out, at, read_imagef(in, sampler, at + (int2)(0, 9)) + (V && at.x == 3));\n"
        "}",
        SIZES_2D "'Arguments': [{'Name': 'out', " IMAGE "}, {'Name': 'in', 'AccessType': 'ReadOnly', " IMAGE
                 ", " COUNTING
                 "}, {'MemoryType': 'Sampler', 'Sampler': {'Addressing': 'CL_ADDRESS_CLAMP_TO_EDGE', "
                 "'Filter': 'CL_FILTER_NEAREST'}}], " EXPECT("out", "96 + i % 32"));
    const TestResult *result = sample_tune("");
    sample_assert_statuses(result, "ok wrong_result");
    test_assert_contains(test_text(result->json, "trials.1.reason"), "out[12] is 109, but should be 108");
}

static void test_views(void)
{
    write_problem(
        "kernel void k(global int *low, global int *high, global int *again, global int *none) {\n"
        "    int i = get_global_id(0);\n"
        "    low[i] = high[i] + (again == high) + (none == 0) + V;\n"
        "}",
        SIZES
        "'Arguments': [{'MemoryType': 'Vector', 'View': {'Of': 'all', 'Bytes': 256}},"
        "{'MemoryType': 'Vector', 'View': {'Of': 'all', 'Offset': 4096}},"
        "{'MemoryType': 'Vector', 'View': {'Of': 'all', 'Offset': 4096, 'Bytes': 4}}, {'MemoryType': 'Null'},"
        "{'Name': 'all', 'MemoryType': 'Vector', 'Type': 'int32', 'Size': 2048, 'Passed': false, " COUNTING
        "}], " EXPECT("all", "i + 1026 if i < 64 else i"));
    sample_assert_statuses(sample_tune(""), "ok wrong_result");
}

static void test_offset_and_the_drivers_group(void)
{
    write_problem(
        "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0) == 7 ? -1 : 1; }",
        "'GlobalSize': {'X': '7 + 57 * (1 - V)'}, 'LocalSize': {'X': '7 * V'}, 'GlobalOffset': [5], "
        "'Arguments': ["
        "{'Name': 'out', 'MemoryType': 'Vector', 'Type': 'int32', 'Size': 80}], " EXPECT("out",
                                                                                         "int(5 <= i < 69)"));
    const TestResult *result = sample_tune("");
    sample_assert_statuses(result, "ok wrong_result");
    g_assert_cmpfloat(test_number(result->json, "best.local_size.0"), ==, 0);
    test_assert_contains(test_run(0, "tune p.json")->output, "size_t *local = NULL;");
}

static void test_identical(void)
{
    sample_write((Sample){
        .body = "out[i] = i == 9 ? (V == 1 ? -0.0f : 0) : i == 5 ? NAN : V == 2 ? nextafter(x, 9) : x;",
        .extra = "'Tolerance': {'Identical': true}"});
    sample_assert_statuses(sample_tune(""), "ok wrong_result wrong_result ok");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"'Arguments': [{'MemoryType': 'Vector', 'View': {'Of': 'b', 'Offset': 8, 'Bytes': 9}}, {'Name': "
         "'b', "
         "'MemoryType': 'Vector', 'Type': 'int32', 'Size': 4}]",
         "Arguments[0].View: reaches beyond the 16 bytes of 'b'"},
        {"'Arguments': [{'Name': 'a', 'MemoryType': 'Vector', 'View': {'Of': 'a'}}]",
         "View.Of: 'a' is no buffer or image"},
        {"'Arguments': [{'MemoryType': 'Null', 'Passed': false}, {'MemoryType': 'Null'}]",
         "Arguments[1]: must come before"},
        {"'Arguments': [{'MemoryType': 'Sampler', 'Sampler': {'Addressing': 'CL_ADDRESS_CLAMB', 'Filter': "
         "1}}]",
         "CL_ADDRESS_CLAMP"},
        {"'Arguments': [{'MemoryType': 'Sampler', 'Sampler': {'Addressing': 4400, 'Filter': 1}}]",
         "Filter: 1 is no constant"},
        {"'Arguments': [{" IMAGE ", 'FillType': 'BinaryRaw', 'DataSource': 'k.cl'}]",
         "holds 36 bytes, but the image has 512"},
        {"'Arguments': [{" IMAGE "}]", "it is an Image, but the kernel takes"},
        {"'GlobalOffset': [-1]", "GlobalOffset[0]: must be a whole number from 0"},
        {"'Tolerance': {'Identical': true, 'Relative': 1}", "'Identical' must stand alone"},
        {"'Captured': {'Program': 'a b'}", "Captured.Program: must be 1 to 64 hexadecimal digits"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *members = g_strconcat(SIZES, cases[index][0], NULL);
        write_problem("kernel void k(global int *out) { }\n\n", members);
        test_assert_contains(test_run(2, "tune p.json")->messages, cases[index][1]);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/objects/images-and-samplers", test_images_and_samplers);
    test_add("/objects/views", test_views);
    test_add("/objects/offset-and-the-drivers-group", test_offset_and_the_drivers_group);
    test_add("/objects/identical", test_identical);
    test_add("/objects/refusals", test_refusals);
    return g_test_run();
}
