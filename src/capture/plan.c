#include "capture/plan.h"

#include "base/premises.h"
#include "capture/stored_launches.h"

#include <math.h>

/* The least speed-ups that count: of a time that was measured beside the other, and of one from the search,
 * which may be luck. */
#define PAIRED_GAIN 1.03
#define SEARCHED_GAIN 1.1

/* What a launch itself costs varies by this much with what ran before it, so less does not carry over from a
 * launch that is repeated alone to an application. */
#define LEAST_SAVING_MS 1e-3

typedef struct {
    SwtShapeLevel shapes;
    SwtFlagLevel flags;
    GPtrArray *launches; /* SwtStoredLaunch of one kernel, all compared in the same way */
    GHashTable *failed;  /* setting_key of what went wrong on any of them */
    bool shape_is_free;
} Judge;

bool swt_shapes_parse(const char *text, SwtShapeLevel *level, GError **error)
{
    *level = g_strcmp0(text, "checked") == 0 ? SWT_SHAPES_CHECKED : SWT_SHAPES_PROVEN;
    return !text || *level == SWT_SHAPES_CHECKED || g_str_equal(text, "proven") ||
           swt_fail(error, SWT_ERROR_INPUT, "--shapes takes proven or checked, not '%s'", text);
}

bool swt_time_gains(double time_ms, double other_ms)
{
    return other_ms >= PAIRED_GAIN * time_ms && other_ms - time_ms >= LEAST_SAVING_MS;
}

bool swt_gain_is_clear(SwtStage stage, double time_ms, double high_ms, double own_ms, double own_low_ms)
{
    high_ms = stage == SWT_STAGE_SEARCH ? SEARCHED_GAIN * time_ms : fmax(time_ms, high_ms);
    return swt_time_gains(time_ms, own_ms) && high_ms < fmin(own_ms, own_low_ms);
}

static char *setting_key(const SwtTried *tried)
{
    return g_strdup_printf("%zu %zu %zu %" G_GINT64_FORMAT " %s", tried->local[0], tried->local[1],
                           tried->local[2], tried->trims, tried->options);
}

static bool keeps_shape(const SwtStoredLaunch *launch, const SwtTried *tried)
{
    return memcmp(tried->local, launch->original->local, sizeof tried->local) == 0;
}

/* Whether the kernel sees the work-group that its proof assumes, and loses only items that it allows. */
static bool keeps_ids(const SwtStoredLaunch *launch, const SwtTried *tried)
{
    return !(tried->trims & ~launch->trims) && (!launch->reads_group || keeps_shape(launch, tried) ||
                                                swt_options_own_group(tried->options, (size_t[3]){0}));
}

/* Returns whether the application's own settings repeat all captured outputs. A wrong result overrules the
 * analysis. Where the work-group is not to blame for it, the flags are, with any work-group. */
static bool gather_failures(Judge *judge)
{
    judge->shape_is_free = true;
    for (guint index = 0; index < judge->launches->len; index++) {
        const SwtStoredLaunch *launch = judge->launches->pdata[index];
        if (launch->original->status != SWT_STATUS_OK)
            return false;
        bool sets_macros =
            launch->original->sets_macros; /* then it is other code, for a work-group of its own */
        judge->shape_is_free &= launch->is_proven || sets_macros;
        for (guint place = 0; place < launch->tried->len; place++) {
            const SwtTried *tried = &g_array_index(launch->tried, SwtTried, place);
            bool is_wrong = tried->status == SWT_STATUS_WRONG_RESULT || tried->status == SWT_STATUS_CRASHED;
            bool is_sound = launch->is_proven && !launch->has_aliases && keeps_ids(launch, tried);
            if (tried->status != SWT_STATUS_OK)
                g_hash_table_add(judge->failed, setting_key(tried));
            if (is_wrong && *tried->options && !sets_macros && (is_sound || keeps_shape(launch, tried)))
                g_hash_table_add(judge->failed, g_strdup(tried->options));
            if (is_wrong && is_sound && tried->flags != SWT_FLAGS_FAST &&
                !swt_options_rearrange(tried->options) && !keeps_shape(launch, tried))
                judge->shape_is_free = false;
        }
    }
    return true;
}

static bool is_allowed(const Judge *judge, const SwtStoredLaunch *launch, const SwtTried *tried)
{
    g_autofree char *key = g_hash_table_size(judge->failed) > 0 ? setting_key(tried) : NULL;
    bool is_free =
        judge->shape_is_free && launch->is_proven && !launch->has_aliases && keeps_ids(launch, tried);
    bool may_reshape = is_free || judge->shapes == SWT_SHAPES_CHECKED;
    return tried->meets_goal && tried->flags <= judge->flags &&
           (is_free || !swt_options_rearrange(tried->options)) &&
           (may_reshape || keeps_shape(launch, tried)) &&
           !(key && g_hash_table_contains(judge->failed, key)) &&
           !g_hash_table_contains(judge->failed, tried->options);
}

