/* SuiteSparse:GraphBLAS as the peer, on all cores. */
#include "bench/spgemm_peer.h"

#include <GraphBLAS.h>
#include <malloc.h>

#define CHECK(call) g_assert_cmpint(call, ==, GrB_SUCCESS)

typedef struct {
    GrB_Matrix a, b, c;
    GrB_Descriptor descriptor;
} Product;

const char *peer_start(void)
{
    /* Freed memory stays with the process, as in our pool. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    CHECK(GrB_init(GrB_NONBLOCKING));
    return "GraphBLAS " G_STRINGIFY(GxB_IMPLEMENTATION_MAJOR) "." G_STRINGIFY(GxB_IMPLEMENTATION_MINOR);
}

static GrB_Index *widen(const uint32_t *numbers, size_t count)
{
    GrB_Index *wide = g_new(GrB_Index, count + 1);
    for (size_t index = 0; index < count; index++)
        wide[index] = numbers[index];
    return wide;
}

static GrB_Matrix import(const SwtSparseMatrix *matrix)
{
    size_t entries = swt_matrix_entries(matrix);
    g_autofree GrB_Index *offsets = widen(matrix->offsets, matrix->rows + 1);
    g_autofree GrB_Index *columns = widen(matrix->columns, entries);
    GrB_Matrix result;
    CHECK(GrB_Matrix_import_FP64(&result, GrB_FP64, matrix->rows, matrix->width, offsets, columns,
                                 matrix->values, matrix->rows + 1, entries, entries, GrB_CSR_FORMAT));
    CHECK(GrB_Matrix_wait(result, GrB_MATERIALIZE));
    return result;
}

static double multiply(void *state)
{
    Product *product = state;
    CHECK(GrB_Matrix_clear(product->c));
    double start_ms = now_ms();
    CHECK(GrB_mxm(product->c, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, product->a, product->b,
                  product->descriptor));
    CHECK(GrB_Matrix_wait(product->c, GrB_MATERIALIZE));
    return now_ms() - start_ms;
}

static SwtSparseMatrix *export(GrB_Matrix matrix, uint32_t rows, uint32_t width, GrB_Index count)
{
    g_autofree GrB_Index *row_list = g_new(GrB_Index, count + 1), *columns = g_new(GrB_Index, count + 1);
    SwtSparseMatrix *result = swt_matrix_new(rows, width, count);
    CHECK(GrB_Matrix_extractTuples_FP64(row_list, columns, result->values, &count, matrix));
    for (size_t entry = 0; entry < count; entry++) {
        result->offsets[row_list[entry] + 1]++;
        result->columns[entry] = columns[entry];
    }
    for (uint32_t row = 0; row < rows; row++)
        result->offsets[row + 1] += result->offsets[row];
    return result;
}

PeerResult peer_multiply(const SwtSparseMatrix *a, const SwtSparseMatrix *b, bool wants_product)
{
    static const struct {
        const char *name;
        GrB_Desc_Value method;
    } algorithms[] = {{"default", GxB_DEFAULT}, {"Gustavson", GxB_AxB_GUSTAVSON}, {"hash", GxB_AxB_HASH}};
    Product product = {.a = import(a)};
    product.b = a == b ? product.a : import(b);
    CHECK(GrB_Matrix_new(&product.c, GrB_FP64, a->rows, b->width));
    CHECK(GrB_Descriptor_new(&product.descriptor));
    PeerResult result = {.ms = INFINITY};
    for (size_t index = 0; index < G_N_ELEMENTS(algorithms); index++) {
        CHECK(GxB_Desc_set(product.descriptor, GxB_AxB_METHOD, algorithms[index].method));
        double ms = median_ms(multiply, &product);
        if (ms < result.ms)
            g_strlcpy(result.algorithm, algorithms[index].name, sizeof result.algorithm);
        result.ms = MIN(result.ms, ms);
    }
    GrB_Index entries;
    CHECK(GrB_Matrix_nvals(&entries, product.c));
    result.entries = entries;
    result.product = wants_product ? export(product.c, a->rows, b->width, entries) : NULL;
    if (a != b)
        GrB_Matrix_free(&product.b);
    GrB_Matrix_free(&product.a);
    GrB_Matrix_free(&product.c);
    GrB_Descriptor_free(&product.descriptor);
    return result;
}
