#include "backend/opencl/programs.h"

#include "backend/opencl/binaries.h"
#include "backend/opencl/log.h"
#include "base/cache.h"

enum { PROGRAMS_IN_MEMORY = 40, MAX_LOG_CHARACTERS = 16384, MAX_COMPLAINT_CHARACTERS = 300 };

typedef struct {
    char *key;
    cl_program program;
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
    programs->folder = swt_binaries_folder(&device->info);
    programs->is_lasting = true;
    return programs;
}

void swt_programs_save(SwtPrograms *programs)
{
    for (GList *link = programs->entries.head; link; link = link->next) {
        Entry *entry = link->data;
        if (!entry->is_unsaved)
            continue;
        g_autofree char *path = g_build_filename(programs->folder, entry->key, NULL);
        swt_cache_tidy(programs->folder);
        swt_binary_save(entry->program, path);
        entry->is_unsaved = false;
    }
}

static void free_entry(gpointer data)
{
    Entry *entry = data;
    clReleaseProgram(entry->program);
    g_free(entry->key);
    g_free(entry);
}

void swt_programs_free(SwtPrograms *programs)
{
    g_queue_clear_full(&programs->entries, free_entry);
    g_free(programs->folder);
    g_free(programs);
}

static char *shortened(const char *text, long characters)
{
    return g_utf8_substring(text, 0, MIN(characters, g_utf8_strlen(text, -1)));
}

static char *build_log(const SwtDevice *device, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *raw = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    return g_utf8_make_valid(g_strstrip(raw), -1);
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

static cl_program build_source(const SwtDevice *device, const char *source, const char *options, char **log,
                               GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (!swt_opencl_succeeded(status, "clCreateProgramWithSource", error))
        return NULL;
    status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;

    g_autofree char *raw = build_log(device, program), *text = swt_log_relocate(raw, source);
    clReleaseProgram(program);
    if (!*text) {
        swt_opencl_succeeded(status, "clBuildProgram", error);
        return NULL;
    }
    g_autofree char *complaint = first_complaint(text);
    g_set_error_literal(error, SWT_OPENCL_ERROR, status, complaint);
    if (log)
        *log = shortened(text, MAX_LOG_CHARACTERS);
    return NULL;
}

static char *key_of(const SwtPrograms *programs, const char *source, const char *options)
{
    g_autofree char *identity = g_strjoin("\n", programs->device->info.name, options, source, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
}

static char *log_path(const SwtPrograms *programs, const char *key)
{
    return g_strdup_printf("%s/%s.log", programs->folder, key);
}

/* The log goes first, so that whoever finds the binary finds that too. */
static void share(const SwtPrograms *programs, const char *key, cl_program program, const char *path)
{
    g_autofree char *log = build_log(programs->device, program), *log_file = log_path(programs, key);
    if (*log)
        g_file_set_contents(log_file, log, -1, NULL);
    swt_binary_save(program, path);
}

static cl_program load_or_build(const SwtPrograms *programs, Entry *entry, const char *source,
                                const char *options, char **log, GError **error)
{
    /* PoCL compiles once more when asked for a binary, so a run's processors share the driver's own cache
     * instead. */
    if (!programs->folder || (programs->device->info.is_processor && !programs->is_lasting))
        return build_source(programs->device, source, options, log, error);

    g_autofree char *path = g_build_filename(programs->folder, entry->key, NULL);
    cl_program program = swt_binary_load(programs->device, path, options);
    if (program)
        return program;
    program = build_source(programs->device, source, options, log, error);
    if (programs->is_lasting)
        entry->is_unsaved = true;
    else if (program)
        share(programs, entry->key, program, path);
    return program;
}

static int compare_key(gconstpointer entry, gconstpointer key)
{
    return strcmp(((const Entry *)entry)->key, key);
}

cl_program swt_programs_obtain(SwtPrograms *programs, const char *source, const char *options, char **log,
                               GError **error)
{
    g_autofree char *key = key_of(programs, source, options);
    GList *link = g_queue_find_custom(&programs->entries, key, compare_key);
    if (link) {
        g_queue_unlink(&programs->entries, link);
        g_queue_push_head_link(&programs->entries, link);
        return ((Entry *)link->data)->program;
    }

    Entry built = {.key = key};
    cl_program program = built.program = load_or_build(programs, &built, source, options, log, error);
    if (!program)
        return NULL;
    built.key = g_steal_pointer(&key);
    g_queue_push_head(&programs->entries, g_memdup2(&built, sizeof built));
    if (programs->entries.length > PROGRAMS_IN_MEMORY)
        free_entry(g_queue_pop_tail(&programs->entries));
    return program;
}

char *swt_programs_log(const SwtPrograms *programs, const char *source, const char *options)
{
    g_autofree char *key = key_of(programs, source, options), *path = log_path(programs, key);
    char *log = NULL;
    return g_file_get_contents(path, &log, NULL, NULL) ? log : g_strdup("");
}

SwtStatus swt_programs_failure(const GError *error)
{
    return strstr(error->message, "uses too much shared data") ? SWT_STATUS_OVER_LIMIT
                                                               : SWT_STATUS_BUILD_FAILED;
}
