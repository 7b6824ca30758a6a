/* The HTML report, as Chromium shows it. */
#include "tests/db/fixture.h"

#define HOSTILE "</script><img src=x onerror=document.title='broken'><!--"

/* Runs `script` in the page once that has loaded, and returns the body's HTML; NULL without Chromium. */
static char *browse(const char *anchor, const char *script)
{
    g_autofree char *browser = g_find_program_in_path("chromium");
    if (!browser) {
        g_test_skip("Chromium is not installed");
        return NULL;
    }
    g_autofree char *page = NULL;
    g_assert_true(g_file_get_contents("report.html", &page, NULL, NULL));
    test_write("driven.html",
               "%s<script>{ const $ = (path) => document.querySelector(path); %s }"
               "document.currentScript.remove()</script>",
               page, script);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *file = g_strdup_printf("file://%s/driven.html%s", folder, anchor);
    char *words[] = {browser,
                     "--headless",
                     "--no-sandbox",
                     "--disable-gpu",
                     "--disable-background-networking",
                     "--no-first-run",
                     "--user-data-dir=profile",
                     "--dump-dom",
                     file,
                     NULL};
    g_autofree char *output = NULL;
    g_assert_true(
        g_spawn_sync(NULL, words, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL));
    test_assert_contains(output, "<body><header>");
    g_assert_null(strstr(output, "NaN"));
    g_assert_null(strstr(output, "undefined"));
    g_assert_null(strstr(output, "Infinity"));
    return g_strdup(strstr(output, "<body>"));
}

static void test_charts(void)
{
    g_autoptr(GString) table = g_string_new("A,B,C,error,time_ms\n");
    for (int row = 0; row < 100000; row++)
        g_string_append_printf(table, "%d,%d,%d,%d,%d.5\n", row % 5, row / 5 % 4, row / 20, 5 - row % 5,
                               1 + 3 * (row % 5) + row / 5 % 4);
    test_write("large.csv", "%s", table->str);
    test_run(0, "import large.csv");
    test_run(0, "report --output report.html");
    g_autofree char *body = browse(
        "", "const count = (path) => document.querySelectorAll(path).length, cells = count('#heat .cell');"
            "const menu = $('#heat select'); menu.selectedIndex = 2; menu.dispatchEvent(new Event('change'));"
            "const colour = () => getComputedStyle(document.body).backgroundColor, first = colour();"
            "$('#theme').click();"
            "document.body.append(['facts', cells, count('#heat .cell'), count('#front circle'),"
            "  count('#effects svg'), count('*') < 5000, colour() !== first].join(' '))");
    if (!body)
        return;
    test_assert_contains(body, "facts 20 160 5 3 true true");
    test_assert_contains(body, "<b>1.5 ms</b><span>best time, imported</span>");
    test_assert_contains(body, "<code>A=0,B=0,C=0</code>");
    test_assert_contains(body, "<b>100,000</b>");
    test_assert_contains(body, "id=\"progress\"");
    test_assert_contains(body, "id=\"spread\"");
}

static void test_searches(void)
{
    SwtDeviceInfo device = {.name = HOSTILE};
    SwtSubject odd = fixture_subject, hopeless = fixture_subject;
    odd.device = &device;
    hopeless.input_label = hopeless.input_key = "128";
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtRunStart start = fixture_start;
    start.objectives = "[\"time\",\"energy\"]";
    gint64 run = swt_database_start_run(database, &odd, &start, NULL);
    fixture_trial(database, run, 1, SWT_STAGE_SEARCH, 6);
    fixture_trial(database, run, 2, SWT_STAGE_SEARCH, 1);
    fixture_trial(database, run, 3, SWT_STAGE_WINNER, 2);
    SwtFrontPoint point = {"{\"V\":3}", (double[]){2, 0}};
    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){"budget", NULL, &point, 1, 2}, NULL));
    FIXTURE_SEARCH(&fixture_subject, 1);
    FIXTURE_SEARCH(&hopeless, FAILS);
    test_run(0, "report --output report.html");
    g_autofree char *page = NULL;
    g_assert_true(g_file_get_contents("report.html", &page, NULL, NULL));
    g_assert_null(strstr(page, "<img"));
    g_assert_null(strstr(page, "scale.json"));

    /* Each search is drawn in turn, and a copy of each is kept. */
    g_autofree char *body =
        browse("#1", "let all = ''; for (const run of [1, 2, 3]) {"
                     " history.replaceState(null, '', '#' + run); show(); all += document.body.innerHTML; }"
                     "document.body.innerHTML = all");
    if (!body)
        return;
    test_assert_contains(body, "<h1>scale · 64 · &lt;/script&gt;&lt;img src=x");
    test_assert_contains(body, "<b>3.00×</b>");
    test_assert_contains(body, "best time, re-measured");
    test_assert_contains(body, "the run's front: time and energy");
    test_assert_contains(body, "<b>1 ms</b>");
    test_assert_contains(body, "<b>none</b>");
    test_assert_contains(body, "<td>128</td><td>all failed</td>");
}

static void test_refusals(void)
{
    test_run(1, "report --output report.html");
    g_assert_false(g_file_test("report.html", G_FILE_TEST_EXISTS));
    test_assert_contains(test_run(2, "report")->messages, "--output");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/report/charts", test_charts);
    test_add("/report/searches", test_searches);
    test_add("/report/refusals", test_refusals);
    return g_test_run();
}
