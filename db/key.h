/* Reads stored configurations without a space. A key is a compact JSON object of scalars, sorted by name. */
#pragma once

#include "base/json.h"

/* As swt_json_parse_part makes it, so that numbers keep their spelling. NULL for what is no key. */
cJSON *swt_key_parse(const char *key);

/* "A=1,B=2". */
char *swt_key_text(const char *key);

/* Whether the key has all the values of "A=1,B=2". Numbers match by value; an absent name has the value "".
 */
bool swt_key_matches(const char *key, const char *settings);
