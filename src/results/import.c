#include "base/file.h"
#include "results/document.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <xxhash.h>

typedef enum { CONTENTS_DATABASE, CONTENTS_JSON, CONTENTS_TABLE } Contents;

static bool recognise(const char *path, Contents *contents, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: not a file; folders and pipes cannot be imported", path);
    g_autoptr(SwtFile) file = swt_file_open(path, error);
    char start[1024] = "";
    if (!file || swt_file_read(file, start, sizeof start - 1, error) < 0)
        return false;
    const char *text = start + (g_str_has_prefix(start, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, " \t\r\n");
    if (g_str_has_prefix(text, "<?xml"))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: XML cannot be imported; let KTT write JSON", path);
    bool is_database = g_str_equal(start, "SQLite format 3");
    if (is_database && swt_name_is_compressed(path))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: unpack a compressed database first", path);
    bool is_json = *text == '{' || *text == '[' ||
                   g_regex_match_simple("\\.json(\\.gz|\\.xz)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    *contents = is_database ? CONTENTS_DATABASE : is_json ? CONTENTS_JSON : CONTENTS_TABLE;
    return true;
}

/* A hash of the file's bytes and the options. */
static char *identify(const char *path, const SwtImportOptions *options, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        XXH3_128bits_update(state, block, count);
    fclose(file);
    const char *texts[] = {options->problem, options->problem_key, options->device, options->input,
                           options->time_unit};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        XXH3_128bits_update(state, texts[index] ? texts[index] : "",
                            texts[index] ? strlen(texts[index]) + 1 : 1);
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", hash.high64, hash.low64);
}

static bool merge(const char *path, const char *database_path, const SwtImportOptions *options,
                  SwtImportOutcome *outcome, GError **error)
{
    if (options->problem || options->device || options->input || options->time_unit)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: a database is merged as it is, so it takes no names or unit", path);
    outcome->format = "swarmtune";
    g_autoptr(SwtDatabase) source = swt_database_open(path, SWT_DATABASE_READ, error);
    g_autoptr(SwtDatabase) database =
        source ? swt_database_open(database_path, SWT_DATABASE_WRITE, error) : NULL;
    return database && swt_database_merge(database, source, &outcome->counts, error);
}

bool swt_import_file(const char *path, const char *database_path, const SwtImportOptions *options,
                     SwtImportOutcome *outcome, GError **error)
{
    *outcome = (SwtImportOutcome){0};
    Contents contents = CONTENTS_TABLE;
    if (!recognise(path, &contents, error))
        return false;
    if (contents == CONTENTS_DATABASE)
        return merge(path, database_path, options, outcome, error);
    double unit_ms = options->time_unit ? swt_unit_in_ms(options->time_unit) : NAN;
    if (options->time_unit && isnan(unit_ms))
        return swt_fail(error, SWT_ERROR_INPUT, "--time-unit takes s, ms, us or ns, not '%s'",
                        options->time_unit);
    g_autofree char *identity = identify(path, options, error);
    g_autoptr(SwtDatabase) database =
        identity ? swt_database_open(database_path, SWT_DATABASE_WRITE, error) : NULL;
    if (!database)
        return false;

    SwtImport *import = swt_import_begin(database, path, identity);
    g_autoptr(SwtImporter) importer = swt_importer_new(import, path, options);
    if (!swt_import_is_known(import)) {
        outcome->format = "csv";
        if (!(contents == CONTENTS_JSON ? swt_read_json : swt_read_table)(importer, path, options, unit_ms,
                                                                          outcome, error)) {
            swt_import_abandon(import);
            return false;
        }
    }
    g_autofree char *parameters = swt_importer_parameters(importer);
    return swt_import_commit(import, parameters, &outcome->counts, error);
}
