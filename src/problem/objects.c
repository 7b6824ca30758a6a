/* Images, samplers, and views of other arguments. */
#include "problem/reader.h"

#include <CL/cl.h>

typedef struct {
    const char *name;
    unsigned number;
    size_t size;
} Constant;

// clang-format off
#define CONSTANT(name, size) {#name, name, size}

/* With the number of extents. */
static const Constant IMAGE_TYPES[] = {
    CONSTANT(CL_MEM_OBJECT_IMAGE1D, 1), CONSTANT(CL_MEM_OBJECT_IMAGE1D_BUFFER, 1),
    CONSTANT(CL_MEM_OBJECT_IMAGE1D_ARRAY, 2), CONSTANT(CL_MEM_OBJECT_IMAGE2D, 2),
    CONSTANT(CL_MEM_OBJECT_IMAGE2D_ARRAY, 3), CONSTANT(CL_MEM_OBJECT_IMAGE3D, 3), {0}};

/* With the channels of a pixel. Those of OpenCL 2.0 are spelled out, as the build asks for 1.2. */
static const Constant CHANNEL_ORDERS[] = {
    CONSTANT(CL_R, 1), CONSTANT(CL_A, 1), CONSTANT(CL_INTENSITY, 1), CONSTANT(CL_LUMINANCE, 1),
    CONSTANT(CL_DEPTH, 1), CONSTANT(CL_RG, 2), CONSTANT(CL_RA, 2), CONSTANT(CL_Rx, 2), CONSTANT(CL_RGB, 3),
    CONSTANT(CL_RGx, 3), CONSTANT(CL_RGBA, 4), CONSTANT(CL_BGRA, 4), CONSTANT(CL_ARGB, 4), CONSTANT(CL_RGBx, 4),
    {"CL_sRGB", 0x10BF, 3}, {"CL_sRGBx", 0x10C0, 4}, {"CL_sRGBA", 0x10C1, 4}, {"CL_sBGRA", 0x10C2, 4},
    {"CL_ABGR", 0x10C3, 4}, {0}};

/* With the bytes of a channel or, for the packed types, of a pixel. */
static const Constant CHANNEL_TYPES[] = {
    CONSTANT(CL_SNORM_INT8, 1), CONSTANT(CL_SNORM_INT16, 2), CONSTANT(CL_UNORM_INT8, 1),
    CONSTANT(CL_UNORM_INT16, 2), CONSTANT(CL_SIGNED_INT8, 1), CONSTANT(CL_SIGNED_INT16, 2),
    CONSTANT(CL_SIGNED_INT32, 4), CONSTANT(CL_UNSIGNED_INT8, 1), CONSTANT(CL_UNSIGNED_INT16, 2),
    CONSTANT(CL_UNSIGNED_INT32, 4), CONSTANT(CL_HALF_FLOAT, 2), CONSTANT(CL_FLOAT, 4),
    CONSTANT(CL_UNORM_SHORT_565, 2), CONSTANT(CL_UNORM_SHORT_555, 2), CONSTANT(CL_UNORM_INT_101010, 4), {0}};

static const Constant ADDRESSING_MODES[] = {
    CONSTANT(CL_ADDRESS_NONE, 0), CONSTANT(CL_ADDRESS_CLAMP_TO_EDGE, 0), CONSTANT(CL_ADDRESS_CLAMP, 0),
    CONSTANT(CL_ADDRESS_REPEAT, 0), CONSTANT(CL_ADDRESS_MIRRORED_REPEAT, 0), {0}};

static const Constant FILTER_MODES[] = {CONSTANT(CL_FILTER_NEAREST, 0), CONSTANT(CL_FILTER_LINEAR, 0), {0}};
// clang-format on

/* The constant that the member `key` gives by its name or its number. */
static const Constant *read_constant(const SwtReader *reader, const cJSON *object, const char *key,
                                     const Constant *constants)
{
    const cJSON *item = swt_reader_require(reader, object, key);
    if (!item)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Constant *constant = constants; constant->name; constant++) {
        if (cJSON_IsString(item) ? swt_member_is(object, key, constant->name)
                                 : item->valuedouble == constant->number)
            return constant;
        g_ptr_array_add(names, (void *)constant->name);
    }
    if (cJSON_IsString(item))
        swt_reader_unknown(reader, item, "constant", (const char *const *)names->pdata, names->len);
    else
        swt_reader_error(reader, item, "%g is no constant such as %s", item->valuedouble, constants->name);
    return NULL;
}

