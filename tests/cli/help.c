/* --help, the man pages and shell completion. */
#include "tests/support/command.h"

static GStrv completions(const char *words)
{
    g_autofree char *output = g_strdup(test_run(0, "--complete %s", words)->output);
    return g_strsplit(g_strchomp(output), "\n", -1);
}

/* Every option in --help is in the man page and among the completions. */
static void check_command(const char *command)
{
    const char *help = test_run(0, "help %s", command)->output;
    test_assert_contains(help, "Example:\n  ");
    g_autofree char *path = g_strdelimit(g_strdup_printf("swarmtune %s.1", command), " ", '-'), *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(GString) page = g_string_new(text);
    g_string_replace(page, "\\-", "-", 0);
    g_autofree char *words = g_strconcat(command, " --", NULL);
    g_auto(GStrv) offered = completions(words);

    g_autoptr(GRegex) pattern = g_regex_new("^  (?:-[^h], )?(--[a-z-]+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint count = 1; /* --help */
    for (g_regex_match(pattern, help, 0, &match); g_match_info_matches(match); count++) {
        g_autofree char *option = g_match_info_fetch(match, 1);
        test_assert_contains(page->str, option);
        g_assert_true(g_strv_contains((const char *const *)offered, option));
        g_match_info_next(match, NULL);
    }
    g_assert_cmpuint(g_strv_length(offered), ==, count);
}

static void test_every_command(void)
{
    test_run(0, "--write-manual .");
    g_auto(GStrv) commands = completions("''");
    g_assert_true(g_strv_contains((const char *const *)commands, "tune"));
    for (char **command = commands; *command; command++)
        check_command(*command);
    check_command("run spgemm");
    g_assert_false(g_file_test("results.db", G_FILE_TEST_EXISTS));
}

static void test_candidates(void)
{
    static const char *const cases[][2] = {
        {"de", "devices\n"},
        {"run sp", "spgemm\n"},
        {"tune p.json --bud", "--budget\n"},
        {"compare --by d", "device\ndriver\n"},
        {"compare --by = r", "run\n"},
        {"tune ''", ""},
        {"tune -- --b", ""},
        {"unknown --", ""},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        g_assert_cmpstr(test_run(0, "--complete %s", cases[index][0])->output, ==, cases[index][1]);
}

static void test_bash(void)
{
    const char *script = ". \"$0\"; COMP_WORDS=(swarmtune run spgemm --tr x); COMP_CWORD=3;"
                         "_swarmtune \"$1\" --tr; echo \"${COMPREPLY[*]}\"";
    const char *words[] = {"bash",
                           "-c",
                           script,
                           test_source_path("src/cli/shells/swarmtune"),
                           g_test_get_filename(G_TEST_BUILT, "swarmtune", NULL),
                           NULL};
    g_autofree char *output = NULL;
    g_assert_true(
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, NULL));
    g_assert_cmpstr(output, ==, "--transpose\n");
}

static void test_unknown_command(void)
{
    test_assert_contains(test_run(2, "predcit")->messages, "did you mean 'predict'?");
    test_assert_contains(test_run(2, "frobnicate")->messages, "--help");
}

static void test_no_device(void)
{
    g_setenv("OCL_ICD_VENDORS", ".", true);
    test_assert_contains(test_run(1, "devices")->messages, "pocl-opencl-icd");
    test_assert_contains(test_run(1, "run swarm sphere")->messages, "pocl-opencl-icd");
    test_assert_contains(test_run(1, "tune '%s'", test_source_path("examples/matmul/matmul.json"))->messages,
                         "pocl-opencl-icd");
    g_unsetenv("OCL_ICD_VENDORS");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/help/every-command", test_every_command);
    test_add("/help/candidates", test_candidates);
    test_add("/help/bash", test_bash);
    test_add("/help/unknown-command", test_unknown_command);
    test_add("/help/no-device", test_no_device);
    return g_test_run();
}
