#include "kernels/apriori/notation.h"

#include <csv.h>

struct SwtNotation {
    GPtrArray *names; /* escaped, in order */
    uint16_t *places; /* of each item in `names` */
    GString *text;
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

static char *escape(const char *name)
{
    GString *text = g_string_new(NULL);
    for (; *name; name++) {
        if (strchr(",{}\\", *name))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *name);
    }
    return g_string_free(text, false);
}

SwtNotation *swt_notation_new(const GPtrArray *names)
{
    SwtNotation *notation = g_new(SwtNotation, 1);
    *notation = (SwtNotation){g_ptr_array_new_with_free_func(g_free), g_new(uint16_t, names->len),
                              g_string_new(NULL)};
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint16_t));
    for (uint16_t item = 0; order->len < names->len; item++)
        g_array_append_val(order, item);
    g_array_sort_with_data(order, compare_names, names->pdata);
    for (guint place = 0; place < order->len; place++) {
        uint16_t item = g_array_index(order, uint16_t, place);
        notation->places[item] = place;
        g_ptr_array_add(notation->names, escape(names->pdata[item]));
    }
    return notation;
}

void swt_notation_free(SwtNotation *notation)
{
    g_ptr_array_unref(notation->names);
    g_free(notation->places);
    g_string_free(notation->text, true);
    g_free(notation);
}

const char *swt_notation_itemset(SwtNotation *notation, const uint16_t *items, unsigned size,
                                 uint32_t positions)
{
    uint16_t places[SWT_ITEMSET_LEVELS];
    unsigned count = 0;
    for (unsigned position = 0; position < size; position++) {
        if (!(positions >> position & 1))
            continue;
        unsigned slot = count++;
        for (; slot > 0 && places[slot - 1] > notation->places[items[position]]; slot--)
            places[slot] = places[slot - 1];
        places[slot] = notation->places[items[position]];
    }
    GString *text = g_string_truncate(notation->text, 0);
    for (unsigned slot = 0; slot < count; slot++) {
        g_string_append_c(text, slot ? ',' : '{');
        g_string_append(text, notation->names->pdata[places[slot]]);
    }
    return g_string_append_c(text, '}')->str;
}

static void write_cell(const char *text, FILE *stream)
{
    if (strchr(text, '"'))
        csv_fwrite(stream, text, strlen(text));
    else /* several times quicker */
        fprintf(stream, "\"%s\"", text);
}

void swt_notation_write_itemsets(SwtNotation *notation, const SwtItemsets *itemsets, FILE *stream)
{
    fputs("itemset,size,support\n", stream);
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++) {
        const SwtItemsetLevel *level = &itemsets->levels[size];
        for (size_t index = 0; index < level->count; index++) {
            uint16_t items[SWT_ITEMSET_LEVELS];
            swt_itemsets_items(itemsets, size, &level->sets[index], items);
            write_cell(swt_notation_itemset(notation, items, size, UINT32_MAX), stream);
            fprintf(stream, ",%u,%u\n", size, level->sets[index].support);
        }
    }
}

void swt_notation_write_rule(SwtNotation *notation, const SwtRule *rule, FILE *stream)
{
    write_cell(swt_notation_itemset(notation, rule->items, rule->size, ~rule->consequent), stream);
    fputc(',', stream);
    write_cell(swt_notation_itemset(notation, rule->items, rule->size, rule->consequent), stream);
    fprintf(stream, ",%u,%.10g,%.10g\n", rule->support, rule->confidence, rule->lift);
}
