/* What is read from source files without a compiler: keys, readable macros, and whether copies can be
 * combined. */
#include "problem/space/config.h"
#include "search/search.h"
#include "tests/problem/sample.h"

#include <glib/gstdio.h>

#define KERNEL "\nkernel void k(global float *o) { o[0] = V; }"
#define BUFFER(members) "{'Name':'o','Type':'float','MemoryType':'Vector'," members "}"

/* Letters for the keys that differ: problem, input, reference. */
static const char *changed_keys(const SwtProblem *one, const SwtProblem *other)
{
    return sample_keep(g_strconcat(g_str_equal(one->problem_key, other->problem_key) ? "" : "p",
                                   g_str_equal(one->input_key, other->input_key) ? "" : "i",
                                   g_str_equal(one->reference_key, other->reference_key) ? "" : "r", NULL));
}

#define assert_changes(expected, base, ...) \
    g_assert_cmpstr(changed_keys(base, LOAD(__VA_ARGS__)), ==, expected)

static void test_keys(void)
{
    SwtProblem *base = LOAD(0);
    assert_changes("", base, .parameters = "{'Name':'V','Values':[8,1,2,4]}",
                   .conditions = "{'Expression':'V>1'}",
                   .top = "'Budget':[{'Type':'TuningDuration','BudgetValue':5}]", .folder = "elsewhere");
    assert_changes("p", base, .source = KERNEL);
    assert_changes("p", base, .kernel = "'CompilerOptions':['-cl-mad-enable']");
    assert_changes("p", base, .launch = "'GlobalSize':{'X':'64'},'LocalSize':{'X':'V'}");
    assert_changes("i", base, .arguments = BUFFER("'Size':65"));
    assert_changes("i", base, .arguments = BUFFER("'Size':64,'FillValue':1"));
    assert_changes("r", base, .kernel = "'Tolerance':{'Relative':0.1}");
    assert_changes("r", base, .kernel = "'BaselinePer':'V'");
    assert_changes("r", base, .parameters = "{'Name':'V','Values':[1,2,4],'Default':2}");
    assert_changes("r", base, .kernel = "'ReferenceKernel':{'KernelName':'k','GlobalSize':{'X':64}}");
    assert_changes("i", LOAD(.arguments = BUFFER("'Size':64,'FillType':'Random','RandomSeed':1")),
                   .arguments = BUFFER("'Size':64,'FillType':'Random','RandomSeed':2"));
    const char *sized = "'ProblemSize':[64],'GridDivX':['V']";
    assert_changes("i", LOAD(.launch = sized), .launch = sized, .options.size = "128");
}

/* Results are stored under the keys, and stand for the random data, so neither may change between releases.
 */
static void test_keys_are_stable(void)
{
    SwtProblem *problem = LOAD(.arguments = BUFFER("'Size':64,'FillType':'Random'"));
    g_assert_cmpstr(problem->problem_key, ==, "9743f89605e78d53f33e80ee65992d20");
    g_assert_cmpstr(problem->input_key, ==, "292498be7df6e8a77e17de7ca7e76b77");
    g_assert_cmpstr(problem->reference_key, ==, "01029963df126f6584f3a4d78ccb53e3");
    g_assert_cmpfloat(((float *)sample_fill(problem, 0))[63], ==, -0x1.33ef8ap+0f);
}

static SwtProblem *load_with_header(const char *folder, const char *header)
{
    test_write(sample_keep(g_build_filename(folder, "include", "h.h", NULL)), "%s", header);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *options = g_strdup_printf("'CompilerOptions':['-I%s/%s/include']", here, folder);
    return LOAD(.folder = folder, .source = "#include <h.h>" KERNEL, .kernel = options);
}

static void test_headers_count(void)
{
    SwtProblem *base = load_with_header("a", "#define A 1\n#define B 2\n");
    g_assert_cmpstr(changed_keys(base, load_with_header("b", "\xef\xbb\xbf#define A 1\r\n#define B 2")), ==,
                    "");
    g_assert_cmpstr(changed_keys(base, load_with_header("c", "#define A 1\n#define B 3\n")), ==, "p");

    g_autoptr(GBytes) packed = swt_problem_pack(base);
    g_assert_cmpint(g_rename("a", "gone"), ==, 0);
    g_autoptr(SwtProblem) copy = swt_problem_unpack(packed, NULL);
    g_assert_cmpstr(changed_keys(base, copy), ==, "");
}

static void test_faulty_sources(void)
{
    REFUSED("k.cl: line 2: cannot find the included file \"absent.h\"", .source = "\n#include \"absent.h\"");
    REFUSED("k.cl: line 1: #include must name its file", .source = "#include HEADER");
    REFUSED("k.cl: line 2: the comment is never closed", .source = "\nint a; /* x\n\n");
    REFUSED("k.cl: an #if has no #endif", .source = "#if V");
    REFUSED("k.cl: line 1: this directive belongs to no #if", .source = "#else");
    sample_warned(LOAD(.source = "#define V 4" KERNEL), "the source's own #define of 'V' gives way");
    LOAD(.source = "#ifndef V\n#define V 4\n#endif\n/*\n#include \"a.h\" */ // \\\n#include \"b.h\"" KERNEL);
}

