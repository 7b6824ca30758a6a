#include "measure/worker/variation.h"

#include "measure/worker/tolerance.h"
#include "measure/worker/variety.h"
#include "problem/random.h"

#include <math.h>

enum { CHUNK_SCALARS = 4096, MOST_CHUNKS = 64, MOST_WIDE_INTEGER = 256, LEAST_RANGE = 5 };
#define STRETCHED_INTEGER 0x1p17 /* beyond 16 bits, yet sums of many fit in 32 */
#define GOLDEN_SHARE 0.618034    /* a place that lines up with no power of two */
#define SEEDS UINT64_C(0x5eed0da7a0000000)

/* One way to change the inputs. Constant ones become random; the others keep their order and structure. */
typedef struct {
    enum { KEEP_INTEGERS, NARROW_INTEGERS, SMALL_INTEGERS, WIDE_INTEGERS, STRETCHED_INTEGERS } integers;
    bool is_signed;
    bool varies_accumulators; /* buffers that the kernel writes, and that may have to start as declared */
    bool stretches;           /* all made-up inputs, to numbers that are safe only where they steer nothing */
    double buffer_factor, scalar_factor; /* for reals; 0 leaves them */
} Recipe;

/* From the least change to the greatest. */
static const Recipe RECIPES[] = {
    {NARROW_INTEGERS, .is_signed = true},
    {.integers = NARROW_INTEGERS},
    {.integers = KEEP_INTEGERS},
    {NARROW_INTEGERS, .varies_accumulators = true},
    {NARROW_INTEGERS, .is_signed = true, .varies_accumulators = true, .scalar_factor = 0x1p-10},
    {NARROW_INTEGERS, .varies_accumulators = true, .buffer_factor = 0x1p-4, .scalar_factor = 0x1p-4},
    {NARROW_INTEGERS, .varies_accumulators = true, .buffer_factor = 0x1p-10},
    {SMALL_INTEGERS, .varies_accumulators = true},
    {WIDE_INTEGERS, .is_signed = true, .varies_accumulators = true, .buffer_factor = -1, .scalar_factor = 1},
    {WIDE_INTEGERS, .varies_accumulators = true, .buffer_factor = 0x1p4},
    {KEEP_INTEGERS, .varies_accumulators = true, .buffer_factor = 0x1p12},
};

/* What a set's outputs tell. Buffers that stay as they were count as inputs, unless they are write-only. */
typedef struct {
    unsigned score; /* the sum of their varieties */
    const SwtBuffer *alike, *infinite,
        *subnormal; /* an output that tells too little; others, by their fault */
    bool writes, has_not_finite;
} Survey;

typedef struct {
    const SwtDataSet *declared;
    const SwtBuffers *buffers;
    bool *is_written; /* by argument, on any data so far */
    bool *is_read;    /* by argument: it is written, and the result depends on what it held */
    SwtTrial *trial;
    SwtAftermath *aftermath;
    GHashTable *tried; /* what the recipes so far came to */
} Search;

/* Samples chunks that are spread over the buffer. */
static bool take_census(const SwtBuffers *buffers, const SwtBuffer *buffer, const SwtExpectation *expectation,
                        SwtCensus *census, GError **error)
{
    SwtType type = buffer->argument->type;
    size_t chunk = (CHUNK_SCALARS / type.stored_lanes + 2) * swt_type_bytes(type),
           total = buffer->argument->bytes;
    size_t stride = (total / chunk / MOST_CHUNKS + 1) * chunk;
    g_autofree void *before = g_malloc(chunk), *after = g_malloc(chunk);
    for (size_t offset = 0; offset < total; offset += stride) {
        size_t bytes = MIN(chunk, total - offset), place = SWT_GUARD_BYTES + offset;
        if (!swt_device_read(buffers->device, expectation->start.memory, place, bytes, before, error) ||
            !swt_device_read(buffers->device, expectation->contents.memory, place, bytes, after, error))
            return false;
        swt_census_add(census, type, before, after, bytes / type.scalar->bytes);
    }
    return true;
}

