/* The fields of a T1 file, and the launches that follow from them. */
#include "tests/problem/sample.h"

#include <math.h>

#define BLOCKS "{'Name':'block_size_x','Values':'[64,32]'},{'Name':'V','Values':'[3,1]'}"
#define SCALAR(name, type, value) \
    "{'Name':'" name "','MemoryType':'Scalar','Type':'" type "','FillValue':" value "}"
#define REFERENCE(members) "'ReferenceArguments':[{'TargetName':'o','FillType':'Constant'" members "}]"

static const char *sizes(const SwtLaunch *launch)
{
    GString *text = g_string_new("");
    for (unsigned axis = 0; axis < launch->dimensions; axis++)
        g_string_append_printf(text, "%s%zu/%zu", axis ? " " : "", launch->global[axis], launch->local[axis]);
    return sample_keep(g_string_free(text, false));
}

#define assert_sizes(expected, ...) g_assert_cmpstr(sizes(sample_launch(LOAD(__VA_ARGS__), "")), ==, expected)

static void test_keys_and_words(void)
{
    REFUSED("KernelSpecification.GridDivx: unknown key; did you mean 'GridDivX'?",
            .kernel = "'GridDivx':['V']");
    REFUSED("Arguments[0].Type: unknown type 'flaot'; did you mean 'float'?",
            .arguments = SCALAR("s", "flaot", "1"));
    REFUSED("Arguments[0].MemoryType: unknown value 'Vectr'", .arguments = "{'MemoryType':'Vectr'}");
    REFUSED("Arguments[0]: 'Size' is missing", .arguments = "{'MemoryType':'vector','Type':'float'}");
    REFUSED("Arguments[0].MemoryType: OpenCL has no symbols",
            .arguments = "{'MemoryType':'Symbol','Type':'int'}");
    REFUSED("KernelSpecification.Device: must be an object", .kernel = "'Device':0");
    REFUSED("KernelFile: cannot find 'absent.cl'", .files = "'absent.cl'");
    REFUSED("Conditions[1]: column 1: unknown name 'm'",
            .conditions = "{'Expression':'V'},{'Expression':'m % V'}");
    REFUSED("only OpenCL and CUDA kernels", .kernel = "'Language':'HIP'");
    sample_warned(LOAD(.top = "'Author':'x'"), "p.json: Author: unknown key");
    g_assert_null(
        LOAD(.kernel = "'Stream':null,'Comment':'x','SharedMemory':0,'Profiling':false")->warnings[0]);
}

static void test_stray_keys(void)
{
    REFUSED("Conditions: this key belongs in ConfigurationSpace", .top = "'Conditions':['V > 1']");
    REFUSED("ReferenceArguments[0].Tolerance: this key belongs in", .kernel = REFERENCE(",'Tolerance':{}"));
    REFUSED("did you mean 'LocalSize'?", .kernel = "'block_size_names':['V']");
    REFUSED("Fill: unknown key; did you mean 'FillType'?", .arguments = "{'Fill':'Random'}");
    REFUSED("must be an object with keys like 'X' and 'Y'", .launch = "'GlobalSize':[8]");
    sample_warned(LOAD(.kernel = REFERENCE(",'Type':'float'")), "Type: unknown key");
    sample_warned(LOAD(.top = "'Conditions':[]"), "Conditions: unknown key");
    sample_warned(LOAD(.top = "'General':{'BenchmarksPath':'.'}"), "BenchmarksPath: unknown key");
}

