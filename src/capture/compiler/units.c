#include "capture/compiler/units.h"

#include "base/tree.h"

enum { FIRST_GCC_WITH_DUMPBASE = 11 };

#define LEAST_SHARE 0.01

typedef struct {
    cJSON *record, *calls;
    cJSON *compiled; /* units by the path of their object */
    unsigned kept_count;
} Reader;

const char *swt_path_within(const char *path, const char *folder)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/')
               ? path + length + (path[length] == '/')
               : NULL;
}

static char *real_path(const char *folder, const char *path)
{
    g_autofree char *whole = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    return realpath(whole, NULL);
}

static SwtCompilerCall parse(const cJSON *logged)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    swt_words_append(builder, cJSON_GetObjectItem(logged, "words"));
    GStrv words = g_strv_builder_end(builder);
    g_autofree char *compiler = words[0];
    words[0] = g_canonicalize_filename(compiler, swt_recording_text(logged, "folder"));
    return swt_call_parse(words);
}

static cJSON *unit_new(const SwtCompilerCall *call, const char *folder, const char *source)
{
    g_autofree char *path = real_path(folder, source);
    cJSON *unit = cJSON_CreateObject();
    cJSON_AddStringToObject(unit, "source", source);
    cJSON_AddStringToObject(unit, "path", path ?: "");
    cJSON_AddStringToObject(unit, "folder", folder);
    cJSON_AddStringToObject(unit, "compiler", call->words[0]);
    cJSON_AddItemToObject(unit, "options", swt_call_words(call, SWT_WORD_OPTION));
    cJSON_AddBoolToObject(unit, "is_fortran", g_ascii_tolower(strrchr(source, '.')[1]) == 'f');
    return unit;
}

/* Probes, whose files are gone, are left out. */
static void note_compilation(const Reader *reader, const SwtCompilerCall *call, const char *folder)
{
    g_autoptr(cJSON) sources = swt_call_words(call, SWT_WORD_SOURCE);
    SWT_JSON_FOR_EACH(source, sources) {
        g_autofree char *target = swt_call_object(call, source->valuestring),
                        *path = real_path(folder, target);
        g_autoptr(cJSON) unit = unit_new(call, folder, source->valuestring);
        if (!path || !*swt_recording_text(unit, "path"))
            continue;
        cJSON_AddStringToObject(unit, "target", target);
        cJSON_DeleteItemFromObjectCaseSensitive(reader->compiled, path);
        cJSON_AddItemToObject(reader->compiled, path, g_steal_pointer(&unit));
    }
}

static bool names(char *const *command, const char *path)
{
    for (char *const *word = command; *word; word++) {
        g_autofree char *found = word == command ? g_find_program_in_path(*word) : g_strdup(*word);
        g_autofree char *real = found ? realpath(found, NULL) : NULL;
        if (g_strcmp0(real, path) == 0)
            return true;
    }
    return false;
}

/* The logged call that linked the program. */
static const cJSON *read_calls(const Reader *reader, char *const *command, char **program, GError **error)
{
    const cJSON *link = NULL;
    bool is_named = false, is_one_of_several = false;
    SWT_JSON_FOR_EACH(logged, reader->calls) {
        const char *folder = swt_recording_text(logged, "folder");
        g_auto(SwtCompilerCall) call = parse(logged);
        if (call.kind == SWT_CALL_COMPILES)
            note_compilation(reader, &call, folder);
        g_autofree char *path =
            call.kind == SWT_CALL_LINKS ? real_path(folder, call.output ?: "a.out") : NULL;
        if (!path || g_strv_contains((const char *const *)call.words, "-shared") ||
            (is_named && !names(command, path)))
            continue;
        is_named = names(command, path);
        is_one_of_several |= *program && !g_str_equal(*program, path);
        g_free(*program);
        *program = g_steal_pointer(&path);
        link = logged;
    }
    if (link && (is_named || !is_one_of_several))
        return link;
    g_set_error(
        error, SWT_ERROR, SWT_ERROR_INPUT, "%s",
        link ? "the build links several programs, and the command names none of them"
             : "the build linked no program with GCC or Clang; have it rebuild all, as `make -B` does");
    return NULL;
}

static char *next_kept(Reader *reader, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_strdup_printf("%s/objects/%u/%s", swt_recording_text(reader->record, "folder"),
                           reader->kept_count++, name);
}