static bool survey_set(const Search *search, const SwtDataSet *set, Survey *survey, GError **error)
{
    const SwtBuffers *buffers = search->buffers;
    *survey = (Survey){0};
    for (size_t index = 0; index < set->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        const SwtExpectation *expectation = &set->expectations[index];
        bool is_unchanged = true;
        SwtCensus census = {0};
        if (!expectation->contents.memory)
            continue;
        if (!swt_checker_identical(buffers->checker, expectation->start.memory, expectation->contents.memory,
                                   &is_unchanged, error) ||
            (!is_unchanged && !take_census(buffers, buffer, expectation, &census, error)))
            return false;
        search->is_written[index] |= !is_unchanged;
        survey->writes |= !is_unchanged;
        if (!search->is_written[index] && buffer->argument->role != SWT_ARGUMENT_OUTPUT)
            continue;
        SwtVariety variety = swt_census_variety(&census, buffer->argument->type);
        survey->score += variety;
        survey->has_not_finite |= census.not_finite > 0;
        if (variety != SWT_VARIETY_VALUES)
            survey->alike = buffer;
        if (census.changed > 0 && census.not_finite == census.changed && !buffer->argument->has_reference)
            survey->infinite = buffer;
        if (2 * census.subnormal > census.changed - census.zero &&
            expectation->tolerance.comparison == SWT_COMPARE_SCALED)
            survey->subnormal = buffer;
    }
    return true;
}

static bool is_real(const SwtBuffer *buffer)
{
    return buffer->span.kind == SWT_NUMBER_REAL;
}

/* Where the baseline overwrites a buffer of zeros, or of any one integer, others may rightly accumulate in
 * it. */
static bool is_input(const Search *search, size_t index, bool with_accumulators)
{
    const SwtBuffer *buffer = &search->buffers->buffers[index];
    if (buffer->argument->role != SWT_ARGUMENT_IN_PLACE || buffer->argument->form == SWT_FORM_SUM)
        return buffer->argument->role == SWT_ARGUMENT_INPUT;
    if (!search->is_written[index] || search->is_read[index])
        return true;
    bool is_one = buffer->argument->bytes == swt_type_bytes(buffer->argument->type);
    return !is_one && (with_accumulators || !(buffer->is_zero || (buffer->is_constant && !is_real(buffer))));
}

static const SwtBuffer *find_input(const Search *search, bool (*test)(const SwtBuffer *buffer))
{
    for (size_t index = 0; index < search->buffers->count; index++)
        if (is_input(search, index, false) && test(&search->buffers->buffers[index]))
            return &search->buffers->buffers[index];
    return NULL;
}

static bool is_constant(const SwtBuffer *buffer)
{
    return buffer->is_constant;
}

static bool is_constant_real(const SwtBuffer *buffer)
{
    return buffer->is_constant && is_real(buffer);
}

/* Bytes of unknown meaning may hold indices of any width. */
static bool is_opaque(const SwtBuffer *buffer)
{
    return buffer->argument->is_custom || (buffer->argument->is_from_file && !is_real(buffer));
}

static bool is_constant_opaque(const SwtBuffer *buffer)
{
    return buffer->is_constant && is_opaque(buffer);
}

/* Wide integers stay below this, so each is an index into every array that `index` is one into. */
static double integer_bound(const SwtBuffers *buffers, double index)
{
    size_t bound = MOST_WIDE_INTEGER;
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++) {
        size_t elements = buffer->argument->bytes / swt_type_bytes(buffer->argument->type);
        bound = (double)elements > fmax(index, 1) ? MIN(bound, elements) : bound;
    }
    return (double)bound;
}

/* `share` is uniform from 0 to 1. Where there is room, the least and the greatest occur once each, so that a
 * search for them cannot skip work. */
static double vary_integer(double value, double share, double wide_bound, size_t position, size_t count)
{
    double size = fabs(value);
    if (wide_bound > 0)
        return floor(share * wide_bound);
    if (size <= 1)
        return share < 0.5 ? 0 : value == 0 ? 1 : value;
    if (size < LEAST_RANGE)
        return copysign(ceil(share * size), value);
    bool is_least = position == (size_t)(GOLDEN_SHARE * (double)count);
    return copysign(position == count - 1 ? size : is_least ? 1 : 2 + floor(share * (size - 2)), value);
}

static double wide_bound_for(const Search *search, const SwtBuffer *buffer, double value,
                             const Recipe *recipe)
{
    /* Bytes are most often pixels or text, unless they are a mask of ones. */
    bool is_wide =
        recipe->integers == WIDE_INTEGERS || (buffer->span.bytes == 1 && recipe->is_signed && value != 1);
    double bound = is_wide ? integer_bound(search->buffers, buffer->is_constant ? value : 0) : 0;
    return buffer->is_constant && bound <= fabs(value) ? 0 : bound;
}

