/* swarmtune replay. */
#include "tests/support/command.h"

#include <sys/resource.h>
#include <sys/wait.h>

enum { SIDE = 20, BEST_ROW = 13 * SIDE + 6 };

/* A bowl. The rows that are not `kept`, if that is given, get other times. */
static void write_bowl(const char *path, const cJSON *kept)
{
    bool changed[SIDE * SIDE];
    memset(changed, kept != NULL, sizeof changed);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, kept)
        changed[item->valueint] = false;
    g_autoptr(GString) text = g_string_new("x,y,time_ms\n");
    for (int row = 0; row < SIDE * SIDE; row++) {
        int x = row / SIDE, y = row % SIDE;
        int time = changed[row] ? 1 + row % 7 : 10 + (x - 13) * (x - 13) + (y - 6) * (y - 6);
        g_string_append_printf(text, "%d,%d,%d\n", x, y, time);
    }
    test_write(path, "%s", text->str);
}

static void learns_only_what_it_asks_for(void)
{
    write_bowl("t.csv", NULL);
    const cJSON *json = test_run(0, "replay t.csv --budget 30 --seeds 2 --seed 7 --json")->json;
    const cJSON *rows = test_item(json, "runs.1.rows");
    g_assert_cmpfloat(test_number(json, "runs.1.seed"), ==, 8);
    g_assert_cmpint(cJSON_GetArraySize(rows), ==, 30);
    g_assert_false(cJSON_Compare(rows, test_item(json, "runs.0.rows"), true));
    write_bowl("changed.csv", rows);
    const cJSON *again = test_run(0, "replay changed.csv --budget 30 --seed 8 --json")->json;
    g_assert_true(cJSON_Compare(rows, test_item(again, "runs.0.rows"), true));
}

static void stops_by_itself(void)
{
    write_bowl("t.csv", NULL);
    const cJSON *json = test_run(0, "replay t.csv --parallel 8 --json")->json;
    g_assert_cmpint(cJSON_GetArraySize(test_item(json, "runs.0.rows")), <, SIDE * SIDE / 2);
    g_assert_cmpfloat(test_number(json, "runs.0.fraction"), ==, 1);
    g_assert_cmpfloat(test_number(json, "runs.0.front.0"), ==, BEST_ROW);
}

static void starts_from_a_prior(void)
{
    write_bowl("t.csv", NULL);
    test_assert_contains(test_run(0, "replay t.csv --prior t.csv --budget 1")->output, "1  1.0000");
}

static void reports_a_front(void)
{
    test_write("t.csv", "input,x,error,time_ms\na,1,0,9\nb,1,0,3\nb,2,0.1,4\nb,3,0.5,1\nb,4,,failed\n");
    const cJSON *json =
        test_run(0, "replay t.csv --input b --objective time,error --strategy exhaustive --budget 100 --json")
            ->json;
    g_autofree char *text = cJSON_PrintUnformatted(test_item(json, "runs.0"));
    g_assert_cmpstr(text, ==, "{\"seed\":0,\"rows\":[1,2,3,4],\"fraction\":1,\"front\":[1,3]}");
}

static void refuses_bad_requests(void)
{
    test_write("t.csv", "x,time_ms\n1,1\n2,2\n");
    test_write("inputs.csv", "input,x,time_ms\na,1,1\nb,1,2\n");
    test_write("twice.csv", "x,time_ms\n1,1\n2,2\n1,3\n");
    test_write("failed.csv", "x,time_ms\n1,failed\n");
    const char *const cases[][2] = {
        {"t.csv --budget 0", "--budget takes a whole number"},
        {"t.csv --seeds nan", "--seeds takes a whole number"},
        {"t.csv --strategy bees", "unknown strategy 'bees'"},
        {"t.csv --objective speed", "not 'speed'"},
        {"t.csv --objective time,time", "names 'time' twice"},
        {"t.csv --objective energy", "t.csv: there is no column 'energy'"},
        {"t.csv --prior absent.csv", "absent.csv"},
        {"inputs.csv", "there are 2 inputs"},
        {"inputs.csv --input c", "no row has the input 'c'"},
        {"twice.csv", "line 4 repeats the configuration of line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        test_assert_contains(test_run(2, "replay %s", cases[i][0])->messages, cases[i][1]);
    test_assert_contains(test_run(1, "replay failed.csv")->messages, "every configuration failed");
}

static void cap_memory(G_GNUC_UNUSED void *data)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20});
}

static void keeps_time(void)
{
    test_write("timed.csv", "a,build_time,time_ms\n1,3000,104\n2,1000,500\n3,5000,100\n");
    const char *command = "replay timed.csv --strategy exhaustive --json";
    const TestResult *alone = test_run(0, "%s --builders 1", command);
    g_assert_cmpfloat_with_epsilon(test_number(alone->json, "runs.0.seconds_to_95"), 3.416, 1e-9);
    g_assert_cmpfloat_with_epsilon(test_number(alone->json, "runs.0.seconds_to_99"), 11.816, 1e-9);
    const TestResult *together = test_run(0, "%s --builders 3", command);
    g_assert_cmpfloat(test_number(together->json, "runs.0.rows.0"), ==, 1);
    g_assert_cmpfloat_with_epsilon(test_number(together->json, "runs.0.seconds_to_99"), 5.4, 1e-9);
    const TestResult *cut = test_run(0, "%s --builders 3 --time 3.1", command);
    g_assert_cmpfloat_with_epsilon(test_number(cut->json, "runs.0.fraction"), 0.2, 1e-9);
    test_write("untimed.csv", "a,time_ms\n1,2\n");
    test_assert_contains(test_run(2, "replay untimed.csv --builders 2")->messages, "'build_time'");
}

static void launches_newest_first(void)
{
    test_write("even.csv", "a,build_time,time_ms\n1,10,104\n2,10,500\n3,10,100\n");
    const cJSON *proposed = test_run(0, "replay even.csv --builders 3 --json")->json;
    const cJSON *launched = test_run(0, "replay even.csv --builders 3 --time 9 --json")->json;
    g_assert_cmpfloat(test_number(launched, "runs.0.rows.0"), ==, test_number(proposed, "runs.0.rows.0"));
    g_assert_cmpfloat(test_number(launched, "runs.0.rows.1"), ==, test_number(proposed, "runs.0.rows.2"));
}

static void test_out_of_memory(void)
{
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("ASan needs terabytes of addresses");
    return;
#endif
    g_autoptr(GString) table = g_string_new("W,time_ms\n");
    for (int row = 0; row < 600000; row++)
        g_string_append_printf(table, "%d,1\n", row);
    test_write("large.csv", "%s", table->str);
    g_auto(GStrv) words = test_command_line("replay large.csv");
    g_autofree char *messages = NULL;
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, words, NULL, 0, cap_memory, NULL, NULL, &messages, &status, NULL));
    test_assert_contains(messages, ": out of memory\n");
    g_assert_cmpint(status, ==, W_EXITCODE(1, 0));
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/replay/learns-only-what-it-asks-for", learns_only_what_it_asks_for);
    test_add("/replay/stops-by-itself", stops_by_itself);
    test_add("/replay/starts-from-a-prior", starts_from_a_prior);
    test_add("/replay/keeps-time", keeps_time);
    test_add("/replay/launches-newest-first", launches_newest_first);
    test_add("/replay/reports-a-front", reports_a_front);
    test_add("/replay/refuses-bad-requests", refuses_bad_requests);
    test_add("/replay/out-of-memory", test_out_of_memory);
    return g_test_run();
}
