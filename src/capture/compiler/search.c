#include "capture/compiler/search.h"

#include "capture/compiler/choices.h"
#include "problem/space/config.h"

#include <math.h>

enum { ATTEMPTS = 1000, NEW_PASSES = 6, FIRST_LTO = 7, LTO_PERIOD = 12 };

#define RUN_NOISE 0.015   /* of a whole run's time */
#define FLAG_COST 0.001   /* what a flag must gain to be kept, so that idle ones do not gather */
#define CLOSING_SHARE 0.2 /* of the time, for re-measuring and cutting down */

/* The passes and limits whose defaults are often wrong for a hot loop get half of all draws. */
#define PROMISING                                                                                         \
    "unroll_loops|vectorize|vect_cost|predictive|tree_pre|ivopts|if_conv|schedule_insns|sched_pressure|"  \
    "ira_(algo|region|loop)|rename|prefetch|peel_loops|peel_times|unroll_times|inline_insns_auto|tracer|" \
    "align_(loops|functions)|gcc_gcse$|reorder_blocks_alg|crossjump|split_paths|code_hoist|tree_ter|^clang_"

/* Tried first, for all groups alike; the likeliest gains lead. Predictions choose among these. */
static const char *const OPENINGS[] = {
    "level=-O3 architecture pgo",
    "level=-O3 architecture compiler",
    "level=-O3 pgo lto",
    "level=-O3 architecture gcc_unroll_loops gcc_predictive_commoning",
    "level=-O3 architecture compiler pgo lto",
    "level=-O3 architecture prefer_vector_width=-mprefer-vector-width=256 tune=-mtune=generic",
    "level=-O3 architecture compiler pgo",
    "level=-O3",
    "level=-O2 architecture",
    "level=-O3 architecture",
    "level=-O3 compiler",
    "level=-O3 pgo",
    "level=-O3 architecture compiler lto",
    "level=-O3 architecture pgo lto",
    "level=-O3 architecture fast_math",
    "level=-Os",
};

/* What all trials with one row say of a group's time. */
typedef struct {
    const SwtChoice *row;
    double weight, weighted_sum; /* of logarithms */
} Estimate;

size_t swt_flags_row_length(const SwtSpace *space, const cJSON *record)
{
    return swt_space_parameter_count(space) / (size_t)swt_recording_group_count(record);
}

const char *swt_flags_choice_name(const char *parameter)
{
    return (strchr(parameter, '_') ?: "_") + 1;
}

/* In the first row; SIZE_MAX where there is none. */
static size_t find_choice(const SwtSpace *space, const char *name)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        if (g_str_equal(swt_flags_choice_name(swt_space_parameters(space)[index].name), name))
            return index;
    return SIZE_MAX;
}

void swt_flags_choose(const SwtSpace *space, const char *name, const char *value, SwtChoice *row)
{
    size_t index = find_choice(space, name);
    const SwtParameter *parameter = index == SIZE_MAX ? NULL : &swt_space_parameters(space)[index];
    char buffer[SWT_NUMBER_TEXT_SIZE];
    for (size_t choice = parameter ? parameter->value_count : 0; choice-- > 1;)
        if (!value || g_str_equal(swt_value_text(parameter->values[choice], buffer), value))
            row[index] = (SwtChoice)choice;
}

double swt_flags_share(const double *samples, int groups, int group)
{
    if (groups == 1) /* has no samples */
        return 1;
    double sum = 0;
    for (int each = 0; each < groups; each++)
        sum += samples[each] + 1;
    return (samples[group] + 1) / sum;
}

bool swt_flags_seek_speed(const SwtSession *session)
{
    return swt_goal_objective_count(session->goal) == 1 && swt_goal_time_objective(session->goal) == 0 &&
           !*swt_goal_limits(session->goal);
}

static const SwtFlagGuide *guide_of(const SwtSession *session)
{
    return (const SwtFlagGuide *)session->guide;
}

