#include "tune/tune.h"

#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/finals.h"
#include "tune/other_sizes.h"
#include "tune/priors.h"
#include "tune/small_tiles.h"

#include <math.h>

enum {
    PROCESSOR_BATCH = 16,
    GPU_BATCH = 4,
    PREDICTED_STARTS = 3,
    FIRST_WINDOW = 4, /* for each device */
    LEAST_GENERATIONS = 4,
    BORROWING_PERIOD = 4,    /* one proposal in so many may be the best of an unlike device */
    SMALL_TILE_TRIALS = 16,  /* the last of a budget, and at most a third of it */
    HOPELESS_FAILURES = 100, /* without a budget, a search gives up after this many and no success */
};

#define COUNTING_SECONDS 0.05
#define WORKER_START_SECONDS 0.4 /* from the start of a worker to its first program */
#define GPU_WORKER_START_SECONDS 0.25
#define LOOK_AHEAD_SECONDS 0.3 /* about what an analysis may take */
#define GPU_TRIAL_SECONDS 0.1
#define ANSWER_SECONDS 5.0 /* a run may take to verify an answer, or past its limit to end a first trial */
#define LEAST_SHARE_OF_TIME 0.3 /* that a search gets when it carries on, which the finals may need */

typedef struct {
    SwtSession *session;
    SwtSearch *search;
    SwtChoice *config;          /* room for one */
    const GPtrArray *baselines; /* the choices for it */
    SwtSmallTiles *small_tiles;
    double budget;
    guint opening_count;       /* of the entries that came before the search's own proposals */
    size_t unsettled_outcomes; /* how many there were when the search last had not settled */
    bool overbooks;  /* the budget counts outcomes, so a long build holds up nothing: others take its place */
    bool drops_slow; /* nothing but run time counts, so slow configurations need no exact time */
} Tuner;

static size_t outcomes(const SwtSession *session)
{
    return session->measured + session->reused;
}

static void post_best(const SwtSession *session)
{
    if (session->shared_best && session->best)
        swt_shared_best_post(session->shared_best, session->place,
                             swt_config_key(session->problem->space, session->best->config));
}

static void learn(Tuner *tuner, SwtEntry *entry)
{
    SwtSession *session = tuner->session;
    SwtOutcome outcome = entry->outcome;
    const double *metrics = entry->trial.metrics;
    outcome.cost_ms =
        outcome.failed ? 0 : swt_trial_cost_ms(metrics[SWT_METRIC_BUILD_TIME], metrics[SWT_METRIC_TIME]);
    swt_search_tell(tuner->search, entry->config, &outcome);
    swt_small_tiles_learn(tuner->small_tiles, entry);
    if (swt_entry_is_feasible(entry) && (!session->best || (swt_entry_compare(entry, session->best) < 0 &&
                                                            swt_finals_allow_rival(session, entry)))) {
        session->best = entry;
        post_best(session);
    }
}

/* Spends one of the budget on a configuration that the search has proposed or claimed. */
static bool try(Tuner *tuner, const SwtChoice *config, GError **error)
{
    SwtSession *session = tuner->session;
    const SwtStoredTrial *stored = swt_session_known(session, config);
    SwtEntry *entry = swt_session_add(session, config);
    if (!stored) {
        session->evaluator->submit(session->evaluator, session->entries->len - 1, config, SWT_EFFORT_SEARCH);
        return true;
    }
    if (!swt_session_reuse(session, entry, stored, error))
        return false;
    learn(tuner, entry);
    return true;
}

static bool has_budget(const Tuner *tuner)
{
    return (tuner->overbooks ? outcomes(tuner->session) : tuner->session->entries->len) < tuner->budget;
}

static bool try_stored(Tuner *tuner, const SwtStoredTrial *stored, GError **error)
{
    SwtSpace *space = tuner->session->problem->space;
    if (!has_budget(tuner) || !swt_config_from_key(space, stored->config, true, tuner->config) ||
        !swt_space_valid(space, tuner->config) || !swt_search_claim(tuner->search, tuner->config))
        return true;
    return try(tuner, tuner->config, error);
}

static bool try_if_new(Tuner *tuner, const SwtChoice *config, GError **error)
{
    return !has_budget(tuner) || !swt_search_claim(tuner->search, config) || try(tuner, config, error);
}

