#pragma once

#include <glib.h>

/* Expands one of `forms` at random: each '@' in it becomes another expression, down to `depth`, where it
 * becomes one of `leaves`. Both lists end with NULL. */
char *test_random_expression(GRand *random, const char *const *forms, const char *const *leaves, int depth);
