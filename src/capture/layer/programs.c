#include "capture/layer/programs.h"

#include "capture/layer/registry.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *Notify)(cl_program program, void *data);

typedef struct {
    SwtTrackedObject record;
    bool has_source;
    SwtBuild *build; /* guarded by `builds_lock` */
} Program;

static void free_program(void *record)
{
    swt_build_release(((Program *)record)->build);
    free(record);
}

static SwtRegistry programs = {.free_record = free_program};
static pthread_mutex_t builds_lock = PTHREAD_MUTEX_INITIALIZER;

SwtBuild *swt_program_build(cl_program program)
{
    Program *known = swt_registry_find(&programs, program);
    pthread_mutex_lock(&builds_lock);
    SwtBuild *build = known ? swt_build_retain(known->build) : NULL;
    pthread_mutex_unlock(&builds_lock);
    return build ?: swt_build_new(NULL, SWT_OBSTACLE_NO_SOURCE);
}

static void set_build(Program *program, SwtBuild *build)
{
    pthread_mutex_lock(&builds_lock);
    SwtBuild *earlier = program->build;
    program->build = build;
    pthread_mutex_unlock(&builds_lock);
    swt_build_release(earlier);
}

void swt_program_retain(cl_program program)
{
    swt_registry_retain(&programs, program);
}

void swt_program_release(cl_program program)
{
    swt_registry_release(&programs, program);
}

/* Takes the reference to `build`. */
static cl_program note(cl_program handle, bool has_source, SwtBuild *build)
{
    Program *program = malloc(sizeof *program);
    if (program)
        *program = (Program){.has_source = has_source, .build = build};
    else
        swt_build_release(build);
    swt_registry_put(&programs, handle, program);
    return handle;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    return note(swt_driver.clCreateProgramWithSource(context, count, strings, lengths, status), true, NULL);
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status)
{
    cl_program program =
        swt_driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
    if (!program)
        return NULL;
    SwtBuild *build = swt_build_recall(binaries[0], lengths[0]);
    for (cl_uint index = 1; index < count && build; index++) {
        SwtBuild *other = swt_build_recall(binaries[index], lengths[index]);
        if (!other || strcmp(other->hash, build->hash) != 0) {
            swt_build_release(build);
            build = swt_build_new(NULL, SWT_OBSTACLE_BINARY);
        }
        swt_build_release(other);
    }
    return note(program, false, build);
}

/* As the driver joined it. Lengths often count a NUL, which compilers take for a blank. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    if (swt_driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = calloc(size + 1, 1);
    if (!text || swt_driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL) != CL_SUCCESS) {
        free(text);
        return NULL;
    }
    while (size > 0 && !text[size - 1])
        size--;
    for (char *nul = text; (nul = memchr(nul, '\0', text + size - nul));)
        *nul = ' ';
    return text;
}

static SwtBuild *read_build(cl_program program, const char *options, cl_uint header_count,
                            const cl_program *header_programs, const char **names)
{
    char *text = source_of(program);
    SwtGivenHeader *headers = calloc(header_count + 1, sizeof *headers);
    bool is_read = text && headers && (header_count == 0 || (header_programs && names));
    for (cl_uint index = 0; index < header_count && is_read; index++) {
        headers[index] = (SwtGivenHeader){names[index], source_of(header_programs[index])};
        is_read = headers[index].name && headers[index].text;
    }
    SwtSource source = {0};
    SwtObstacle obstacle = is_read ? swt_source_flatten(text, options ?: "", headers, header_count, &source)
                                   : SWT_OBSTACLE_NO_SOURCE;
    for (cl_uint index = 0; index < header_count && headers; index++)
        free((char *)headers[index].text);
    free(headers);
    free(text);
    return swt_build_new(&source, obstacle);
}

/* A call of clBuildProgram or clCompileProgram. */
typedef struct {
    Program *program;
    SwtBuild *build;
    double start_ms;
} Building;

/* Sets the build before the driver starts, whose callback may make kernels and release the program. */
static Building begin_build(Program *program, SwtBuild *build, cl_uint device_count)
{
    cl_uint all = 0;
    swt_driver.clGetProgramInfo(program->record.handle, CL_PROGRAM_NUM_DEVICES, sizeof all, &all, NULL);
    pthread_mutex_lock(&builds_lock);
    bool is_mixed = device_count > 0 && device_count < all && build && program->build &&
                    strcmp(build->hash, program->build->hash) != 0;
    pthread_mutex_unlock(&builds_lock);
    set_build(program, is_mixed ? swt_build_new(NULL, SWT_OBSTACLE_OPTIONS_DIFFER) : swt_build_retain(build));
    program->record.references++;
    return (Building){program, build, swt_now_ms()};
}

