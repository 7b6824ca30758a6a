#include "capture/compiler/building.h"

#include "base/tree.h"
#include "capture/compiler/functions.h"
#include "capture/compiler/preload.h"

#include <stdio.h>

typedef struct {
    const cJSON *record, *unit;
    GStrv flags;
    char *object;
    char *cached; /* the folder that the object's is to become, or NULL */
    GError *error;
} Compilation;

static void add_copy(GStrvBuilder *words, const cJSON *record, const char *folder, const char *option,
                     const char *path)
{
    g_autofree char *copy = swt_recording_copy_of(record, folder, path);
    if (copy && g_file_test(copy, G_FILE_TEST_IS_DIR))
        g_strv_builder_add_many(words, option, copy, NULL);
}

/* Headers and Fortran's modules that the build generated are found in the copy of its tree. */
char *swt_recording_call(const cJSON *record, const cJSON *unit, const char *const *words, GError **error)
{
    const char *folder = swt_recording_text(unit, "folder");
    g_autofree char *place = swt_recording_locate(record, "/", folder);
    g_autofree char *source = swt_recording_locate(record, folder, swt_recording_text(unit, "source"));
    g_autofree char *source_folder = g_path_get_dirname(swt_recording_text(unit, "source"));
    g_autoptr(GStrvBuilder) call = g_strv_builder_new(), copies = g_strv_builder_new();
    g_strv_builder_add(call, words[0]);
    bool is_fortran = cJSON_IsTrue(cJSON_GetObjectItem(unit, "is_fortran"));
    add_copy(copies, record, folder, is_fortran ? "-I" : "-iquote", source_folder);
    if (is_fortran)
        add_copy(copies, record, folder, "-I", ".");
    SWT_JSON_FOR_EACH(option, cJSON_GetObjectItem(unit, "options")) {
        const char *word = option->valuestring ?: "";
        g_autofree char *used = g_strdup(word);
        if (g_str_has_prefix(word, "-J")) /* modules are only read there */
            used[1] = 'I';
        g_strv_builder_add(call, used);
        g_auto(GStrv) parts = g_regex_split_simple("^(-I|-isystem|-iquote)", used, G_REGEX_RAW, 0);
        const char *path = g_strv_length(parts) < 2 ? NULL
                           : parts[2] && *parts[2]  ? parts[2]
                                                    : cJSON_GetStringValue(option->next);
        if (path)
            add_copy(copies, record, folder, parts[1], path);
    }
    g_auto(GStrv) includes = g_strv_builder_end(copies);
    g_strv_builder_addv(call, (const char **)includes);
    g_strv_builder_addv(call, (const char **)words + 1);
    g_strv_builder_add(call, source);
    return swt_tool_run_built(place, call, error);
}

bool swt_recording_compile(const cJSON *record, const cJSON *unit, char *const *flags, const char *object,
                           GError **error)
{
    g_autofree char *folder = g_path_get_dirname(object);
    g_mkdir_with_parents(folder, 0777);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)flags);
    if (cJSON_IsTrue(cJSON_GetObjectItem(unit, "is_fortran")))
        g_strv_builder_add_many(builder, "-J", folder, NULL);
    if (g_strv_contains((const char *const *)flags, "-ffat-lto-objects") &&
        !cJSON_GetObjectItem(unit, "archive"))
        g_strv_builder_add(builder, "-fno-fat-lto-objects"); /* which halves the work */
    g_strv_builder_add_many(builder, "-g0", "-c", "-o", object, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *output = swt_recording_call(record, unit, (const char *const *)words, error);
    return output;
}

/* A program that records profiles is linked by the compiler whose library does that. */
static void add_linker(GStrvBuilder *words, const char *own, const cJSON *config)
{
    bool records = config && config->child && g_str_equal(config->child->valuestring, "generate");
    bool switches = records && swt_recording_chooses(config, "compiler");
    g_autofree char *version = switches ? swt_compiler_version(own) : NULL;
    g_autofree char *other = switches ? swt_other_compiler(own, !strstr(version, "clang")) : NULL;
    g_strv_builder_add(words, other ?: own);
    if (records)
        g_strv_builder_add(words, "-fprofile-generate");
}

/* Libraries get names of their own, so that the program loads no others. Symbols stay, for sampling, and
 * debugging information goes, since it would make equal code differ. */
