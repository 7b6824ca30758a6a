/* capture --build, tune and apply on the installed compilers. */
#include "capture/compiler/building.h"
#include "capture/compiler/features.h"
#include "capture/compiler/functions.h"
#include "tests/support/command.h"

#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *shell(const char *text)
{
    return test_run_words(0, g_strdupv((char *[]){"sh", "-c", (char *)text, NULL}))->output;
}

/* Without optimisation, it takes many times as long. Without an input, it prints how it was built. */
static void write_program(void)
{
    test_write("hot.h", "#define STEPS 20000000\n");
    test_write("hot.c",
               "#include \"hot.h\"\n"
               "static unsigned step(unsigned x, unsigned i) { return x + (i ^ 7); }\n"
               "unsigned hot(unsigned x) { for (unsigned i = 0; i < STEPS; i++) x = step(x, i); return x; }\n"
               "#ifdef __OPTIMIZE__\nint optimised = 1;\n#else\nint optimised = 0;\n#endif\n");
    test_write("main.c",
               "#include <stdio.h>\n#include <time.h>\nunsigned hot(unsigned); extern int optimised;\n"
               "int main(int n, char **w) { unsigned x = 0; if (n < 2) return !printf(\"%%d\", optimised);\n"
               "if (fscanf(fopen(w[1], \"r\"), \"%%u\", &x) != 1) return 1;\n"
               "fprintf(fopen(\"result\", \"w\"), \"%%u\", hot(x)); printf(\"%%ld\\n\", (long)clock()); }\n");
    test_write("in put", "3");
    test_write("Makefile",
               "app: main.o libhot.a\n\t$(CC) main.o -L. -lhot -o app\nlibhot.a: hot.o\n\tar rc $@ $^\n"
               "%%.o: %%.c\n\t$(CC) $(CFLAGS) -MMD -c $<\n");
}

static const char *list_tree(void)
{
    return shell("find . -mindepth 1 ! -path './work*' ! -path './.cache*' ! -name '*.db*' -printf '%p %y %s "
                 "%T@ %l\\n' | sort");
}

static void test_make(void)
{
    write_program();
    shell("make -s && rm main.o");
    const char *before = list_tree();
    const cJSON *captured =
        test_run(0, "capture --json --build 'make -B' --output work -- ./app 'in put'")->json;
    g_assert_cmpstr(test_text(captured, "files.0.name"), ==, "hot.c");
    shell("grep -q -e -fno-tree-pre work/flags.json && ! grep -E 'math|wrapv|aliasing|short|contract=fast' "
          "work/flags.json");
    test_assert_contains(test_run(1, "predict work")->messages, "nothing to predict from");
    const cJSON *tuned = test_run(0, "tune work --budget 4 --workers 1 --json")->json;
    test_assert_contains(test_text(tuned, "files.0.flags"), "-O3");
    g_assert_cmpfloat(test_number(test_run(0, "best work --json")->json, "best.0.time_ms"), ==,
                      test_number(tuned, "best.time_ms"));
    g_assert_null(test_item(tuned, "trials.0.config")->child);
    g_assert_cmpstr(list_tree(), ==, before);
    g_assert_cmpfloat(test_number(test_run(0, "tune work --budget 4 --json")->json, "measured"), ==, 0);
    g_assert_cmpfloat(test_number(test_run(0, "apply --json -- make -B")->json, "compilations"), ==,
                      cJSON_GetArraySize(test_item(captured, "files")));
    g_assert_cmpstr(shell("./app"), ==, "1");
    g_assert_cmpstr(shell("make -sB && ./app"), ==, "0");
    g_assert_cmpstr(shell("make -sB CC='work/flags.sh cc' && ./app"), ==, "1");
    shell("rm app");
    test_run(0, "apply -- cc main.c hot.c -o app");
    g_assert_cmpstr(shell("./app"), ==, "1");
    test_assert_contains(test_run(0, "apply -- make -B CFLAGS=-g")->messages, "hot.c is left as it is");
    shell("cc -O3 -fprofile-use -Werror -dumpbase \"$(pwd -P)/work/profiles/1\" -c hot.c");
    test_run(0, "measure work/flags.json --config file1_pgo=use,file1_lto=on");
    if (*shell("grep -s -- -Wl,-plugin work/captured-build.json; true")) /* Clang is installed beside GCC */
        test_run(0, "measure work/flags.json --config file1_compiler=clang,file1_pgo=use,file1_lto=on");

    const cJSON *small = test_run(0, "tune work --objective code_size --budget 3 --json")->json;
    g_assert_cmpfloat(test_number(small, "best.metrics.code_size"), <,
                      test_number(small, "trials.0.metrics.code_size"));

    test_write("hot.h", "#define STEPS 5\n");
    test_assert_contains(test_run(2, "tune work")->messages, "hot.h has changed");
    test_assert_contains(test_run(0, "apply -- make -B")->messages, "hot.h has changed");
    g_assert_cmpstr(shell("./app"), ==, "0");
}

