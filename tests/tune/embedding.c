/* What a program that contains the engine relies on: problems from memory, and workers that need nothing of
 * its threads and signals. */
#include "base/installation.h"
#include "measure/pool.h"
#include "measure/process.h"
#include "tests/support/command.h"

#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>

enum { COUNT = 256 };

static const char DOCUMENT[] =
    "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'V', 'Type': 'int', 'Values': '[2, 3]'}]},"
    " 'KernelSpecification': {'KernelName': 'k', 'KernelFile': 'k.cl', 'GlobalSizeType': 'OpenCL',"
    "  'GlobalSize': {'X': '256'}, 'LocalSize': {'X': '16'}, 'Arguments': ["
    "   {'Name': 'out', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'WriteOnly', 'Size': 256},"
    "   {'Name': 'in', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'ReadOnly',"
    "    'FillType': 'BinaryRaw', 'DataSource': 'in'}],"
    "  'ReferenceArguments': [{'Name': 'r', 'TargetName': 'out', 'FillType': 'BinaryRaw', 'DataSource': "
    "'out'}]}}";
static const char SOURCE[] = "#include \"lib/i.h\"\nkernel void k(global float *out, global const float *in) "
                             "{ out[I] = V * in[I]; }\n";
static const char HEADER[] = "#define I get_global_id(0)\n";

/* The same problem from memory, without the last `lacking` files, or from the disk. */
static SwtProblem *doubling(float first, size_t lacking, bool is_on_disk, GError **error)
{
    float input[COUNT], output[COUNT];
    for (int i = 0; i < COUNT; i++)
        output[i] = 2 * (input[i] = first + (float)i);
    g_autofree char *document = g_strdelimit(g_strdup(DOCUMENT), "'", '"');
    const struct {
        const char *name;
        const void *data;
        size_t size;
    } files[] = {{"p.json", document, strlen(document)},
                 {"k.cl", SOURCE, strlen(SOURCE)},
                 {"lib/i.h", HEADER, strlen(HEADER)},
                 {"in", input, sizeof input},
                 {"out", output, sizeof output}};
    g_autoptr(SwtMemoryFiles) memory = is_on_disk ? NULL : swt_memory_files_new();
    g_mkdir("lib", 0700);
    for (size_t i = 0; i < G_N_ELEMENTS(files) - lacking; i++)
        g_assert_true(memory
                          ? swt_memory_files_add(memory, files[i].name, files[i].data, files[i].size, NULL)
                          : g_file_set_contents(files[i].name, files[i].data, (gssize)files[i].size, NULL));
    return swt_problem_load("p.json", &(SwtProblemOptions){.memory = memory}, error);
}

static void test_keys(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtProblem) file = doubling(1, 0, true, &error);
    g_assert_no_error(error);
    g_autoptr(SwtProblem) same = doubling(1, 0, false, &error), other = doubling(2, 0, false, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(same->problem_key, ==, file->problem_key);
    g_assert_cmpstr(same->input_key, ==, file->input_key);
    g_assert_cmpstr(same->reference_key, ==, file->reference_key);
    g_assert_cmpstr(other->problem_key, ==, file->problem_key);
    g_assert_cmpstr(other->input_key, !=, file->input_key);
    g_assert_cmpstr(other->reference_key, !=, file->reference_key);
    g_assert_null(doubling(1, 1, false, &error));
    test_assert_contains(error->message, "cannot find 'out'");
}

static gpointer new_pool(G_GNUC_UNUSED gpointer data)
{
    return swt_pool_new(NULL);
}

