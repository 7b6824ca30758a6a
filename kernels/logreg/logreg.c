#include "kernels/logreg/logreg.h"

#include "base/parallel.h"
#include "kernels/logreg/minimise.h"
#include "kernels/logreg/softmax.h"
#include "kernels/logreg/space.h"
#include "kernels/queue.h"
#include "kernels/reals.h"

#include <math.h>

/* A launch ends after about this much work for each group, well before a display's watchdog would stop it. */
enum { VALUES_PER_LAUNCH = 1 << 27, VALUES_PER_STEP = 2048 };

enum { SLICE_BYTES = 1 << 19, SLICES_PER_THREAD = 4 };

/* The same as Steps in descend.cl. */
typedef struct {
    cl_uint row_count, batch_rows, batch_count, sweeping_iterations, fading_iterations, iteration, batch,
        count, first_row;
} Steps;

/* The data is in tiles of `tile_rows` rows and `stride` columns, column by column. */
typedef struct {
    size_t tile_rows, stride;
} Layout;

typedef struct {
    SwtHost *host;
    SwtLogregTraining training;
    size_t value_bytes;
    Layout layout;
    size_t columns, groups, group_size; /* of the present configuration */
    bool is_split, is_chained;
    cl_kernel stepping, update;
    cl_mem data, labels, exchange, records, counters;
    GArray *history; /* SwtLogregProgress */
    SwtLogregProgress *expected_history;
    double *expected_weights;
} State;

static size_t round_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit * unit;
}

static bool is_full_batch(const SwtLogregTraining *training)
{
    return training->batch_rows == training->rows;
}

static void *load(SwtHost *host, const char *const *inputs)
{
    State *state = g_new0(State, 1);
    state->history = g_array_new(false, false, sizeof(SwtLogregProgress));
    SwtLogregTraining *training = &state->training;
    if (!inputs[0] || inputs[1])
        host->fail(host, SWT_FAULT_INPUT, "logreg takes one CSV file as its input");
    else
        swt_logreg_training_load(training, host, inputs[0]);
    host->feature(host, "rows", training->rows);
    host->feature(host, "features", training->table.features);
    host->feature(host, "classes", training->table.classes);
    host->feature(host, "batch_rows", training->batch_rows);
    host->feature(host, "is_full_batch", is_full_batch(training));
    host->feature(host, "iterations", training->iterations);
    host->feature(host, "value_bytes", training->is_double ? sizeof(double) : sizeof(float));
    return state;
}

static void upload(SwtHost *host, void *data)
{
    State *state = data;
    const SwtLogregTraining *training = &state->training;
    state->value_bytes = swt_real_bytes(host, training->is_double);
    size_t count = round_up(training->rows, 16);
    g_autofree uint8_t *labels = memset(g_malloc(count), training->table.classes, count);
    for (size_t index = 0; index < training->rows; index++)
        labels[index] = training->table.labels[training->order[index]];
    state->labels = host->acquire(host, count);
    host->write(host, state->labels, 0, count, labels);
}

typedef struct {
    const State *state;
    Layout layout;
    size_t first_row;
    void *reals;
} Piece;

/* Rows beyond the last fill its tile, with zeros. */
static void arrange_rows(SwtSlice slice, void *data)
{
    enum { ROWS_AHEAD = 8, VALUES_IN_A_LINE = 8 }; /* shuffled rows come from all over the memory */
    const Piece piece = *(Piece *)data;
    const SwtLogregTraining *training = &piece.state->training;
    size_t features = training->table.features, value_bytes = piece.state->value_bytes;
    for (size_t row = slice.begin, index = piece.first_row + row; row < slice.end; row++, index++) {
        for (size_t column = 0; index + ROWS_AHEAD < training->rows && column < MIN(features, 64);
             column += VALUES_IN_A_LINE)
            __builtin_prefetch(training->table.values + training->order[index + ROWS_AHEAD] * features +
                               column);
        size_t lane = row % piece.layout.tile_rows, start = (row - lane) * piece.layout.stride + lane,
               column = 0;
        const double *values =
            index < training->rows ? training->table.values + training->order[index] * features : NULL;
        for (; values && column < features; column++)
            swt_real_put(piece.reals, value_bytes, start + column * piece.layout.tile_rows, values[column]);
        for (; column < piece.layout.stride; column++)
            swt_real_put(piece.reals, value_bytes, start + column * piece.layout.tile_rows,
                         column == features);
    }
}

