/* swarmtune run apriori */
#include "tests/support/command.h"

static const char example[] = "B E\nA B C\nA B D\nB C D\nB C D E\nA B C D E\n";

static char *read_file(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void assert_sizes(const TestResult *result, const char *expected)
{
    g_autofree char *sizes = cJSON_PrintUnformatted(test_item(result->json, "by_size"));
    g_assert_cmpstr(sizes, ==, expected);
}

static void test_example(void)
{
    test_write("data", "%s", example);
    assert_sizes(test_run(0, "run apriori data --min-support 3 --output sets.csv --verify --json"),
                 "[5,5,1]");
    g_autofree char *sets = read_file("sets.csv");
    g_assert_cmpstr(sets, ==,
                    "itemset,size,support\n"
                    "\"{E}\",1,3\n\"{A}\",1,3\n\"{C}\",1,4\n\"{D}\",1,4\n\"{B}\",1,6\n"
                    "\"{B,E}\",2,3\n\"{A,B}\",2,3\n\"{C,D}\",2,3\n\"{B,C}\",2,4\n\"{B,D}\",2,4\n"
                    "\"{B,C,D}\",3,3\n");
    const TestResult *result = test_run(0, "run apriori data --min-support 50%% --min-confidence 0.75");
    test_assert_contains(result->output, "Itemsets:     11\n");
    test_assert_contains(result->output, "1.125  {C} => {B,D}\n");
    assert_sizes(test_run(0, "run apriori data --min-support 50.1%% --json"), "[3,2]");
    assert_sizes(test_run(0, "run apriori data --min-support 0.501 --json"), "[3,2]");
    assert_sizes(test_run(0, "run apriori data --min-support 7 --json"), "[]");
}

static void test_rules(void)
{
    test_write("data", "%s", example);
    const TestResult *result =
        test_run(0, "run apriori data --min-support 3 --min-confidence 75%% --rules rules.csv --json");
    g_assert_cmpfloat(test_number(result->json, "rules"), ==, 11);
    g_autofree char *rules = read_file("rules.csv");
    g_assert_cmpstr(rules, ==,
                    "antecedent,consequent,support,confidence,lift\n"
                    "\"{E}\",\"{B}\",3,1,1\n\"{A}\",\"{B}\",3,1,1\n"
                    "\"{D}\",\"{C}\",3,0.75,1.125\n\"{C}\",\"{D}\",3,0.75,1.125\n"
                    "\"{C}\",\"{B}\",4,1,1\n\"{D}\",\"{B}\",4,1,1\n"
                    "\"{B,D}\",\"{C}\",3,0.75,1.125\n\"{D}\",\"{B,C}\",3,0.75,1.125\n"
                    "\"{B,C}\",\"{D}\",3,0.75,1.125\n\"{C}\",\"{B,D}\",3,0.75,1.125\n"
                    "\"{C,D}\",\"{B}\",3,1,1\n");
    result = test_run(0, "run apriori data --min-support 3 --min-confidence 0 --max-consequent 1 --json");
    g_assert_cmpfloat(test_number(result->json, "rules"), ==, 5 * 2 + 3);
}

/* 0.07 * 100 is a little above 7 in floating point. */
static void test_percentage(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned row = 0; row < 100; row++)
        g_string_append(text, row < 7 ? "1 2\n" : "1\n");
    test_write("data", "%s", text->str);
    const TestResult *result = test_run(0, "run apriori data --min-support 7%% --min-confidence 0.07 --json");
    assert_sizes(result, "[2,1]");
    g_assert_cmpfloat(test_number(result->json, "rules"), ==, 2);
}

static void test_names_stay_text(void)
{
    test_write("data", "=1+1,\"a,\"\"b\"\"}\",10,9\n");
    test_run(0, "run apriori data --min-support 1 --output sets.csv");
    g_autofree char *sets = read_file("sets.csv");
    test_assert_contains(sets, "\n\"{=1+1}\",1,1\n");
    test_assert_contains(sets, "\n\"{9,10,=1+1,a\\,\"\"b\"\"\\}}\",4,1\n");
}

