#include "problem/space/sieve.h"

#include <math.h>

enum {
    FEWEST_PARAMETERS = 3,
    FEWEST_COMBINATIONS = 1 << 12,
    LEAST_MODULUS = 64,
    MOST_TOTALS = 1 << 20, /* combinations of the last levels */
    BITS_PER_TOTAL = 32,
    NO_PARAMETER = -1,
    SEVERAL_PARAMETERS = -2,
};

typedef struct {
    uint64_t *terms; /* what each choice adds; NULL when the rule does not read the parameter */
    uint64_t total;  /* of the constant and the levels above */
    uint64_t *bits; /* a bit is set at the hash of each total that the levels below can bring to 0; or NULL */
    int shift;      /* from a hash to its bit */
} Level;

/* The rule holds only where the sum of all terms is 0. */
struct SwtSieve {
    SwtRules *rules;
    const guint *order;
    size_t depth;
    uint64_t modulus; /* 0 stands for 2^64 */
    Level *levels;    /* and one past the last */
};

static uint64_t add(const SwtSieve *sieve, uint64_t left, uint64_t right)
{
    return left + right >= sieve->modulus ? left + right - sieve->modulus : left + right;
}

static uint64_t multiply(const SwtSieve *sieve, uint64_t left, int64_t right)
{
    if (!sieve->modulus)
        return left * (uint64_t)right;
    int64_t remainder = right % (int64_t)sieve->modulus;
    return left * (uint64_t)(remainder < 0 ? remainder + (int64_t)sieve->modulus : remainder) %
           sieve->modulus;
}

static int sole_parameter(const SwtRules *rules, const SwtNode *node)
{
    int sole = swt_rules_vary(rules, node) ? (int)node->slot : NO_PARAMETER;
    for (size_t child = 0; child < node->child_count && sole != SEVERAL_PARAMETERS; child++) {
        int other = sole_parameter(rules, node->children[child]);
        if (other != NO_PARAMETER)
            sole = sole == NO_PARAMETER || sole == other ? other : SEVERAL_PARAMETERS;
    }
    return sole;
}

static bool read_integer(const SwtRules *rules, const SwtNode *node, int64_t *integer)
{
    SwtArena arena = {0};
    SwtExpressionError cause;
    SwtFrame frame;
    swt_frame_start(&frame, rules->variables, &arena, &cause);
    SwtOperand result = swt_run(node, &frame);
    swt_arena_clear(&arena);
    *integer = result.integer;
    return swt_is_integer(result);
}

static bool read_constant(const SwtRules *rules, const SwtNode *node, int64_t *integer)
{
    return sole_parameter(rules, node) == NO_PARAMETER && read_integer(rules, node, integer);
}

/* A larger modulus could overflow a product of two remainders. */
static uint64_t modulus_of(const SwtRules *rules, const SwtNode *node)
{
    int64_t modulus = 0;
    bool has_one = node->kind == SWT_NODE_MODULO && read_constant(rules, node->children[1], &modulus);
    return has_one && modulus > 0 && modulus <= INT64_C(1) << 32 ? modulus : 0;
}

static bool add_term(SwtSieve *sieve, const SwtNode *node, guint parameter, uint64_t factor)
{
    const SwtParameter *read = &sieve->rules->parameters[parameter];
    Level *level = sieve->levels;
    while (sieve->order[level - sieve->levels] != parameter)
        level++;
    if (!level->terms)
        level->terms = g_new0(uint64_t, read->value_count);
    for (size_t choice = 0; choice < read->value_count; choice++) {
        int64_t integer = 0;
        sieve->rules->variables[parameter] = read->values[choice];
        if (!read_integer(sieve->rules, node, &integer))
            return false;
        level->terms[choice] = add(sieve, level->terms[choice], multiply(sieve, factor, integer));
    }
    return true;
}

