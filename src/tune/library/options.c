#include "base/option.h"
#include "tune/library/state.h"

enum { MOST_WORKERS = 256, MOST_REPEATS = 10000, MOST_TRIALS = 100000000 };

static const char *const lists[] = {"objective", "limit", "baseline-per", "prior", "config", NULL};
static const char *const others[] = {
    "db",         "device",    "size",        "input",         "strategy",     "seed",    "budget", "time",
    "flags",      "tolerance", "timeout",     "build-timeout", "workers",      "samples", "rounds", "check",
    "cold-cache", "fresh",     "search-only", "outputs",       "keep-workers", NULL};

static const char *const *values_of(const SwtTuner *tuner, const char *option)
{
    return g_hash_table_lookup(tuner->options, option);
}

static const char *value_of(const SwtTuner *tuner, const char *option)
{
    return values_of(tuner, option) ? *values_of(tuner, option) : NULL;
}

void swt_tuner_set(SwtTuner *tuner, const char *option, const char *value)
{
    bool is_list = g_strv_contains(lists, option);
    const char *fault = !is_list && !g_strv_contains(others, option) ? "there is no such option"
                        : tuner->session                             ? "options cannot change during a search"
                                                                     : NULL;
    if (fault && !tuner->mistake)
        g_set_error(&tuner->mistake, SWT_ERROR, SWT_ERROR_INPUT, "%s: %s", option, fault);
    if (fault)
        return;
    /* Without a folder no workers are kept, and the work itself says what is wrong. */
    if (g_str_equal(option, "keep-workers") && !value)
        swt_spares_close(&tuner->spares);
    else if (g_str_equal(option, "keep-workers") && !tuner->spares.scratch.path)
        swt_spares_open(&tuner->spares, NULL);
    if (!value) {
        g_hash_table_remove(tuner->options, option);
        return;
    }
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    if (is_list && values_of(tuner, option))
        g_strv_builder_addv(values, (const char **)values_of(tuner, option));
    g_strv_builder_add(values, value);
    g_hash_table_insert(tuner->options, g_strdup(option), g_strv_builder_end(values));
}

static bool read_count(const SwtTuner *tuner, const char *option, guint64 most, size_t *count, GError **error)
{
    guint64 number = 0;
    bool is_read = swt_option_integer(option, value_of(tuner, option), 1, most, &number, error);
    *count = number;
    return is_read;
}

static bool read_real(const SwtTuner *tuner, const char *option, double *number, GError **error)
{
    return swt_option_positive(option, value_of(tuner, option), number, error);
}

static bool read_outputs(const char *text, guint64 *arguments, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text ?: "", ",", -1);
    for (char **word = words; *word; word++) {
        guint64 argument = 0;
        bool is_all = g_str_equal(g_strstrip(*word), "all");
        if (!is_all && !swt_option_integer("outputs", *word, 0, G_MAXINT, &argument, error))
            return false;
        *arguments |= is_all ? G_MAXUINT64 : swt_argument_bit(argument);
    }
    return true;
}

bool swt_wishes_read(SwtTuner *tuner, SwtTunerWishes *wishes, GError **error)
{
    *wishes = (SwtTunerWishes){
        swt_run_setup(tuner->problem), SWT_TUNE_DEFAULTS, {values_of(tuner, "config"), 0}, 0};
    SwtRunSetup *setup = &wishes->setup;
    SwtSessionOptions *options = &setup->options;
    SwtTuneOptions *tuning = &wishes->tuning;
    setup->target.memory = tuner->memory;
    setup->target.size = value_of(tuner, "size");
    setup->target.input = value_of(tuner, "input");
    setup->devices = values_of(tuner, "device");
    setup->database_path = value_of(tuner, "db");
    setup->forgets = g_strcmp0(setup->database_path, ":memory:") == 0;
    setup->observer = swt_listener_observer(tuner);
    options->objectives = values_of(tuner, "objective");
    options->limits = values_of(tuner, "limit");
    options->baseline_per = values_of(tuner, "baseline-per");
    options->cold_cache = value_of(tuner, "cold-cache");
    options->is_fresh = value_of(tuner, "fresh");
    tuning->strategy = value_of(tuner, "strategy");
    tuning->prior_tables = values_of(tuner, "prior");
    tuning->only_searches = value_of(tuner, "search-only");
    setup->skips_training = tuning->only_searches || setup->forgets;
    size_t budget = 0;
    bool is_read =
        !tuner->mistake && swt_flags_option(value_of(tuner, "flags"), &options->flags, error) &&
        swt_option_integer("seed", value_of(tuner, "seed"), 0, G_MAXUINT64, &tuning->seed, error) &&
        read_count(tuner, "budget", MOST_TRIALS, &budget, error) &&
        read_count(tuner, "workers", MOST_WORKERS, &options->max_workers, error) &&
        read_count(tuner, "samples", MOST_REPEATS, &options->samples, error) &&
        read_count(tuner, "rounds", MOST_REPEATS, &wishes->measuring.rounds, error) &&
        read_count(tuner, "check", SWT_MOST_CANDIDATES, &wishes->checked_count, error) &&
        read_outputs(value_of(tuner, "outputs"), &setup->observer.inspector.arguments, error) &&
        read_real(tuner, "time", &tuning->seconds, error) &&
        read_real(tuner, "tolerance", &options->tolerance, error) &&
        read_real(tuner, "timeout", &options->launch_timeout_s, error) &&
        read_real(tuner, "build-timeout", &options->build_timeout_s, error);
    tuning->budget = budget ? (double)budget : NAN;
    return is_read;
}
