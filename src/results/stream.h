/* Cuts JSON of any length into members, for cJSON to parse one at a time. It takes what Python writes: NaN
 * and Infinity become texts, and the file may stop anywhere. The first failure sticks, and makes later calls
 * return false or NULL. */
#pragma once

#include "base/json.h"

/* These take an item of swt_json_parse_part, where a number is raw, or NULL for one that is absent. */
bool swt_item_equals(const cJSON *item, const char *text);
const cJSON *swt_item_member(const cJSON *object, const char *name);

/* The value of a number, or of a text that holds one; else NAN. */
double swt_item_number(const cJSON *item);

/* A scalar as plain text, to be freed; NULL when it is absent, null or empty. */
char *swt_item_text(const cJSON *item);

typedef struct SwtStream SwtStream;

SwtStream *swt_stream_open(const char *path, GError **error);

/* Frees the stream, and reports its failure, if any. */
bool swt_stream_close(SwtStream *stream, GError **error);

/* The next character that is no space; NUL at the end and after a failure. */
char swt_stream_peek(SwtStream *stream);

/* Steps into the next value, which must start with `bracket`. */
bool swt_stream_enter(SwtStream *stream, char bracket);

/* Moves to the next member, and sets `name`, or to the next item when that is NULL. At the end of the object
 * or array it steps out and returns false. */
bool swt_stream_next(SwtStream *stream, GString *name);

/* Reads the next value. It lasts until the next call on the stream. */
const cJSON *swt_stream_value(SwtStream *stream);

/* Fails unless only white space is left. */
void swt_stream_expect_end(SwtStream *stream);

/* Records "FILE: line N: ..." for the place of `item`, or the current one, and returns false. */
bool swt_stream_fail(SwtStream *stream, const cJSON *item, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* If the failure is that the file ends too early, withdraws it. Returns whether that cut a member short. */
bool swt_stream_forgive_ending(SwtStream *stream);