GStrv swt_recording_link(const cJSON *record, cJSON *objects, const cJSON *config, const char *folder,
                         GError **error)
{
    g_autofree char *program = g_build_filename(folder, swt_recording_text(record, "program"), NULL);
    g_autofree char *beside = g_path_get_dirname(program);
    g_mkdir_with_parents(beside, 0777);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_strv_builder_add(parts, program);
    const cJSON *links = cJSON_GetObjectItem(record, "links");
    int number = 0;
    SWT_JSON_FOR_EACH(link, links) {
        g_autofree char *name = g_strdup_printf(SWT_PART_PREFIX "%d.so", ++number);
        g_autofree char *library = g_build_filename(beside, name, NULL);
        const cJSON *own = cJSON_GetObjectItem(link, "words");
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        SWT_JSON_FOR_EACH(word, own) {
            const char *kept = word->valuestring ?: "", *fresh = swt_recording_text(objects, kept);
            if (word == own->child)
                add_linker(words, kept, config);
            else if (!g_strv_contains(SWT_WORDS("-s", "-Wl,-s", "-Wl,--strip-all"), kept))
                g_strv_builder_add(words, *fresh ? fresh : kept);
        }
        g_strv_builder_add_many(words, "-Wl,--strip-debug,--build-id=none", "-o",
                                link->next ? library : program, NULL);
        g_strv_builder_add_many(words, swt_recording_link_flag(record, config), NULL);
        if (links->child->next)
            g_strv_builder_add(words, "-Wl,-rpath,$ORIGIN");
        if (link->next) {
            g_strv_builder_add_many(words, "-Xlinker", "-soname", "-Xlinker", name, NULL);
            g_strv_builder_add(parts, library);
            cJSON_AddStringToObject(objects, swt_recording_text(link, "output"), library);
        }
        g_autofree char *place = swt_recording_locate(record, "/", swt_recording_text(link, "folder"));
        g_autofree char *output = swt_tool_run_built(place, words, error);
        if (!output)
            return NULL;
    }
    return g_strv_builder_end(parts);
}

static void clear_compilation(gpointer data)
{
    Compilation *compilation = data;
    g_strfreev(compilation->flags);
    g_free(compilation->object);
    g_free(compilation->cached);
    g_clear_error(&compilation->error);
}

static void compile(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    Compilation *job = data;
    g_autofree char *folder = g_path_get_dirname(job->object), *name = g_path_get_basename(job->object);
    g_autofree char *cached = job->cached ? g_build_filename(job->cached, name, NULL) : NULL;
    bool is_cached = cached && g_file_test(cached, G_FILE_TEST_EXISTS);
    if (!is_cached && swt_recording_compile(job->record, job->unit, job->flags, job->object, &job->error))
        is_cached = cached && rename(folder, job->cached) == 0;
    if (is_cached) {
        g_free(job->object);
        job->object = g_steal_pointer(&cached);
    }
}

/* Returns a Compilation for each unit. With a cache, one without flags keeps the build's own object. */
static GArray *compile_units(const cJSON *record, const cJSON *config, const char *cache, const char *scratch)
{
    const cJSON *units = cJSON_GetObjectItem(record, "units");
    GArray *jobs = g_array_sized_new(false, false, sizeof(Compilation), (guint)cJSON_GetArraySize(units));
    g_array_set_clear_func(jobs, clear_compilation);
    GThreadPool *threads = g_thread_pool_new(compile, NULL, (int)g_get_num_processors(), false, NULL);
    SWT_JSON_FOR_EACH(unit, units) {
        const char *kept = swt_recording_text(unit, "object");
        Compilation job = {record, unit, .flags = swt_recording_flags(record, unit, config)};
        g_autofree char *flags = g_strjoinv("\n", job.flags), *name = g_path_get_basename(kept);
        bool is_plain = cache && g_str_equal(flags, swt_recording_text(unit, "compiler"));
        job.object = is_plain ? g_strdup(kept) : g_strdup_printf("%s/%u/%s", scratch, jobs->len, name);
        job.cached = cache ? g_strdup_printf("%s/%u-%s", cache, jobs->len, swt_hash_text(flags).text) : NULL;
        g_array_append_val(jobs, job);
        if (!is_plain)
            g_thread_pool_push(threads, &g_array_index(jobs, Compilation, jobs->len - 1), NULL);
    }
    g_thread_pool_free(threads, false, true);
    return jobs;
}

/* A unit in an archive replaces its member in a copy of that. */
static bool use_object(Compilation *job, const char *scratch, cJSON *objects, GError **error)
{
    const char *archive = swt_recording_text(job->unit, "archive");
    if (job->error) {
        g_propagate_error(error, g_steal_pointer(&job->error));
        return false;
    }
    cJSON_AddStringToObject(objects, swt_recording_text(job->unit, "object"), job->object);
    if (!*archive)
        return true;
    g_autofree char *copy = g_strdup_printf("%s/%s.a", scratch, swt_hash_text(archive).text);
    if (!*swt_recording_text(objects, archive) &&
        !(swt_tree_copy_file(archive, copy, error) && cJSON_AddStringToObject(objects, archive, copy)))
        return false;
    g_autofree char *output = swt_tool_run(NULL, SWT_WORDS("ar", "rs", copy, job->object), error);
    return output;
}

bool swt_recording_build(const cJSON *record, const cJSON *config, const char *cache, const char *folder,
                         GError **error)
{
    g_autofree char *scratch = g_build_filename(folder, ".objects", NULL);
    g_autoptr(cJSON) objects = cJSON_CreateObject();
    g_autoptr(GArray) jobs = compile_units(record, config, cache, scratch);
    bool is_built = true;
    for (guint index = 0; index < jobs->len && is_built; index++)
        is_built = use_object(&g_array_index(jobs, Compilation, index), scratch, objects, error);
    g_auto(GStrv) parts = is_built ? swt_recording_link(record, objects, config, folder, error) : NULL;
    is_built = parts && swt_functions_write_table(record, objects, parts, folder, error);
    swt_tree_remove(scratch);
    return is_built;
}
