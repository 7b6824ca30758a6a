#include "capture/layer/snapshot.h"

#include "capture/layer/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A launch's data is held up to three times over, so it may be only this part of the host's memory. */
enum { MEMORY_DIVISOR = 8 };

enum { HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
    SwtMemory memory; /* for a buffer, the range of its root that the arguments reach */
    size_t extent[3]; /* of an image */
    cl_mem copy;
    void *before, *after;
} Part;

struct SwtMemorySnapshot {
    SwtTally tally;
    SwtBuild *build;
    cl_context context;
    cl_device_id device;
    cl_event copied; /* the last copy, which waits for the others */
    Part *parts;
    cl_mem *sources; /* for each argument: its memory, or NULL */

    /* The sample's file, and its sections. */
    SwtSample sample;
    SwtRegion *regions;
    SwtSampledArgument *arguments;
    unsigned char *values;
    size_t value_bytes;
};

static void free_snapshot(SwtMemorySnapshot *snapshot)
{
    for (Part *part = snapshot->parts; part < snapshot->parts + snapshot->sample.region_count; part++) {
        if (part->copy)
            swt_driver.clReleaseMemObject(part->copy);
        free(part->before);
        free(part->after);
    }
    if (snapshot->copied)
        swt_driver.clReleaseEvent(snapshot->copied);
    swt_build_release(snapshot->build);
    free(snapshot->parts);
    free(snapshot->sources);
    free(snapshot->regions);
    free(snapshot->arguments);
    free(snapshot->values);
    free(snapshot);
}

void swt_snapshot_abandon(SwtMemorySnapshot *snapshot, SwtObstacle obstacle)
{
    swt_tally_abandon(snapshot->tally, obstacle);
    free_snapshot(snapshot);
}

/* Adds a part that takes in all that it overlaps. A problem cannot say that an image shares a buffer's
 * memory, or that two buffers share the host's. */
static bool add_part(SwtMemorySnapshot *snapshot, SwtMemory memory)
{
    unsigned *count = &snapshot->sample.region_count;
    for (unsigned index = *count; index-- > 0;) {
        const SwtMemory *other = &snapshot->parts[index].memory;
        if (!swt_memory_overlaps(&memory, other))
            continue;
        bool has_image = memory.is_image || other->is_image;
        if (has_image ? other->record.handle != memory.record.handle : other->root != memory.root)
            return false;
        const SwtMemory *first = other->offset < memory.offset ? other : &memory;
        size_t end = memory.offset + memory.bytes, other_end = other->offset + other->bytes;
        memory.bytes = (end > other_end ? end : other_end) - first->offset;
        memory.offset = first->offset;
        memory.host = first->host;
        snapshot->parts[index] = snapshot->parts[--*count];
    }
    snapshot->parts[(*count)++] = (Part){.memory = memory};
    return true;
}

static bool describe_image(Part *part, SwtRegion *region)
{
    cl_mem image = part->memory.record.handle;
    SwtImageShape *shape = &region->image;
    cl_image_format format = {0};
    size_t pixel_bytes = 0;
#define ASK(name, target) \
    (swt_driver.clGetImageInfo(image, name, sizeof(target), &(target), NULL) == CL_SUCCESS)
    if (swt_driver.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof shape->type, &shape->type, NULL) !=
            CL_SUCCESS ||
        !ASK(CL_IMAGE_FORMAT, format) || !ASK(CL_IMAGE_ELEMENT_SIZE, pixel_bytes) ||
        !ASK(CL_IMAGE_WIDTH, shape->width) || !ASK(CL_IMAGE_HEIGHT, shape->height) ||
        !ASK(CL_IMAGE_DEPTH, shape->depth) || !ASK(CL_IMAGE_ARRAY_SIZE, shape->layers))
        return false;
