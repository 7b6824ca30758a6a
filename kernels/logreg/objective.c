#include "kernels/logreg/objective.h"

#include "kernels/setting.h"

#include <math.h>

#define MAX_CLASS_WEIGHT 1e6
#define MAX_L2 1e15
#define MAX_PENALTY 1e100 /* which holds a weight at 0, and overflows nothing */

/* The number of classes where there is no such class. */
static size_t class_named(const SwtLogregModel *model, char *name)
{
    SwtLogregLabel label = {name, .number = swt_logreg_number(name)};
    if (model->positive)
        return swt_logreg_label_is(&label, model->positive) ? 1
               : swt_logreg_label_is(&label, "others")      ? 0
                                                            : 2;
    if (!model->class_names) {
        double value = swt_logreg_label_value(&label);
        return value == 1 ? 1 : value == 0 || value == -1 ? 0 : 2;
    }
    size_t index = 0;
    while (index < model->classes && !swt_logreg_label_is(&label, model->class_names[index]))
        index++;
    return index;
}

static void read_listed_weights(SwtLogregTraining *training, SwtHost *host, const char *path,
                                const char *text)
{
    g_auto(GStrv) entries = g_strsplit(text, ",", -1);
    for (char **entry = entries; *entry; entry++) {
        char *colon = strrchr(*entry, ':');
        double weight = colon ? swt_logreg_number(g_strstrip(colon + 1)) : NAN;
        if (!colon || !(weight >= 1 / MAX_CLASS_WEIGHT && weight <= MAX_CLASS_WEIGHT)) {
            host->fail(
                host, SWT_FAULT_INPUT,
                "class-weights takes 'balanced', or labels with weights from %g to %g such as yes:5,no:1, "
                "not '%s'",
                1 / MAX_CLASS_WEIGHT, MAX_CLASS_WEIGHT, text);
            return;
        }
        *colon = '\0';
        size_t index = class_named(&training->model, g_strstrip(*entry));
        if (index == training->model.classes)
            host->fail(host, SWT_FAULT_INPUT, "%s: class-weights names '%s', which is no class%s", path,
                       *entry, training->model.positive ? "; take the positive label, or 'others'" : "");
        else
            training->class_weights[index] = weight;
    }
}

/* Returns the sum of the rows' weights as the user gave them. */
static double read_class_weights(SwtLogregTraining *training, SwtHost *host, const char *path)
{
    const char *text = host->setting(host, "class-weights");
    bool is_balanced = text && g_ascii_strcasecmp(text, "balanced") == 0;
    size_t classes = training->model.classes;
    double *weights = training->class_weights, total = 0;
    for (size_t index = 0; index < classes; index++)
        weights[index] = is_balanced ? (double)training->rows / (classes * training->class_rows[index]) : 1;
    if (text && !is_balanced)
        read_listed_weights(training, host, path, text);
    for (size_t index = 0; index < classes; index++) {
        total += weights[index] * training->class_rows[index];
        training->is_weighted |= weights[index] != weights[0];
    }
    for (size_t index = 0; index < classes; index++)
        weights[index] = training->is_weighted ? weights[index] * training->rows / total : 1;
    return total;
}

void swt_logreg_objective_load(SwtLogregTraining *training, SwtHost *host, const char *path)
{
    const SwtLogregModel *model = &training->model;
    double l2 = swt_setting_number(host, "l2", 0), total = read_class_weights(training, host, path);
    if (l2 < 0 || l2 > MAX_L2)
        host->fail(host, SWT_FAULT_INPUT, "l2 takes a number from 0 to %g, not %g", MAX_L2, l2);
    training->is_penalised = l2 > 0;
    training->penalties = g_new0(double, model->features);
    for (size_t feature = 0; feature < model->features; feature++) {
        double span = model->scales[feature].maximum - model->scales[feature].minimum;
        training->penalties[feature] = span > 0 ? fmin(l2 / total / span / span, MAX_PENALTY) : 0;
    }
    if (!training->minimises && (training->is_penalised || training->is_weighted))
        host->fail(host, SWT_FAULT_INPUT,
                   "l2 and class-weights need L-BFGS: leave out iterations, rate and batch");
    if (!training->minimises && model->classes > 2)
        host->fail(
            host, SWT_FAULT_INPUT,
            "%s: %zu classes need L-BFGS: leave out iterations, rate and batch, or set one class against "
            "the others with --positive",
            path, model->classes);
}

double swt_logreg_penalise(const SwtLogregTraining *training, const double *weights, double *gradient)
{
    size_t features = training->table.features;
    double sum = 0;
    for (size_t start = 0; start < swt_logreg_weight_count(&training->table); start += features + 1) {
        for (size_t feature = 0; feature < features; feature++) {
            double slope = training->penalties[feature] * weights[start + feature];
            gradient[start + feature] += slope;
            sum += slope * weights[start + feature] / 2;
        }
    }
    return sum;
}
