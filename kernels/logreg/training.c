#include "kernels/logreg/training.h"

#include "base/parallel.h"
#include "kernels/logreg/objective.h"
#include "kernels/setting.h"

#include <math.h>

enum { DEFAULT_ITERATIONS = 150, MAX_ITERATIONS = 1000000, MAX_RECORDED_WEIGHTS = 100000000 };
#define MAX_RATE 1e6

static double read_holdout(SwtHost *host)
{
    const char *text = host->setting(host, "holdout");
    double share = 0;
    if (text && (!swt_parse_share(text, &share) || share == 1))
        host->fail(host, SWT_FAULT_INPUT, "holdout takes a share of the rows such as 20%% or 0.2, not '%s'",
                   text);
    return share;
}

/* 0 where it is not set. */
static size_t read_batch(SwtHost *host)
{
    const char *text = host->setting(host, "batch");
    guint64 rows = text ? G_MAXUINT32 : 0;
    if (text && g_ascii_strcasecmp(text, "all") != 0 &&
        !g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT32, &rows, NULL))
        host->fail(host, SWT_FAULT_INPUT, "batch takes 'all' or a whole number of rows from 1, not '%s'",
                   text);
    return rows;
}

static void read_table(SwtLogregTraining *training, SwtHost *host, const char *path)
{
    SwtLogregColumns columns = {
        .label = host->setting(host, "label"),
        .positive = host->setting(host, "positive"),
        .ignored = host->setting(host, "ignore"),
        .missing = swt_setting_choice(host, "missing", SWT_MISSING_WORDS),
    };
    if (columns.label && !*columns.label)
        host->fail(host, SWT_FAULT_INPUT, "label takes the name of a column");
    g_autoptr(GError) error = NULL;
    if (!host->failed && !swt_logreg_table_read(&training->table, path, &columns, &error))
        host->fail(host, SWT_FAULT_INPUT, "%s", error->message);
    training->model.label = g_strdup(training->table.label);
    training->model.positive = g_strdup(columns.positive);
    training->model.classes = training->table.classes;
    training->model.class_names = g_strdupv(training->table.class_names);
}

/* Holds out the same share of each class, drawn at random, and leaves both parts in the file's order. */
static void split_rows(SwtLogregTraining *training, SwtHost *host, const char *path, double share,
                       GRand *random)
{
    const SwtLogregTable *table = &training->table;
    size_t left[SWT_LOGREG_MAX_CLASSES] = {0}, wanted[SWT_LOGREG_MAX_CLASSES] = {0};
    for (size_t row = 0; row < table->rows; row++)
        left[table->labels[row]]++;
    if (!left[0] || !left[1]) {
        host->fail(host, SWT_FAULT_INPUT,
                   "%s: column '%s' has %zu rows of class 0 and %zu of class 1, and training needs both%s",
                   path, training->model.label, left[0], left[1],
                   table->dropped_rows ? " among the rows without missing values" : "");
        return;
    }
    for (size_t label = 0; label < table->classes; label++) {
        wanted[label] = MIN((size_t)round(share * left[label]), left[label] - 1);
        training->class_rows[label] = left[label] - wanted[label];
        training->held_out_rows += wanted[label];
    }
    training->rows = table->rows - training->held_out_rows;
    if (share > 0 && training->held_out_rows == 0)
        host->fail(host, SWT_FAULT_INPUT, "%s: %zu rows are too few to hold out %g%%", path, table->rows,
                   100 * share);
    training->order = g_new0(uint32_t, table->rows);
    size_t kept = 0, held = training->rows;
    for (size_t row = 0; row < table->rows; row++) {
        uint8_t label = table->labels[row];
        bool is_held = wanted[label] && (size_t)g_rand_int_range(random, 0, left[label]) < wanted[label];
        training->order[is_held ? held++ : kept++] = row;
        wanted[label] -= is_held;
        left[label]--;
    }
}

/* Of a feature's values that are not missing. Its mean is their sum over the number of all rows. */
typedef struct {
    SwtLogregScale scale;
    size_t count;
} Extent;

static const Extent NO_EXTENT = {{INFINITY, -INFINITY, 0}, 0};

static inline void widen(Extent *extent, Extent other)
{
    extent->scale.minimum = MIN(extent->scale.minimum, other.scale.minimum);
    extent->scale.maximum = MAX(extent->scale.maximum, other.scale.maximum);
    extent->scale.mean += other.scale.mean;
    extent->count += other.count;
}

typedef struct {
    const SwtLogregTraining *training;
    Extent *extents; /* by slice, then by feature */
} Fitting;

static void measure_rows(SwtSlice slice, void *data)
{
    const Fitting *fitting = data;
    const SwtLogregTraining *training = fitting->training;
    size_t features = training->table.features;
    g_autofree Extent *extents = g_new(Extent, features); /* apart from the other threads' cache lines */
    for (size_t feature = 0; feature < features; feature++)
        extents[feature] = NO_EXTENT;
    double weight = 1.0 / training->rows;
    for (size_t index = slice.begin; index < slice.end; index++) {
        const double *value = training->table.values + training->order[index] * features;
        for (size_t feature = 0; feature < features; feature++, value++)
            if (!isnan(*value))
                widen(&extents[feature], (Extent){{*value, *value, *value * weight}, 1});
    }
    memcpy(fitting->extents + slice.index * features, extents, features * sizeof *extents);
}

