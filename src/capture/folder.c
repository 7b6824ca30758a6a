#include "capture/folder.h"

#include "capture/index.h"
#include "capture/problem.h"
#include "features/analyser.h"

#include <errno.h>
#include <glib/gstdio.h>

enum { NAME_LETTERS = 100 };

static const char *const FOLDERS[] = {SWT_SAMPLES_FOLDER, SWT_DATA_FOLDER, SWT_PROGRAMS_FOLDER};

static const char *const OBSTACLES[SWT_OBSTACLE_COUNT] = {
    [SWT_OBSTACLE_NONE] = "no launch was recorded",
    [SWT_OBSTACLE_BINARY] =
        "its program was made from a binary; turn off or empty the application's cache of them",
    [SWT_OBSTACLE_NO_SOURCE] = "its program was not built from OpenCL C source alone",
    [SWT_OBSTACLE_HEADER_UNKNOWN] = "its program reads a header in another way than by #include",
    [SWT_OBSTACLE_HEADER_AMBIGUOUS] = "a header differs between the working directory and an -I folder",
    [SWT_OBSTACLE_SOURCE_SIZE] =
        "its source has over 16 MiB or 200 nested headers, or its name over 255 bytes",
    [SWT_OBSTACLE_OPTIONS_DIFFER] = "the parts of its program were built with different options",
    [SWT_OBSTACLE_GLOBAL_VARIABLES] = "its program has global variables",
    [SWT_OBSTACLE_SHARED_MEMORY] = "it uses shared virtual memory",
    [SWT_OBSTACLE_ARGUMENT] = "an argument is a pipe, a queue, or memory of an extension",
    [SWT_OBSTACLE_OVERLAP] = "two different memory objects among its arguments share their storage",
    [SWT_OBSTACLE_DISK_BOUND] = "its data does not fit within --disk",
    [SWT_OBSTACLE_WRITE] = "its data could not be written; is the disk full?",
    [SWT_OBSTACLE_COPY] = "the driver could not copy its data",
    [SWT_OBSTACLE_MEMORY] = "the host has too little memory for copies of its data",
};

typedef struct {
    const SwtLedger *ledger;
    double total_ms;
    GHashTable *analyses; /* by program; NULL where that failed */
} Writer;

static bool make_folder(const char *path, GError **error)
{
    return (g_mkdir_with_parents(path, 0700) == 0 && g_chmod(path, 0700) == 0) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: cannot make a private folder: %s", path, g_strerror(errno));
}

/* Makes the folder, or takes an empty one, and readies the ledger for the layer. */
static bool open_folder(SwtLedger *ledger, const char *folder, GError **error)
{
    g_autoptr(GDir) existing = g_dir_open(folder, 0, NULL);
    if (existing && g_dir_read_name(existing))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s is not empty; remove it, choose another --output, or give --add", folder);
    ledger->folder_is_new = !existing;
    if (!make_folder(folder, error))
        return false;
    if (!realpath(folder, ledger->folder))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: %s", folder, g_strerror(errno));
    for (size_t index = 0; index < G_N_ELEMENTS(FOLDERS); index++) {
        g_autofree char *path = g_build_filename(ledger->folder, FOLDERS[index], NULL);
        if (!make_folder(path, error))
            return false;
    }
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ledger->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return true;
}

/* Removes what a killed process left half done, and the folders that are then empty. */
static void sweep(const SwtLedger *ledger)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t index = 0; index < ledger->use_count; index++)
        g_hash_table_add(used, (char *)ledger->uses[index].file);
    for (size_t index = 0; index < G_N_ELEMENTS(FOLDERS); index++) {
        g_autofree char *folder = g_build_filename(ledger->folder, FOLDERS[index], NULL);
        g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
        for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            bool is_ours =
                g_regex_match_simple("^(\\d+|[0-9a-f]{32}\\.(bin|cl))(\\.\\w{6})?$", name, G_REGEX_RAW, 0);
            if (is_ours && (index == 0 || !g_hash_table_contains(used, path + strlen(ledger->folder) + 1)))
                g_unlink(path);
        }
        g_rmdir(folder);
    }
}

static void discard(const SwtLedger *ledger)
{
    sweep(ledger);
    if (ledger->folder_is_new)
        g_rmdir(ledger->folder);
}

static bool write_json(const SwtLedger *ledger, const char *file, const cJSON *json, GError **error)
{
    g_autofree char *path = g_build_filename(ledger->folder, file, NULL), *folder = g_path_get_dirname(path);
    g_autofree char *text = cJSON_Print(json), *lines = g_strconcat(text, "\n", NULL);
    return make_folder(folder, error) && g_file_set_contents_full(path, lines, -1, 0, 0600, error);
}