/* Adds `factor` times the node to the sum. False when it is no sum of integer terms. */
static bool add_node(SwtSieve *sieve, const SwtNode *node, uint64_t factor)
{
    int parameter = sole_parameter(sieve->rules, node);
    int64_t integer = 0;
    if (parameter >= 0)
        return add_term(sieve, node, parameter, factor);
    if (read_constant(sieve->rules, node, &integer)) {
        sieve->levels[0].total = add(sieve, sieve->levels[0].total, multiply(sieve, factor, integer));
        return true;
    }
    if (node->kind == SWT_NODE_ADD || node->kind == SWT_NODE_SUBTRACT)
        return add_node(sieve, node->children[0], factor) &&
               add_node(sieve, node->children[1],
                        multiply(sieve, factor, node->kind == SWT_NODE_ADD ? 1 : -1));
    for (int side = 0; node->kind == SWT_NODE_MULTIPLY && side <= 1; side++)
        if (read_constant(sieve->rules, node->children[side], &integer))
            return add_node(sieve, node->children[!side], multiply(sieve, factor, integer));
    uint64_t modulus = modulus_of(sieve->rules, node);
    return modulus && sieve->modulus && modulus % sieve->modulus == 0 &&
           add_node(sieve, node->children[0], factor);
}

static uint64_t bit_of(const Level *level, uint64_t total)
{
    return total * UINT64_C(0x9E3779B97F4A7C15) >> level->shift;
}

/* Works upward from the last level, while the totals that can still come to 0 are at most `most`. */
static void mark_totals(SwtSieve *sieve, double most)
{
    g_autofree uint64_t *totals = g_new0(uint64_t, (size_t)most);
    size_t count = 1;
    for (size_t index = sieve->depth; index-- > 0;) {
        Level *level = &sieve->levels[index];
        size_t value_count = sieve->rules->parameters[sieve->order[index]].value_count;
        if (!level->terms)
            continue;
        int width = (int)g_bit_storage(MAX(count * BITS_PER_TOTAL, 1024) - 1);
        level->shift = 64 - width;
        level->bits = g_new0(uint64_t, ((size_t)1 << width) / 64);
        for (size_t total = 0; total < count; total++)
            level->bits[bit_of(level, totals[total]) / 64] |= UINT64_C(1)
                                                              << bit_of(level, totals[total]) % 64;
        if ((double)(count * value_count) > most)
            return;
        for (size_t choice = value_count; choice-- > 0;) {
            uint64_t negated = multiply(sieve, level->terms[choice], -1);
            for (size_t total = 0; total < count; total++)
                totals[choice * count + total] = add(sieve, totals[total], negated);
        }
        count *= value_count;
    }
}

SwtSieve *swt_sieve_new(SwtRules *rules, const SwtRule *rule, const guint *order, size_t depth)
{
    double combinations = swt_rule_combinations(rules, rule);
    if (rule->node->kind != SWT_NODE_EQUAL || rule->must_raise || rule->parameters->len < FEWEST_PARAMETERS ||
        combinations < FEWEST_COMBINATIONS)
        return NULL;
    const SwtNode *left = rule->node->children[0], *right = rule->node->children[1];
    uint64_t modulus = modulus_of(rules, left) ? modulus_of(rules, left) : modulus_of(rules, right);
    SwtSieve *sieve = g_new(SwtSieve, 1);
    *sieve = (SwtSieve){rules, order, depth, modulus, g_new0(Level, depth + 1)};
    if ((modulus && modulus < LEAST_MODULUS) || !add_node(sieve, left, 1) ||
        !add_node(sieve, right, multiply(sieve, 1, -1))) {
        swt_sieve_free(sieve);
        return NULL;
    }
    mark_totals(sieve, fmin(2 * sqrt(combinations), MOST_TOTALS));
    return sieve;
}

void swt_sieve_free(SwtSieve *sieve)
{
    for (size_t level = 0; level < sieve->depth; level++) {
        g_free(sieve->levels[level].terms);
        g_free(sieve->levels[level].bits);
    }
    g_free(sieve->levels);
    g_free(sieve);
}

bool swt_sieve_passes(SwtSieve *sieve, size_t level, SwtChoice choice)
{
    Level *own = &sieve->levels[level];
    uint64_t total = own[1].total = own->terms ? add(sieve, own->total, own->terms[choice]) : own->total;
    return !own->bits || (own->bits[bit_of(own, total) / 64] >> bit_of(own, total) % 64 & 1);
}
