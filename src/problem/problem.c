/* Loading, packing and freeing. Unpacking loads the same document again, from a snapshot of its files. */
#include "base/file.h"
#include "problem/launch.h"
#include "problem/reader.h"
#include "problem/source/options.h"
#include "problem/source/own_group.h"

#include <math.h>

/* Path, folder, document, size, space_only, is_loosened, snapshot, added flags. */
#define PACKED_TYPE "(ayayaymsbb" SWT_SNAPSHOT_TYPE "a(sas))"

static bool make_space(SwtDefinition *definition, GError **error)
{
    const SwtFormulaScope *scope = &definition->scope;
    size_t count = scope->names->len - scope->parameter_count;
    g_autofree SwtConstant *constants = g_new(SwtConstant, count + 1);
    for (size_t i = 0, position = scope->parameter_count; i < count; i++, position++)
        constants[i] = (SwtConstant){scope->names->pdata[position], swt_scope_value(scope, position)};
    SwtProblem *problem = &definition->problem;
    g_clear_pointer(&problem->space, swt_space_free);
    problem->space =
        swt_space_new(swt_definition_parameter(definition, 0), definition->parameters->len, constants, count);
    problem->start = (const SwtChoice *)definition->start->data;
    for (size_t i = 0; i < scope->parameter_count; i++) {
        SwtActivityTexts when = definition->activities[i];
        if (when.declared &&
            !swt_space_add_activity(problem->space, i, when.declared, problem->start[i], when.place, error))
            return false;
        if (!when.declared && when.in_source && !swt_definition_launch_reads(definition, i))
            swt_space_infer_activity(problem->space, i, when.in_source, problem->start[i]);
    }
    char **condition = (char **)definition->conditions->pdata;
    for (size_t i = 0; i < definition->conditions->len; i += 2)
        if (!swt_space_add_condition(problem->space, condition[i], condition[i + 1], error))
            return false;
    return true;
}

static bool read_conditions(const SwtReader *reader, const cJSON *conditions)
{
    enum { CONDITION_LIMIT = 10000 };
    if (swt_item_count(conditions) > CONDITION_LIMIT)
        return swt_reader_fail(reader, conditions, "more than %d conditions", CONDITION_LIMIT);
    SWT_EACH_ITEM(condition, conditions) {
        const cJSON *expression =
            cJSON_IsString(condition) ? condition : swt_reader_require(reader, condition, "Expression");
        if (!expression)
            return false;
        g_ptr_array_add(reader->definition->conditions, g_strdup(expression->valuestring));
        g_ptr_array_add(reader->definition->conditions, g_strdup(swt_reader_place(reader, condition)));
    }
    return make_space(reader->definition, reader->error);
}

/* NULL for one that cannot be tuned. */
static const char *language_of(const cJSON *specification)
{
    if (!swt_member(specification, "Language"))
        return swt_is_cuda_file(swt_member_text(specification, "KernelFile", "")) ? "CUDA" : "OpenCL";
    return swt_member_is(specification, "Language", "CUDA")     ? "CUDA"
           : swt_member_is(specification, "Language", "OpenCL") ? "OpenCL"
                                                                : NULL;
}

static bool check_language(const SwtReader *reader)
{
    const cJSON *tuned = reader->specification;
    if (!reader->definition->problem.language)
        return swt_reader_fail(reader, swt_member(tuned, "Language"),
                               "only OpenCL and CUDA kernels can be tuned, not %s",
                               swt_member_text(tuned, "Language", ""));
    if (!swt_problem_is_cuda(&reader->definition->problem))
        return swt_item_count(swt_member(tuned, "KernelTypeNames")) == 0 ||
               swt_reader_fail(reader, swt_member(tuned, "KernelTypeNames"), "OpenCL C has no templates");
    const cJSON *foreign = swt_member(tuned, "GlobalOffset") ?: swt_member(tuned, "Captured");
    return !foreign || swt_reader_fail(reader, foreign, "only an OpenCL kernel can have this");
}

