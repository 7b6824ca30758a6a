#include "kernels/spgemm/market.h"

#include "io/array.h"
#include "io/file.h"

#include <float.h>
#include <math.h>

enum { PIECE_BYTES = 1 << 18, MAX_PIECES = 16, QUOTED_BYTES = 60 };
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
    const Header *header;
    const char *start, *end;
    SwtMatrixEntry *entries;
    size_t count;
    const char *bad_line, *complaint;
} Piece;

static const char *line_end(const char *line)
{
    return line + strcspn(line, "\r\n");
}

static const char *next_line(const char *line)
{
    line = line_end(line);
    return line + (line[0] == '\r' && line[1] == '\n' ? 2 : line[0] != '\0');
}

static bool fail_at(const Header *header, const char *line, const char *complaint, GError **error)
{
    size_t number = 1;
    for (const char *place = header->text; place < line; place++)
        number += place[0] == '\n' || (place[0] == '\r' && place[1] != '\n');
    g_autofree char *start = g_strndup(line, MIN(line_end(line) - line, QUOTED_BYTES));
    if (strstr(start, "\xc2\xa0"))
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

static inline bool is_digit(char letter)
{
    return (unsigned)(letter - '0') < 10;
}

static inline bool ends_word(char letter)
{
    return (unsigned char)letter <= ' ';
}

/* Moves past blank lines and comments, to the first word of a line. */
static inline const char *skip_to_data(const char *place)
{
    for (;; place++) {
        if (*place == '%')
            place = line_end(place);
        if (*place != '\n' && *place != '\r' && *place != ' ' && *place != '\t')
            return place;
    }
}

static inline bool ends_line(const char *place)
{
    place = skip_blanks(place);
    return *place == '\n' || *place == '\r' || *place == '%' || *place == '\0';
}

static inline const char *add_digits(const char *place, uint64_t *number)
{
    uint64_t sum = *number;
    for (; is_digit(*place); place++)
        sum = 10 * sum + (*place - '0');
    *number = sum;
    return place;
}

static inline bool read_count(const char **place, uint64_t *count)
{
    const char *start = skip_blanks(*place);
    *count = 0;
    *place = add_digits(start, count);
    if (*place - start > 19)
        *count = UINT64_MAX;
    return *place > start && ends_word(**place);
}

/* digits * 10^exponent, where one operation on exact long doubles gives it, and rounding again is harmless.
 */
static inline bool scale_exactly(uint64_t digits, int64_t exponent, double *value)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
                                         1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
                                         1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (exponent == 0) {
        *value = (double)digits;
        return true;
    }
    if (LDBL_MANT_DIG < 64 || ABS(exponent) >= (int64_t)G_N_ELEMENTS(powers))
        return false;
    long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
    *value = (double)wide;
    long double opposite = wide + (wide - *value); /* a double only if `wide` is one, or lies midway */
    return wide == *value || opposite != (double)opposite;
}

/* The common forms of a number, several times faster than strtod. */
static inline bool read_plain_value(const char **place, double *value)
{
    const char *start = *place + (**place == '-' || **place == '+');
    uint64_t digits = 0, power = 0;
    const char *point = add_digits(start, &digits),
               *end = *point == '.' ? add_digits(point + 1, &digits) : point;
    int64_t decimals = end > point ? end - point - 1 : 0, length = point - start + decimals,
            exponent = -decimals;
    for (const char *zero = start; length > 19 && (*zero == '0' || *zero == '.'); zero++)
        length -= *zero == '0';
    if (*end == 'e' || *end == 'E') {
        const char *sign = end + 1, *first = sign + (*sign == '-' || *sign == '+');
        end = add_digits(first, &power);
        if (end == first || end - first > 4)
            return false;
        exponent += *sign == '-' ? -(int64_t)power : (int64_t)power;
    }
    if (length == 0 || length > 19 || !ends_word(*end) || !scale_exactly(digits, exponent, value))
        return false;
    *value = **place == '-' ? -*value : *value;
    *place = end;
    return true;
}

