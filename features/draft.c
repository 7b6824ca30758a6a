/* Writes the problem, a list's members a line each. */
#include "features/draft.h"
#include "base/output.h"
#include "problem/source/options.h"

#include <math.h>

#define SIZE "ProblemSize[0]"
/* Signs of code that gives NaN for negative data, and for data above 1. Wider data show more faults. */
#define NEEDS_POSITIVE "(sqrt|log\\w*|powr?|acos\\w*|asin\\w*|atanh|gamma)\\s*\\("
#define NEEDS_FRACTIONS "acos|asin|atanh|\\b1[.0f]*\\s*-"
/* A subscript within a subscript, or an atomic operation at a computed place. */
#define COMPUTED_PLACE "\\[[^];]*\\[|atom\\w*\\s*\\(\\s*(&\\s*\\w+\\s*\\[\\s*[^\\d\\s]|\\w+\\s*\\+)"

enum { MOST_GROUP_ITEMS = 1024, LEAST_TABLE = 256, MOST_INTEGER = 100000 };

typedef struct {
    const SwtDraft *draft;
    int dimensions;
    char *sides[3]; /* the work-group's, as expressions */
    cJSON *parameters, *conditions, *arguments, *options;
} Writer;

static void add_formatted(cJSON *object, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void add_formatted(cJSON *object, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    swt_json_add_text(object, key, text);
}

static SwtAxisKind kind_of(const Writer *writer, int axis)
{
    return (SwtAxisKind)swt_draft_axis(writer->draft->kernel, axis, "kind");
}

static void add_parameter(const Writer *writer, const char *name, const char *values, gint64 standard)
{
    cJSON *parameter = swt_json_append_object(writer->parameters);
    swt_json_add_text(parameter, "Name", name);
    swt_json_add_text(parameter, "Type", "int");
    add_formatted(parameter, "Values", "[%s]", values);
    if (standard >= 0)
        swt_json_add_number(parameter, "Default", (double)standard);
}

static void add_choices(const Writer *writer, const char *name, const GArray *choices, gint64 standard)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint index = 0; index < choices->len; index++)
        g_string_append_printf(values, "%s%" G_GINT64_FORMAT, index ? ", " : "",
                               g_array_index(choices, gint64, index));
    add_parameter(writer, name, values->str, standard);
}

static void add_macros(const Writer *writer)
{
    const SwtDraft *draft = writer->draft;
    g_autoptr(GString) fixed = g_string_new(NULL);
    for (guint index = 0; index < draft->macros->len; index++) {
        const SwtSourceMacro *macro = &g_array_index(draft->macros, SwtSourceMacro, index);
        if (macro->role == SWT_MACRO_TUNABLE) {
            add_choices(writer, macro->name, macro->choices, macro->value);
        } else if (macro->role == SWT_MACRO_SIZE) {
            add_parameter(writer, macro->name, SIZE, -1);
        } else if (macro->role == SWT_MACRO_TYPE) {
            g_autofree char *option = g_strdup_printf("-D%s=float", macro->name);
            cJSON_AddItemToArray(writer->options, cJSON_CreateString(option));
            g_ptr_array_add(
                draft->notes,
                g_strdup_printf("%s is taken to be float; --options sets another type.", macro->name));
        } else if (!swt_name_matches(macro->name, SWT_SIZE_NAMES)) {
            g_string_append_printf(fixed, "%s%s", fixed->len ? ", " : "", macro->name);
        }
    }
    if (fixed->len)
        g_ptr_array_add(
            draft->notes,
            g_strdup_printf(
                "To tune a macro that the source always defines (%s), add it to TuningParameters.",
                fixed->str));
}