/* Whether the declared data leave the range open. Ones in bytes are a mask, and narrow random integers are
 * meant so. */
static bool is_stretched(const SwtBuffer *buffer, const char *data)
{
    double greatest = 0;
    for (size_t index = 0; index < MIN(buffer->span.count, CHUNK_SCALARS); index++)
        greatest =
            fmax(greatest, swt_scalar_load(buffer->argument->type.scalar, data + index * buffer->span.bytes));
    return buffer->span.count >= LEAST_RANGE &&
           (buffer->is_constant ? buffer->span.bytes > 1 || greatest != 1 : greatest > G_MAXUINT16);
}

static double stretch_integer(const SwtBuffer *buffer, double share, size_t position, const Recipe *recipe)
{
    bool is_signed = recipe->is_signed && buffer->span.kind != SWT_NUMBER_UNSIGNED;
    double sign = is_signed && share < 0.5 ? -1 : 1, part = fabs(2 * share - 1);
    double size = exp2(8.0 * buffer->span.bytes - (buffer->span.kind == SWT_NUMBER_SIGNED)) - 1;
    return (position == buffer->span.count - 1 ? 1 : sign) *
           vary_integer(fmin(size, STRETCHED_INTEGER), part, 0, position, buffer->span.count);
}

static bool vary_integers(const Search *search, size_t index, const Recipe *recipe, GError **error)
{
    const SwtBuffer *buffer = &search->buffers->buffers[index];
    const SwtScalarType *scalar = buffer->argument->type.scalar;
    g_autofree char *data = swt_buffer_read(search->buffers, buffer, error);
    double wide_bound = data ? wide_bound_for(search, buffer, swt_scalar_load(scalar, data), recipe) : 0;
    bool stretches = data && recipe->integers == STRETCHED_INTEGERS && is_stretched(buffer, data);
    bool is_kept = recipe->stretches && !stretches && !buffer->is_constant;
    for (size_t first = 0; data && !is_kept && first < buffer->span.count; first += CHUNK_SCALARS) {
        double numbers[CHUNK_SCALARS], shares[CHUNK_SCALARS];
        size_t count = MIN(CHUNK_SCALARS, buffer->span.count - first);
        char *chunk = data + first * scalar->bytes;
        swt_random_fill(swt_scalar_type(SWT_NUMBER_REAL, sizeof(double)), SEEDS + (index << 32) + first, 1, 0,
                        count, shares);
        swt_scalars_load(scalar, chunk, count, numbers);
        for (size_t i = 0; i < count; i++)
            numbers[i] = stretches ? stretch_integer(buffer, shares[i], first + i, recipe)
                                   : vary_integer(recipe->integers == SMALL_INTEGERS ? ceil(numbers[i] / 2)
                                                                                     : numbers[i],
                                                  shares[i], wide_bound, first + i, buffer->span.count);
        if (!swt_scalars_store(scalar, numbers, count, false, chunk)) /* some do not fit the type, and stay */
            for (size_t i = 0; i < count; i++)
                swt_scalars_store(scalar, &numbers[i], 1, false, chunk + i * scalar->bytes);
    }
    return data && swt_buffer_write(search->buffers, buffer, data, error);
}

static bool vary_buffer(const Search *search, size_t index, const Recipe *recipe, GError **error)
{
    const SwtBuffer *buffer = &search->buffers->buffers[index];
    if (!is_real(buffer))
        return vary_integers(search, index, recipe, error);
    SwtRealChange change = {(uint32_t)(SEEDS >> 32) + (uint32_t)index, buffer->is_constant || buffer->is_zero,
                            recipe->is_signed, recipe->stretches, (float)recipe->buffer_factor ?: 1};
    return swt_checker_vary(search->buffers->checker, buffer->whole, buffer->span, change, error);
}

static bool changes(const Search *search, size_t index, const Recipe *recipe)
{
    const SwtBuffer *buffer = &search->buffers->buffers[index];
    if (!is_input(search, index, recipe->varies_accumulators) || is_opaque(buffer))
        return false;
    if (recipe->stretches)
        return buffer->is_constant || buffer->argument->is_random;
    if (is_real(buffer))
        return buffer->is_constant || recipe->buffer_factor != 0;
    return buffer->is_constant ? recipe->integers != KEEP_INTEGERS
                               : buffer->argument->is_random && recipe->integers >= SMALL_INTEGERS;
}