/* Each header includes all earlier ones, which gives 2^60 ways to reach the first. */
static void test_guarded_headers_are_read_once(void)
{
    for (int header = 0; header <= 60; header++) {
        g_autoptr(GString) text = g_string_new(header % 3 ? "#pragma once\n" : "");
        if (header % 3 < 2)
            g_string_append_printf(text, "#if !defined(H%d)\n#define H%d\n", header, header);
        for (int earlier = header - 1; earlier >= 0; earlier--)
            g_string_append_printf(text, "#include \"%d.h\"\n", earlier);
        test_write(sample_keep(g_strdup_printf("%d.h", header)), "%s// body\n%s", text->str,
                   header % 3 < 2 ? "#endif" : "");
    }
    SwtProblem *problem = LOAD(.source = "#include \"60.h\"" KERNEL);
    g_autofree char *source =
        swt_program_source(problem, (const SwtLaunch *[]){sample_launch(problem, "")}, 1);
    g_auto(GStrv) pieces = g_strsplit(source, "// body", -1);
    g_assert_cmpuint(g_strv_length(pieces), ==, 62);
}

static const char *defines_for(const char *source, const char *kernel)
{
    const char *parameters =
        "{'Name':'TILE_2','Values':[1]},{'Name':'T','Values':['1','INNER']},{'Name':'INNER','Values':[3]}";
    return sample_launch(LOAD(.parameters = parameters, .source = source, .kernel = kernel), "")->defines;
}

static void test_readable_macros(void)
{
    const char *inner = "#define INNER 3\n", *both = "#define TILE_2 1\n#define INNER 3\n";
    g_assert_cmpstr(defines_for("/* TILE_2 */ \"TILE_2\" TILE_22 TILE_ // TILE_2", NULL), ==, inner);
    g_assert_cmpstr(defines_for("#define CAT(a, b) a##b\nTILE", NULL), ==, inner);
    g_assert_cmpstr(defines_for("#define AT(n) TILE_##n", NULL), ==, both);
    g_assert_cmpstr(defines_for("TI\\\nLE_2", NULL), ==, both);
    g_assert_cmpstr(defines_for("_Pragma(\"unroll TILE_2\")", NULL), ==, both);
    g_assert_cmpstr(defines_for("WIDTH", "'CompilerOptions':['-D WIDTH=TILE_2']"), ==, both);
}