/* Whether one of these tokens reqd_work_group_size has the name as its argument number `axis`. */
static bool is_required_side(const GPtrArray *requirements, const char *name, int axis)
{
    for (guint index = 0; index < requirements->len; index++) {
        const SwtLexeme *token = requirements->pdata[index];
        int commas = 0;
        for (const SwtLexeme *side = token + 1; side->length > 0 && !swt_lexeme_is(side, ")"); side++) {
            commas += swt_lexeme_is(side, ",");
            if (commas == axis && swt_lexeme_is(side, name) && swt_lexeme_in(side - 1, "( ,") &&
                swt_lexeme_in(side + 1, ", )"))
                return true;
        }
    }
    return false;
}

/* How surely a macro is the work-group's side along an axis; 0 for not at all. */
static int rate_as_side(const Writer *writer, const GPtrArray *requirements, const SwtSourceMacro *macro,
                        int axis)
{
    const cJSON *kernel = writer->draft->kernel;
    if (macro->role > SWT_MACRO_TUNABLE || macro->value < 1 || macro->value > MOST_GROUP_ITEMS)
        return 0;
    bool has_requirement = swt_draft_feature(kernel, SWT_FEATURE_requires_group_size);
    if ((has_requirement || writer->draft->is_guessed) && is_required_side(requirements, macro->name, axis))
        return 8;
    bool shares = swt_draft_feature(kernel, SWT_FEATURE_uses_local_memory);
    bool names_group = swt_name_matches(macro->name, SWT_GROUP_NAMES) &&
                       !swt_name_matches(macro->name, "num_?(blocks|groups)|sub_?group");
    if (has_requirement || !(names_group || (shares && swt_name_matches(macro->name, SWT_TILE_NAMES))) ||
        (macro->role == SWT_MACRO_FIXED && !shares &&
         !swt_draft_feature(kernel, SWT_FEATURE_uses_group_geometry)))
        return 0;
    static const char *const endings[] = {"(x|_0|width)$", "(y|_1|height)$", "(z|_2|depth)$"};
    if (swt_name_matches(macro->name, "([xyz]|_[012]|width|height|depth)$"))
        return swt_name_matches(macro->name, endings[axis]) ? 3 + names_group : 0;
    return axis == 0 || pow((double)macro->value, writer->dimensions) <= MOST_GROUP_ITEMS ? 1 + names_group
                                                                                          : 0;
}

static bool is_long(const Writer *writer, int axis)
{
    return axis < writer->dimensions && kind_of(writer, axis) != SWT_AXIS_FLAT;
}

/* A local array of fixed size most often has an element, of four bytes, for each item. */
static char *add_side_parameter(const Writer *writer, int axis)
{
    static const gint64 usual[3][3] = {{64}, {16, 8}, {16, 4, 2}}, least[3][3] = {{8}, {4, 1}, {4, 1, 1}},
                        most[3][3] = {{512}, {128, 32}, {64, 8, 8}};
    const cJSON *kernel = writer->draft->kernel;
    int column = (axis > 0 && is_long(writer, 0)) + (axis > 1 && is_long(writer, 1)),
        row = column + (axis < 1 && is_long(writer, 1)) + (axis < 2 && is_long(writer, 2));
    double elements = swt_draft_feature(kernel, SWT_FEATURE_local_array_bytes) / 4;
    gint64 standard = usual[row][column], size = writer->draft->size,
           room = (gint64)swt_draft_axis(kernel, axis, "most_side");
    if (room)
        standard = room;
    else if (elements >= 16 && elements < 2 * MOST_GROUP_ITEMS)
        standard = (gint64)exp2(floor(log2(elements) / (row + 1)));
    while (kind_of(writer, axis) == SWT_AXIS_ITEMS && size % standard != 0)
        standard /= 2;
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(gint64));
    for (gint64 side = MIN(least[row][column], standard); side <= (room ?: MAX(most[row][column], standard));
         side *= 2)
        g_array_append_val(choices, side);
    GString *name = g_string_append_c(g_string_new("group_size_"), "xyz"[axis]);
    while (strstr(writer->draft->source, name->str)) /* as a macro, it would replace the source's own name */
        g_string_prepend(name, "tuned_");
    add_choices(writer, name->str, choices, standard);
    return g_string_free(name, false);
}