static void test_slips(void)
{
    g_assert_cmpfloat(swt_space_count(LOAD(.conditions = "'V > 1'")->space, 1).valid, ==, 2);
    REFUSED("Conditions[0]: a list or a quoted text tests nothing", .conditions = "'V > 1, V < 4'");
    REFUSED("tests nothing", .conditions = "'`V > 1`'");
    REFUSED("'2' is a text", .parameters = "{'Name':'V','Type':'int','Values':['2']}");
    sample_warned(LOAD(.parameters = "{'Name':'V','Type':'int','Values':'[4 / 2]'}"),
                  "2.0 reaches the kernel as a real");
    sample_warned(LOAD(.source = "kernel void k() { v; }"),
                  "TuningParameters[0]: neither the source nor the launch reads 'V'");
    g_assert_null(LOAD(.source = "", .launch = "'GlobalSize':{'X':64},'LocalSize':{'X':'V'}")->warnings[0]);
    REFUSED("Arguments[1].Type: unknown type",
            .arguments = "{'MemoryType':'Vector','Type':'float64','Size':'n'}," SCALAR("n", "unsigned", "1"));
    REFUSED("a backslash in the path", .files = "'.\\b.cl'");
    REFUSED("'a [2J b' cannot name a parameter", .parameters = "{'Name':'a\\u001b[2J\\nb'}");
    sample_warned(LOAD(.top = "'x\\u001by':1"), "x y: unknown key");
    REFUSED("nothing sets the work-group", .launch = "'ProblemSize':64");
    REFUSED("ProblemSize: a list is not a whole number", .launch = "'ProblemSize':'(8, 8)'");
}

static void test_space_only(void)
{
    SwtProblem *problem =
        LOAD(.kernel = "'Language':'CUDA'", .files = "'absent.cu'", .options.space_only = true,
             .launch = "'GlobalSize':{'X':'W'},'LocalSize':{'X':'1'}", .arguments = SCALAR("n", "int32", "6"),
             .conditions = "{'Expression':'n % V == 0'}");
    g_assert_cmpfloat(swt_space_count(problem->space, 1).valid, ==, 2);
    sample_warned(problem, "GlobalSize.X: column 1: unknown name 'W'");
    REFUSED("unknown type", .arguments = SCALAR("s", "flaot", "1"), .options.space_only = true);
    /* The size of a buffer that comes from a file is not known. */
    problem =
        LOAD(.arguments = "{'Name':'o','MemoryType':'Vector','Type':'uint32','FillType':'BinaryRaw','"
                          "DataSource':'absent'},"
                          "{'MemoryType':'Vector','View':{'Of':'o','Offset':128}}",
             .kernel = "'ReferenceArguments':{'TargetName':'o','FillType':'Generator','DataSource':'i'}",
             .options.space_only = true);
    g_assert_null(problem->warnings[0]);
}

static void test_parameters(void)
{
    SwtProblem *problem =
        LOAD(.source = "V F B T", .parameters =
                                      "{'Name':'V','Type':'uint','Values':[4,8],'Default':[8]},"
                                      "{'Name':'F','Type':'float','Values':'[1e-7, 2]','Default':2},"
                                      "{'Name':'B','Type':'bool','Values':'[False, True]','Default':true},"
                                      "{'Name':'T','Type':'string','Values':'[`unsigned int`]'}");
    g_assert_true(problem->has_default);
    g_assert_cmpstr(sample_launch(problem, "")->defines, ==,
                    "#define V 8\n#define F 2.0\n#define B 1\n#define T unsigned int\n");
    g_assert_cmpstr(sample_keep(swt_launch_user_options(problem, (SwtChoice[]){0, 0, 0, 0})), ==,
                    "-DV=4 -DF=1e-07 -DB=0 -DT=\"unsigned int\"");

    problem =
        LOAD(.parameters = "{'Name':'V','Values':'[10]','Default':1},{'Name':'W','Values':[1],'Default':1}");
    g_assert_false(problem->has_default);
    sample_warned(problem, "TuningParameters[0].Default: '1' is not among the Values");
    g_assert_true(LOAD(0)->has_default);
    problem = LOAD(.parameters = "{'Name':'V','Values':'[1]'},{'Name':'V','Values':'[1,2]'}");
    g_assert_cmpfloat(swt_space_combinations(problem->space), ==, 2);
    sample_warned(problem, "replaces the earlier parameter 'V'");

    REFUSED("the value '1' is given twice", .parameters = "{'Name':'V','Values':'[1, 1.0]'}");
    REFUSED("the list is empty", .parameters = "{'Name':'V','Values':'[]'}");
    REFUSED("must give a list", .parameters = "{'Name':'V','Values':'4'}");
    REFUSED("no negative values", .parameters = "{'Name':'V','Type':'uint','Values':'[-1]'}");
    REFUSED("cannot read parameters", .parameters = "{'Name':'V','Values':[1]},{'Name':'W','Values':'V'}");
    REFUSED("cannot name a parameter", .parameters = "{'Name':'a b','Values':[1]}");
}

