#include "kernels/logreg/labels.h"

#include "base/csv_text.h"

#include <math.h>

double swt_logreg_number(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

bool swt_logreg_label_is(const SwtLogregLabel *label, const char *name)
{
    return g_ascii_strcasecmp(label->text, name) == 0 || label->number == swt_logreg_number(name);
}

double swt_logreg_label_value(const SwtLogregLabel *label)
{
    return isnan(label->number) && swt_csv_truth(label->text) >= 0 ? swt_csv_truth(label->text)
                                                                   : label->number;
}

static bool classify_as_two(const GPtrArray *labels, const SwtCsv *csv, size_t column, GError **error)
{
    double negative = NAN;
    for (size_t index = 0; index < labels->len; index++) {
        SwtLogregLabel *label = labels->pdata[index];
        double value = swt_logreg_label_value(label);
        label->class_index = value == 1;
        if (fabs(value) != 1 && value != 0)
            return csv &&
                   swt_csv_fail_at(csv, label->line, column, error,
                                   "the label '%.40s' is not 0/1, -1/1, true/false or yes/no; name the "
                                   "label of class 1 with --positive",
                                   label->text);
        if (value != 1 && value == -1 - negative)
            return csv &&
                   swt_csv_fail_at(
                       csv, label->line, column, error,
                       "both -1 and 0 are among the labels; --positive 1 sets class 1 against all others");
        negative = value == 1 ? negative : value;
    }
    return true;
}

/* Numbers come first. */
static int compare_labels(const void *left_place, const void *right_place)
{
    const SwtLogregLabel *left = left_place, *right = right_place;
    if (isnan(left->number) && isnan(right->number))
        return g_ascii_strcasecmp(left->text, right->text);
    return isnan(right->number) || left->number < right->number ? -1 : left->number != right->number;
}

GStrv swt_logreg_name_classes(const GPtrArray *labels)
{
    if (classify_as_two(labels, NULL, 0, NULL))
        return NULL;
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(SwtLogregLabel));
    for (size_t index = 0; index < labels->len; index++)
        g_array_append_vals(sorted, labels->pdata[index], 1);
    g_array_sort(sorted, compare_labels);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const SwtLogregLabel *next = (SwtLogregLabel *)sorted->data, *end = next + sorted->len;
    while (next < end) {
        const SwtLogregLabel *first = next;
        size_t rows = 0;
        for (; next < end && compare_labels(first, next) == 0; next++)
            rows += next->rows;
        if (rows > 1)
            g_strv_builder_add(builder, first->text);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return g_strv_length(names) > 2 ? g_steal_pointer(&names) : NULL;
}

bool swt_logreg_classify(const GPtrArray *labels, GStrv names, const SwtCsv *csv, size_t column,
                         GError **error)
{
    if (!names)
        return classify_as_two(labels, csv, column, error);
    for (size_t index = 0; index < labels->len; index++) {
        SwtLogregLabel *label = labels->pdata[index];
        size_t place = 0;
        while (names[place] && !swt_logreg_label_is(label, names[place]))
            place++;
        if (!names[place])
            return swt_csv_fail_at(csv, label->line, column, error,
                                   "the label '%.40s' is no class: each needs two rows or more in training",
                                   label->text);
        if (place >= SWT_LOGREG_MAX_CLASSES)
            return swt_csv_fail_at(csv, label->line, column, error, "there are more than %d classes",
                                   SWT_LOGREG_MAX_CLASSES);
        label->class_index = place;
    }
    return true;
}
