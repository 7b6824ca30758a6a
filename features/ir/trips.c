/* Trip counts. A loop's first iterations are tried; a test whose operands move evenly is extrapolated. */
#include "features/ir/item.h"

#include <math.h>

enum {
    MAX_STEPS = 66, /* lets a 64-bit variable be halved to nothing */
    EVEN_STEPS = 3,
    ASSUMED_ROUNDS = 16,
};

typedef struct {
    gint64 left, right;
    guint64 left_slope, right_slope;
    int even_steps;
} Course;

typedef struct {
    SwtItem *item;
    const SwtLoop *loop;
    GPtrArray *variables; /* the header's phis */
    GArray *history;      /* SwtNumber: each step's variables */
    Course *courses;      /* by test */
} Stepper;

static SwtNumber *variables_at(const Stepper *stepper, size_t step)
{
    return &g_array_index(stepper->history, SwtNumber, step * stepper->variables->len);
}

static LLVMValueRef next_value(const Stepper *stepper, LLVMValueRef variable)
{
    for (unsigned index = 0; index < LLVMCountIncoming(variable); index++) {
        const SwtBlock *source = swt_flow_block(stepper->item->flow, LLVMGetIncomingBlock(variable, index));
        if (source && source->index >= stepper->loop->header->index)
            return LLVMGetIncomingValue(variable, index);
    }
    return variable;
}

static LLVMValueRef first_value(const Stepper *stepper, LLVMValueRef variable)
{
    const SwtBlock *source = stepper->item->visits[stepper->loop->header->index].source;
    unsigned index = 0;
    while (LLVMGetIncomingBlock(variable, index) != source->code)
        index++;
    return LLVMGetIncomingValue(variable, index);
}

static void advance(Stepper *stepper, size_t step)
{
    const GPtrArray *variables = stepper->variables;
    for (guint index = 0; index < variables->len; index++) {
        LLVMValueRef variable = variables->pdata[index];
        SwtNumber last = step ? variables_at(stepper, step - 1)[index] : (SwtNumber){0}, number = last;
        if (step < 2 || !(last.origins & SWT_FROM_DATA)) /* later guesses would tell no more */
            number = swt_item_evaluate(stepper->item,
                                       step ? next_value(stepper, variable) : first_value(stepper, variable));
        number.base = number.base ?: last.base;
        g_array_append_val(stepper->history, number);
    }
    g_hash_table_remove_all(stepper->item->passing);
    for (guint index = 0; index < variables->len; index++)
        swt_item_assign(stepper->item, variables->pdata[index], variables_at(stepper, step)[index]);
}

/* How many more steps until the test ends the loop: INFINITY for never, NAN while that cannot be told. */
static double steps_left(SwtItem *item, const SwtExitTest *test, Course *course)
{
    if (!LLVMIsAICmpInst(test->condition))
        return NAN;
    gint64 left = swt_item_evaluate(item, LLVMGetOperand(test->condition, 0)).value;
    gint64 right = swt_item_evaluate(item, LLVMGetOperand(test->condition, 1)).value;
    Course now = {left, right, (guint64)left - (guint64)course->left, (guint64)right - (guint64)course->right,
                  1};
    if (now.left_slope == course->left_slope && now.right_slope == course->right_slope)
        now.even_steps += course->even_steps;
    *course = now;
    if (now.even_steps <= EVEN_STEPS)
        return NAN;
    double steps = floor(((double)right - (double)left) / (double)(gint64)(now.left_slope - now.right_slope));
    if (!(steps >= 0 && steps < 0x1p62))
        return INFINITY;
    guint64 count = (guint64)steps;
    return steps +
           (swt_comparison_holds(test->condition, (gint64)((guint64)left + count * now.left_slope),
                                 (gint64)((guint64)right + count * now.right_slope)) != test->leaves_if);
}

/* Sets `trip` to the earliest end in sight. Returns whether further steps could tell more. */
static bool try_tests(Stepper *stepper, size_t step, SwtTrip *trip)
{
    const GArray *tests = stepper->loop->tests;
    bool is_open = false;
    for (guint index = 0; index < tests->len; index++) {
        const SwtExitTest *test = &g_array_index(tests, SwtExitTest, index);
        SwtNumber outcome = swt_item_evaluate(stepper->item, test->condition);
        if (outcome.origins & SWT_FROM_DATA)
            continue;
        double steps = (outcome.value != 0) == test->leaves_if
                           ? 0
                           : steps_left(stepper->item, test, &stepper->courses[index]);
        is_open |= isnan(steps);
        if ((double)step + steps + 1 < trip->rounds)
            *trip = (SwtTrip){trip->entries, (double)step + steps + 1, test->block, outcome.origins};
    }
    return is_open && (double)step + 1 < trip->rounds;
}

static void settle(const Stepper *stepper, size_t steps, const SwtTrip *trip)
{
    SwtItem *item = stepper->item;
    guint64 iteration = (guint64)fmin(item->place.phase * trip->rounds, trip->rounds - 1) +
                        (item->place.steps_once && stepper->loop->is_innermost);
    size_t known = MIN(iteration, steps - 1);
    for (guint index = 0; index < stepper->variables->len; index++) {
        SwtNumber number = variables_at(stepper, known)[index];
        if (iteration > known) {
            guint64 slope = (guint64)number.value - (guint64)variables_at(stepper, known - 1)[index].value;
            number.value = (gint64)((guint64)number.value + (iteration - known) * slope);
        }
        number.origins |= variables_at(stepper, steps - 1)[index].origins;
        swt_item_assign(item, stepper->variables->pdata[index], number);
    }
}

void swt_item_enter_loop(SwtItem *item, const SwtLoop *loop)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autoptr(GArray) history = g_array_sized_new(false, false, sizeof(SwtNumber), 1);
    g_autofree Course *courses = g_new0(Course, loop->tests->len);
    Stepper stepper = {item, loop, variables, history, courses};
    SWT_EACH_INSTRUCTION(instruction, loop->header->code)
        if (LLVMIsAPHINode(instruction))
            g_ptr_array_add(variables, instruction);

    SwtTrip *trip = &item->trips[loop->index];
    *trip = (SwtTrip){item->visits[loop->header->index].frequency, INFINITY, loop->last_exit, SWT_FROM_DATA};
    item->stepping = loop;
    size_t steps = 0;
    for (bool is_open = true; steps < 2 || (is_open && steps < MAX_STEPS); steps++) {
        advance(&stepper, steps);
        is_open = try_tests(&stepper, steps, trip);
    }
    item->stepping = NULL;
    if (isinf(trip->rounds))
        trip->rounds = ASSUMED_ROUNDS;
    settle(&stepper, steps, trip);
}
