#include "capture/arguments.h"

#include "problem/type.h"

#include <CL/cl.h>
#include <math.h>

#define PARAMETER(parameters, index) (&g_array_index(parameters, SwtKernelParameter, index))

static void clear_parameter(gpointer data)
{
    g_free(((SwtKernelParameter *)data)->name);
    g_free(((SwtKernelParameter *)data)->type);
}

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key)) ?: "";
}

/* Sets `is_written` where memory changed, or may have. With `assumes`, wherever the signature allows it. */
static bool find_written(GArray *parameters, const GArray *launches, const cJSON *signature, bool assumes)
{
    bool is_any_written = false;
    for (guint index = 0; index < parameters->len; index++) {
        bool may_write =
            !cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetArrayItem(signature, (int)index), "is_read_only"));
        for (guint place = 0; place < launches->len; place++) {
            const SwtSampledLaunch *launch = &g_array_index(launches, SwtSampledLaunch, place);
            if (launch->arguments[index].kind != SWT_SAMPLED_MEMORY)
                continue;
            const SwtRegion *region = &launch->regions[launch->arguments[index].region];
            PARAMETER(parameters, index)->is_written |=
                *region->after && !assumes ? !g_str_equal(region->before, region->after) : may_write;
        }
        is_any_written |= PARAMETER(parameters, index)->is_written;
    }
    return is_any_written;
}

GArray *swt_kernel_parameters(const GArray *launches, const cJSON *signature)
{
    unsigned count = g_array_index(launches, SwtSampledLaunch, 0).head->argument_count;
    signature = cJSON_GetArraySize(signature) == (int)count ? signature : NULL;
    GArray *parameters = g_array_new(false, false, sizeof(SwtKernelParameter));
    g_array_set_clear_func(parameters, clear_parameter);
    for (unsigned index = 0; index < count; index++) {
        const cJSON *declared = cJSON_GetArrayItem(signature, (int)index);
        const char *name = text_of(declared, "name"), *type = text_of(declared, "type");
        const char *member_type = text_of(declared, "member_type");
        SwtKernelParameter parameter = {
            .name = *name ? g_strdup(name) : g_strdup_printf("argument %u", index),
            .type = g_strdup(*member_type ? member_type : type),
            .is_pointer = declared && !g_str_equal(text_of(declared, "space"), "private") &&
                          !g_str_equal(type, "sampler_t"),
        };
        g_array_append_val(parameters, parameter);
    }
    if (!find_written(parameters, launches, signature, false))
        find_written(parameters, launches, signature, true);
    return parameters;
}

static bool is_null_pointer(const SwtSampledArgument *argument, const guint8 *value)
{
    return argument->bytes == sizeof(void *) && memcmp(value, &(void *){NULL}, sizeof(void *)) == 0;
}

bool swt_arguments_are_known(const SwtSampledLaunch *launch, const GArray *parameters)
{
    const guint8 *value = launch->values;
    for (guint index = 0; index < parameters->len; index++) {
        const SwtSampledArgument *argument = &launch->arguments[index];
        if (argument->kind != SWT_SAMPLED_VALUE)
            continue;
        if (PARAMETER(parameters, index)->is_pointer && !is_null_pointer(argument, value))
            return false;
        value += argument->bytes;
    }
    return true;
}

/* The type of a lane of `declared`, such as "float4", if it is a number whose size divides `bytes`; else
 * uchar. */
static const SwtScalarType *lane_type(const char *declared, size_t bytes)
{
    g_autofree char *lane = g_strndup(declared, strcspn(declared, "0123456789"));
    SwtType type;
    return swt_type_parse(lane, &type) && bytes % type.scalar->bytes == 0
               ? type.scalar
               : swt_scalar_type(SWT_NUMBER_UNSIGNED, 1);
}

