#include "capture/compiler/units.h"

#include "base/tree.h"
#include "capture/compiler/building.h"
#include "capture/compiler/preload.h"

typedef struct {
    cJSON *record, *calls;
    cJSON *compiled; /* units by the path of their object */
    cJSON *shared;   /* logged calls by the path of the shared library that they link */
    cJSON *inputs;   /* what stands for an input of a link, by its path */
    unsigned kept_count;
} Reader;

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
        bool is_shared = path && g_strv_contains((const char *const *)call.words, "-shared");
        if (is_shared) {
            cJSON_DeleteItemFromObjectCaseSensitive(reader->shared, path);
            cJSON_AddItemToObject(reader->shared, path, cJSON_Duplicate(logged, true));
        }
        if (!path || is_shared || (is_named && !names(command, path)))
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

static void add_members(Reader *reader, const char *archive)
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
        g_autofree char *kept = is_same ? next_kept(reader, name) : NULL;
        if (kept && swt_tree_copy_file(unit->string, kept, NULL))
            add_unit(reader, unit, kept, archive);
    }
}

/* The library that -lNAME finds in a folder of -L, or NULL. */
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
            return g_strdup(shared ?: archive);
    }
    return NULL;
}

static bool read_link(Reader *reader, const cJSON *logged, const char *output, GError **error);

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
        return swt_recording_compile(reader->record, unit, (char *[]){call->words[0], NULL}, *kept, error);
    }
    g_autofree char *path = g_str_has_prefix(word, "-l")           ? find_library(call, folder, word + 2)
                            : call->roles[index] == SWT_WORD_INPUT ? real_path(folder, word)
                                                                   : NULL;
    bool is_archive = path && g_str_has_suffix(path, ".a");
    const cJSON *unit = path ? cJSON_GetObjectItemCaseSensitive(reader->compiled, path) : NULL;
    const cJSON *shared = path ? cJSON_GetObjectItemCaseSensitive(reader->shared, path) : NULL;
    if (!unit && !shared && !is_archive && !(path && g_str_has_suffix(path, ".o")))
        return true;
    SWT_JSON_FOR_EACH(earlier, reader->inputs)
        if (g_str_equal(earlier->string, path))
            return (*kept = g_strdup(earlier->valuestring)) != NULL;
    *kept = next_kept(reader, path);
    cJSON_AddStringToObject(reader->inputs, path, *kept);
    if (shared)
        return read_link(reader, shared, *kept, error);
    if (!swt_tree_copy_file(path, *kept, error))
        return false;
    if (unit)
        add_unit(reader, unit, *kept, NULL);
    if (is_archive)
        add_members(reader, *kept);
    return true;
}

static bool read_link(Reader *reader, const cJSON *logged, const char *output, GError **error)
{
    const char *folder = swt_recording_text(logged, "folder");
    g_auto(SwtCompilerCall) call = parse(logged);
    g_autoptr(cJSON) link = cJSON_CreateObject();
    cJSON *words = cJSON_AddArrayToObject(link, "words"),
          *links = cJSON_GetObjectItem(reader->record, "links");
    cJSON_AddStringToObject(link, "output", output);
    cJSON_AddStringToObject(link, "folder", folder);
    for (size_t index = 0; call.words[index]; index++) {
        g_autofree char *kept = NULL;
        if (!keep_input(reader, &call, folder, index, &kept, error))
            return false;
        if (call.roles[index] != SWT_WORD_OUTPUT && call.roles[index] != SWT_WORD_SIDE_OUTPUT)
            cJSON_AddItemToArray(words, cJSON_CreateString(kept ?: call.words[index]));
    }
    cJSON_AddItemToArray(links, g_steal_pointer(&link));
    return cJSON_GetArraySize(links) <= SWT_MOST_PARTS ||
           swt_fail(error, SWT_ERROR_INPUT, "the program has more than %d shared libraries of its own",
                    SWT_MOST_PARTS - 1);
}