/* Link-time optimisation moves work between files, so such trials say nothing of a single one. */
static GHashTable *estimate_rows(const SwtSession *session, int group)
{
    const SwtSpace *space = session->problem->space;
    int groups = swt_recording_group_count(guide_of(session)->record);
    size_t length = swt_flags_row_length(space, guide_of(session)->record), lto = find_choice(space, "lto");
    GHashTable *estimates =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        const SwtChoice *row = entry->config + (size_t)group * length;
        if (!swt_entry_is_feasible(entry) || (lto != SIZE_MAX && row[lto]))
            continue;
        const double *samples = entry->metrics + 1; /* after the code size */
        double share = swt_flags_share(samples, groups, group);
        /* Regular samples vary about half as much as random ones would. */
        double variance = RUN_NOISE * RUN_NOISE + (groups > 1 ? (1 - share) / (samples[group] + 1) / 2 : 0);
        if (!isfinite(variance))
            continue;
        g_autoptr(GBytes) key = g_bytes_new_static(row, length * sizeof *row);
        Estimate *estimate = g_hash_table_lookup(estimates, key);
        if (!estimate)
            g_hash_table_insert(estimates, g_steal_pointer(&key),
                                estimate = g_memdup2(&(Estimate){.row = row}, sizeof(Estimate)));
        estimate->weight += 1 / variance;
        estimate->weighted_sum += log(share * entry->trial.metrics[SWT_METRIC_TIME]) / variance;
    }
    return estimates;
}

/* Without `random`, luck counts against a row. With it, any row that may be the best has a chance. */
static void choose_row(const SwtSession *session, int group, GRand *random, SwtChoice *row)
{
    size_t length = swt_flags_row_length(session->problem->space, guide_of(session)->record);
    g_autoptr(GHashTable) estimates = estimate_rows(session, group);
    g_autoptr(GList) all = g_hash_table_get_values(estimates);
    double least = INFINITY;
    memset(row, 0, length * sizeof *row);
    for (const GList *each = all; each; each = each->next) {
        const Estimate *estimate = each->data;
        double doubt = random ? g_rand_double_range(random, -1, 1) : 1;
        double score = estimate->weighted_sum / estimate->weight + doubt / sqrt(estimate->weight);
        for (size_t index = 0; index < length; index++)
            score += estimate->row[index] ? FLAG_COST : 0;
        if (score < least)
            memcpy(row, estimate->row, length * sizeof *row);
        least = MIN(least, score);
    }
}

void swt_flags_combine(const SwtSession *session, SwtChoice *config)
{
    const cJSON *record = guide_of(session)->record;
    for (int group = 0; group < swt_recording_group_count(record); group++)
        choose_row(session, group, NULL,
                   config + (size_t)group * swt_flags_row_length(session->problem->space, record));
}

/* One group's part of a configuration and of the space. */
typedef struct {
    SwtChoice *choices;
    const SwtParameter *parameters;
    size_t length;
    GRand *random;
} Row;

/* Changes a choice whose name matches, and is of the compiler that the row has. */
static void change(const Row *row, const char *pattern, const char *idle_family)
{
    g_autoptr(GRegex) names = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        gint32 index = g_rand_int_range(row->random, 0, (gint32)row->length);
        gint32 count = (gint32)row->parameters[index].value_count;
        const char *name = swt_flags_choice_name(row->parameters[index].name);
        if (count > 1 && !g_str_has_prefix(name, idle_family) && g_regex_match(names, name, 0, NULL)) {
            row->choices[index] = (row->choices[index] + g_rand_int_range(row->random, 1, count)) % count;
            return;
        }
    }
}

/* The prefix of the choices that do nothing for the group's hottest unit. */
static const char *idle_family(const SwtSession *session, int group, const SwtChoice *row)
{
    const cJSON *unit = cJSON_GetArrayItem(cJSON_GetObjectItem(guide_of(session)->record, "units"), group);
    size_t compiler = find_choice(session->problem->space, "compiler");
    bool switches = compiler != SIZE_MAX && row[compiler] && *swt_recording_text(unit, "other");
    return g_str_equal(swt_recording_text(unit, "family"), "gcc") != switches ? "clang_" : "gcc_";
}

/* Drops half of the passes, changes a general choice or one for a function, or changes several passes. */
static void mutate(const SwtSession *session, int group, const Row *row)
{
    const char *idle = idle_family(session, group, row->choices);
    int passes = 0;
    for (size_t index = 0; index < row->length; index++)
        passes += row->choices[index] && strstr(row->parameters[index].name, "_gcc_");
    double draw = g_rand_double(row->random);
    bool drops = g_rand_double(row->random) < passes / (passes + 16.0), is_gcc = *idle == 'c';
    if (!drops && draw < 0.3)
        change(row, "^(?!gcc_|clang_|lto)", idle);
    else if (!drops && draw < 0.4 && is_gcc)
        change(row, "^" SWT_FUNCTION_CHOICE "\\d", idle);
    else /* few of GCC's passes change a given file, and most of Clang's choices do */
        for (int count = 0; !drops && count < (is_gcc ? NEW_PASSES : 1); count++)
            change(row, count % 2 ? "^gcc_(?!function\\d)" : PROMISING, idle);
    idle = idle_family(session, group, row->choices);
    for (size_t index = 0; index < row->length; index++) {
        const char *name = swt_flags_choice_name(row->parameters[index].name);
        if (g_str_has_prefix(name, idle) ||
            (drops && g_str_has_prefix(name, "gcc_") && g_rand_boolean(row->random)))
            row->choices[index] = 0;
    }
}

