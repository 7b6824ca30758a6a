/* Configurations as text and as keys. Device flags that are "" are left out of every text, and read as "". */
#pragma once

#include "base/json.h"
#include "problem/space/space.h"

/* How many choices a copy has room for: one a parameter, and at least one. */
size_t swt_config_width(const SwtSpace *space);

/* A copy; free it with g_free. */
SwtChoice *swt_config_copy(const SwtSpace *space, const SwtChoice *config);

/* Sets each device flag to its first value, which is no flag, unless a condition needs it. */
void swt_config_drop_flags(SwtSpace *space, SwtChoice *config);

/* Each other method at its own defaults: the valid configurations nearest to `start` in which one changed
 * choice makes another set of parameters active. The array frees them. */
GPtrArray *swt_config_methods(SwtSpace *space, const SwtChoice *start);

/* The choices as a key for g_bytes_hash and g_bytes_equal. */
GBytes *swt_config_bytes(const SwtSpace *space, const SwtChoice *config);

/* The stored form: a compact JSON object sorted by name, so it is the same whatever the value lists hold. */
char *swt_config_key(const SwtSpace *space, const SwtChoice *config);

/* Reads a key. Returns false when it lacks a parameter that has several values, or has a value that the space
 * lacks. A name that the space lacks is ignored unless `exact` is set; with `exact`, the key of the result
 * equals `key` but for inactive parameters. The result is settled, and need not be valid. */
bool swt_config_from_key(const SwtSpace *space, const char *key, bool exact, SwtChoice *config);

/* An object in the parameters' order, numbers as numbers. */
cJSON *swt_config_json(const SwtSpace *space, const SwtChoice *config);

/* An object with each parameter's list of values, in their order. */
cJSON *swt_space_json(const SwtSpace *space);

/* "A=1,B=2", as swt_config_parse reads it, without the inactive parameters. */
char *swt_config_text(const SwtSpace *space, const SwtChoice *config);

/* Sets the parameters that "A=1,B=2" names and leaves the others. Fails on an unknown name or value. */
bool swt_config_parse(const SwtSpace *space, const char *text, SwtChoice *config, GError **error);

/* A parameter's values for people, "1, 2, 4", shortened when there are many. */
char *swt_parameter_values_text(const SwtParameter *parameter);