static void add_unit(const Reader *reader, const cJSON *unit, const char *object, const char *archive)
{
    cJSON *copy = cJSON_Duplicate(unit, true);
    cJSON_AddStringToObject(copy, "object", object);
    if (archive)
        cJSON_AddStringToObject(copy, "archive", archive);
    cJSON_AddItemToArray(cJSON_GetObjectItem(reader->record, "units"), copy);
}

/* Their objects stay where the build put them, since only their symbols are read. */
static void add_members(const Reader *reader, const char *archive)
{
    g_autofree char *listing = swt_tool_run(NULL, SWT_WORDS("ar", "t", archive), NULL);
    g_auto(GStrv) members = g_strsplit(listing ?: "", "\n", -1);
    SWT_JSON_FOR_EACH(unit, reader->compiled) {
        const char *name = strrchr(unit->string, '/') + 1;
        g_autofree char *is_same =
            g_strv_contains((const char *const *)members, name)
                ? swt_tool_run(NULL,
                               SWT_WORDS("sh", "-c", "ar p \"$0\" \"$1\" | cmp -s - \"$2\"", archive, name,
                                         unit->string),
                               NULL)
                : NULL;
        if (is_same)
            add_unit(reader, unit, unit->string, archive);
    }
}

/* The archive that -lNAME finds in a folder of -L, or NULL. */
static char *find_library(const SwtCompilerCall *call, const char *folder, const char *name)
{
    for (char **word = call->words + 1; *word; word++) {
        const char *place = !g_str_has_prefix(*word, "-L") ? NULL : (*word)[2] ? *word + 2 : word[1];
        g_autofree char *stem = place ? g_strconcat(place, "/lib", name, NULL) : NULL;
        if (!stem)
            continue;
        g_autofree char *shared_name = g_strconcat(stem, ".so", NULL),
                        *archive_name = g_strconcat(stem, ".a", NULL);
        g_autofree char *shared = real_path(folder, shared_name), *archive = real_path(folder, archive_name);
        if (shared || archive)
            return shared ? NULL : g_steal_pointer(&archive);
    }
    return NULL;
}

/* Sets `kept` where a copy stands for the word. */
static bool keep_input(Reader *reader, const SwtCompilerCall *call, const char *folder, size_t index,
                       char **kept, GError **error)
{
    const char *word = call->words[index];
    if (call->roles[index] == SWT_WORD_SOURCE) {
        g_autoptr(cJSON) unit = unit_new(call, folder, word);
        g_autofree char *name = g_strconcat(word, ".o", NULL);
        *kept = next_kept(reader, name);
        add_unit(reader, unit, *kept, NULL);
        return swt_recording_compile(unit, (char *[]){call->words[0], NULL}, *kept, error);
    }
    g_autofree char *path = g_str_has_prefix(word, "-l")           ? find_library(call, folder, word + 2)
                            : call->roles[index] == SWT_WORD_INPUT ? real_path(folder, word)
                                                                   : NULL;
    bool is_archive = path && g_str_has_suffix(path, ".a");
    const cJSON *unit = path ? cJSON_GetObjectItemCaseSensitive(reader->compiled, path) : NULL;
    if (!unit && !is_archive && !(path && g_str_has_suffix(path, ".o")))
        return true;
    SWT_JSON_FOR_EACH(earlier, cJSON_GetObjectItem(reader->record, "inputs"))
        if (g_str_equal(earlier->string, path))
            return (*kept = g_strdup(earlier->valuestring)) != NULL;
    *kept = next_kept(reader, path);
    cJSON_AddStringToObject(cJSON_GetObjectItem(reader->record, "inputs"), path, *kept);
    if (!swt_tree_copy_file(path, *kept, error))
        return false;
    if (unit)
        add_unit(reader, unit, *kept, NULL);
    if (is_archive)
        add_members(reader, *kept);
    return true;
}