static void choose_for_all(const SwtSession *session, const char *choices, SwtChoice *config)
{
    const SwtSpace *space = session->problem->space;
    size_t length = swt_flags_row_length(space, guide_of(session)->record);
    g_auto(GStrv) words = g_strsplit(choices, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        for (size_t start = 0; start < swt_space_parameter_count(space); start += length)
            swt_flags_choose(space, parts[0], parts[1], config + start);
    }
}

static bool claim_opening(const SwtSession *session, SwtSearch *search, SwtChoice *config)
{
    size_t count = G_N_ELEMENTS(OPENINGS), shift = swt_flags_seek_speed(session) ? 0 : count - 1;
    for (size_t index = 0; index < count - !shift; index++) { /* the last is for size, and then leads */
        memset(config, 0, swt_space_parameter_count(session->problem->space) * sizeof *config);
        choose_for_all(session, OPENINGS[(index + shift) % count], config);
        if (swt_search_claim(search, config))
            return true;
    }
    return false;
}

static bool claim_mutation(const SwtSession *session, SwtSearch *search, SwtChoice *config)
{
    const SwtFlagGuide *guide = guide_of(session);
    const SwtSpace *space = session->problem->space;
    size_t length = swt_flags_row_length(space, guide->record);
    int groups = swt_recording_group_count(guide->record);
    g_autoptr(GRand) random = g_rand_new_with_seed_array((guint32[]){guide->seed, session->entries->len}, 2);
    g_autoptr(GPtrArray) front = swt_flags_seek_speed(session) ? NULL : swt_session_front(session);
    const SwtEntry *parent =
        front && front->len ? front->pdata[g_rand_int_range(random, 0, (gint32)front->len)] : NULL;
    /* A leader with link-time optimisation can only be improved as a whole, and gets half of the trials. */
    size_t lto = find_choice(space, "lto");
    if (!parent && session->best && lto != SIZE_MAX && session->best->config[lto] && g_rand_boolean(random))
        parent = session->best;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        for (int group = 0; group < groups; group++) {
            size_t start = (size_t)group * length;
            Row row = {config + start, swt_space_parameters(space) + start, length, random};
            if (parent)
                memcpy(row.choices, parent->config + start, length * sizeof *config);
            else
                choose_row(session, group, random, row.choices);
            if (!parent || g_rand_int_range(random, 0, groups) == 0)
                mutate(session, group, &row);
        }
        if (swt_search_claim(search, config))
            return true;
    }
    return false;
}

/* Whether a trial that starts now would end in the time for closing. */
static bool is_late(const SwtSession *session)
{
    double trial_ms = 0;
    for (guint index = 0; index < session->entries->len; index++) {
        const double *metrics = ((SwtEntry *)session->entries->pdata[index])->trial.metrics;
        trial_ms +=
            fmax(metrics[SWT_METRIC_BUILD_TIME] + metrics[SWT_METRIC_TIME], 0) / session->entries->len;
    }
    return swt_session_elapsed_s(session) + 1e-3 * trial_ms > (1 - CLOSING_SHARE) * guide_of(session)->end_s;
}

static bool claim(const SwtSession *session, SwtSearch *search, SwtChoice *config)
{
    const SwtFlagGuide *guide = guide_of(session);
    if (guide->predicted)
        return swt_search_claim(search,
                                memcpy(config, guide->predicted,
                                       swt_space_parameter_count(session->problem->space) * sizeof *config));
    if (is_late(session))
        return false;
    /* The groups' best rows together are built from the cache, and each gets a second measurement. Now and
     * then they are tried with link-time optimisation, first soon enough for a short search. */
    bool wants_lto = session->entries->len % LTO_PERIOD == FIRST_LTO;
    if (!wants_lto && claim_opening(session, search, config))
        return true;
    swt_flags_combine(session, config);
    if (wants_lto)
        choose_for_all(session, "lto", config);
    return (swt_flags_seek_speed(session) && swt_search_claim(search, config)) ||
           claim_mutation(session, search, config);
}

SwtGuidance swt_flags_propose(const SwtSession *session, SwtSearch *search, G_GNUC_UNUSED double budget,
                              SwtChoice *config)
{
    return !guide_of(session)->proposes     ? SWT_GUIDANCE_NONE
           : claim(session, search, config) ? SWT_GUIDANCE_CLAIMED
                                            : SWT_GUIDANCE_FINISHED;
}
