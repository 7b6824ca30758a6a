/* What a tuning run writes and reads back. */
#include "tests/db/fixture.h"

static GArray *known(SwtDatabase *database, const SwtSubject *subject, const char *search_key)
{
    g_autoptr(GError) error = NULL;
    GArray *trials = swt_database_known(database, subject, search_key, &error);
    g_assert_no_error(error);
    return trials;
}

static void test_round_trip(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    gint64 run = fixture_run(database, &fixture_subject);
    double samples[] = {0.1 + 0.2, 1e-6};
    SwtTrial ok = {.metrics = {1.5, 1e-7, NAN, 80, 4096},
                   .samples_ms = samples,
                   .sample_count = 2,
                   .low_ms = 1,
                   .high_ms = 2};
    SwtTrial late = swt_trial_empty();
    late.status = SWT_STATUS_TIMED_OUT;
    late.phase = SWT_PHASE_LAUNCH;
    late.reason = "'; DROP TABLE trials; --";
    late.deadline_s = 3;
    SwtRunStep steps[] = {{.config = "{\"V\":1}", .stage = SWT_STAGE_WINNER, .trial = &ok},
                          {.config = "{\"V\":2}", .trial = &late}};
    g_assert_true(swt_database_add_steps(database, run, steps, 2, NULL));

    g_autoptr(GArray) trials = known(database, &fixture_subject, NULL);
    g_assert_cmpuint(trials->len, ==, 2);
    const SwtStoredTrial *stored = (const SwtStoredTrial *)trials->data;
    g_assert_cmpint(stored[0].stage, ==, SWT_STAGE_WINNER);
    g_assert_cmpfloat(stored[0].trial.metrics[SWT_METRIC_ERROR], ==, 1e-7);
    g_assert_true(isnan(stored[0].trial.metrics[SWT_METRIC_ENERGY]));
    g_assert_cmpfloat(stored[0].trial.metrics[SWT_METRIC_LOCAL_MEMORY], ==, 4096);
    g_assert_cmpfloat(stored[0].trial.high_ms, ==, 2);
    g_assert_cmpint(stored[1].trial.status, ==, SWT_STATUS_TIMED_OUT);
    g_assert_cmpint(stored[1].trial.phase, ==, SWT_PHASE_LAUNCH);
    g_assert_cmpstr(stored[1].trial.reason, ==, late.reason);
    g_assert_cmpfloat(stored[1].trial.deadline_s, ==, 3);
    fixture_assert_sql(NULL, "SELECT samples_ms FROM trials WHERE id = 1", "[0.30000000000000004,1e-06]");
    /* Stored files depend on these. */
    fixture_assert_sql(NULL, "PRAGMA application_id", "1398232132");
    fixture_assert_sql(NULL, "SELECT config_hash FROM trials WHERE id = 1", "-5163428688076351000");
    fixture_assert_sql(NULL, "SELECT seed FROM runs", "18446744073709551615");
}

static void test_identity(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1);
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtDeviceInfo upgraded = fixture_device;
    upgraded.driver[0] = '2';
    SwtSubject others[] = {fixture_subject, fixture_subject, fixture_subject, fixture_subject};
    others[0].problem_key = others[1].input_key = others[2].method_key = "other";
    others[3].device = &upgraded;
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++) {
        g_autoptr(GArray) trials = known(database, &others[index], NULL);
        g_assert_cmpuint(trials->len, ==, 0);
    }
    SwtSubject renamed = fixture_subject;
    renamed.problem_name = "renamed";
    g_autoptr(GArray) trials = known(database, &renamed, NULL);
    g_assert_cmpuint(trials->len, ==, 1);
}

static void test_search_membership(void)
{
    FIXTURE_SEARCH(&fixture_subject, 1, 2);
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GArray) before = known(database, &fixture_subject, "search-2");
    g_assert_false(g_array_index(before, SwtStoredTrial, 1).in_search);

    SwtRunStart start = fixture_start;
    start.search_key = "search-2";
    gint64 run = swt_database_start_run(database, &fixture_subject, &start, NULL);
    SwtRunStep reuse = {.reused_id = g_array_index(before, SwtStoredTrial, 1).id};
    g_assert_true(swt_database_add_steps(database, run, &reuse, 1, NULL));
    g_autoptr(GArray) after = known(database, &fixture_subject, "search-2");
    g_assert_false(g_array_index(after, SwtStoredTrial, 0).in_search);
    g_assert_true(g_array_index(after, SwtStoredTrial, 1).in_search);

    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){.ending = "settled"}, NULL));
    swt_database_start_run(database, &fixture_subject, &start, NULL); /* killed: it has no end */
    bool settled = false;
    g_assert_true(swt_database_search_settled(database, &fixture_subject, "search-2", &settled, NULL));
    g_assert_true(settled);
    g_assert_true(swt_database_search_settled(database, &fixture_subject, "search-1", &settled, NULL));
    g_assert_false(settled);
    fixture_assert_sound(NULL);
}