/* C++ in a shared library, with a header and a build folder that are gone once it is captured. */
static void test_cmake(void)
{
    g_autofree char *cmake = g_find_program_in_path("cmake");
    if (!cmake)
        return g_test_skip("needs CMake");
    test_write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.13)\nproject(p CXX)\nconfigure_file(steps.in steps.h)\n"
        "add_library(hot SHARED hot.cpp)\ntarget_include_directories(hot PRIVATE ${CMAKE_BINARY_DIR})\n"
        "add_executable(app main.cpp)\ntarget_link_libraries(app hot)\n");
    test_write("steps.in", "#define STEPS 10000000\n");
    test_write("hot.cpp",
               "#include \"steps.h\"\n"
               "unsigned one(unsigned x) { for (unsigned i = 0; i < STEPS; i++) x += i ^ 7; return x; }\n"
               "unsigned two(unsigned x) { for (unsigned i = 0; i < STEPS; i++) x ^= i + 3; return x; }\n"
               "#ifdef __OPTIMIZE__\nint optimised = 1;\n#else\nint optimised = 0;\n#endif\n");
    test_write("main.cpp", "#include <cstdio>\nunsigned one(unsigned), two(unsigned); extern int optimised;\n"
                           "int main(int n, char **) { volatile unsigned x = n; for (int i = 0; i < 9000000; "
                           "i++) x = x * 3 + 1;\n"
                           "std::printf(\"%%u\", n > 1 ? optimised : two(one(x))); }\n");
    const char *before = list_tree();
    const cJSON *captured =
        test_run(0, "capture --json --build 'cmake -B b && cmake --build b' --output work -- b/app")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(captured, "files")), ==, 2);
    g_assert_cmpstr(list_tree(), ==, before);
    shell("grep -q -e -fdisable-tree-vect=_Z3onej work/flags.json || c++ --version | grep -q clang");
    const cJSON *tuned = test_run(0, "tune work --budget 3 --json")->json;
    g_assert_cmpfloat(test_number(tuned, "trials.0.metrics.file1_samples"), >, 0);
    g_assert_cmpfloat(test_number(tuned, "trials.0.metrics.file2_samples"), >, 0);
    g_assert_cmpstr(shell("(cmake -B b -DCMAKE_CXX_COMPILER_LAUNCHER=$PWD/work/flags.sh && cmake --build b) "
                          ">&2 && b/app how"),
                    ==, "1");

    /* Another program learns from it that optimising pays, even if the plain build was stored last. */
    sqlite3 *database = NULL;
    sqlite3_open(g_getenv("SWARMTUNE_DB"), &database);
    sqlite3_exec(database,
                 "UPDATE steps SET position = position + 1000 "
                 "WHERE trial_id IN (SELECT id FROM trials WHERE config = '{}')",
                 NULL, NULL, NULL);
    g_assert_cmpint(sqlite3_changes(database), >, 0);
    sqlite3_close(database);
    g_assert_cmpint(mkdir("other", 0777) || chdir("other"), ==, 0);
    write_program();
    test_run(0, "capture --build make --output work -- ./app 'in put'");
    const cJSON *predicted = test_run(0, "predict work --json")->json;
    g_assert_cmpfloat(test_number(predicted, "learnt_from"), ==, 1);
    g_assert_cmpfloat(test_number(predicted, "measured"), ==, 2);
    test_run(0, "apply -- make");
    g_assert_cmpstr(shell("./app"), ==, "1");
    g_assert_cmpint(chdir(".."), ==, 0);
}

