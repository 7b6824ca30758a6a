#include "capture/layer/build.h"

#include "base/environment.h"
#include "capture/layer/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Options that the driver adds make another program of it. */
static void mix_in_environment(SwtBuild *build)
{
    char both[SWT_HASH_SIZE + sizeof build->environment];
    memcpy(mempcpy(both, build->hash, SWT_HASH_SIZE), &build->environment, sizeof build->environment);
    if (build->environment)
        swt_hash(both, sizeof both, build->hash);
}

SwtBuild *swt_build_new(SwtSource *source, SwtObstacle obstacle)
{
    SwtBuild *build = malloc(sizeof *build);
    if (build)
        *build = (SwtBuild){.references = 1, .obstacle = obstacle, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (build && !obstacle) {
        build->source = *source;
        swt_source_hash(source, build->hash);
        build->environment = swt_build_environment();
        mix_in_environment(build);
    } else if (source) {
        swt_source_clear(source);
    }
    return build;
}

SwtBuild *swt_build_retain(SwtBuild *build)
{
    if (build)
        build->references++;
    return build;
}

void swt_build_release(SwtBuild *build)
{
    if (!build || --build->references > 0)
        return;
    for (SwtRebuiltKernel *rebuilt = build->spares, *next; rebuilt; rebuilt = next) {
        next = rebuilt->next;
        swt_driver.clReleaseKernel(rebuilt->kernel);
        free(rebuilt);
    }
    for (SwtRoutine *routine = build->routines, *next; routine; routine = next) {
        next = routine->next;
        free(routine);
    }
    for (SwtVariant *variant = build->variants, *next; variant; variant = next) {
        next = variant->next;
        if (variant->program)
            swt_driver.clReleaseProgram(variant->program);
        free(variant);
    }
    swt_source_clear(&build->source);
    free(build);
}

/* A note is named by the binary's hash. It holds the build's hash and milliseconds on one line, then the
 * options, a NUL, and the text. */
void swt_build_remember(const SwtBuild *build, const void *binary, size_t bytes)
{
    char name[SWT_HASH_SIZE], *note;
    if (build->obstacle || !*swt_shared->binaries)
        return;
    swt_hash(binary, bytes, name);
    int length = asprintf(&note, "%s %lu\n%s%c%s", build->hash, (unsigned long)build->build_ms,
                          build->source.options, '\0', build->source.text);
    if (length < 0)
        return;
    swt_write_whole(swt_shared->binaries, name, note, length);
    free(note);
}

static SwtBuild *read_note(const char *note, size_t length)
{
    const char *options = strchr(note, '\n');
    if (!options || options < note + SWT_HASH_SIZE || strlen(note) == length)
        return NULL;
    SwtSource source = {.text = strdup(strchr(note, '\0') + 1), .options = strdup(options + 1)};
    SwtBuild *build =
        swt_build_new(&source, source.text && source.options ? SWT_OBSTACLE_NONE : SWT_OBSTACLE_MEMORY);
    if (build && strncmp(build->hash, note, SWT_HASH_SIZE - 1) == 0) {
        build->build_ms = (double)strtoul(note + SWT_HASH_SIZE, NULL, 10);
        return build;
    }
    swt_build_release(build);
    return NULL;
}

SwtBuild *swt_build_recall(const void *binary, size_t bytes)
{
    char name[SWT_HASH_SIZE], path[PATH_MAX + SWT_HASH_SIZE];
    swt_hash(binary, bytes, name);
    snprintf(path, sizeof path, "%s/%s", swt_shared->binaries, name);
    size_t length = 0;
    char *note = *swt_shared->binaries ? swt_read_whole(path, 2 * SWT_SOURCE_LIMIT, &length) : NULL;
    SwtBuild *build = note ? read_note(note, length) : NULL;
    free(note);
    return build ?: swt_build_new(NULL, SWT_OBSTACLE_BINARY);
}
