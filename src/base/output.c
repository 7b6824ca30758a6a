#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static bool fail(const SwtOutput *output, SwtErrorCode code, GError **error)
{
    return swt_fail(error, code, "%s: %s", output->path, g_strerror(errno));
}

/* The draft has no name, so that nothing is left however the program ends. Some file systems, such as NFS,
 * cannot do that. */
static bool open_draft(SwtOutput *output, const GStatBuf *older)
{
    output->target = older ? realpath(output->path, NULL) : g_canonicalize_filename(output->path, NULL);
    if (!output->target || (older && access(output->target, W_OK) != 0))
        return false;
    g_autofree char *folder = g_path_get_dirname(output->target);
    mode_t mode = older ? older->st_mode & 0777 : 0666;
    output->draft = g_strdup_printf("%s/.swarmtune-%08x%08x", folder, g_random_int(), g_random_int());
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    output->is_unnamed = descriptor >= 0;
    if (!output->is_unnamed)
        descriptor = open(output->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    return output->stream;
}

static bool name_draft(const SwtOutput *output)
{
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", fileno(output->stream));
    return linkat(AT_FDCWD, unnamed, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW) == 0;
}

static bool is_same_file(const GStatBuf *left, const GStatBuf *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

bool swt_output_open(SwtOutput *output, const char *path, const char *const *inputs, GError **error)
{
    output->path = g_strdup(path);
    GStatBuf older, input;
    bool exists = g_stat(path, &older) == 0;
    if (exists && !S_ISREG(older.st_mode)) {
        output->stream = fopen(path, "we");
        return output->stream || fail(output, SWT_ERROR_INPUT, error);
    }
    for (; exists && *inputs; inputs++)
        if (g_stat(*inputs, &input) == 0 && is_same_file(&input, &older))
            return swt_fail(error, SWT_ERROR_INPUT, "%s: this command reads that file; write to another",
                            path);
    GStatBuf standard; /* /dev/stdout may lead to a file that the shell has opened for appending */
    if (exists && fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, &older)) {
        output->stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
        return output->stream || fail(output, SWT_ERROR_INPUT, error);
    }
    return open_draft(output, exists ? &older : NULL) || fail(output, SWT_ERROR_INPUT, error);
}

bool swt_output_commit(SwtOutput *output, GError **error)
{
    if (!output->stream)
        return true;
    bool has_failed =
        fflush(output->stream) != 0 || ferror(output->stream) || (output->is_unnamed && !name_draft(output));
    if (fclose(g_steal_pointer(&output->stream)) != 0 || has_failed ||
        (output->draft && g_rename(output->draft, output->target) != 0))
        return fail(output, SWT_ERROR_MACHINE, error);
    g_clear_pointer(&output->draft, g_free);
    return true;
}

void swt_output_clear(SwtOutput *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->draft)
        g_unlink(output->draft);
    g_free(output->path);
    g_free(output->target);
    g_free(output->draft);
}