static void test_settings(void)
{
    SwtProblem *problem =
        LOAD(.kernel = "'Device':{'DeviceId':'2','Name':'pthread'}",
             .top = "'Search':{'Name':'brute_force','Attributes':[{'Name':'max_fevals','Value':'7'}]},"
                    "'Budget':[{'Type':'TuningDuration','BudgetValue':60},"
                    "{'Type':'ConfigurationCount','BudgetValue':9}]");
    g_assert_cmpstr(problem->name, ==, "p");
    g_assert_cmpstr(problem->strategy, ==, "exhaustive");
    g_assert_cmpstr(problem->device_name, ==, "pthread");
    g_assert_true(problem->platform_index == -1 && problem->device_index == 2);
    g_assert_true(problem->budget_seconds == 60 && problem->budget_count == 7 &&
                  isnan(problem->budget_fraction));
    sample_warned(LOAD(.top = "'Search':{'Name':'MCMC'}"), "'swarm' takes its place");
    g_assert_cmpstr(LOAD(.top = "'Search':{'Name':'nsga2'}")->strategy, ==, "swarm");
    REFUSED("did you mean 'random'?", .top = "'Search':{'Name':'randon'}");
    REFUSED("at most 1", .top = "'Budget':{'Type':'ConfigurationFraction','BudgetValue':7}");
    REFUSED("above 0", .top = "'Budget':[{'Type':'ConfigurationFraction','BudgetValue':0}]");
    REFUSED("whole number", .top = "'Budget':[{'Type':'ConfigurationCount','BudgetValue':0.5}]");
}

static void test_global_size_rule(void)
{
    assert_sizes("64/8", .launch = "'GlobalSize':{'X':64,'Y':'1','Z':'1'},'LocalSize':{'X':8}");
    assert_sizes("64/8 1/1", .launch = "'GlobalSize':{'X':64,'Y':'1'},'LocalSize':{'X':8}",
                 .source = "get_work_dim()");
    assert_sizes("32/8 6/2",
                 .launch = "'GlobalSizeType':'CUDA','GlobalSize':{'X':4,'Y':3},'LocalSize':{'X':8,'Y':2}");
    assert_sizes("50/5",
                 .launch = "'ProblemSize':[100],'GlobalSize':{'X':'ProblemSize[0]/2'},'LocalSize':{'X':5}");
    assert_sizes(
        "320/64", .parameters = BLOCKS,
        .launch = "'ProblemSize':960,'GlobalSize':{'X':'ProblemSize//V'},'LocalSize':{'X':'block_size_x'}");
    assert_sizes("56/8", .launch = "'GlobalSize':{'X':50},'LocalSize':{'X':8},'RoundGlobalSize':true");
    SwtProblem *problem = LOAD(.launch = "'GlobalSize':{'X':'50 / V'},'LocalSize':{'X':'2 * V'}");
    g_assert_true(swt_space_parameters(problem->space)[0].sets_group_size);
    test_assert_contains(sample_launch_error(problem, "V=2"),
                         "GlobalSize.X: 25 is not a multiple of the work-group size 4");
    test_assert_contains(sample_launch_error(problem, "V=4"), "GlobalSize.X: 12.5 is not a whole number");
    problem = LOAD(.launch = "'GlobalSize':{'X':8,'Y':2},'LocalSize':{'X':0,'Y':2}");
    test_assert_contains(sample_launch_error(problem, "V=1"), "LocalSize.X: 0 is not a whole number");
}

