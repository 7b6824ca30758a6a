/* What the stored trials allow `apply` to change, and how a budget is divided. */
#include "capture/plan.h"
#include "capture/budget.h"
#include "db/features.h"
#include "db/proofs.h"
#include "problem/problem.h"
#include "tests/db/fixture.h"

enum { OWN_GROUP = 64, MAX_TRIALS = 12 };

typedef struct {
    int group; /* 0 ends a list */
    double time_ms;
    SwtStage stage;
    SwtStatus status;
    const char *flag;
    double spread; /* the factor to either end of its interval; 0 for none */
} Trial;

typedef struct {
    const char *size, *marks;
    double depends_on_shape; /* NAN: never analysed */
    Trial trials[MAX_TRIALS];
    const char *objectives, *limits; /* of the search, as JSON */
    int chosen;                      /* its answer's work-group, where it had either */
    bool lacks_proof, rounds_freely, is_settled;
} Launch;

static char *config_of(const Trial *trial)
{
    const char *name =
        g_strcmp0(trial->flag, SWT_RESTRICT_OPTION) == 0 ? swt_restrict_flag.name : SWT_MATH_FLAG;
    g_autofree char *flag = trial->flag ? g_strdup_printf(",\"%s\":\"%s\"", name, trial->flag) : g_strdup("");
    return g_strdup_printf("{\"SWT_GROUP_X\":%d%s}", trial->group, flag);
}

/* The first trial has the application's own settings. */
static void store(SwtDatabase *database, Launch launch)
{
    g_autofree char *method = g_strconcat("0" SWT_PROGRAM_MARK "abc", launch.marks, NULL);
    g_autofree char *own = config_of(launch.trials);
    SwtSubject subject = {"k", "k", "problem", launch.size, launch.size, method, .device = &fixture_device};
    SwtRunStart start = fixture_start;
    start.default_config = own;
    start.objectives = launch.objectives ?: "[\"time\"]";
    start.limits = launch.limits ?: "[]";
    gint64 run = swt_database_start_run(database, &subject, &start, NULL);
    for (const Trial *each = launch.trials; each < launch.trials + MAX_TRIALS && each->group; each++) {
        SwtTrial trial = swt_trial_empty();
        if (each->status == SWT_STATUS_OK)
            swt_trial_add_sample(&trial, each->time_ms);
        else
            swt_trial_fail(&trial, each->status, SWT_PHASE_VERIFY, "fails");
        if (each->spread > 0) {
            trial.low_ms = each->time_ms / each->spread;
            trial.high_ms = each->time_ms * each->spread;
        }
        g_autofree char *config = config_of(each);
        SwtRunStep step = {.config = config, .stage = each->stage, .trial = &trial};
        g_assert_true(swt_database_add_steps(database, run, &step, 1, NULL));
        swt_trial_clear(&trial);
    }
    g_autofree char *chosen = config_of(&(Trial){.group = launch.chosen});
    SwtRunEnd end = {.ending = "budget", .best_config = chosen};
    g_assert_true(!launch.chosen || swt_database_end_run(database, run, &end, NULL));
    SwtFeatures features = swt_features_unknown();
    features.values[SWT_FEATURE_depends_on_group_shape] = launch.depends_on_shape;
    g_assert_true(
        swt_database_put_features(database, &(SwtFeatureOwner){subject, own, false}, &features, NULL));
    SwtProof proof = {launch.depends_on_shape == 0 ? "1 0 0" : NULL, "0",
                      .rounds_freely = launch.rounds_freely, .is_settled = launch.is_settled};
    g_assert_true(launch.lacks_proof || swt_database_put_proof(database, &subject, &proof, NULL));
}