/* The winner, then the others that were measured again, then those of the search; each by the objective. */
static int compare_tried(gconstpointer left_pointer, gconstpointer right_pointer)
{
    static const int standing[] = {
        [SWT_STAGE_WINNER] = 0, [SWT_STAGE_FINALIST] = 1, [SWT_STAGE_MEASURE] = 1, [SWT_STAGE_SEARCH] = 2};
    const SwtTried *left = *(const SwtTried *const *)left_pointer,
                   *right = *(const SwtTried *const *)right_pointer;
    return standing[left->stage] - standing[right->stage] ?: (left->cost > right->cost) - (left->cost < right->cost)
               ?: (left->time_ms > right->time_ms) - (left->time_ms < right->time_ms);
}

static void clear_setting(gpointer data)
{
    g_free(((SwtPlannedSetting *)data)->options);
}

/* By the objective and then, where that is equal or is the time, by a clear gain in time. */
static bool beats(const SwtTried *tried, const SwtTried *other)
{
    return !other->meets_goal || (tried->cost == other->cost ? swt_time_gains(tried->time_ms, other->time_ms)
                                                             : tried->cost < other->cost);
}

/* Flags cost a second build, and perhaps exactness, so they must beat each setting without any that was
 * measured as carefully. */
static bool flags_pay(const GPtrArray *allowed, const SwtTried *tried)
{
    for (guint index = 0; index < allowed->len && *tried->options; index++) {
        const SwtTried *plain = allowed->pdata[index];
        if (!*plain->options && (plain->stage != SWT_STAGE_SEARCH || tried->stage == SWT_STAGE_SEARCH) &&
            !beats(tried, plain))
            return false;
    }
    return true;
}

static GArray *rank_settings(const Judge *judge, const SwtStoredLaunch *launch)
{
    g_autoptr(GPtrArray) allowed = g_ptr_array_new();
    for (guint index = 0; index < launch->tried->len; index++)
        if (is_allowed(judge, launch, &g_array_index(launch->tried, SwtTried, index)))
            g_ptr_array_add(allowed, &g_array_index(launch->tried, SwtTried, index));
    g_ptr_array_sort(allowed, compare_tried);
    GArray *settings = g_array_new(false, false, sizeof(SwtPlannedSetting));
    g_array_set_clear_func(settings, clear_setting);
    for (guint index = 0; index < allowed->len; index++) {
        const SwtTried *tried = allowed->pdata[index];
        SwtPlannedSetting setting = {.trims = tried->trims,
                                     .speedup = launch->original->time_ms / tried->time_ms};
        const SwtTried *own = launch->original;
        /* Only the winner was surely timed beside the latest time of `own`, which a busy machine may have
         * raised. */
        double low_ms =
            tried->stage == SWT_STAGE_WINNER ? own->low_ms : fmin(own->low_ms, launch->least_own_ms);
        bool may_be_luck =
            own->meets_goal && tried->cost == own->cost &&
            !swt_gain_is_clear(tried->stage, tried->time_ms, tried->high_ms, own->time_ms, low_ms);
        bool gains = beats(tried, launch->original) && !may_be_luck;
        if (!gains && tried->stage == SWT_STAGE_WINNER)
            break; /* it has beaten all the others */
        if (gains && flags_pay(allowed, tried)) {
            memcpy(setting.local, tried->local, sizeof setting.local);
            setting.options = g_strdup(tried->options);
            g_array_append_val(settings, setting);
        }
    }
    return settings;
}

static void clear_launch(gpointer data)
{
    g_array_unref(((SwtPlannedLaunch *)data)->settings);
}

/* Of launches that differ only in their data, one with macros decides, or else the longest. */
static void add_launch(const Judge *judge, const SwtStoredLaunch *evidence, GArray *launches)
{
    SwtPlannedLaunch launch = {.dimensions = evidence->dimensions,
                               .time_ms = evidence->original->time_ms,
                               .has_aliases = evidence->has_aliases,
                               .sets_macros = evidence->original->sets_macros};
    memcpy(launch.global, evidence->global, sizeof launch.global);
    memcpy(launch.local, evidence->original->local, sizeof launch.local);
    for (guint index = 0; index < launches->len; index++) {
        const SwtPlannedLaunch *other = &g_array_index(launches, SwtPlannedLaunch, index);
        if (memcmp(other->global, launch.global, sizeof launch.global) != 0 ||
            memcmp(other->local, launch.local, sizeof launch.local) != 0 ||
            other->has_aliases != launch.has_aliases)
            continue;
        if (other->sets_macros != launch.sets_macros ? other->sets_macros
                                                     : other->time_ms * SEARCHED_GAIN >= launch.time_ms)
            return;
        g_array_remove_index(launches, index--);
    }
    launch.settings = rank_settings(judge, evidence);
    g_array_append_val(launches, launch);
}

static void free_kernel(gpointer data)
{
    SwtPlannedKernel *kernel = data;
    g_free(kernel->program);
    g_free(kernel->kernel);
    g_free(kernel->device);
    g_free(kernel->driver);
    g_clear_pointer(&kernel->proofs, g_array_unref);
    g_array_unref(kernel->launches);
    g_free(kernel);
}

