#include "kernels/logreg/softmax.h"

#include "base/parallel.h"
#include "kernels/logreg/space.h"
#include "kernels/reals.h"

SwtLogregProgress swt_logreg_softmax_sums(SwtHost *host, const SwtLogregTraining *training, cl_mem data,
                                          cl_mem labels, const double *weights, double *gradient)
{
    size_t classes = training->table.classes, width = training->table.features + 1, size = classes * width,
           lines = classes + 2, bytes = swt_real_bytes(host, training->is_double);
    SwtLogregProgress losses = {0};
    memset(gradient, 0, size * sizeof *gradient);
    if (host->failed)
        return losses;
    size_t vector = host->integer(host, "VECTOR"), group_size = host->integer(host, "GROUP_SIZE");
    cl_uint slots = swt_slice_count(training->rows, vector);
    size_t chunks = swt_slice_count(slots, SWT_LOGREG_SOFTMAX_TURNS * group_size),
           count = chunks * width * lines;
    g_autofree void *reals = g_malloc_n(MAX(count, size + classes), bytes);
    for (size_t index = 0; index < size + classes; index++)
        swt_real_put(reals, bytes, index,
                     index < size ? weights[index] : training->class_weights[index - size]);
    cl_mem model = host->acquire(host, (size + classes) * bytes), sums = host->acquire(host, count * bytes),
           errors = host->acquire(host, lines * slots * vector * bytes);
    host->write(host, model, 0, (size + classes) * bytes, reals);
    host->launch(host, host->kernel(host, "softmax", "find_errors"), (SwtRange){1, {slots}, {group_size}},
                 SWT_ARGUMENTS(SWT_ARGUMENT(data), SWT_ARGUMENT(labels), SWT_ARGUMENT(model),
                               SWT_ARGUMENT(errors), SWT_ARGUMENT(slots)));
    host->launch(
        host, host->kernel(host, "softmax", "add_products"),
        (SwtRange){1, {chunks * width * group_size}, {group_size}},
        SWT_ARGUMENTS(SWT_ARGUMENT(data), SWT_ARGUMENT(errors), SWT_ARGUMENT(sums), SWT_ARGUMENT(slots)));
    host->read(host, sums, 0, count * bytes, reals);
    host->release(host, model);
    host->release(host, sums);
    host->release(host, errors);

    double share = 1.0 / training->rows;
    for (size_t chunk = 0, start = 0; chunk < chunks; chunk++) {
        for (size_t column = 0; column < width; column++, start += lines)
            for (size_t line = 0; line < classes; line++)
                gradient[line * width + column] += share * swt_real_get(reals, bytes, start + line);
        losses.log_loss += share * swt_real_get(reals, bytes, start - 2); /* times the bias's 1 */
        losses.mse += share * swt_real_get(reals, bytes, start - 1);
    }
    return losses;
}
