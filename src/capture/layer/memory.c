#include "capture/layer/memory.h"

#include <stdlib.h>

static SwtRegistry memories = {.free_record = free}, samplers = {.free_record = free};

bool swt_memory_find(const void *handle, SwtMemory *memory)
{
    return swt_registry_copy(&memories, handle, memory, sizeof *memory);
}

bool swt_is_sampler(const void *handle)
{
    return swt_registry_find(&samplers, handle);
}

static void forget(cl_mem handle, void *unused)
{
    (void)unused;
    swt_registry_put(&memories, handle, NULL);
}

/* With the padding of its rows and slices, which CL_MEM_SIZE may leave out. */
static size_t image_bytes(const cl_image_desc *shape, size_t bytes)
{
    size_t slices = shape->image_type == CL_MEM_OBJECT_IMAGE3D         ? shape->image_depth
                    : shape->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape->image_array_size
                    : shape->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? shape->image_array_size
                                                                       : 1;
    bool has_rows = shape->image_type == CL_MEM_OBJECT_IMAGE2D ||
                    shape->image_type == CL_MEM_OBJECT_IMAGE3D ||
                    shape->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    size_t slice = shape->image_row_pitch * (has_rows ? shape->image_height : 1);
    size_t padded = slices * (shape->image_slice_pitch > slice ? shape->image_slice_pitch : slice);
    return padded > bytes ? padded : bytes;
}

/* `shape` is NULL for a buffer. */
static cl_mem note(cl_mem handle, cl_mem_flags flags, const void *host, const cl_image_desc *shape,
                   cl_mem parent, size_t offset)
{
    SwtMemory *memory = handle ? calloc(1, sizeof *memory) : NULL;
    if (!memory)
        return handle;
    SwtMemory whole = {.root = parent ?: handle, .host = flags & CL_MEM_USE_HOST_PTR ? (uintptr_t)host : 0};
    if (parent)
        swt_memory_find(parent, &whole);
    memory->root = whole.root;
    memory->offset = whole.offset + offset;
    memory->host = whole.host ? whole.host + offset : 0;
    memory->is_image = shape;
    memory->is_read_only = whole.is_read_only || flags & CL_MEM_READ_ONLY;
    swt_driver.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof memory->bytes, &memory->bytes, NULL);
    if (shape)
        memory->bytes = whole.bytes ?: image_bytes(shape, memory->bytes ?: 1);
    if (swt_registry_put(&memories, handle, memory) &&
        swt_driver.clSetMemObjectDestructorCallback(handle, forget, NULL) != CL_SUCCESS)
        forget(handle, NULL);
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    return note(swt_driver.clCreateBuffer(context, flags, size, host, status), flags, host, NULL, NULL, 0);
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                 size_t size, void *host, cl_int *status)
{
    cl_mem buffer = swt_driver.clCreateBufferWithProperties(context, properties, flags, size, host, status);
    return note(buffer, flags, host, NULL, NULL, 0);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status)
{
    cl_mem buffer = swt_driver.clCreateSubBuffer(parent, flags, type, region, status);
    return buffer ? note(buffer, flags, NULL, NULL, parent, ((const cl_buffer_region *)region)->origin)
                  : NULL;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status)
{
    cl_mem image = swt_driver.clCreateImage(context, flags, format, shape, host, status);
    return image ? note(image, flags, host, shape, shape->buffer, 0) : NULL;
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                const cl_image_format *format, const cl_image_desc *shape, void *host,
                                cl_int *status)
{
    cl_mem image =
        swt_driver.clCreateImageWithProperties(context, properties, flags, format, shape, host, status);
    return image ? note(image, flags, host, shape, shape->buffer, 0) : NULL;
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row_pitch, void *host, cl_int *status)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    cl_mem image = swt_driver.clCreateImage2D(context, flags, format, width, height, row_pitch, host, status);
    return note(image, flags, host, &shape, NULL, 0);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row_pitch, size_t slice_pitch,
                              void *host, cl_int *status)
{
    cl_image_desc shape = {
        CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
        .image_slice_pitch = slice_pitch};
    cl_mem image = swt_driver.clCreateImage3D(context, flags, format, width, height, depth, row_pitch,
                                              slice_pitch, host, status);
    return note(image, flags, host, &shape, NULL, 0);
}

static cl_sampler note_sampler(cl_sampler sampler)
{
    swt_registry_put(&samplers, sampler, malloc(sizeof(SwtTrackedObject)));
    return sampler;
}

static cl_sampler create_sampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int *status)
{
    return note_sampler(swt_driver.clCreateSampler(context, is_normalized, addressing, filter, status));
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *status)
{
    return note_sampler(swt_driver.clCreateSamplerWithProperties(context, properties, status));
}

static cl_int retain_sampler(cl_sampler sampler)
{
    swt_registry_retain(&samplers, sampler);
    return swt_driver.clRetainSampler(sampler);
}

static cl_int release_sampler(cl_sampler sampler)
{
    swt_registry_release(&samplers, sampler);
    return swt_driver.clReleaseSampler(sampler);
}

void swt_hook_memory(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with;
    table->clRetainSampler = retain_sampler;
    table->clReleaseSampler = release_sampler;
}
