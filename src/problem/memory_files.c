#include "problem/memory_files.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* SwtMemoryFiles is a GHashTable of these, by their paths. */
typedef struct {
    int descriptor;
    char location[40];
} MemoryFile;

static void free_file(MemoryFile *file)
{
    close(file->descriptor);
    g_free(file);
}

SwtMemoryFiles *swt_memory_files_new(void)
{
    return (SwtMemoryFiles *)g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                   (GDestroyNotify)free_file);
}

SwtMemoryFiles *swt_memory_files_ref(SwtMemoryFiles *files)
{
    return (SwtMemoryFiles *)g_hash_table_ref((GHashTable *)files);
}

void swt_memory_files_unref(SwtMemoryFiles *files)
{
    g_hash_table_unref((GHashTable *)files);
}

bool swt_memory_files_add(SwtMemoryFiles *files, const char *name, const void *data, size_t size,
                          GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, SWT_MEMORY_FOLDER);
    if (swt_memory_files_locate(files, path))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: two files in memory have this name", name);
    if (g_str_has_suffix(name, ".gz") || g_str_has_suffix(name, ".xz"))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: a file in memory cannot be compressed", name);
    MemoryFile *file = g_new0(MemoryFile, 1);
    file->descriptor = memfd_create("swarmtune", MFD_CLOEXEC);
    ssize_t count = file->descriptor;
    for (size_t done = 0; count >= 0 && done < size; done += count)
        count = TEMP_FAILURE_RETRY(write(file->descriptor, (const char *)data + done, size - done));
    if (count < 0) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "%s: cannot share it with workers: %s", name,
                    g_strerror(errno));
        free_file(file);
        return false;
    }
    g_snprintf(file->location, sizeof file->location, "/proc/%d/fd/%d", getpid(), file->descriptor);
    return g_hash_table_insert((GHashTable *)files, g_steal_pointer(&path), file);
}

const char *swt_memory_files_locate(SwtMemoryFiles *files, const char *path)
{
    const MemoryFile *file = files ? g_hash_table_lookup((GHashTable *)files, path) : NULL;
    return file ? file->location : NULL;
}
