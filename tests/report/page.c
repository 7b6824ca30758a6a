/* The HTML report, as Chromium shows it. */
#include "tests/db/fixture.h"

#include <sys/wait.h>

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
               "%s<script>{ const $ = (path) => document.querySelector(path);"
               "const choose = (title, text) => { const menu = $(`[aria-label='${title}']`);"
               "  menu.value = text; menu.dispatchEvent(new Event('change')); }; %s }"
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
                     "--virtual-time-budget=100000",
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
            "choose('Parameter across', 'C');"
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
    test_assert_contains(body, "<ol><li>C=0, B=0: 1.5</li>");
    test_assert_contains(body, "class=\"on-light leader\">5</text>");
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
    g_assert_true(swt_database_end_run(database, run,
                                       &(SwtRunEnd){.ending = "budget", .best_config = "{\"V\":3}"}, NULL));
    fixture_assert_sql(NULL, "UPDATE trials SET energy_j = 1 / time_ms", "");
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
    test_assert_contains(body, "objective time, energy");
    test_assert_contains(body, "<b>1 ms</b>");
    test_assert_contains(body, "<b>none</b>");
    test_assert_contains(body, "<td>128</td><td>all failed</td>");
}

/* V=2 is the fastest, V=4 breaks the limit, and V=3 has the highest of the others' objectives. */
static void test_objectives(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtRunStart start = fixture_start;
    start.objectives = "[\"max:GB/s\",\"time * V\"]";
    start.limits = "[\"V < 4\"]";
    gint64 run = swt_database_start_run(database, &fixture_subject, &start, NULL);
    for (int value = 1; value <= 4; value++)
        fixture_trial(database, run, value, SWT_STAGE_SEARCH, value == 2 ? 1 : 7);
    fixture_assert_sql(NULL,
                       "UPDATE trials SET extra = json_object('GB/s', 10 * json_extract(config, '$.V'))", "");
    test_run(0, "report --output report.html");
    g_autofree char *body = browse(
        "", "const tips = (path) => [...document.querySelectorAll(path + ' circle:not(.strong) title')]"
            "  .map((tip) => tip.textContent).join('; ');"
            "const before = tips('#front') + ' | ' + tips('#progress');"
            "choose('Metric', 'time (ms)'); choose('Metric up', 'time (ms)'); choose('Metric across', 'time "
            "* V');"
            "document.body.append([before, tips('#progress'), tips('#front')].join(' | '))");
    if (!body)
        return;
    test_assert_contains(body, "GB/s 30, time * V 21, V=3; GB/s 20, time * V 2, V=2 | GB/s 30, V=3 | "
                               "time (ms) 7, V=3 | time * V 2, time (ms) 1, V=2");
    test_assert_contains(body, "<code>V=3</code>");
    test_assert_contains(body, "<b>1</b><span>outside the limits</span>");
    test_assert_contains(body, "<b id=\"status\">unfinished</b>");
}

static void await_page(const char *part)
{
    for (int tries = 0; tries < 1200; tries++, g_usleep(50000)) {
        g_autofree char *page = NULL;
        if (g_file_get_contents("report.html", &page, NULL, NULL) && strstr(page, part))
            return;
    }
    g_error("the page never held %s", part);
}

static void test_following(void)
{
    g_auto(GStrv) words = test_command_line("report --follow --output report.html");
    GPid follower = 0;
    g_assert_true(g_spawn_async(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &follower, NULL));
    await_page("data-refresh=\""); /* before there is a database */
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 run = fixture_run(database, &fixture_subject);
    fixture_trial(database, run, 1, SWT_STAGE_SEARCH, 6);
    fixture_trial(database, run, 2, SWT_STAGE_SEARCH, 3);
    await_page("\"count\":2");

    /* The browser's copy never changes, so it is reloaded until the page gives up. */
    g_autofree char *body = browse(
        "", "if (!state.repeats) { choose('Better time', 'higher is better'); $('#theme').click(); "
            "scrollTo(0, 150); }"
            "document.body.append(['facts', state.repeats, scrollY, document.documentElement.dataset.theme,"
            "  state.choices['Better time']].join(' '))");
    if (body)
        test_assert_contains(body, "facts 30 150 dark higher is better");

    /* A run that was killed long ago keeps nobody waiting. */
    fixture_run(database, &fixture_subject);
    fixture_assert_sql(NULL,
                       "PRAGMA busy_timeout = 60000; UPDATE runs SET started_at = '2020-01-01T00:00:00Z',"
                       " ended_at = iif(id = 1, '2020-01-01T00:01:00Z', NULL); SELECT 1",
                       "1");
    int status = -1;
    g_assert_cmpint(waitpid(follower, &status, 0), ==, follower);
    g_assert_cmpint(status, ==, 0);
    await_page("data-refresh=\"0\"");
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
    test_add("/report/objectives", test_objectives);
    test_add("/report/following", test_following);
    test_add("/report/refusals", test_refusals);
    return g_test_run();
}