static void test_problem_size_rule(void)
{
    assert_sizes("384/64", .parameters = BLOCKS,
                 .launch = "'ProblemSize':1000,'GridDivX':['block_size_x','V']");
    assert_sizes("1024/64 5/1", .parameters = BLOCKS,
                 .launch = "'ProblemSize':[1000,5],'GlobalSize':{'X':'262144'},"
                           "'LocalSize':{'X':'block_size_x','Y':'block_size_y'}");
    assert_sizes("104/8", .parameters = "{'Name':'WG','Values':[8]}",
                 .launch = "'ProblemSize':[100],'GridDivX':['WG'],'LocalSize':{'X':'WG'}");
    assert_sizes("25600/256", .launch = "'ProblemSize':[100],'GridDivX':['V']");
    assert_sizes("16/8", .parameters = "{'Name':'BLOCK_SIZE_X','Values':[8]}", .launch = "'ProblemSize':9");
    assert_sizes("192/64", .parameters = BLOCKS, .launch = "'ProblemSize':'V','GridDivX':['1']");
    SwtProblem *problem = LOAD(.parameters = BLOCKS, .launch = "'ProblemSize':[1000]",
                               .source = "kernel_tuner grid_size_x block_size_y");
    g_assert_true(problem->divides_problem_size);
    g_assert_cmpstr(sample_launch(problem, "")->defines, ==,
                    "#define grid_size_x 16\n#define block_size_y 1\n#define kernel_tuner 1\n");
    g_assert_cmpstr(sample_launch(LOAD(.source = "int grid_size_x;"), "")->defines, ==, "");
}

static void test_sizes_follow_the_input(void)
{
    Sample sample = {
        .launch = "'ProblemSize':[8,4],'GlobalSize':{'X':'n'},'LocalSize':{'X':1}",
        .conditions = "{'Expression':'n % V == 0'}",
        .arguments =
            "{'Type':'float3','MemoryType':'Vector','Size':'n + 2 * max(V)'},"
            "{'Type':'double','MemoryType':'Local','Size':'V + 1'}," SCALAR(
                "n", "int32", "'ProblemSize[0] * ProblemSize[1]'") "," SCALAR("step", "uint8", "'n // V'"),
        .kernel = "'SharedMemory':100"};
    g_assert_cmpfloat(swt_space_count(sample_load(sample)->space, 1).valid, ==, 3);
    sample.options.size = "51x6";
    SwtProblem *problem = sample_load(sample);
    g_assert_cmpstr(problem->input_label, ==, "51x6");
    g_assert_cmpfloat(swt_space_count(problem->space, 1).valid, ==, 2);
    g_assert_cmpstr(problem->arguments[0].name, ==, "argument 0");
    g_assert_cmpuint(problem->arguments[0].bytes, ==, (306 + 8) * 16);
    const SwtLaunchValue *values = sample_launch(problem, "V=2")->values;
    g_assert_true(values[1].bytes == 24 && !values[1].data && values[4].bytes == 100);
    g_assert_true(*(int32_t *)values[2].data == 306 && *(uint8_t *)values[3].data == 153);
    test_assert_contains(sample_launch_error(problem, "V=1"),
                         "Arguments[3].FillValue: 306 does not fit the type uchar");
    sample.options.size = "51";
    sample_refused("needs 2 numbers", sample);
    sample.options.size = "51x0";
    sample_refused("whole numbers from 1", sample);
    REFUSED("has no ProblemSize", .options.size = "8");
    REFUSED("write max(NAME)", .arguments = "{'Type':'float','MemoryType':'Vector','Size':'64 * V'}");
}