static void test_sources_that_cannot_combine(void)
{
    static const char *const SOURCES[] = {
        "__attribute__((overloadable)) int f(int a) { return a; }",
        "constant int c = __COUNTER__;",
        "int f(void) { return sizeof __func__; }",
        "#pragma OPENCL FP_CONTRACT OFF",
        "#pragma pack(1)",
        "_Pragma(\"OPENCL FP_CONTRACT OFF\")",
        "#pragma OPENCL EXTENSION cl_khr_fp64 : disable",
        "#if V\n#define W\n#endif\n#if W\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif",
        "int f(void) { return 1; }\n#ifdef f\n#endif",
        "#if V == 1\n#define f() 2\n#else\nint f() { return 1; }\n#endif",
        "#define MAKE(n) int n(void) { return 1; }\nMAKE(f)",
        "#define NAME(n) f##n\nint NAME(1)(void) { return 1; }",
        "#define ITEMS A, B\nenum { ITEMS };",
        "#define BEGIN {\nint f(void) BEGIN return 1; }",
        "#define TEXT(x) #x",
        "typedef int packed;",
        "typedef float (*row)[4];",
        "#define P(a) a##_x\n#define Q(a) P(a)\n#define C Q(t)\n#define t_x 1\ntypedef int t;",
        "%:define A 1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SOURCES); i++)
        if (swt_program_can_combine(LOAD(.source = sample_keep(g_strconcat(SOURCES[i], KERNEL, NULL)))))
            g_error("combines: %s", SOURCES[i]);
    g_assert_false(swt_program_can_combine(LOAD(.kernel = "'CompilerOptions':'-DN=__COUNTER__'")));
    g_assert_true(swt_program_can_combine(LOAD(0)));
}

/* Any text either loads or is refused with a message; the sanitizers watch the rest. */
static void test_random_sources(void)
{
    static const char *const PIECES[] = {"\n",
                                         "\n",
                                         "\n#",
                                         "\n#if ",
                                         "\n#endif",
                                         "\n#else",
                                         "\n#define ",
                                         "\n#include ",
                                         "\n#pragma ",
                                         "once",
                                         "\"k.cl\"",
                                         "<",
                                         ">",
                                         "(",
                                         ")",
                                         "{",
                                         "}",
                                         ";",
                                         "=",
                                         ",",
                                         "##",
                                         "\\",
                                         "\"",
                                         "/*",
                                         "*/",
                                         "//",
                                         " k",
                                         " V",
                                         " enum",
                                         " __attribute__",
                                         " __has_include(",
                                         "!defined",
                                         "\r"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    LOAD(0);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) source = g_string_new("");
        for (int count = g_rand_int_range(random, 0, 14); count > 0; count--)
            g_string_append(source, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
        test_write("k.cl", "%s", source->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(SwtProblem) problem = swt_problem_load("p.json", NULL, &error);
        g_assert_true(problem ? !error : g_str_has_prefix(error->message, "p.json: "));
    }
}

#define METHODS "{'Name':'V','Values':[0,1,2]},{'Name':'T','Values':[1,2,4]}"
#define READ "int t(void) { return T; }\n"

/* A digit for each value of V: with how many values of T a search proposes it. */
static const char *proposals(const SwtProblem *problem, const char *strategy)
{
    g_autoptr(SwtSearch) search =
        swt_search_new(problem->space, &(SwtSearchOptions){.strategy = strategy, .objective_count = 1}, NULL);
    char *counts = sample_keep(g_strdup("000"));
    for (SwtChoice config[2]; swt_search_ask(search, config); counts[config[0]]++)
        swt_search_tell(search, config, &(SwtOutcome){.objectives = {1 + config[1]}});
    return counts;
}

static void test_inferred_activity(void)
{
    static const char *const cases[][2] = {
        {"131", "#if V == 1\n" READ "#endif"},
        {"131",
         "#ifndef T\n#define T 1\n#endif\n#ifndef V\n#define V 0\n#endif\n#if (V == 1)\n" READ "#endif"},
        {"313", "#if !V || (V >= 2 && V != 3)\n" READ "#endif"},
        {"113", "#if V < 1\n#elif V <= 1\n#else\n" READ "#endif"},
        {"133", "#if V\n#if T > 1\n#endif\n#endif"},
        {"133", "#if V\n#if OTHER\n#else\n" READ "#endif\n#endif"},
        {"333", "#if !V == 1\n" READ "#endif"},
        {"333", "#if 0 < V < 2\n" READ "#endif"},
        {"333", "#if V == 01\n" READ "#endif"},
        {"333", "#if V == 1\n" READ "#endif\n#define W T"},
        {"333", "#if V == 2\n#undef V\n#define V 1\n#endif\n#if V == 1\n" READ "#endif"},
        {"333", "#if V == 1\n" READ "#endif\n_Pragma(\"unroll T\")"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SwtProblem *problem =
            LOAD(.parameters = METHODS, .source = sample_keep(g_strconcat(cases[i][1], KERNEL, NULL)));
        g_test_message("%s", cases[i][1]);
        g_assert_cmpstr(proposals(problem, "swarm"), ==, cases[i][0]);
        g_assert_cmpstr(proposals(problem, "pso"), ==, cases[i][0]);
        g_assert_cmpstr(proposals(problem, "exhaustive"), ==, "333");
    }
}

static void test_inferred_activity_loses_nothing(void)
{
    const char *source = "#if V == 1\n" READ "#endif" KERNEL;
    SwtProblem *problem =
        LOAD(.parameters = METHODS, .source = source, .conditions = "{'Expression':'V < 2 or T == 4'}");
    g_assert_cmpstr(proposals(problem, NULL), ==, "131");
    g_assert_cmpstr(sample_keep(swt_config_text(problem->space, (SwtChoice[]){0, 0})), ==, "V=0");
    g_assert_cmpstr(sample_keep(swt_config_text(problem->space, (SwtChoice[]){2, 2})), ==, "V=2,T=4");
    g_autoptr(GPtrArray) methods = swt_config_methods(problem->space, problem->start);
    g_assert_cmpuint(methods->len, ==, 1);
    g_assert_cmpuint(*(const SwtChoice *)methods->pdata[0], ==, 1);

    problem = LOAD(.parameters = METHODS, .source = source,
                   .launch = "'GlobalSize':{'X':'64'},'LocalSize':{'X':'T'}");
    g_assert_cmpstr(proposals(problem, NULL), ==, "333");
    problem = LOAD(.parameters = METHODS, .source = source, .kernel = "'CompilerOptions':['-DW=T']");
    g_assert_cmpstr(proposals(problem, NULL), ==, "333");
    problem = LOAD(.parameters = "{'Name':'V','Values':[0,1,2]},{'Name':'T2','Values':[1,2,4]}",
                   .source = "#define GLUE(a) a##2\nint t(void) { return GLUE(T); }\n#if V\nint u(void) { "
                             "return T2; }\n#endif" KERNEL);
    g_assert_cmpstr(proposals(problem, NULL), ==, "333");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/source/keys", test_keys);
    test_add("/source/headers-count", test_headers_count);
    test_add("/source/faulty", test_faulty_sources);
    test_add("/source/guarded-headers-are-read-once", test_guarded_headers_are_read_once);
    test_add("/source/readable-macros", test_readable_macros);
    test_add("/source/cannot-combine", test_sources_that_cannot_combine);
    test_add("/source/inferred-activity", test_inferred_activity);
    test_add("/source/inferred-activity-loses-nothing", test_inferred_activity_loses_nothing);
    test_add("/source/random", test_random_sources);
    test_add("/source/keys-are-stable", test_keys_are_stable);
    return g_test_run();
}