static bool read_captured(const SwtReader *reader, const cJSON *json)
{
    const cJSON *program = json ? swt_reader_require(reader, json, "Program") : NULL;
    if (!program)
        return !json;
    if (!g_regex_match_simple("^[[:xdigit:]]{1,64}$", program->valuestring,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return swt_reader_fail(reader, program, "must be 1 to 64 hexadecimal digits");
    if (reader->definition->size_option)
        return swt_reader_fail(reader, json,
                               "a captured launch has the data of one size, so it takes no --size");
    reader->definition->problem.captured =
        (SwtCaptured){swt_reader_keep_text(reader, program->valuestring),
                      swt_member_truth(json, "AliasedArguments", false), false};
    return true;
}

static bool read_kernels(SwtReader *reader, const cJSON *parameters)
{
    SwtDefinition *definition = reader->definition;
    const cJSON *tuned = reader->specification, *reference = swt_member(tuned, "ReferenceKernel");
    definition->problem.has_reference_kernel = reference != NULL;
    definition->problem.has_launch_sizes = true;
    bool is_read = check_language(reader) && read_captured(reader, swt_member(tuned, "Captured")) &&
                   swt_read_offset(reader) && swt_read_arguments(reader) && swt_read_checks(reader) &&
                   swt_read_geometry(reader, tuned, &definition->kernel.geometry) &&
                   (!reference || swt_read_geometry(reader, reference, &definition->reference.geometry)) &&
                   swt_read_source(reader, tuned, &definition->kernel) &&
                   (!reference || swt_read_source(reader, reference, &definition->reference));
    if (is_read)
        swt_warn_of_idle_parameters(reader, parameters);
    return is_read;
}

/* Without files, the arguments of a problem that can be tuned are still checked. Launch sizes are often
 * placeholders in files that only describe a space, so their faults are warnings. */
static bool check_kernel(SwtReader *reader)
{
    SwtDefinition *definition = reader->definition;
    const cJSON *tuned = reader->specification;
    if (definition->problem.language && swt_member(tuned, "Arguments") &&
        !(swt_read_arguments(reader) && swt_read_checks(reader)))
        return false;
    definition->problem.arguments = NULL;
    definition->problem.argument_count = 0;
    g_autoptr(GError) fault = NULL;
    SwtReader lenient = *reader;
    lenient.error = &fault;
    if (!swt_member(tuned, "LocalSize") && !swt_member(tuned, "GlobalSize") &&
        !swt_member(tuned, "ProblemSize"))
        return true;
    if (swt_read_geometry(&lenient, tuned, &definition->kernel.geometry))
        definition->problem.has_launch_sizes = definition->problem.language != NULL;
    else
        g_ptr_array_add(definition->warnings,
                        g_strconcat(definition->problem.path, ": ", fault->message, NULL));
    return true;
}

static bool read_document(SwtReader *reader, cJSON *root)
{
    SwtDefinition *definition = reader->definition;
    if (!swt_read_schema(reader, root))
        return false;
    if (!swt_member(root, "ConfigurationSpace") && swt_member(root, "kernels"))
        return swt_reader_fail(reader, root, "this is the index of a capture; give its folder instead");
    const cJSON *space = swt_reader_require(reader, root, "ConfigurationSpace");
    const cJSON *parameters = space ? swt_reader_require(reader, space, "TuningParameters") : NULL;
    reader->specification = swt_member(root, "KernelSpecification");
    definition->problem.language = language_of(reader->specification);
    definition->problem.kernel_name =
        swt_reader_keep_text(reader, swt_member_text(reader->specification, "KernelName", ""));
    const cJSON *commands = definition->space_only ? NULL : swt_member(root, "CommandSpecification");
    bool has_kernel = !definition->space_only && !commands;
    return parameters && (!has_kernel || swt_reader_require(reader, root, "KernelSpecification")) &&
           swt_read_settings(reader, root) && swt_read_parameter_names(reader, parameters) &&
           swt_read_problem_size(reader) && swt_read_named_scalars(reader) &&
           swt_read_parameter_values(reader, parameters) &&
           (has_kernel ? read_kernels(reader, parameters) : check_kernel(reader)) &&
           swt_read_metrics(reader, swt_member(root, "Metrics")) &&
           read_conditions(reader, swt_member(space, "Conditions")) &&
           (!commands || (swt_read_commands(reader, commands) && make_space(definition, reader->error))) &&
           (!has_kernel || swt_definition_make_keys(definition, reader->error));
}

static SwtDefinition *definition_new(const char *path, const char *folder, const char *json,
                                     const SwtProblemOptions *options)
{
    static const char *const NO_NAMES[] = {NULL};
    SwtDefinition *definition = g_new0(SwtDefinition, 1);
    definition->blocks = g_ptr_array_new_with_free_func(g_free);
    definition->warnings = g_ptr_array_new_with_free_func(g_free);
    definition->conditions = g_ptr_array_new_with_free_func(g_free);
    definition->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    definition->formulas = g_ptr_array_new_with_free_func((GDestroyNotify)swt_formula_free);
    definition->parameters = g_array_new(true, true, sizeof(SwtParameter));
    definition->start = g_array_new(true, true, sizeof(SwtChoice));
    definition->scope = (SwtFormulaScope){g_ptr_array_new(), g_array_new(true, true, sizeof(SwtValue)), 0};
    definition->problem.path = swt_definition_keep(definition, g_strdup(path));
    definition->problem.baseline_per = NO_NAMES;
    definition->folder = swt_definition_keep(definition, g_strdup(folder));
    definition->json = swt_definition_keep(definition, g_strdup(json));
    definition->size_option = swt_definition_keep(definition, g_strdup(options ? options->size : NULL));
    definition->space_only = options && options->space_only;
    return definition;
}

/* Takes the snapshot. */
static SwtProblem *load(const char *path, const char *folder, const char *json, size_t length,
                        const SwtProblemOptions *options, SwtSnapshot *snapshot, GError **error)
{
    SwtDefinition *definition = definition_new(path, folder, json, options);
    definition->snapshot = snapshot;
    g_autoptr(SwtProblem) problem = &definition->problem;
    g_autoptr(cJSON) root = swt_json_parse(json, length, path, error);
    if (!root)
        return NULL;
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GError *cause = NULL;
    SwtReader reader = {.definition = definition, .places = places, .error = &cause};
    if (!read_document(&reader, root)) {
        swt_blank_controls(cause->message);
        g_propagate_prefixed_error(error, cause, "%s: ", path);
        return NULL;
    }
    for (guint i = 0; i < definition->warnings->len; i++)
        swt_blank_controls(definition->warnings->pdata[i]);
    g_ptr_array_add(definition->warnings, NULL);
    problem->warnings = (const char *const *)definition->warnings->pdata;
    return g_steal_pointer(&problem);
}

static SwtProblem *load_from_memory(const char *name, const SwtProblemOptions *options, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, SWT_MEMORY_FOLDER),
                    *folder = g_path_get_dirname(path);
    if (!swt_memory_files_locate(options->memory, path)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: no file in memory has this name", name);
        return NULL;
    }
    size_t length = 0;
    g_autofree char *json =
        swt_file_read_all(swt_memory_files_locate(options->memory, path), SWT_TEXT_LIMIT, &length, error);
    if (!json)
        return NULL;
    SwtSnapshot *snapshot = swt_snapshot_new(NULL);
    swt_snapshot_use_memory(snapshot, options->memory);
    return load(path, folder, json, length, options, snapshot, error);
}

SwtProblem *swt_problem_load(const char *path, const SwtProblemOptions *options, GError **error)
{
    if (options && options->memory)
        return load_from_memory(path, options, error);
    if (g_regex_match_simple("\\.cl$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) || swt_is_cuda_file(path)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: a kernel is no problem file; `swarmtune init` drafts one for it", path);
        return NULL;
    }
    size_t length = 0;
    g_autofree char *json = swt_file_read_all(path, SWT_TEXT_LIMIT, &length, error);
    if (!json)
        return NULL;
    g_autofree char *written = g_path_get_dirname(path), *folder = realpath(written, NULL);
    return load(path, folder ? folder : written, json, length, options, swt_snapshot_new(NULL), error);
}

void swt_problem_free(SwtProblem *problem)
{
    if (!problem)
        return;
    SwtDefinition *definition = (SwtDefinition *)problem;
    g_clear_pointer(&problem->space, swt_space_free);
    swt_snapshot_free(definition->snapshot);
    g_ptr_array_unref(definition->scope.names);
    g_array_unref(definition->scope.values);
    g_array_unref(definition->parameters);
    g_array_unref(definition->start);
    g_ptr_array_unref(definition->conditions);
    g_hash_table_unref(definition->origins);
    g_ptr_array_unref(definition->warnings);
    g_ptr_array_unref(definition->formulas);
    g_ptr_array_unref(definition->blocks);
    g_strfreev(definition->kernel.name_parts);
    g_strfreev(definition->reference.name_parts);
    g_strfreev(definition->copies.names);
    g_strfreev(definition->copies.macros);
    swt_arena_clear(&definition->arena);
    g_free(definition);
}

static bool file_sets_option(const SwtDefinition *definition, const char *option)
{
    if (definition->kernel.options && swt_options_cover(definition->kernel.options, option))
        return true;
    for (size_t i = 0; i < definition->scope.parameter_count; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        for (size_t k = 0; parameter->role == SWT_PARAMETER_FLAG && k < parameter->value_count; k++)
            if (swt_options_cover(parameter->values[k].text, option))
                return true;
    }
    return false;
}

void swt_problem_add_flag(SwtProblem *problem, const SwtDeviceFlag *flag)
{
    SwtDefinition *definition = (SwtDefinition *)problem;
    for (size_t i = 0; i < definition->parameters->len; i++)
        if (g_str_equal(swt_definition_parameter(definition, i)->name, flag->name))
            return;
    SwtValue *values = swt_definition_keep(definition, g_new(SwtValue, g_strv_length((char **)flag->values)));
    size_t count = 0;
    for (const char *const *text = flag->values; *text; text++)
        if (count == 0 || !file_sets_option(definition, *text))
            values[count++] =
                (SwtValue){.kind = SWT_VALUE_TEXT, .text = swt_definition_keep(definition, g_strdup(*text))};
    if (count < 2 || swt_scope_find(&definition->scope, flag->name) >= 0)
        return;
    SwtParameter parameter = {swt_definition_keep(definition, g_strdup(flag->name)), values, count,
                              SWT_PARAMETER_DEVICE_FLAG, false};
    g_array_append_val(definition->parameters, parameter);
    g_array_set_size(definition->start, definition->parameters->len);
    make_space(definition, NULL); /* its conditions were accepted before */
}

void swt_problem_offer_own_group(SwtProblem *problem)
{
    SwtLaunch own = {0};
    if (!problem->captured.program || !swt_source_reads_group(swt_definition_of(problem)->kernel.code) ||
        !swt_launch_plan_sizes(problem, problem->start, &own, NULL) || !own.local[0])
        return;
    g_autofree char *option = g_strdup_printf(SWT_OWN_GROUP_OPTION, own.local[0], own.local[1], own.local[2]);
    swt_problem_add_flag(problem,
                         &(SwtDeviceFlag){SWT_OWN_GROUP_FLAG, (const char *const[]){"", option, NULL}});
}

void swt_problem_loosen(SwtProblem *problem)
{
    if (!problem->captured.program)
        return;
    problem->captured.is_loosened = true;
    SwtArgument *arguments = (SwtArgument *)problem->arguments;
    for (size_t i = 0; i < problem->argument_count; i++)
        if (arguments[i].tolerance.comparison == SWT_COMPARE_IDENTICAL)
            arguments[i].tolerance = (SwtTolerance){.comparison = SWT_COMPARE_SCALED, .relative = NAN};
    swt_definition_make_keys((SwtDefinition *)problem, NULL); /* they were made before */
}

/* Appends " * NAME" and " and NAME == DEFAULT" for each side of the work-group. `items` may be NULL. */
static void describe_group(const SwtProblem *problem, GString *items, GString *is_default)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    for (size_t i = 0; i < definition->scope.parameter_count; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        SwtValue value = parameter->values[problem->start[i]];
        if (!parameter->sets_group_size || value.kind != SWT_VALUE_INTEGER)
            continue;
        if (items)
            g_string_append_printf(items, " * %s", parameter->name);
        g_string_append_printf(is_default, " and %s == %" G_GINT64_FORMAT, parameter->name, value.integer);
    }
}