/* Sees to it that the first choice for the baseline that has not failed is under way. */
static bool try_baseline(Tuner *tuner, GError **error)
{
    SwtSession *session = tuner->session;
    for (guint index = 0; index < tuner->baselines->len &&
                          !session->evaluator->has_baseline(session->evaluator, session->problem->start);
         index++) {
        if (!try_if_new(tuner, tuner->baselines->pdata[index], error))
            return false;
        const SwtEntry *entry = swt_session_find(session, tuner->baselines->pdata[index]);
        if (!entry || entry->trial.status == SWT_STATUS_OK)
            break;
    }
    return true;
}

/* The default comes first, as the baseline; then the best that is stored; then this search's earlier trials.
 */
static bool try_first(Tuner *tuner, const SwtChoice *first, GError **error)
{
    SwtSession *session = tuner->session;
    const SwtProblem *problem = session->problem;
    swt_search_claim(tuner->search, first);
    if (!try(tuner, first, error))
        return false;
    if (problem->has_default && swt_space_valid(problem->space, problem->start))
        session->default_entry = session->entries->pdata[0];
    if (!try_baseline(tuner, error))
        return false;

    const SwtStoredTrial *champion = swt_session_champion(session);
    if (champion && !try_stored(tuner, champion, error))
        return false;
    for (guint index = 0; index < session->stored->len; index++) {
        const SwtStoredTrial *stored = &g_array_index(session->stored, SwtStoredTrial, index);
        if (stored->in_search && !try_stored(tuner, stored, error))
            return false;
    }
    return true;
}

static bool try_predicted(Tuner *tuner, const SwtAdvice *advice, GError **error)
{
    for (guint place = 0; advice->source == SWT_PREDICTED && place < advice->suggestions->len; place++)
        if (!try_if_new(tuner, swt_advice_at(advice, place)->config, error))
            return false;
    return true;
}

static bool try_methods(Tuner *tuner, GError **error)
{
    const SwtProblem *problem = tuner->session->problem;
    if (!swt_search_adapts(tuner->search) || tuner->session->ending)
        return true;
    g_autoptr(GPtrArray) methods = swt_config_methods(problem->space, problem->start);
    for (guint index = 0; index < methods->len; index++)
        if (!try_if_new(tuner, methods->pdata[index], error))
            return false;
    return true;
}

/* Many devices need many configurations under way, but a search that spends its budget at once learns
 * nothing. */
static size_t first_window(const Tuner *tuner)
{
    double devices = (double)swt_session_capacity(tuner->session).devices;
    return (size_t)CLAMP(tuner->budget / LEAST_GENERATIONS, devices, FIRST_WINDOW * devices);
}

/* For the search. */
static double time_left_s(const SwtSession *session)
{
    bool has_winner = session->best && session->best->is_race_free;
    return swt_session_end_s(session) -
           (has_winner ? session->sizes_reserve_s : swt_finals_reserve_s(session)) -
           swt_session_elapsed_s(session);
}

static bool only_time_counts(const Tuner *tuner)
{
    return !isfinite(tuner->budget) && !tuner->session->stops_by_itself;
}

/* The opening must not be left waiting, and a team would take a job that is overtaken for lost. */
static size_t choose_overtaking(const Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    for (guint index = 0; index < tuner->opening_count; index++)
        if (!((SwtEntry *)session->entries->pdata[index])->is_done)
            return 0;
    return only_time_counts(tuner) && session->device_count <= 1 ? swt_search_overtaking(tuner->search) : 0;
}

/* A search that learns gets few configurations under way at first, when each outcome teaches the most. */
static SwtPace choose_pace(const Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    SwtCapacity capacity = swt_session_capacity(session);
    size_t builders = capacity.builders, told = outcomes(session);
    /* A fixed set is cut into even programs, whatever the timing, so that a next run finds them built. */
    size_t past = swt_search_adapts(tuner->search) ? told : session->reused;
    double share = (MIN(tuner->budget, session->expected_trials) - (double)past) / (double)builders;
    size_t batch = session->device.is_processor ? PROCESSOR_BATCH : GPU_BATCH;
    if (isfinite(share))
        batch = share > 1 ? (size_t)ceil(share / ceil(share / (double)batch)) : 1;
    size_t window = 2 * builders * batch;
    if (swt_search_adapts(tuner->search)) {
        size_t least = MAX(first_window(tuner), only_time_counts(tuner) ? builders : 0);
        window = MIN(window, MAX(FIRST_WINDOW + told / 4, least));
        batch = CLAMP(window / (session->device.is_processor ? builders : capacity.started ?: builders), 1, batch);
    }
    double best_ms =
        tuner->drops_slow && session->best ? session->best->trial.metrics[SWT_METRIC_TIME] : INFINITY;
    /* Closing a further worker takes time from all the others, about as much as closing them does. */
    return (SwtPace){session->ending ? 0 : window,
                     batch,
                     best_ms,
                     time_left_s(session) <
                         (session->device.is_processor ? WORKER_START_SECONDS : GPU_WORKER_START_SECONDS) +
                             capacity.closing_s,
                     !swt_search_adapts(tuner->search) && !isfinite(session->time_limit_s) &&
                         !session->stops_by_itself,
                     choose_overtaking(tuner)};
}