static void test_scalars(void)
{
    SwtProblem *problem = LOAD(
            .arguments =
                SCALAR("a", "uint64", "18446744073709551615") "," SCALAR("b", "int64", "-9007199254740993") "," SCALAR(
                    "c", "float3",
                    "[1, 2.5, '3']") "," SCALAR("d", "half",
                                                "1.5") "," SCALAR("e", "bool",
                                                                  "true") "," SCALAR("f", "int32x2",
                                                                                     "'[V, 7]'"));
    const SwtLaunchValue *values = sample_launch(problem, "V=4")->values;
    g_assert_cmpuint(*(uint64_t *)values[0].data, ==, UINT64_MAX);
    g_assert_cmpint(*(int64_t *)values[1].data, ==, -9007199254740993);
    g_assert_cmpmem(values[2].data, values[2].bytes, ((float[]){1, 2.5f, 3, 0}), 16);
    g_assert_cmphex(*(uint16_t *)values[3].data, ==, 0x3e00);
    g_assert_cmpmem(values[4].data, values[4].bytes, "\1", 1);
    g_assert_cmpmem(values[5].data, values[5].bytes, ((int32_t[]){4, 7}), 8);
    sample_warned(problem, "no argument is an output");
    REFUSED("2147483648 does not fit the type int", .arguments = SCALAR("s", "int32", "2147483648"));
    REFUSED("does not fit the type long", .arguments = SCALAR("s", "int64", "-9223372036854775809"));
    REFUSED("0.5 does not fit", .arguments = SCALAR("s", "int32", "0.5"));
    REFUSED("does not fit the type float", .arguments = SCALAR("s", "float", "1e39"));
    REFUSED("a list of 4", .arguments = SCALAR("s", "float4", "[1,2]"));
}

static void assert_tolerance(const char *kernel, SwtTolerance expected)
{
    SwtTolerance found = LOAD(.kernel = kernel)->arguments[0].tolerance;
    g_assert_true(found.comparison == expected.comparison && found.allow_nan == expected.allow_nan);
    g_assert_true(found.relative == expected.relative || (isnan(found.relative) && isnan(expected.relative)));
    g_assert_cmpfloat(found.absolute, ==, expected.absolute);
}

static void test_checks(void)
{
    assert_tolerance(REFERENCE(""), (SwtTolerance){SWT_COMPARE_SCALED, NAN, 0, false});
    assert_tolerance(REFERENCE(",'ValidationThreshold':0.5"),
                     (SwtTolerance){SWT_COMPARE_BOUNDED, 0, 0.5, false});
    assert_tolerance(REFERENCE(",'ValidationMethod':'AbsoluteDifference'"),
                     (SwtTolerance){SWT_COMPARE_SUMMED, 0, 1e-4, false});
    assert_tolerance(
        REFERENCE(",'ValidationMethod':'SideBySideRelativeComparison','ValidationThreshold':0.5"),
        (SwtTolerance){SWT_COMPARE_BOUNDED, 0.5, 1e-4, false});
    assert_tolerance("'Tolerance':{'Relative':0.1,'AllowNaN':true}",
                     (SwtTolerance){SWT_COMPARE_SCALED, 0.1, 0, true});
    SwtProblem *problem =
        LOAD(.kernel = "'Tolerance':{'Relative':0.1},'BaselinePer':['V']",
             .arguments = "{'Type':'float','MemoryType':'Vector','Size':1,'Tolerance':{'Absolute':2}},"
                          "{'Type':'float','MemoryType':'Vector','Size':1,'Output':0}");
    g_assert_true(problem->arguments[0].tolerance.absolute == 2 &&
                  problem->arguments[0].tolerance.relative == 0);
    g_assert_cmpint(problem->arguments[1].role, ==, SWT_ARGUMENT_SCRATCH);
    g_assert_cmpstrv(problem->baseline_per, ((const char *[]){"V", NULL}));
    REFUSED("unknown parameter 'v'; did you mean 'V'?", .kernel = "'BaselinePer':'v'");
    REFUSED("must not be negative", .kernel = "'Tolerance':{'Absolute':-1}");
    REFUSED("unknown argument 'x'", .kernel = "'ReferenceArguments':[{'TargetName':'x'}]");
    REFUSED("'o' is not an output buffer", .kernel = REFERENCE(""), .arguments = SCALAR("o", "int32", "1"));
}