char *swt_problem_default_group_condition(const SwtProblem *problem)
{
    GString *is_default = g_string_new("True");
    describe_group(problem, NULL, is_default);
    return g_string_free(is_default, false);
}

void swt_problem_limit_group(SwtProblem *problem, size_t max_items)
{
    SwtDefinition *definition = (SwtDefinition *)problem;
    g_autoptr(GString) items = g_string_new("1"), is_default = g_string_new("True");
    describe_group(problem, items, is_default);
    char *condition = g_strdup_printf("1 <= %s <= %zu or (%s)", items->str, max_items, is_default->str);
    char *place = g_strdup("the limit on the work-group");
    g_ptr_array_add(definition->conditions, condition);
    g_ptr_array_add(definition->conditions, place);
    swt_space_add_condition(problem->space, condition, place, NULL); /* it is well formed */
}

GBytes *swt_problem_pack(const SwtProblem *problem)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    GVariantBuilder flags;
    g_variant_builder_init(&flags, G_VARIANT_TYPE("a(sas)"));
    for (size_t i = definition->scope.parameter_count; i < definition->parameters->len; i++) {
        const SwtParameter *flag = swt_definition_parameter(definition, i);
        g_autofree const char **texts = g_new0(const char *, flag->value_count + 1);
        for (size_t k = 0; k < flag->value_count; k++)
            texts[k] = flag->values[k].text;
        g_variant_builder_add(&flags, "(s^as)", flag->name, texts);
    }
    g_autoptr(GVariant) packed = g_variant_ref_sink(
        g_variant_new("(^ay^ay^aymsbb@" SWT_SNAPSHOT_TYPE "a(sas))", problem->path, definition->folder,
                      definition->json, definition->size_option, definition->space_only,
                      problem->captured.is_loosened, swt_snapshot_pack(definition->snapshot), &flags));
    return g_variant_get_data_as_bytes(packed);
}

