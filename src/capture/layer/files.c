#include "capture/layer/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

char *swt_read_whole(const char *path, size_t limit, size_t *length)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size > limit)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    *length = status.st_size;
    char *text = calloc(*length + 1, 1);
    bool is_read = text && fread(text, 1, *length, file) == *length;
    fclose(file);
    if (is_read)
        return text;
    free(text);
    return NULL;
}

static bool join_path(char path[PATH_MAX], const char *folder, const char *name, const char *ending)
{
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, name, ending) < PATH_MAX;
}

bool swt_write_whole(const char *folder, const char *name, const void *data, size_t bytes)
{
    char path[PATH_MAX], draft[PATH_MAX];
    struct rlimit limit; /* writing past it would end the application with SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur ||
        !join_path(path, folder, name, "") || !join_path(draft, folder, name, ".XXXXXX"))
        return false;
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    FILE *file = fdopen(descriptor, "w");
    bool is_written = file && fwrite(data, 1, bytes, file) == bytes;
    is_written &= (file ? fclose(file) : close(descriptor)) == 0;
    if (is_written && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

void swt_remove_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (join_path(path, folder, name, ""))
        unlink(path);
}
