#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static bool fail(const SwtOutput *output, SwtErrorCode code, GError **error)
{
    return swt_fail(error, code, "%s: %s", output->path, g_strerror(errno));
}

static bool open_draft(SwtOutput *output, const GStatBuf *older)
{
    output->target = older ? realpath(output->path, NULL) : g_canonicalize_filename(output->path, NULL);
    if (!output->target || (older && access(output->target, W_OK) != 0))
        return false;
    g_autofree char *draft = g_strconcat(output->target, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, older ? (int)(older->st_mode & 0777) : 0666);
    if (descriptor < 0)
        return false;
    output->draft = g_steal_pointer(&draft);
    output->stream = fdopen(descriptor, "w");
    return output->stream;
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
    bool has_failed = ferror(output->stream);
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
