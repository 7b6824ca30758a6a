/* Finding a kernel's model in the database. */
#include "predict/lookup/tuning.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 2000, SOURCE_LIMIT = 16 << 20 };

#define DAMAGED "the model is damaged or of another release; run 'swarmtune train'"
#define MISSING "the database is missing or cannot be opened"
#define UNREADABLE "the database cannot be read"
#define OUT_OF_MEMORY "out of memory"

static const char half_written[] = "a writer of the database was killed; 'swarmtune list' mends that";

/* A path that starts with a folder is never one of SQLite's special names. */
static bool choose_path(const char *given, char path[PATH_MAX])
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    const char *start = given ?: getenv("SWARMTUNE_DB"), *rest = "";
    if (!given && !(start && *start)) {
        start = data && *data ? data : home ?: "";
        rest = start == data ? "/swarmtune/results.db" : "/.local/share/swarmtune/results.db";
    }
    return snprintf(path, PATH_MAX, "%s%s%s", start[0] == '/' ? "" : "./", start, rest) < PATH_MAX;
}

static bool file_is_unchanged(const SwtStep *file)
{
    FILE *stream = fopen(file->name, "re");
    if (!stream)
        return false;
    long size = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    char *text =
        size >= 0 && size <= SOURCE_LIMIT && fseek(stream, 0, SEEK_SET) == 0 ? calloc(size + 1, 1) : NULL;
    bool is_unchanged = text && fread(text, 1, size, stream) == (size_t)size &&
                        swt_source_fingerprint(text) == file->argument.integer;
    free(text);
    fclose(stream);
    return is_unchanged;
}

/* NULL when the sources are the tuned ones, else what is wrong. */
static const char *check_sources(const SwtRecipe *recipe, const SwtTunedKernel *kernel)
{
    const SwtStep *files = swt_recipe_steps(recipe, SWT_STEP_FILE);
    size_t count = swt_recipe_count(recipe, SWT_STEP_FILE);
    bool *is_given = calloc(count + 1, sizeof *is_given);
    const char *fault = is_given ? NULL : OUT_OF_MEMORY;
    for (size_t source = 0; !fault && kernel->sources && source < kernel->source_count; source++) {
        int64_t fingerprint = swt_source_fingerprint(kernel->sources[source] ?: "");
        fault = "the kernel's source is not the one that was tuned";
        for (size_t file = 0; file < count; file++)
            if (files[file].argument.integer == fingerprint) {
                is_given[file] = true;
                fault = NULL;
            }
    }
    for (size_t file = 0; !fault && file < count; file++)
        if (!is_given[file] && !file_is_unchanged(&files[file]))
            fault = "a file of the tuned kernel was not given, and is edited or gone";
    free(is_given);
    return fault;
}

static bool describe_values(SwtTuning *tuning)
{
    SwtModel *model = tuning->model;
    const SwtStep *parameters = swt_recipe_steps(&model->recipe, SWT_STEP_PARAMETER);
    size_t count = swt_recipe_count(&model->recipe, SWT_STEP_PARAMETER);
    tuning->values = malloc((model->config_count * count + 1) * sizeof *tuning->values);
    for (size_t cell = 0; tuning->values && cell < model->config_count * count; cell++) {
        char buffer[SWT_NUMBER_TEXT_SIZE];
        SwtValue value = model->configs[cell / count].values[cell % count];
        const char *text = swt_value_text(value, buffer);
        text = text == buffer ? swt_arena_text(&model->recipe.arena, text, strlen(text)) : text;
        if (!text)
            return false;
        tuning->values[cell] = (SwtTunedValue){parameters[cell % count].name, text, swt_value_number(value)};
    }
    return tuning->values;
}

static bool name_kernels(SwtTuning *tuning)
{
    SwtModel *model = tuning->model;
    const char **names = swt_arena_allocate(&model->recipe.arena, (model->config_count + 1) * sizeof *names);
    for (size_t config = 0; names && config < model->config_count; config++) {
        names[config] =
            swt_recipe_kernel_name(&model->recipe, model->configs[config].values, &model->recipe.arena);
        tuning->has_failed[config] = !names[config];
    }
    return (tuning->kernel_names = names) != NULL;
}

static void note_failure(const char *key, void *context)
{
    SwtTuning *tuning = context;
    for (size_t config = 0; config < tuning->model->config_count; config++)
        tuning->has_failed[config] |= strcmp(tuning->model->configs[config].key, key) == 0;
}

