/* Python values as T1 expressions produce them. Uses libc only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SWT_VALUE_INTEGER,
    SWT_VALUE_BOOLEAN, /* held in `integer`, as 0 or 1 */
    SWT_VALUE_REAL,
    SWT_VALUE_TEXT,
    SWT_VALUE_LIST,
} SwtValueKind;

/* Texts and items are borrowed, usually from an arena or an expression. */
typedef struct SwtValue {
    SwtValueKind kind;
    union {
        int64_t integer;
        double real;
        const char *text;
        struct {
            const struct SwtValue *items;
            size_t count;
        } list;
    };
} SwtValue;

/* Memory for texts and lists that is released at once. A zeroed arena is empty and ready for use. */
typedef struct {
    struct SwtArenaBlock *blocks;
    size_t bytes; /* of all blocks */
} SwtArena;

void swt_arena_clear(SwtArena *arena);

/* Uninitialised memory, aligned for any value. NULL when memory runs out. */
void *swt_arena_allocate(SwtArena *arena, size_t size);

/* A terminated copy of `length` bytes. NULL when memory runs out. */
char *swt_arena_text(SwtArena *arena, const char *text, size_t length);

/* Copies `value`, with its texts and items, into `arena`. Fails only when memory runs out. */
bool swt_value_copy(SwtValue value, SwtArena *arena, SwtValue *copy);

/* Python's `==`, and Python's truth. */
bool swt_value_equal(SwtValue left, SwtValue right);
bool swt_value_truth(SwtValue value);

/* An integer, boolean or real as a double; NAN for anything else. */
double swt_value_number(SwtValue value);

#define SWT_NUMBER_TEXT_SIZE 32

/* A scalar as text, in any locale: reals as Python's repr, booleans as 1 and 0, texts as they are.
 * Returns `buffer` or the value's own text. */
const char *swt_value_text(SwtValue value, char buffer[SWT_NUMBER_TEXT_SIZE]);