static SwtSourceMacro *find_side_macro(const Writer *writer, int axis)
{
    const SwtDraft *draft = writer->draft;
    if (kind_of(writer, axis) == SWT_AXIS_FLAT &&
        !swt_draft_feature(draft->kernel, SWT_FEATURE_requires_group_size))
        return NULL;
    g_autoptr(GPtrArray) requirements = g_ptr_array_new();
    for (const SwtLexeme *token = draft->tokens; token->length > 0; token++)
        if (swt_lexeme_is(token, "reqd_work_group_size"))
            g_ptr_array_add(requirements, (gpointer)token);
    SwtSourceMacro *best = NULL;
    int best_rating = 0;
    for (guint index = 0; index < draft->macros->len; index++) {
        SwtSourceMacro *macro = &g_array_index(draft->macros, SwtSourceMacro, index);
        int rating = rate_as_side(writer, requirements, macro, axis);
        best = rating > best_rating ? macro : best;
        best_rating = MAX(rating, best_rating);
    }
    return best;
}

/* The work-group is always tuned, also where the source fixes it by a macro. */
static void free_side_macros(const Writer *writer)
{
    for (int axis = 0; axis < writer->dimensions; axis++) {
        SwtSourceMacro *macro = find_side_macro(writer, axis);
        if (macro)
            macro->role = SWT_MACRO_TUNABLE;
    }
}

static char *choose_side(const Writer *writer, int axis)
{
    const SwtDraft *draft = writer->draft;
    const SwtSourceMacro *macro = find_side_macro(writer, axis);
    if (macro)
        return g_strdup(macro->name);
    if (kind_of(writer, axis) == SWT_AXIS_WHOLE)
        return g_strdup(SIZE);
    if (kind_of(writer, axis) == SWT_AXIS_FLAT ||
        swt_draft_feature(draft->kernel, SWT_FEATURE_requires_group_size))
        return g_strdup_printf(
            "%d", cJSON_GetArrayItem(cJSON_GetObjectItem(draft->kernel, "group"), axis)->valueint);
    return add_side_parameter(writer, axis);
}

static bool is_parameter(const char *side)
{
    return !g_ascii_isdigit(*side) && !g_str_equal(side, SIZE);
}

/* T1 wants each condition to list the parameters that it reads: those of the sides `first` to `last`. */
static void add_condition(const Writer *writer, const char *expression, int first, int last)
{
    cJSON *condition = swt_json_append_object(writer->conditions);
    swt_json_add_text(condition, "Expression", expression);
    cJSON *names = cJSON_AddArrayToObject(condition, "Parameters");
    for (int axis = first; axis <= last && writer->sides[axis]; axis++) {
        bool is_due = is_parameter(writer->sides[axis]);
        for (int earlier = first; earlier < axis; earlier++)
            is_due &= !g_str_equal(writer->sides[earlier], writer->sides[axis]);
        if (is_due)
            cJSON_AddItemToArray(names, cJSON_CreateString(writer->sides[axis]));
    }
}

static void add_group(Writer *writer)
{
    bool has_parameter = false;
    int long_sides = 0;
    for (int axis = 0; axis < writer->dimensions; axis++) {
        const char *side = writer->sides[axis] = choose_side(writer, axis);
        long_sides += !g_str_equal(side, "1");
        if (!is_parameter(side) || (axis > 0 && g_str_equal(side, writer->sides[axis - 1])))
            continue;
        has_parameter = true;
        g_autofree char *divides = g_strdup_printf(SIZE " %% %s == 0", side);
        if (kind_of(writer, axis) == SWT_AXIS_ITEMS)
            add_condition(writer, divides, axis, axis);
    }
    g_autofree char *items = g_strjoin(" * ", writer->sides[0], writer->sides[1], writer->sides[2], NULL),
                    *fits = g_strdup_printf("%s <= %d", items, MOST_GROUP_ITEMS);
    if (has_parameter && long_sides > 1)
        add_condition(writer, fits, 0, writer->dimensions - 1);
}