/* By the names of T1's schema. */
static void add_type(cJSON *json, const SwtScalarType *scalar)
{
    g_autofree char *integer =
        g_strdup_printf("%sint%zu", scalar->kind == SWT_NUMBER_UNSIGNED ? "u" : "", 8 * scalar->bytes);
    swt_json_add_text(json, "Type", scalar->kind == SWT_NUMBER_REAL ? scalar->name : integer);
}

/* As a number where that keeps every bit, since the analysis reads integers; otherwise byte by byte. */
static void add_value(cJSON *json, const char *declared, const guint8 *value, size_t bytes)
{
    const SwtScalarType *scalar = lane_type(declared, bytes);
    long double number = swt_scalar_load_exact(scalar, value);
    swt_json_add_text(json, "MemoryType", "Scalar");
    if (scalar->bytes == bytes && isfinite(number) && !(number == 0 && signbit(number))) {
        g_autofree char *digits = g_strdup_printf("%.0Lf", number);
        add_type(json, scalar);
        cJSON_AddItemToObject(json, "FillValue",
                              scalar->kind == SWT_NUMBER_REAL ? swt_json_number((double)number)
                                                              : cJSON_CreateRaw(digits));
        return;
    }
    swt_json_add_text(json, "Type", "custom");
    swt_json_add_number(json, "TypeSize", (double)bytes);
    cJSON *list = cJSON_AddArrayToObject(json, "FillValue");
    for (size_t index = 0; index < bytes; index++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(value[index]));
}

static void add_image(cJSON *json, const SwtImageShape *shape)
{
    const char *const keys[] = {"Type", "ChannelOrder", "ChannelType", "Width", "Height", "Depth", "Layers"};
    const size_t values[] = {shape->type,   shape->channel_order, shape->channel_type, shape->width,
                             shape->height, shape->depth,         shape->layers};
    cJSON *image = cJSON_AddObjectToObject(json, "Image");
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        if (values[index])
            swt_json_add_number(image, keys[index], (double)values[index]);
}

static void add_data(cJSON *json, const char *file)
{
    g_autofree char *path = g_strconcat("../", file, NULL);
    swt_json_add_text(json, "FillType", "BinaryRaw");
    swt_json_add_text(json, "DataSource", path);
}

typedef struct {
    const SwtSampledLaunch *launch;
    const GArray *parameters;
    cJSON *arguments, *references;
} Listing;

static bool is_in_region(const SwtSampledArgument *argument, unsigned region)
{
    return argument->kind == SWT_SAMPLED_MEMORY && argument->region == region;
}

/* The first argument that is all of the region, or -1 where it has only views. */
static int owner_of(const Listing *listing, unsigned region)
{
    for (guint index = 0; index < listing->parameters->len; index++) {
        const SwtSampledArgument *argument = &listing->launch->arguments[index];
        if (is_in_region(argument, region) && argument->bytes == listing->launch->regions[region].bytes)
            return (int)index;
    }
    return -1;
}

static char *region_name(const Listing *listing, unsigned region)
{
    int owner = owner_of(listing, region);
    return owner >= 0 ? g_strdup(PARAMETER(listing->parameters, owner)->name)
                      : g_strdup_printf("parent %u", region);
}

/* A region that its arguments read as different types is compared as bytes. */
static void add_region(const Listing *listing, cJSON *json, unsigned number)
{
    const SwtRegion *region = &listing->launch->regions[number];
    const SwtScalarType *scalar = NULL;
    bool is_written = false;
    for (guint index = 0; index < listing->parameters->len; index++) {
        const SwtKernelParameter *parameter = PARAMETER(listing->parameters, index);
        if (!is_in_region(&listing->launch->arguments[index], number))
            continue;
        const char *declared = region->image.channel_type == CL_FLOAT        ? "float"
                               : region->image.channel_type == CL_HALF_FLOAT ? "half"
                                                                             : parameter->type;
        const SwtScalarType *own = lane_type(declared, region->bytes);
        scalar = !scalar || scalar == own ? own : lane_type("", 1);
        is_written |= parameter->is_written;
    }
    swt_json_add_text(json, "MemoryType", region->image.type ? "Image" : "Vector");
    add_type(json, scalar ?: lane_type("", 1));
    swt_json_add_text(json, "AccessType", is_written ? "ReadWrite" : "ReadOnly");
    if (region->image.type)
        add_image(json, &region->image);
    add_data(json, region->before);
    if (is_written && *region->after) {
        cJSON *reference = swt_json_append_object(listing->references);
        g_autofree char *name = g_strconcat(text_of(json, "Name"), " afterwards", NULL);
        swt_json_add_text(reference, "Name", name);
        swt_json_add_text(reference, "TargetName", text_of(json, "Name"));
        add_data(reference, region->after);
    }
}