static void test_reference_kernel(void)
{
    test_write("plain.cl", "kernel void plain(global float *o) { o[get_global_id(0)] = 1; }");
    SwtProblem *problem =
        LOAD(.kernel = "'CompilerOptions':['-DN=1'],'ReferenceKernel':{'KernelName':'plain',"
                       "'KernelFile':'plain.cl','GlobalSize':{'X':61}}");
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, NULL, NULL);
    g_assert_true(problem->has_reference_kernel && launch->is_reference);
    g_assert_cmpstr(sizes(launch), ==, "61/0");
    g_assert_cmpstr(launch->kernel_name, ==, "plain");
    g_assert_cmpstr(launch->options, ==, "-DN=1");
    test_assert_contains(sample_keep(swt_program_source(problem, (const SwtLaunch *[]){launch}, 1)),
                         "void plain");
    REFUSED("ReferenceKernel.GlobalSize.X: 61 is not a multiple",
            .kernel = "'ReferenceKernel':{'KernelName':'k','GlobalSize':{'X':61},'LocalSize':{'X':2}}");
}

static void test_flags(void)
{
    SwtProblem *problem = LOAD(.parameters = "{'Name':'F','Type':'flag','Values':['','-cl-nv-opt-level=1']}",
                               .kernel = "'CompilerOptions':['','-I','a b -cl-fast-relaxed-math']");
    swt_problem_add_flag(problem, &(SwtDeviceFlag){"mad", (const char *[]){"", "-cl-mad-enable", NULL}});
    swt_problem_add_flag(problem,
                         &(SwtDeviceFlag){"other", (const char *[]){"", "-cl-nv-opt-level=2", "-w", NULL}});
    g_assert_cmpuint(swt_space_parameter_count(problem->space), ==, 2);
    g_assert_cmpuint(swt_space_parameters(problem->space)[1].value_count, ==, 2);
    g_autoptr(GBytes) packed = swt_problem_pack(problem);
    g_autoptr(SwtProblem) copy = swt_problem_unpack(packed, NULL);
    g_autoptr(SwtLaunch) launch = swt_launch_new(copy, (SwtChoice[]){1, 1}, NULL);
    g_assert_cmpstr(launch->options, ==, "b -cl-fast-relaxed-math -cl-nv-opt-level=1 -w");
    REFUSED("cannot be tuned", .parameters = "{'Name':'F','Type':'flag','Values':['-I a']}");
    REFUSED("'-include' is not supported", .kernel = "'CompilerOptions':'-include a.h'");
}

static const char *repeated(const char *item, size_t count)
{
    GString *list = g_string_new(item);
    while (--count)
        g_string_append_printf(list, ",%s", item);
    return sample_keep(g_string_free(list, false));
}

static void test_limits(void)
{
    REFUSED("more than 10000 conditions", .conditions = repeated("{'Expression':'V>0'}", 10001));
    REFUSED("more than 4000000 values in all",
            .parameters = repeated("{'Name':'V','Type':'int','Values':'range(1400000)'}", 1000));
    REFUSED("take more than 512 MiB", .conditions = repeated("'V in range(2000000)'", 1000));
    REFUSED("take more than 512 MiB",
            .arguments = repeated(SCALAR("s", "int32", "'len(range(2000000))'"), 1000));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/load/keys-and-words", test_keys_and_words);
    test_add("/load/stray-keys", test_stray_keys);
    test_add("/load/slips", test_slips);
    test_add("/load/space-only", test_space_only);
    test_add("/load/parameters", test_parameters);
    test_add("/load/settings", test_settings);
    test_add("/load/global-size-rule", test_global_size_rule);
    test_add("/load/problem-size-rule", test_problem_size_rule);
    test_add("/load/sizes-follow-the-input", test_sizes_follow_the_input);
    test_add("/load/scalars", test_scalars);
    test_add("/load/checks", test_checks);
    test_add("/load/reference-kernel", test_reference_kernel);
    test_add("/load/flags", test_flags);
    test_add("/load/limits", test_limits);
    return g_test_run();
}
