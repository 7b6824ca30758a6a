/* How results are checked: tolerances, reference data and baselines. */
#include "problem/reader.h"

#include <math.h>

#define KTT_THRESHOLD 1e-4

static bool read_bound(const SwtReader *reader, const cJSON *json, double *bound)
{
    if (json)
        *bound = json->valuedouble;
    return !json || *bound >= 0 || swt_reader_fail(reader, json, "must not be negative");
}

static bool sets_bounds(const cJSON *tolerance)
{
    return swt_member(tolerance, "Relative") || swt_member(tolerance, "Absolute") ||
           swt_member(tolerance, "Identical");
}

static bool read_tolerance(const SwtReader *reader, const cJSON *json, SwtTolerance *tolerance)
{
    tolerance->allow_nan = swt_member_truth(json, "AllowNaN", tolerance->allow_nan);
    if (swt_member_truth(json, "Identical", false)) {
        *tolerance = (SwtTolerance){.comparison = SWT_COMPARE_IDENTICAL};
        return cJSON_GetArraySize(json) == 1 || swt_reader_fail(reader, json, "'Identical' must stand alone");
    }
    if (sets_bounds(json))
        *tolerance = (SwtTolerance){swt_member(json, "Absolute") ? SWT_COMPARE_BOUNDED : SWT_COMPARE_SCALED,
                                    swt_member(json, "Absolute") ? 0 : NAN, 0, tolerance->allow_nan};
    return read_bound(reader, swt_member(json, "Relative"), &tolerance->relative) &&
           read_bound(reader, swt_member(json, "Absolute"), &tolerance->absolute);
}

static bool read_validation(const SwtReader *reader, const cJSON *json, const cJSON *target,
                            SwtTolerance *tolerance)
{
    const cJSON *given = swt_member(json, "ValidationThreshold");
    double threshold = KTT_THRESHOLD;
    if (!given && !swt_member(json, "ValidationMethod"))
        return true;
    if (sets_bounds(swt_member(target, "Tolerance")))
        return swt_reader_fail(reader, json,
                               "sets a method or threshold, but its target has a Tolerance too");
    if (!read_bound(reader, given, &threshold))
        return false;
    bool is_relative = swt_member_is(json, "ValidationMethod", "SideBySideRelativeComparison");
    bool is_summed = swt_member_is(json, "ValidationMethod", "AbsoluteDifference");
    tolerance->comparison = is_summed ? SWT_COMPARE_SUMMED : SWT_COMPARE_BOUNDED;
    tolerance->relative = is_relative ? threshold : 0;
    tolerance->absolute = is_relative ? KTT_THRESHOLD : threshold;
    return true;
}

static bool is_checked(const SwtArgument *argument)
{
    return argument->role == SWT_ARGUMENT_OUTPUT || argument->role == SWT_ARGUMENT_IN_PLACE;
}

static bool starts_at_zero(const SwtFill *fill, SwtType type)
{
    bool is_zero = fill->kind == SWT_FILL_CONSTANT;
    for (size_t byte = 0; is_zero && byte < swt_type_bytes(type); byte++)
        is_zero = ((const char *)fill->element)[byte] == 0;
    return is_zero;
}

static bool read_form(const SwtReader *reader, const cJSON *json, const SwtFill *fill, SwtArgument *argument)
{
    const cJSON *form = swt_member(json, "Compare");
    if (form && !is_checked(argument))
        return swt_reader_fail(reader, form, "'%s' is not an output buffer", argument->name);
    argument->form = swt_member_is(json, "Compare", "Sum")      ? SWT_FORM_SUM
                     : swt_member_is(json, "Compare", "Sorted") ? SWT_FORM_SORTED
                                                                : SWT_FORM_ELEMENTS;
    if (argument->form != SWT_FORM_SUM)
        return true;
    if (argument->is_custom)
        return swt_reader_fail(reader, form, "elements of the type 'custom' have no sum");
    return starts_at_zero(fill, argument->type) ||
           swt_reader_fail(reader, form, "unwritten elements count in the sum, so '%s' must be filled with 0",
                           argument->name);
}