/* On several devices, the outcomes that follow any progress were proposed without knowing of it. */
static bool has_settled(Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    if (swt_search_settled(tuner->search))
        return session->device_count <= 1 ||
               outcomes(session) >= tuner->unsettled_outcomes + first_window(tuner);
    tuner->unsettled_outcomes = outcomes(session);
    return false;
}

static const char *reason_to_stop(Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    if (!has_budget(tuner))
        return "budget";
    const SwtEntry *standard = session->default_entry;
    if (session->guide && session->guide->needs_default && standard &&
        standard->trial.status != SWT_STATUS_OK)
        return "failed";
    bool is_hopeless = session->failed >= HOPELESS_FAILURES && session->failed == outcomes(session);
    return session->stops_by_itself && (is_hopeless || has_settled(tuner)) ? "settled" : NULL;
}

/* Claims a configuration that leads on an unlike device and was not tried here, if it is time for one. */
static bool borrow(Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    SwtSpace *space = session->problem->space;
    if (!session->shared_best || !swt_search_adapts(tuner->search) ||
        session->entries->len % BORROWING_PERIOD != 1)
        return false;
    g_auto(GStrv) keys = swt_shared_best_read(session->shared_best, session->place);
    for (char **key = keys; *key; key++)
        if (swt_config_from_key(space, *key, false, tuner->config) && swt_space_valid(space, tuner->config) &&
            swt_search_claim(tuner->search, tuner->config))
            return true;
    return false;
}

static bool propose_small_tile(Tuner *tuner)
{
    const SwtSession *session = tuner->session;
    return session->is_in_series && swt_search_adapts(tuner->search) &&
           session->entries->len >= tuner->budget - MIN(SMALL_TILE_TRIALS, tuner->budget / 3) &&
           swt_small_tiles_propose(tuner->small_tiles, session, tuner->search, tuner->config);
}

static bool propose(Tuner *tuner, gint64 end_us, GError **error)
{
    SwtSession *session = tuner->session;
    while (session->evaluator->demand(session->evaluator, choose_pace(tuner)) > 0 &&
           g_get_monotonic_time() < end_us && !swt_session_is_cancelled(session)) {
        session->ending = reason_to_stop(tuner);
        if (session->ending)
            continue;
        SwtGuidance guidance =
            session->guide ? session->guide->propose(session, tuner->search, tuner->budget, tuner->config)
                           : SWT_GUIDANCE_NONE;
        if (guidance == SWT_GUIDANCE_FINISHED)
            session->ending = "settled";
        else if (guidance == SWT_GUIDANCE_NONE && !borrow(tuner) && !propose_small_tile(tuner) &&
                 !swt_search_ask(tuner->search, tuner->config))
            session->ending = "exhausted";
        else if (!try(tuner, tuner->config, error))
            return false;
    }
    return true;
}

static bool has_answer(const SwtSession *session)
{
    return session->best && (!session->default_entry || session->default_entry->is_done) &&
           swt_session_is_verified(session, session->best->config);
}

static gint64 choose_end_us(const SwtSession *session)
{
    double now_s = swt_session_elapsed_s(session), left_s = time_left_s(session);
    double latest_s = ANSWER_SECONDS + (outcomes(session) == 0 ? session->time_limit_s : 0);
    bool waits = left_s <= 0 && now_s < latest_s && !has_answer(session);
    return swt_session_clock_us(session, waits ? latest_s : now_s + left_s);
}