/* Sends the rows in pieces, so that the host needs no second copy of them. */
static void arrange(SwtHost *host, State *state, Layout layout)
{
    size_t row_bytes = layout.stride * state->value_bytes,
           rows = round_up(state->training.rows, layout.tile_rows);
    size_t grain = round_up(SLICE_BYTES / row_bytes, layout.tile_rows),
           piece_rows = MIN(rows, grain * SLICES_PER_THREAD * swt_thread_count());
    host->release(host, state->data);
    state->data = host->acquire(host, rows * row_bytes);
    g_autofree void *reals = g_malloc(piece_rows * row_bytes);
    for (size_t first = 0; first < rows && !host->failed; first += piece_rows) {
        size_t count = MIN(piece_rows, rows - first);
        swt_parallel(count, grain, arrange_rows, &(Piece){state, layout, first, reals});
        host->write(host, state->data, first * row_bytes, count * row_bytes, reals);
    }
    state->layout = host->failed ? (Layout){0} : layout;
}

static size_t record_bytes(const State *state)
{
    return (state->training.minimises ? 2 : state->training.iterations + 1) * state->columns *
           state->value_bytes;
}

static size_t counter_bytes(const State *state)
{
    return (state->groups + 1) * SWT_LOGREG_COUNTER_PITCH * sizeof(cl_uint);
}

/* Every byte of the new buffer is 0xFF, which reads as NaN. */
static void renew(SwtHost *host, cl_mem *buffer, size_t bytes)
{
    host->release(host, *buffer);
    *buffer = host->acquire(host, bytes);
    host->fill(host, *buffer, 0, bytes, 0xFF);
}

static SwtRange range_of(const State *state, size_t groups)
{
    return (SwtRange){1, {groups * state->group_size}, {state->group_size}};
}

static size_t steps_per_launch(const State *state)
{
    if (state->groups > 1 && !state->is_chained)
        return 1;
    return 1 + VALUES_PER_LAUNCH /
                   (state->training.batch_rows * state->columns / state->groups + VALUES_PER_STEP);
}

static void launch_steps(SwtHost *host, const State *state, Steps steps, double rate)
{
    float single_rate = (float)rate;
    SwtKernelArgument real_rate = {state->value_bytes,
                                   state->training.is_double ? (const void *)&rate : &single_rate};
    if (state->is_chained)
        host->fill(host, state->counters, 0, counter_bytes(state), 0);
    if (state->is_split)
        host->launch(host, state->update,
                     range_of(state, 1 + (state->columns - 1) / SWT_LOGREG_UPDATE_COLUMNS),
                     SWT_ARGUMENTS(SWT_ARGUMENT(state->exchange), SWT_ARGUMENT(state->records),
                                   SWT_ARGUMENT(steps), real_rate));
    host->launch(host, state->stepping, range_of(state, state->groups),
                 SWT_ARGUMENTS(SWT_ARGUMENT(state->data), SWT_ARGUMENT(state->labels),
                               SWT_ARGUMENT(state->exchange), SWT_ARGUMENT(state->records),
                               SWT_ARGUMENT(state->counters), SWT_ARGUMENT(steps), real_rate));
}

/* Takes the second step of a descent whose first ended at `weights` and found no gradient. Several groups
 * leave their sums in the second half of `exchange`. A lone one applies them: at this rate, nothing else is
 * left in its model. Adds the sums of `rows` rows from `first` on, times `factor`. */
static void add_sums(const State *state, size_t first, size_t rows, double factor, const double *weights,
                     double *gradient, SwtLogregProgress *losses)
{
    const double rate = 0x1p70;
    SwtHost *host = state->host;
    size_t size = state->training.table.features + 1, columns = state->columns, bytes = state->value_bytes,
           half = (state->groups + 1) * columns;
    g_autofree void *reals = g_malloc0(half * bytes);
    for (size_t column = 0; column < size; column++)
        swt_real_put(reals, bytes, column, weights[column]);
    host->write(host, state->exchange, 0, half * bytes, reals);
    launch_steps(host, state,
                 (Steps){first + rows, rows, 1, .sweeping_iterations = 2, .iteration = 1, .count = 1,
                         .first_row = first},
                 rate);
    bool is_lone = state->groups == 1;
    host->read(host, state->exchange, is_lone ? 0 : (half + columns) * bytes, (half - columns) * bytes,
               reals);

    for (size_t start = 0; start < half - columns; start += columns) {
        for (size_t column = 0; column < size; column++)
            gradient[column] +=
                factor * swt_real_get(reals, bytes, start + column) * (is_lone ? rows / -rate : 1);
        losses->log_loss += factor * swt_real_get(reals, bytes, start + columns - 2);
        losses->mse += factor * swt_real_get(reals, bytes, start + columns - 1);
    }
}

