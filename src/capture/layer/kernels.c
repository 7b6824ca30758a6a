#include "capture/layer/kernels.h"

#include "capture/layer/programs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIMENSIONS = 16 };

static _Atomic uint64_t freed_count;

static void free_kernel(void *record)
{
    SwtLayerKernel *kernel = record;
    freed_count++;
    for (SwtRebuiltKernel *rebuilt = kernel->rebuilt_kernels, *next; rebuilt; rebuilt = next) {
        next = rebuilt->next;
        pthread_mutex_lock(&kernel->build->lock);
        rebuilt->next = kernel->build->spares;
        kernel->build->spares = rebuilt;
        pthread_mutex_unlock(&kernel->build->lock);
    }
    for (cl_uint index = 0; index < kernel->argument_count; index++)
        free(kernel->arguments[index].large);
    swt_build_release(kernel->build);
    swt_program_release(kernel->program);
    free(kernel);
}

static SwtRegistry kernels = {.free_record = free_kernel};

/* A thread mostly sets several arguments of one kernel and then launches it, so it keeps the last record. */
SwtLayerKernel *swt_kernel_find(cl_kernel handle)
{
    static _Thread_local struct {
        cl_kernel handle;
        SwtLayerKernel *kernel;
        uint64_t freed_count;
    } last;
    uint64_t count = freed_count;
    if (!last.kernel || last.handle != handle || last.freed_count != count)
        last = (__typeof__(last)){handle, swt_registry_find(&kernels, handle), count};
    return last.kernel;
}

/* Memory that an extension made is known only as a value that looks like the address of an object. */
static bool is_same_foreign_memory(const SwtHeld *left, const SwtHeld *right)
{
    uint64_t value = (uintptr_t)left->handle;
    return left->handle == right->handle && value >> 24 != 0 && value >> 48 == 0 &&
           value % sizeof(void *) == 0 && !swt_is_sampler(left->handle);
}

static bool may_be_handle(const SwtHeld *held)
{
    return held->kind == SWT_HELD_BYTES && held->bytes == sizeof held->handle;
}

static bool are_aliased(const SwtHeld *left, const SwtHeld *right)
{
    if (left->memory.root && right->memory.root)
        return !(left->memory.is_read_only && right->memory.is_read_only) &&
               swt_memory_overlaps(&left->memory, &right->memory);
    if (left->memory.root || right->memory.root)
        return left->memory.root == right->handle || right->memory.root == left->handle;
    return is_same_foreign_memory(left, right);
}

static void review(SwtLayerKernel *kernel)
{
    kernel->obstacle = kernel->has_execution_info ? SWT_OBSTACLE_SHARED_MEMORY : SWT_OBSTACLE_NONE;
    kernel->is_aliased = false;
    for (SwtHeld *held = kernel->arguments; held < kernel->arguments + kernel->argument_count; held++) {
        if (held->kind == SWT_HELD_NOTHING || held->kind == SWT_HELD_SHARED_POINTER)
            kernel->obstacle = held->kind ? SWT_OBSTACLE_SHARED_MEMORY : SWT_OBSTACLE_ARGUMENT;
        if (held->version > kernel->reviewed_version &&
            !(may_be_handle(held) && swt_memory_find(held->handle, &held->memory)))
            held->memory.root = NULL;
        if (may_be_handle(held))
            for (const SwtHeld *other = kernel->arguments; other < held; other++)
                kernel->is_aliased |= may_be_handle(other) && are_aliased(held, other);
    }
    kernel->reviewed_version = kernel->version;
}

void swt_kernel_review(SwtLayerKernel *kernel)
{
    if (kernel->reviewed_version == kernel->version)
        return;
    pthread_mutex_lock(&kernel->lock);
    if (kernel->reviewed_version != kernel->version)
        review(kernel);
    pthread_mutex_unlock(&kernel->lock);
}