static bool read_link(Reader *reader, const cJSON *logged, GError **error)
{
    const char *folder = swt_recording_text(logged, "folder");
    g_auto(SwtCompilerCall) call = parse(logged);
    cJSON *link = cJSON_AddObjectToObject(reader->record, "link"),
          *words = cJSON_AddArrayToObject(link, "words");
    cJSON_AddStringToObject(link, "folder", folder);
    cJSON_AddArrayToObject(reader->record, "units");
    cJSON_AddObjectToObject(reader->record, "inputs");
    for (size_t index = 0; call.words[index]; index++) {
        g_autofree char *kept = NULL;
        if (!keep_input(reader, &call, folder, index, &kept, error))
            return false;
        if (call.roles[index] != SWT_WORD_OUTPUT && call.roles[index] != SWT_WORD_SIDE_OUTPUT)
            cJSON_AddItemToArray(words, cJSON_CreateString(kept ?: call.words[index]));
    }
    cJSON_DeleteItemFromObject(reader->record, "inputs");
    return true;
}

static void add_file(cJSON *record, const char *folder, const char *name)
{
    cJSON *files = cJSON_GetObjectItem(record, "files") ?: cJSON_AddObjectToObject(record, "files");
    g_autofree char *path = real_path(folder, name);
    SwtHash hash;
    if (path && !*swt_recording_text(files, path) && swt_tree_hash_file(path, &hash, NULL))
        cJSON_AddStringToObject(files, path, hash.text);
}

bool swt_units_read(cJSON *record, const char *log, char *const *command, char **program, GError **error)
{
    g_autofree char *text = NULL;
    g_file_get_contents(log, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    g_autoptr(cJSON) calls = cJSON_CreateArray(), compiled = cJSON_CreateObject();
    for (char **line = lines; *line; line++)
        cJSON_AddItemToArray(calls, cJSON_Parse(*line));
    Reader reader = {record, calls, compiled, 0};
    const cJSON *link = read_calls(&reader, command, program, error);
    if (!link || !read_link(&reader, link, error))
        return false;
    cJSON_AddStringToObject(record, "program",
                            swt_path_within(*program, swt_recording_text(record, "root"))
                                ?: strrchr(*program, '/') + 1);
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units"))
        add_file(record, "/", swt_recording_text(unit, "path"));
    return true;
}

typedef void FunctionVisitor(const char *name, guint64 start, guint64 size, void *data);

static bool visit_functions(const char *path, FunctionVisitor *visit, void *data, GError **error)
{
    g_autofree char *listing = swt_tool_run(NULL, SWT_WORDS("nm", "-P", "--defined-only", path), error);
    g_auto(GStrv) lines = g_strsplit(listing ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (g_strv_length(fields) >= 4 && strchr("tTW", *fields[1]))
            visit(fields[0], g_ascii_strtoull(fields[2], NULL, 16), g_ascii_strtoull(fields[3], NULL, 16),
                  data);
    }
    return listing;
}

typedef struct {
    const guint64 *samples;
    size_t count;
    cJSON *shares; /* by function */
    double sum;
} Profile;

static void count_samples(const char *name, guint64 start, guint64 size, void *data)
{
    Profile *profile = data;
    double hits = 0;
    for (size_t index = 0; index < profile->count; index++)
        hits += profile->samples[index] - start < size;
    if (hits > 0)
        cJSON_AddNumberToObject(profile->shares, name, hits / (double)profile->count);
}

static void sum_shares(const char *name, G_GNUC_UNUSED guint64 start, G_GNUC_UNUSED guint64 size, void *data)
{
    Profile *profile = data;
    SWT_JSON_FOR_EACH(share, profile->shares)
        profile->sum += g_str_equal(share->string, name) ? share->valuedouble : 0;
}

static void insert_by_share(cJSON *list, cJSON *item, double share)
{
    int place = 0;
    SWT_JSON_FOR_EACH(other, list)
        place += cJSON_GetNumberValue(cJSON_GetObjectItem(other, "share")) >= share;
    cJSON_AddNumberToObject(item, "share", MIN(share, 1));
    /* Some releases of cJSON cannot insert in the middle. */
    int later = cJSON_GetArraySize(list) - place;
    cJSON_AddItemToArray(list, item);
    while (later-- > 0)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(list, place));
}

