/* Random kernels, whose races are found here by running every item. The analysis must miss none. */
#include "tests/features/support.h"

enum { ITEMS = 1024, KERNELS = 120, MAX_ROUNDS = 12 };

/* `first` is NULL for a leaf. Operands and results are of type uint. */
typedef struct Term {
    const char *name;
    guint32 number;
    struct Term *first, *second;
} Term;

typedef struct {
    Term *start, *guard, *stored, *loaded;
    guint32 rounds, step;
} Kernel;

static GPtrArray *terms;

static Term *term_new(const char *name, guint32 number, Term *first, Term *second)
{
    g_ptr_array_add(terms, g_memdup2(&(Term){name, number, first, second}, sizeof(Term)));
    return terms->pdata[terms->len - 1];
}

#define PICK(array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static Term *random_number(GRand *random)
{
    static const guint32 numbers[] = {1,  2,   3,   4,    5,    7,    8,   12,  16,       31,
                                      64, 255, 256, 1000, 1023, 1024, -1U, -4U, 1U << 22, 1U << 31};
    return term_new("number", PICK(numbers), NULL, NULL);
}

static Term *random_term(GRand *random, int depth, bool has_counter)
{
    static const char *const with_number[] = {"+", "-", "*", "*",  "*",        "/",       "%",
                                              "&", "|", "^", ">>", "quotient", "narrowed"};
    static const char *const with_term[] = {"+",   "+",      "+", "|",  "^",     "-",
                                            "min", "larger", "<", "<<", "unless"};
    if (depth == 0)
        return term_new(has_counter && g_rand_int_range(random, 0, 3) == 0 ? "k" : "i", 0, NULL, NULL);
    Term *first = random_term(random, depth - 1, has_counter);
    if (g_rand_boolean(random))
        return term_new(PICK(with_number), 0, first, random_number(random));
    return term_new(PICK(with_term), 0, first,
                    random_term(random, g_rand_int_range(random, 0, depth), has_counter));
}

/* Each is the same text in C and in OpenCL C. */
// clang-format off
#define OPERATIONS(X) \
    X("+", a + b) X("-", a - b) X("*", a * b) X("/", a / (b ? b : 1)) X("%", a % (b ? b : 1)) X("&", a & b) \
    X("|", a | b) X("^", a ^ b) X(">>", a >> b % 32) X("<<", a << b % 4) X("<", a < b) X("min", min(a, b)) \
    X("quotient", (int)a / (int)(b % 100 + 1)) X("narrowed", (short)(a * b)) \
    X("larger", (int)a > (int)b ? a : b) X("unless", b % 3 ? a : 0)
// clang-format on

static guint32 min(guint32 left, guint32 right)
{
    return MIN(left, right);
}

static guint32 value_of(const Term *term, guint32 item, guint32 counter)
{
    if (!term->first)
        return *term->name == 'i' ? item : *term->name == 'k' ? counter : term->number;
    guint32 a = value_of(term->first, item, counter), b = value_of(term->second, item, counter);
#define COMPUTE(text, expression)      \
    if (g_str_equal(term->name, text)) \
        return (guint32)(expression);
    OPERATIONS(COMPUTE)
    g_assert_not_reached();
}

static void append_term(GString *source, const Term *term)
{
    if (!term->first) {
        if (term->number)
            g_string_append_printf(source, "%uu", term->number);
        else
            g_string_append(source, term->name);
        return;
    }
    g_string_append_printf(source, "f%u(", g_str_hash(term->name));
    append_term(source, term->first);
    g_string_append(source, ", ");
    append_term(source, term->second);
    g_string_append_c(source, ')');
}

static Kernel random_kernel(GRand *random)
{
    Kernel kernel = {.rounds = g_rand_int_range(random, 1, MAX_ROUNDS),
                     .step = g_rand_int_range(random, 1, 4)};
    kernel.start = g_rand_boolean(random) ? random_number(random) : random_term(random, 1, false);
    kernel.guard = g_rand_boolean(random)
                       ? random_number(random)
                       : term_new("<", 0, random_term(random, 1, true), random_number(random));
    kernel.stored = random_term(random, g_rand_int_range(random, 1, 4), true);
    kernel.loaded =
        g_rand_boolean(random) ? kernel.stored : term_new("+", 0, kernel.stored, random_number(random));
    return kernel;
}

static void append_kernel(GString *source, const Kernel *kernel, int index)
{
    g_string_append_printf(source,
                           "kernel void k%d(global float *out) { uint i = get_global_id(0), start = ", index);
    append_term(source, kernel->start);
    g_string_append_printf(source, "; for (uint k = start; k < start + %u; k += %u) if (",
                           kernel->rounds * kernel->step, kernel->step);
    append_term(source, kernel->guard);
    g_string_append(source, ") out[");
    append_term(source, kernel->stored);
    g_string_append(source, "] = 1 + out[");
    append_term(source, kernel->loaded);
    g_string_append(source, "]; }\n");
}

static bool races(const Kernel *kernel)
{
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    for (int is_load = 0; is_load < 2; is_load++) {
        for (guint32 item = 0; item < ITEMS; item++) {
            guint32 start = value_of(kernel->start, item, 0);
            for (guint32 counter = start; counter < start + kernel->rounds * kernel->step;
                 counter += kernel->step) {
                if (!value_of(kernel->guard, item, counter))
                    continue;
                gpointer place =
                    GUINT_TO_POINTER(value_of(is_load ? kernel->loaded : kernel->stored, item, counter));
                guint32 writer = GPOINTER_TO_UINT(g_hash_table_lookup(writers, place));
                if (writer && writer != item + 1)
                    return true;
                if (!is_load)
                    g_hash_table_insert(writers, place, GUINT_TO_POINTER(item + 1));
            }
        }
    }
    return false;
}

/* With `-m thorough`, each run tries other kernels. */
static void test_random_kernels(void)
{
    if (!need_analyser())
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_thorough() ? g_test_rand_int() : 1);
    g_autoptr(GPtrArray) all_terms = terms = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) source = g_string_new(NULL);
#define DEFINE(text, expression)                                                                  \
    g_string_append_printf(source, "uint f%u(uint a, uint b) { return %s; }\n", g_str_hash(text), \
                           #expression);
    OPERATIONS(DEFINE)
    Kernel kernels[KERNELS];
    for (int index = 0; index < KERNELS; index++) {
        kernels[index] = random_kernel(random);
        append_kernel(source, &kernels[index], index);
    }
    const cJSON *answer = analyse(source->str, "");
    unsigned safe = 0, proven = 0;
    for (int index = 0; index < KERNELS; index++) {
        bool is_safe = !races(&kernels[index]), is_proven = !kernel_feature(answer, index, "may_race");
        if (is_proven && !is_safe)
            g_error("k%d races, in\n%s", index, source->str);
        safe += is_safe;
        proven += is_proven;
    }
    g_test_message("%u of %u safe kernels are proven", proven, safe);
    g_assert_cmpuint(safe, >, KERNELS / 10);
    g_assert_cmpuint(proven, >, safe * 2 / 3);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/races/random-kernels", test_random_kernels);
    return g_test_run();
}
