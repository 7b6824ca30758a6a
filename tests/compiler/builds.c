/* capture --build, tune and apply on the installed compilers. */
#include "capture/compiler/units.h"
#include "tests/support/command.h"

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
               "app: main.o libhot.a\n\tcc main.o -L. -lhot -o app\nlibhot.a: hot.o\n\tar rc $@ $^\n"
               "%%.o: %%.c\n\tcc $(CFLAGS) -MMD -c $<\n");
}

static void test_make(void)
{
    static const char listing[] = "ls -l --full-time *.[cohda] app; test ! -e result";
    write_program();
    const cJSON *captured =
        test_run(0, "capture --json --build 'make -B' --output work -- ./app 'in put'")->json;
    g_assert_cmpstr(test_text(captured, "files.0.name"), ==, "hot.c");
    const char *before = shell(listing);
    shell("grep -q -e -fno-tree-pre work/flags.json && ! grep -E 'math|wrapv|aliasing|short|contract=fast' "
          "work/flags.json");
    const cJSON *tuned = test_run(0, "tune work --budget 4 --workers 1 --json")->json;
    test_assert_contains(test_text(tuned, "files.0.flags"), "-O3");
    g_assert_cmpstr(test_text(test_run(0, "best work --json")->json, "best.0.config.level"), ==, "-O3");
    g_assert_null(test_item(tuned, "trials.0.config")->child);
    g_assert_cmpstr(shell(listing), ==, before);
    g_assert_cmpfloat(test_number(test_run(0, "tune work --budget 4 --json")->json, "measured"), ==, 0);
    g_assert_cmpfloat(test_number(test_run(0, "apply --json -- make -B")->json, "compilations"), ==,
                      cJSON_GetArraySize(test_item(captured, "files")));
    g_assert_cmpstr(shell("./app"), ==, "1");
    g_assert_cmpstr(shell("make -sB && ./app"), ==, "0");
    g_assert_cmpstr(shell("make -sB -f Makefile -f work/flags.mk && ./app"), ==, "1");
    shell("rm app");
    test_run(0, "apply -- cc main.c hot.c -o app");
    g_assert_cmpstr(shell("./app"), ==, "1");
    test_assert_contains(test_run(0, "apply -- make -B CFLAGS=-g")->messages, "hot.c is left as it is");
    shell("cc -O2 -fprofile-use -Werror -dumpbase \"$(pwd -P)/work/profiles/1-O2\" -c hot.c");
    test_run(0, "measure work/flags.json --config level=-O2,pgo=use,lto=on");

    test_write("hot.h", "#define STEPS 5\n");
    test_assert_contains(test_run(2, "tune work")->messages, "hot.h has changed");
    test_assert_contains(test_run(0, "apply -- make -B")->messages, "hot.h has changed");
    g_assert_cmpstr(shell("./app"), ==, "0");
}

static void test_refusals(void)
{
    test_write("quiet.c", "int main(void) { for (volatile int i = 0; i < 50000000; i++) {} }\n");
    test_assert_contains(test_run(2, "capture --build 'cc quiet.c' --output work -- ./a.out")->messages,
                         "nothing to compare");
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
    g_assert_true(swt_units_keep_hot(record, "f.o", samples, G_N_ELEMENTS(samples), NULL));
    g_assert_cmpstr(test_text(record, "functions.1.name"), ==, "c");
    g_assert_cmpstr(test_text(record, "functions.2.name"), ==, "b");
    g_assert_cmpfloat(test_number(record, "units.0.share"), ==, 0.75);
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
    test_add("/make", test_make);
    test_add("/refusals", test_refusals);
    return g_test_run();
}