static void test_time_spent(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    SwtTrial trial = swt_trial_empty();
    const SwtRunStep steps[] = {{.config = "{\"V\":1}", .trial = &trial, .elapsed_s = 1},
                                {.config = "{\"V\":2}", .trial = &trial, .elapsed_s = 3}};
    double seconds = 0;
    bool ran_out = true;
    for (int runs = 1; runs <= 2; runs++) {
        gint64 run = fixture_run(database, &fixture_subject);
        g_assert_true(swt_database_add_steps(database, run, steps, G_N_ELEMENTS(steps), NULL));
        if (runs == 2) /* the first was killed */
            g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){.ending = "time"}, NULL));
        g_assert_true(swt_database_search_spent(database, &fixture_subject, fixture_start.search_key,
                                                &seconds, &ran_out, NULL));
        g_assert_cmpfloat(seconds, ==, 3 * runs);
        g_assert_cmpint(ran_out, ==, runs == 2);
    }
}

static void test_related(void)
{
    SwtSubject same_kernel = fixture_subject, same_source = fixture_subject, stranger = fixture_subject;
    same_source.input_key = "input-2";
    same_kernel.problem_key = same_kernel.problem_name = "other";
    stranger.problem_key = stranger.problem_name = stranger.kernel_name = "stranger";
    FIXTURE_SEARCH(&fixture_subject, 1);
    FIXTURE_SEARCH(&same_source, 2, FAILS);
    FIXTURE_SEARCH(&same_kernel, 3);
    FIXTURE_SEARCH(&stranger, 4);
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GPtrArray) tables = swt_database_related(database, &fixture_subject, 5, NULL);
    g_assert_cmpuint(tables->len, ==, 2);
    const SwtStoredTable *first = tables->pdata[0];
    g_assert_cmpstr(first->configs->pdata[1], ==, "{\"V\":2}");
    g_assert_cmpfloat(g_array_index(first->times_ms, double, 0), ==, 2);
    g_assert_cmpfloat(g_array_index(first->times_ms, double, 1), ==, INFINITY);
    g_autoptr(GPtrArray) one = swt_database_related(database, &fixture_subject, 1, NULL);
    g_assert_cmpuint(one->len, ==, 1);
}

enum { CONFIGS = 6 };

typedef struct {
    int order[CONFIGS], count;
    bool seen[CONFIGS], won[CONFIGS];
    double time_ms[CONFIGS];
} Model;

static void assert_matches(SwtDatabase *database, const Model *model)
{
    g_autoptr(GArray) trials = known(database, &fixture_subject, NULL);
    g_assert_cmpint(trials->len, ==, model->count);
    int best = -1;
    for (int index = 0; index < model->count; index++) {
        int value = model->order[index];
        double time_ms = g_array_index(trials, SwtStoredTrial, index).trial.metrics[SWT_METRIC_TIME];
        g_assert_true(isnan(time_ms) ? isnan(model->time_ms[value]) : time_ms == model->time_ms[value]);
        if (!isnan(time_ms) && (best < 0 || model->won[value] > model->won[best] ||
                                (model->won[value] == model->won[best] && time_ms < model->time_ms[best])))
            best = value;
    }
    g_autofree char *expected = best < 0 ? g_strdup("") : g_strdup_printf("{\"V\":%d}", best);
    fixture_assert_sql(NULL, "SELECT config FROM best", expected);
}

/* Random histories against a plain model of the current results and the best. */
static void test_random_histories(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 run = fixture_run(database, &fixture_subject);
    Model model = {0};
    for (int step = 0; step < 150; step++) {
        int value = g_rand_int_range(random, 0, CONFIGS);
        SwtStage stage = g_rand_int_range(random, 0, SWT_STAGE_MEASURE + 1);
        double time_ms = g_rand_int_range(random, 0, 4) ? g_rand_double_range(random, 1, 2) : FAILS;
        fixture_trial(database, run, value, stage, time_ms);
        if (stage != SWT_STAGE_MEASURE || isnan(time_ms) || !model.seen[value]) {
            model.time_ms[value] = time_ms;
            model.won[value] = stage == SWT_STAGE_WINNER;
        }
        if (!model.seen[value])
            model.order[model.count++] = value;
        model.seen[value] = true;
        assert_matches(database, &model);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/db/round-trip", test_round_trip);
    test_add("/db/identity", test_identity);
    test_add("/db/search-membership", test_search_membership);
    test_add("/db/related", test_related);
    test_add("/db/random-histories", test_random_histories);
    test_add("/tuning/time-spent", test_time_spent);
    return g_test_run();
}
