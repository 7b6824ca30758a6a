#include "tune/size_search.h"

#include "predict/lookup/coverage.h"

#include <glib.h>

enum { REMAINDERS = 3, COARSER = 8 };

typedef struct {
    const SwtSizeQuery *query;
    SwtSizeAxis axes[SWT_MOST_AXES];
    size_t count;             /* of the axes that vary apart; with 1, all extents are equal */
    GPtrArray *right, *wrong; /* sizes, as doubles; the tuned one is the first that is right */
    GString *bounds;          /* to append to the coverage */
} Search;

static SwtSizeVerdict ask(const Search *search, const uint64_t *extents)
{
    const SwtSizeQuery *query = search->query;
    uint64_t size[SWT_MOST_AXES];
    g_autofree double *numbers = g_new(double, SWT_MOST_AXES);
    for (size_t axis = 0; axis < query->axis_count; axis++) {
        size[axis] = extents[axis % search->count];
        numbers[axis] = (double)size[axis];
    }
    SwtSizeVerdict verdict = query->verify(query->context, size);
    if (verdict != SWT_SIZE_UNKNOWN)
        g_ptr_array_add(verdict == SWT_SIZE_RIGHT ? search->right : search->wrong, g_steal_pointer(&numbers));
    return verdict;
}

/* How many steps fill a tile, as a power of two. */
static uint64_t steps_in_tile(SwtSizeAxis axis)
{
    uint64_t count = 1;
    while (count * axis.step < axis.tile)
        count *= 2;
    return count;
}

/* Two tiles and a remainder: the least, the greatest, or one between. Each axis has another. */
static void choose_extents(const Search *search, size_t turn, uint64_t *extents)
{
    for (size_t axis = 0; axis < search->count; axis++) {
        uint64_t tile = steps_in_tile(search->axes[axis]);
        uint64_t remainders[REMAINDERS] = {1, tile - 1, tile / 2 + 2};
        extents[axis] = (2 * tile + remainders[(turn + axis) % REMAINDERS]) * search->axes[axis].step;
    }
}

/* A size that is right counts only if the other remainders are too. */
static bool steps_hold(const Search *search)
{
    guint known = search->right->len;
    for (size_t turn = 0; turn < REMAINDERS; turn++) {
        uint64_t extents[SWT_MOST_AXES];
        choose_extents(search, turn, extents);
        if (ask(search, extents) != SWT_SIZE_RIGHT) {
            g_ptr_array_set_size(search->right, (int)known);
            return false;
        }
    }
    return true;
}

static bool divide_step(Search *search, size_t axis, uint64_t divisor)
{
    search->axes[axis].step /= divisor;
    bool holds = steps_hold(search);
    search->axes[axis].step *= holds ? 1 : divisor;
    return holds;
}

/* From above, since each failure may cost a worker. */
static void refine_step(Search *search, size_t axis)
{
    uint64_t rest = search->axes[axis].step;
    for (uint64_t prime = 2; rest > 1; prime++)
        for (bool holds = true; rest % prime == 0; rest /= prime)
            holds = holds && divide_step(search, axis, prime);
}

/* Most kernels take any extent, so that is tried first; then the likely steps, and then coarser ones. */
static bool find_steps(Search *search, const SwtSizeAxis *axes, size_t count)
{
    static const uint64_t factors[] = {0, 1, COARSER};
    search->count = count;
    for (size_t place = 0; place < G_N_ELEMENTS(factors); place++) {
        bool is_new = place == 0;
        for (size_t axis = 0; axis < count; axis++) {
            uint64_t step =
                place ? swt_common_divisor(axes[axis].tuned, factors[place] * axes[axis].step) : 1;
            is_new |= step != search->axes[axis].step;
            search->axes[axis] = (SwtSizeAxis){axes[axis].tuned, axes[axis].tile, step};
        }
        if (is_new && steps_hold(search)) {
            for (size_t axis = 0; axis < count; axis++)
                refine_step(search, axis);
            return true;
        }
    }
    return false;
}

/* For kernels that need equal extents. */
static SwtSizeAxis join_axes(const SwtSizeQuery *query)
{
    SwtSizeAxis all = query->axes[0];
    for (const SwtSizeAxis *axis = query->axes; axis < query->axes + query->axis_count; axis++)
        all = (SwtSizeAxis){swt_common_divisor(all.tuned, axis->tuned), MAX(all.tile, axis->tile),
                            MAX(all.step, axis->step)};
    return all;
}

