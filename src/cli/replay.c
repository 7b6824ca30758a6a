/* swarmtune replay: runs a search on recorded times. */
#include "cli/command.h"

#include "base/samples.h"
#include "base/text_table.h"
#include "search/replay.h"

#include <math.h>

enum { MAX_SEEDS = 100000, MAX_PARALLEL = 1024 };

typedef struct {
    char *budget, *seeds, *seed, *strategy, *objective, *parallel, *input, *builders, *seconds;
    char **priors;
} Arguments;

static void clear_arguments(Arguments *arguments)
{
    g_free(arguments->budget);
    g_free(arguments->seeds);
    g_free(arguments->seed);
    g_free(arguments->strategy);
    g_free(arguments->objective);
    g_free(arguments->parallel);
    g_free(arguments->input);
    g_free(arguments->builders);
    g_free(arguments->seconds);
    g_strfreev(arguments->priors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static const struct {
    double fraction;
    const char *key;
} goals[] = {{0.95, "seconds_to_95"}, {0.99, "seconds_to_99"}};

static const SwtReplayRun *run_at(const GPtrArray *runs, guint index)
{
    return runs->pdata[index];
}

static void add_rows(cJSON *json, const char *name, const GArray *rows)
{
    cJSON *numbers = cJSON_AddArrayToObject(json, name);
    for (guint i = 0; i < rows->len; i++)
        cJSON_AddItemToArray(numbers, swt_json_number(g_array_index(rows, size_t, i)));
}

static void add_json(cJSON *json, const SwtReplay *replay, const GPtrArray *runs)
{
    cJSON *list = cJSON_AddArrayToObject(json, "runs");
    for (guint i = 0; i < runs->len; i++) {
        const GArray *rows = run_at(runs, i)->rows;
        cJSON *run = swt_json_append_object(list);
        swt_json_add_number(run, "seed", replay->options.seed + i);
        add_rows(run, "rows", rows);
        swt_json_add_number(run, "fraction", swt_replay_fraction(replay, rows, rows->len));
        g_autoptr(GArray) front = swt_replay_front(replay, rows);
        add_rows(run, "front", front);
        for (size_t goal = 0; replay->is_timed && goal < G_N_ELEMENTS(goals); goal++)
            swt_json_add_number(run, goals[goal].key,
                                swt_replay_seconds_to(replay, run_at(runs, i), goals[goal].fraction));
    }
    swt_json_add_number(json, "optimum_ms", replay->optimum);
}

static void print_seconds_to(const SwtReplay *replay, const GPtrArray *runs, double fraction)
{
    g_autofree double *seconds = g_new(double, runs->len);
    guint reached = 0;
    for (guint i = 0; i < runs->len; i++) {
        seconds[i] = swt_replay_seconds_to(replay, run_at(runs, i), fraction);
        reached += isfinite(seconds[i]) != 0;
    }
    swt_samples_sort(seconds, runs->len);
    printf("Runs that reached %g of the best speed: %u", fraction, reached);
    printf(2 * reached >= runs->len ? "; half of all within %.1f s.\n" : ".\n", seconds[(runs->len - 1) / 2]);
}

static void print_summary(const SwtReplay *replay, const GPtrArray *runs)
{
    size_t longest = 0, total = 0, front_total = 0;
    for (guint i = 0; i < runs->len; i++) {
        const GArray *rows = run_at(runs, i)->rows;
        g_autoptr(GArray) front = swt_replay_front(replay, rows);
        longest = MAX(longest, rows->len);
        total += rows->len;
        front_total += front->len;
    }
    printf("Configurations: %zu. Best time: %g ms. Runs: %u, of %.0f measurements on average.\n",
           replay->row_count, replay->optimum, runs->len, (double)total / runs->len);
    if (replay->options.objective_count > 1)
        printf("A run's Pareto front holds %.1f on average; --json lists them.\n",
               (double)front_total / runs->len);
    for (size_t goal = 0; replay->is_timed && goal < G_N_ELEMENTS(goals); goal++)
        print_seconds_to(replay, runs, goals[goal].fraction);
    puts("\nFraction of the best speed that was found:");
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    swt_text_table_row(table, "measurements", "mean", "worst run", NULL);
    for (size_t count = 0; count < longest;) {
        count = MIN(longest, count == 0 ? 10 : count == 10 ? 25 : 2 * count);
        double sum = 0, worst = 1;
        for (guint i = 0; i < runs->len; i++) {
            double fraction = swt_replay_fraction(replay, run_at(runs, i)->rows, count);
            sum += fraction;
            worst = MIN(worst, fraction);
        }
        swt_text_table_cell(table, "%zu", count);
        swt_text_table_cell(table, "%.4f", sum / runs->len);
        swt_text_table_cell(table, "%.4f", worst);
        swt_text_table_end_row(table);
    }
    swt_text_table_print(table, stdout);
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_auto(Arguments) arguments = {0};
    const GOptionEntry options[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &arguments.budget,
         "Measurements in each run (default: until the search settles)", "N"},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &arguments.seeds, "The number of runs (default: 1)", "K"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &arguments.seed, "The first run's seed (default: 0)", "FIRST"},
        {"strategy", 0, 0, G_OPTION_ARG_FILENAME, &arguments.strategy,
         "swarm (default), pso, sso, random or exhaustive", "NAME"},
        {"prior", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.priors,
         "Times from another device or input to start from; may be repeated", "TABLE"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME, &arguments.objective,
         "The metrics to minimise (default: time)", "NAME,..."},
        {"parallel", 0, 0, G_OPTION_ARG_FILENAME, &arguments.parallel,
         "Proposals that await their outcomes at once (default: 1)", "N"},
        {"builders", 0, 0, G_OPTION_ARG_FILENAME, &arguments.builders,
         "Keep time by the recorded build and run times, with so many builds at once", "N"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &arguments.seconds, "How long each run may take by those times",
         "SECONDS"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &arguments.input, "The input, in a table that holds several",
         "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtReplay) replay = {.parallel = 1};
    guint64 seeds = 1;
    if (!swt_command_parse(invocation, options, error) ||
        !swt_option_integer("--budget", arguments.budget, 1, G_MAXINT32, &replay.budget, error) ||
        !swt_option_integer("--seeds", arguments.seeds, 1, MAX_SEEDS, &seeds, error) ||
        !swt_option_integer("--seed", arguments.seed, 0, G_MAXUINT32, &replay.options.seed, error) ||
        !swt_option_integer("--parallel", arguments.parallel, 1, MAX_PARALLEL, &replay.parallel, error) ||
        !swt_option_integer("--builders", arguments.builders, 1, MAX_PARALLEL, &replay.parallel, error) ||
        !swt_option_positive("--time", arguments.seconds, &replay.seconds, error))
        return false;
    if (arguments.builders && arguments.parallel)
        return swt_fail(error, SWT_ERROR_INPUT, "give --builders or --parallel, not both");
    replay.is_timed = arguments.builders || arguments.seconds;
    if (!swt_replay_read(&replay, invocation->operands[0], arguments.input, arguments.objective,
                         arguments.priors, error))
        return false;
    replay.options.strategy = arguments.strategy;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)swt_replay_run_free);
    for (guint64 i = 0; i < seeds; i++) {
        SwtReplayRun *played = swt_replay_run(&replay, replay.options.seed + i, error);
        if (!played)
            return false;
        g_ptr_array_add(runs, played);
    }
    if (invocation->wants_json)
        add_json(invocation->json, &replay, runs);
    if (isinf(replay.optimum))
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: every configuration failed", replay.table->path);
    if (!invocation->wants_json)
        print_summary(&replay, runs);
    return true;
}

const SwtCommand swt_replay_command = {
    .name = "replay",
    .operands = "TABLE",
    .summary = "Run the search on recorded times, without a device",
    .example = "swarmtune replay times.csv --budget 50 --seeds 30 --prior other-gpu.csv",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
