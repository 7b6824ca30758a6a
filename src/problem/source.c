/* A kernel's options and files, and the macros that its code can read. */
#include "problem/reader.h"
#include "problem/source/join.h"
#include "problem/source/options.h"
#include "problem/source/words.h"

static const SwtMacro KERNEL_TUNER_MACROS[] = {
    {"grid_size_x", SWT_MACRO_GROUP_COUNT, 0}, {"grid_size_y", SWT_MACRO_GROUP_COUNT, 1},
    {"grid_size_z", SWT_MACRO_GROUP_COUNT, 2}, {"block_size_x", SWT_MACRO_GROUP_SIZE, 0},
    {"block_size_y", SWT_MACRO_GROUP_SIZE, 1}, {"block_size_z", SWT_MACRO_GROUP_SIZE, 2},
    {"kernel_tuner", SWT_MACRO_ONE, 0},
};

/* A reference kernel takes what it leaves out from the tuned one. */
static const cJSON *own_or_inherited(const SwtReader *reader, const cJSON *json, const char *key)
{
    return swt_member(swt_member(json, key) ? json : reader->specification, key);
}

static bool read_options(const SwtReader *reader, const cJSON *list, SwtKernel *kernel, GPtrArray *folders)
{
    g_autoptr(GString) written = g_string_new(""), options = g_string_new("");
    SWT_EACH_ITEM(item, list)
        swt_options_append(written, item->valuestring);
    g_auto(GStrv) words = swt_options_split(written->str);
    for (char **word = words; *word; word++) {
        if (swt_option_reads_file(*word))
            return swt_reader_fail(reader, list,
                                   "'%s' is not supported; use -I, or list the file in KernelFile", *word);
        char *folder = swt_option_folder(*word);
        if (folder)
            g_ptr_array_add(folders, folder);
        else
            swt_options_append(options, *word);
    }
    g_ptr_array_add(folders, NULL);
    kernel->written_options = swt_reader_keep_text(reader, written->str);
    kernel->options = swt_reader_keep_text(reader, options->str);
    return true;
}

/* Looks beside the T1 file, as KTT does, then one folder up, as Kernel Tuner does. */
static bool find_files(const SwtReader *reader, const cJSON *list, GPtrArray *paths)
{
    const SwtDefinition *definition = reader->definition;
    if (swt_item_count(list) == 0)
        return swt_reader_fail(reader, reader->specification, "'KernelFile' is missing");
    SWT_EACH_ITEM(item, list) {
        g_autofree char *beside = swt_reader_path(item);
        g_autofree char *above = g_build_filename("..", beside, NULL);
        if (swt_snapshot_find(definition->snapshot, definition->folder, beside))
            g_ptr_array_add(paths, g_steal_pointer(&beside));
        else if (swt_snapshot_find(definition->snapshot, definition->folder, above))
            g_ptr_array_add(paths, g_steal_pointer(&above));
        else
            return swt_reader_lacks_file(reader, item);
    }
    g_ptr_array_add(paths, NULL);
    return true;
}

/* A #define for every text that options and parameters can give a macro. Unless `named`, the parameters' own
 * names are left out. */
static char *outside_definitions(const SwtDefinition *definition, const SwtKernel *kernel, bool named)
{
    GString *lines = g_string_new("");
    swt_options_append_directives(lines, kernel->options);
    for (size_t i = 0; i < definition->scope.parameter_count; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        for (const SwtValue *value = parameter->values; value < parameter->values + parameter->value_count;
             value++) {
            if (parameter->role != SWT_PARAMETER_MACRO) {
                swt_options_append_directives(lines, value->text);
            } else if (value->kind == SWT_VALUE_TEXT || value == parameter->values) {
                g_autofree char *text = g_strdup(value->kind == SWT_VALUE_TEXT ? value->text : "");
                g_string_append_printf(lines, "#define %s %s\n", named ? parameter->name : "",
                                       g_strdelimit(text, "\r\n", ' '));
            }
        }
    }
    return g_string_free(lines, false);
}

