#include "problem/commands.h"

#include "base/tree.h"
#include "problem/reader.h"

enum { FILE_LIMIT = 20000 };

#define LISTING_TYPE "a(aybs)" /* the end of a path, whether it is executable, and its hash */

static bool is_hidden(const char *path, G_GNUC_UNUSED const void *data)
{
    return strrchr(path, '/')[1] == '.';
}

static GVariant *ask_listing(const char *path, G_GNUC_UNUSED const void *context, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_auto(GStrv) names = is_folder ? swt_tree_list(path, is_hidden, NULL) : g_new0(char *, 1);
    if (g_strv_length(names) > FILE_LIMIT) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: more than %d files", path, FILE_LIMIT);
        return NULL;
    }
    g_auto(GVariantBuilder) listing = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(LISTING_TYPE));
    for (guint index = 0; index == 0 || names[index - 1]; index++) {
        g_autofree char *end = g_strconcat(is_folder ? "/" : "", index ? names[index - 1] : "", NULL);
        g_autofree char *file = g_strconcat(path, end, NULL);
        SwtHash hash = {""};
        if (!g_str_has_suffix(end, "/") && !swt_tree_hash_file(file, &hash, error))
            return NULL;
        g_variant_builder_add(&listing, "(^aybs)", end, g_file_test(file, G_FILE_TEST_IS_EXECUTABLE),
                              hash.text);
    }
    return g_variant_builder_end(&listing);
}

/* What lies outside the problem's folder is known to the commands by the last part of its name. The contents
 * of FOLDER/. lie in the commands' folder itself. */
static bool read_files(const SwtReader *reader, const cJSON *list, bool are_sources, GArray *files,
                       GString *key)
{
    SwtDefinition *definition = reader->definition;
    g_autofree char *own_name = g_path_get_basename(definition->problem.path);
    g_autofree char *own_path =
        g_build_filename(definition->folder, own_name, NULL); /* no source of itself */
    SWT_EACH_ITEM(item, list) {
        g_autofree char *written = swt_reader_path(item);
        g_autofree char *path = g_canonicalize_filename(written, definition->folder);
        size_t length = strlen(definition->folder);
        bool is_inside = g_str_has_prefix(path, definition->folder) && (!path[length] || path[length] == '/');
        const char *start = g_str_has_suffix(written, "/.") ? ""
                            : is_inside                     ? path + length
                                                            : strrchr(path, '/'),
                   *end = NULL, *hash = NULL;
        GVariant *listing =
            swt_snapshot_ask(definition->snapshot, "listing", path, ask_listing, NULL, reader->error);
        if (!listing)
            return swt_reader_blame(reader, item);
        for (gsize index = 0; index < g_variant_n_children(listing); index++) {
            gboolean is_executable = false;
            g_variant_get_child(listing, index, "(^&ayb&s)", &end, &is_executable, &hash);
            g_autofree char *name = g_strconcat(start, end, NULL), *whole = g_strconcat(path, end, NULL);
            if (!name[1] || (*end && g_str_equal(whole, own_path)))
                continue;
            SwtCommandFile file = {swt_reader_keep_text(reader, name + 1), NULL, is_executable, are_sources};
            if (*hash && !(file.path = swt_snapshot_data(definition->snapshot, whole, reader->error)))
                return swt_reader_blame(reader, item);
            g_array_append_val(files, file);
            g_string_append_printf(key, "%zu:%s %s\n", strlen(name), name, hash);
        }
    }
    return true;
}

static bool read_pattern(const SwtReader *reader, const cJSON *item, int groups, const char **text)
{
    if (!item)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) pattern = swt_output_pattern(item->valuestring, &cause);
    if (!pattern)
        return swt_reader_fail(reader, item, "%s", cause->message);
    *text = swt_reader_keep_text(reader, item->valuestring);
    return g_regex_get_capture_count(pattern) >= groups ||
           swt_reader_fail(reader, item, "needs a group around the number, as in 'took (\\S+) s'");
}

