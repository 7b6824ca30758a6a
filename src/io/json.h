/* cJSON with the checks and the precision that it lacks. */
#pragma once

#include "io/error.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* A number that prints with every digit that it needs; null when it is not finite. */
cJSON *swt_json_number(double number);
void swt_json_add_number(cJSON *object, const char *key, double number);

/* Adds `text` with invalid UTF-8 replaced; null for NULL. */
void swt_json_add_text(cJSON *object, const char *key, const char *text);

/* Appends an empty object to `array` and returns it. */
cJSON *swt_json_append_object(cJSON *array);

/* Prints one line to standard output. */
void swt_json_print(const cJSON *item);
