#include "device/programs.h"

#include "device/log.h"

enum { PROGRAMS_IN_MEMORY = 40, MAX_LOG_CHARACTERS = 16384, MAX_COMPLAINT_CHARACTERS = 300 };

typedef struct {
    char *key;
    cl_program program;
} Entry;

struct SwtPrograms {
    const SwtDevice *device;
    char *folder;
    GQueue entries; /* the latest used first */
};

SwtPrograms *swt_programs_new(const SwtDevice *device, const char *folder)
{
    SwtPrograms *programs = g_new0(SwtPrograms, 1);
    programs->device = device;
    programs->folder = g_strdup(folder);
    return programs;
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

char *swt_program_log(const SwtDevice *device, cl_program program)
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

    g_autofree char *raw = swt_program_log(device, program), *text = swt_log_relocate(raw, source);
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

static cl_program load_binary(const SwtDevice *device, const char *path, const char *options)
{
    g_autofree char *binary = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &binary, &size, NULL))
        return NULL;
    const unsigned char *binaries[] = {(const unsigned char *)binary};
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &size, binaries, NULL, NULL);
    if (program && clBuildProgram(program, 1, &device->id, options, NULL, NULL) != CL_SUCCESS)
        g_clear_pointer(&program, clReleaseProgram);
    return program;
}

/* If this fails, the next process to need the program builds it again. */
static void save_binary(cl_program program, const char *path)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || !size)
        return;
    g_autofree char *binary = g_malloc(size);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        g_file_set_contents_full(path, binary, (gssize)size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                                 NULL);
}

static cl_program load_or_build(const SwtPrograms *programs, const char *key, const char *source,
                                const char *options, char **log, GError **error)
{
    /* PoCL compiles once more when asked for a binary, so processors share the driver's own cache instead. */
    if (!programs->folder || programs->device->info.is_processor)
        return build_source(programs->device, source, options, log, error);

    g_autofree char *path = g_build_filename(programs->folder, key, NULL);
    cl_program program = load_binary(programs->device, path, options);
    if (program)
        return program;
    program = build_source(programs->device, source, options, log, error);
    if (program)
        save_binary(program, path);
    return program;
}

static int compare_key(gconstpointer entry, gconstpointer key)
{
    return strcmp(((const Entry *)entry)->key, key);
}

cl_program swt_programs_obtain(SwtPrograms *programs, const char *source, const char *options, char **log,
                               GError **error)
{
    g_autofree char *identity = g_strjoin("\n", programs->device->info.name, options, source, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
    GList *link = g_queue_find_custom(&programs->entries, key, compare_key);
    if (link) {
        g_queue_unlink(&programs->entries, link);
        g_queue_push_head_link(&programs->entries, link);
        return ((Entry *)link->data)->program;
    }

    cl_program program = load_or_build(programs, key, source, options, log, error);
    if (!program)
        return NULL;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_steal_pointer(&key), program};
    g_queue_push_head(&programs->entries, entry);
    if (programs->entries.length > PROGRAMS_IN_MEMORY)
        free_entry(g_queue_pop_tail(&programs->entries));
    return program;
}

SwtStatus swt_programs_failure(const GError *error)
{
    return strstr(error->message, "uses too much shared data") ? SWT_STATUS_OVER_LIMIT
                                                               : SWT_STATUS_BUILD_FAILED;
}
