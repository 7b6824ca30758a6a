#include "measure/cluster/file_transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

GBytes *swt_transfer_list(const char *const *paths)
{
    g_autoptr(GVariant) list = g_variant_ref_sink(g_variant_new_bytestring_array(paths, -1));
    return g_variant_get_data_as_bytes(list);
}

bool swt_transfer_send_piece(int socket, const char *const *paths, const SwtMessage *request, GError **error)
{
    SwtPieceRequest wanted;
    if (!swt_message_record(request, 0, &wanted, sizeof wanted) ||
        wanted.file >= g_strv_length((char **)paths))
        return swt_fail(error, SWT_ERROR_MACHINE, "a rank asks for a file that is not the problem's");
    g_autofree char *piece = g_malloc(SWT_PIECE_BYTES);
    FILE *file = fopen(paths[wanted.file], "rbe");
    bool is_there = file && fseeko(file, (off_t)wanted.offset, SEEK_SET) == 0;
    size_t size = is_there ? fread(piece, 1, SWT_PIECE_BYTES, file) : 0;
    int cause = is_there && !ferror(file) ? 0 : errno;
    if (file)
        fclose(file);
    if (cause)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: %s", paths[wanted.file], g_strerror(cause));
    swt_message_send(socket, SWT_AGENT_MESSAGE(SWT_ORDER_PIECE, {piece, size}));
    return true;
}

/* Sets errno on failure. */
static bool copy_pieces(int socket, size_t index, FILE *copy)
{
    for (SwtPieceRequest wanted = {index, 0};; wanted.offset += SWT_PIECE_BYTES) {
        g_auto(SwtMessage) answer = {0};
        if (!swt_message_send(socket, SWT_AGENT_MESSAGE(SWT_REPORT_WANTS_PIECE, SWT_PART(wanted))) ||
            !swt_message_receive(socket, &answer)) {
            errno = ECONNRESET;
            return false;
        }
        SwtPart piece = answer.parts[0];
        if (piece.size > 0 && fwrite(piece.data, piece.size, 1, copy) != 1)
            return false;
        if (piece.size < SWT_PIECE_BYTES)
            return true;
    }
}

static bool fetch_file(int socket, size_t index, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *copy = g_mkdir(folder, 0700) == 0 ? fopen(path, "wbe") : NULL;
    int cause = copy && copy_pieces(socket, index, copy) ? 0 : errno;
    if (copy && fclose(copy) != 0 && !cause)
        cause = errno;
    return !cause ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s: %s (XDG_CACHE_HOME moves it)", path, g_strerror(cause));
}

GHashTable *swt_transfer_fetch(int socket, SwtPart list, const char *folder, GError **error)
{
    g_autoptr(GVariant) variant = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING_ARRAY, list.data, list.size, false, NULL, NULL));
    g_autofree const char **paths = g_variant_get_bytestring_array(variant, NULL);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t index = 0; paths[index]; index++) {
        if (g_hash_table_contains(copies, paths[index]))
            continue;
        g_autofree char *name = g_path_get_basename(paths[index]);
        char *copy = g_strdup_printf("%s/%zu/%s", folder, index, name);
        g_hash_table_insert(copies, g_strdup(paths[index]), copy);
        if (!fetch_file(socket, index, copy, error))
            return NULL;
    }
    return g_steal_pointer(&copies);
}