/* A kernel's launches mostly have the same. */
static GArray *gather_proofs(const GPtrArray *launches)
{
    GArray *proofs = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint index = 0; index < launches->len; index++) {
        const SwtStoredLaunch *launch = launches->pdata[index];
        if (!launch->premises)
            continue;
        guint start = proofs->len;
        int64_t head[SWT_PROOF_HEAD] = {
            [SWT_PROOF_ENVIRONMENT] = (int64_t)launch->environment,
            [SWT_PROOF_GROUP] = launch->reads_group ? swt_group_number(launch->original->local) : 0,
            [SWT_PROOF_TRIMS] = launch->trims,
        };
        g_array_append_vals(proofs, head, SWT_PROOF_HEAD);
        g_array_append_vals(proofs, launch->premises->data, launch->premises->len);
        if (!g_hash_table_add(seen, g_bytes_new(&g_array_index(proofs, int64_t, start),
                                                (proofs->len - start) * sizeof(int64_t))))
            g_array_set_size(proofs, start);
    }
    return proofs;
}

/* NULL where nothing is to be gained. */
static SwtPlannedKernel *plan_kernel(Judge judge, const GPtrArray *evidence, bool is_loosened)
{
    g_autoptr(GPtrArray) chosen = judge.launches = g_ptr_array_new();
    g_autoptr(GHashTable) failed = judge.failed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint index = 0; index < evidence->len; index++) {
        SwtStoredLaunch *launch = evidence->pdata[index];
        if (launch->is_loosened == is_loosened &&
            (!launch->original->sets_macros || (judge.shapes == SWT_SHAPES_CHECKED && launch->is_judged)))
            g_ptr_array_add(chosen, launch);
    }
    if (!gather_failures(&judge))
        return NULL;
    g_autoptr(GArray) launches = g_array_new(false, false, sizeof(SwtPlannedLaunch));
    g_array_set_clear_func(launches, clear_launch);
    for (guint index = 0; index < chosen->len; index++)
        add_launch(&judge, chosen->pdata[index], launches);
    bool has_gain = false;
    for (guint index = 0; index < launches->len; index++)
        has_gain |= g_array_index(launches, SwtPlannedLaunch, index).settings->len > 0;
    if (!has_gain)
        return NULL;
    const SwtStoredLaunch *first = chosen->pdata[0];
    SwtPlannedKernel kernel = {g_strdup(first->program),
                               g_strdup(first->kernel),
                               g_strdup(first->device),
                               g_strdup(first->driver),
                               judge.shape_is_free ? gather_proofs(chosen) : NULL,
                               .launches = g_steal_pointer(&launches)};
    return g_memdup2(&kernel, sizeof kernel);
}

SwtKernelInMode swt_planned_key(const SwtPlannedKernel *kernel, SwtPlanMode mode)
{
    static const char *const names[2][3] = {{"proven none", "proven safe", "proven fast"},
                                            {"checked none", "checked safe", "checked fast"}};
    return (SwtKernelInMode){kernel->program, kernel->kernel, kernel->device, kernel->driver,
                             names[mode.shapes == SWT_SHAPES_CHECKED || kernel->is_vouched][mode.flags]};
}

GPtrArray *swt_application_plan(SwtDatabase *database, SwtPlanMode mode, unsigned *unjudged, GError **error)
{
    g_autoptr(GPtrArray) evidence = swt_stored_launches_read(database, false, error);
    if (!evidence)
        return NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint index = 0; index < evidence->len; index++) {
        SwtStoredLaunch *launch = evidence->pdata[index];
        *unjudged += launch->awaits_proof;
        if (!g_hash_table_contains(by_identity, launch->identity)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_identity, launch->identity, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_identity, launch->identity), launch);
    }
    g_autoptr(GPtrArray) plan = g_ptr_array_new_with_free_func(free_kernel);
    for (guint index = 0; index < groups->len; index++) {
        const SwtStoredLaunch *first = ((GPtrArray *)groups->pdata[index])->pdata[0];
        bool is_vouched = mode.vouched && g_strv_contains((const char *const *)mode.vouched, first->kernel);
        Judge judge = {.shapes = is_vouched ? SWT_SHAPES_CHECKED : mode.shapes, .flags = mode.flags};
        SwtPlannedKernel *kernel =
            mode.flags == SWT_FLAGS_FAST ? plan_kernel(judge, groups->pdata[index], true) : NULL;
        kernel = kernel ?: plan_kernel(judge, groups->pdata[index], false);
        if (!kernel)
            continue;
        g_ptr_array_add(plan, kernel);
        kernel->is_vouched = is_vouched;
        SwtKernelInMode key = swt_planned_key(kernel, mode);
        if (!swt_database_get_dropped(database, &key, &kernel->is_dropped, error))
            return NULL;
    }
    return g_steal_pointer(&plan);
}