/* Whether the recipe gives other data than the declared ones and those of earlier recipes. */
static bool is_new(const Search *search, const Recipe *recipe)
{
    GString *effect = g_string_new(NULL);
    for (size_t index = 0; index < search->buffers->count; index++) {
        const SwtBuffer *buffer = &search->buffers->buffers[index];
        const SwtArgument *argument = buffer->argument;
        if (argument->role == SWT_ARGUMENT_SCALAR && argument->type.scalar->kind == SWT_NUMBER_REAL &&
            recipe->scalar_factor != 0)
            g_string_append_printf(effect, "%zu %a;", index, recipe->scalar_factor);
        else if (changes(search, index, recipe) && is_real(buffer))
            g_string_append_printf(effect, "%zu %d %a;", index, recipe->is_signed, recipe->buffer_factor);
        else if (changes(search, index, recipe))
            g_string_append_printf(effect, "%zu %d %d;", index, recipe->integers,
                                   buffer->span.bytes == 1 && recipe->is_signed);
    }
    bool has_effect = effect->len > 0;
    return g_hash_table_add(search->tried, g_string_free(effect, false)) && has_effect;
}

/* Runs the baseline on a set, to record it or to see it repeated. Frees the set if that fails. */
static bool run_baseline(const Search *search, SwtDataSet **set, bool records, GError **error)
{
    SwtTrial trial = swt_trial_empty();
    SwtAftermath aftermath = {0};
    bool done = records ? swt_data_set_record(*set, &trial, &aftermath, error)
                        : swt_data_set_try(*set, (*set)->baseline, true, &trial, &aftermath, error);
    if (aftermath.is_doubtful) {
        search->aftermath->is_damaged = true;
        swt_trial_fail(search->trial, trial.status, trial.phase, "%s", trial.reason);
    }
    if (trial.status != SWT_STATUS_OK)
        g_clear_pointer(set, swt_data_set_free);
    swt_trial_clear(&trial);
    return done;
}

/* Gives a set only if the baseline keeps within its buffers on it. */
static bool try_recipe(const Search *search, const Recipe *recipe, SwtDataSet **set, GError **error)
{
    SwtRig *rig = search->declared->rig;
    *set = swt_data_set_new(rig, search->declared->baseline, false);
    (*set)->scalar_factor = recipe->scalar_factor;
    swt_stopwatch_announce(&rig->bench->stopwatch, SWT_ACTIVITY_BUILDING);
    if (!swt_buffers_restore(search->buffers, error))
        return false;
    for (size_t index = 0; index < search->buffers->count; index++)
        if (changes(search, index, recipe) &&
            !(vary_buffer(search, index, recipe, error) && swt_data_set_replace(*set, index, error)))
            return false;
    return run_baseline(search, set, true, error);
}

static bool is_replaced(const Search *search, const SwtDataSet *set, size_t index)
{
    return set->expectations[index].start.memory != search->buffers->buffers[index].initial.memory;
}

static bool varies_accumulator(const Search *search, const SwtDataSet *set, const Recipe *recipe)
{
    for (size_t index = 0; index < set->count; index++)
        if (is_replaced(search, set, index) && !changes(search, index, recipe))
            return true;
    return false;
}

static bool tells(const Survey *survey)
{
    return survey->writes && !survey->alike;
}

/* Leaves in `best` the survey of the set that it chooses. With a constant input, any set beats none. */
static bool try_recipes(const Search *search, SwtVariation *variation, Survey *best, GError **error)
{
    const Recipe *recipe = RECIPES;
    while (recipe < RECIPES + G_N_ELEMENTS(RECIPES) && search->trial->status == SWT_STATUS_OK) {
        bool is_set_due = !variation->set && find_input(search, is_constant);
        /* What an application's own data give is not worth a search. */
        bool is_enough = tells(best) || search->buffers->problem->captured.program;
        if (is_enough && (!is_set_due || recipe->varies_accumulators))
            break;
        if (!is_new(search, recipe)) {
            recipe++;
            continue;
        }
        g_autoptr(SwtDataSet) set = NULL;
        Survey survey = {0};
        if (!try_recipe(search, recipe, &set, error) || (set && !survey_set(search, set, &survey, error)))
            return false;
        /* A supposed input that has turned out to be an accumulator: the recipe is tried again without it. */
        if (set && varies_accumulator(search, set, recipe)) {
            g_clear_pointer(&set, swt_data_set_free);
            g_hash_table_remove_all(search->tried);
        }
        variation->writes |= survey.writes;
        if (!set || !(is_set_due || survey.score > best->score))
            continue;
        if (!run_baseline(search, &set, false, error))
            return false;
        if (set) {
            g_clear_pointer(&variation->set, swt_data_set_free);
            variation->set = g_steal_pointer(&set);
            *best = survey;
        }
    }
    return true;
}