static bool search(Tuner *tuner, GError **error)
{
    SwtSession *session = tuner->session;
    for (gint64 patience_us = G_MAXINT64;;) {
        gint64 end_us = choose_end_us(session);
        if (!session->ending && !has_budget(tuner))
            session->ending = "budget";
        if (!propose(tuner, end_us, error))
            return false;
        if (outcomes(session) >= tuner->budget ||
            (session->ending && session->evaluator->outstanding(session->evaluator) == 0))
            return true;
        if (session->ending || time_left_s(session) < LOOK_AHEAD_SECONDS)
            swt_finals_look_ahead(session);
        /* A search that has settled does not wait long for its last builds. */
        if (g_strcmp0(session->ending, "settled") == 0 && session->best &&
            session->device.builds_without_driver)
            patience_us = MIN(patience_us, g_get_monotonic_time() + G_USEC_PER_SEC);
        if (g_get_monotonic_time() >= patience_us)
            return true;
        if (g_get_monotonic_time() >= choose_end_us(session)) {
            session->ending = "time";
            return true;
        }
        if (!swt_session_work(session, MIN(end_us, patience_us), error))
            return false;
        for (SwtEvaluation done;
             outcomes(session) < tuner->budget && session->evaluator->take(session->evaluator, &done);) {
            SwtEntry *entry = session->entries->pdata[done.id];
            entry->site = done.site;
            if (!swt_session_settle(session, entry, &done.trial, SWT_STAGE_SEARCH, error))
                return false;
            learn(tuner, entry);
            if (entry->outcome.failed && !try_baseline(tuner, error))
                return false;
        }
    }
}

/* Takes the search up again where the finals have left time for a trial, with what they dropped. */
static bool resume(SwtSession *session)
{
    if (!session->best || session->measured == 0 || !g_str_equal(session->ending, "time") ||
        time_left_s(session) < (session->device.is_processor ? WORKER_START_SECONDS
                                                             : GPU_TRIAL_SECONDS + session->sizes_reserve_s))
        return false;
    session->ending = NULL;
    session->is_remeasuring = false;
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        if (!entry->is_done)
            session->evaluator->submit(session->evaluator, index, entry->config, SWT_EFFORT_SEARCH);
    }
    return true;
}

static bool check_space(const SwtProblem *problem, GError **error)
{
    bool is_sound = swt_space_check(problem->space, error);
    if (!is_sound)
        g_prefix_error(error, "%s: ", problem->path);
    return is_sound;
}

static bool find_winner(Tuner *tuner, GError **error)
{
    SwtSession *session = tuner->session;
    tuner->opening_count = session->entries->len;
    tuner->overbooks = swt_search_adapts(tuner->search) && session->device.builds_without_driver &&
                       session->entries->len < tuner->budget;
    do {
        if (!search(tuner, error) || !check_space(session->problem, error))
            return false;
        /* The last finals' winner may still lead. */
        if (session->only_searches || (session->best && session->best->is_race_free))
            return true;
        double start_s = swt_session_elapsed_s(session);
        if (!swt_finals_run(session, error))
            return false;
        session->finals_s = swt_session_elapsed_s(session) - start_s;
    } while (resume(session));
    return true;
}

static double choose_seconds(const SwtProblem *problem, const SwtTuneOptions *options)
{
    return isnan(options->budget) && isnan(options->seconds) ? problem->budget_seconds : options->seconds;
}

static void set_budget(Tuner *tuner, const SwtTuneOptions *options)
{
    SwtSession *session = tuner->session;
    const SwtProblem *problem = session->problem;
    SwtSpaceCount size = swt_space_count(problem->space, COUNTING_SECONDS);
    double budget = options->budget, seconds = choose_seconds(problem, options);
    if (isnan(budget) && isnan(options->seconds))
        budget = fmin(problem->budget_count, ceil(problem->budget_fraction * size.valid));
    session->stops_by_itself = isnan(budget) && isnan(seconds);
    tuner->budget = isnan(budget) ? INFINITY : MAX(budget, 1);
    session->only_searches = options->only_searches;
    if (!isnan(seconds))
        session->time_limit_s = MIN(seconds, 1e9);
    if (!isnan(seconds) && !options->only_searches)
        session->sizes_reserve_s = swt_other_sizes_reserve_s(session);
    session->expected_trials = MIN(tuner->budget, size.exact ? size.valid : INFINITY);
}

/* Ends a search that was over before, and takes what earlier runs have spent from a time limit that counts
 * them. */
