#include "features/ir/arithmetic.h"

#include "features/ir/builtins.h"
#include "features/ir/roots.h"
#include "features/ir/rounding.h"

/* What a value, or something stored, may turn out to be. */
enum { CONSTANT = 1, PRODUCT = 2 };

typedef struct {
    GHashTable *values, *contents; /* marks of instructions, and of roots; NULL stands for any root */
    unsigned all_contents;
    bool is_for_processor, has_grown;
} Marks;

static unsigned marks_in(GHashTable *table, LLVMValueRef key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

static void add_marks(Marks *marks, GHashTable *table, LLVMValueRef key, unsigned added)
{
    marks->has_grown |= (added & ~marks_in(table, key)) != 0;
    g_hash_table_insert(table, key, GUINT_TO_POINTER(added | marks_in(table, key)));
}

/* Of a pointer, those of what it points at. */
static unsigned marks_of(const Marks *marks, LLVMValueRef value)
{
    if (swt_ir_space(value) < 0)
        return LLVMIsAConstant(value) ? CONSTANT : marks_in(marks->values, value);
    g_autoptr(GPtrArray) roots = swt_roots_of(value);
    unsigned found = marks_in(marks->contents, NULL);
    for (guint index = 0; index < roots->len; index++) {
        LLVMValueRef root = roots->pdata[index];
        found |= !root                         ? marks->all_contents | CONSTANT
                 : LLVMIsAGlobalVariable(root) ? CONSTANT
                                               : marks_in(marks->contents, root);
    }
    return found;
}

/* The marks that all of some operands have, that any has, and that any but a literal has. Every build sees a
 * literal. */
typedef struct {
    unsigned all, any, hidden;
} Operands;

static Operands operands_of(const Marks *marks, LLVMValueRef instruction, int count)
{
    Operands operands = {.all = count > 0 ? ~0U : 0};
    for (int position = 0; position < count; position++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, position);
        unsigned own = marks_of(marks, operand);
        operands.all &= own;
        operands.any |= own;
        operands.hidden |= LLVMIsAConstant(operand) && swt_ir_space(operand) < 0 ? 0 : own;
    }
    return operands;
}

typedef enum {
    IS_UNKNOWN, /* to the compiler */
    MOVES,      /* or chooses, or computes integers */
    COMPARES,
    ADDS,
    MULTIPLIES,
    MULTIPLIES_AND_ADDS,
    DIVIDES,
    MAY_DO_ALL,
} Action;

static Action action_of_call(LLVMValueRef call, bool is_for_processor)
{
    static const char *const choosing[] = {"fabs",   "fmin",  "fmax",     "min",       "max",    "minnum",
                                           "maxnum", "clamp", "copysign", "bitselect", "select", NULL};
    SwtCallee callee = swt_callee_of(call);
    if (callee.kind == SWT_CALL_GLOBAL_GEOMETRY || callee.kind == SWT_CALL_GROUP_GEOMETRY)
        return IS_UNKNOWN;
    if (callee.kind == SWT_CALL_IMAGE_READ) /* a processor scales the pixel with its own arithmetic */
        return is_for_processor ? MULTIPLIES : IS_UNKNOWN;
    if (!swt_ir_is_real(call) || callee.kind == SWT_CALL_LOAD || callee.kind == SWT_CALL_OTHER ||
        g_strv_contains(choosing, callee.name) || g_str_has_prefix(callee.name, "convert_"))
        return MOVES;
    return callee.kind == SWT_CALL_MULTIPLY_ADD ? MULTIPLIES_AND_ADDS
           : g_str_equal(callee.name, "sqrt")   ? DIVIDES
                                                : MAY_DO_ALL;
}

static Action action_of(LLVMValueRef instruction, bool is_for_processor)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        return action_of_call(instruction, is_for_processor);
    case LLVMFCmp:
    case LLVMICmp:
        return COMPARES;
    case LLVMFAdd:
    case LLVMFSub:
        return ADDS;
    case LLVMFMul:
        return MULTIPLIES;
    case LLVMFDiv: /* which may become a product with the reciprocal */
        return DIVIDES;
    default:
        return swt_ir_space(instruction) < 0 ? MOVES : IS_UNKNOWN;
    }
}

static bool may_write(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) ||
           (LLVMIsACallInst(instruction) && swt_callee_of(instruction).kind != SWT_CALL_LOAD);
}

static void mark_contents(Marks *marks, LLVMValueRef instruction, int count, unsigned added)
{
    for (int position = 0; position < count; position++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, position);
        g_autoptr(GPtrArray) roots = swt_ir_space(operand) < 0 ? NULL : swt_roots_of(operand);
        for (guint index = 0; roots && index < roots->len; index++) {
            add_marks(marks, marks->contents, roots->pdata[index], added);
            marks->all_contents |= added;
        }
    }
}

/* Returns whether the instruction's rounding is settled, as far as the marks have spread. */
static bool spread(Marks *marks, LLVMValueRef instruction)
{
    Action action = action_of(instruction, marks->is_for_processor);
    if (action == IS_UNKNOWN)
        return true;
    int count = LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) != NULL);
    Operands given = operands_of(marks, instruction, count);
    bool computes_integers = action == MOVES && LLVMIsABinaryOperator(instruction);
    unsigned result = action == MOVES && !computes_integers ? given.any : given.all | given.hidden;
    bool is_settled = true;
    if (action == COMPARES) {
        result &= ~PRODUCT;
    } else if (action == ADDS) {
        is_settled = !(given.any & PRODUCT);
    } else if (action == MULTIPLIES_AND_ADDS) {
        /* With a factor of 1 it is a sum, and with an addend of -0 a product. */
        Operands factors = operands_of(marks, instruction, 2);
        is_settled = !(factors.hidden & CONSTANT) || !(factors.all & CONSTANT || given.any & PRODUCT);
        result = (result & CONSTANT) | (marks_of(marks, LLVMGetOperand(instruction, 2)) ? PRODUCT : 0);
    } else if (action != MOVES) {
        is_settled = action == MULTIPLIES || !(given.hidden & (action == DIVIDES ? CONSTANT : ~0U));
        result |= PRODUCT;
    }
    add_marks(marks, marks->values, instruction, result);
    if (may_write(instruction))
        mark_contents(marks, instruction, count, result);
    return is_settled;
}

bool swt_arithmetic_is_settled(LLVMValueRef kernel, bool is_relaxed, bool is_for_processor)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL), contents = g_hash_table_new(NULL, NULL);
    Marks marks = {values, contents, .is_for_processor = is_for_processor, .has_grown = true};
    bool is_settled = !swt_rounds_freely(kernel, is_relaxed);
    while (is_settled && marks.has_grown) {
        marks.has_grown = false;
        SWT_EACH_BLOCK(block, kernel) {
            SWT_EACH_INSTRUCTION(instruction, block) {
                is_settled &= spread(&marks, instruction);
            }
        }
    }
    return is_settled;
}