static bool may_be_state(const Search *search, const SwtDataSet *set, size_t index)
{
    const SwtBuffer *buffer = &search->buffers->buffers[index];
    return buffer->is_constant && !is_opaque(buffer) && buffer->argument->form == SWT_FORM_ELEMENTS &&
           is_input(search, index, true) && !is_replaced(search, set, index) &&
           !is_input(search, index, false);
}

/* Starts the buffers that are constant and written from another constant, to see which the baseline reads. */
static bool find_state(const Search *search, const SwtDataSet *set, bool *any, GError **error)
{
    const SwtBuffers *buffers = search->buffers;
    bool is_due = false;
    for (size_t index = 0; index < set->count; index++)
        is_due |= may_be_state(search, set, index);
    if (!is_due)
        return true;
    if (!swt_data_set_load(set, error))
        return false;
    for (size_t index = 0; index < set->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        if (may_be_state(search, set, index) && !swt_buffer_fill(buffers, buffer, buffer->is_zero, error))
            return false;
    }
    if (!swt_data_set_launch_as_is(set, error))
        return false;
    for (size_t index = 0; index < set->count; index++) {
        SwtComparisonResult result = {.passes = true};
        if (may_be_state(search, set, index) &&
            !swt_verify_data(buffers, &buffers->buffers[index], &set->expectations[index], &result, error))
            return false;
        *any |= search->is_read[index] = !result.passes && !result.only_fills_gaps;
    }
    return true;
}

/* Searches once more if buffers turn out to be state, and keeps the first choice where that gives nothing. */
static bool choose(const Search *search, SwtVariation *variation, Survey *best, GError **error)
{
    SwtVariation second = {0};
    Survey survey = *best;
    bool has_state = false;
    bool done = try_recipes(search, variation, best, error) &&
                (search->trial->status != SWT_STATUS_OK ||
                 find_state(search, variation->set ?: search->declared, &has_state, error));
    g_hash_table_remove_all(search->tried);
    done = done && (!has_state || try_recipes(search, &second, &survey, error));
    if (second.set && survey.score >= best->score) {
        g_clear_pointer(&variation->set, swt_data_set_free);
        variation->set = g_steal_pointer(&second.set);
        *best = survey;
    } else {
        memset(search->is_read, 0, search->buffers->count * sizeof *search->is_read);
    }
    swt_variation_clear(&second);
    return done && swt_buffers_restore(search->buffers, error);
}

static bool is_any(G_GNUC_UNUSED const SwtBuffer *buffer)
{
    return true;
}

static bool refuse(const Search *search, const SwtBuffer *buffer, const char *fault, GError **error)
{
    return swt_fail(error, SWT_ERROR_INPUT, "%s: no result can be verified: '%s' %s",
                    search->buffers->problem->path, buffer->argument->name, fault);
}

/* Outputs that stay alike on all data come from a kernel that writes a constant, if all inputs were varied.
 */
static bool check_can_tell(const Search *search, const SwtVariation *variation, const Survey *best,
                           bool may_probe, GError **error)
{
    const SwtBuffer *unvaried = variation->set ? NULL : find_input(search, is_constant_real);
    if (!unvaried && best->score == 0 && best->alike)
        unvaried = find_input(search, variation->set ? is_constant_opaque : is_constant);
    if (unvaried)
        return refuse(search, unvaried,
                      is_opaque(unvaried)
                          ? "is constant, and so is the output; fill it with real data"
                          : "is constant, and the baseline fails on other values; fill it with real data",
                      error);
    if (best->subnormal)
        return refuse(search, best->subnormal,
                      "comes out as subnormal numbers, as integers do when taken for reals; check each Type",
                      error);
    if (best->infinite && best->score == 0 && find_input(search, is_any))
        return refuse(search, best->infinite,
                      "comes out all infinite; change the data or, if that is right, give ReferenceArguments",
                      error);
    return may_probe || best->score > 0 || !best->alike ||
           refuse(search, best->alike,
                  "comes out all alike, and the baseline fails on other data; change the data", error);
}