/* T1 wants a number as a FillValue, so a scalar's bytes go into a file beside its problem's. */
static bool write_values(const SwtLedger *ledger, const char *file, cJSON *problem, GError **error)
{
    cJSON *argument =
        cJSON_GetObjectItem(cJSON_GetObjectItem(problem, "KernelSpecification"), "Arguments")->child;
    for (unsigned index = 0; argument; argument = argument->next, index++) {
        if (!cJSON_IsArray(cJSON_GetObjectItem(argument, "FillValue")))
            continue;
        g_autoptr(cJSON) list = cJSON_DetachItemFromObject(argument, "FillValue");
        g_autoptr(GString) bytes = g_string_new(NULL);
        for (const cJSON *byte = list->child; byte; byte = byte->next)
            g_string_append_c(bytes, (char)byte->valueint);
        g_autofree char *path = g_strdup_printf("%s/%s.%u", ledger->folder, file, index),
                        *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
        swt_json_add_text(argument, "FillType", "BinaryRaw");
        swt_json_add_text(argument, "DataSource", name);
        if (!make_folder(folder, error) ||
            !g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, 0, 0600, error))
            return false;
    }
    return true;
}

/* Drivers give no names or types unless asked at the build, and then keep typedefs; so the analyser is asked.
 */
static const cJSON *signature_of(const Writer *writer, const SwtLedgerKernel *kernel, const char *options)
{
    if (!g_hash_table_contains(writer->analyses, kernel->program)) {
        g_autofree char *path =
            g_strdup_printf("%s/" SWT_PROGRAMS_FOLDER "/%s.cl", writer->ledger->folder, kernel->program);
        g_autofree char *source = NULL;
        g_file_get_contents(path, &source, NULL, NULL);
        SwtAnalysis analysis = {.name = path, .source = source, .options = options, .wants_signature = true};
        g_hash_table_insert(writer->analyses, (char *)kernel->program,
                            source ? swt_analyse(&analysis, NULL) : NULL);
    }
    const cJSON *kernels = g_hash_table_lookup(writer->analyses, kernel->program), *item = NULL;
    cJSON_ArrayForEach(item, kernels)
        if (g_strcmp0(cJSON_GetStringValue(cJSON_GetObjectItem(item, "name")), kernel->name) == 0)
            return cJSON_GetObjectItem(item, "parameters");
    return NULL;
}

static double share_of(const Writer *writer, double time_ms)
{
    return writer->total_ms > 0 ? time_ms / writer->total_ms : 0;
}

static bool write_problems(const Writer *writer, const SwtLedgerKernel *kernel, unsigned rank, cJSON *entry,
                           GError **error)
{
    cJSON *problems = cJSON_AddArrayToObject(entry, "problems");
    g_autoptr(GArray) launches = swt_samples_take(writer->ledger, kernel, error);
    if (!launches)
        return false;
    const SwtSampledLaunch *first = (const SwtSampledLaunch *)launches->data;
    g_autoptr(GArray) parameters =
        launches->len ? swt_kernel_parameters(launches, signature_of(writer, kernel, first->options)) : NULL;
    g_autofree char *name =
        g_strcanon(g_strndup(kernel->name, NAME_LETTERS), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    for (guint index = 0; index < launches->len; index++) {
        if (!swt_arguments_are_known(&first[index], parameters))
            continue;
        g_autofree char *file =
            g_strdup_printf("%02u-%s/%d.json", rank, name, cJSON_GetArraySize(problems) + 1);
        g_autoptr(cJSON) problem = swt_captured_problem(kernel, &first[index], parameters);
        if (!write_values(writer->ledger, file, problem, error) ||
            !write_json(writer->ledger, file, problem, error))
            return false;
        cJSON *listed = swt_json_append_object(problems);
        swt_json_add_text(listed, "file", file);
        swt_json_add_number(listed, "share", share_of(writer, first[index].time_ms));
    }
    if (!problems->child)
        swt_json_add_text(entry, "not_captured",
                          OBSTACLES[launches->len ? SWT_OBSTACLE_ARGUMENT : kernel->obstacle]);
    return true;
}

static uint64_t launch_count(const SwtLedgerKernel *kernel)
{
    uint64_t count = 0;
    for (unsigned index = 0; index < kernel->class_count; index++)
        count += kernel->classes[index].launches;
    return count;
}

static int compare_kernels(gconstpointer left, gconstpointer right)
{
    double a = swt_kernel_time_ms(*(SwtLedgerKernel *const *)left),
           b = swt_kernel_time_ms(*(SwtLedgerKernel *const *)right);
    return (a < b) - (a > b);
}

static bool write_folder(SwtLedger *ledger, char *const *command, cJSON *index, GError **error)
{
    g_autoptr(GHashTable) analyses =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)cJSON_Delete);
    g_autoptr(GPtrArray) ranking = g_ptr_array_new();
    Writer writer = {ledger, 0, analyses};
    for (SwtLedgerKernel *kernel = ledger->kernels; kernel < ledger->kernels + ledger->kernel_count;
         kernel++) {
        writer.total_ms += swt_kernel_time_ms(kernel);
        if (launch_count(kernel) > 0)
            g_ptr_array_add(ranking, kernel);
    }
    g_ptr_array_sort(ranking, compare_kernels);
    swt_json_add_number(index, "version", SWT_INDEX_VERSION);
    cJSON *words = cJSON_AddArrayToObject(index, "command");
    for (; *command; command++) {
        g_autofree char *word = g_utf8_make_valid(*command, -1);
        cJSON_AddItemToArray(words, cJSON_CreateString(word));
    }
    swt_json_add_number(index, "kernel_time_ms", writer.total_ms);
    cJSON *kernels = cJSON_AddArrayToObject(index, "kernels");
    for (guint rank = 0; rank < ranking->len; rank++) {
        const SwtLedgerKernel *kernel = ranking->pdata[rank];
        cJSON *entry = swt_json_append_object(kernels);
        swt_json_add_text(entry, "name", kernel->name);
        swt_json_add_text(entry, "device", kernel->device);
        swt_json_add_number(entry, "launches", (double)launch_count(kernel));
        swt_json_add_number(entry, "time_ms", swt_kernel_time_ms(kernel));
        swt_json_add_number(entry, "share", share_of(&writer, swt_kernel_time_ms(kernel)));
        if (!write_problems(&writer, kernel, rank + 1, entry, error))
            return false;
    }
    return write_json(ledger, SWT_INDEX_FILE, index, error);
}

