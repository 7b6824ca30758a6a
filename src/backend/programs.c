#include "backend/programs.h"

#include "backend/log.h"
#include "base/cache.h"
#include "base/hash.h"

#include <glib/gstdio.h>
#include <utime.h>

enum { PROGRAMS_IN_MEMORY = 40, MAX_LOG_CHARACTERS = 16384, MAX_COMPLAINT_CHARACTERS = 300 };

typedef struct {
    char *key;
    void *program;
    bool is_unsaved;
} Entry;

struct SwtPrograms {
    const SwtDevice *device;
    char *folder;
    bool is_lasting;
    GQueue entries; /* the latest used first */
};

SwtPrograms *swt_programs_new(const SwtDevice *device, const char *folder)
{
    SwtPrograms *programs = g_new0(SwtPrograms, 1);
    programs->device = device;
    programs->folder = g_strdup(folder);
    return programs;
}

SwtPrograms *swt_programs_new_lasting(const SwtDevice *device)
{
    SwtPrograms *programs = swt_programs_new(device, NULL);
    const SwtDeviceInfo *info = &device->info;
    g_autofree char *identity =
        g_strjoin("\n", info->name, info->platform, info->driver, info->environment, NULL);
    g_autofree char *key = g_strdup(swt_hash_text(identity).text);
    programs->folder = swt_cache_path("programs", key);
    programs->is_lasting = true;
    return programs;
}

/* The files are sealed, since drivers can crash on a damaged binary. */
static void save(const SwtPrograms *programs, const Entry *entry)
{
    g_autofree char *path = g_build_filename(programs->folder, entry->key, NULL);
    g_autoptr(GBytes) saved = programs->device->backend->save_program(entry->program);
    if (saved)
        swt_cache_write_sealed(path, 0, g_bytes_get_data(saved, NULL), g_bytes_get_size(saved));
}

static void *load(const SwtPrograms *programs, const char *key, SwtProgramText text)
{
    g_autofree char *path = g_build_filename(programs->folder, key, NULL);
    g_autoptr(GBytes) saved = swt_cache_read_sealed(path, 0);
    if (!saved)
        return NULL;
    g_utime(path, NULL);
    return programs->device->backend->load_program(programs->device, saved, text);
}

void swt_programs_save(SwtPrograms *programs)
{
    for (GList *link = programs->entries.head; link; link = link->next) {
        Entry *entry = link->data;
        if (!entry->is_unsaved)
            continue;
        swt_cache_tidy(programs->folder);
        save(programs, entry);
        entry->is_unsaved = false;
    }
}

static void drop_oldest(SwtPrograms *programs)
{
    g_autofree Entry *entry = g_queue_pop_tail(&programs->entries);
    programs->device->backend->release_program(entry->program);
    g_free(entry->key);
}

void swt_programs_free(SwtPrograms *programs)
{
    while (programs->entries.length > 0)
        drop_oldest(programs);
    g_free(programs->folder);
    g_free(programs);
}

static char *shortened(const char *text, long characters)
{
    return g_utf8_substring(text, 0, MIN(characters, g_utf8_strlen(text, -1)));
}

/* The first line that speaks of an error, else the first line. */
static char *first_complaint(const char *log)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "error"))
            return shortened(*line, MAX_COMPLAINT_CHARACTERS);
    return shortened(lines[0], MAX_COMPLAINT_CHARACTERS);
}

static void explain_failure(GError *error, const char *messages, const char *source, char **log)
{
    g_autofree char *relocated = swt_log_relocate(messages, source);
    g_free(error->message);
    error->message = first_complaint(relocated);
    if (log)
        *log = shortened(relocated, MAX_LOG_CHARACTERS);
}

static char *key_of(const SwtPrograms *programs, SwtProgramText text)
{
    g_autofree char *identity = g_strjoin("\n", programs->device->info.name, text.options, text.source, NULL);
    return g_strdup(swt_hash_text(identity).text);
}

static char *log_path(const SwtPrograms *programs, const char *key)
{
    return g_strdup_printf("%s/%s.log", programs->folder, key);
}

static void *load_or_build(const SwtPrograms *programs, Entry *entry, SwtProgramText text, char **log,
                           GError **error)
{
    /* PoCL compiles once more when asked for a binary, so a run's processors share the driver's own cache
     * instead. */
    const SwtDevice *device = programs->device;
    bool is_shared = programs->folder && !programs->is_lasting && !device->info.is_processor;
    entry->program =
        is_shared || (programs->is_lasting && programs->folder) ? load(programs, entry->key, text) : NULL;
    if (entry->program)
        return entry->program;

    g_autofree char *messages = NULL;
    GError *cause = NULL;
    entry->program = device->backend->build(device, text, &messages, &cause);
    entry->is_unsaved = programs->is_lasting && programs->folder;
    if (!entry->program) {
        if (*messages)
            explain_failure(cause, messages, text.source, log);
        g_propagate_error(error, cause);
    } else if (is_shared) {
        /* The log goes first, so that whoever finds the binary finds that too. */
        g_autofree char *path = log_path(programs, entry->key);
        if (*messages)
            g_file_set_contents(path, messages, -1, NULL);
        save(programs, entry);
    }
    return entry->program;
}

static int compare_key(gconstpointer entry, gconstpointer key)
{
    return strcmp(((const Entry *)entry)->key, key);
}

void *swt_programs_obtain(SwtPrograms *programs, SwtProgramText text, char **log, GError **error)
{
    g_autofree char *key = key_of(programs, text);
    GList *link = g_queue_find_custom(&programs->entries, key, compare_key);
    if (link) {
        g_queue_unlink(&programs->entries, link);
        g_queue_push_head_link(&programs->entries, link);
        return ((Entry *)link->data)->program;
    }

    Entry built = {.key = key};
    void *program = load_or_build(programs, &built, text, log, error);
    if (!program)
        return NULL;
    built.key = g_steal_pointer(&key);
    g_queue_push_head(&programs->entries, g_memdup2(&built, sizeof built));
    if (programs->entries.length > PROGRAMS_IN_MEMORY)
        drop_oldest(programs);
    return program;
}

char *swt_programs_log(const SwtPrograms *programs, SwtProgramText text)
{
    g_autofree char *key = key_of(programs, text), *path = log_path(programs, key);
    char *log = NULL;
    return g_file_get_contents(path, &log, NULL, NULL) ? log : g_strdup("");
}

SwtStatus swt_programs_failure(const GError *error)
{
    return g_error_matches(error, SWT_DEVICE_ERROR, SWT_DEVICE_ERROR_LIMIT) ? SWT_STATUS_OVER_LIMIT
                                                                            : SWT_STATUS_BUILD_FAILED;
}
