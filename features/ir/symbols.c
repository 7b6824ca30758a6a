/* The model's symbols, and what isl lacks for its formulas. */
#include "features/ir/model.h"

#include <isl/id.h>
#include <isl/options.h>
#include <signal.h>
#include <sys/time.h>

/* isl's count of operations ends a proof at the same place on every machine, after about 2 s. The limit on
 * processor time is for numbers that grow so long that each operation is slow. */
enum { MAX_OPERATIONS = 20000000, MODEL_SECONDS = 15 };
enum { WIDE_SHARE = 8 }; /* a wide scope is one of several that are tried, and gets this part of both */

enum { MAX_DIVISIONS = 4 }; /* in one formula; the work grows steeply with them */

/* The first letter of a symbol's name. */
enum { ID = 'i', COUNTER = 'k', OWN = 'o', SHARED = 's', VARIABLE = 'v' };

static isl_ctx *timed_context;

static void end_work(G_GNUC_UNUSED int signal_number)
{
    isl_ctx_abort(timed_context); /* only sets a flag */
}

static void time_work(isl_ctx *context, int seconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
    timed_context = context;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = end_work}, NULL);
}

static void free_set(gpointer set)
{
    isl_set_free(set);
}

static void free_formula(gpointer formula)
{
    isl_pw_aff_free(formula);
}