static bool is_readable(GHashTable *words, const char *name)
{
    return g_hash_table_contains(words, name) ||
           (g_hash_table_contains(words, "##") && swt_words_spell(words, name, strlen(name)));
}

static void find_macros(SwtDefinition *definition, SwtKernel *kernel, GHashTable *words)
{
    const SwtFormulaScope *scope = &definition->scope;
    SwtMacro *macros = swt_definition_keep(
        definition, g_new(SwtMacro, G_N_ELEMENTS(KERNEL_TUNER_MACROS) + scope->parameter_count));
    kernel->macros = macros;
    for (size_t i = 0; i < G_N_ELEMENTS(KERNEL_TUNER_MACROS); i++) {
        const SwtMacro *macro = &KERNEL_TUNER_MACROS[i];
        bool offered = kernel->geometry.has_size_macros || macro->kind == SWT_MACRO_ONE;
        bool is_parameter = (size_t)swt_scope_find(scope, macro->name) < scope->parameter_count;
        if (offered && !is_parameter && is_readable(words, macro->name))
            macros[kernel->macro_count++] = *macro;
    }
    for (size_t i = 0; i < scope->parameter_count; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        if (parameter->role == SWT_PARAMETER_MACRO && is_readable(words, parameter->name))
            macros[kernel->macro_count++] = (SwtMacro){parameter->name, SWT_MACRO_PARAMETER, i};
    }
}

/* A source that defines a parameter before it looks at it would run the same code under every value's name,
 * so such lines are blanked. `names`, unless it is NULL, gets those parameters. */
static char *blank_overrides(const SwtDefinition *definition, char *text, GPtrArray *names)
{
    g_autofree SwtLexeme *tokens = swt_lexemes_new(text);
    for (size_t index = 0; index < definition->scope.parameter_count; index++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, index);
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const char *only = parameter->value_count == 1 ? swt_value_text(parameter->values[0], buffer) : NULL;
        if (parameter->role == SWT_PARAMETER_MACRO && strstr(text, parameter->name) &&
            swt_lexemes_blank_definitions(tokens, parameter->name, only) && names)
            g_ptr_array_add(names, (char *)parameter->name);
    }
    return text;
}

static void plan_copies(SwtDefinition *definition, const char *outside)
{
    const SwtKernel *kernel = &definition->kernel;
    g_autoptr(GString) definitions = g_string_new(outside);
    g_autoptr(GHashTable) varying = swt_words_new();
    for (const SwtMacro *macro = kernel->macros; macro < kernel->macros + kernel->macro_count; macro++) {
        g_string_append_printf(definitions, "#define %s\n", macro->name);
        if (macro->kind == SWT_MACRO_PARAMETER
                ? swt_definition_parameter(definition, macro->index)->value_count > 1
                : macro->kind != SWT_MACRO_ONE)
            g_hash_table_add(varying, g_strdup(macro->name));
    }
    SwtCopyPlan *plan = &definition->copies;
    if (!strcasestr(kernel->options, "-cl-std=CLC++") &&
        swt_copy_plan_make(definitions->str, kernel->code, varying, plan) &&
        !g_strv_contains((const char *const *)plan->names, kernel->name))
        g_clear_pointer(&plan->names, g_strfreev);
}

/* An application's compiler knows nothing of the T1 file's folder, so it is told where the headers were
 * found. The options as written follow, for an application that has its own copy of them. */
static const char *with_folders(const SwtReader *reader, const SwtKernel *kernel, const GPtrArray *paths,
                                const GPtrArray *folders)
{
    const char *base = reader->definition->folder;
    g_autoptr(GString) options = g_string_new("");
    for (char **path = (char **)paths->pdata; *path; path++) {
        g_autofree char *beside = g_path_get_dirname(*path);
        swt_options_add_folder(options, base, beside);
    }
    for (char **folder = (char **)folders->pdata; *folder; folder++)
        swt_options_add_folder(options, base, *folder);
    swt_options_add_folder(options, base, ".");
    swt_options_append(options, kernel->written_options);
    return swt_reader_keep_text(reader, options->str);
}

