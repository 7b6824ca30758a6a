#include "tests/expr/random_expression.h"

#include <stdbool.h>

static const char *pick(GRand *random, const char *const *texts)
{
    return texts[g_rand_int_range(random, 0, (gint32)g_strv_length((char **)texts))];
}

char *test_random_expression(GRand *random, const char *const *forms, const char *const *leaves, int depth)
{
    if (depth <= 0)
        return g_strdup(pick(random, leaves));
    GString *text = g_string_new(NULL);
    for (const char *at = pick(random, forms); *at; at++) {
        g_autofree char *part =
            *at == '@' ? test_random_expression(random, forms, leaves, depth - g_rand_int_range(random, 1, 3))
                       : g_strndup(at, 1);
        g_string_append(text, part);
    }
    return g_string_free(text, false);
}