/* Each returns a complaint, or NULL. */
static const char *read_any_value(const char **place, double *value)
{
    size_t length = 0;
    while (!ends_word((*place)[length]))
        length++;
    g_autofree char *word = g_strndup(*place, length);
    *place += length;
    char *end = NULL;
    *value = g_ascii_strtod(g_strdelimit(word, "dD", 'e'), &end); /* Fortran writes 1.0D+00 */
    if (length == 0)
        return "the value is missing";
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
    if (!header->is_pattern) {
        *place = skip_blanks(*place);
        const char *complaint =
            read_plain_value(place, &entry->value) ? NULL : read_any_value(place, &entry->value);
        if (complaint)
            return complaint;
    }
    if (header->mirror < 0 && row == column && entry->value != 0)
        return "a skew-symmetric matrix has only zeros on its diagonal";
    if (ends_line(*place))
        return NULL;
    return header->is_pattern ? "a pattern file has no values"
                              : "there is more than a row, a column and a value";
}

static bool make_room(Piece *piece, size_t room)
{
    SwtMatrixEntry *entries = swt_resize_array(piece->entries, room, sizeof *entries);
    piece->entries = entries ?: piece->entries;
    return entries;
}

static gpointer read_piece(gpointer data)
{
    Piece piece = *(Piece *)data; /* apart from the other threads' cache lines */
    size_t room = 0;
    for (const char *place = piece.start; (place = skip_to_data(place)) < piece.end; piece.count++) {
        const char *line = place, *complaint = NO_MEMORY;
        if (piece.count < room || make_room(&piece, room += room + (piece.end - place) / 16 + 1))
            complaint = read_entry(piece.header, &place, &piece.entries[piece.count]);
        if (complaint) {
            piece.bad_line = line;
            piece.complaint = *line ? complaint : "a zero byte is not text";
            break;
        }
    }
    *(Piece *)data = piece;
    return NULL;
}

static bool read_banner(Header *header, GError **error)
{
    const char *line = header->text + strspn(header->text, " \t\r\n");
    g_autofree char *banner = g_ascii_strdown(line, MIN(line_end(line) - line, 200));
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
    const char *line = header->size_line = skip_to_data(header->text), *place = line;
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

static void read_pieces(const Header *header, Piece *pieces, size_t count)
{
    GThread *threads[MAX_PIECES];
    const char *start = next_line(header->size_line);
    for (size_t index = 0; index < count; start = pieces[index++].end) {
        const char *end = next_line(start + (header->end - start) / (count - index));
        pieces[index] = (Piece){.header = header, .start = start, .end = end};
        threads[index] = index ? g_thread_new("read", read_piece, &pieces[index]) : NULL;
    }
    read_piece(pieces);
    for (size_t index = 1; index < count; index++)
        g_thread_join(threads[index]);
}

static bool check_pieces(const Header *header, const Piece *pieces, size_t count, GError **error)
{
    size_t total = 0;
    for (const Piece *piece = pieces; piece < pieces + count; total += piece++->count)
        if (piece->complaint)
            return fail_at(header, piece->bad_line, piece->complaint, error);
    g_autofree char *complaint =
        g_strdup_printf("the file has %zu entries, but declares %zu%s", total, (size_t)header->count,
                        total < header->count ? "; is it cut short?" : "");
    return total == header->count || fail_at(header, header->size_line, complaint, error);
}

static const char *line_of_entry(const Header *header, size_t index)
{
    const char *line = header->size_line;
    for (size_t skipped = 0; skipped <= index; skipped++)
        line = skip_to_data(line_end(line));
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
    g_autoptr(SwtMatrix) stored = swt_matrix_from_entries(header->rows, header->width, lists, count, 0);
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

SwtMatrix *swt_market_read(const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(path, MAX_FILE_BYTES, &length, error);
    if (!text)
        return NULL;
    Header header = {
        .path = path, .text = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3), .end = text + length};
    if (!read_banner(&header, error) || !read_size(&header, error))
        return NULL;
    Piece pieces[MAX_PIECES];
    size_t threads = g_get_num_processors(),
           count = MIN(length / PIECE_BYTES, MIN(threads, MAX_PIECES) - 1) + 1;
    read_pieces(&header, pieces, count);
    SwtEntryList lists[MAX_PIECES];
    for (size_t index = 0; index < count; index++)
        lists[index] = (SwtEntryList){pieces[index].entries, pieces[index].count};
    SwtMatrix *matrix = NULL;
    if (check_pieces(&header, pieces, count, error) && check_mirroring(&header, lists, count, error)) {
        matrix = swt_matrix_from_entries(header.rows, header.width, lists, count, header.mirror);
        if (!matrix)
            fail_at(&header, header.size_line, NO_MEMORY, error);
    }
    for (size_t index = 0; index < count; index++)
        g_free(lists[index].entries);
    return matrix;
}