/* OpenCL prescribes 1.x where the options name no version, but PoCL 7 takes 3.0. So the driver is asked. */
static bool is_opencl_1(const SwtLayerKernel *kernel, cl_device_id device)
{
    static _Atomic(cl_device_id) known; /* to take 1.x */
    const char *language = strstr(kernel->build->source.options, "-cl-std=CL");
    if (language || device == known)
        return !language || language[strlen("-cl-std=CL")] == '1';
    const char *question =
        "kernel void any(void) {}\n#if __OPENCL_C_VERSION__ < 200\nkernel void old(void) {}\n#endif\n";
    cl_context context = NULL;
    size_t count = 0;
    swt_driver.clGetKernelInfo(kernel->record.handle, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    cl_program program = swt_driver.clCreateProgramWithSource(context, 1, &question, NULL, NULL);
    if (program && swt_driver.clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS)
        swt_driver.clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    if (program)
        swt_driver.clReleaseProgram(program);
    if (count == 2)
        known = device;
    return count == 2;
}

/* Their values would be missing from a capture, and from a second build. Intel's runtime counts constants
 * too, which are all that OpenCL C 1.x can have. */
static bool has_global_variables(const SwtLayerKernel *kernel, cl_device_id device)
{
    size_t bytes = 0;
    swt_driver.clGetProgramBuildInfo(kernel->program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                     sizeof bytes, &bytes, NULL);
    return bytes > 0 && (kernel->build->environment || !is_opencl_1(kernel, device));
}

static SwtRoutine *add_routine(const SwtLayerKernel *kernel, cl_device_id device)
{
    size_t name_size = strlen(kernel->name) + 1;
    SwtRoutine *routine = calloc(1, sizeof *routine + name_size);
    if (!routine)
        return NULL;
    memcpy(routine->name, kernel->name, name_size);
    routine->device = device;
    size_t extents[MAX_DIMENSIONS] = {1, 1, 1};
    swt_driver.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    memcpy(routine->limits.extents, extents, sizeof routine->limits.extents);
    swt_driver.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &routine->limits.size,
                               NULL);
    swt_driver.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &routine->compute_units,
                               NULL);
    routine->obstacle = kernel->build->obstacle;
    if (!routine->obstacle && has_global_variables(kernel, device))
        routine->obstacle = SWT_OBSTACLE_GLOBAL_VARIABLES;
    routine->next = kernel->build->routines;
    return kernel->build->routines = routine;
}

SwtRoutine *swt_kernel_routine(SwtLayerKernel *kernel, cl_device_id device,
                               void (*bind)(const SwtLayerKernel *kernel, SwtRoutine *routine))
{
    SwtRoutine *routine = kernel->routine;
    if (routine && routine->device == device)
        return routine;
    pthread_mutex_lock(&kernel->build->lock);
    routine = kernel->build->routines;
    while (routine && (routine->device != device || strcmp(routine->name, kernel->name) != 0))
        routine = routine->next;
    if (!routine && (routine = add_routine(kernel, device)))
        bind(kernel, routine);
    pthread_mutex_unlock(&kernel->build->lock);
    kernel->routine = routine;
    return routine;
}

static char *name_of(cl_kernel handle)
{
    size_t size = 0;
    swt_driver.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = calloc(size + 1, 1);
    if (name)
        swt_driver.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

/* Takes the reference to `build`. Returns the record, or NULL. */
static SwtLayerKernel *note(cl_kernel handle, const char *name, cl_program program, SwtBuild *build)
{
    cl_uint count = 0;
    SwtLayerKernel *kernel = NULL;
    if (build && name &&
        swt_driver.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) == 0)
        kernel = malloc(sizeof *kernel + count * sizeof(SwtHeld) + strlen(name) + 1);
    if (kernel) {
        swt_program_retain(program);
        *kernel = (SwtLayerKernel){.program = program,
                                   .build = build,
                                   .name = (char *)(kernel->arguments + count),
                                   .version = 1,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .argument_count = count};
        memset(kernel->arguments, 0, count * sizeof(SwtHeld));
        memcpy(kernel->name, name, strlen(name) + 1);
    } else {
        swt_build_release(build);
    }
    if (!swt_registry_put(&kernels, handle, kernel) || !kernel)
        return NULL;
    if (swt_shared->mode == SWT_LAYER_APPLY && !build->has_kernels &&
        !atomic_exchange(&build->has_kernels, true))
        swt_apply_prepare(kernel);
    return kernel;
}