bool swt_units_keep_hot(cJSON *record, const char *program, const guint64 *samples, size_t count,
                        GError **error)
{
    g_autoptr(cJSON) shares = cJSON_CreateObject(), all = cJSON_DetachItemFromObject(record, "units");
    cJSON *hot = cJSON_AddArrayToObject(record, "units"),
          *functions = cJSON_AddArrayToObject(record, "functions");
    Profile profile = {samples, count, shares, 0};
    if (!visit_functions(program, count_samples, &profile, error))
        return false;
    SWT_JSON_FOR_EACH(share, shares) {
        g_autoptr(cJSON) function = cJSON_CreateObject();
        cJSON_AddStringToObject(function, "name", share->string);
        if (share->valuedouble >= LEAST_SHARE)
            insert_by_share(functions, g_steal_pointer(&function), share->valuedouble);
    }
    SWT_JSON_FOR_EACH(unit, all) {
        profile.sum = 0;
        if (!visit_functions(swt_recording_text(unit, "object"), sum_shares, &profile, error))
            return false;
        /* Where the build optimises at link time, any unit's code may lie in any function. */
        if (profile.sum >= LEAST_SHARE ||
            (shares->child && swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-flto")))
            insert_by_share(hot, cJSON_Duplicate(unit, true), profile.sum);
    }
    return hot->child ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "the command spends no time in code that the build compiled into %s; give it a "
                    "longer input, link its libraries statically, and call it by a relative path",
                    swt_recording_text(record, "program"));
}

static const char *note_compiler(cJSON *record, const char *path)
{
    cJSON *compilers =
        cJSON_GetObjectItem(record, "compilers") ?: cJSON_AddObjectToObject(record, "compilers");
    if (!cJSON_GetObjectItemCaseSensitive(compilers, path)) {
        g_autofree char *version = swt_compiler_version(path);
        cJSON_AddStringToObject(compilers, path, version);
    }
    return swt_recording_text(compilers, path);
}

static char *preprocess(const cJSON *unit, const char *compiler, const char *mode)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, compiler);
    swt_words_append(builder, cJSON_GetObjectItem(unit, "options"));
    g_strv_builder_add_many(builder, "-w", mode, swt_recording_text(unit, "source"), NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return swt_tool_run(swt_recording_text(unit, "folder"), (const char *const *)words, NULL);
}

/* The families' OpenMP libraries do not mix. */
static void describe_c_unit(cJSON *record, cJSON *unit, bool is_gcc)
{
    const char *compiler = swt_recording_text(unit, "compiler");
    g_autofree char *rule = preprocess(unit, compiler, "-MM");
    g_auto(GStrv) headers = g_regex_split_simple("(?:(?<!\\\\) |\\\\?\n)+", rule ?: "", G_REGEX_RAW, 0);
    for (char **header = headers; *header; header++) {
        g_autoptr(GString) name = g_string_new(*header);
        g_string_replace(name, "\\ ", " ", 0);
        add_file(record, swt_recording_text(unit, "folder"), name->str);
    }
    bool is_plus = strstr(strrchr(compiler, '/'), "++");
    g_autofree char *other = g_find_program_in_path(is_gcc    ? is_plus ? "clang++" : "clang"
                                                    : is_plus ? "g++"
                                                              : "gcc");
    g_autofree char *accepted =
        other && !swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-f(openmp|lto)")
            ? preprocess(unit, other, "-fsyntax-only")
            : NULL;
    if (accepted && note_compiler(record, other))
        cJSON_AddStringToObject(unit, "other", other);
}

void swt_units_describe(cJSON *record)
{
    int number = 0;
    for (cJSON *unit = cJSON_GetObjectItem(record, "units")->child; unit; unit = unit->next) {
        const char *compiler = swt_recording_text(unit, "compiler");
        bool is_gcc = !strstr(note_compiler(record, compiler), "clang");
        cJSON_AddStringToObject(unit, "family", is_gcc ? "gcc" : "clang");
        if (!cJSON_IsTrue(cJSON_GetObjectItem(unit, "is_fortran")))
            describe_c_unit(record, unit, is_gcc);
        g_autofree char *major =
            is_gcc ? swt_tool_run(NULL, SWT_WORDS(compiler, "-dumpversion"), NULL) : NULL;
        g_autofree char *stem =
            g_strdup_printf("%s/profiles/%d", swt_recording_text(record, "folder"), ++number);
        if (major && g_ascii_strtoll(major, NULL, 10) >= FIRST_GCC_WITH_DUMPBASE &&
            !swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-fprofile"))
            cJSON_AddStringToObject(unit, "profile", stem);
    }
}