/* GCC would put a function that the captured input never ran apart, and compile it for size. */
static void test_unprofiled_code(void)
{
    test_write("app.c",
               "#include <stdio.h>\n"
               "int other(int *a, int n) { int x = 0; while (n--) x += a[n]; return x; }\n"
               "int main(void) { for (volatile int i = 0; i < 50000000; i++) {} puts(\"done\"); }\n");
    test_run(0, "capture --build 'gcc -O3 app.c' --output work -- ./a.out");
    g_autoptr(cJSON) record = swt_recording_read("work/" SWT_RECORD_NAME, NULL),
                     config = cJSON_Parse("{\"file1_pgo\": \"use\"}");
    const cJSON *unit = test_item(record, "units.0");
    g_auto(GStrv) flags = swt_recording_flags(record, unit, config);
    g_autofree char *object = g_canonicalize_filename("guided.o", NULL);
    g_assert_true(g_strv_contains((const char *const *)flags, "-fprofile-use"));
    g_assert_true(swt_recording_compile(record, unit, flags, object, NULL));
    test_assert_contains(shell("objdump -t guided.o | grep -w other"), ".text\t");
}

static void test_fortran(void)
{
    g_autofree char *compiler = g_find_program_in_path("gfortran");
    if (!compiler)
        return g_test_skip("needs gfortran");
    test_write("sizes.f90", "module sizes\ninteger, parameter :: steps = 20000000\nend module\n");
    test_write("app.f90", "use sizes\nk = 0\ndo i = 1, steps\nk = ieor(k, i + 3)\nend do\nprint *, k\nend\n");
    const char *before = list_tree();
    test_run(0,
             "capture --build 'gfortran -c sizes.f90 && gfortran sizes.o app.f90' --output work -- ./a.out");
    test_assert_contains(test_text(test_run(0, "tune work --budget 2 --json")->json, "files.0.flags"), "-O3");
    g_assert_cmpstr(list_tree(), ==, before);
}

/* Even a build that fails is undone, but for what may be someone else's work. */
static void test_undoing(void)
{
    shell("mkdir d; echo 1 | tee changed d/removed touched.h edited.c; ln -s changed link");
    test_write(
        "build",
        "echo 2 >changed; rm -r d; touch touched.h; ln -sf d link; mkdir -p new/er; echo 3 >new/er/f; false");
    const char *before = list_tree();
    test_run(2, "capture --build 'sh build' --output work -- ./app");
    g_assert_cmpstr(list_tree(), ==, before);
    g_assert_cmpstr(shell("cat changed; for t in \"${XDG_CACHE_HOME:-$HOME/.cache}\"/swarmtune/undone/*; do "
                          "tar -xOf \"$t\" "
                          "./new/er/f; done | tail -1"),
                    ==, "1\n3\n");
    FILE *log = fopen("log", "w");
    test_run(2, "capture --build 'echo 2 >edited.c; echo 3 >log' --output work -- ./app");
    fclose(log);
    g_assert_cmpstr(shell("cat edited.c log"), ==, "2\n3\n");
}