/* The pool's worker was started by a thread that has ended. */
static void test_measuring(void)
{
    g_autoptr(SwtProblem) problem = doubling(1, 0, false, NULL);
    g_autoptr(GBytes) packed = swt_problem_pack(problem);
    g_assert_cmpuint(g_bytes_get_size(packed), <, 2 * sizeof(float[COUNT])); /* so without the data */
    g_autoptr(SwtPool) pool = g_thread_join(g_thread_new("starter", new_pool, NULL));
    SwtEvaluator *evaluator = swt_pool_evaluator(pool);
    SwtEvaluatorSettings settings = {
        {.device = g_array_index(swt_pool_devices(pool), SwtDeviceInfo, 0), .tolerance = NAN},
        .divides_classes = (bool[]){false},
        .launch_timeout_s = NAN,
        .build_timeout_s = 300,
        .max_workers = 1};
    evaluator->open(evaluator, problem, packed, &settings);
    for (SwtChoice choice = 0; choice < 2; choice++) {
        evaluator->submit(evaluator, choice, &choice, SWT_EFFORT_CHECK);
        SwtEvaluation evaluation;
        for (GError *error = NULL; !evaluator->take(evaluator, &evaluation);) {
            evaluator->work(evaluator, G_MAXINT64, &error);
            g_assert_no_error(error);
        }
        g_assert_cmpint(evaluation.trial.status, ==, choice ? SWT_STATUS_WRONG_RESULT : SWT_STATUS_OK);
        swt_trial_clear(&evaluation.trial);
    }
}

static gpointer start(gpointer process)
{
    g_assert_true(swt_process_start(process, ".", NULL));
    return NULL;
}

static void test_ignored_children(void)
{
    signal(SIGCHLD, SIG_IGN);
    static const int numbers[] = {SIGILL, SIGKILL};
    for (const int *number = numbers; number < numbers + G_N_ELEMENTS(numbers); number++) {
        SwtWorkerProcess process;
        g_thread_join(g_thread_new("starter", start, &process));
        swt_process_signal(&process, *number);
        g_assert_false(swt_message_receive(process.socket, &(SwtMessage){0}));
        bool was_killed = false;
        g_autofree char *ending = swt_process_end(&process, &was_killed);
        test_assert_contains(ending, g_strsignal(*number));
        g_assert_cmpint(was_killed, ==, *number == SIGKILL);
    }
    signal(SIGCHLD, SIG_DFL);
}

/* A stopped worker does as little for its own end as one whose kernel hangs. */
static void test_death_with_process(void)
{
    int ends[2];
    g_assert_cmpint(pipe(ends), ==, 0);
    pid_t coordinator = fork();
    SwtWorkerProcess process;
    if (coordinator == 0) {
        start(&process);
        swt_process_signal(&process, SIGSTOP);
        while (!swt_process_is_stopped(&process))
            g_usleep(1000);
        g_assert_cmpint(write(ends[1], &process, sizeof process), ==, sizeof process);
        raise(SIGKILL);
    }
    close(ends[1]);
    g_assert_cmpint(read(ends[0], &process, sizeof process), ==, sizeof process);
    close(ends[0]);
    waitpid(coordinator, NULL, 0);
    for (int waits = 0; kill(process.pid, 0) == 0; waits++, g_usleep(10000))
        g_assert_cmpint(waits, <, 3000);
}

static void test_other_version(void)
{
    const char *built = swt_private_folder;
    swt_private_folder = ".";
    g_autoptr(GError) missing = NULL, other = NULL;
    g_assert_null(swt_pool_new(&missing));
    test_assert_contains(missing->message, "swarmtune-worker is missing");
    test_write("swarmtune-worker", "#!/bin/sh\nprintf %%-128s 0.0.1 | tr ' ' '\\0' >&4\n");
    g_chmod("swarmtune-worker", 0700);
    g_assert_null(swt_pool_new(&other));
    test_assert_contains(other->message, "swarmtune-worker is version 0.0.1, not ");
    swt_private_folder = built;
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/embedding/death-with-process", test_death_with_process);
    test_add("/embedding/ignored-children", test_ignored_children);
    test_add("/embedding/other-version", test_other_version);
    test_add("/embedding/keys", test_keys);
    test_add("/embedding/measuring", test_measuring);
    return g_test_run();
}
