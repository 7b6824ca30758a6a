#include "base/expression/value.h"

#include "base/expression/operand.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 4000, MOST_DIGITS = 17 };

struct SwtArenaBlock {
    struct SwtArenaBlock *next;
    size_t used, size;
    _Alignas(SwtValue) char bytes[];
};

void swt_arena_clear(SwtArena *arena)
{
    while (arena->blocks) {
        struct SwtArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    arena->bytes = 0;
}

void *swt_arena_allocate(SwtArena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size += -size % _Alignof(SwtValue);
    struct SwtArenaBlock *block = arena->blocks;
    if (!block || block->size - block->used < size) {
        size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        *block = (struct SwtArenaBlock){.next = arena->blocks, .size = capacity};
        arena->blocks = block;
        arena->bytes += capacity;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

char *swt_arena_text(SwtArena *arena, const char *text, size_t length)
{
    char *copy = swt_arena_allocate(arena, length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

bool swt_value_copy(SwtValue value, SwtArena *arena, SwtValue *copy)
{
    *copy = value;
    if (value.kind == SWT_VALUE_TEXT) {
        copy->text = swt_arena_text(arena, value.text, strlen(value.text));
        return copy->text;
    }
    if (value.kind != SWT_VALUE_LIST)
        return true;
    SwtValue *items = swt_arena_allocate(arena, value.list.count * sizeof *items);
    copy->list.items = items;
    for (size_t item = 0; items && item < value.list.count; item++)
        if (!swt_value_copy(value.list.items[item], arena, &items[item]))
            return false;
    return items;
}

bool swt_value_equal(SwtValue left, SwtValue right)
{
    if (left.kind <= SWT_VALUE_REAL && right.kind <= SWT_VALUE_REAL)
        return swt_as_exact(swt_operand(&left)) == swt_as_exact(swt_operand(&right));
    if (left.kind != right.kind)
        return false;
    if (left.kind == SWT_VALUE_TEXT)
        return strcmp(left.text, right.text) == 0;
    if (left.list.count != right.list.count)
        return false;
    for (size_t item = 0; item < left.list.count; item++)
        if (!swt_value_equal(left.list.items[item], right.list.items[item]))
            return false;
    return true;
}

bool swt_value_truth(SwtValue value)
{
    switch (value.kind) {
    case SWT_VALUE_REAL:
        return value.real != 0;
    case SWT_VALUE_TEXT:
        return value.text[0];
    case SWT_VALUE_LIST:
        return value.list.count;
    default:
        return value.integer;
    }
}

double swt_value_number(SwtValue value)
{
    return value.kind <= SWT_VALUE_REAL ? swt_as_real(swt_operand(&value)) : NAN;
}

/* Writes the fewest digits that read back as `real`, and returns the decimal exponent of the first. The
 * locale's decimal point is written, read back and dropped. */
static int shortest_digits(double real, char digits[MOST_DIGITS + 1])
{
    char scientific[64];
    int binary_exponent = 0;
    bool is_power_of_two = frexp(real, &binary_exponent) == 0.5;
    /* A normal double keeps DBL_DIG digits, so a shorter form of it shows as trailing zeros. */
    for (int precision = isnormal(real) ? DBL_DIG - 1 : 0; precision < MOST_DIGITS; precision++) {
        snprintf(scientific, sizeof scientific, "%.*e", precision, real);
        if (precision == MOST_DIGITS - 1 || strtod(scientific, NULL) == real)
            break;
        /* More decimals read back as a power of two above it than below, so the next one up may do. */
        char *last = strchr(scientific, 'e') - 1;
        if (is_power_of_two && *last != '9') {
            ++*last;
            if (strtod(scientific, NULL) == real)
                break;
        }
    }
    const char *at = scientific;
    size_t length = 0;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            digits[length++] = *at;
    while (length > 1 && digits[length - 1] == '0')
        length--;
    digits[length] = '\0';
    return (int)strtol(at + 1, NULL, 10);
}

static const char *real_text(double real, char buffer[SWT_NUMBER_TEXT_SIZE])
{
    static const char zeros[] = "0000000000000000";
    char digits[MOST_DIGITS + 1] = "", text[96];
    const char *sign = signbit(real) && !isnan(real) ? "-" : "";
    int exponent = isfinite(real) ? shortest_digits(fabs(real), digits) : 0, length = (int)strlen(digits);
    if (!isfinite(real))
        snprintf(text, sizeof text, "%s%s", sign, isnan(real) ? "nan" : "inf");
    else if (exponent < -4 || exponent >= 16)
        snprintf(text, sizeof text, "%s%c%s%se%+03d", sign, digits[0], length > 1 ? "." : "", digits + 1,
                 exponent);
    else if (exponent < 0)
        snprintf(text, sizeof text, "%s0.%.*s%s", sign, -exponent - 1, zeros, digits);
    else if (length <= exponent + 1)
        snprintf(text, sizeof text, "%s%s%.*s.0", sign, digits, exponent + 1 - length, zeros);
    else
        snprintf(text, sizeof text, "%s%.*s.%s", sign, exponent + 1, digits, digits + exponent + 1);
    return memcpy(buffer, text, strlen(text) + 1);
}

const char *swt_value_text(SwtValue value, char buffer[SWT_NUMBER_TEXT_SIZE])
{
    if (value.kind == SWT_VALUE_TEXT)
        return value.text;
    if (value.kind == SWT_VALUE_REAL)
        return real_text(value.real, buffer);
    if (value.kind == SWT_VALUE_LIST)
        snprintf(buffer, SWT_NUMBER_TEXT_SIZE, "[...]");
    else
        snprintf(buffer, SWT_NUMBER_TEXT_SIZE, "%" PRId64, value.integer);
    return buffer;
}