static void bound(const Search *search, size_t axis)
{
    g_string_append_printf(search->bounds, " and " SWT_SIZE_FEATURE "%zu <= %" G_GUINT64_FORMAT, axis,
                           search->query->axes[axis].tuned);
}

/* Makes one extent the longest, and if that is allowed, twice the tuned one. */
static void try_long(const Search *search, size_t axis)
{
    const SwtSizeQuery *query = search->query;
    uint64_t extents[SWT_MOST_AXES], step = MAX(search->axes[axis].step, 1);
    uint64_t tuned = query->axes[axis].tuned, length = query->tries_larger ? 2 * tuned : 0;
    choose_extents(search, 0, extents);
    for (size_t other = 0; other < search->count; other++)
        length = MAX(length, other == axis ? 0 : extents[other]);
    if (length < extents[axis])
        return;
    extents[axis] = ((length / step + 1) | 1) * step;
    if (ask(search, extents) == SWT_SIZE_WRONG && extents[axis] > tuned)
        bound(search, axis);
}

/* Where no small size is right, only multiples of the tuned one are left. */
static void try_double(Search *search)
{
    uint64_t extents[SWT_MOST_AXES] = {0};
    search->count = search->query->axis_count;
    for (size_t axis = 0; axis < search->count; axis++)
        extents[axis] = 2 * search->query->axes[axis].tuned;
    bool is_wrong = ask(search, extents) == SWT_SIZE_WRONG;
    for (size_t axis = 0; is_wrong && axis < search->count; axis++)
        bound(search, axis);
}

/* Shortens each extent to below a tile while that is right, and then all of them at once. */
static void try_short(const Search *search)
{
    guint known = search->right->len;
    uint64_t shortest[SWT_MOST_AXES];
    choose_extents(search, 0, shortest);
    for (size_t axis = 0; axis < search->count; axis++) {
        uint64_t extents[SWT_MOST_AXES], counts[] = {steps_in_tile(search->axes[axis]) - 1, 3, 1};
        choose_extents(search, 0, extents);
        for (size_t place = 0; place < G_N_ELEMENTS(counts); place++) {
            extents[axis] = counts[place] * search->axes[axis].step;
            if (extents[axis] == 0 || extents[axis] >= shortest[axis])
                continue;
            if (ask(search, extents) != SWT_SIZE_RIGHT)
                break;
            shortest[axis] = extents[axis];
        }
    }
    if (search->count > 1 && search->right->len > known && ask(search, shortest) == SWT_SIZE_WRONG)
        g_ptr_array_set_size(search->right, (int)known);
}

static char *describe(const Search *search)
{
    g_autofree char *sizes = swt_coverage_of_sizes((const double *const *)search->right->pdata,
                                                   search->right->len, search->query->axis_count);
    return g_strconcat(sizes ?: "False", search->bounds->str, NULL);
}

static bool covers_wrong_size(const Search *search)
{
    size_t axes = search->query->axis_count;
    g_autofree char *text = describe(search);
    SwtExpression *coverage = swt_coverage_parse(text, axes, axes);
    bool covers = false;
    for (guint index = 0; index < search->wrong->len; index++)
        covers |= swt_coverage_holds_for_size(coverage, search->wrong->pdata[index], axes);
    swt_expression_free(coverage);
    return covers;
}

char *swt_size_search(const SwtSizeQuery *query)
{
    g_autoptr(GPtrArray) right = g_ptr_array_new_with_free_func(g_free),
                         wrong = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) bounds = g_string_new(NULL);
    Search search = {query, .right = right, .wrong = wrong, .bounds = bounds};
    double *tuned = g_new(double, SWT_MOST_AXES);
    for (size_t axis = 0; axis < query->axis_count; axis++)
        tuned[axis] = (double)query->axes[axis].tuned;
    g_ptr_array_add(right, tuned);
    SwtSizeAxis all = join_axes(query);
    if (find_steps(&search, query->axes, query->axis_count) ||
        (query->axis_count > 1 && find_steps(&search, &all, 1))) {
        for (size_t axis = 0; axis < search.count; axis++)
            try_long(&search, axis);
        try_short(&search);
    } else if (query->tries_larger) {
        try_double(&search);
    }
    if (!covers_wrong_size(&search))
        return describe(&search);
    g_string_assign(bounds, "True"); /* its failures follow no rule, so nothing is like the tuned size */
    for (size_t axis = 0; axis < query->axis_count; axis++)
        g_string_append_printf(bounds, " and " SWT_SIZE_FEATURE "%zu == %.0f", axis, tuned[axis]);
    return g_strdup(bounds->str);
}
