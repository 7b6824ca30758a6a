#include "capture/compiler/record.h"

#include "base/installation.h"
#include "base/tree.h"
#include "capture/compiler/preload.h"

enum { RECORD_LIMIT = 64 << 20 };

bool swt_recording_is_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, SWT_RECORD_NAME, NULL);
    g_autofree char *problem = swt_recording_problem_path(folder, SWT_FLAGS_SAFE);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(problem, G_FILE_TEST_IS_REGULAR);
}

char *swt_recording_problem_path(const char *folder, SwtFlagLevel level)
{
    return g_build_filename(folder, level == SWT_FLAGS_FAST ? "flags-fast.json" : "flags.json", NULL);
}

char *swt_recording_tuned_path(const char *folder, SwtFlagLevel level)
{
    return g_build_filename(folder, level == SWT_FLAGS_FAST ? "tuned-fast.json" : "tuned.json", NULL);
}

cJSON *swt_recording_read(const char *path, GError **error)
{
    g_autoptr(cJSON) record = swt_json_read_file(path, RECORD_LIMIT, error);
    if (!record || cJSON_GetNumberValue(cJSON_GetObjectItem(record, "format")) == SWT_RECORD_FORMAT)
        return g_steal_pointer(&record);
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: not a build that this version captured", path);
    return NULL;
}

bool swt_recording_write(const cJSON *json, const char *path, GError **error)
{
    g_autofree char *text = cJSON_Print(json);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, text, -1, &cause) ||
           swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
}

const char *swt_recording_text(const cJSON *json, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, key)) ?: "";
}

char *swt_compiler_version(const char *compiler)
{
    char *text = swt_tool_run(NULL, SWT_WORDS(compiler, "--version"), NULL) ?: g_strdup("");
    text[strcspn(text, "\n")] = '\0';
    return text;
}

bool swt_recording_check(const cJSON *record, bool allows_missing, GError **error)
{
    const char *folder = swt_recording_text(record, "folder");
    SWT_JSON_FOR_EACH(file, cJSON_GetObjectItem(record, "files")) {
        SwtHash hash;
        if (swt_tree_hash_file(file->string, &hash, NULL) ? g_strcmp0(hash.text, file->valuestring) != 0
                                                          : !allows_missing)
            return swt_fail(error, SWT_ERROR_INPUT,
                            "%s has changed since %s was captured; capture the build again", file->string,
                            folder);
    }
    SWT_JSON_FOR_EACH(compiler, cJSON_GetObjectItem(record, "compilers")) {
        g_autofree char *version = swt_compiler_version(compiler->string);
        if (g_strcmp0(version, compiler->valuestring) != 0)
            return swt_fail(error, SWT_ERROR_INPUT,
                            "%s is no longer '%s', as when %s was captured; capture the build again",
                            compiler->string, compiler->valuestring ?: "", folder);
    }
    return true;
}

static void add_options(GStrvBuilder *words, const char *text)
{
    g_auto(GStrv) options = g_strsplit(text, " ", -1);
    g_strv_builder_addv(words, (const char **)options);
}

static char *file_prefix(const cJSON *record, const cJSON *unit)
{
    int number = 1;
    for (const cJSON *each = cJSON_GetObjectItem(record, "units")->child; each && each != unit;
         each = each->next)
        number++;
    return g_strdup_printf("file%d_", number);
}

GStrv swt_recording_flags(const cJSON *record, const cJSON *unit, const cJSON *config)
{
    g_autofree char *own = file_prefix(record, unit), *mode_name = g_strconcat(own, "mode", NULL);
    const char *mode = swt_recording_text(config, mode_name), *profile = swt_recording_text(unit, "profile");
    if (g_str_equal(mode, "plain"))
        config = NULL;
    bool switches = config && *swt_recording_text(unit, "other") &&
                    (*swt_recording_text(config, "compiler") != '\0') != g_str_equal(mode, "switch");
    bool is_gcc = g_str_equal(swt_recording_text(unit, "family"), "gcc") != switches;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, swt_recording_text(unit, switches ? "other" : "compiler"));
    SWT_JSON_FOR_EACH(parameter, cJSON_GetObjectItem(record, "parameters")) {
        const char *name = parameter->valuestring ?: "", *text = swt_recording_text(config, name);
        if (*text == '-' && !g_str_has_prefix(name, is_gcc ? "clang_" : "gcc_") &&
            (!g_str_has_prefix(name, "file") || g_str_has_prefix(name, own)))
            add_options(builder, text);
    }
    /* Only the family that links can read its own intermediate code. */
    if (*swt_recording_text(config, "lto") && !switches)
        add_options(builder, is_gcc ? "-flto -ffat-lto-objects" : "-flto");
    /* GCC finds a profile, and the static functions in it, by this stem. Flags may change a function so far
     * that its profile is passed over. */
    const char *pgo = swt_recording_text(config, "pgo");
    if (*pgo && *profile && !switches) {
        add_options(builder,
                    g_str_equal(pgo, "generate")
                        ? "-fprofile-generate"
                        : "-fprofile-use -fprofile-correction -Wno-coverage-mismatch -Wno-missing-profile");
        g_autofree char *stem = g_strconcat(profile, swt_recording_text(config, "level"), NULL);
        g_strv_builder_add_many(builder, "-dumpbase", stem, NULL);
    }
    GStrv words = g_strv_builder_end(builder);
    if (!(words[1] || switches) || !swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-Werror"))
        return words;
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add(builder, "-w"); /* other flags bring other warnings */
    g_strfreev(words);
    return g_strv_builder_end(builder);
}

