/* Reads JSON of any length one member at a time, as Python writes it: NaN and Infinity are numbers, and the
 * file may stop anywhere. The first failure sticks, and makes later calls return false or NULL. */
#pragma once

#include "base/error.h"
#include "db/key.h"

/* A value. Its members or items follow it in memory. */
typedef struct {
    SwtSlice name; /* in an object */
    SwtSlice value;
    size_t span; /* itself and all that it holds */
} SwtNode;

#define SWT_NODE_FOR_EACH(child, parent) \
    for (const SwtNode *(child) = (parent) + 1; (child) < (parent) + (parent)->span; (child) += (child)->span)

/* All of these take NULL for a value that is absent. */
bool swt_node_is_object(const SwtNode *node);
bool swt_node_is_array(const SwtNode *node);
bool swt_node_is_text(const SwtNode *node);
bool swt_node_is_finite(const SwtNode *node);
bool swt_node_equals(const SwtNode *node, const char *text);
const SwtNode *swt_node_member(const SwtNode *object, const char *name);

/* The value of a number, or of a text that holds one; else NAN. */
double swt_node_number(const SwtNode *node);

/* A scalar as plain text, to be freed; NULL when it is absent, null or empty. */
char *swt_node_text(const SwtNode *node);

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
const SwtNode *swt_stream_value(SwtStream *stream);

/* Fails unless only white space is left. */
void swt_stream_expect_end(SwtStream *stream);

/* Records "FILE: line N: ..." for the place of `node`, or the current one, and returns false. */
bool swt_stream_fail(SwtStream *stream, const SwtNode *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* If the failure is that the file ends too early, withdraws it. Returns whether that cut a member short. */
bool swt_stream_forgive_ending(SwtStream *stream);
