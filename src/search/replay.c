#include "search/replay.h"

#include "base/error.h"
#include "search/pareto.h"

#include <math.h>

static bool choose_objectives(SwtReplay *replay, const char *text, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text && *text ? text : "time", ",", -1);
    bool chosen[SWT_METRIC_COUNT] = {false};
    replay->options.time_objective = SIZE_MAX;
    for (char **name = names; *name; name++) {
        SwtMetric metric = 0;
        while (metric < SWT_METRIC_COUNT &&
               g_ascii_strcasecmp(g_strstrip(*name), swt_metric_names[metric]) != 0)
            metric++;
        if (metric == SWT_METRIC_COUNT)
            return swt_fail(error, SWT_ERROR_INPUT,
                            "--objective takes time, error, energy, build_time and local_memory, not '%s'",
                            *name);
        if (!replay->table->metrics[metric])
            return swt_fail(error, SWT_ERROR_INPUT, "%s: there is no column '%s'", replay->table->path,
                            *name);
        if (chosen[metric])
            return swt_fail(error, SWT_ERROR_INPUT, "--objective names '%s' twice", *name);
        chosen[metric] = true;
        if (metric == SWT_METRIC_TIME)
            replay->options.time_objective = replay->options.objective_count;
        replay->objectives[replay->options.objective_count++] = metric;
    }
    return true;
}

static bool choose_input(const SwtTable *table, const char *name, guint *input, GError **error)
{
    if (!name && table->input_names->len > 1)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: there are %u inputs; choose one, as in --input '%s'",
                        table->path, table->input_names->len, (const char *)table->input_names->pdata[0]);
    if (name && !g_ptr_array_find_with_equal_func(table->input_names, name, g_str_equal, input))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: no row has the input '%s'", table->path, name);
    return true;
}

static bool list_space(SwtReplay *replay, size_t input, GError **error)
{
    const SwtTable *table = replay->table;
    g_autoptr(GArray) configs = g_array_new(false, false, table->parameter_count * sizeof(SwtChoice));
    replay->lines = swt_config_map_new(table->parameter_count);
    replay->optimum = INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        const SwtChoice *config = swt_table_config(table, row);
        if (table->inputs[row] != input)
            continue;
        if (!swt_config_map_add(replay->lines, config, &table->lines[row]))
            return swt_fail(error, SWT_ERROR_INPUT, "%s: line %zu repeats the configuration of line %zu",
                            table->path, table->lines[row],
                            *(const size_t *)swt_config_map_find(replay->lines, config));
        g_array_append_vals(configs, config, 1);
        replay->optimum = MIN(replay->optimum, table->metrics[SWT_METRIC_TIME][row]);
    }
    replay->row_count = configs->len;
    replay->space = swt_space_new_listed(table->parameters, table->parameter_count,
                                         (SwtChoice *)configs->data, configs->len);
    return true;
}

static bool read_build_times(SwtReplay *replay, GError **error)
{
    const double *times = replay->table->metrics[SWT_METRIC_BUILD_TIME];
    if (!times)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: --builders and --time need a column 'build_time', in ms",
                        replay->table->path);
    size_t count = 0;
    for (size_t row = 0; row < replay->table->row_count; row++)
        if (isfinite(times[row]))
            replay->failed_build_ms += (times[row] - replay->failed_build_ms) / (double)++count;
    return true;
}

bool swt_replay_read(SwtReplay *replay, const char *path, const char *input, const char *objectives,
                     char **priors, GError **error)
{
    replay->priors = swt_priors_new();
    replay->table = swt_table_read(path, error);
    guint index = 0;
    if (!replay->table || !choose_objectives(replay, objectives, error) ||
        !choose_input(replay->table, input, &index, error) || !list_space(replay, index, error) ||
        (replay->is_timed && !read_build_times(replay, error)))
        return false;
    for (char **prior = priors; prior && *prior; prior++)
        if (!swt_priors_add_table(replay->priors, *prior, replay->space, error))
            return false;
    replay->options.priors = (const SwtPrior *)replay->priors->data;
    replay->options.prior_count = replay->priors->len;
    return true;
}

void swt_replay_clear(SwtReplay *replay)
{
    g_clear_pointer(&replay->priors, g_array_unref);
    g_clear_pointer(&replay->lines, swt_config_map_free);
    g_clear_pointer(&replay->space, swt_space_free);
    g_clear_pointer(&replay->table, swt_table_free);
}

static SwtOutcome row_outcome(const SwtReplay *replay, size_t row)
{
    SwtOutcome outcome = {.failed = isinf(replay->table->metrics[SWT_METRIC_TIME][row])};
    for (size_t i = 0; i < replay->options.objective_count && !outcome.failed; i++)
        outcome.objectives[i] = replay->table->metrics[replay->objectives[i]][row];
    return outcome;
}

