/* Preloaded in front of the real OpenCL, it misbehaves in the way that MOCK_FAULT names, for the
 * configuration whose work-group has 2 items. With MOCK_LOG, it appends each source that it builds to that
 * file. With MOCK_WATCH, it creates the file "disturbed" when it builds or launches while a processor is
 * timed. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool is_broken, is_refusing, is_first_launch, is_gpu;

static bool has_fault(const char *name)
{
    const char *fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Such a device takes the path of those that do not share the host's cores. "basic_gpu" means PoCL's basic
 * one. */
static bool poses_as_gpu(cl_device_id device)
{
    char name[256] = "";
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return has_fault("gpu") || (has_fault("basic_gpu") && (strstr(name, "basic") || strstr(name, "minimal")));
}

/* Each continuation after a stop ends a pause. */
static void stall(void)
{
    for (;;)
        pause();
}

static void watch(void)
{
    if (getenv("MOCK_WATCH") && access("timing", F_OK) == 0)
        mkdir("disturbed", 0700);
}

static bool is_first_time(const char *event)
{
    return mkdir(event, 0700) == 0;
}

static pid_t grandparent(void)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", getppid());
    FILE *status = fopen(text, "re");
    if (!status || !fgets(text, sizeof text, status))
        abort();
    fclose(status);
    return (pid_t)strtol(strrchr(text, ')') + strlen(") S "), NULL, 10);
}

/* For 2 s, as a batch system or a debugger would. */
static void suspend(bool with_coordinator)
{
    pid_t worker = getpid(), coordinator = with_coordinator ? grandparent() : worker;
    if (_Fork() == 0) {
        kill(coordinator, SIGSTOP);
        kill(worker, SIGSTOP);
        sleep(2);
        kill(coordinator, SIGCONT);
        usleep(200000);
        kill(worker, SIGCONT);
        _exit(EXIT_SUCCESS);
    }
    usleep(200000);
}

/* Trouble that is the machine's, although it begins at that configuration's launch. */
static void begin_trouble(void)
{
    if (has_fault("dead_device") || has_fault("lost_device"))
        mkdir("dead", 0700);
    is_refusing |= has_fault("dead_process") && is_first_time("refused");
    if (has_fault("endless_kills") ||
        (has_fault("kills") && (is_first_time("kill") || is_first_time("second kill"))))
        raise(SIGKILL);
    if (has_fault("full_disk")) {
        fprintf(stderr, "cannot write the cache: %s\n", strerror(ENOSPC));
        abort();
    }
    if ((has_fault("suspended_job") || has_fault("suspended_worker")) && !is_first_time("compiled") &&
        is_first_time("suspended"))
        suspend(has_fault("suspended_job"));
}

/* A source that holds this line is that configuration's. */
static const char marker[] = "#define V 2\n";

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    watch();
    FILE *log = getenv("MOCK_LOG") ? fopen(getenv("MOCK_LOG"), "a") : NULL;
    if (log) {
        fputs(strings[0], log);
        fclose(log);
    }
    if (strstr(strings[0], marker) && has_fault("slow_build"))
        stall();
    if (strstr(strings[0], marker) && has_fault("slow_first_build") && mkdir("stalled", 0700) == 0)
        stall();
    if (strstr(strings[0], marker) && has_fault("late_build"))
        sleep(2);
    if (strstr(strings[0], marker) && has_fault("build_abort"))
        abort();
    if (strstr(strings[0], marker) && has_fault("kills") && is_first_time("build kill"))
        raise(SIGKILL);
    if (strstr(strings[0], marker) && has_fault("dead_compiler"))
        mkdir("dead compiler", 0700);
    return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *), void *user_data)
{
    if (access("dead compiler", F_OK) == 0)
        return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    watch();
    is_first_launch = false;
    bool is_marked = local_work_size && local_work_size[0] == 2;
    if (is_marked)
        begin_trouble();
    is_broken |= is_marked && has_fault("broken_context");
    if (is_broken || is_refusing || (is_marked && has_fault("too_many_registers")))
        return CL_OUT_OF_RESOURCES;
    if (access("dead", F_OK) == 0)
        return has_fault("lost_device") ? CL_INVALID_COMMAND_QUEUE : CL_OUT_OF_RESOURCES;
    if (is_marked && has_fault("short_launch"))
        global_work_size = local_work_size;
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}

/* Only a launch that compiles first is waited for with a callback. */
cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void(CL_CALLBACK *pfn_notify)(cl_event, cl_int, void *), void *user_data)
{
    is_first_launch = true;
    return REAL(clSetEventCallback)(event, command_exec_callback_type, pfn_notify, user_data);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    if (getenv("MOCK_WATCH") && !is_first_launch && !is_gpu) {
        mkdir(mkdir("timing", 0700) == 0 ? "watched" : "disturbed", 0700);
        usleep(1000);
        rmdir("timing");
    }
    return REAL(clWaitForEvents)(num_events, event_list);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    is_gpu = poses_as_gpu(device);
    return REAL(clCreateCommandQueue)(context, device, properties, errcode_ret);
}

cl_int clFinish(cl_command_queue command_queue)
{
    return is_broken ? CL_INVALID_COMMAND_QUEUE : REAL(clFinish)(command_queue);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
    return REAL(clGetEventProfilingInfo)(event,
                                         has_fault("stopped_clock") ? CL_PROFILING_COMMAND_START : param_name,
                                         param_value_size, param_value, param_value_size_ret);
}

cl_int clReleaseContext(cl_context context)
{
    if (has_fault("release_abort"))
        abort();
    return REAL(clReleaseContext)(context);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_int status =
        REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_TYPE && poses_as_gpu(device))
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    return status;
}
