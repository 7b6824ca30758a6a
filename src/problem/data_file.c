#include "problem/data_file.h"

#include "base/file.h"
#include "base/parallel.h"
#include "problem/number_writer.h"

#include <math.h>
#include <xxhash.h>

#define DECOMPRESSED_LIMIT (UINT64_C(16) << 30)
#define NPY_MAGIC "\x93NUMPY"

enum { COPIED_BYTES = 2 << 20 }; /* at a time, by each thread */

typedef struct {
    const char *path;
    const char *data;
    size_t bytes;
    const SwtScalarType *scalar; /* NULL for raw bytes */
    bool swapped;
} Array;

static GBytes *file_contents(const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".gz") || g_str_has_suffix(path, ".xz")) {
        size_t length = 0;
        char *data = swt_file_read_all(path, DECOMPRESSED_LIMIT, &length, error);
        return data ? g_bytes_new_take(data, length) : NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &cause);
    if (!mapped)
        g_set_error_literal(error, SWT_ERROR, SWT_ERROR_INPUT, cause->message);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static uint64_t hash_of(GBytes *contents)
{
    return XXH3_64bits(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

/* The first group of `pattern` in the header, or NULL. */
static char *header_field(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Reads a descr such as "<f4". A complex number counts as two reals. */
static bool read_descr(const char *descr, Array *array, double *scalars)
{
    char kind = descr[1];
    *scalars = kind == 'c' ? 2 : 1;
    array->swapped = descr[0] == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
    array->scalar = swt_scalar_type(kind == 'i'                  ? SWT_NUMBER_SIGNED
                                    : kind == 'u' || kind == 'b' ? SWT_NUMBER_UNSIGNED
                                                                 : SWT_NUMBER_REAL,
                                    g_ascii_strtoull(descr + 2, NULL, 10) / (size_t)*scalars);
    return array->scalar != NULL;
}

static bool read_npy_header(const char *header, SwtType type, Array *array, GError **error)
{
    g_autofree char *descr = header_field(header, "['\"]descr['\"]\\s*:\\s*['\"]([<>|=][biufc]\\d+)['\"]");
    g_autofree char *order = header_field(header, "['\"]fortran_order['\"]\\s*:\\s*(True|False)");
    g_autofree char *shape = header_field(header, "['\"]shape['\"]\\s*:\\s*\\(([\\d\\s,L]*)\\)");
    double scalars = 0, last = 0;
    if (!order || !shape)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the .npy header is damaged", array->path);
    if (!descr || !read_descr(descr, array, &scalars))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the array must hold plain numbers of at most 64 bits",
                        array->path);
    int long_axes = 0;
    for (char *c = shape; (c = strpbrk(c, "0123456789")) != NULL;) {
        last = (double)g_ascii_strtoull(c, &c, 10);
        scalars *= last;
        long_axes += last > 1;
    }
    if (long_axes > 1 && g_str_equal(order, "True"))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: the array is in Fortran order; save numpy.ascontiguousarray() of it",
                        array->path);
    if (long_axes > 1 && type.lanes != type.stored_lanes && last != (double)type.lanes)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the array's last axis must have 3 items", array->path);
    return scalars * (double)array->scalar->bytes == (double)array->bytes ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: the header promises %.0f numbers, but %zu bytes follow it",
                    array->path, scalars, array->bytes);
}

static bool is_named(const Array *array, const char *endings)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)(\\.gz|\\.xz)?$", endings);
    return g_regex_match_simple(pattern, array->path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Refuses a file whose name says that its bytes are not the numbers. */
static bool check_raw(const Array *array, SwtType type, GError **error)
{
    if (is_named(array, "npy|npz"))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: not an array written by numpy.save()", array->path);
    return type.scalar->bytes == 1 || !is_named(array, "csv|tsv|txt|json|mtx|mat|h5|hdf5|pt|pkl") ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "%s: only raw numbers and .npy are read; convert it with numpy.save(), or name it .bin "
                    "if it is raw",
                    array->path);
}

static bool read_array(GBytes *contents, SwtType type, Array *array, GError **error)
{
    array->data = g_bytes_get_data(contents, &array->bytes);
    if (array->bytes < 12 || memcmp(array->data, NPY_MAGIC, 6) != 0)
        return check_raw(array, type, error);
    const uint8_t *head = (const uint8_t *)array->data;
    size_t start = head[6] == 1 ? 10 : 12, length = 0;
    for (size_t i = start; i > 8; i--)
        length = length << 8 | head[i - 1];
    length = MIN(length, array->bytes - start);
    g_autofree char *header = g_strndup(array->data + start, length);
    array->data += start + length;
    array->bytes -= start + length;
    return read_npy_header(header, type, array, error);
}