static void add_extent(const Writer *writer, int axis, cJSON *global, const char *key)
{
    SwtAxisKind kind = kind_of(writer, axis);
    const char *side = writer->sides[axis];
    double tile = swt_draft_axis(writer->draft->kernel, axis, "tile");
    g_autofree char *count =
        tile > 1 ? g_strdup_printf("(" SIZE " + %.0f) // %.0f", tile - 1, tile) : g_strdup(SIZE);
    if (kind == SWT_AXIS_SINGLE || kind == SWT_AXIS_WHOLE)
        swt_json_add_text(global, key, side);
    else if (kind == SWT_AXIS_ITEMS || g_strcmp0(side, "1") == 0)
        swt_json_add_text(global, key, count);
    else
        add_formatted(global, key, "%s * %s", count, side);
}

static void add_multiple(cJSON *object, const char *key, double factor, int power)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (factor > 1)
        g_string_printf(text, "%.0f * ", factor);
    g_string_append_printf(text, power > 1 ? SIZE " ** %d" : SIZE, power);
    swt_json_add_text(object, key, text->str);
}

static void add_size(const Writer *writer, const cJSON *parameter, int power, double split, cJSON *argument)
{
    double reach = swt_draft_reach(parameter);
    if (power == 0 && g_str_equal(swt_draft_text(parameter, "space"), "constant")) {
        swt_json_add_number(argument, "Size", split * fmax(reach, LEAST_TABLE));
        return;
    }
    double factor = split * fmax(ceil(reach / pow((double)writer->draft->size, MAX(power, 1))), 1);
    add_multiple(argument, "Size", factor, power);
}

/* Four bytes a pixel, of the kind that the source's calls read and write. */
static void add_image(const Writer *writer, const char *type, int sides, cJSON *argument)
{
    static const char *const extents[] = {"Width", "Height", "Depth"};
    const char *source = writer->draft->source;
    swt_json_add_text(argument, "Type", "uint8");
    swt_json_add_text(argument, "MemoryType", "Image");
    swt_json_add_text(argument, "FillType", "Random");
    cJSON *image = cJSON_AddObjectToObject(argument, "Image");
    add_formatted(image, "Type", "CL_MEM_OBJECT_IMAGE%dD%s", sides, strstr(type, "_buffer") ? "_BUFFER" : "");
    swt_json_add_text(image, "ChannelOrder", "CL_RGBA");
    swt_json_add_text(image, "ChannelType",
                      strstr(source, "_imagef")    ? "CL_UNORM_INT8"
                      : strstr(source, "_imageui") ? "CL_UNSIGNED_INT8"
                                                   : "CL_SIGNED_INT8");
    for (int axis = 0; axis < MIN(sides, 3); axis++)
        swt_json_add_number(image, extents[axis], (double)writer->draft->size);
}

/* False for a parameter that is no image or sampler. */
static bool add_object(const Writer *writer, const cJSON *parameter)
{
    int sides = swt_draft_image_sides(parameter);
    if (!sides && !g_str_equal(swt_draft_text(parameter, "type"), "sampler_t"))
        return false;
    cJSON *argument = swt_json_append_object(writer->arguments);
    swt_json_add_text(argument, "Name", swt_draft_text(parameter, "name"));
    if (sides) {
        add_image(writer, swt_draft_text(parameter, "type"), sides, argument);
        return true;
    }
    swt_json_add_text(argument, "MemoryType", "Sampler");
    cJSON *sampler = cJSON_AddObjectToObject(argument, "Sampler");
    swt_json_add_text(sampler, "Addressing", "CL_ADDRESS_CLAMP_TO_EDGE");
    swt_json_add_text(sampler, "Filter", "CL_FILTER_NEAREST");
    return true;
}

static char *name_type(const SwtScalarType *scalar, size_t lanes)
{
    GString *name = g_string_new(scalar->name);
    if (scalar->kind != SWT_NUMBER_REAL)
        g_string_printf(name, "%sint%zu%s", scalar->kind == SWT_NUMBER_UNSIGNED ? "u" : "", 8 * scalar->bytes,
                        lanes > 1 ? "x" : "");
    if (lanes > 1)
        g_string_append_printf(name, "%zu", lanes);
    return g_string_free(name, false);
}