static double build_ms(const SwtReplay *replay, size_t row)
{
    double time = replay->is_timed ? replay->table->metrics[SWT_METRIC_BUILD_TIME][row] : 0;
    return isfinite(time) ? MAX(time, 0) : replay->failed_build_ms;
}

typedef struct {
    size_t row;
    double end_ms;
} Build;

/* The newest proposal that is built by `built_ms`, or else the first to be built. */
static Build take_next(GArray *builds, double built_ms)
{
    guint next = 0;
    for (guint i = 1; i < builds->len; i++)
        if (g_array_index(builds, Build, i).end_ms < g_array_index(builds, Build, next).end_ms)
            next = i;
    for (guint i = next + 1; i < builds->len; i++)
        if (g_array_index(builds, Build, i).end_ms <= built_ms)
            next = i;
    Build build = g_array_index(builds, Build, next);
    g_array_remove_index(builds, next);
    return build;
}

static void play(const SwtReplay *replay, SwtSearch *search, SwtReplayRun *run)
{
    g_autoptr(GArray) builds = g_array_new(false, false, sizeof(Build));
    g_autofree SwtChoice *config = g_new(SwtChoice, replay->table->parameter_count);
    size_t overtaking = replay->seconds > 0 && !replay->budget ? swt_search_overtaking(search) : 0;
    double now_ms = 0;
    for (bool asks = true; asks || builds->len > 0;) {
        if (asks && builds->len < replay->parallel) {
            asks = (replay->budget ? run->rows->len + builds->len < replay->budget
                                   : replay->seconds > 0 || !swt_search_settled(search)) &&
                   swt_search_ask(search, config);
            if (asks) {
                size_t row =
                    (const size_t *)swt_config_map_find(replay->lines, config) - replay->table->lines;
                g_array_append_vals(builds, &(Build){row, now_ms + build_ms(replay, row)}, 1);
            }
            continue;
        }
        Build build = take_next(builds, (run->rows->len + 1) % (overtaking + 1) ? now_ms : -INFINITY);
        double launch_ms = replay->table->metrics[SWT_METRIC_TIME][build.row];
        now_ms = MAX(now_ms, build.end_ms) + swt_trial_cost_ms(0, launch_ms);
        if (replay->seconds > 0 && now_ms > 1e3 * replay->seconds)
            return;
        SwtOutcome outcome = row_outcome(replay, build.row);
        outcome.cost_ms = outcome.failed ? 0 : swt_trial_cost_ms(build_ms(replay, build.row), launch_ms);
        swt_search_tell(search, swt_table_config(replay->table, build.row), &outcome);
        g_array_append_val(run->rows, build.row);
        g_array_append_vals(run->seconds, &(double){1e-3 * now_ms}, 1);
    }
}

SwtReplayRun *swt_replay_run(const SwtReplay *replay, guint64 seed, GError **error)
{
    SwtSearchOptions options = replay->options;
    options.seed = seed;
    options.weighs_cost = replay->seconds > 0;
    g_autoptr(SwtSearch) search = swt_search_new(replay->space, &options, error);
    if (!search)
        return NULL;
    SwtReplayRun *run = g_new(SwtReplayRun, 1);
    *run =
        (SwtReplayRun){g_array_new(false, false, sizeof(size_t)), g_array_new(false, false, sizeof(double))};
    play(replay, search, run);
    return run;
}

void swt_replay_run_free(SwtReplayRun *run)
{
    g_array_unref(run->rows);
    g_array_unref(run->seconds);
    g_free(run);
}

double swt_replay_seconds_to(const SwtReplay *replay, const SwtReplayRun *run, double fraction)
{
    for (guint i = 0; i < run->rows->len; i++)
        if (replay->optimum / replay->table->metrics[SWT_METRIC_TIME][g_array_index(run->rows, size_t, i)] >=
            fraction)
            return g_array_index(run->seconds, double, i);
    return INFINITY;
}

double swt_replay_fraction(const SwtReplay *replay, const GArray *rows, size_t count)
{
    double best = INFINITY;
    for (size_t i = 0; i < MIN(count, rows->len); i++)
        best = MIN(best, replay->table->metrics[SWT_METRIC_TIME][g_array_index(rows, size_t, i)]);
    return isinf(best) ? 0 : replay->optimum / best;
}

GArray *swt_replay_front(const SwtReplay *replay, const GArray *rows)
{
    g_autofree SwtOutcome *outcomes = g_new(SwtOutcome, rows->len);
    g_autofree bool *on_front = g_new(bool, rows->len);
    for (guint i = 0; i < rows->len; i++)
        outcomes[i] = row_outcome(replay, g_array_index(rows, size_t, i));
    swt_pareto_front(outcomes, rows->len, replay->options.objective_count, on_front);
    GArray *front = g_array_new(false, false, sizeof(size_t));
    for (guint i = 0; i < rows->len; i++)
        if (on_front[i])
            g_array_append_val(front, g_array_index(rows, size_t, i));
    return front;
}