/* Returns NULL, or why the model in this row cannot be used. */
static const char *adopt_model(SwtTuning *tuning, sqlite3_stmt *statement, const SwtTunedKernel *kernel)
{
    SwtModelRow row = swt_model_row(statement);
    SwtRecipe recipe = {0}; /* read apart, since passing over an older version of the kernel must be quick */
    const char *fault = swt_recipe_parse(&recipe, row.recipe) ? check_sources(&recipe, kernel) : DAMAGED;
    swt_recipe_clear(&recipe);
    SwtModel *model = tuning->model = fault ? NULL : swt_model_new(&row);
    if (!model)
        return fault ?: DAMAGED;

    tuning->is_outdated = !row.is_current || model->knows_only_winners;
    tuning->driver = kernel->driver ? strdup(kernel->driver) : NULL;
    tuning->has_failed = calloc(model->config_count + 1, sizeof *tuning->has_failed);
    if ((kernel->driver && !tuning->driver) || !tuning->has_failed || !describe_values(tuning) ||
        !name_kernels(tuning))
        return OUT_OF_MEMORY;
    bool is_read = row.is_current || swt_model_failures(sqlite3_db_handle(statement), &row.key, note_failure,
                                                        tuning) == SQLITE_OK;
    return is_read ? NULL : UNREADABLE;
}

static void forget_model(SwtTuning *tuning)
{
    swt_model_free(tuning->model);
    free(tuning->driver);
    free(tuning->has_failed);
    free(tuning->values);
    memset(tuning, 0, offsetof(SwtTuning, cache));
}

static const char *find_model(SwtTuning *tuning, sqlite3 *connection, const SwtTunedKernel *kernel)
{
    sqlite3_busy_timeout(connection, BUSY_TIMEOUT_MS);
    /* A model is read once, and fresh memory for a cache costs more than the reading. */
    sqlite3_exec(connection, "PRAGMA cache_size = 16; PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    sqlite3_stmt *statement = swt_models_named(connection, kernel->name, kernel->device,
                                               kernel->sources && kernel->source_count > 0);
    if (!statement)
        return "the database is busy, damaged, of a newer release or not swarmtune's";
    const char *fault =
        "the database has no model of this kernel on this device, or its name fits several problems";
    int result = SQLITE_DONE;
    for (int place = 0; fault && (result = swt_models_step(statement, place)) == SQLITE_ROW; place++)
        if ((fault = adopt_model(tuning, statement, kernel)) != NULL)
            forget_model(tuning);
    sqlite3_finalize(statement);
    return result == SQLITE_ROW || result == SQLITE_DONE ? fault : UNREADABLE;
}

static const char *read_file(SwtTuning *tuning, const char *path, int access, const SwtTunedKernel *kernel)
{
    sqlite3 *connection = NULL;
    const char *fault = sqlite3_open_v2(path, &connection, access | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK
                            ? find_model(tuning, connection, kernel)
                            : MISSING;
    if (fault && sqlite3_extended_errcode(connection) == SQLITE_READONLY_ROLLBACK)
        fault = half_written;
    sqlite3_close(connection);
    return fault;
}

static bool copy_file(const char *from, const char *to)
{
    int source = open(from, O_RDONLY | O_CLOEXEC), target = open(to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ssize_t count = 0;
    do
        count = sendfile(target, source, NULL, INT_MAX);
    while (count > 0);
    close(source);
    close(target);
    return count == 0;
}

/* Rolls back a private copy. That is consistent if nobody has rolled the original back meanwhile. */
static const char *read_copy(SwtTuning *tuning, const char *path, const SwtTunedKernel *kernel)
{
    char original[PATH_MAX], folder[PATH_MAX], copy[PATH_MAX + 8], journal[PATH_MAX + 8],
        its_copy[PATH_MAX + 16];
    snprintf(folder, sizeof folder, "%s/swarmtune-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!realpath(path, original) || !mkdtemp(folder))
        return half_written;
    snprintf(copy, sizeof copy, "%s/copy", folder);
    snprintf(journal, sizeof journal, "%s-journal", original);
    snprintf(its_copy, sizeof its_copy, "%s-journal", copy);
    bool is_copied = copy_file(journal, its_copy) && copy_file(original, copy) && access(journal, F_OK) == 0;
    const char *fault = is_copied ? read_file(tuning, copy, SQLITE_OPEN_READWRITE, kernel) : half_written;
    unlink(its_copy);
    unlink(copy);
    rmdir(folder);
    return fault;
}

/* What a killed writer left half done must be rolled back first: in place, or without that right, in a copy.
 */
static const char *read_database(SwtTuning *tuning, const char *path, const SwtTunedKernel *kernel)
{
    const char *fault = read_file(tuning, path, SQLITE_OPEN_READONLY, kernel);
    if (fault == half_written)
        fault = read_file(tuning, path, SQLITE_OPEN_READWRITE, kernel);
    return fault == half_written ? read_copy(tuning, path, kernel) : fault;
}

SwtTuning *swt_tuning_open(const char *database, const SwtTunedKernel *kernel)
{
    SwtTuning *tuning = calloc(1, sizeof *tuning);
    if (!tuning)
        return NULL;
    swt_cache_init(&tuning->cache);
    char path[PATH_MAX];
    if (!kernel || !kernel->name || !kernel->device)
        tuning->reason = "the kernel's name or device is not given";
    else
        tuning->reason = choose_path(database, path) ? read_database(tuning, path, kernel) : MISSING;
    return tuning;
}

void swt_tuning_close(SwtTuning *tuning)
{
    if (!tuning)
        return;
    forget_model(tuning);
    swt_cache_clear(&tuning->cache);
    free(tuning);
}
