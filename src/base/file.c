#include "base/file.h"

#include "base/array.h"

#include <errno.h>
#include <lzma.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 1 << 16,
    LEAST_MAPPED_BYTES = 1 << 19,
    XZ_MEMORY_LIMIT = 1 << 30,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

typedef struct {
    uint8_t *next;
    size_t left;
} Span;

struct SwtFile {
    char *path;
    FILE *stream;
    /* Moves what it can from `input` to `output`; false when the data is damaged. */
    bool (*decode)(SwtFile *file, Span *output);
    bool may_end; /* the data so far is whole */
    z_stream gzip;
    lzma_stream xz;
    Span input;
    uint8_t chunk[CHUNK_BYTES];
};

static void advance(Span *span, size_t count)
{
    span->next += count;
    span->left -= count;
}

static bool decode_plain(SwtFile *file, Span *output)
{
    size_t count = MIN(file->input.left, output->left);
    memcpy(output->next, file->input.next, count);
    advance(&file->input, count);
    advance(output, count);
    return true;
}

static bool decode_gzip(SwtFile *file, Span *output)
{
    if (file->may_end && file->input.left == 0)
        return true;
    z_stream *gzip = &file->gzip;
    gzip->next_in = file->input.next;
    gzip->avail_in = file->input.left;
    gzip->next_out = output->next;
    gzip->avail_out = MIN(output->left, G_MAXINT);
    int status = inflate(gzip, Z_NO_FLUSH);
    advance(&file->input, gzip->next_in - file->input.next);
    advance(output, gzip->next_out - output->next);
    file->may_end = status == Z_STREAM_END;
    return file->may_end ? inflateReset(gzip) == Z_OK : status == Z_OK; /* another member may follow */
}

static bool decode_xz(SwtFile *file, Span *output)
{
    if (file->may_end)
        return true;
    lzma_stream *xz = &file->xz;
    xz->next_in = file->input.next;
    xz->avail_in = file->input.left;
    xz->next_out = output->next;
    xz->avail_out = output->left;
    lzma_ret status = lzma_code(xz, file->input.left ? LZMA_RUN : LZMA_FINISH);
    advance(&file->input, xz->next_in - file->input.next);
    advance(output, xz->next_out - output->next);
    file->may_end = status == LZMA_STREAM_END;
    return file->may_end || status == LZMA_OK;
}

static bool refill(SwtFile *file, GError **error)
{
    file->input = (Span){file->chunk, fread(file->chunk, 1, sizeof file->chunk, file->stream)};
    return !ferror(file->stream) || swt_fail(error, SWT_ERROR_INPUT, "%s: %s", file->path, g_strerror(errno));
}

static bool starts_with(const SwtFile *file, const char *magic, size_t length)
{
    return file->input.left >= length && memcmp(file->input.next, magic, length) == 0;
}

static bool choose_decoder(SwtFile *file, GError **error)
{
    bool ready = true;
    if (starts_with(file, "\x1f\x8b\x08", 3)) {
        file->decode = decode_gzip;
        ready = inflateInit2(&file->gzip, GZIP_WINDOW_BITS) == Z_OK;
    } else if (starts_with(file, "\3757zXZ", 6)) {
        file->decode = decode_xz;
        ready = lzma_stream_decoder(&file->xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED) == LZMA_OK;
    } else {
        file->decode = decode_plain;
        file->may_end = true;
    }
    return ready || swt_fail(error, SWT_ERROR_MACHINE, "%s: out of memory", file->path);
}

bool swt_name_is_compressed(const char *path)
{
    return g_regex_match_simple("\\.(gz|xz)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

SwtFile *swt_file_open(const char *path, GError **error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(SwtFile) file = g_new0(SwtFile, 1);
    file->path = g_strdup(path);
    file->stream = stream;
    return refill(file, error) && choose_decoder(file, error) ? g_steal_pointer(&file) : NULL;
}

void swt_file_close(SwtFile *file)
{
    if (!file)
        return;
    inflateEnd(&file->gzip);
    lzma_end(&file->xz);
    fclose(file->stream);
    g_free(file->path);
    g_free(file);
}

gssize swt_file_read(SwtFile *file, void *buffer, size_t size, GError **error)
{
    Span output = {buffer, size};
    while (output.left > 0) {
        if (file->input.left == 0 && !refill(file, error))
            return -1;
        if (file->input.left == 0 && file->may_end)
            break;
        if (!file->decode(file, &output)) {
            g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: the compressed data is damaged or cut short",
                        file->path);
            return -1;
        }
    }
    return size - output.left;
}

static void *refuse_size(const SwtFile *file, size_t limit, GError **error)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: larger than the limit of %s", file->path, size);
    return NULL;
}

/* Of a plain file on disk; else 0. */
static size_t known_size(const SwtFile *file)
{
    struct stat status;
    return file->decode == decode_plain && fstat(fileno(file->stream), &status) == 0 &&
                   S_ISREG(status.st_mode)
               ? status.st_size
               : 0;
}

static char *read_rest(SwtFile *file, size_t limit, size_t *length, GError **error)
{
    if (known_size(file) > limit)
        return refuse_size(file, limit, error);
    g_autofree char *text = NULL;
    limit = MIN(limit, G_MAXSSIZE - 1);
    size_t used = 0;
    for (size_t capacity = MAX(known_size(file) + 1, CHUNK_BYTES); used <= limit; capacity *= 2) {
        capacity = MIN(capacity, limit + 1);
        char *larger = swt_resize_array(text, capacity, 1);
        if (!larger) {
            g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: out of memory", file->path);
            return NULL;
        }
        text = larger;
        gssize count = swt_file_read(file, text + used, capacity - used, error);
        if (count < 0)
            return NULL;
        used += count;
        if (used < capacity) {
            text[used] = '\0';
            *length = used;
            return g_steal_pointer(&text);
        }
    }
    return refuse_size(file, limit, error);
}

char *swt_file_read_all(const char *path, size_t limit, size_t *length, GError **error)
{
    g_autoptr(SwtFile) file = swt_file_open(path, error);
    return file ? read_rest(file, limit, length, error) : NULL;
}

static void unmap(void *data)
{
    Span *span = data;
    munmap(span->next, span->left);
    g_free(span);
}

/* The file lies over memory that is one byte longer. The NUL is written, since the file may be growing. */
static GBytes *map_file(const SwtFile *file, size_t size)
{
    uint8_t *start = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(start, size, unmap, g_memdup2(&(Span){start, size + 1}, sizeof(Span)));
    if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fileno(file->stream), 0) == MAP_FAILED ||
        mprotect(start + size - size % getpagesize(), 1, PROT_READ | PROT_WRITE) != 0)
        return NULL;
    start[size] = '\0';
    return g_steal_pointer(&bytes);
}

GBytes *swt_file_view(const char *path, size_t limit, GError **error)
{
    g_autoptr(SwtFile) file = swt_file_open(path, error);
    if (!file)
        return NULL;
    size_t size = known_size(file);
    GBytes *mapped = size >= LEAST_MAPPED_BYTES && size <= limit ? map_file(file, size) : NULL;
    if (mapped)
        return mapped;
    char *text = read_rest(file, limit, &size, error);
    return text ? g_bytes_new_take(text, size) : NULL;
}