static void test_refusals(void)
{
    test_write("quiet.c", "int main(void) { for (volatile int i = 0; i < 50000000; i++) {} }\n");
    test_assert_contains(test_run(2, "capture --build 'cc quiet.c' --output work -- ./a.out")->messages,
                         "nothing to compare");
    test_write("early.c", "#include <stdio.h>\nint main(void) { puts(\"no input\"); return 3; }\n");
    test_assert_contains(test_run(2, "capture --build 'cc early.c' --output work -- ./a.out")->messages,
                         "status 3");
    test_assert_contains(test_run(2, "capture --build true --output work -- ./a.out")->messages,
                         "linked no program");
    test_assert_contains(test_run(2, "capture --build false --output work -- ./a.out")->messages,
                         "`false` fails");
}

/* Three functions of one byte each, at the addresses 0, 1 and 2. */
static void test_ranking(void)
{
    test_write("f.s", ".text\na: .byte 0\n.size a, 1\nb: .byte 0\n.size b, 1\nc: .byte 0\n.size c, 1\n");
    shell("cc -c f.s");
    g_autoptr(cJSON) record = cJSON_Parse("{\"units\": [{\"object\": \"f.o\"}]}");
    static const guint64 samples[] = {0, 0, 0, 1, 2, 2, 9, 9};
    g_assert_true(
        swt_functions_keep_hot(record, (char *[]){"f.o", NULL}, samples, G_N_ELEMENTS(samples), NULL));
    g_assert_cmpstr(test_text(record, "functions.1.name"), ==, "c");
    g_assert_cmpstr(test_text(record, "functions.2.name"), ==, "b");
    g_assert_cmpfloat(test_number(record, "units.0.share"), ==, 0.75);
}

static void test_features(void)
{
    test_write("f.c", "double f(double *a, int n) { double x = 1; while (n--) x /= *a++; return x; }\n");
    shell("cc -O1 -c f.c");
    guint64 samples[64];
    for (size_t index = 0; index < G_N_ELEMENTS(samples); index++)
        samples[index] = index;
    g_autoptr(cJSON) features = swt_function_features("f.o", 0, 1000, samples, G_N_ELEMENTS(samples));
    g_assert_cmpfloat(test_number(features, "jumps_back"), ==, 1);
    g_assert_cmpfloat(test_number(features, "division"), ==, 1 / test_number(features, "instructions"));
    g_assert_cmpfloat(test_number(features, "division_time"), >, 0);
    g_assert_cmpfloat(test_number(features, "memory"), >, 0);
    g_assert_cmpfloat(test_number(features, "call") + test_number(features, "vector"), ==, 0);
}

static void test_calls(void)
{
    static const struct {
        const char *line;
        SwtCompilerCallKind kind;
        int sources, options;
    } cases[] = {
        {"cc -O2 -MD -MT a.o -MF a.d -o a.o -c a.c", SWT_CALL_COMPILES, 1, 1},
        {"cc -include b.c -I x a.c b.F90 c.o -l m -oapp", SWT_CALL_LINKS, 2, 4},
        {"cc -E a.c", SWT_CALL_OTHER, 1, 1},
        {"cc -x c -", SWT_CALL_OTHER, 0, 3},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_auto(SwtCompilerCall) call = swt_call_parse(g_strsplit(cases[index].line, " ", -1));
        g_autoptr(cJSON) sources = swt_call_words(&call, SWT_WORD_SOURCE),
                         options = swt_call_words(&call, SWT_WORD_OPTION);
        g_assert_cmpint(call.kind, ==, cases[index].kind);
        g_assert_cmpint(cJSON_GetArraySize(sources), ==, cases[index].sources);
        g_assert_cmpint(cJSON_GetArraySize(options), ==, cases[index].options);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    /* Those of the make that runs the tests. */
    g_unsetenv("CFLAGS");
    g_unsetenv("MAKEFLAGS");
    test_add("/calls", test_calls);
    test_add("/ranking", test_ranking);
    test_add("/features", test_features);
    test_add("/make", test_make);
    test_add("/cmake", test_cmake);
    test_add("/fortran", test_fortran);
    test_add("/unprofiled-code", test_unprofiled_code);
    test_add("/undoing", test_undoing);
    test_add("/refusals", test_refusals);
    return g_test_run();
}