static void test_limits(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned item = 0; item < 70000; item++) {
        g_string_append_printf(text, "%u ", item);
        if (item == 59)
            test_write("wide", "%s", text->str);
    }
    test_write("vast", "%s", text->str);
    test_write("sets.csv", "older");
    test_assert_contains(test_run(2, "run apriori wide --min-support 1 --output sets.csv")->messages,
                         "wide: more than 10000000 itemsets");
    test_assert_contains(test_run(2, "run apriori vast --min-support 1")->messages, "the limit is 65535");
    assert_sizes(test_run(0, "run apriori wide --min-support 1 --max-size 2 --limit 1830 --json"),
                 "[60,1770]");
    test_assert_contains(
        test_run(2, "run apriori wide --min-support 1 --max-size 2 --limit 1830 --rules sets.csv")->messages,
        "more than 1830 rules");
    g_autofree char *sets = read_file("sets.csv");
    g_assert_cmpstr(sets, ==, "older");

    g_string_truncate(text, 0); /* each of 16 rows lacks one of 16 items */
    for (unsigned cell = 0; cell < 16 * 15; cell++)
        g_string_append_printf(text, "%u%c", (cell / 15 + cell % 15) % 16, cell % 15 == 14 ? '\n' : ' ');
    test_write("dense", "%s", text->str);
    test_assert_contains(
        test_run(2, "run apriori dense --form baskets --min-support 1 --limit 1000")->messages,
        "up to 4 items");
}

static void test_bad_usage(void)
{
    test_write("data", "%s", example);
    test_assert_contains(test_run(2, "run apriori data --min-support 1.5")->messages, "a share");
    test_assert_contains(test_run(2, "run apriori data --min-support 0")->messages, "min-support");
    test_assert_contains(test_run(2, "run apriori data --min-confidence 80")->messages, "from 0 to 1");
    test_assert_contains(test_run(2, "run apriori absent")->messages, "absent");
    test_assert_contains(test_run(2, "run apriori data --output ./data")->messages, "reads that file");
    test_assert_contains(test_run(2, "run apriori data --output a --rules ./a")->messages, "a file each");
    test_assert_contains(test_run(1, "run apriori data --output /dev/full")->messages, "/dev/full");
    g_autofree char *data = read_file("data");
    g_assert_cmpstr(data, ==, example);
}

static void test_equal_jobs(void)
{
    test_write("data", "%s", example);
    test_run(0, "tune apriori --input data --set min-support=50%% --set memory=1024 --budget 1");
    const char *command = "run apriori data --separator space --json --min-support";
    g_assert_cmpstr(test_text(test_run(0, "%s 3", command)->json, "source"), ==, "measured");
    g_assert_cmpstr(test_text(test_run(0, "%s 2", command)->json, "source"), !=, "measured");
}

/* Threads share the itemsets. All 3^12 - 2^13 + 1 rules tie, so the first ones lead. */
static void test_many_rules(void)
{
    test_write("same.dat", "a b c d e f g h i j k l\n");
    const char *output = test_run(0, "run apriori same.dat --min-support 1 --rules rules.csv")->output;
    test_assert_contains(output, "Rules:        523250");
    test_assert_contains(output, "{i} => {a}\n\n");
    g_autofree char *rules = NULL;
    g_assert_true(g_file_get_contents("rules.csv", &rules, NULL, NULL));
    size_t lines = 0;
    for (const char *letter = rules; *letter; letter++)
        lines += *letter == '\n';
    g_assert_cmpuint(lines, ==, 1 + 523250);
    output = test_run(0, "run apriori same.dat --max-size 1 --output /dev/stdout")->output;
    g_assert_true(g_str_has_suffix(output, "\"{l}\",1,1\n"));
    test_run(0, "run apriori same.dat --min-support 1 --min-confidence 1 --limit 523250");
    test_run(2, "run apriori same.dat --min-support 1 --min-confidence 1 --limit 523249");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/run-apriori/example", test_example);
    test_add("/run-apriori/rules", test_rules);
    test_add("/run-apriori/percentage", test_percentage);
    test_add("/run-apriori/names-stay-text", test_names_stay_text);
    test_add("/run-apriori/limits", test_limits);
    test_add("/run-apriori/bad-usage", test_bad_usage);
    test_add("/run-apriori/equal-jobs", test_equal_jobs);
    test_add("/run-apriori/many-rules", test_many_rules);
    return g_test_run();
}