static SwtLogregProgress device_sums(void *data, const double *weights, double *gradient)
{
    const State *state = data;
    const SwtLogregTraining *training = &state->training;
    if (training->table.classes > 2)
        return swt_logreg_softmax_sums(state->host, training, state->data, state->labels, weights, gradient);
    size_t rows = training->rows, split = training->is_weighted ? training->class_rows[0] : rows;
    SwtLogregProgress losses = {0};
    memset(gradient, 0, (training->table.features + 1) * sizeof *gradient);
    add_sums(state, 0, split, training->class_weights[0] / rows, weights, gradient, &losses);
    if (split < rows)
        add_sums(state, split, rows - split, training->class_weights[1] / rows, weights, gradient, &losses);
    return losses;
}

/* A full batch is scored by the sweep that follows it, so it takes one more. Several groups take a further
 * step, which settles the last sweep. A rehearsal launches each kernel once, on no rows. */
static void descend(SwtHost *host, const State *state, bool is_rehearsal)
{
    const SwtLogregTraining *training = &state->training;
    Steps steps = {
        .row_count = is_rehearsal ? 0 : training->rows,
        .batch_rows = training->batch_rows,
        .batch_count = (training->rows + training->batch_rows - 1) / training->batch_rows,
        .sweeping_iterations = training->iterations + is_full_batch(training),
        .fading_iterations = training->rate_fades ? training->iterations : 0,
    };
    size_t total = (size_t)steps.sweeping_iterations * steps.batch_count + (state->groups > 1);
    total = is_rehearsal ? 1 : total;
    for (size_t step = 0, launches = 0; step < total && !host->failed; step += steps.count) {
        steps.iteration = step / steps.batch_count;
        steps.batch = step % steps.batch_count;
        steps.count = MIN(steps_per_launch(state), total - step);
        launch_steps(host, state, steps, training->rate);
        swt_bound_queue(host, ++launches);
    }
    if (!is_full_batch(training))
        host->launch(host, host->kernel(host, "descent", "score"), range_of(state, training->iterations),
                     SWT_ARGUMENTS(SWT_ARGUMENT(state->data), SWT_ARGUMENT(state->labels),
                                   SWT_ARGUMENT(state->records), SWT_ARGUMENT(steps.row_count)));
}

static Layout wanted_layout(SwtHost *host, const SwtLogregTable *table)
{
    size_t tile_rows = host->integer(host, "device_is_processor") ? SWT_LOGREG_PROCESSOR_TILE_ROWS
                                                                  : SWT_LOGREG_GPU_TILE_ROWS;
    if (table->classes > 2)
        return (Layout){tile_rows, table->features + 1};
    return g_str_equal(host->text(host, "SCHEME"), "rows")
               ? (Layout){tile_rows, table->features}
               : (Layout){1, round_up(table->features + 1, host->integer(host, "VECTOR"))};
}

/* Drivers finish compiling at the first launch, so this makes one. */
static void reset(SwtHost *host, void *data)
{
    State *state = data;
    const SwtLogregTable *table = &state->training.table;
    Layout layout = wanted_layout(host, table);
    if (layout.tile_rows != state->layout.tile_rows || layout.stride != state->layout.stride)
        arrange(host, state, layout);
    state->host = host;
    g_array_set_size(state->history, 0);
    if (table->classes > 2) {
        g_autofree double *gradient = g_new(double, swt_logreg_weight_count(table));
        device_sums(state, state->training.model.weights, gradient);
        return;
    }
    state->columns = MAX(layout.stride, table->features + 1) + 2;
    state->groups = host->integer(host, "GROUPS");
    state->group_size = host->integer(host, "GROUP_SIZE");
    state->is_split = state->groups > 1 && g_str_equal(host->text(host, "LAUNCHES"), "split");
    state->is_chained = state->groups > 1 && g_str_equal(host->text(host, "LAUNCHES"), "chained");
    renew(host, &state->exchange, 2 * (state->groups + 1) * state->columns * state->value_bytes);
    renew(host, &state->counters, counter_bytes(state));
    renew(host, &state->records, record_bytes(state));
    state->stepping = host->kernel(host, "descent", "descend");
    state->update = state->is_split ? host->kernel(host, "descent", "update") : NULL;
    descend(host, state, true);
    host->fill(host, state->records, 0, record_bytes(state), 0xFF);
}