static void add_file(cJSON *record, const char *folder, const char *name)
{
    cJSON *files = cJSON_GetObjectItem(record, "files") ?: cJSON_AddObjectToObject(record, "files");
    g_autofree char *path = real_path(folder, name);
    g_autofree char *data = g_build_filename(swt_recording_text(record, "folder"), "data", NULL);
    const char *generated = path ? swt_path_within(path, data) : NULL; /* is watched where a build puts it */
    g_autofree char *watched =
        generated ? g_build_filename(swt_recording_text(record, "root"), generated, NULL) : g_strdup(path);
    SwtHash hash;
    if (path && !*swt_recording_text(files, watched) && swt_tree_hash_file(path, &hash, NULL))
        cJSON_AddStringToObject(files, watched, hash.text);
}

bool swt_units_read(cJSON *record, const char *log, char *const *command, char **program, GError **error)
{
    g_autofree char *text = NULL;
    g_file_get_contents(log, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    g_autoptr(cJSON) calls = cJSON_CreateArray(), compiled = cJSON_CreateObject();
    for (char **line = lines; *line; line++)
        cJSON_AddItemToArray(calls, cJSON_Parse(*line));
    g_autoptr(cJSON) shared = cJSON_CreateObject(), inputs = cJSON_CreateObject();
    Reader reader = {record, calls, compiled, shared, inputs, 0};
    cJSON_AddArrayToObject(record, "links");
    cJSON_AddArrayToObject(record, "units");
    const cJSON *link = read_calls(&reader, command, program, error);
    if (!link || !read_link(&reader, link, "", error))
        return false;
    cJSON_AddStringToObject(record, "program",
                            swt_path_within(*program, swt_recording_text(record, "root"))
                                ?: strrchr(*program, '/') + 1);
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units"))
        add_file(record, "/", swt_recording_text(unit, "path"));
    return true;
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

/* Clang names its linker plugin only in the commands that it would run. */
static void add_plugin(cJSON *unit, const char *clang)
{
    g_autofree char *plan =
        swt_tool_run(NULL, SWT_WORDS("sh", "-c", "\"$0\" -flto -### /dev/null 2>&1", clang), NULL);
    g_auto(GStrv) parts = g_regex_split_simple("\"-plugin\" \"([^\",]+)\"", plan ?: "", G_REGEX_RAW, 0);
    g_autofree char *flag = g_strv_length(parts) > 1 ? g_strconcat("-Wl,-plugin,", parts[1], NULL) : NULL;
    if (flag)
        cJSON_AddStringToObject(unit, "plugin", flag);
}

/* The families' OpenMP libraries do not mix. */
static void describe_c_unit(cJSON *record, cJSON *unit, bool is_gcc)
{
    const char *compiler = swt_recording_text(unit, "compiler");
    g_autofree char *rule = swt_recording_call(record, unit, SWT_WORDS(compiler, "-w", "-MM"), NULL);
    g_auto(GStrv) headers = g_regex_split_simple("(?:(?<!\\\\) |\\\\?\n)+", rule ?: "", G_REGEX_RAW, 0);
    for (char **header = headers; *header; header++) {
        g_autoptr(GString) name = g_string_new(*header);
        g_string_replace(name, "\\ ", " ", 0);
        add_file(record, swt_recording_text(unit, "folder"), name->str);
    }
    g_autofree char *other = swt_other_compiler(compiler, is_gcc);
    g_autofree char *accepted =
        other && !swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-f(openmp|lto)")
            ? swt_recording_call(record, unit, SWT_WORDS(other, "-w", "-fsyntax-only"), NULL)
            : NULL;
    if (accepted && note_compiler(record, other))
        cJSON_AddStringToObject(unit, "other", other);
    if (accepted && is_gcc)
        add_plugin(unit, other);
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
        g_autofree char *stem =
            g_strdup_printf("%s/profiles/%d", swt_recording_text(record, "folder"), ++number);
        if (!swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-fprofile"))
            cJSON_AddStringToObject(unit, "profile", stem);
    }
}
