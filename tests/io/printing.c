/* What commands print, and the files that they write. */
#include "tests/support/command.h"

static void test_controls_are_not_printed(void)
{
    g_assert_cmpstr(test_run(2, "import 'a\033[2J\r\a\xC2\x9B\xC3\x9B'")->messages, ==,
                    "swarmtune: a [2J  \xC2\xA0\xC3\x9B: No such file or directory\n");
    test_write("\033[2J.csv", "W,time_ms\na\x7f\033b,1\n");
    g_assert_true(g_str_has_prefix(test_run(0, "import '\033[2J.csv'")->output, " [2J.csv: imported"));
    g_assert_cmpstr(test_text(test_run(0, "best --json")->json, "best.0.config.W"), ==, "a\x7f\033b");
}

static unsigned count_files(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(entries))
        count++;
    return count;
}

static void test_failed_write_leaves_nothing(void)
{
    test_write(
        "model.json",
        "{\"format\": \"swarmtune logistic regression\", \"version\": 1, \"label\": \"y\", \"bias\": 1,"
        " \"features\": [{\"name\": \"a\", \"weight\": 2, \"minimum\": 0, \"maximum\": 3, \"mean\": 1}]}");
    g_autoptr(GString) rows = g_string_new("a\n");
    for (int row = 0; row < 1000; row++)
        g_string_append(rows, "1\n");
    test_write("rows.csv", "%s", rows->str);
    test_write("out/scores.csv", "older");
    g_auto(GStrv) command =
        test_command_line("run logreg rows.csv --model model.json --output out/scores.csv");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "ulimit -f 2; exec \"$@\"", "sh", NULL);
    g_strv_builder_addv(words, (const char **)command);
    test_assert_contains(test_run_words(1, g_strv_builder_end(words))->messages,
                         "scores.csv: File too large");
    g_autofree char *kept = NULL;
    g_assert_true(g_file_get_contents("out/scores.csv", &kept, NULL, NULL));
    g_assert_cmpstr(kept, ==, "older");
    g_assert_cmpuint(count_files("out"), ==, 1);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/printing/controls-are-not-printed", test_controls_are_not_printed);
    test_add("/printing/failed-write-leaves-nothing", test_failed_write_leaves_nothing);
    return g_test_run();
}
