/* Reads stored configurations without a space. A key is a compact JSON object of scalars, sorted by name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A piece of JSON text, inside a longer one. Texts keep their quotes and escapes. */
typedef struct {
    const char *text;
    size_t length;
} SwtSlice;

/* Reads the member at `cursor`, which starts as the key itself, and moves on. False at the end. */
bool swt_key_next(const char **cursor, SwtSlice *name, SwtSlice *value);

/* Appends a scalar as people write it: texts lose their quotes and escapes. */
void swt_slice_append_plain(GString *text, SwtSlice slice);

/* "A=1,B=2". */
char *swt_key_text(const char *key);

/* Whether the key has all the values of "A=1,B=2". Numbers match by value; an absent name has the value "".
 */
bool swt_key_matches(const char *key, const char *settings);
