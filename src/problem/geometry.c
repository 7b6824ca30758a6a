#include "problem/reader.h"

static const char *const AXIS_KEYS[] = {"X", "Y", "Z"};
static const char *const DIVISOR_KEYS[] = {"GridDivX", "GridDivY", "GridDivZ"};
static const char *const BLOCK_NAMES[] = {"block_size_x", "block_size_y", "block_size_z"};

static bool replace_extents(SwtReader *reader, const cJSON *json, const char *size)
{
    if (!json)
        return swt_fail(reader->error, SWT_ERROR_INPUT, "has no ProblemSize for the size '%s' to replace",
                        size);
    g_auto(GStrv) parts = g_strsplit_set(size, "xX", -1);
    if (g_strv_length(parts) != swt_item_count(json))
        return swt_reader_fail(reader, json, "needs %zu %s, not '%s'", swt_item_count(json),
                               swt_item_count(json) == 1 ? "number" : "numbers joined by 'x'", size);
    for (size_t axis = 0; parts[axis]; axis++) {
        guint64 extent = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(parts[axis]), 10, 1, SWT_COUNT_LIMIT, &extent, NULL))
            return swt_reader_fail(reader, json, "the size '%s' must hold whole numbers from 1 to 2**48",
                                   size);
        g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, extent);
        reader->extents[axis] = swt_reader_parse(reader, json, text, NULL);
    }
    return true;
}

/* Names the input, and lets formulas read a ProblemSize that does not follow the parameters. */
static bool publish_extents(SwtReader *reader, size_t count, bool is_list)
{
    SwtDefinition *definition = reader->definition;
    SwtValue *values = swt_definition_keep(definition, g_new0(SwtValue, 3));
    g_autoptr(GString) label = g_string_new("");
    for (size_t axis = 0; axis < count; axis++) {
        const SwtFormula *formula = reader->extents[axis];
        size_t extent = 0;
        g_string_append(label, axis ? "x" : "");
        if (swt_reader_varies(reader, formula)) {
            reader->extents_vary = true;
            g_string_append_printf(label, "(%s)", formula->text);
        } else if (swt_formula_count(formula, NULL, &extent, reader->error)) {
            values[axis] = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)extent};
            g_string_append_printf(label, "%zu", extent);
        } else {
            return false;
        }
    }
    definition->problem.input_label = swt_reader_keep_text(reader, count ? label->str : "default");
    if (count > 0 && !reader->extents_vary)
        swt_scope_add(&definition->scope, "ProblemSize",
                      is_list ? (SwtValue){.kind = SWT_VALUE_LIST, .list = {values, count}} : values[0]);
    return true;
}

bool swt_read_problem_size(SwtReader *reader)
{
    const cJSON *json = swt_member(reader->specification, "ProblemSize");
    if (json && (swt_item_count(json) < 1 || swt_item_count(json) > 3))
        return swt_reader_fail(reader, json, "must have one to three items");
    size_t count = 0;
    SWT_EACH_ITEM(item, json) {
        reader->extents[count] = swt_reader_formula(reader, item);
        if (!reader->extents[count++])
            return false;
    }
    const char *size = reader->definition->size_option;
    return (!size || replace_extents(reader, json, size)) &&
           publish_extents(reader, count, cJSON_IsArray(json));
}

bool swt_read_offset(const SwtReader *reader)
{
    const cJSON *json = swt_member(reader->specification, "GlobalOffset");
    if (swt_item_count(json) > 3)
        return swt_reader_fail(reader, json, "must have one to three items");
    size_t *offset = reader->definition->problem.global_offset;
    SWT_EACH_ITEM(item, json)
        if (!swt_reader_count(reader, item, 0, offset++))
            return false;
    return true;
}

/* The parameter that is Kernel Tuner's work-group size along the axis, or NULL. */
static const char *block_parameter(const SwtReader *reader, size_t axis)
{
    const SwtFormulaScope *scope = &reader->definition->scope;
    for (size_t i = 0; i < scope->parameter_count; i++)
        if (g_ascii_strcasecmp(scope->names->pdata[i], BLOCK_NAMES[axis]) == 0)
            return scope->names->pdata[i];
    return NULL;
}

static const SwtFormula *read_size(const SwtReader *reader, const cJSON *kernel, const char *key, size_t axis)
{
    const cJSON *sizes = swt_reader_require(reader, kernel, key);
    if (!sizes || !swt_reader_require(reader, sizes, "X"))
        return NULL;
    const cJSON *size = swt_member(sizes, AXIS_KEYS[axis]);
    if (size && g_str_equal(key, "LocalSize") && cJSON_IsNumber(size) && size->valuedouble == 0)
        return swt_reader_formula(reader, size);
    return size ? swt_reader_count_formula(reader, size) : swt_reader_parse(reader, sizes, "1", NULL);
}