static bool is_stored_as(const Array *array, SwtType type)
{
    return !array->scalar ||
           (array->scalar == type.scalar && !array->swapped && type.lanes == type.stored_lanes);
}

static bool load_numbers(const void *data, size_t first, size_t count, double *numbers)
{
    const Array *array = data;
    return !array->swapped &&
           swt_scalars_load(array->scalar, array->data + first * array->scalar->bytes, count, numbers);
}

static bool store_numbers(const void *data, size_t first, size_t count, const SwtScalarType *scalar,
                          char *lanes, GError **error)
{
    const Array *array = data;
    size_t size = array->scalar->bytes;
    for (size_t i = first; i < first + count; i++, lanes += scalar->bytes) {
        char item[sizeof(double)];
        for (size_t byte = 0; byte < size; byte++)
            item[byte] = array->data[i * size + (array->swapped ? size - 1 - byte : byte)];
        long double value = swt_scalar_load_exact(array->scalar, item);
        if (!swt_scalar_store(scalar, value, lanes) ||
            (scalar->kind != SWT_NUMBER_REAL && value != truncl(value)))
            return swt_fail(error, SWT_ERROR_INPUT, "%s: item %zu is %Lg, which does not fit the type %s",
                            array->path, i, value, scalar->name);
    }
    return true;
}

/* Only checks when `memory` is NULL. */
static bool convert(const Array *array, SwtType type, void *memory, GError **error)
{
    return swt_lanes_write(&(SwtLaneSource){load_numbers, store_numbers, array, false}, type,
                           array->bytes / array->scalar->bytes, memory, error);
}

typedef struct {
    const char *location;
    SwtType type;
} Question;

static GVariant *ask_size_and_hash(const char *path, const void *context, GError **error)
{
    const Question *question = context;
    SwtType type = question->type;
    g_autoptr(GBytes) contents = file_contents(question->location, error);
    Array array = {.path = path};
    if (!contents || !read_array(contents, type, &array, error))
        return NULL;
    size_t element = array.scalar ? array.scalar->bytes * type.lanes : swt_type_bytes(type);
    if (array.bytes == 0 || array.bytes % element != 0) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: %zu bytes of data are not one or more elements of %zu bytes", path, array.bytes,
                    element);
        return NULL;
    }
    if (!is_stored_as(&array, type) && !convert(&array, type, NULL, error))
        return NULL;
    return g_variant_new("(tt)", (guint64)(array.bytes / element * swt_type_bytes(type)), hash_of(contents));
}

bool swt_data_file_examine(SwtDataFile *file, SwtType type, SwtSnapshot *snapshot, GError **error)
{
    g_autofree char *topic = g_strdup_printf("%s %zu", type.scalar->name, type.lanes);
    file->location = swt_snapshot_data(snapshot, file->path, error);
    GVariant *answer = file->location ? swt_snapshot_ask(snapshot, topic, file->path, ask_size_and_hash,
                                                         &(Question){file->location, type}, error)
                                      : NULL;
    if (answer)
        g_variant_get(answer, "(tt)", &file->bytes, &file->hash);
    return answer;
}

GBytes *swt_data_file_view(const SwtDataFile *file, SwtType type)
{
    g_autoptr(GBytes) contents = file_contents(file->location, NULL);
    Array array = {.path = file->path};
    if (!contents || !read_array(contents, type, &array, NULL) || !is_stored_as(&array, type) ||
        hash_of(contents) != file->hash)
        return NULL;
    return g_bytes_new_from_bytes(contents, g_bytes_get_size(contents) - array.bytes, array.bytes);
}

typedef struct {
    char *to;
    const char *from;
} Copy;

static void copy_slice(SwtSlice slice, void *data)
{
    const Copy *copy = data;
    memcpy(copy->to + slice.begin, copy->from + slice.begin, slice.end - slice.begin);
}

bool swt_data_file_read(const SwtDataFile *file, SwtType type, void *memory, GError **error)
{
    g_autoptr(GBytes) contents = file_contents(file->location, error);
    if (!contents)
        return false;
    if (hash_of(contents) != file->hash)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: changed since the problem was loaded", file->path);
    Array array = {.path = file->path};
    if (!read_array(contents, type, &array, error))
        return false;
    if (!is_stored_as(&array, type))
        return convert(&array, type, memory, error);
    swt_parallel(file->bytes, COPIED_BYTES, copy_slice, &(Copy){memory, array.data});
    return true;
}
