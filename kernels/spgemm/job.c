#include "kernels/spgemm/job.h"

#include "kernels/setting.h"
#include "kernels/spgemm/features.h"
#include "kernels/spgemm/market.h"

#include <math.h>

static void round_to_single(SwtHost *host, SwtSparseMatrix *matrix)
{
    for (uint32_t entry = 0; entry < swt_matrix_entries(matrix); entry++) {
        double value = matrix->values[entry];
        matrix->values[entry] = (float)value;
        if (isfinite(value) && !isfinite(matrix->values[entry]))
            host->fail(host, SWT_FAULT_INPUT, "the value %g, in column %u, is too large for single precision",
                       value, matrix->columns[entry] + 1);
    }
}

SwtSpgemm *swt_spgemm_new(SwtHost *host, SwtSparseMatrix *a, SwtSparseMatrix *b)
{
    SwtSpgemm *job = g_new(SwtSpgemm, 1);
    *job = (SwtSpgemm){a, b, !swt_setting_is_double(host, true),
                       .is_prepared = swt_setting_flag(host, "prepared", false)};
    if (job->is_single) {
        round_to_single(host, a);
        round_to_single(host, b);
    }
    host->feature(host, "double_precision", !job->is_single);
    host->feature(host, "prepared", job->is_prepared);
    swt_spgemm_declare_features(host, a, b);
    return job;
}

static SwtSparseMatrix *read_matrix(SwtHost *host, const char *path)
{
    g_autoptr(GError) error = NULL;
    SwtSparseMatrix *matrix = host->failed ? NULL : swt_market_read(path, &error);
    if (error)
        host->fail(host, SWT_FAULT_INPUT, "%s", error->message);
    return matrix;
}

void *swt_spgemm_load(SwtHost *host, const char *const *inputs)
{
    if (!inputs[0] || (inputs[1] && inputs[2])) {
        host->fail(host, SWT_FAULT_INPUT, "spgemm takes one or two Matrix Market files");
        return NULL;
    }
    bool transposes = swt_setting_flag(host, "transpose", false);
    g_autoptr(SwtSparseMatrix) a = read_matrix(host, inputs[0]);
    g_autoptr(SwtSparseMatrix) second = inputs[1] ? read_matrix(host, inputs[1]) : NULL;
    if (host->failed)
        return NULL;
    const SwtSparseMatrix *given = second ?: a;
    const char *name = inputs[1] ?: inputs[0];
    if (a->width != (transposes ? given->width : given->rows)) {
        bool other_way_fits = a->width == (transposes ? given->rows : given->width);
        host->fail(host, SWT_FAULT_INPUT, "%s has %u columns, but %s%s has %u rows%s", inputs[0], a->width,
                   transposes ? "the transpose of " : "", name, transposes ? given->width : given->rows,
                   !other_way_fits ? ""
                   : transposes    ? "; it fits untransposed"
                                   : "; it fits with --transpose");
        return NULL;
    }
    SwtSparseMatrix *b = transposes ? swt_matrix_transpose(given) : second ? g_steal_pointer(&second) : a;
    if (!b) {
        host->fail(host, SWT_FAULT_INPUT, "%s: the transpose does not fit in memory", name);
        return NULL;
    }
    SwtSpgemm *job = swt_spgemm_new(host, g_steal_pointer(&a), b);
    host->identify(host, "%d %d %d", transposes, job->is_single, job->is_prepared);
    return job;
}

void swt_spgemm_upload(SwtHost *host, void *state)
{
    SwtSpgemm *job = state;
    if (!job->is_single && !host->integer(host, "device_has_double"))
        host->fail(host, SWT_FAULT_INPUT, "the device has no double precision; set the precision to single");
    job->device_a = swt_device_matrix_upload(host, job->a);
    job->device_b = job->b == job->a ? job->device_a : swt_device_matrix_upload(host, job->b);
}

/* The next run gets the same buffers, and must not pass on what they hold. */
static void spoil(SwtHost *host, cl_mem buffer, size_t bytes)
{
    if (buffer)
        host->fill(host, buffer, 0, bytes, 0xff);
}

