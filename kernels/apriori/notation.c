#include "kernels/apriori/notation.h"

#include "base/parallel.h"

enum { SLICE_ITEMSETS = 1 << 12, NUMBERS_BYTES = 64 };

struct SwtNotation {
    GPtrArray *names; /* GString: escaped, in order */
    uint16_t *places; /* of each item in `names` */
    bool is_csv;
};

static int compare_names(gconstpointer left_item, gconstpointer right_item, gpointer names)
{
    const char *left = ((char **)names)[*(const uint16_t *)left_item],
               *right = ((char **)names)[*(const uint16_t *)right_item];
    size_t left_digits = strspn(left, "0123456789"), right_digits = strspn(right, "0123456789");
    size_t first = left[left_digits] ? SIZE_MAX : left_digits,
           second = right[right_digits] ? SIZE_MAX : right_digits;
    return (first > second) - (first < second) ?: strcmp(left, right);
}

static GString *escape(const char *name, bool is_csv)
{
    GString *text = g_string_new(NULL);
    for (; *name; name++) {
        if (strchr(",{}\\", *name))
            g_string_append_c(text, '\\');
        if (*name == '"' && is_csv)
            g_string_append_c(text, '"');
        g_string_append_c(text, *name);
    }
    return text;
}

static void free_name(gpointer name)
{
    g_string_free(name, true);
}

SwtNotation *swt_notation_new(const GPtrArray *names, bool is_csv)
{
    SwtNotation *notation = g_new(SwtNotation, 1);
    *notation = (SwtNotation){g_ptr_array_new_with_free_func(free_name), g_new(uint16_t, names->len), is_csv};
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint16_t));
    for (uint16_t item = 0; order->len < names->len; item++)
        g_array_append_val(order, item);
    g_array_sort_with_data(order, compare_names, names->pdata);
    for (guint place = 0; place < order->len; place++) {
        uint16_t item = g_array_index(order, uint16_t, place);
        notation->places[item] = place;
        g_ptr_array_add(notation->names, escape(names->pdata[item], is_csv));
    }
    return notation;
}

void swt_notation_free(SwtNotation *notation)
{
    g_ptr_array_unref(notation->names);
    g_free(notation->places);
    g_free(notation);
}

void swt_notation_append(const SwtNotation *notation, const uint16_t *items, unsigned size,
                         uint32_t positions, GString *text)
{
    uint16_t places[SWT_ITEMSET_LEVELS];
    const GString *names[SWT_ITEMSET_LEVELS];
    size_t count = 0, length = notation->is_csv ? 3 : 1;
    for (positions &= (UINT64_C(1) << size) - 1; positions; positions &= positions - 1)
        places[count++] = notation->places[items[__builtin_ctz(positions)]];
    for (size_t index = 0; index < count; index++) {
        size_t rank = 0; /* found without branches, which no processor could foresee */
        for (size_t other = 0; other < count; other++)
            rank += places[other] < places[index];
        names[rank] = notation->names->pdata[places[index]];
        length += names[rank]->len + 1;
    }
    char *next = g_string_set_size(text, text->len + length)->str;
    next += text->len - length;
    if (notation->is_csv)
        next[0] = next[length - 1] = '"', next++;
    for (size_t index = 0; index < count; next += names[index++]->len) {
        *next++ = index ? ',' : '{';
        memcpy(next, names[index]->str, names[index]->len);
    }
    *next = '}';
}

typedef struct {
    const SwtNotation *notation;
    const SwtItemsets *itemsets;
    unsigned size;
} Level;

static void format_itemsets(SwtSlice slice, GString *text, void *data)
{
    const Level *level = data;
    char numbers[NUMBERS_BYTES];
    int length = 0;
    for (size_t index = slice.begin; index < slice.end; index++) {
        const SwtItemset *set = &level->itemsets->levels[level->size].sets[index];
        uint16_t items[SWT_ITEMSET_LEVELS];
        swt_itemsets_items(level->itemsets, level->size, set, items);
        swt_notation_append(level->notation, items, level->size, UINT32_MAX, text);
        if (index == slice.begin || set->support != set[-1].support)
            length = snprintf(numbers, sizeof numbers, ",%u,%u\n", level->size, set->support);
        g_string_append_len(text, numbers, length);
    }
}

void swt_notation_write_itemsets(const SwtNotation *notation, const SwtItemsets *itemsets, FILE *stream)
{
    fputs("itemset,size,support\n", stream);
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++)
        swt_parallel_write(stream, itemsets->levels[size].count, SLICE_ITEMSETS, format_itemsets,
                           &(Level){notation, itemsets, size});
}

void swt_notation_append_rule(const SwtNotation *notation, const SwtAssociationRule *rule, GString *text)
{
    swt_notation_append(notation, rule->items, rule->size, ~rule->consequent, text);
    g_string_append_c(text, ',');
    swt_notation_append(notation, rule->items, rule->size, rule->consequent, text);
    char numbers[NUMBERS_BYTES];
    g_string_append_len(
        text, numbers,
        snprintf(numbers, sizeof numbers, ",%u,%.10g,%.10g\n", rule->support, rule->confidence, rule->lift));
}
