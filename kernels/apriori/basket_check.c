/* Signs, in the baskets that were read, that some of their items are none. */
#include "kernels/apriori/basket_reader.h"

#define OR_LITERAL "; or give form as baskets if every cell is an item"

static const char *name_at(const SwtBaskets *baskets, size_t index)
{
    return baskets->names->pdata[baskets->items[index]];
}

/* Whether no item of the basket is in another. */
static bool stands_alone(const SwtBaskets *baskets, size_t basket)
{
    for (size_t index = baskets->starts[basket]; index < baskets->starts[basket + 1]; index++)
        if (baskets->supports[baskets->items[index]] > 1)
            return false;
    return true;
}

/* Files of baskets have no header, so one can only be suspected: items at the top that never come again, in a
 * file that is not all numbers and whose other baskets nearly all share an item. */
static bool check_heading(const SwtBasketReader *reader, GError **error)
{
    const SwtBaskets *baskets = &reader->baskets;
    size_t rows = 0, others = 0;
    while (rows < SWT_HEADING_ROWS && reader->first_lines[rows] && stands_alone(baskets, rows))
        rows++;
    bool has_word = false;
    for (guint item = 0; rows > 0 && item < baskets->names->len; item++) {
        const char *name = baskets->names->pdata[item];
        has_word |= name[strspn(name, "0123456789")] != '\0';
    }
    for (size_t basket = rows; has_word && basket < baskets->count; basket++)
        others += stands_alone(baskets, basket);
    if (!has_word || baskets->count - rows < (reader->is_table ? 3 : 5) || 100 * others > baskets->count)
        return true;
    size_t line = reader->first_lines[rows - 1];
    return swt_fail(error, SWT_ERROR_INPUT,
                    "line %zu looks like a heading, since none of its items comes again; give skip-lines "
                    "as %zu to leave it out or as 0 to keep it, or, where each row holds one item of a "
                    "basket, give basket-column and item-column",
                    line, line);
}

/* Items such as hashtags start with the same marks as comments, but not only the first of a line. */
static bool check_comments(const SwtBaskets *baskets, GError **error)
{
    const char *suspect = NULL;
    for (guint item = 0; item < baskets->names->len; item++) {
        const char *name = baskets->names->pdata[item], *mark = strstr(name, " # ");
        if (g_str_equal(name, "#") || (mark && g_ascii_isalpha(mark[3])))
            return swt_fail(error, SWT_ERROR_INPUT, "'%.60s' seems to start a comment; remove it" OR_LITERAL,
                            name);
        if (!suspect && (strchr("#%@", *name) || g_str_has_prefix(name, "//")))
            suspect = name;
    }
    for (size_t basket = 0; suspect && basket < baskets->count; basket++)
        for (size_t index = baskets->starts[basket] + 1; index < baskets->starts[basket + 1]; index++)
            if (*name_at(baskets, index) == *suspect)
                return true;
    return !suspect || swt_fail(error, SWT_ERROR_INPUT,
                                "'%.60s' seems to start a comment; remove its line" OR_LITERAL, suspect);
}

/* Cells that hold lists look like names with one of the `marks`. No basket has two of them. Nothing else in
 * their baskets comes again, unless all are rows of one table. */
static bool check_lists(const SwtBaskets *baskets, const char *marks, GError **error)
{
    g_autofree bool *is_marked = g_new(bool, baskets->names->len);
    size_t names = 0, lists = 0;
    const char *example = NULL;
    for (guint item = 0; item < baskets->names->len; item++) {
        is_marked[item] = strpbrk(baskets->names->pdata[item], marks);
        if (is_marked[item] && !names++)
            example = baskets->names->pdata[item];
    }
    bool is_alone = true, is_table = *marks != ' ';
    for (size_t basket = 0; names > 1 && basket < baskets->count && (is_alone || is_table); basket++) {
        const uint32_t *starts = baskets->starts + basket;
        size_t marked = 0, repeated = 0;
        for (size_t index = starts[0]; index < starts[1]; index++) {
            marked += is_marked[baskets->items[index]];
            repeated += !is_marked[baskets->items[index]] && baskets->supports[baskets->items[index]] > 1;
        }
        is_alone &= marked + repeated <= 1;
        is_table &= marked <= 1 && (basket < 2 || starts[1] - starts[0] == starts[0] - starts[-1]);
        lists += marked;
    }
    return names < 2 || !(is_alone || (is_table && 4 * lists >= baskets->count)) ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "'%.60s' seems a list of items in one cell; save each in a cell of its own" OR_LITERAL,
                    example);
}

bool swt_basket_check_items(const SwtBasketReader *reader, const SwtBasketFormat *format, GError **error)
{
    const SwtBaskets *baskets = &reader->baskets;
    bool has_lines = !format->item_column;
    return format->is_literal || (check_lists(baskets, ",;|", error) && check_lists(baskets, " ", error) &&
                                  (!has_lines || check_comments(baskets, error)) &&
                                  (!has_lines || format->skip_lines >= 0 || check_heading(reader, error)));
}
