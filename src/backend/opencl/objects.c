/* What kernels get for their arguments: sub-buffers, images and samplers. */
#include "backend/opencl/opencl.h"

static cl_mem create_image(const SwtDevice *device, const SwtArgument *argument, GError **error)
{
    const SwtImage *image = &argument->image;
    cl_image_format format = {image->channel_order, image->channel_type};
    cl_image_desc layout = {
        .image_type = image->type,
        .image_width = image->extent[0],
        .image_height = image->extent[1],
        .image_depth = image->extent[2],
        .image_array_size = image->extent[image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2],
    };
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        layout.buffer = device->backend->allocate(device, argument->bytes, error);
        if (!layout.buffer)
            return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateImage(device->context, CL_MEM_READ_WRITE, &format, &layout, NULL, &status);
    g_clear_pointer(&layout.buffer, clReleaseMemObject); /* the image keeps it */
    return swt_opencl_succeeded(status, "clCreateImage", error) ? memory : NULL;
}

static cl_sampler create_sampler(const SwtDevice *device, const SwtSampler *wanted, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_sampler sampler =
        clCreateSampler(device->context, wanted->is_normalized, wanted->addressing, wanted->filter, &status);
    return swt_opencl_succeeded(status, "clCreateSampler", error) ? sampler : NULL;
}

cl_mem swt_opencl_region(cl_mem buffer, size_t offset, size_t bytes, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_buffer_region range = {offset, bytes};
    cl_mem region = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &range, &status);
    return swt_opencl_succeeded(status, "clCreateSubBuffer", error) ? region : NULL;
}

void *swt_opencl_create_object(const SwtDevice *device, const SwtArgument *argument, void *memory,
                               size_t offset, size_t bytes, GError **error)
{
    if (argument->role == SWT_ARGUMENT_SAMPLER)
        return create_sampler(device, &argument->sampler, error);
    return argument->image.type ? create_image(device, argument, error)
                                : swt_opencl_region(memory, offset, bytes, error);
}

void swt_opencl_release_object(const SwtArgument *argument, void *object)
{
    if (argument->role == SWT_ARGUMENT_SAMPLER)
        clReleaseSampler(object);
    else
        clReleaseMemObject(object);
}

bool swt_opencl_synchronise(const SwtDevice *device, const SwtArgument *argument, void *object, void *memory,
                            size_t offset, bool is_after_launch, GError **error)
{
    static const size_t origin[3];
    const size_t *extent = argument->image.extent;
    if (!argument->image.type)
        return true;
    cl_mem buffer = NULL; /* PoCL 3.1 crashes in a copy from the image itself */
    if (is_after_launch && argument->image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return SWT_OPENCL(error, clGetImageInfo, object, CL_IMAGE_BUFFER, sizeof buffer, &buffer, NULL) &&
               SWT_OPENCL(error, clEnqueueCopyBuffer, device->queue, buffer, memory, 0, offset,
                          argument->bytes, 0, NULL, NULL);
    return is_after_launch ? SWT_OPENCL(error, clEnqueueCopyImageToBuffer, device->queue, object, memory,
                                        origin, extent, offset, 0, NULL, NULL)
                           : SWT_OPENCL(error, clEnqueueCopyBufferToImage, device->queue, memory, object,
                                        offset, origin, extent, 0, NULL, NULL);
}