static bool finish_folder(SwtApplication *run, const SwtApplicationCommand *command, cJSON *json,
                          GError **error)
{
    SwtLedger *ledger = (SwtLedger *)run->shared;
    if (swt_application_has_other_processes(run)) {
        swt_note(command->notes,
                 "waiting for the application's other processes; Ctrl-C keeps what is captured so far");
        swt_application_await_other_processes(run);
    }
    if (ledger->kernel_count == 0) {
        discard(ledger);
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "nothing was captured: %s",
                        run->shared->process_count ? "the application launched no kernel"
                                                   : swt_application_not_loaded);
    }
    swt_ledger_lock(ledger);
    ledger->is_closed = true;
    bool is_written = write_folder(ledger, command->words, json, error);
    sweep(ledger);
    pthread_mutex_unlock(&ledger->lock);
    if (is_written && ledger->unlisted_launches > 0)
        swt_note(command->notes,
                 "%" G_GUINT64_FORMAT " launches are left out, of kernels beyond the first %d",
                 ledger->unlisted_launches, SWT_LEDGER_KERNELS);
    return is_written;
}

bool swt_capture(const SwtCaptureRequest *request, int *status, cJSON *json, GError **error)
{
    g_auto(SwtApplication) run = {0};
    if (!swt_application_open(&run, error) ||
        !swt_application_share(&run, SWT_LAYER_CAPTURE, sizeof(SwtLedger), error))
        return false;
    SwtLedger *ledger = (SwtLedger *)run.shared;
    ledger->byte_limit = request->byte_limit;
    ledger->samples_per_kernel = request->launches_per_kernel;
    if (!open_folder(ledger, request->folder, error))
        return false;
    if (!swt_application_start(&run, &request->command, error)) {
        discard(ledger);
        return false;
    }
    swt_application_finish(&run);
    *status = run.status;
    bool is_written = finish_folder(&run, &request->command, json, error);
    swt_json_add_number(json, "exit_status", swt_shell_status(run.status));
    return is_written;
}

bool swt_capture_add(const SwtCaptureRequest *request, int *status, cJSON *json, GError **error)
{
    g_autoptr(GArray) earlier = swt_index_read(request->folder, error);
    if (!earlier)
        return false;
    g_autofree char *name = NULL, *folder = NULL;
    for (unsigned number = 2; !folder || g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        g_free(folder);
        name = g_strdup_printf("input-%u", number);
        folder = g_build_filename(request->folder, name, NULL);
    }
    SwtCaptureRequest inner = *request;
    inner.folder = folder;
    return swt_capture(&inner, status, json, error) && swt_index_add(request->folder, name, json, error);
}
