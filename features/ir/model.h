/* What all work-items of a launch compute, as formulas of isl over named symbols.
 *
 * An item's ids and the count of each loop's past iterations are symbols. So is every number that has no
 * linear formula, such as one from memory. Whatever an item is about to do, some values of the symbols make
 * the formulas of the block that it is in, and of the numbers that it has, come true. The formulas may allow
 * more. Once the model's operations or time are spent, all results are NULL. There is one model at a time. */
#pragma once

#include "features/ir/scope.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_set, isl_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_pw_aff, isl_pw_aff_free)

enum {
    SWT_MODEL_LANES = 4,   /* of a vector that have formulas */
    SWT_MODEL_DEPTH = 300, /* of a formula's making; what lies deeper is not known */
    SWT_MODEL_PIECES = 16, /* of a formula or a set; one with more is replaced by a coarser one */
};

typedef struct {
    const SwtFlow *flow;
    const SwtScenario *scenario;
    GHashTable *written; /* the roots that the kernel may store to */
    isl_ctx *context;
    GHashTable *formulas[SWT_MODEL_LANES]; /* by value */
    GHashTable *domains;                   /* by block */
    unsigned symbol_count, depth;
    SwtProofScope *scope;
    bool owns_scope;
    GPtrArray *products; /* SwtProduct, in the order of their making */
} SwtKernelModel;

typedef struct {
    const SwtBlock *block;
    isl_pw_aff *stride, *count, *value;
} SwtProduct;

typedef struct {
    const SwtProduct *items[3];
    unsigned count;
} SwtProducts;

/* Where a value is read. */
typedef struct {
    SwtKernelModel *model;
    const SwtBlock *block;
    unsigned lane;

    /* While a loop's own bounds or steps are sought, its values get no new symbols and may not wrap around. A
     * formula is undefined where they would. */
    const SwtLoop *trial;
    LLVMValueRef stepped; /* in a trial: the one variable that is known, as the loop's counter */
} SwtValueSite;

/* symbols.c. Here as in isl, a function takes over the formulas and sets that it is given, but for tests. */
SwtKernelModel *swt_model_new(const SwtFlow *flow, const SwtScenario *scenario, GHashTable *written);

/* The same for all launches of a scope, which it borrows. */
SwtKernelModel *swt_model_new_in(SwtProofScope *scope, const SwtFlow *flow, const SwtScenario *scenario,
                                 GHashTable *written);
void swt_model_free(SwtKernelModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtKernelModel, swt_model_free)

isl_set *swt_model_everything(const SwtKernelModel *model);
isl_pw_aff *swt_model_constant(const SwtKernelModel *model, gint64 value);
isl_pw_aff *swt_model_id(const SwtKernelModel *model, unsigned axis);
isl_pw_aff *swt_model_counter(const SwtKernelModel *model, const SwtLoop *loop);

/* A size, an offset or an argument: a constant, or a shared symbol where the scope lets it range. */
isl_pw_aff *swt_model_variable(const SwtKernelModel *model, unsigned variable);

/* The variable that a symbol's name stands for, or -1. */
int swt_symbol_variable(const char *name);

/* Raises the use of the variables in a formula that all items share, and returns the strongest before. */
SwtUse swt_model_note_use(const SwtKernelModel *model, isl_pw_aff *formula, SwtUse use);

/* A new symbol; a shared one has the same value for all items. */
isl_pw_aff *swt_model_symbol(SwtKernelModel *model, bool is_shared);

/* Where `least` <= formula < `end`. */
isl_set *swt_formula_within(isl_pw_aff *formula, isl_val *least, isl_val *end);
isl_pw_aff *swt_formula_times(isl_pw_aff *formula, gint64 factor);

/* Either of two formulas, each where it is defined. */
isl_pw_aff *swt_formula_either(SwtKernelModel *model, isl_pw_aff *first, isl_pw_aff *second);

/* Modulo 2^64; -1 for what is not finite. */
gint64 swt_value_take(isl_val *value);

/* Sets `term` to the constant term of the first piece, modulo 2^64. Returns whether that is all there is. */
bool swt_formula_is_constant(isl_pw_aff *formula, gint64 *term);
bool swt_formula_is_small(isl_pw_aff *formula);
bool swt_formula_is_shared(isl_pw_aff *formula);

/* Keeps only the shared symbols, and lets the others have any value that fits. */
isl_set *swt_set_hide_own_symbols(isl_set *set);

/* formulas.c: an integer modulo 2 to the power of its width, or the bytes from a pointer's root to it. */
isl_pw_aff *swt_formula_of(SwtValueSite site, LLVMValueRef value);

/* The same as a signed or unsigned number. */
isl_pw_aff *swt_formula_exact(SwtValueSite site, LLVMValueRef value, bool is_signed);

/* products.c. A symbol for the product of two formulas, which it borrows; NULL unless the first is a stride.
 */
isl_pw_aff *swt_product_of(SwtValueSite site, isl_pw_aff *stride, isl_pw_aff *count);
void swt_product_free(gpointer data);

/* An address in a block, with further coordinates for the products that it follows from. */
isl_set *swt_place_of(const SwtKernelModel *model, const SwtBlock *block, isl_pw_aff *address,
                      SwtProducts *used);

/* How far the second address of pairs of such places may lie from the first. */
isl_set *swt_places_distances(isl_map *pairs, const SwtProducts *first, const SwtProducts *second);

/* domains.c: where a block may run, where it may go on to `target`, and where a condition may have an
 * outcome. */
isl_set *swt_domain_of(SwtKernelModel *model, const SwtBlock *block);
isl_set *swt_domain_of_edge(SwtKernelModel *model, const SwtBlock *block, const SwtBlock *target);
isl_set *swt_domain_of_outcome(SwtValueSite site, LLVMValueRef condition, bool outcome);