/* Each real scalar has a value of its own, never 1, so that none can be swapped or left out. */
static double real_value(const char *name, int position)
{
    double value = 1.45 - 0.1 * (position % 8);
    if (swt_name_matches(name, "^(d[txyz]|h)$|step|spacing|delta"))
        return round(2 * 10 * value) / 1000;
    bool is_corner = swt_name_matches(name, "^(left|top|bottom|[xyz]_?(0|min)|min_?[xyz]|origin.*)$");
    return round((is_corner ? -100 : 100) * value) / 100;
}

/* Whether integers from buffers may choose an address or end a loop. */
static bool may_index_by_data(const SwtDraft *draft)
{
    const cJSON *kernel = draft->kernel;
    return !swt_draft_feature(kernel, SWT_FEATURE_instructions) ||
           swt_draft_feature(kernel, SWT_FEATURE_indirect_accesses) ||
           swt_draft_feature(kernel, SWT_FEATURE_data_dependent_loops) ||
           swt_draft_feature(kernel, SWT_FEATURE_constant_loads) ||
           swt_draft_feature(kernel, SWT_FEATURE_private_array_bytes) ||
           cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetObjectItem(kernel, "data_use"), "data_steer")) ||
           (swt_draft_feature(kernel, SWT_FEATURE_uses_local_memory) &&
            swt_name_matches(draft->source, COMPUTED_PLACE));
}

/* What random numbers stay below; 0 for the usual: standard normal reals, and integers below 100. */
static double random_bound(const SwtDraft *draft, const SwtScalarType *scalar)
{
    if (scalar->kind == SWT_NUMBER_REAL)
        return !swt_name_matches(draft->source, NEEDS_POSITIVE)   ? 0
               : swt_name_matches(draft->source, NEEDS_FRACTIONS) ? 1
                                                                  : 8;
    double range = exp2(8 * (double)scalar->bytes - (scalar->kind == SWT_NUMBER_SIGNED));
    return scalar->bytes > 1 && may_index_by_data(draft) ? 0 : fmin(range, MOST_INTEGER);
}

static void add_argument(const Writer *writer, const cJSON *parameter, int position)
{
    const char *space = swt_draft_text(parameter, "space"), *name = swt_draft_text(parameter, "name");
    SwtType type;
    bool is_known = swt_draft_type(parameter, &type),
         is_real = is_known && type.scalar->kind == SWT_NUMBER_REAL;
    /* T1 has no vectors of integers, so memory that holds them is declared as their lanes. */
    size_t split = is_known && !is_real && type.lanes != 3 && !g_str_equal(space, "private") ? type.lanes : 1;
    g_autofree char *type_name = is_known ? name_type(type.scalar, type.lanes / split) : g_strdup("custom");
    cJSON *argument = swt_json_append_object(writer->arguments);
    swt_json_add_text(argument, "Name", name);
    swt_json_add_text(argument, "Type", type_name);
    if (!is_known) {
        swt_json_add_number(argument, "TypeSize", swt_draft_number(parameter, "element_bytes"));
        g_ptr_array_add(writer->draft->notes,
                        g_strdup_printf("'%s' holds %s, which are filled with zeros.", name,
                                        g_str_equal(swt_draft_text(parameter, "type"), "void")
                                            ? "data of no one type"
                                            : "structures"));
    }
    if (cJSON_HasObjectItem(parameter, "is_scattered"))
        g_ptr_array_add(writer->draft->notes,
                        g_strdup_printf("Data choose where '%s' is written, and random ones may overrun it "
                                        "or collide: give real indexes, or capture a launch.",
                                        name));
    if (g_str_equal(space, "private")) {
        SwtDraftInteger value = is_known ? writer->draft->integers[position] : (SwtDraftInteger){0};
        swt_json_add_text(argument, "MemoryType", "Scalar");
        if (!is_real && value.power > 0) {
            swt_json_add_text(argument, "FillType", "Generator");
            add_multiple(argument, "DataSource", value.factor, value.power);
        } else {
            swt_json_add_number(argument, "FillValue", is_real ? real_value(name, position) : value.factor);
        }
    } else if (g_str_equal(space, "local")) {
        g_autofree char *items = g_strjoin(" * ", writer->sides[0], writer->sides[1], writer->sides[2], NULL);
        swt_json_add_text(argument, "MemoryType", "Local");
        add_formatted(argument, "Size", split > 1 ? "%s * %zu" : "%s", items, split);
    } else {
        swt_json_add_text(argument, "MemoryType", "Vector");
        swt_json_add_text(argument, "AccessType",
                          cJSON_IsTrue(cJSON_GetObjectItem(parameter, "is_read_only")) ? "ReadOnly"
                                                                                       : "ReadWrite");
        add_size(writer, parameter, writer->draft->powers[position], (double)split, argument);
        swt_json_add_text(argument, "FillType", is_known ? "Random" : "Constant");
        double bound = is_known ? random_bound(writer->draft, type.scalar) : 0;
        if (bound > 0)
            swt_json_add_number(argument, "FillValue", bound);
    }
}