static bool carry_on(SwtSession *session, const SwtTuneOptions *options, const char *search_key,
                     GError **error)
{
    bool is_timed = options->counts_earlier_runs && isfinite(session->time_limit_s), is_over = false;
    double spent_s = 0;
    if (session->is_fresh)
        return true;
    if (session->stops_by_itself &&
        !swt_database_search_settled(session->database, &session->subject, search_key, &is_over, error))
        return false;
    if (is_timed && !swt_database_search_spent(session->database, &session->subject, search_key, &spent_s,
                                               &is_over, error))
        return false;
    session->time_limit_s = MAX(session->time_limit_s - spent_s, LEAST_SHARE_OF_TIME * session->time_limit_s);
    if (is_over)
        session->ending = is_timed ? "time" : "settled";
    return true;
}

/* Runs that agree in all of this carry on one search, whatever their budgets. */
static char *make_search_key(const SwtSession *session, const char *strategy, const SwtTuneOptions *options)
{
    double seconds = choose_seconds(session->problem, options);
    g_autofree char *total =
        options->counts_earlier_runs && isfinite(seconds) ? g_strdup_printf("\n\n%.15g s", seconds) : NULL;
    g_autofree char *parameters = swt_session_parameters(session);
    g_autofree char *objectives = g_strjoinv("\n", (char **)swt_goal_objectives(session->goal));
    g_autofree char *limits = g_strjoinv("\n", (char **)swt_goal_limits(session->goal));
    g_autofree char *identity = g_strdup_printf("%s %" G_GUINT64_FORMAT "\n%s\n%s\n\n%s%s", strategy,
                                                options->seed, parameters, objectives, limits, total ?: "");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
}

static SwtSearchOptions choose_search_options(const SwtSession *session, const char *strategy,
                                              const SwtTuneOptions *options, const GArray *priors)
{
    return (SwtSearchOptions){
        .strategy = strategy,
        .seed = options->seed,
        .objective_count = swt_goal_objective_count(session->goal),
        .time_objective = swt_goal_time_objective(session->goal),
        .on_processor = session->device.is_processor,
        .weighs_cost = isfinite(choose_seconds(session->problem, options)),
        .priors = (SwtPrior *)priors->data,
        .prior_count = priors->len,
    };
}

bool swt_tune(SwtSession *session, const SwtTuneOptions *options, GError **error)
{
    const SwtProblem *problem = session->problem;
    g_autofree SwtChoice *first = swt_config_copy(problem->space, problem->start);
    g_autofree SwtChoice *config = swt_config_copy(problem->space, first);
    if (!check_space(problem, error))
        return false;
    g_autoptr(GPtrArray) baselines = swt_baseline_choices(session);
    if (!swt_space_valid(problem->space, first) && baselines->len > 0)
        memcpy(first, baselines->pdata[0], swt_config_width(problem->space) * sizeof *first);
    else if (!swt_space_valid(problem->space, first))
        swt_space_first(problem->space, first);

    const char *strategy = options->strategy ?: problem->strategy ?: "swarm";
    g_autofree char *search_key = make_search_key(session, strategy, options);
    SwtRunStart start = {
        .command = "tune", .strategy = strategy, .seed = options->seed, .search_key = search_key};
    g_autoptr(GArray) priors = swt_session_recall(session, search_key, error)
                                   ? swt_priors_gather(session, options->prior_tables, error)
                                   : NULL;
    if (!priors)
        return false;
    SwtSearchOptions search_options = choose_search_options(session, strategy, options, priors);
    g_autoptr(SwtSearch) searcher = swt_search_new(problem->space, &search_options, error);
    g_auto(SwtAdvice) advice = {0};
    SwtAdviceRequest request = {session->database,     &session->subject,         problem,
                                session->target->plan, .count = PREDICTED_STARTS, .will_verify = true};
    if (!searcher || (swt_search_adapts(searcher) && !swt_advice_make(&advice, &request, error)))
        return false;

    g_auto(SwtSmallTiles)
        small_tiles = {search_options, priors, .turn = advice.model ? advice.model->input_count : 0};
    Tuner tuner = {session,
                   searcher,
                   config,
                   baselines,
                   &small_tiles,
                   .drops_slow = swt_goal_objective_count(session->goal) == 1 &&
                                 swt_goal_time_objective(session->goal) == 0};
    set_budget(&tuner, options);
    if (!carry_on(session, options, search_key, error) || !swt_session_start_run(session, start, error))
        return false;
    bool finished = try_first(&tuner, first, error) && try_predicted(&tuner, &advice, error) &&
                    try_methods(&tuner, error) && find_winner(&tuner, error) &&
                    (!session->guide || !session->guide->refine || session->guide->refine(session, error));
    post_best(session);
    return swt_session_end_run(session, finished, error) &&
           (session->only_searches || swt_other_sizes_check(session, error));
}