static char *describe_lack(const Search *search, const Survey *declared)
{
    const SwtBuffer *constant = find_input(search, is_constant_real) ?: find_input(search, is_constant);
    if (constant)
        return g_strdup_printf("'%s' is constant%s", constant->argument->name,
                               search->is_read[constant - search->buffers->buffers]
                                   ? "; declare it WriteOnly if it always starts so"
                                   : "");
    return declared->alike
               ? g_strdup_printf("'%s' comes out alike or infinite", declared->alike->argument->name)
               : g_strdup("no output changes");
}

bool swt_variation_find(SwtVariation *variation, const SwtDataSet *declared, bool may_probe, SwtTrial *trial,
                        SwtAftermath *aftermath, GError **error)
{
    SwtRig *rig = declared->rig;
    variation->is_written = g_new0(bool, declared->count + 1);
    variation->is_read = g_new0(bool, declared->count + 1);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {declared, &rig->buffers, variation->is_written, variation->is_read,
                     trial,    aftermath,     .tried = tried};
    Survey first;
    if (!survey_set(&search, declared, &first, error))
        return false;
    variation->writes = first.writes;
    Survey best = first;
    SwtActivityTarget target = rig->bench->stopwatch.target;
    rig->bench->stopwatch.target = SWT_ON_PROBE;
    if (may_probe && !choose(&search, variation, &best, error))
        return false;
    if (trial->status != SWT_STATUS_OK)
        return true;
    rig->bench->stopwatch.target = target;
    variation->cause = describe_lack(&search, &first);
    /* An application's data cannot be changed, and `apply` does not rest on them alone. */
    bool can_tell =
        rig->buffers.problem->captured.program ||
        check_can_tell(&search, variation, first.score > best.score ? &first : &best, may_probe, error);
    for (size_t index = 0; variation->set && index < declared->count; index++)
        variation->is_read[index] |= is_replaced(&search, variation->set, index);
    return can_tell;
}

bool swt_variation_stretch(const SwtVariation *variation, const SwtDataSet *declared,
                           SwtLoadedKernel *candidate, bool with_integers, SwtTrial *trial,
                           SwtAftermath *aftermath, GError **error)
{
    static const Recipe recipes[] = {{.is_signed = true, .buffer_factor = 4},
                                     {.is_signed = true, .buffer_factor = 1},
                                     {.buffer_factor = 4}};
    SwtStopwatch *stopwatch = &declared->rig->bench->stopwatch;
    Search search = {
        declared, &declared->rig->buffers, variation->is_written, variation->is_read, trial, aftermath, NULL};
    for (size_t kind = 0; kind < G_N_ELEMENTS(recipes) && trial->status == SWT_STATUS_OK; kind++) {
        Recipe recipe = recipes[kind];
        recipe.integers = with_integers ? STRETCHED_INTEGERS : NARROW_INTEGERS;
        recipe.stretches = true;
        bool is_other = false;
        for (size_t index = 0; index < declared->count; index++)
            is_other |= changes(&search, index, &recipe);
        if (!is_other || declared->baseline->launch->is_reference)
            break;
        g_autoptr(SwtDataSet) set = NULL;
        Survey survey = {0};
        stopwatch->target = SWT_ON_PROBE;
        if (!try_recipe(&search, &recipe, &set, error) ||
            (set && !survey_set(&search, set, &survey, error)) ||
            (set && !run_baseline(&search, &set, false, error)))
            return false;
        if (!set || survey.has_not_finite || varies_accumulator(&search, set, &recipe))
            continue;
        stopwatch->target = SWT_ON_CANDIDATE;
        if (!swt_data_set_try(set, candidate, true, trial, aftermath, error))
            return false;
        g_autofree char *reason = g_strdup(trial->reason);
        if (trial->status != SWT_STATUS_OK)
            swt_trial_fail(trial, trial->status, trial->phase,
                           "%s (on larger or negative numbers than the declared fills; data from files are "
                           "never changed)",
                           reason);
    }
    if (trial->status == SWT_STATUS_OK)
        stopwatch->target = SWT_ON_CANDIDATE;
    return swt_buffers_restore(search.buffers, error);
}

void swt_variation_clear(SwtVariation *variation)
{
    g_clear_pointer(&variation->is_written, g_free);
    g_clear_pointer(&variation->is_read, g_free);
    g_clear_pointer(&variation->set, swt_data_set_free);
    g_clear_pointer(&variation->cause, g_free);
}