GStrv swt_problem_data_files(const SwtProblem *problem)
{
    return swt_snapshot_data_paths(swt_definition_of(problem)->snapshot);
}

SwtProblem *swt_problem_unpack(GBytes *packed, GError **error)
{
    return swt_problem_unpack_moved(packed, NULL, error);
}

SwtProblem *swt_problem_unpack_moved(GBytes *packed, GHashTable *copies, GError **error)
{
    g_autoptr(GVariant) whole =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), packed, false));
    const char *path = NULL, *folder = NULL, *json = NULL, *size = NULL;
    gboolean space_only = false, is_loosened = false;
    g_autoptr(GVariant) snapshot = NULL;
    g_autoptr(GVariantIter) flags = NULL;
    g_variant_get(whole, "(^&ay^&ay^&aym&sbb@" SWT_SNAPSHOT_TYPE "a(sas))", &path, &folder, &json, &size,
                  &space_only, &is_loosened, &snapshot, &flags);
    SwtSnapshot *files = swt_snapshot_new(snapshot);
    if (copies)
        swt_snapshot_move_data(files, copies);
    SwtProblem *problem =
        load(path, folder, json, strlen(json), &(SwtProblemOptions){size, space_only, NULL}, files, error);
    if (problem && is_loosened)
        swt_problem_loosen(problem);
    SwtDeviceFlag flag;
    while (problem && g_variant_iter_loop(flags, "(&s^a&s)", &flag.name, &flag.values))
        swt_problem_add_flag(problem, &flag);
    return problem;
}

static bool write_fill(const SwtProblem *problem, size_t index, const SwtFill *fill, void *memory,
                       GError **error)
{
    const SwtArgument *argument = &problem->arguments[index];
    bool written = swt_fill_write(fill, &swt_definition_of(problem)->scope, argument->type, memory,
                                  argument->bytes, error);
    if (!written)
        g_prefix_error(error, "%s: ", problem->path);
    return written;
}

bool swt_problem_fill(const SwtProblem *problem, size_t argument, void *memory, GError **error)
{
    return write_fill(problem, argument, &swt_definition_of(problem)->contents[argument].initial, memory,
                      error);
}

bool swt_problem_fill_reference(const SwtProblem *problem, size_t argument, void *memory, GError **error)
{
    return write_fill(problem, argument, &swt_definition_of(problem)->contents[argument].expected, memory,
                      error);
}

GBytes *swt_problem_view(const SwtProblem *problem, size_t argument, bool is_reference)
{
    const SwtContents *contents = &swt_definition_of(problem)->contents[argument];
    const SwtFill *fill = is_reference ? &contents->expected : &contents->initial;
    return fill->kind == SWT_FILL_FILE ? swt_data_file_view(&fill->file, problem->arguments[argument].type)
                                       : NULL;
}
