/* cJSON with the checks and the precision that it lacks. */
#pragma once

#include "base/error.h"

#include <cJSON.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Visits the items of an array or the members of an object, which may be NULL. */
#define SWT_JSON_FOR_EACH(item, parent) \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

/* Parses strict JSON in UTF-8, with or without a BOM, nested at most 1000 deep. Repeated keys, NUL characters
 * and numbers beyond a double's range are errors too. A message reads "NAME: line 3, column 7: cause". */
cJSON *swt_json_parse(const char *text, size_t length, const char *name, GError **error);

/* Parses a value that starts in `first_line` of a longer text, and keeps what an import must copy or locate:
 * a number is a raw item, with its spelling in `valuestring` and its value, which may be infinite, in
 * `valuedouble`; an item's `valueint` is an offset into `text` within its line. Keys may repeat. */
cJSON *swt_json_parse_part(const char *text, const char *name, size_t first_line, GError **error);

/* Parses a file, plain or compressed, of at most `limit` bytes of text. */
cJSON *swt_json_read_file(const char *path, size_t limit, GError **error);

/* Whether a parsed item is a number that was written without a fraction or an exponent. */
bool swt_json_is_integer(const cJSON *item);

/* A parsed number, without rounding an integer of up to 64 bits. */
long double swt_json_exact(const cJSON *item);

/* The exact value of a parsed number. False when it is no whole number, or does not fit. */
bool swt_json_integer(const cJSON *item, int64_t *value);
bool swt_json_unsigned(const cJSON *item, uint64_t *value);

/* A number that prints with every digit that it needs; null when it is not finite. */
cJSON *swt_json_number(double number);
void swt_json_add_number(cJSON *object, const char *key, double number);

/* Adds `text` with invalid UTF-8 replaced; null for NULL. */
void swt_json_add_text(cJSON *object, const char *key, const char *text);

/* Appends an empty object to `array` and returns it. */
cJSON *swt_json_append_object(cJSON *array);

/* Appends an item as JSON; or as people write it, where a text has no quotes or escapes. */
void swt_json_append(GString *text, const cJSON *item);
void swt_json_append_plain(GString *text, const cJSON *item);

/* Prints one line to standard output. */
void swt_json_print(const cJSON *item);
