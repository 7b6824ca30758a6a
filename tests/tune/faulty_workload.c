/* A workload whose parameter V chooses a way to go wrong. */
#include <swarmtune/workload.h>

#include <signal.h>
#include <unistd.h>

enum { COUNT = 64 };

static const char source[] = "__kernel void k(__global int *out) {\n"
                             "#if V == 1\n"
                             "    undeclared;\n"
                             "#endif\n"
                             "    out[get_global_id(0)] = V == 2 ? 0 : 7;\n"
                             "    if (V == 3) out[64] = 7;\n"
                             "}\n";

static cl_mem output;

static void *load(SwtHost *host, const char *const *inputs)
{
    if (inputs[0])
        host->fail(host, SWT_FAULT_INPUT, "%s: line 1: not wanted", inputs[0]);
    return &output;
}

static void upload(SwtHost *host, void *state)
{
    *(cl_mem *)state = host->acquire(host, COUNT * sizeof(cl_int));
}

static void reset(SwtHost *host, void *state)
{
    host->fill(host, *(cl_mem *)state, 0, COUNT * sizeof(cl_int), 0);
}

static void run(SwtHost *host, void *state)
{
    static int runs;
    long fault = host->integer(host, "V");
    host->launch(host, host->kernel(host, "k", "k"), (SwtRange){1, {COUNT}, {8}},
                 SWT_ARGUMENTS(SWT_ARGUMENT(*(cl_mem *)state)));
    if (fault == 4)
        raise(SIGSEGV);
    if (fault == 5 && runs++ > 0)
        sleep(1000);
    if (fault == 6)
        host->acquire(host, host->max_buffer_bytes + 1);
}

static double verify(SwtHost *host, void *state)
{
    cl_int values[COUNT];
    host->read(host, *(cl_mem *)state, 0, sizeof values, values);
    if (values[COUNT - 1] != 7)
        host->fail(host, SWT_FAULT_RESULT, "the last value is %d", values[COUNT - 1]);
    return 0;
}

static void unload(void *state)
{
    (void)state;
}

const SwtWorkload swt_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "faulty",
    .parameters = (const SwtWorkloadParameter[]){{"V", "list(range(8))", .default_value = "0"}, {0}},
    .programs = (const SwtWorkloadProgram[]){{"k", (const char *const[]){source, NULL}, .reads = "V"}, {0}},
    .load = load,
    .upload = upload,
    .reset = reset,
    .run = run,
    .verify = verify,
    .unload = unload,
};
