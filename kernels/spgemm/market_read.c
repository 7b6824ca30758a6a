#include "kernels/spgemm/market.h"

#include "base/array.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/parallel.h"

#include <math.h>
#include <stdatomic.h>

enum { PIECE_BYTES = 1 << 18, LEAST_ENTRY_BYTES = sizeof "1 1", QUOTED_BYTES = 60 };
#define NO_MEMORY "the matrix does not fit in memory"
#define MAX_FILE_BYTES ((size_t)64 << 30)

typedef struct {
    const char *path, *text, *size_line, *end;
    uint64_t rows, width, count;
    bool is_pattern;
    int mirror;
} Header;

/* Whole lines, which one thread reads. */
typedef struct {
    SwtLines lines;
    const char *bad_line, *complaint;
} Piece;

typedef struct {
    const Header *header;
    size_t count;
    Piece *pieces;
    SwtEntryList *lists;     /* by piece */
    SwtMatrixEntry *entries; /* which the lists share, in the order in which they were read */
    size_t room;
    atomic_size_t used;
} Body;

static bool fail_at(const Header *header, const char *line, const char *complaint, GError **error)
{
    size_t number = 1 + swt_lines_count(header->text, line);
    g_autofree char *start = g_strndup(line, MIN(swt_line_end(line) - line, QUOTED_BYTES));
    if (swt_line_end(line) < header->end && !*swt_line_end(line))
        complaint = "a zero byte is not text";
    else if (strstr(start, "\xc2\xa0"))
        complaint = "the line has a no-break space; write plain spaces";
    g_autofree char *quoted = g_strescape(start, "\t\"");
    return swt_fail(error, SWT_ERROR_INPUT, "%s: line %zu: %s: '%s'", header->path, number, complaint,
                    quoted);
}

static inline const char *skip_blanks(const char *place)
{
    while (*place == ' ' || *place == '\t')
        place++;
    return place;
}

static inline bool ends_word(char letter)
{
    return (unsigned char)letter <= ' ';
}

/* Moves past blank lines and comments, to the first word of a line, or to `end`. */
static inline const char *skip_to_data(const char *place, const char *end)
{
    for (; place < end; place++) {
        if (*place == '%')
            place = swt_line_end(place);
        if (*place != '\n' && *place != '\r' && *place != ' ' && *place != '\t')
            break;
    }
    return place;
}

static inline bool ends_line(const char *place)
{
    place = skip_blanks(place);
    return *place == '\n' || *place == '\r' || *place == '%' || *place == '\0';
}

static inline bool read_count(const char **place, uint64_t *count)
{
    const char *start = skip_blanks(*place);
    if (!g_ascii_isdigit(*start))
        return false;
    *count = g_ascii_strtoull(start, (char **)place, 10);
    return ends_word(**place);
}

/* Each returns a complaint, or NULL. */
static const char *read_value(const char **place, double *value)
{
    const char *start = skip_blanks(*place);
    for (*place = start; !ends_word(**place);)
        ++*place;
    if (*place == start)
        return "the value is missing";
    g_autofree char *word = g_strndup(start, *place - start);
    for (char *letter = word; (letter = strpbrk(letter, "dD"));) /* Fortran writes 1.0D+00 */
        *letter = 'e';
    char *end = NULL;
    *value = g_ascii_strtod(word, &end);
    if (*end || strpbrk(word, "xX"))
        return *end == ',' ? "the value has a comma; write decimals with a point"
                           : "the value is not a number";
    return isinf(*value) && !strpbrk(word, "iI") ? "the value is too large for a double" : NULL;
}