#undef ASK
    shape->channel_order = format.image_channel_order;
    shape->channel_type = format.image_channel_data_type;
    bool is_3d = shape->type == CL_MEM_OBJECT_IMAGE3D,
         is_2d_array = shape->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    bool is_1d_array = shape->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    shape->height *= is_3d || is_2d_array || shape->type == CL_MEM_OBJECT_IMAGE2D;
    shape->depth *= is_3d;
    shape->layers *= is_1d_array || is_2d_array;
    part->extent[0] = shape->width;
    part->extent[1] = is_1d_array ? shape->layers : shape->height ?: 1;
    part->extent[2] = is_2d_array ? shape->layers : shape->depth ?: 1;
    region->bytes = pixel_bytes * part->extent[0] * part->extent[1] * part->extent[2];
    return true;
}

static SwtObstacle find_regions(SwtMemorySnapshot *snapshot, const SwtLayerKernel *kernel)
{
    for (const SwtHeld *held = kernel->arguments; held < kernel->arguments + kernel->argument_count; held++) {
        SwtMemory memory;
        if (held->memory.root && !swt_memory_find(held->handle, &memory))
            return SWT_OBSTACLE_ARGUMENT;
        if (held->memory.root && !add_part(snapshot, held->memory))
            return SWT_OBSTACLE_OVERLAP;
    }
    size_t bytes = 0;
    for (unsigned index = 0; index < snapshot->sample.region_count; index++) {
        Part *part = &snapshot->parts[index];
        snapshot->regions[index].bytes = part->memory.bytes;
        if (part->memory.is_image && !describe_image(part, &snapshot->regions[index]))
            return SWT_OBSTACLE_COPY;
        bytes += snapshot->regions[index].bytes;
    }
    if (bytes > ((const SwtLedger *)swt_shared)->byte_limit)
        return SWT_OBSTACLE_DISK_BOUND;
    return bytes / getpagesize() > (size_t)get_phys_pages() / MEMORY_DIVISOR ? SWT_OBSTACLE_MEMORY
                                                                             : SWT_OBSTACLE_NONE;
}

static void describe_argument(SwtMemorySnapshot *snapshot, const SwtHeld *held, SwtSampledArgument *argument)
{
    argument->bytes = held->bytes;
    if (held->memory.root) {
        while (argument->region + 1 < snapshot->sample.region_count &&
               !swt_memory_overlaps(&held->memory, &snapshot->parts[argument->region].memory))
            argument->region++;
        argument->kind = SWT_SAMPLED_MEMORY;
        snapshot->sources[argument - snapshot->arguments] = held->handle;
        argument->offset = held->memory.offset - snapshot->parts[argument->region].memory.offset;
        argument->bytes =
            held->memory.is_image ? snapshot->regions[argument->region].bytes : held->memory.bytes;
    } else if (held->kind == SWT_HELD_SIZE) {
        argument->kind = SWT_SAMPLED_LOCAL;
    } else if (held->bytes == sizeof held->handle && swt_is_sampler(held->handle)) {
        SwtSamplerState *state = &argument->sampler;
        argument->kind = SWT_SAMPLED_SAMPLER;
        swt_driver.clGetSamplerInfo(held->handle, CL_SAMPLER_NORMALIZED_COORDS, 4, &state->is_normalized,
                                    NULL);
        swt_driver.clGetSamplerInfo(held->handle, CL_SAMPLER_ADDRESSING_MODE, 4, &state->addressing, NULL);
        swt_driver.clGetSamplerInfo(held->handle, CL_SAMPLER_FILTER_MODE, 4, &state->filter, NULL);
    } else {
        memcpy(snapshot->values + snapshot->value_bytes, swt_held_value(held), held->bytes);
        snapshot->value_bytes += held->bytes;
    }
}

static SwtObstacle describe(SwtMemorySnapshot *snapshot, const SwtLayerKernel *kernel)
{
    size_t count = kernel->argument_count, value_bytes = 0;
    for (size_t index = 0; index < count; index++)
        value_bytes += kernel->arguments[index].kind == SWT_HELD_BYTES ? kernel->arguments[index].bytes : 0;
    snapshot->parts = calloc(count + 1, sizeof *snapshot->parts);
    snapshot->sources = calloc(count + 1, sizeof *snapshot->sources);
    snapshot->regions = calloc(count + 1, sizeof *snapshot->regions);
    snapshot->arguments = calloc(count + 1, sizeof *snapshot->arguments);
    snapshot->values = malloc(value_bytes + 1);
    if (!snapshot->parts || !snapshot->sources || !snapshot->regions || !snapshot->arguments ||
        !snapshot->values)
        return SWT_OBSTACLE_MEMORY;
    SwtObstacle obstacle = find_regions(snapshot, kernel);
    for (size_t index = 0; index < count && !obstacle; index++)
        describe_argument(snapshot, &kernel->arguments[index], &snapshot->arguments[index]);
    return obstacle;
}