static bool read_name(const SwtReader *reader, const cJSON *json, const cJSON *name, SwtKernel *kernel)
{
    static const char CXX_NAME[] = "^(::)?[A-Za-z_]\\w*(::[A-Za-z_]\\w*)*( ?<[-+*/%\\w :,<>()&]*>)?$";
    g_autoptr(GString) text = g_string_new(name->valuestring);
    const cJSON *types = swt_member(json, "KernelTypeNames");
    SWT_EACH_ITEM(type, types)
        g_string_append_printf(text, "%s%s", text->len > strlen(name->valuestring) ? ", " : "<",
                               type->valuestring);
    g_string_append(text, swt_item_count(types) > 0 ? ">" : "");
    if (swt_problem_is_cuda(&reader->definition->problem)
            ? !g_regex_match_simple(CXX_NAME, text->str, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
            : !swt_is_identifier(text->str))
        return swt_reader_fail(reader, name, "'%s' cannot name a kernel", text->str);
    kernel->name = swt_reader_keep_text(reader, text->str);
    kernel->name_parts = g_regex_split_simple("(\\W+)", text->str, G_REGEX_RAW, 0);
    return true;
}

bool swt_read_source(SwtReader *reader, const cJSON *json, SwtKernel *kernel)
{
    SwtDefinition *definition = reader->definition;
    const cJSON *name = swt_reader_require(reader, json, "KernelName");
    const cJSON *files = own_or_inherited(reader, json, "KernelFile");
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!name || !read_options(reader, own_or_inherited(reader, json, "CompilerOptions"), kernel, folders) ||
        !find_files(reader, files, paths) || !read_name(reader, json, name, kernel))
        return false;
    bool is_cuda = swt_problem_is_cuda(&definition->problem);

    g_autofree char *named = outside_definitions(definition, kernel, true);
    g_autoptr(GHashTable) outside_words = swt_words_new();
    swt_words_add_text(outside_words, named);
    SwtIncludeContext context = {definition->snapshot, definition->folder,
                                 (const char *const *)folders->pdata, outside_words, is_cuda};
    SwtJoinedSource joined;
    if (!swt_include_join(&context, (const char *const *)paths->pdata, &joined, reader->error))
        return false;
    g_autoptr(GPtrArray) overridden = g_ptr_array_new();
    kernel->text = swt_definition_keep(definition, blank_overrides(definition, joined.text, NULL));
    kernel->code = swt_definition_keep(definition, blank_overrides(definition, joined.code, overridden));
    kernel->files = swt_definition_keep(definition, joined.files);
    if (g_strv_length((char **)joined.files) >= paths->len) /* it includes something */
        kernel->written_options = with_folders(reader, kernel, paths, folders);

    g_autofree char *unnamed = outside_definitions(definition, kernel, false);
    g_autofree char *readable = g_strconcat(unnamed, kernel->code, NULL);
    g_autoptr(GHashTable) words = swt_words_new();
    swt_words_add_text(words, readable);
    find_macros(definition, kernel, words);
    if (g_hash_table_contains(words, "get_work_dim"))
        kernel->geometry.dimensions = MAX(kernel->geometry.dimensions, kernel->geometry.given_dimensions);
    if (kernel != &definition->kernel)
        return true;
    swt_infer_activities(definition, readable, words);
    if (!is_cuda)
        plan_copies(definition, named);
    for (guint index = 0; index < overridden->len && !definition->problem.captured.program; index++)
        swt_reader_warn(
            reader, files,
            "the source's own #define of '%s' gives way to the parameter; to use a result, edit that "
            "line, since it overrides -D",
            (char *)overridden->pdata[index]);
    g_ptr_array_add(overridden, NULL);
    if (overridden->len > 1)
        definition->problem.overridden =
            swt_definition_keep(definition, g_strjoinv(", ", (char **)overridden->pdata));
    return true;
}
