#include "base/expression/suggest.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_NAME = 128, LETTERS_PER_EDIT = 3, MOST_EDITS = 3 };

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same(char left, char right)
{
    return lower(left) == lower(right);
}

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, replacements and swaps of neighbours, keeping the last three rows of the table. */
static size_t edits(const char *word, size_t word_length, const char *name, size_t name_length)
{
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t column = 0; column <= name_length; column++)
        rows[0][column] = column;
    for (size_t row = 1; row <= word_length; row++) {
        size_t *current = rows[row % 3];
        const size_t *previous = rows[(row + 2) % 3], *earlier = rows[(row + 1) % 3];
        current[0] = row;
        for (size_t column = 1; column <= name_length; column++) {
            size_t cost = least(least(previous[column], current[column - 1]) + 1,
                                previous[column - 1] + !same(word[row - 1], name[column - 1]));
            if (row > 1 && column > 1 && same(word[row - 1], name[column - 2]) &&
                same(word[row - 2], name[column - 1]))
                cost = least(cost, earlier[column - 2] + 1);
            current[column] = cost;
        }
    }
    return rows[word_length % 3][name_length];
}

const char *swt_nearest_name(const char *word, const char *const *names, size_t count)
{
    size_t word_length = strlen(word), fewest = SIZE_MAX;
    const char *nearest = NULL;
    for (size_t index = 0; index < count && word_length <= LONGEST_NAME; index++) {
        size_t name_length = strlen(names[index]);
        if (name_length > LONGEST_NAME || name_length > word_length + MOST_EDITS ||
            word_length > name_length + MOST_EDITS)
            continue;
        size_t longer = word_length > name_length ? word_length : name_length;
        size_t distance = edits(word, word_length, names[index], name_length);
        if (distance < fewest && distance <= least(longer / LETTERS_PER_EDIT, MOST_EDITS)) {
            fewest = distance;
            nearest = names[index];
        }
    }
    return nearest;
}