static void add_view(const Listing *listing, cJSON *json, const SwtSampledArgument *argument)
{
    g_autofree char *name = region_name(listing, argument->region);
    swt_json_add_text(json, "MemoryType", "Vector");
    swt_json_add_text(json, "Type", "uint8");
    cJSON *view = cJSON_AddObjectToObject(json, "View");
    swt_json_add_text(view, "Of", name);
    if (argument->bytes == listing->launch->regions[argument->region].bytes)
        return;
    swt_json_add_number(view, "Offset", (double)argument->offset);
    swt_json_add_number(view, "Bytes", (double)argument->bytes);
}

static void add_sampler(cJSON *json, const SwtSamplerState *state)
{
    swt_json_add_text(json, "MemoryType", "Sampler");
    cJSON *sampler = cJSON_AddObjectToObject(json, "Sampler");
    cJSON_AddBoolToObject(sampler, "Normalized", state->is_normalized != 0);
    swt_json_add_number(sampler, "Addressing", state->addressing);
    swt_json_add_number(sampler, "Filter", state->filter);
}

static void add_argument(const Listing *listing, guint index, const guint8 *value)
{
    const SwtSampledArgument *argument = &listing->launch->arguments[index];
    const SwtKernelParameter *parameter = PARAMETER(listing->parameters, index);
    cJSON *json = swt_json_append_object(listing->arguments);
    swt_json_add_text(json, "Name", parameter->name);
    if (argument->kind == SWT_SAMPLED_MEMORY && owner_of(listing, argument->region) == (int)index) {
        add_region(listing, json, argument->region);
    } else if (argument->kind == SWT_SAMPLED_MEMORY) {
        add_view(listing, json, argument);
    } else if (argument->kind == SWT_SAMPLED_SAMPLER) {
        add_sampler(json, &argument->sampler);
    } else if (argument->kind == SWT_SAMPLED_LOCAL) { /* a NULL buffer may be set in the same way */
        swt_json_add_text(json, "MemoryType", "Local");
        swt_json_add_text(json, "Type", "uint8");
        swt_json_add_number(json, "Size", (double)argument->bytes);
    } else if (parameter->is_pointer) {
        swt_json_add_text(json, "MemoryType", "Null");
    } else {
        add_value(json, parameter->type, value, argument->bytes);
    }
}

void swt_arguments_add(cJSON *specification, const SwtSampledLaunch *launch, const GArray *parameters)
{
    Listing listing = {launch, parameters, cJSON_AddArrayToObject(specification, "Arguments"), NULL};
    listing.references = cJSON_AddArrayToObject(specification, "ReferenceArguments");
    const guint8 *value = launch->values;
    for (guint index = 0; index < parameters->len; index++) {
        add_argument(&listing, index, value);
        value += launch->arguments[index].kind == SWT_SAMPLED_VALUE ? launch->arguments[index].bytes : 0;
    }
    for (unsigned region = 0; region < launch->head->region_count; region++) {
        if (owner_of(&listing, region) >= 0)
            continue;
        cJSON *json = swt_json_append_object(listing.arguments);
        g_autofree char *name = region_name(&listing, region);
        swt_json_add_text(json, "Name", name);
        cJSON_AddFalseToObject(json, "Passed");
        add_region(&listing, json, region);
    }
}