static inline const char *read_entry(const Header *header, const char **place, SwtMatrixEntry *entry)
{
    uint64_t row, column;
    if (!read_count(place, &row) || !read_count(place, &column))
        return "an entry starts with its row and column, as whole numbers separated by spaces";
    if (row == 0 || column == 0)
        return "rows and columns are numbered from 1";
    if (row > header->rows || column > header->width)
        return "the entry lies outside the size that the file declares";
    *entry = (SwtMatrixEntry){row - 1, column - 1, 1};
    const char *complaint = header->is_pattern ? NULL : read_value(place, &entry->value);
    if (complaint)
        return complaint;
    if (header->mirror < 0 && row == column && entry->value != 0)
        return "a skew-symmetric matrix has only zeros on its diagonal";
    if (ends_line(*place))
        return NULL;
    return header->is_pattern ? "a pattern file has no values"
                              : "there is more than a row, a column and a value";
}

static void read_piece(SwtSlice slice, void *data)
{
    Body *body = data;
    const Header header = *body->header;
    Piece *piece = &body->pieces[slice.index];
    g_autofree SwtMatrixEntry *entries = g_new(SwtMatrixEntry, PIECE_BYTES / LEAST_ENTRY_BYTES + 2);
    size_t count = 0;
    for (const char *place = piece->lines.start, *end = piece->lines.end;
         (place = skip_to_data(place, end)) < end; count++) {
        const char *line = place, *complaint = read_entry(&header, &place, &entries[count]);
        if (complaint) {
            *piece = (Piece){piece->lines, line, complaint};
            break;
        }
    }
    size_t first = atomic_fetch_add(&body->used, count);
    body->lists[slice.index].count = count;
    if (first + count <= body->room) /* else the file has more entries than it declares */
        body->lists[slice.index].entries = memcpy(body->entries + first, entries, count * sizeof *entries);
}

static bool read_banner(Header *header, GError **error)
{
    const char *line = header->text + strspn(header->text, " \t\r\n");
    g_autofree char *banner = g_ascii_strdown(line, MIN(swt_line_end(line) - line, 200));
    char object[20], format[20], field[20], symmetry[20];
    if (line[0] != '%' || sscanf(banner + strspn(banner, "% "), "matrixmarket %19s %19s %19s %19s", object,
                                 format, field, symmetry) != 4)
        return fail_at(header, line,
                       "a Matrix Market file starts like '%%MatrixMarket matrix coordinate real general'",
                       error);
    if (!g_str_equal(object, "matrix") || !g_str_equal(format, "coordinate"))
        return fail_at(header, line, "only sparse matrices are read: 'matrix coordinate'", error);
    if (!g_strv_contains((const char *[]){"real", "double", "integer", "unsigned-integer", "pattern", NULL},
                         field))
        return fail_at(header, line, "the field must be real, integer or pattern", error);
    header->is_pattern = g_str_equal(field, "pattern");
    if (g_str_equal(symmetry, "symmetric") || g_str_equal(symmetry, "hermitian"))
        header->mirror = 1;
    else if (g_str_equal(symmetry, "skew-symmetric"))
        header->mirror = -1;
    else if (!g_str_equal(symmetry, "general"))
        return fail_at(header, line, "the symmetry must be general, symmetric or skew-symmetric", error);
    return true;
}

static bool read_size(Header *header, GError **error)
{
    const char *line = header->size_line = skip_to_data(header->text, header->end), *place = line;
    if (!read_count(&place, &header->rows) || !read_count(&place, &header->width) ||
        !read_count(&place, &header->count) || !ends_line(place))
        return fail_at(header, line, "expected the numbers of rows, columns and entries, separated by spaces",
                       error);
    if (MAX(header->rows, header->width) > SWT_MATRIX_MAX_SIDE)
        return fail_at(header, line, "the limit is " G_STRINGIFY(SWT_MATRIX_MAX_SIDE) " rows or columns",
                       error);
    if (header->count > (uint64_t)SWT_MATRIX_MAX_ENTRIES / (header->mirror ? 2 : 1))
        return fail_at(header, line, "the limit is 2147483647 entries, mirrored ones included", error);
    if (header->mirror && header->rows != header->width)
        return fail_at(header, line, "a symmetric or skew-symmetric matrix must be square", error);
    return true;
}