static void run(SwtHost *host, void *data)
{
    State *state = data;
    SwtLogregTraining *training = &state->training;
    if (training->minimises)
        training->has_converged =
            swt_logreg_minimise(training, device_sums, state, training->model.weights, state->history);
    else
        descend(host, state, false);
}

const SwtLogregTraining *swt_logreg_fetch(SwtHost *host, void *data, const SwtLogregProgress **history)
{
    State *state = data;
    SwtLogregTraining *training = &state->training;
    if (training->minimises)
        training->iterations = state->history->len;
    *history = (SwtLogregProgress *)g_array_set_size(state->history, training->iterations)->data;
    if (training->minimises)
        return training;
    g_autofree void *records = g_malloc(record_bytes(state));
    host->read(host, state->records, 0, record_bytes(state), records);
    for (size_t column = 0; column <= training->table.features; column++)
        training->model.weights[column] =
            swt_real_get(records, state->value_bytes, (training->iterations - 1) * state->columns + column);
    for (size_t iteration = 0; iteration < training->iterations; iteration++) {
        size_t sums = (iteration + 2) * state->columns - 2;
        g_array_index(state->history, SwtLogregProgress, iteration) =
            (SwtLogregProgress){swt_real_get(records, state->value_bytes, sums) / training->rows,
                                .mse = swt_real_get(records, state->value_bytes, sums + 1) / training->rows};
    }
    return training;
}

/* Keeps a NaN. */
static double worse(double error, double other)
{
    return isnan(error) || error > other ? error : other;
}

/* The host has confirmed the minimum, and would make up for wrong sums, so those are checked. */
static double error_of_sums(State *state)
{
    size_t size = swt_logreg_weight_count(&state->training.table);
    g_autofree double *weights = g_new(double, 3 * size);
    double *found = weights + size, *expected = found + size;
    for (size_t column = 0; column < size; column++)
        weights[column] = cos(column) / sqrt(size);
    SwtLogregProgress device = device_sums(state, weights, found),
                      host = swt_logreg_host_sums(&state->training, weights, expected);
    double error = worse(fabs(device.log_loss - host.log_loss), fabs(device.mse - host.mse));
    for (size_t column = 0; column < size; column++)
        error = worse(error, fabs(found[column] - expected[column]));
    return state->history->len ? error : NAN;
}

static double error_of_descent(SwtHost *host, State *state)
{
    const SwtLogregProgress *history = NULL;
    const SwtLogregTraining *training = swt_logreg_fetch(host, state, &history);
    size_t count = training->table.features + 1;
    if (!state->expected_weights) {
        state->expected_weights = g_new(double, count);
        state->expected_history = g_new(SwtLogregProgress, training->iterations);
        swt_logreg_reference(training, state->expected_weights, state->expected_history);
    }
    double error = 0, size = training->rate / 100; /* the scale where the weights stay near 0 */
    for (size_t column = 0; column < count; column++) {
        error = worse(error, fabs(training->model.weights[column] - state->expected_weights[column]));
        size = MAX(size, fabs(state->expected_weights[column]));
    }
    error /= size;
    for (size_t iteration = 0; iteration < training->iterations; iteration++) {
        SwtLogregProgress expected = state->expected_history[iteration];
        error =
            worse(error, fabs(history[iteration].log_loss - expected.log_loss) / MAX(expected.log_loss, 1));
        error = worse(error, fabs(history[iteration].mse - expected.mse));
    }
    return error;
}

static double verify(SwtHost *host, void *data)
{
    State *state = data;
    const SwtLogregTraining *training = &state->training;
    double error = training->minimises ? error_of_sums(state) : error_of_descent(host, state);
    if (!(error <= (training->is_double ? 1e-9 : 1e-3)))
        host->fail(host, SWT_FAULT_RESULT, "the weights or the losses differ from the reference by %.2g",
                   error);
    return error;
}

static void unload(void *data)
{
    State *state = data;
    swt_logreg_training_clear(&state->training);
    g_array_unref(state->history);
    g_free(state->expected_history);
    g_free(state->expected_weights);
    g_free(state);
}

const SwtWorkload swt_logreg_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "logreg",
    .settings = (const char *const[]){"label", "positive", "ignore", "missing", "iterations", "rate", "batch",
                                      "shuffle", "seed", "holdout", "precision", "l2", "class-weights", NULL},
    .parameters = swt_logreg_parameters,
    .conditions = swt_logreg_conditions,
    .programs = swt_logreg_programs,
    .load = load,
    .upload = upload,
    .reset = reset,
    .run = run,
    .verify = verify,
    .unload = unload,
};