static bool read_time(const SwtReader *reader, const cJSON *json, SwtCommands *commands)
{
    const cJSON *time = swt_member(json, "Time");
    commands->counts_processor_time = swt_member_is(json, "Clock", "processor");
    commands->time_unit_ms = swt_member_is(time, "Unit", "s")    ? 1e3
                             : swt_member_is(time, "Unit", "ms") ? 1
                             : swt_member_is(time, "Unit", "us") ? 1e-3
                                                                 : 1e-6;
    if (time && swt_member(json, "Clock"))
        return swt_reader_fail(reader, time, "give Time or Clock, not both");
    return !time ||
           (swt_reader_require(reader, time, "Pattern") && swt_reader_require(reader, time, "Unit") &&
            read_pattern(reader, swt_member(time, "Pattern"), 1, &commands->time_pattern));
}

static const char *keep_hash(const SwtReader *reader, const GString *key)
{
    return swt_reader_keep_text(reader, swt_hash_text(key->str).text);
}

/* A flag that is off by default is left out of texts and keys while it is off, as a device's flags are. */
static const char *read_defaults(const SwtReader *reader, const SwtCommands *commands)
{
    const SwtDefinition *definition = reader->definition;
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s\n%s\n%g %d", commands->ignored ?: "", commands->time_pattern ?: "",
                    commands->time_unit_ms, commands->counts_processor_time);
    for (guint index = 0; index < definition->parameters->len; index++) {
        SwtParameter *parameter = swt_definition_parameter(definition, index);
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const char *value = swt_value_text(parameter->values[definition->problem.start[index]], buffer);
        if (parameter->role == SWT_PARAMETER_FLAG && definition->problem.start[index] == 0 && !*value)
            parameter->role = SWT_PARAMETER_DEVICE_FLAG;
        else
            g_string_append_printf(key, "\n%s=%s", parameter->name, value);
    }
    return keep_hash(reader, key);
}

bool swt_read_commands(SwtReader *reader, const cJSON *json)
{
    static const char *const NONE[] = {NULL};
    SwtDefinition *definition = reader->definition;
    SwtProblem *problem = &definition->problem;
    if (reader->specification)
        return swt_reader_fail(reader, json, "give it or a KernelSpecification, not both");
    if (definition->size_option)
        return swt_reader_fail(reader, json, "commands take no --size; list the inputs in Run");
    const cJSON *runs = swt_reader_require(reader, json, "Run");
    if (!runs || swt_item_count(runs) == 0)
        return runs && swt_reader_fail(reader, runs, "the list is empty");
    SwtCommands *commands = swt_definition_keep(definition, g_new0(SwtCommands, 1));
    const char **texts = swt_definition_keep(definition, g_new0(const char *, swt_item_count(runs) + 1));
    commands->runs = texts;
    commands->build = swt_definition_keep(definition, g_strdup(swt_member_text(json, "Build", NULL)));
    commands->measure = swt_definition_keep(definition, g_strdup(swt_member_text(json, "Measure", NULL)));
    g_autoptr(GString) code = g_string_new(commands->build), input = g_string_new(NULL);
    if (commands->measure)
        g_string_append_printf(code, "\n\n%s\n", commands->measure);
    SWT_EACH_ITEM(run, runs) {
        *texts++ = swt_reader_keep_text(reader, run->valuestring);
        g_string_append_printf(input, "%zu:%s\n", strlen(run->valuestring), run->valuestring);
    }
    g_autoptr(GArray) files = g_array_new(true, true, sizeof(SwtCommandFile));
    if (!read_time(reader, json, commands) ||
        !read_pattern(reader, swt_member(json, "Ignore"), 0, &commands->ignored) ||
        !read_files(reader, swt_member(json, "Sources"), true, files, code) ||
        !read_files(reader, swt_member(json, "Data"), false, files, input))
        return false;
    commands->files =
        swt_definition_keep(definition, g_memdup2(files->data, (files->len + 1) * sizeof(SwtCommandFile)));
    /* To all that plans launches, commands are a kernel without code, arguments or dimensions. */
    definition->kernel = (SwtKernel){.name = "",
                                     .written_options = "",
                                     .options = "",
                                     .text = "",
                                     .code = "",
                                     .files = NONE,
                                     .name_parts = g_new0(char *, 1)};
    problem->commands = commands;
    problem->language = SWT_COMMAND_LANGUAGE;
    problem->kernel_name = problem->name;
    problem->problem_key = keep_hash(reader, code);
    problem->input_key = keep_hash(reader, input);
    problem->reference_key = read_defaults(reader, commands);
    const char *broken = swt_space_broken_condition(problem->space, problem->start);
    return !broken ||
           swt_reader_fail(reader, json, "all is compared with the Defaults, which break the condition '%s'",
                           broken);
}