static bool read_direct_rule(const SwtReader *reader, const cJSON *kernel, SwtGeometry *geometry)
{
    bool is_cuda = swt_problem_is_cuda(&reader->definition->problem);
    geometry->needs_group = is_cuda;
    if (swt_member(kernel, "GlobalSizeType") ? !swt_member_is(kernel, "GlobalSizeType", "OpenCL") : is_cuda)
        geometry->extent_kind = SWT_EXTENT_GROUPS;
    geometry->rounds_up = swt_member_truth(kernel, "RoundGlobalSize", false);
    bool has_local = kernel == reader->specification || geometry->extent_kind == SWT_EXTENT_GROUPS ||
                     is_cuda || swt_member(kernel, "LocalSize");
    for (size_t i = 0; i < 3; i++) {
        SwtLaunchAxis *axis = &geometry->axes[i];
        axis->extent = read_size(reader, kernel, "GlobalSize", i);
        if (axis->extent && has_local)
            axis->local = read_size(reader, kernel, "LocalSize", i);
        if (!axis->extent || (has_local && !axis->local))
            return false;
        if (swt_member(swt_member(kernel, "GlobalSize"), AXIS_KEYS[i]))
            geometry->given_dimensions = i + 1;
    }
    return true;
}

/* Whether LocalSize names the parameter, or gives its only value. */
static bool repeats_parameter(const SwtReader *reader, const cJSON *local, const char *name)
{
    const SwtFormulaScope *scope = &reader->definition->scope;
    SwtValue values = swt_scope_value(scope, swt_scope_find(scope, name));
    double number = cJSON_IsString(local) ? g_ascii_strtod(local->valuestring, NULL) : local->valuedouble;
    return g_strcmp0(local->valuestring, name) == 0 ||
           (values.list.count == 1 && swt_value_number(values.list.items[0]) == number);
}

static bool read_divided_axis(const SwtReader *reader, size_t index, SwtLaunchAxis *axis)
{
    const cJSON *kernel = reader->specification, *divisors = swt_member(kernel, DIVISOR_KEYS[index]);
    const cJSON *local = swt_member(swt_member(kernel, "LocalSize"), AXIS_KEYS[index]);
    const char *block = block_parameter(reader, index);
    if (block && local && !repeats_parameter(reader, local, block))
        swt_reader_warn(reader, local, "has no effect: with ProblemSize, the parameter '%s' is the size",
                        block);
    if (block || (local && g_strcmp0(local->valuestring, BLOCK_NAMES[index]) == 0))
        local = NULL;
    axis->local = local ? swt_reader_count_formula(reader, local)
                        : swt_reader_parse(reader, kernel,
                                           block        ? block
                                           : index == 0 ? "256"
                                                        : "1",
                                           NULL);
    axis->extent =
        reader->extents[index] ? reader->extents[index] : swt_reader_parse(reader, kernel, "1", NULL);
    if (!axis->local)
        return false;
    axis->divisors =
        swt_definition_keep(reader->definition, g_new0(const SwtFormula *, swt_item_count(divisors) + 2));
    axis->divisors[0] = block || local ? axis->local : NULL;
    size_t count = 0;
    SWT_EACH_ITEM(item, divisors) {
        axis->divisors[count] = swt_reader_count_formula(reader, item);
        if (!axis->divisors[count++])
            return false;
    }
    return true;
}

static bool read_divided_rule(const SwtReader *reader, SwtGeometry *geometry)
{
    geometry->extent_kind = SWT_EXTENT_PROBLEM;
    geometry->given_dimensions = 3;
    return read_divided_axis(reader, 0, &geometry->axes[0]) &&
           read_divided_axis(reader, 1, &geometry->axes[1]) &&
           read_divided_axis(reader, 2, &geometry->axes[2]);
}

/* Whether GlobalSize reads ProblemSize or a named scalar. */
static bool global_size_follows_input(const SwtReader *reader)
{
    SwtReader quiet = *reader;
    quiet.error = NULL;
    const cJSON *size = NULL;
    cJSON_ArrayForEach(size, swt_member(reader->specification, "GlobalSize")) {
        const SwtFormula *formula = cJSON_IsString(size) ? swt_reader_formula(&quiet, size) : NULL;
        if (formula ? swt_formula_uses(formula, reader->definition->scope.parameter_count, SIZE_MAX)
                    : cJSON_IsString(size) && strstr(size->valuestring, "ProblemSize"))
            return true;
    }
    return false;
}