SwtKernelModel *swt_model_new_in(SwtProofScope *scope, const SwtFlow *flow, const SwtScenario *scenario,
                                 GHashTable *written)
{
    int share = scope->is_wide ? WIDE_SHARE : 1;
    SwtKernelModel *model = g_new(SwtKernelModel, 1);
    *model = (SwtKernelModel){flow,
                              scenario,
                              written,
                              isl_ctx_alloc(),
                              .domains = g_hash_table_new_full(NULL, NULL, NULL, free_set),
                              .scope = scope,
                              .products = g_ptr_array_new_with_free_func(swt_product_free)};
    for (unsigned lane = 0; lane < SWT_MODEL_LANES; lane++)
        model->formulas[lane] = g_hash_table_new_full(NULL, NULL, NULL, free_formula);
    isl_options_set_on_error(model->context, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(model->context, MAX_OPERATIONS / share);
    time_work(model->context, MODEL_SECONDS / share + 1);
    return model;
}

SwtKernelModel *swt_model_new(const SwtFlow *flow, const SwtScenario *scenario, GHashTable *written)
{
    SwtKernelModel *model =
        swt_model_new_in(swt_scope_new(flow->function, scenario), flow, scenario, written);
    model->owns_scope = true;
    return model;
}

void swt_model_free(SwtKernelModel *model)
{
    time_work(NULL, 0);
    for (unsigned lane = 0; lane < SWT_MODEL_LANES; lane++)
        g_hash_table_unref(model->formulas[lane]);
    g_hash_table_unref(model->domains);
    g_ptr_array_unref(model->products);
    if (model->owns_scope)
        swt_scope_free(model->scope);
    isl_ctx_free(model->context);
    g_free(model);
}

isl_set *swt_model_everything(const SwtKernelModel *model)
{
    return isl_set_universe(isl_space_params_alloc(model->context, 0));
}

isl_pw_aff *swt_model_constant(const SwtKernelModel *model, gint64 value)
{
    return isl_pw_aff_val_on_domain(swt_model_everything(model), isl_val_int_from_si(model->context, value));
}

static isl_pw_aff *symbol(const SwtKernelModel *model, char kind, unsigned number)
{
    g_autofree char *name = g_strdup_printf("%c%u", kind, number);
    return isl_pw_aff_param_on_domain_id(swt_model_everything(model),
                                         isl_id_alloc(model->context, name, NULL));
}

isl_pw_aff *swt_model_id(const SwtKernelModel *model, unsigned axis)
{
    return axis < 3 && model->scope->variables[SWT_VARIABLE_SIZE + axis].most > 1
               ? symbol(model, ID, axis)
               : swt_model_constant(model, 0);
}

isl_pw_aff *swt_model_counter(const SwtKernelModel *model, const SwtLoop *loop)
{
    return symbol(model, COUNTER, loop->index);
}

isl_pw_aff *swt_model_variable(const SwtKernelModel *model, unsigned variable)
{
    SwtVariable *known = &model->scope->variables[variable];
    known->is_read = true;
    return known->least < known->most ? symbol(model, VARIABLE, variable)
                                      : swt_model_constant(model, known->value);
}

int swt_symbol_variable(const char *name)
{
    return name && *name == VARIABLE ? (int)strtol(name + 1, NULL, 10) : -1;
}

SwtUse swt_model_note_use(const SwtKernelModel *model, isl_pw_aff *formula, SwtUse use)
{
    SwtUse strongest = SWT_USE_LINEAR;
    int count = swt_formula_is_shared(formula) ? isl_pw_aff_dim(formula, isl_dim_param) : 0;
    for (int position = 0; position < count; position++) {
        int variable = swt_symbol_variable(isl_pw_aff_get_dim_name(formula, isl_dim_param, position));
        if (variable < 0 || isl_pw_aff_involves_dims(formula, isl_dim_param, position, 1) != isl_bool_true)
            continue;
        SwtUse *known = &model->scope->variables[variable].use;
        strongest = MAX(strongest, *known);
        *known = MAX(*known, use);
    }
    return strongest;
}

isl_pw_aff *swt_model_symbol(SwtKernelModel *model, bool is_shared)
{
    return symbol(model, is_shared ? SHARED : OWN, model->symbol_count++);
}

static isl_pw_aff *minus(isl_pw_aff *formula, isl_val *value)
{
    return isl_pw_aff_add_constant_val(formula, isl_val_neg(value));
}

isl_set *swt_formula_within(isl_pw_aff *formula, isl_val *least, isl_val *end)
{
    isl_set *above = isl_pw_aff_nonneg_set(minus(isl_pw_aff_copy(formula), least));
    return isl_set_intersect(above, isl_pw_aff_pos_set(isl_pw_aff_neg(minus(formula, end))));
}

isl_pw_aff *swt_formula_times(isl_pw_aff *formula, gint64 factor)
{
    return formula ? isl_pw_aff_scale_val(formula, isl_val_int_from_si(isl_pw_aff_get_ctx(formula), factor))
                   : NULL;
}

isl_pw_aff *swt_formula_either(SwtKernelModel *model, isl_pw_aff *first, isl_pw_aff *second)
{
    g_autoptr(isl_set) both = isl_set_intersect(isl_pw_aff_domain(isl_pw_aff_copy(first)),
                                                isl_pw_aff_domain(isl_pw_aff_copy(second)));
    if (isl_set_is_empty(both) != isl_bool_true) {
        isl_pw_aff *choice = swt_model_symbol(model, false);
        first = isl_pw_aff_intersect_params(first, isl_pw_aff_nonneg_set(isl_pw_aff_copy(choice)));
        second = isl_pw_aff_intersect_params(second, isl_pw_aff_pos_set(isl_pw_aff_neg(choice)));
    }
    return isl_pw_aff_union_add(first, second);
}

gint64 swt_value_take(isl_val *value)
{
    gint64 bits = -1;
    if (isl_val_is_rat(value) == isl_bool_true) {
        isl_val *period = isl_val_2exp(isl_val_int_from_si(isl_val_get_ctx(value), 64));
        value = isl_val_mod(isl_val_floor(value), period);
        bits = 0;
        isl_val_get_abs_num_chunks(value, sizeof bits, &bits);
    }
    isl_val_free(value);
    return bits;
}

static isl_stat take_term(isl_set *domain, isl_aff *piece, void *term)
{
    *(gint64 *)term = swt_value_take(isl_aff_get_constant_val(piece));
    isl_aff_free(piece);
    isl_set_free(domain);
    return isl_stat_error; /* ends the walk */
}

bool swt_formula_is_constant(isl_pw_aff *formula, gint64 *term)
{
    *term = 0;
    isl_pw_aff_foreach_piece(formula, take_term, term);
    return isl_pw_aff_n_piece(formula) == 1 && isl_pw_aff_is_cst(formula) == isl_bool_true;
}

static isl_stat check_piece(isl_set *domain, isl_aff *piece, G_GNUC_UNUSED void *unused)
{
    bool is_small =
        isl_aff_dim(piece, isl_dim_div) <= MAX_DIVISIONS && isl_set_n_basic_set(domain) <= SWT_MODEL_PIECES;
    isl_aff_free(piece);
    isl_set_free(domain);
    return is_small ? isl_stat_ok : isl_stat_error;
}

bool swt_formula_is_small(isl_pw_aff *formula)
{
    return isl_pw_aff_n_piece(formula) <= SWT_MODEL_PIECES &&
           isl_pw_aff_foreach_piece(formula, check_piece, NULL) == isl_stat_ok;
}

static bool is_own(const char *name)
{
    return !name || (*name != SHARED && *name != VARIABLE);
}

bool swt_formula_is_shared(isl_pw_aff *formula)
{
    for (int position = 0; position < isl_pw_aff_dim(formula, isl_dim_param); position++)
        if (is_own(isl_pw_aff_get_dim_name(formula, isl_dim_param, position)) &&
            isl_pw_aff_involves_dims(formula, isl_dim_param, position, 1) != isl_bool_false)
            return false;
    return true;
}

isl_set *swt_set_hide_own_symbols(isl_set *set)
{
    set = isl_set_drop_unused_params(set);
    for (int position = isl_set_dim(set, isl_dim_param) - 1; position >= 0; position--)
        if (is_own(isl_set_get_dim_name(set, isl_dim_param, position)))
            set = isl_set_project_out(set, isl_dim_param, position, 1);
    return set;
}