static void fit_scales(SwtLogregTraining *training)
{
    size_t features = training->table.features, grain = MAX(swt_logreg_slice_rows(&training->table), 512),
           slices = swt_slice_count(training->rows, grain);
    g_autofree Extent *extents = g_new(Extent, slices * features);
    swt_parallel(training->rows, grain, measure_rows, &(Fitting){training, extents});
    training->model.scales = g_new0(SwtLogregScale, features);
    for (size_t feature = 0; feature < features; feature++) {
        Extent extent = NO_EXTENT;
        for (size_t slice = 0; slice < slices; slice++)
            widen(&extent, extents[slice * features + feature]);
        if (extent.count == 0)
            continue;
        extent.scale.mean *= (double)training->rows / extent.count;
        training->model.scales[feature] = extent.scale;
    }
}

static void shuffle(SwtLogregTraining *training, GRand *random)
{
    for (size_t last = training->rows - 1; last > 0; last--) {
        uint32_t *other = &training->order[g_rand_int_range(random, 0, last + 1)], row = *other;
        *other = training->order[last];
        training->order[last] = row;
    }
}

static void group_classes(SwtLogregTraining *training)
{
    g_autofree uint32_t *rows = g_memdup2(training->order, training->rows * sizeof *rows);
    size_t places[2] = {0, training->class_rows[0]};
    for (size_t index = 0; index < training->rows; index++)
        training->order[places[training->table.labels[rows[index]]]++] = rows[index];
}

/* A power of two that gives an iteration 128 to 256 steps. */
static size_t default_batch(size_t rows)
{
    return (size_t)1 << (g_bit_storage(MAX(rows / 128, 1)) - 1);
}

/* The loss curves by at most a quarter of the rows' mean squared length, so that 4 over that length never
 * overshoots. A small batch takes less, to keep its noise down. */
static double default_rate(const SwtLogregTraining *training)
{
    double sum = 0;
    size_t features = training->table.features;
    for (size_t index = 0; index < training->rows; index++) {
        const double *values = training->table.values + training->order[index] * features;
        for (size_t feature = 0; feature < features; feature++)
            sum += values[feature] * values[feature];
    }
    return MIN(sqrt(training->batch_rows), 4) / (1 + sum / training->rows);
}

/* The first row of class 1 tells which label that is. */
static void identify(const SwtLogregTraining *training, SwtHost *host, bool shuffles, guint32 seed)
{
    const SwtLogregTable *table = &training->table;
    g_autofree char *names = g_strjoinv("\n", table->names);
    g_autoptr(GString) objective = g_string_new(NULL);
    for (size_t label = 0; label < table->classes && (training->is_weighted || table->classes > 2); label++)
        g_string_append_printf(objective, "\n%a", training->class_weights[label]);
    for (size_t feature = 0; feature < table->features && training->is_penalised; feature++)
        g_string_append_printf(objective, " %a", training->penalties[feature]);
    const uint8_t *first_positive = memchr(table->labels, 1, table->rows);
    host->identify(host, "%zu %zu %zu %zu %a %d %d %d %u %td %s\n%s%s", training->rows,
                   training->held_out_rows, training->batch_rows, training->iterations, training->rate,
                   training->rate_fades, training->is_double, shuffles,
                   shuffles || training->held_out_rows ? seed : 0, first_positive - table->labels,
                   table->label ?: "", names, objective->str);
}

void swt_logreg_training_load(SwtLogregTraining *training, SwtHost *host, const char *path)
{
    size_t batch_rows = read_batch(host);
    training->minimises = !batch_rows && !host->setting(host, "iterations") && !host->setting(host, "rate");
    if (training->minimises)
        batch_rows = SIZE_MAX;
    else
        training->iterations = swt_setting_integer(host, "iterations", 1, MAX_ITERATIONS, DEFAULT_ITERATIONS);
    training->is_double = swt_setting_is_double(host, false);
    double rate = swt_setting_number(host, "rate", NAN), holdout = read_holdout(host);
    if (rate <= 0 || rate > MAX_RATE)
        host->fail(host, SWT_FAULT_INPUT, "rate takes a number above 0, up to %g, not %g", MAX_RATE, rate);
    bool shuffles = swt_setting_flag(host, "shuffle", true);
    guint32 seed = swt_setting_integer(host, "seed", 0, G_MAXUINT32, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    read_table(training, host, path);
    if (!host->failed)
        split_rows(training, host, path, holdout, random);
    size_t features = training->model.features = training->table.features;
    if (training->iterations * features > MAX_RECORDED_WEIGHTS)
        host->fail(host, SWT_FAULT_INPUT, "%s: %zu features allow at most %zu iterations", path, features,
                   MAX_RECORDED_WEIGHTS / features);
    if (host->failed)
        return;

    training->model.names = g_strdupv(training->table.names);
    training->model.weights = g_new0(double, swt_logreg_weight_count(&training->table));
    fit_scales(training);
    swt_logreg_objective_load(training, host, path);
    if (training->is_weighted && training->table.classes == 2)
        group_classes(training);
    swt_logreg_scale(&training->model, &training->table);
    training->batch_rows = MIN(batch_rows ?: default_batch(training->rows), training->rows);
    training->rate = training->minimises ? 0 : isnan(rate) ? default_rate(training) : rate;
    training->rate_fades = isnan(rate) && training->batch_rows < training->rows;
    shuffles &= training->batch_rows < training->rows;
    if (shuffles)
        shuffle(training, random);
    identify(training, host, shuffles, seed);
}

void swt_logreg_training_clear(SwtLogregTraining *training)
{
    swt_logreg_table_clear(&training->table);
    swt_logreg_model_clear(&training->model);
    g_free(training->order);
    g_free(training->penalties);
}