static bool prepares(SwtHost *host, const SwtSpgemm *job, const char *method)
{
    return job->is_prepared && g_str_equal(host->text(host, "method"), method);
}

void swt_spgemm_reset(SwtHost *host, void *state)
{
    SwtSpgemm *job = state;
    spoil(host, job->c.columns, job->c.entries * sizeof(cl_uint));
    spoil(host, job->c.values, job->c.entries * swt_spgemm_value_bytes(host));
    spoil(host, job->tiled_c.values, job->tiled_c.entries * swt_spgemm_value_bytes(host));
    swt_device_matrix_release(host, &job->c);
    swt_tiles_release(host, &job->tiled_c);
    swt_tiled_operands_release(host, &job->tiled_operands);
    swt_packed_rows_release(host, &job->packed_b);
    swt_interleaved_rows_release(host, &job->interleaved_b);
    if (prepares(host, job, "merge"))
        job->interleaved_b = swt_interleaved_rows(host, &job->device_b);
    if (prepares(host, job, "binned"))
        job->packed_b = swt_packed_rows(host, &job->device_b);
    if (prepares(host, job, "tiled"))
        job->tiled_operands = swt_tiled_operands(host, &job->device_a, &job->device_b);
}

void swt_spgemm_run(SwtHost *host, void *state)
{
    static const struct {
        const char *name;
        SwtDeviceMatrix (*multiply)(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);
    } methods[] = {
        {"binned", swt_spgemm_binned}, {"sorted", swt_spgemm_sorted}, {"merge", swt_spgemm_merge},
        {"dense", swt_spgemm_dense},   {"hashed", swt_spgemm_hashed}, {"tiled", swt_spgemm_tiled},
    };
    SwtSpgemm *job = state;
    size_t index = 0;
    while (index + 1 < G_N_ELEMENTS(methods) && !g_str_equal(host->text(host, "method"), methods[index].name))
        index++;
    if (prepares(host, job, "tiled"))
        job->tiled_c = swt_tiles_multiply(host, &job->tiled_operands);
    else if (prepares(host, job, "binned"))
        job->c = swt_spgemm_packed(host, &job->device_a, &job->device_b, job->packed_b);
    else if (prepares(host, job, "merge"))
        job->c = swt_spgemm_interleaved(host, &job->device_a, &job->device_b, job->interleaved_b);
    else
        job->c = methods[index].multiply(host, &job->device_a, &job->device_b);
}

uint32_t swt_spgemm_entries(const SwtSpgemm *job)
{
    return job->tiled_c.values ? job->tiled_c.entries : job->c.entries;
}

SwtSparseMatrix *swt_spgemm_download(SwtHost *host, SwtSpgemm *job)
{
    if (!job->c.offsets)
        job->c = swt_tiles_to_rows(host, &job->tiled_c);
    return swt_device_matrix_download(host, &job->c);
}

double swt_spgemm_verify(SwtHost *host, void *state)
{
    SwtSpgemm *job = state;
    if (!job->reference.product && !swt_reference_multiply(&job->reference, job->a, job->b)) {
        swt_reference_clear(&job->reference);
        host->fail(host, SWT_FAULT_INPUT, "the reference product does not fit in memory");
        return 0;
    }
    uint32_t entries = swt_spgemm_entries(job), expected = swt_matrix_entries(job->reference.product);
    if (entries != expected)
        host->fail(host, SWT_FAULT_RESULT, "the product has %u entries, not %u", entries, expected);
    g_autoptr(SwtSparseMatrix) c = host->failed ? NULL : swt_spgemm_download(host, job);
    double error = 0;
    g_autofree char *complaint =
        c ? swt_reference_compare(&job->reference, job->a, c, job->is_single, &error) : NULL;
    if (complaint)
        host->fail(host, SWT_FAULT_RESULT, "%s", complaint);
    return error;
}

void swt_spgemm_unload(void *state)
{
    SwtSpgemm *job = state;
    if (job->b != job->a)
        swt_matrix_free(job->b);
    swt_matrix_free(job->a);
    swt_reference_clear(&job->reference);
    g_free(job);
}
