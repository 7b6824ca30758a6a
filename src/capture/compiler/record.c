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

double swt_recording_number(const cJSON *json, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, key);
    return item ? item->valuedouble : 0;
}

int swt_recording_group_count(const cJSON *record)
{
    const cJSON *units = cJSON_GetObjectItem(record, "units");
    return (int)swt_recording_number(cJSON_GetArrayItem(units, cJSON_GetArraySize(units) - 1), "group");
}

const char *swt_path_within(const char *path, const char *folder)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/')
               ? path + length + (path[length] == '/')
               : NULL;
}

char *swt_recording_copy_of(const cJSON *record, const char *folder, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    const char *inner = swt_path_within(whole, swt_recording_text(record, "root"));
    return inner ? g_build_filename(swt_recording_text(record, "folder"), "data", inner, NULL) : NULL;
}

char *swt_recording_locate(const cJSON *record, const char *folder, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    g_autofree char *copy = swt_recording_copy_of(record, folder, path);
    return copy && !g_file_test(whole, G_FILE_TEST_EXISTS) && g_file_test(copy, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&copy)
               : g_strdup(path);
}

char *swt_compiler_version(const char *compiler)
{
    char *text = swt_tool_run(NULL, SWT_WORDS(compiler, "--version"), NULL) ?: g_strdup("");
    text[strcspn(text, "\n")] = '\0';
    return text;
}

bool swt_recording_check(const cJSON *record, GError **error)
{
    const char *folder = swt_recording_text(record, "folder");
    SWT_JSON_FOR_EACH(file, cJSON_GetObjectItem(record, "files")) {
        SwtHash hash;
        if (swt_tree_hash_file(file->string, &hash, NULL) && g_strcmp0(hash.text, file->valuestring) != 0)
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

bool swt_recording_chooses(const cJSON *config, const char *choice)
{
    SWT_JSON_FOR_EACH(member, config)
        if (g_str_equal(member->string + strcspn(member->string, "_") + 1, choice))
            return true;
    return false;
}

/* Flags may change a function so far that its profile is passed over. Without partial training, GCC compiles
 * for size what the captured inputs never ran, which slows other inputs. */
static void add_profile(GStrvBuilder *words, const cJSON *record, const cJSON *unit, bool is_gcc,
                        bool records)
{
    const char *folder = swt_recording_text(record, "folder");
    if (is_gcc) {
        add_options(words, records ? "-fprofile-generate"
                                   : "-fprofile-use -fprofile-partial-training -fprofile-correction "
                                     "-Wno-coverage-mismatch");
        /* GCC finds a profile, and the static functions in it, by this stem. */
        g_strv_builder_add_many(words, "-dumpbase", swt_recording_text(unit, "profile"), NULL);
        return;
    }
    g_autofree char *flag = records
                                ? g_strconcat("-fprofile-instr-generate=", folder, "/profiles/raw/%m", NULL)
                                : g_strconcat("-fprofile-instr-use=", folder, "/" SWT_CLANG_PROFILE, NULL);
    g_strv_builder_add(words, flag);
}

static bool has_profile(const cJSON *record, const cJSON *unit, bool is_gcc)
{
    g_autofree char *path =
        is_gcc ? g_strconcat(swt_recording_text(unit, "profile"), ".gcda", NULL)
               : g_build_filename(swt_recording_text(record, "folder"), SWT_CLANG_PROFILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool has_choice(const cJSON *unit, const cJSON *config, const char *choice)
{
    g_autofree char *name =
        g_strdup_printf(SWT_GROUP_PREFIX "%s", (int)swt_recording_number(unit, "group"), choice);
    return *swt_recording_text(config, name);
}

static bool has_other_compiler(const cJSON *unit, const cJSON *config)
{
    return *swt_recording_text(unit, "other") && has_choice(unit, config, "compiler");
}

/* A link reads one family's intermediate code. The hottest unit that can have it decides whose. */
static const cJSON *find_lto_leader(const cJSON *record, const cJSON *config)
{
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units"))
        if (has_choice(unit, config, "lto") &&
            (!has_other_compiler(unit, config) || *swt_recording_text(unit, "plugin")))
            return unit;
    return NULL;
}

const char *swt_recording_link_flag(const cJSON *record, const cJSON *config)
{
    const cJSON *leader = find_lto_leader(record, config);
    return !leader                              ? NULL
           : has_other_compiler(leader, config) ? swt_recording_text(leader, "plugin")
                                                : "-flto=auto";
}

GStrv swt_recording_flags(const cJSON *record, const cJSON *unit, const cJSON *config)
{
    g_autofree char *prefix = g_strdup_printf(SWT_GROUP_PREFIX, (int)swt_recording_number(unit, "group"));
    g_autoptr(cJSON) own = cJSON_CreateObject();
    SWT_JSON_FOR_EACH(member, config)
        if (g_str_has_prefix(member->string, prefix))
            cJSON_AddStringToObject(own, member->string + strlen(prefix), member->valuestring ?: "");
    bool switches = has_other_compiler(unit, config);
    bool is_gcc = g_str_equal(swt_recording_text(unit, "family"), "gcc") != switches;
    const char *pgo = swt_recording_text(own, "pgo"), *own_level = "";
    bool records = g_str_equal(pgo, "generate");
    bool is_guided =
        *pgo && *swt_recording_text(unit, "profile") && (records || has_profile(record, unit, is_gcc));
    SWT_JSON_FOR_EACH(option, cJSON_GetObjectItem(unit, "options"))
        own_level = g_str_has_prefix(option->valuestring, "-O") ? option->valuestring : own_level;
    /* GCC's profile fits only the level that it was recorded at. */
    const char *level = is_guided && is_gcc ? "-O3" : swt_recording_text(own, "level");

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, swt_recording_text(unit, switches ? "other" : "compiler"));
    if (!g_str_equal(level, own_level) && !g_str_equal(own_level, "-Ofast"))
        add_options(builder, level);
    SWT_JSON_FOR_EACH(choice, own)
        if (*choice->valuestring == '-' && !g_str_equal(choice->string, "level") &&
            !g_str_has_prefix(choice->string, is_gcc ? "clang_" : "gcc_"))
            add_options(builder, choice->valuestring);
    const cJSON *leader = has_choice(unit, config, "lto") ? find_lto_leader(record, config) : NULL;
    if (leader && has_other_compiler(leader, config) == switches)
        add_options(builder, is_gcc ? "-flto -ffat-lto-objects" : "-flto"); /* fat ones serve any link */
    if (is_guided)
        add_profile(builder, record, unit, is_gcc, records);
    GStrv words = g_strv_builder_end(builder);
    if (!(words[1] || switches) || !swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-Werror"))
        return words;
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add(builder, "-w"); /* other flags bring other warnings */
    g_strfreev(words);
    return g_strv_builder_end(builder);
}

GStrv swt_preload_environment(bool intercepts, GError **error)
{
    g_autofree char *library = swt_private_file(SWT_PRELOAD_LIBRARY, error);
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