/* Asserts the plan as "free 1024: 128 256-flag; 2048:", or "" where it is empty. */
static void assert_plan(SwtDatabase *database, SwtShapeLevel shapes, SwtFlagLevel flags, const char *expected)
{
    g_autoptr(GPtrArray) plan =
        swt_application_plan(database, (SwtPlanMode){shapes, flags, NULL}, &(unsigned){0}, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_assert_cmpuint(plan->len, <=, 1);
    const SwtPlannedKernel *kernel = plan->len ? plan->pdata[0] : NULL;
    for (guint index = 0; kernel && index < kernel->launches->len; index++) {
        const SwtPlannedLaunch *launch = &g_array_index(kernel->launches, SwtPlannedLaunch, index);
        g_assert_cmpstr(kernel->program, ==, "abc");
        g_assert_cmpuint(launch->local[0], ==, OWN_GROUP);
        g_string_append_printf(text, "%s %zu:",
                               index            ? ";"
                               : kernel->proofs ? "free"
                                                : "bound",
                               launch->global[0]);
        for (guint place = 0; place < launch->settings->len; place++) {
            const SwtPlannedSetting *setting = &g_array_index(launch->settings, SwtPlannedSetting, place);
            g_string_append_printf(text, " %zu%s", setting->local[0], setting->options);
        }
    }
    g_assert_cmpstr(text->str, ==, expected);
}

// clang-format off
#define OWN {.group = OWN_GROUP, .time_ms = 10, .stage = SWT_STAGE_FINALIST}
#define WINNER(size, ms) {.group = (size), .time_ms = (ms), .stage = SWT_STAGE_WINNER}
#define SEARCHED(size, ms) {.group = (size), .time_ms = (ms)}
#define WRONG(size) {.group = (size), .status = SWT_STATUS_WRONG_RESULT}
#define FLAGGED(size, ms, option) {.group = (size), .time_ms = (ms), .flag = (option)}
#define TIMED(size, ms, factor, step) {.group = (size), .time_ms = (ms), .stage = SWT_STAGE_##step, .spread = (factor)}
// clang-format on

static void test_only_clear_gains(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    store(database, (Launch){"512", "", 0, .trials = {OWN, SEARCHED(8, 2), WINNER(16, 9.9)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "");
    store(database,
          (Launch){"1024", "", 0, .trials = {OWN, SEARCHED(8, 2), SEARCHED(32, 9.5), WINNER(16, 9.5)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 1024: 16 8; 512:");
    Trial brief = {.group = OWN_GROUP, .time_ms = 0.005, .stage = SWT_STAGE_FINALIST};
    store(database, (Launch){"64", "", 0, .trials = {brief, WINNER(16, 0.0042)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 64:; 1024: 16 8; 512:");
}

static void test_noise_is_no_gain(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    Trial own = TIMED(OWN_GROUP, 10, 2, FINALIST);
    store(database, (Launch){"512", "", 0, .trials = {own, TIMED(16, 3, 2, WINNER), SEARCHED(8, 4)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "");
    store(database,
          (Launch){"512", "", 0, .trials = {own, TIMED(16, 3, 1.5, WINNER), SEARCHED(8, 4), SEARCHED(4, 6)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 512: 16 8");
}

/* The winner was timed again beside the application's settings on a slower day, and the others were not. */
static void test_stale_times_are_no_gain(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    store(database, (Launch){"512", "", 0, .trials = {OWN, WINNER(16, 3), SEARCHED(8, 4), SEARCHED(4, 11)}});
    store(database, (Launch){"512", "", 0, .trials = {TIMED(OWN_GROUP, 30, 1.01, FINALIST), WINNER(16, 20)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 512: 16 8");
}

static void test_goals_hold(void)
{
    const struct {
        const char *objectives, *limits;
        int chosen;
        const char *plan;
    } searches[] = {
        {NULL, "[\"SWT_GROUP_X >= 16\"]", 16, "free 1024: 16"},
        {NULL, "[\"SWT_GROUP_X >= 64\"]", OWN_GROUP, ""},
        {NULL, "[\"SWT_GROUP_X > 64\"]", 128, "free 1024: 128"}, /* slower, but its own break the limit */
        {"[\"max:SWT_GROUP_X\"]", NULL, 128, "free 1024: 128"},
        {"[\"abs(SWT_GROUP_X - 64)\"]", NULL, OWN_GROUP, ""},
        {NULL, NULL, 8, "free 1024: 8 16"},
    };
    g_autoptr(SwtDatabase) database = fixture_open();
    for (size_t index = 0; index < G_N_ELEMENTS(searches); index++) {
        store(database,
              (Launch){"1024", "", 0, .trials = {OWN, WINNER(8, 2), SEARCHED(16, 5), SEARCHED(128, 12)},
                       .objectives = searches[index].objectives, .limits = searches[index].limits,
                       .chosen = searches[index].chosen});
        assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, searches[index].plan);
    }
}

static void test_shapes_need_proof(void)
{
    const Launch launches[] = {
        {"1024", "", 1, .trials = {OWN, WINNER(16, 5)}},
        {"1024", "", 0, .trials = {OWN, WINNER(16, 5)}, .lacks_proof = true},
        {"1024", "", 0, .trials = {OWN, WINNER(16, 5)}, .rounds_freely = true},
        {"1024", "", NAN, .trials = {OWN, WINNER(16, 5)}},
        {"1024", "", 0, .trials = {OWN, WINNER(16, 5), WRONG(8)}},
        {"1024", SWT_ALIASED_MARK, 0, .trials = {OWN, WINNER(16, 5)}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(launches); index++) {
        g_autofree char *path = g_strdup_printf("%zu.db", index);
        g_autoptr(SwtDatabase) database = swt_database_open(path, SWT_DATABASE_WRITE, NULL);
        store(database, launches[index]);
        assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_FAST, "");
        assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_NONE,
                    *launches[index].marks ? "free 1024: 16" : "bound 1024: 16");
    }
}

static void test_failures_spread(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    store(database, (Launch){"1024", "", 1, .trials = {OWN, WINNER(16, 5), SEARCHED(32, 6)}});
    store(database, (Launch){"2048", "", 1, .trials = {OWN, WRONG(16)}});
    assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_SAFE, "bound 2048:; 1024: 32");
    store(database, (Launch){"4096", "", 1, .trials = {WRONG(OWN_GROUP), WINNER(8, 1)}});
    assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_SAFE, "");
}

static void test_fast_flags_are_opted_into(void)
{
    g_autoptr(SwtDatabase) database = fixture_open();
    Trial wrong = {.group = 8, .status = SWT_STATUS_WRONG_RESULT, .flag = "-cl-fast-relaxed-math"};
    store(database, (Launch){"1024", SWT_LOOSENED_MARK, 0,
                             .trials = {FLAGGED(OWN_GROUP, 10, ""), FLAGGED(16, 5, ""),
                                        FLAGGED(16, 3, "-cl-mad-enable"), FLAGGED(16, 1, "-DOTHER"),
                                        FLAGGED(8, 4.9, "-cl-mad-enable"),
                                        FLAGGED(16, 2, "-cl-fast-relaxed-math"), wrong}});
    assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_SAFE, "");
    store(database, (Launch){"1024", "", 0, .trials = {OWN, WINNER(32, 6)}});
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 1024: 32");
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_FAST, "free 1024: 16-cl-mad-enable 16");
}

static void test_restrict_needs_proof(void)
{
    const Launch launches[] = {
        {"1024", SWT_LOOSENED_MARK, 0, .trials = {OWN, FLAGGED(OWN_GROUP, 5, SWT_RESTRICT_OPTION)}},
        {"1024", SWT_LOOSENED_MARK, 1, .trials = {OWN, FLAGGED(OWN_GROUP, 5, SWT_RESTRICT_OPTION)}},
        {"1024", SWT_ALIASED_MARK SWT_LOOSENED_MARK, 0,
         .trials = {OWN, FLAGGED(OWN_GROUP, 5, SWT_RESTRICT_OPTION)}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(launches); index++) {
        g_autofree char *path = g_strdup_printf("%zu.db", index);
        g_autoptr(SwtDatabase) database = swt_database_open(path, SWT_DATABASE_WRITE, NULL);
        store(database, launches[index]);
        assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_SAFE, "");
        assert_plan(database, SWT_SHAPES_CHECKED, SWT_FLAGS_FAST,
                    index ? "" : "free 1024: 64" SWT_RESTRICT_OPTION);
    }
    g_autoptr(SwtDatabase) database = swt_database_open("exact.db", SWT_DATABASE_WRITE, NULL);
    Launch exact = {"1024", "", 0, .trials = {OWN, FLAGGED(OWN_GROUP, 5, SWT_RESTRICT_OPTION)}};
    store(database, exact);
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "");
    exact.is_settled = true;
    store(database, exact);
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_SAFE, "free 1024: 64" SWT_RESTRICT_OPTION);
    assert_plan(database, SWT_SHAPES_PROVEN, SWT_FLAGS_NONE, "");
}

/* Seeded: a budget is never overspent, is used up where it can be, and favours the larger share. */
static void test_budget(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 300; round++) {
        SwtClaim claims[8];
        size_t count = (size_t)g_rand_int_range(random, 1, G_N_ELEMENTS(claims) + 1);
        double budget = g_rand_int_range(random, 1, 400), room = 0, share = 1, given[G_N_ELEMENTS(claims)];
        for (size_t index = 0; index < count; index++) {
            share *= g_rand_double(random);
            claims[index] =
                (SwtClaim){share, g_rand_boolean(random) ? INFINITY : g_rand_int_range(random, 0, 50)};
            room += claims[index].capacity;
        }
        double left = budget;
        for (size_t index = 0; index < count; index++) {
            left -= given[index] = swt_budget_for_first(claims + index, count - index, left, 4);
            g_assert_cmpfloat(given[index], <=, claims[index].capacity);
            g_assert_cmpfloat(left, >=, 0);
            if (index > 0 && given[index - 1] < claims[index - 1].capacity)
                g_assert_cmpfloat(given[index], <=, given[index - 1] + 1e-3);
        }
        g_assert_cmpfloat_with_epsilon(budget - left, MIN(budget, room), 1e-3);
    }
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/plan/only-clear-gains", test_only_clear_gains);
    test_add("/plan/noise-is-no-gain", test_noise_is_no_gain);
    test_add("/plan/stale-times-are-no-gain", test_stale_times_are_no_gain);
    test_add("/plan/goals-hold", test_goals_hold);
    test_add("/plan/shapes-need-proof", test_shapes_need_proof);
    test_add("/plan/failures-spread", test_failures_spread);
    test_add("/plan/fast-flags-are-opted-into", test_fast_flags_are_opted_into);
    test_add("/plan/restrict-needs-proof", test_restrict_needs_proof);
    test_add("/plan/budget", test_budget);
    return g_test_run();
}