static bool read_extents(const SwtReader *reader, const cJSON *json, const Constant *type, size_t extent[3])
{
    const char *const keys[] = {"Width", type->number == CL_MEM_OBJECT_IMAGE1D_ARRAY ? "Layers" : "Height",
                                type->number == CL_MEM_OBJECT_IMAGE3D ? "Depth" : "Layers"};
    for (size_t axis = 0; axis < 3; axis++) {
        extent[axis] = 1;
        if (axis < type->size && !(swt_reader_require(reader, json, keys[axis]) &&
                                   swt_reader_count(reader, swt_member(json, keys[axis]), 1, &extent[axis])))
            return false;
    }
    return true;
}

bool swt_read_image(const SwtReader *reader, const cJSON *json, SwtArgument *argument)
{
    const cJSON *image = swt_reader_require(reader, json, "Image");
    const Constant *type = image ? read_constant(reader, image, "Type", IMAGE_TYPES) : NULL;
    const Constant *order = type ? read_constant(reader, image, "ChannelOrder", CHANNEL_ORDERS) : NULL;
    const Constant *channel = order ? read_constant(reader, image, "ChannelType", CHANNEL_TYPES) : NULL;
    if (!channel)
        return false;
    argument->image = (SwtImage){type->number, order->number, channel->number, {0}};
    size_t *extent = argument->image.extent;
    if (!read_extents(reader, image, type, extent))
        return false;
    bool is_packed = channel->number >= CL_UNORM_SHORT_565 && channel->number <= CL_UNORM_INT_101010;
    size_t pixel = channel->size * (is_packed ? 1 : order->size);
    if ((double)pixel * (double)extent[0] * (double)extent[1] * (double)extent[2] > SWT_COUNT_LIMIT)
        return swt_reader_fail(reader, image, "has more than 2**48 bytes");
    argument->bytes = pixel * extent[0] * extent[1] * extent[2];
    return pixel % swt_type_bytes(argument->type) == 0 ||
           swt_reader_fail(reader, swt_member(json, "Type"), "does not divide a pixel of %zu bytes", pixel);
}

bool swt_read_sampler(const SwtReader *reader, const cJSON *json, SwtArgument *argument)
{
    const cJSON *sampler = swt_reader_require(reader, json, "Sampler");
    const Constant *addressing =
        sampler ? read_constant(reader, sampler, "Addressing", ADDRESSING_MODES) : NULL;
    const Constant *filter = addressing ? read_constant(reader, sampler, "Filter", FILTER_MODES) : NULL;
    if (!filter)
        return false;
    argument->role = SWT_ARGUMENT_SAMPLER;
    argument->sampler =
        (SwtSampler){swt_member_truth(sampler, "Normalized", false), addressing->number, filter->number};
    return true;
}

bool swt_read_view(const SwtReader *reader, const cJSON *view, SwtArgument *argument)
{
    SwtView *part = &argument->view;
    const cJSON *name = swt_reader_require(reader, view, "Of");
    if (!name || !swt_reader_find_argument(reader, name, &part->argument) ||
        !swt_reader_count(reader, swt_member(view, "Offset"), 0, &part->offset) ||
        !swt_reader_count(reader, swt_member(view, "Bytes"), 1, &part->bytes))
        return false;
    const SwtArgument *whole = &reader->definition->problem.arguments[part->argument];
    if (!whole->bytes && whole->role >= SWT_ARGUMENT_INPUT && whole->role <= SWT_ARGUMENT_SCRATCH)
        return true; /* its size follows from a file that is not being read */
    if (!whole->bytes)
        return swt_reader_fail(reader, name, "'%s' is no buffer or image with data of its own", whole->name);
    if (whole->image.type && (part->offset || part->bytes))
        return swt_reader_fail(reader, view, "an image can only be viewed whole");
    if (part->offset >= whole->bytes || part->bytes > whole->bytes - part->offset)
        return swt_reader_fail(reader, view, "reaches beyond the %zu bytes of '%s'", whole->bytes,
                               whole->name);
    if (part->offset && !part->bytes)
        part->bytes = whole->bytes - part->offset;
    return true;
}