static bool run(const char *folder, GStrvBuilder *builder, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *output = swt_tool_run(folder, (const char *const *)words, error);
    return output;
}

bool swt_recording_compile(const cJSON *unit, char *const *flags, const char *object, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(object);
    g_mkdir_with_parents(folder, 0777);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, flags[0]);
    /* Fortran's modules are read where the build wrote them, and written beside the object. */
    SWT_JSON_FOR_EACH(option, cJSON_GetObjectItem(unit, "options")) {
        g_autofree char *word = g_strdup(option->valuestring ?: "");
        if (g_str_has_prefix(word, "-J"))
            word[1] = 'I';
        g_strv_builder_add(words, word);
    }
    if (cJSON_IsTrue(cJSON_GetObjectItem(unit, "is_fortran")))
        g_strv_builder_add_many(words, "-J", folder, NULL);
    g_strv_builder_addv(words, (const char **)flags + 1);
    /* Debugging information names the flags, and so would make equal code differ. */
    g_strv_builder_add_many(words, "-g0", "-c", swt_recording_text(unit, "source"), "-o", object, NULL);
    return run(swt_recording_text(unit, "folder"), words, error);
}

bool swt_recording_link(const cJSON *record, const cJSON *objects, const char *const *flags,
                        const char *program, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_mkdir_with_parents(folder, 0777);
    const cJSON *link = cJSON_GetObjectItem(record, "link");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    SWT_JSON_FOR_EACH(word, cJSON_GetObjectItem(link, "words")) {
        const char *kept = word->valuestring ?: "", *fresh = swt_recording_text(objects, kept);
        g_strv_builder_add(words, *fresh ? fresh : kept);
    }
    g_strv_builder_addv(words, (const char **)flags);
    g_strv_builder_add_many(words, "-o", program, NULL);
    return run(swt_recording_text(link, "folder"), words, error);
}

/* A unit in an archive replaces its member in a copy of that. */
static bool build_unit(const cJSON *record, const cJSON *unit, const cJSON *config, const char *scratch,
                       cJSON *objects, GError **error)
{
    const char *kept = swt_recording_text(unit, "object"), *archive = swt_recording_text(unit, "archive");
    g_auto(GStrv) flags = swt_recording_flags(record, unit, config);
    g_autofree char *prefix = file_prefix(record, unit), *name = g_path_get_basename(kept);
    g_autofree char *object = g_build_filename(scratch, prefix, name, NULL);
    if (!swt_recording_compile(unit, flags, object, error))
        return false;
    if (!*archive)
        return cJSON_AddStringToObject(objects, kept, object);
    g_autofree char *copy = g_strdup_printf("%s/%s.a", scratch, swt_hash_text(archive).text);
    if (!*swt_recording_text(objects, archive) &&
        !(swt_tree_copy_file(archive, copy, error) && cJSON_AddStringToObject(objects, archive, copy)))
        return false;
    g_autofree char *output = swt_tool_run(NULL, SWT_WORDS("ar", "rs", copy, object), error);
    return output;
}

bool swt_recording_build(const cJSON *record, const cJSON *config, const char *folder, GError **error)
{
    g_autofree char *scratch = g_build_filename(folder, ".objects", NULL);
    g_autofree char *program = g_build_filename(folder, swt_recording_text(record, "program"), NULL);
    g_autoptr(cJSON) objects = cJSON_CreateObject();
    const char *flag = *swt_recording_text(config, "lto")                           ? "-flto"
                       : g_str_equal(swt_recording_text(config, "pgo"), "generate") ? "-fprofile-generate"
                                                                                    : NULL;
    bool is_built = true;
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units"))
        is_built = is_built && build_unit(record, unit, config, scratch, objects, error);
    is_built = is_built && swt_recording_link(record, objects, SWT_WORDS(flag), program, error);
    swt_tree_remove(scratch);
    return is_built;
}

GStrv swt_preload_environment(bool intercepts, GError **error)
{
    g_autofree char *library = swt_private_file("swarmtune-preload.so", error);
    g_autofree char *program = library ? swt_private_file(SWT_COMPILER_PROGRAM, error) : NULL;
    if (program && strpbrk(library, " :"))
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE,
                    "%s: a path with a space or a colon cannot be preloaded", library);
    if (!program || strpbrk(library, " :"))
        return NULL;
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *libraries = g_strconcat(others ?: "", others ? ":" : "", library, NULL);
    GStrv environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", libraries, true);
    if (!intercepts)
        return environment;
    environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", true); /* a hit starts no compiler */
    return g_environ_setenv(environment, SWT_INTERCEPTOR_VARIABLE, program, true);
}