static void hold(SwtLayerKernel *kernel, cl_uint index, SwtHeldKind kind, size_t bytes, const void *value)
{
    if (!kernel || index >= kernel->argument_count)
        return;
    SwtHeld *held = &kernel->arguments[index];
    unsigned char *place = held->small;
    if (kind == SWT_HELD_BYTES && bytes > sizeof held->small) {
        place = realloc(held->large, bytes);
        held->large = place ?: held->large;
    }
    if (kind == SWT_HELD_BYTES && place)
        memcpy(place, value, bytes);
    held->kind = place ? kind : SWT_HELD_NOTHING;
    held->bytes = bytes;
    held->version = ++kernel->version;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    cl_kernel handle = swt_driver.clCreateKernel(program, name, status);
    if (handle)
        note(handle, name, program, swt_program_build(program));
    return handle;
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *handles, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count ?: &own_count;
    cl_int status = swt_driver.clCreateKernelsInProgram(program, room, handles, count);
    for (cl_uint index = 0; status == CL_SUCCESS && handles && index < *count && index < room; index++) {
        char *name = name_of(handles[index]);
        note(handles[index], name, program, swt_program_build(program));
        free(name);
    }
    return status;
}

static cl_kernel clone_kernel(cl_kernel original_handle, cl_int *status)
{
    cl_kernel handle = swt_driver.clCloneKernel(original_handle, status);
    const SwtLayerKernel *original = swt_kernel_find(original_handle);
    SwtLayerKernel *kernel = handle && original ? note(handle, original->name, original->program,
                                                       swt_build_retain(original->build))
                                                : NULL;
    if (!kernel)
        return handle;
    kernel->has_execution_info = original->has_execution_info;
    for (cl_uint index = 0; index < original->argument_count; index++) {
        const SwtHeld *held = &original->arguments[index];
        hold(kernel, index, held->kind, held->bytes, swt_held_value(held));
    }
    return handle;
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void *value)
{
    cl_int status = swt_driver.clSetKernelArg(handle, index, bytes, value);
    if (status == CL_SUCCESS)
        hold(swt_kernel_find(handle), index, value ? SWT_HELD_BYTES : SWT_HELD_SIZE, bytes, value);
    return status;
}

static cl_int set_shared_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int status = swt_driver.clSetKernelArgSVMPointer(handle, index, pointer);
    if (status == CL_SUCCESS)
        hold(swt_kernel_find(handle), index, SWT_HELD_SHARED_POINTER, 0, NULL);
    return status;
}

static cl_int set_execution_info(cl_kernel handle, cl_kernel_exec_info name, size_t bytes, const void *value)
{
    SwtLayerKernel *kernel = swt_kernel_find(handle);
    if (kernel) {
        kernel->has_execution_info = true;
        kernel->version++;
    }
    return swt_driver.clSetKernelExecInfo(handle, name, bytes, value);
}

static cl_int retain_kernel(cl_kernel handle)
{
    swt_registry_retain(&kernels, handle);
    return swt_driver.clRetainKernel(handle);
}

static cl_int release_kernel(cl_kernel handle)
{
    swt_registry_release(&kernels, handle);
    return swt_driver.clReleaseKernel(handle);
}

void swt_hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_shared_pointer;
    table->clSetKernelExecInfo = set_execution_info;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
}