static bool check_pieces(const Body *body, GError **error)
{
    const Header *header = body->header;
    size_t total = 0;
    for (size_t index = 0; index < body->count; total += body->lists[index++].count)
        if (body->pieces[index].complaint)
            return fail_at(header, body->pieces[index].bad_line, body->pieces[index].complaint, error);
    g_autofree char *complaint =
        g_strdup_printf("the file has %zu entries, but declares %zu%s", total, (size_t)header->count,
                        total < header->count ? "; is it cut short?" : "");
    return total == header->count || fail_at(header, header->size_line, complaint, error);
}

static const char *line_of_entry(const Header *header, size_t index)
{
    const char *line = header->size_line;
    for (size_t skipped = 0; skipped <= index; skipped++)
        line = skip_to_data(swt_line_end(line), header->end);
    return line;
}

static bool has_both_halves(const SwtEntryList *lists, size_t count)
{
    bool has_upper = false, has_lower = false;
    for (const SwtEntryList *list = lists; list < lists + count; list++) {
        for (size_t index = 0; index < list->count; index++) {
            has_upper |= list->entries[index].row < list->entries[index].column;
            has_lower |= list->entries[index].row > list->entries[index].column;
        }
    }
    return has_upper && has_lower;
}

/* Mirroring an entry whose mirror image is also listed would double it. */
static bool check_mirroring(const Header *header, const SwtEntryList *lists, size_t count, GError **error)
{
    if (!header->mirror || !has_both_halves(lists, count))
        return true;
    g_autoptr(SwtSparseMatrix) stored = swt_matrix_from_entries(header->rows, header->width, lists, count, 0);
    if (!stored)
        return fail_at(header, header->size_line, NO_MEMORY, error);
    for (size_t list = 0, before = 0; list < count; before += lists[list++].count) {
        for (size_t index = 0; index < lists[list].count; index++) {
            SwtMatrixEntry entry = lists[list].entries[index];
            if (entry.row < entry.column &&
                bsearch(&entry.row, stored->columns + stored->offsets[entry.column],
                        swt_matrix_row_length(stored, entry.column), sizeof entry.row, swt_compare_columns))
                return fail_at(
                    header, line_of_entry(header, before + index),
                    "a symmetric file lists only one of two mirrored entries; one with both is 'general'",
                    error);
        }
    }
    return true;
}

static SwtSparseMatrix *read_body(const Header *header, GError **error)
{
    g_autoptr(GArray) runs = swt_lines_cut(swt_next_line(header->size_line), header->end, PIECE_BYTES);
    g_autofree Piece *pieces = g_new0(Piece, runs->len);
    g_autofree SwtEntryList *lists = g_new0(SwtEntryList, runs->len);
    for (size_t index = 0; index < runs->len; index++)
        pieces[index].lines = g_array_index(runs, SwtLines, index);
    size_t room = MIN(header->count, (size_t)(header->end - header->text) / LEAST_ENTRY_BYTES);
    g_autofree SwtMatrixEntry *entries = swt_resize_array(NULL, room + 1, sizeof *entries);
    Body body = {header, runs->len, pieces, lists, entries, room, 0};
    if (entries)
        swt_parallel(body.count, 1, read_piece, &body);
    if (entries && (!check_pieces(&body, error) || !check_mirroring(header, lists, body.count, error)))
        return NULL;
    SwtSparseMatrix *matrix =
        entries ? swt_matrix_from_entries(header->rows, header->width, lists, body.count, header->mirror)
                : NULL;
    if (!matrix)
        fail_at(header, header->size_line, NO_MEMORY, error);
    return matrix;
}

SwtSparseMatrix *swt_market_read(const char *path, GError **error)
{
    g_autoptr(GBytes) file = swt_file_view(path, MAX_FILE_BYTES, error);
    if (!file)
        return NULL;
    size_t length = 0;
    const char *text = g_bytes_get_data(file, &length);
    Header header = {
        .path = path, .text = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3), .end = text + length};
    return read_banner(&header, error) && read_size(&header, error) ? read_body(&header, error) : NULL;
}
