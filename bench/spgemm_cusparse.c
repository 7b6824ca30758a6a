/* cuSPARSE as the peer. */
#include "bench/spgemm_peer.h"

#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <math.h>

#define CHECK(call) g_assert_cmpint(call, ==, 0)

typedef struct {
    void *memory;
    size_t bytes;
} Buffer;

typedef struct {
    Buffer offsets, columns, values;
    cusparseSpMatDescr_t descriptor;
} Matrix;

typedef struct {
    Matrix a, b, c;
    cusparseSpGEMMAlg_t algorithm;
    Buffer analysis, estimation, work;
    int64_t entries;
} Product;

static cusparseHandle_t handle;

const char *peer_start(void)
{
    static char name[32];
    int version;
    CHECK(cusparseCreate(&handle));
    CHECK(cusparseGetVersion(handle, &version));
    g_snprintf(name, sizeof name, "cuSPARSE %d.%d.%d", version / 1000, version / 100 % 10, version % 100);
    return name;
}

static void release(Buffer *buffer)
{
    CHECK(cudaFree(buffer->memory));
    *buffer = (Buffer){0};
}

/* Allocates only in the first run. */
static bool reserve(Buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->bytes)
        return true;
    release(buffer);
    if (cudaMalloc(&buffer->memory, bytes) == cudaSuccess)
        buffer->bytes = bytes;
    return cudaGetLastError() == cudaSuccess;
}

static Buffer upload_array(const void *source, size_t bytes)
{
    Buffer buffer = {0};
    g_assert_true(reserve(&buffer, bytes));
    CHECK(cudaMemcpy(buffer.memory, source, bytes, cudaMemcpyHostToDevice));
    return buffer;
}

static void describe(Matrix *matrix, int64_t rows, int64_t width, int64_t entries)
{
    CHECK(cusparseCreateCsr(&matrix->descriptor, rows, width, entries, matrix->offsets.memory,
                            entries ? matrix->columns.memory : NULL, entries ? matrix->values.memory : NULL,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
}

static Matrix upload(const SwtSparseMatrix *source)
{
    size_t entries = swt_matrix_entries(source);
    Matrix matrix = {upload_array(source->offsets, (source->rows + 1) * sizeof(int)),
                     upload_array(source->columns, entries * sizeof(int)),
                     upload_array(source->values, entries * sizeof(double)), NULL};
    describe(&matrix, source->rows, source->width, (int64_t)entries);
    return matrix;
}

static size_t matrix_bytes(const Matrix *matrix)
{
    return matrix->offsets.bytes + matrix->columns.bytes + matrix->values.bytes;
}

static void release_matrix(Matrix *matrix)
{
    release(&matrix->offsets);
    release(&matrix->columns);
    release(&matrix->values);
    if (matrix->descriptor)
        CHECK(cusparseDestroySpMat(matrix->descriptor));
}

/* The calls that NVIDIA's samples make. Any may refuse for lack of resources. */
static bool compute(Product *product, cusparseSpGEMMDescr_t state)
{
    const double one = 1, zero = 0;
    const float chunk_fraction = 0.2f;
    Matrix *c = &product->c;
    size_t analysis = 0, estimation = 0, work = 0;
    int64_t rows, width;
#define OPERATION                                                                                            \
    handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, product->a.descriptor, \
        product->b.descriptor, &zero, c->descriptor, CUDA_R_64F, product->algorithm, state
    if (cusparseSpGEMM_workEstimation(OPERATION, &analysis, NULL) || !reserve(&product->analysis, analysis) ||
        cusparseSpGEMM_workEstimation(OPERATION, &analysis, product->analysis.memory))
        return false;
    if (product->algorithm == CUSPARSE_SPGEMM_ALG1) {
        if (cusparseSpGEMM_compute(OPERATION, &work, NULL))
            return false;
    } else if (cusparseSpGEMM_estimateMemory(OPERATION, chunk_fraction, &estimation, NULL, NULL) ||
               !reserve(&product->estimation, estimation) ||
               cusparseSpGEMM_estimateMemory(OPERATION, chunk_fraction, &estimation,
                                             product->estimation.memory, &work)) {
        return false;
    }
    return reserve(&product->work, work) && !cusparseSpGEMM_compute(OPERATION, &work, product->work.memory) &&
           !cusparseSpMatGetSize(c->descriptor, &rows, &width, &product->entries) &&
           reserve(&c->columns, product->entries * sizeof(int)) &&
           reserve(&c->values, product->entries * sizeof(double)) &&
           !cusparseCsrSetPointers(c->descriptor, c->offsets.memory, c->columns.memory, c->values.memory) &&
           !cusparseSpGEMM_copy(OPERATION) && !cudaDeviceSynchronize();
}

static double multiply(void *data)
{
    Product *product = data;
    int64_t rows, inner, width, entries;
    CHECK(cusparseSpMatGetSize(product->a.descriptor, &rows, &inner, &entries));
    CHECK(cusparseSpMatGetSize(product->b.descriptor, &inner, &width, &entries));
    g_assert_true(reserve(&product->c.offsets, (rows + 1) * sizeof(int)));
    describe(&product->c, rows, width, 0);
    cusparseSpGEMMDescr_t state;
    CHECK(cusparseSpGEMM_createDescr(&state));
    double start_ms = now_ms(), ms = compute(product, state) ? now_ms() - start_ms : INFINITY;
    CHECK(cusparseSpGEMM_destroyDescr(state));
    CHECK(cusparseDestroySpMat(g_steal_pointer(&product->c.descriptor)));
    return ms;
}

static SwtSparseMatrix *download(const Matrix *matrix, uint32_t rows, uint32_t width, size_t entries)
{
    SwtSparseMatrix *result = swt_matrix_new(rows, width, entries);
    CHECK(cudaMemcpy(result->offsets, matrix->offsets.memory, (rows + 1) * sizeof(int),
                     cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(result->columns, matrix->columns.memory, entries * sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(
        cudaMemcpy(result->values, matrix->values.memory, entries * sizeof(double), cudaMemcpyDeviceToHost));
    return result;
}

PeerResult peer_multiply(const SwtSparseMatrix *a, const SwtSparseMatrix *b, bool wants_product)
{
    const cusparseSpGEMMAlg_t algorithms[] = {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2,
                                              CUSPARSE_SPGEMM_ALG3};
    Product product = {.a = upload(a)};
    product.b = a == b ? product.a : upload(b);
    size_t operand_bytes = matrix_bytes(&product.a) + (a == b ? 0 : matrix_bytes(&product.b));
    PeerResult result = {.ms = INFINITY, .algorithm = "none"};
    for (size_t index = 0; index < G_N_ELEMENTS(algorithms); index++) {
        product.algorithm = algorithms[index];
        double ms = median_ms(multiply, &product);
        if (ms < result.ms) {
            result.ms = ms;
            result.entries = product.entries;
            g_snprintf(result.algorithm, sizeof result.algorithm, "ALG%zu", index + 1);
            /* The buffer for the estimate can be freed before the others are needed. */
            result.peak_bytes = operand_bytes + product.analysis.bytes +
                                MAX(product.estimation.bytes, product.work.bytes + matrix_bytes(&product.c));
            if (wants_product && !result.product)
                result.product = download(&product.c, a->rows, b->width, product.entries);
        }
        release(&product.analysis);
        release(&product.estimation);
        release(&product.work);
    }
    if (a != b)
        release_matrix(&product.b);
    release_matrix(&product.a);
    release_matrix(&product.c);
    return result;
}