/* After a failure, some drivers keep the earlier executable. */
static cl_int end_build(Building building, cl_int status)
{
    if (!building.program)
        return status;
    if (status != CL_SUCCESS)
        set_build(building.program, swt_build_new(NULL, SWT_OBSTACLE_NO_SOURCE));
    if (building.build)
        building.build->build_ms = swt_now_ms() - building.start_ms;
    swt_build_release(building.build);
    swt_program_release(building.program->record.handle);
    return status;
}

static cl_int build_program(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                            const char *options, Notify notify, void *data)
{
    Program *program = swt_registry_find(&programs, handle);
    Building building = {0};
    if (program && program->has_source)
        building = begin_build(program, read_build(handle, options, 0, NULL, NULL), device_count);
    return end_build(building,
                     swt_driver.clBuildProgram(handle, device_count, devices, options, notify, data));
}

static cl_int compile_program(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, Notify notify, void *data)
{
    Program *program = swt_registry_find(&programs, handle);
    Building building = {0};
    if (program && program->has_source)
        building =
            begin_build(program, read_build(handle, options, header_count, headers, names), device_count);
    return end_build(building, swt_driver.clCompileProgram(handle, device_count, devices, options,
                                                           header_count, headers, names, notify, data));
}

static SwtBuild *link_builds(const cl_program *inputs, cl_uint count, const char *options, double link_ms)
{
    SwtBuild **builds = calloc(count, sizeof *builds);
    const SwtSource **units = calloc(count, sizeof *units);
    SwtObstacle obstacle = !builds || !units                    ? SWT_OBSTACLE_MEMORY
                           : strstr(options, "-create-library") ? SWT_OBSTACLE_NO_SOURCE
                                                                : SWT_OBSTACLE_NONE;
    for (cl_uint index = 0; index < count && !obstacle; index++) {
        builds[index] = swt_program_build(inputs[index]);
        obstacle = builds[index] ? builds[index]->obstacle : SWT_OBSTACLE_MEMORY;
        units[index] = obstacle ? NULL : &builds[index]->source;
        link_ms += obstacle ? 0 : builds[index]->build_ms;
    }
    SwtSource source = {0};
    SwtBuild *build = swt_build_new(&source, obstacle ?: swt_source_link(units, count, options, &source));
    if (build)
        build->build_ms = link_ms;
    for (cl_uint index = 0; index < count && builds; index++)
        swt_build_release(builds[index]);
    free(builds);
    free(units);
    return build;
}

static cl_program link_program(cl_context context, cl_uint device_count, const cl_device_id *devices,
                               const char *options, cl_uint count, const cl_program *inputs, Notify notify,
                               void *data, cl_int *status)
{
    double start_ms = swt_now_ms();
    cl_program program = swt_driver.clLinkProgram(context, device_count, devices, options, count, inputs,
                                                  notify, data, status);
    if (!program || count == 0)
        return program;
    return note(program, false, link_builds(inputs, count, options ?: "", swt_now_ms() - start_ms));
}

static void remember_binaries(cl_program program, unsigned char *const *binaries, size_t count)
{
    size_t *sizes = calloc(count, sizeof *sizes);
    SwtBuild *build = swt_program_build(program);
    if (sizes && build &&
        swt_driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL) ==
            CL_SUCCESS)
        for (size_t index = 0; index < count; index++)
            if (binaries[index] && sizes[index] > 0)
                swt_build_remember(build, binaries[index], sizes[index]);
    swt_build_release(build);
    free(sizes);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void *value,
                               size_t *given)
{
    cl_int status = swt_driver.clGetProgramInfo(program, name, size, value, given);
    cl_uint count = 0;
    if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value &&
        swt_driver.clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL) ==
            CL_SUCCESS &&
        count > 0 && count * sizeof(void *) <= size)
        remember_binaries(program, value, count);
    return status;
}

static cl_int retain_program(cl_program program)
{
    swt_program_retain(program);
    return swt_driver.clRetainProgram(program);
}

/* The record goes first: the driver may give the handle to another thread at once. */
static cl_int release_program(cl_program program)
{
    swt_program_release(program);
    return swt_driver.clReleaseProgram(program);
}

void swt_hook_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_with_source;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clBuildProgram = build_program;
    table->clCompileProgram = compile_program;
    table->clLinkProgram = link_program;
    table->clGetProgramInfo = get_program_info;
    table->clRetainProgram = retain_program;
    table->clReleaseProgram = release_program;
}