static bool find_target(const SwtReader *reader, const cJSON *name, size_t *index)
{
    const SwtProblem *problem = &reader->definition->problem;
    if (!swt_reader_find_argument(reader, name, index))
        return false;
    if (!is_checked(&problem->arguments[*index]))
        return swt_reader_fail(reader, name, "'%s' is not an output buffer", name->valuestring);
    return !problem->arguments[*index].has_reference ||
           swt_reader_fail(reader, name, "'%s' has a reference already", name->valuestring);
}

static bool read_reference(const SwtReader *reader, const cJSON *json, const cJSON **targets,
                           SwtArgument *arguments)
{
    const cJSON *name = swt_reader_require(reader, json, "TargetName");
    size_t index = 0;
    if (!name || !find_target(reader, name, &index) || !swt_reader_require(reader, json, "FillType"))
        return false;
    SwtArgument *argument = &arguments[index];
    SwtFill *fill = &reader->definition->contents[index].expected;
    argument->has_reference = true;
    if (!swt_read_fill(reader, json, index, fill))
        return false;
    size_t element = swt_type_bytes(argument->type);
    if (fill->kind == SWT_FILL_FILE && fill->file.bytes != argument->bytes)
        return swt_reader_fail(
            reader, swt_member(json, "DataSource"),
            "holds %zu elements of the type of '%s', which has %zu; data of another type must "
            "come as .npy",
            (size_t)fill->file.bytes / element, argument->name, argument->bytes / element);
    return read_validation(reader, json, targets[index], &argument->tolerance);
}

static bool read_baselines(const SwtReader *reader, const cJSON *list)
{
    SwtDefinition *definition = reader->definition;
    const SwtFormulaScope *scope = &definition->scope;
    const char **names = swt_definition_keep(definition, g_new0(const char *, swt_item_count(list) + 1));
    definition->problem.baseline_per = names;
    SWT_EACH_ITEM(item, list) {
        size_t position = swt_scope_find(scope, item->valuestring);
        if (position >= scope->parameter_count)
            return swt_reader_unknown(reader, item, "parameter", (const char *const *)scope->names->pdata,
                                      scope->parameter_count);
        *names++ = scope->names->pdata[position];
    }
    return true;
}

bool swt_read_checks(SwtReader *reader)
{
    const SwtProblem *problem = &reader->definition->problem;
    SwtArgument *arguments = (SwtArgument *)problem->arguments;
    SwtTolerance general = {.comparison = SWT_COMPARE_SCALED, .relative = NAN};
    if (!read_tolerance(reader, swt_member(reader->specification, "Tolerance"), &general))
        return false;
    g_autofree const cJSON **targets = g_new0(const cJSON *, problem->argument_count + 1);
    const cJSON *list = swt_member(reader->specification, "Arguments");
    size_t index = 0, checked = 0;
    SWT_EACH_ITEM(json, list) {
        const cJSON *own = swt_member(json, "Tolerance");
        SwtArgument *argument = &arguments[index];
        if (!read_form(reader, json, &reader->definition->contents[index].initial, argument))
            return false;
        targets[index++] = json;
        checked += is_checked(argument);
        argument->tolerance = general;
        if (own && !is_checked(argument))
            return swt_reader_fail(reader, own, "'%s' is not an output buffer", argument->name);
        if (!read_tolerance(reader, own, &argument->tolerance))
            return false;
    }
    if (checked == 0 && !problem->captured.program)
        swt_reader_warn(reader, reader->specification,
                        "no argument is an output, so no result can be checked");
    const cJSON *references = swt_member(reader->specification, "ReferenceArguments");
    SWT_EACH_ITEM(json, references)
        if (!read_reference(reader, json, targets, arguments))
            return false;
    return read_baselines(reader, swt_member(reader->specification, "BaselinePer"));
}
