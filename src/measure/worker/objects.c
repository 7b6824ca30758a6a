#include "measure/worker/objects.h"

static const size_t origin[3];

static bool check_created(const SwtBuffers *buffers, const SwtArgument *argument, const char *call,
                          cl_int status, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return swt_opencl_succeeded(status, call, &cause) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: %s cannot make '%s': %s", buffers->problem->path,
                    buffers->device->info.name, argument->name, cause->message);
}

cl_mem swt_image_create(const SwtBuffers *buffers, const SwtArgument *argument, GError **error)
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
        layout.buffer = swt_device_buffer(buffers->device, argument->bytes, error);
        if (!layout.buffer)
            return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem memory =
        clCreateImage(buffers->device->context, CL_MEM_READ_WRITE, &format, &layout, NULL, &status);
    g_clear_pointer(&layout.buffer, clReleaseMemObject); /* the image keeps it */
    return check_created(buffers, argument, "clCreateImage", status, error) ? memory : NULL;
}

static bool create_view(const SwtBuffers *buffers, SwtBuffer *buffer, GError **error)
{
    const SwtView *view = &buffer->argument->view;
    const SwtBuffer *target = &buffers->buffers[view->argument];
    cl_buffer_region region = {SWT_GUARD_BYTES + view->offset, view->bytes};
    cl_int status = CL_SUCCESS;
    buffer->data = view->bytes
                       ? clCreateSubBuffer(target->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status)
                       : target->data;
    if (!view->bytes)
        clRetainMemObject(buffer->data);
    return check_created(buffers, buffer->argument, "clCreateSubBuffer", status, error);
}

static bool create_sampler(const SwtBuffers *buffers, SwtBuffer *buffer, GError **error)
{
    const SwtSampler *sampler = &buffer->argument->sampler;
    cl_int status = CL_SUCCESS;
    buffer->sampler = clCreateSampler(buffers->device->context, sampler->is_normalized, sampler->addressing,
                                      sampler->filter, &status);
    return check_created(buffers, buffer->argument, "clCreateSampler", status, error);
}

bool swt_objects_create(SwtBuffers *buffers, GError **error)
{
    for (SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if ((buffer->argument->role == SWT_ARGUMENT_VIEW && !create_view(buffers, buffer, error)) ||
            (buffer->argument->role == SWT_ARGUMENT_SAMPLER && !create_sampler(buffers, buffer, error)))
            return false;
    return true;
}

bool swt_images_load(const SwtBuffers *buffers, GError **error)
{
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (buffer->argument->image.type &&
            !SWT_OPENCL(error, clEnqueueCopyBufferToImage, buffers->device->queue, buffer->whole,
                        buffer->data, SWT_GUARD_BYTES, origin, buffer->argument->image.extent, 0, NULL, NULL))
            return false;
    return true;
}

bool swt_images_save(const SwtBuffers *buffers, GError **error)
{
    for (const SwtBuffer *buffer = buffers->buffers; buffer < buffers->buffers + buffers->count; buffer++)
        if (buffer->argument->image.type &&
            !SWT_OPENCL(error, clEnqueueCopyImageToBuffer, buffers->device->queue, buffer->data,
                        buffer->whole, origin, buffer->argument->image.extent, SWT_GUARD_BYTES, 0, NULL,
                        NULL))
            return false;
    return true;
}