void swt_snapshot_precede(const SwtMemorySnapshot *snapshot, SwtRequest *request)
{
    if (!snapshot->copied)
        return;
    request->wait_count = 1;
    request->waits = &snapshot->copied;
}

static bool queue_copy(SwtMemorySnapshot *snapshot, unsigned index, SwtRequest after)
{
    static const size_t origin[3];
    const SwtSampledArgument *argument = &snapshot->arguments[index];
    const Part *part = &snapshot->parts[argument->region];
    cl_mem source = snapshot->sources[index];
    cl_event event = NULL;
    swt_snapshot_precede(snapshot, &after);
    cl_int status =
        part->memory.is_image
            ? swt_driver.clEnqueueCopyImageToBuffer(after.queue, source, part->copy, origin, part->extent, 0,
                                                    after.wait_count, after.waits, &event)
            : swt_driver.clEnqueueCopyBuffer(after.queue, source, part->copy, 0, argument->offset,
                                             argument->bytes, after.wait_count, after.waits, &event);
    if (status != CL_SUCCESS)
        return false;
    if (snapshot->copied)
        swt_driver.clReleaseEvent(snapshot->copied);
    snapshot->copied = event;
    return true;
}

/* From the arguments, not their parent: NVIDIA's driver places sub-buffers differently once that is used. */
static bool copy_region(SwtMemorySnapshot *snapshot, unsigned region, const SwtRequest *after)
{
    for (unsigned index = 0; index < snapshot->sample.argument_count; index++)
        if (snapshot->sources[index] && snapshot->arguments[index].region == region &&
            !queue_copy(snapshot, index, *after))
            return false;
    return true;
}

static SwtObstacle queue_copies(SwtMemorySnapshot *snapshot, const SwtRequest *after)
{
    swt_driver.clGetCommandQueueInfo(after->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &snapshot->context,
                                     NULL);
    swt_driver.clGetCommandQueueInfo(after->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &snapshot->device,
                                     NULL);
    for (unsigned index = 0; index < snapshot->sample.region_count; index++) {
        Part *part = &snapshot->parts[index];
        part->copy = swt_driver.clCreateBuffer(snapshot->context, CL_MEM_READ_WRITE,
                                               snapshot->regions[index].bytes, NULL, NULL);
        if (!part->copy || !copy_region(snapshot, index, after))
            return SWT_OBSTACLE_COPY;
    }
    return SWT_OBSTACLE_NONE;
}

SwtMemorySnapshot *swt_snapshot_begin(const SwtRequest *request, const SwtNDRange *range,
                                      const SwtLayerKernel *kernel, SwtTally tally)
{
    SwtMemorySnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        swt_tally_abandon(tally, SWT_OBSTACLE_MEMORY);
        return NULL;
    }
    snapshot->tally = tally;
    snapshot->build = swt_build_retain(kernel->build);
    snapshot->sample = (SwtSample){*range, 0, kernel->argument_count, kernel->is_aliased};
    SwtObstacle obstacle = describe(snapshot, kernel) ?: queue_copies(snapshot, request);
    if (!obstacle)
        return snapshot;
    swt_snapshot_abandon(snapshot, obstacle);
    return NULL;
}