static bool choose_rule(const SwtReader *reader, SwtGeometry *geometry)
{
    const cJSON *kernel = reader->specification, *divisors = NULL;
    bool has_blocks = false;
    for (size_t axis = 0; axis < 3; axis++) {
        has_blocks |= block_parameter(reader, axis) != NULL;
        if (swt_item_count(swt_member(kernel, DIVISOR_KEYS[axis])) > 0)
            divisors = swt_member(kernel, DIVISOR_KEYS[axis]);
    }
    if (!reader->extents[0] && divisors)
        swt_reader_warn(reader, divisors, "has no effect without ProblemSize");
    geometry->has_size_macros = reader->extents[0] && (divisors || has_blocks);
    if (reader->extents[0] && !geometry->has_size_macros && !swt_member(kernel, "LocalSize"))
        return swt_reader_fail(reader, kernel,
                               "nothing sets the work-group; give a LocalSize, or a parameter block_size_x");
    bool divides = reader->extents[0] && (divisors || (has_blocks && !global_size_follows_input(reader)) ||
                                          !swt_member(kernel, "GlobalSize"));
    reader->definition->problem.divides_problem_size = divides;
    return divides ? read_divided_rule(reader, geometry) : read_direct_rule(reader, kernel, geometry);
}

static void mark_group_sizes(const SwtReader *reader, const SwtFormula *local)
{
    if (!g_regex_match_simple("^[\\w\\s()]+(\\*[\\w\\s()]+)*$", local->text, 0, 0) ||
        strstr(local->text, " if "))
        return;
    for (size_t i = 0; i < reader->definition->scope.parameter_count; i++)
        swt_definition_parameter(reader->definition, i)->sets_group_size |= swt_formula_uses(local, i, i + 1);
}

bool swt_read_geometry(SwtReader *reader, const cJSON *kernel, SwtGeometry *geometry)
{
    bool is_tuned = kernel == reader->specification;
    if (!(is_tuned ? choose_rule(reader, geometry) : read_direct_rule(reader, kernel, geometry)))
        return false;
    geometry->dimensions = 1;
    for (unsigned i = 0; i < 3; i++) {
        const SwtLaunchAxis *axis = &geometry->axes[i];
        bool is_listed = geometry->extent_kind == SWT_EXTENT_PROBLEM && reader->extents[i];
        bool is_moved = reader->definition->problem.global_offset[i] > 0;
        if (is_listed || is_moved || !g_str_equal(axis->extent->text, "1") ||
            (axis->local && !g_str_equal(axis->local->text, "1")))
            geometry->dimensions = i + 1;
        if (is_tuned && axis->local)
            mark_group_sizes(reader, axis->local);
    }
    return true;
}

static size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static bool driver_chooses(const SwtGeometry *geometry, const SwtValue *variables)
{
    for (unsigned i = 0; i < geometry->given_dimensions; i++)
        if (geometry->axes[i].local && !swt_formula_is_zero(geometry->axes[i].local, variables))
            return false;
    return geometry->extent_kind == SWT_EXTENT_ITEMS && !geometry->needs_group;
}

/* Sets `local`, and turns the extent in `global` into work-items. */
static bool group_axis(const SwtGeometry *geometry, const SwtLaunchAxis *axis, const SwtValue *variables,
                       size_t *global, size_t *local, GError **error)
{
    if (!swt_formula_count(axis->local, variables, local, error))
        return false;
    size_t groups = *global;
    if (geometry->extent_kind == SWT_EXTENT_ITEMS) {
        if (*global % *local != 0 && !geometry->rounds_up)
            return swt_fail(
                error, SWT_ERROR_INPUT,
                "%s: %zu is not a multiple of the work-group size %zu; set RoundGlobalSize if the "
                "kernel checks its bounds",
                axis->extent->place, *global, *local);
        groups = divide_up(groups, *local);
    }
    for (const SwtFormula **formula = axis->divisors; formula && *formula; formula++) {
        size_t divisor = 1;
        if (!swt_formula_count(*formula, variables, &divisor, error))
            return false;
        groups = divide_up(groups, divisor);
    }
    return (g_size_checked_mul(global, groups, *local) && *global <= SWT_COUNT_LIMIT) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: the global size is above 2**48", axis->extent->place);
}

bool swt_geometry_evaluate(const SwtGeometry *geometry, const SwtValue *variables, size_t global[3],
                           size_t local[3], GError **error)
{
    if (geometry->dimensions == 0)
        return true;
    bool has_group = !driver_chooses(geometry, variables);
    for (size_t i = 0; i < 3; i++) {
        local[i] = 0;
        if (!swt_formula_count(geometry->axes[i].extent, variables, &global[i], error) ||
            (has_group && !group_axis(geometry, &geometry->axes[i], variables, &global[i], &local[i], error)))
            return false;
    }
    return true;
}