static void add_cuda_keys(const Writer *writer, cJSON *kernel)
{
    const SwtDraft *draft = writer->draft;
    swt_json_add_text(kernel, "GlobalSizeType", "OpenCL");
    if (swt_name_matches(draft->source, "extern\\s+(\\w+\\s+)?__shared__")) {
        g_autofree char *items = g_strjoin(" * ", writer->sides[0], writer->sides[1], writer->sides[2], NULL);
        add_formatted(kernel, "SharedMemory", "16 * %s", items);
        g_ptr_array_add(draft->notes, g_strdup("SharedMemory is taken to be 16 bytes a thread."));
    }
    if (swt_name_matches(draft->source, "__constant__[^;=]*;"))
        g_ptr_array_add(
            draft->notes,
            g_strdup(
                "Each __constant__ variable needs an argument of its Name, with the MemoryType Symbol."));
}

static void append_value(GString *text, const cJSON *value, int depth)
{
    if (!cJSON_IsObject(value) && !cJSON_IsArray(value)) {
        g_autofree char *plain = cJSON_PrintUnformatted(value);
        g_string_append(text, plain);
        return;
    }
    bool breaks = depth < 2 || (cJSON_IsArray(value) && cJSON_IsObject(value->child));
    g_string_append_c(text, cJSON_IsObject(value) ? '{' : '[');
    for (const cJSON *member = value->child; member; member = member->next) {
        if (breaks)
            g_string_append_printf(text, "\n%*s", 2 * depth + 2, "");
        if (member->string)
            g_string_append_printf(text, "\"%s\": ", member->string);
        append_value(text, member, depth + 1);
        g_string_append(text, !member->next ? "" : breaks ? "," : ", ");
    }
    if (breaks)
        g_string_append_printf(text, "\n%*s", 2 * depth, "");
    g_string_append_c(text, cJSON_IsObject(value) ? '}' : ']');
}

