#include "features/ir/scope.h"

#include "features/ir/model.h"

#include <isl/constraint.h>

/* Bounds keep indexes from wrapping around: those of a row, of an image and of a volume. */
enum { ROW = 1 << 28, IMAGE = 1 << 14, VOLUME = 1 << 9, OFFSET_SHARE = 16 };

static const struct {
    gint64 bound;
    bool has_strides;
    SwtUse held; /* variables with this use or a stronger one stay as they are */
} widenings[] = {
    {ROW, false, SWT_USE_NONE},     {IMAGE, true, SWT_USE_NONE},     {VOLUME, true, SWT_USE_NONE},
    {ROW, false, SWT_USE_STRIDE},   {IMAGE, false, SWT_USE_STRIDE},  {VOLUME, false, SWT_USE_STRIDE},
    {IMAGE, false, SWT_USE_SHARED}, {VOLUME, false, SWT_USE_SHARED},
};

SwtProofScope *swt_scope_new(LLVMValueRef kernel, const SwtScenario *scenario)
{
    SwtProofScope *scope = g_new(SwtProofScope, 1);
    unsigned count = SWT_VARIABLE_ARGUMENT + LLVMCountParams(kernel);
    *scope = (SwtProofScope){scenario->dimensions, count, g_new(SwtVariable, count),
                             .inequalities = g_array_new(false, true, sizeof(gint64))};
    for (unsigned index = 0; index < count; index++) {
        gint64 value = index < SWT_VARIABLE_OFFSET     ? scenario->global[index]
                       : index < SWT_VARIABLE_ARGUMENT ? scenario->offset[index - SWT_VARIABLE_OFFSET]
                                                       : scenario->arguments[index - SWT_VARIABLE_ARGUMENT];
        scope->variables[index] = (SwtVariable){value, value, value, false, SWT_USE_LINEAR};
    }
    return scope;
}

void swt_scope_free(SwtProofScope *scope)
{
    g_array_unref(scope->inequalities);
    g_free(scope->variables);
    g_free(scope);
}

typedef struct {
    SwtProofScope *scope;
    guint start; /* of the hazard's inequalities */
    bool holds_scenario;
} Hazard;

static bool take_number(isl_val *value, gint64 limit, gint64 *number)
{
    bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, limit) <= 0 &&
                isl_val_cmp_si(value, -limit) >= 0;
    *number = fits ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return fits;
}

/* One whose numbers are too large is left out, which makes the hazard larger. */
static void add_inequality(Hazard *hazard, isl_constraint *constraint, gint64 sign)
{
    const SwtProofScope *scope = hazard->scope;
    g_autofree gint64 *row = g_new0(gint64, 2 + scope->count);
    bool fits = take_number(isl_constraint_get_constant_val(constraint), G_MAXINT64, &row[1]);
    __int128 sum = row[1] *= sign;
    for (int position = 0; fits && position < isl_constraint_dim(constraint, isl_dim_param); position++) {
        int variable = swt_symbol_variable(isl_constraint_get_dim_name(constraint, isl_dim_param, position));
        gint64 *coefficient = &row[2 + variable];
        fits = take_number(isl_constraint_get_coefficient_val(constraint, isl_dim_param, position),
                           G_MAXINT32, coefficient);
        sum += (__int128)(*coefficient *= sign) * scope->variables[variable].value;
    }
    row[0] = scope->inequalities->len == hazard->start;
    if (fits)
        g_array_append_vals(scope->inequalities, row, 2 + scope->count);
    hazard->holds_scenario &= !fits || sum >= 0;
}

static isl_stat add_constraint(isl_constraint *constraint, void *hazard)
{
    add_inequality(hazard, constraint, 1);
    if (isl_constraint_is_equality(constraint) == isl_bool_true)
        add_inequality(hazard, constraint, -1);
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat add_hazard(isl_basic_set *races, void *scope)
{
    if (isl_basic_set_is_empty(races) == isl_bool_true) {
        isl_basic_set_free(races);
        return isl_stat_ok;
    }
    races = isl_basic_set_params(races);
    for (int position = isl_basic_set_dim(races, isl_dim_param) - 1; position >= 0; position--)
        if (swt_symbol_variable(isl_basic_set_get_dim_name(races, isl_dim_param, position)) < 0)
            races = isl_basic_set_project_out(races, isl_dim_param, position, 1);
    races = isl_basic_set_remove_redundancies(isl_basic_set_remove_divs(races));
    Hazard hazard = {scope, ((SwtProofScope *)scope)->inequalities->len, true};
    isl_stat outcome = isl_basic_set_foreach_constraint(races, add_constraint, &hazard);
    isl_basic_set_free(races);
    return hazard.holds_scenario ? isl_stat_error : outcome;
}

bool swt_scope_exclude(SwtProofScope *scope, isl_set *races)
{
    return scope->is_wide && isl_set_foreach_basic_set(races, add_hazard, scope) == isl_stat_ok;
}

static bool is_bound(const SwtVariable *variable)
{
    return variable->is_read || variable->least < variable->most;
}

static char *premises_of(const SwtProofScope *scope)
{
    const SwtVariable *variables = scope->variables;
    const gint64 *rows = (const gint64 *)scope->inequalities->data;
    unsigned bounds = 0, width = 2 + scope->count, inequalities = scope->inequalities->len / width;
    for (unsigned index = 0; index < scope->count; index++)
        bounds += is_bound(&variables[index]);
    if (bounds > SWT_MOST_BOUNDS || inequalities > SWT_MOST_INEQUALITIES)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u %u %u", scope->dimensions, bounds, inequalities);
    for (unsigned index = 0; index < scope->count; index++)
        if (is_bound(&variables[index]))
            g_string_append_printf(text, " %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, index,
                                   variables[index].least, variables[index].most);
    for (unsigned place = 0; place < scope->inequalities->len; place++)
        if (place % width < 2 || is_bound(&variables[place % width - 2]))
            g_string_append_printf(text, " %" G_GINT64_FORMAT, rows[place]);
    return g_string_free(text, false);
}

/* A variable keeps its sign, and may at least double. */
static void widen(SwtVariable *variable, unsigned index, gint64 bound)
{
    if (variable->value < -ROW || variable->value > ROW)
        return;
    bool is_offset = index >= SWT_VARIABLE_OFFSET && index < SWT_VARIABLE_ARGUMENT;
    variable->most = MAX(is_offset ? bound / OFFSET_SHARE : bound, 2 * ABS(variable->value));
    variable->least = variable->value < 0 ? -variable->most : index < SWT_VARIABLE_OFFSET;
}

char *swt_scope_widen(SwtProofScope *scope, bool (*prove)(SwtProofScope *scope, const void *data),
                      const void *data)
{
    g_autofree SwtVariable *narrow = g_memdup2(scope->variables, scope->count * sizeof *narrow);
    g_autofree char *own = premises_of(scope);
    for (size_t step = 0; step < G_N_ELEMENTS(widenings); step++) {
        scope->is_wide = true;
        scope->has_strides = widenings[step].has_strides;
        g_array_set_size(scope->inequalities, 0);
        for (unsigned index = 0; index < scope->count; index++) {
            SwtVariable *variable = &scope->variables[index];
            *variable =
                (SwtVariable){variable->value, variable->value, variable->value, false, variable->use};
            if (narrow[index].is_read && variable->use < widenings[step].held)
                widen(variable, index, widenings[step].bound);
        }
        char *premises = prove(scope, data) ? premises_of(scope) : NULL;
        if (premises)
            return premises;
    }
    return g_steal_pointer(&own);
}