/* In huge pages, without which first touching the memory takes most of a sample's time. */
static void *allocate_data(size_t bytes)
{
    void *data = NULL;
    if (bytes < HUGE_PAGE_BYTES)
        return malloc(bytes);
    if (posix_memalign(&data, HUGE_PAGE_BYTES, bytes) == 0)
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

/* Fills `file`, and returns its data, or NULL. */
static void *read_copy(cl_command_queue queue, const Part *part, size_t bytes, SwtSampleFile *file)
{
    void *data = allocate_data(bytes);
    if (!data ||
        swt_driver.clEnqueueReadBuffer(queue, part->copy, CL_TRUE, 0, bytes, data, 0, NULL, NULL) != 0) {
        free(data);
        return NULL;
    }
    char hash[SWT_HASH_SIZE];
    swt_hash(data, bytes, hash);
    *file = (SwtSampleFile){.data = data, .bytes = bytes};
    snprintf(file->name, sizeof file->name, SWT_DATA_FOLDER "/%s.bin", hash);
    return data;
}

/* Appends the region's files. */
static bool read_region(SwtMemorySnapshot *snapshot, unsigned index, cl_command_queue queue,
                        bool is_untouched, SwtSampleFile *files, size_t *count)
{
    Part *part = &snapshot->parts[index];
    SwtRegion *region = &snapshot->regions[index];
    if (!(part->before = read_copy(queue, part, region->bytes, &files[*count])))
        return false;
    memcpy(region->before, files[(*count)++].name, sizeof region->before);
    if (!is_untouched)
        return true;
    if (!copy_region(snapshot, index, &(SwtRequest){.queue = queue}) ||
        !(part->after = read_copy(queue, part, region->bytes, &files[*count])))
        return false;
    memcpy(region->after, files[*count].name, sizeof region->after);
    if (strcmp(region->before, region->after) != 0) {
        ++*count;
    } else {
        free(part->after);
        part->after = NULL;
    }
    return true;
}

/* In a queue of its own, where no command of the application can stand in the way. */
static bool read_regions(SwtMemorySnapshot *snapshot, bool is_untouched, SwtSampleFile *files, size_t *count)
{
    if (snapshot->sample.region_count == 0)
        return true;
    cl_command_queue queue = swt_driver.clCreateCommandQueue(snapshot->context, snapshot->device, 0, NULL);
    bool is_read = queue;
    for (unsigned index = 0; index < snapshot->sample.region_count && is_read; index++)
        is_read = read_region(snapshot, index, queue, is_untouched, files, count);
    if (queue) {
        swt_driver.clFinish(queue);
        swt_driver.clReleaseCommandQueue(queue);
    }
    return is_read;
}

static void *pack_sample(const SwtMemorySnapshot *snapshot, size_t *bytes)
{
    const char *options = snapshot->build->source.options;
    size_t regions = snapshot->sample.region_count * sizeof *snapshot->regions;
    size_t arguments = snapshot->sample.argument_count * sizeof *snapshot->arguments;
    *bytes = sizeof snapshot->sample + regions + arguments + snapshot->value_bytes + strlen(options) + 1;
    char *packed = malloc(*bytes);
    if (!packed)
        return NULL;
    char *end = mempcpy(packed, &snapshot->sample, sizeof snapshot->sample);
    end = mempcpy(mempcpy(end, snapshot->regions, regions), snapshot->arguments, arguments);
    stpcpy(mempcpy(end, snapshot->values, snapshot->value_bytes), options);
    return packed;
}

void swt_snapshot_store(SwtMemorySnapshot *snapshot, double time_ms, bool is_untouched)
{
    enum { SAMPLE, PROGRAM, FIRST_DATA };
    size_t count = FIRST_DATA, region_count = snapshot->sample.region_count;
    SwtSampleFile *files = calloc(FIRST_DATA + 2 * region_count, sizeof *files);
    void *packed = NULL;
    if (files && read_regions(snapshot, is_untouched, files, &count) &&
        (packed = pack_sample(snapshot, &files[SAMPLE].bytes))) {
        const SwtBuild *build = snapshot->build;
        files[SAMPLE].data = packed;
        files[PROGRAM] = (SwtSampleFile){.data = build->source.text, .bytes = strlen(build->source.text)};
        snprintf(files[PROGRAM].name, SWT_FILE_NAME_SIZE, SWT_PROGRAMS_FOLDER "/%s.cl", build->hash);
        swt_tally_store(snapshot->tally, files, count, time_ms,
                        is_untouched && count == FIRST_DATA + region_count);
    } else {
        swt_tally_abandon(snapshot->tally, SWT_OBSTACLE_COPY);
    }
    free(packed);
    free(files);
    free_snapshot(snapshot);
}