static char *write_problem(const SwtDraft *draft)
{
    g_autoptr(cJSON) problem = cJSON_CreateObject();
    cJSON *space = cJSON_AddObjectToObject(problem, "ConfigurationSpace"),
          *kernel = cJSON_AddObjectToObject(problem, "KernelSpecification");
    Writer writer = {draft, (int)swt_draft_feature(draft->kernel, SWT_FEATURE_dimensions),
                     .parameters = cJSON_AddArrayToObject(space, "TuningParameters")};
    writer.conditions = cJSON_AddArrayToObject(space, "Conditions");
    swt_json_add_text(kernel, "Language", draft->is_cuda ? "CUDA" : "OpenCL");
    swt_json_add_text(kernel, "KernelName", swt_draft_text(draft->kernel, "name"));
    swt_json_add_text(kernel, "KernelFile", draft->request->written_path);
    g_auto(GStrv) options = swt_options_split(draft->request->options);
    writer.options = cJSON_CreateStringArray((const char *const *)options, (int)g_strv_length(options));
    if (draft->needs_newer_language)
        cJSON_AddItemToArray(writer.options, cJSON_CreateString(SWT_DRAFT_NEWER_LANGUAGE));
    cJSON_AddItemToObject(kernel, "CompilerOptions", writer.options);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(kernel, "ProblemSize"), swt_json_number((double)draft->size));
    free_side_macros(&writer);
    add_macros(&writer);
    add_group(&writer);
    cJSON *global = cJSON_AddObjectToObject(kernel, "GlobalSize"),
          *local = cJSON_AddObjectToObject(kernel, "LocalSize");
    if (draft->is_cuda)
        add_cuda_keys(&writer, kernel);
    writer.arguments = cJSON_AddArrayToObject(kernel, "Arguments");
    int position = 0;
    for (const cJSON *parameter = swt_draft_parameters(draft->kernel)->child; parameter;
         parameter = parameter->next, position++)
        if (!add_object(&writer, parameter))
            add_argument(&writer, parameter, position);
    for (int axis = 0; axis < writer.dimensions; axis++) {
        const char key[] = {"XYZ"[axis], 0};
        add_extent(&writer, axis, global, key);
        swt_json_add_text(local, key, writer.sides[axis]);
        g_free(writer.sides[axis]);
    }
    GString *text = g_string_new(NULL);
    append_value(text, problem, 0);
    return g_string_free(g_string_append_c(text, '\n'), false);
}

static char *draft_problem(const SwtDraftRequest *request, GPtrArray *notes, GError **error)
{
    g_autofree char *source = swt_source_read(request->path, request->options, error);
    if (!source)
        return NULL;
    g_autofree SwtLexeme *tokens = swt_lexemes_new(source);
    g_auto(SwtAnalyser) analyser = {0};
    SwtDraft draft = {.request = request,
                      .notes = notes,
                      .is_cuda = swt_is_cuda_file(request->path),
                      .source = source,
                      .tokens = tokens,
                      .analyser = &analyser};
    char *text = swt_draft_study(&draft, error) ? write_problem(&draft) : NULL;
    g_array_unref(draft.macros);
    cJSON_Delete(draft.kernel);
    g_free(draft.integers);
    g_free(draft.powers);
    return text;
}

/* A problem's paths start from its own folder, so one that leaves that folder is written in full. */
static char *path_from(const char *output, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL),
                    *problem = g_canonicalize_filename(output, NULL);
    size_t folder = strrchr(problem, '/') + 1 - problem;
    return g_strdup(strncmp(whole, problem, folder) == 0 ? whole + folder : whole);
}

static char *with_absolute_folders(const char *given)
{
    GString *options = g_string_new("");
    g_auto(GStrv) words = swt_options_split(given);
    for (char **word = words; *word; word++) {
        g_autofree char *folder = swt_option_folder(*word);
        g_autofree char *whole = folder ? g_canonicalize_filename(folder, NULL) : NULL;
        g_autofree char *quoted = folder ? g_shell_quote(whole) : NULL;
        g_autofree char *option = folder ? g_strconcat("-I", quoted, NULL) : g_strdup(*word);
        swt_options_append(options, option);
    }
    return g_string_free(options, false);
}

bool swt_draft_write(const char *path, const char *kernel, const char *options, const char *output,
                     GPtrArray *notes, GError **error)
{
    g_autofree char *absolute = with_absolute_folders(options), *written_path = path_from(output, path);
    g_autofree char *text =
        draft_problem(&(SwtDraftRequest){path, kernel, absolute, written_path}, notes, error);
    g_auto(SwtOutput) file = {0};
    if (!text || !swt_output_open(&file, output, (const char *const[]){path, NULL}, error))
        return false;
    fputs(text, file.stream);
    return swt_output_commit(&file, error);
}
