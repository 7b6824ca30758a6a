/* swarmtune replay: runs a search on recorded times. */
#include "cli/command.h"

#include "base/text_table.h"
#include "search/config_map.h"
#include "search/pareto.h"
#include "search/table.h"

#include <math.h>

enum { MAX_SEEDS = 100000, MAX_PARALLEL = 1024 };

typedef struct {
    char *budget, *seeds, *seed, *strategy, *objective, *parallel, *input;
    char **priors;
} Arguments;

typedef struct {
    SwtTable *table;
    SwtSpace *space;
    SwtConfigMap *lines; /* by configuration: its element of the table's `lines`, which tells its row */
    GArray *priors;
    SwtMetric objectives[SWT_MAX_OBJECTIVES];
    SwtSearchOptions options;
    guint64 budget; /* 0: until the search settles */
    guint64 seeds, parallel;
    size_t row_count; /* of the chosen input */
    double optimum;   /* its best time */
} Replay;

static void clear_arguments(Arguments *arguments)
{
    g_free(arguments->budget);
    g_free(arguments->seeds);
    g_free(arguments->seed);
    g_free(arguments->strategy);
    g_free(arguments->objective);
    g_free(arguments->parallel);
    g_free(arguments->input);
    g_strfreev(arguments->priors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static void clear_replay(Replay *replay)
{
    g_clear_pointer(&replay->priors, g_array_unref);
    g_clear_pointer(&replay->lines, swt_config_map_free);
    g_clear_pointer(&replay->space, swt_space_free);
    g_clear_pointer(&replay->table, swt_table_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, clear_replay)

static bool choose_objectives(Replay *replay, const char *text, GError **error)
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

static bool list_space(Replay *replay, size_t input, GError **error)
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

static bool prepare(Replay *replay, const char *path, const Arguments *arguments, GError **error)
{
    *replay = (Replay){.seeds = 1, .parallel = 1, .priors = swt_priors_new()};
    replay->options.strategy = arguments->strategy;
    if (!swt_option_integer("--budget", arguments->budget, 1, G_MAXINT32, &replay->budget, error) ||
        !swt_option_integer("--seeds", arguments->seeds, 1, MAX_SEEDS, &replay->seeds, error) ||
        !swt_option_integer("--seed", arguments->seed, 0, G_MAXUINT32, &replay->options.seed, error) ||
        !swt_option_integer("--parallel", arguments->parallel, 1, MAX_PARALLEL, &replay->parallel, error))
        return false;
    replay->table = swt_table_read(path, error);
    guint input = 0;
    if (!replay->table || !choose_objectives(replay, arguments->objective, error) ||
        !choose_input(replay->table, arguments->input, &input, error) || !list_space(replay, input, error))
        return false;
    for (char **prior = arguments->priors; prior && *prior; prior++)
        if (!swt_priors_add_table(replay->priors, *prior, replay->space, error))
            return false;
    replay->options.priors = (const SwtPrior *)replay->priors->data;
    replay->options.prior_count = replay->priors->len;
    return true;
}

static SwtOutcome row_outcome(const Replay *replay, size_t row)
{
    SwtOutcome outcome = {.failed = isinf(replay->table->metrics[SWT_METRIC_TIME][row])};
    for (size_t i = 0; i < replay->options.objective_count && !outcome.failed; i++)
        outcome.objectives[i] = replay->table->metrics[replay->objectives[i]][row];
    return outcome;
}

/* The rows that one search asks for, in order. It is told each outcome when `parallel` are outstanding. */
static GArray *run_search(const Replay *replay, guint64 seed, GError **error)
{
    SwtSearchOptions options = replay->options;
    options.seed = seed;
    g_autoptr(SwtSearch) search = swt_search_new(replay->space, &options, error);
    if (!search)
        return NULL;
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    g_autofree SwtChoice *config = g_new(SwtChoice, replay->table->parameter_count);
    while ((replay->budget ? rows->len < replay->budget : !swt_search_settled(search)) &&
           swt_search_ask(search, config)) {
        size_t row = (const size_t *)swt_config_map_find(replay->lines, config) - replay->table->lines;
        g_array_append_val(rows, row);
        if (rows->len < replay->parallel)
            continue;
        row = g_array_index(rows, size_t, rows->len - replay->parallel);
        SwtOutcome outcome = row_outcome(replay, row);
        swt_search_tell(search, swt_table_config(replay->table, row), &outcome);
    }
    return rows;
}

/* The optimum's time over the best time in the first `count` rows; 0 when all of them failed. */
static double fraction_after(const Replay *replay, const GArray *rows, size_t count)
{
    double best = INFINITY;
    for (size_t i = 0; i < MIN(count, rows->len); i++)
        best = MIN(best, replay->table->metrics[SWT_METRIC_TIME][g_array_index(rows, size_t, i)]);
    return isinf(best) ? 0 : replay->optimum / best;
}

/* The rows that no other of `rows` dominates. */
static cJSON *front_json(const Replay *replay, const GArray *rows)
{
    g_autofree SwtOutcome *outcomes = g_new(SwtOutcome, rows->len);
    g_autofree bool *on_front = g_new(bool, rows->len);
    for (guint i = 0; i < rows->len; i++)
        outcomes[i] = row_outcome(replay, g_array_index(rows, size_t, i));
    swt_pareto_front(outcomes, rows->len, replay->options.objective_count, on_front);
    cJSON *front = cJSON_CreateArray();
    for (guint i = 0; i < rows->len; i++)
        if (on_front[i])
            cJSON_AddItemToArray(front, swt_json_number(g_array_index(rows, size_t, i)));
    return front;
}

static void add_json(cJSON *json, const Replay *replay, const GPtrArray *runs)
{
    cJSON *list = cJSON_AddArrayToObject(json, "runs");
    for (guint i = 0; i < runs->len; i++) {
        const GArray *rows = runs->pdata[i];
        cJSON *run = swt_json_append_object(list);
        swt_json_add_number(run, "seed", replay->options.seed + i);
        cJSON *numbers = cJSON_AddArrayToObject(run, "rows");
        for (guint j = 0; j < rows->len; j++)
            cJSON_AddItemToArray(numbers, swt_json_number(g_array_index(rows, size_t, j)));
        swt_json_add_number(run, "fraction", fraction_after(replay, rows, rows->len));
        cJSON_AddItemToObject(run, "front", front_json(replay, rows));
    }
    swt_json_add_number(json, "optimum_ms", replay->optimum);
}

static void print_summary(const Replay *replay, const GPtrArray *runs)
{
    size_t longest = 0, total = 0, front_total = 0;
    for (guint i = 0; i < runs->len; i++) {
        const GArray *rows = runs->pdata[i];
        g_autoptr(cJSON) front = front_json(replay, rows);
        longest = MAX(longest, rows->len);
        total += rows->len;
        front_total += cJSON_GetArraySize(front);
    }
    printf("Configurations: %zu. Best time: %g ms. Runs: %u, of %.0f measurements on average.\n",
           replay->row_count, replay->optimum, runs->len, (double)total / runs->len);
    if (replay->options.objective_count > 1)
        printf("A run's Pareto front holds %.1f on average; --json lists them.\n",
               (double)front_total / runs->len);
    puts("\nFraction of the best speed that was found:");
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    swt_text_table_row(table, "measurements", "mean", "worst run", NULL);
    for (size_t count = 0; count < longest;) {
        count = MIN(longest, count == 0 ? 10 : count == 10 ? 25 : 2 * count);
        double sum = 0, worst = 1;
        for (guint i = 0; i < runs->len; i++) {
            double fraction = fraction_after(replay, runs->pdata[i], count);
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
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &arguments.input, "The input, in a table that holds several",
         "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(Replay) replay = {0};
    if (!swt_command_parse(invocation, options, error) ||
        !prepare(&replay, invocation->operands[0], &arguments, error))
        return false;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint64 i = 0; i < replay.seeds; i++) {
        GArray *rows = run_search(&replay, replay.options.seed + i, error);
        if (!rows)
            return false;
        g_ptr_array_add(runs, rows);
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
