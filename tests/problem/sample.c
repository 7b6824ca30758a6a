#include "tests/problem/sample.h"

#include "problem/space/config.h"

#include <stdio.h>

void *sample_keep(void *block)
{
    g_test_queue_free(block);
    return block;
}

static const char *either(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

static SwtProblem *write_and_load(Sample sample, GError **error)
{
    g_autofree char *json = g_strdup_printf(
        "{'ConfigurationSpace':{'TuningParameters':[%s],'Conditions':[%s]},\n"
        "'KernelSpecification':{'KernelName':'k','KernelFile':%s,%s,'Arguments':[%s]%s%s}%s%s}",
        either(sample.parameters, "{'Name':'V','Type':'int','Values':'[1,2,4]'}"),
        either(sample.conditions, ""), either(sample.files, "'k.cl'"),
        either(sample.launch, "'GlobalSize':{'X':'64'},'LocalSize':{'X':'8'}"),
        either(sample.arguments, SAMPLE_OUTPUT), sample.kernel ? "," : "", either(sample.kernel, ""),
        sample.top ? "," : "", either(sample.top, ""));
    g_autofree char *path = g_build_filename(either(sample.folder, ""), "p.json", NULL);
    g_autofree char *source = g_build_filename(either(sample.folder, ""), "k.cl", NULL);
    test_write(path, "%s", g_strdelimit(g_strdelimit(json, "'", '"'), "`", '\''));
    test_write(source, "%s",
               either(sample.source, "kernel void k(global float *o) { o[get_global_id(0)] = V; }"));
    return swt_problem_load(path, &sample.options, error);
}

SwtProblem *sample_load(Sample sample)
{
    GError *error = NULL;
    SwtProblem *problem = write_and_load(sample, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)swt_problem_free, problem);
    return problem;
}

void sample_refused(const char *part, Sample sample)
{
    g_autoptr(GError) error = NULL;
    if (write_and_load(sample, &error))
        g_error("loaded, instead of: %s", part);
    g_assert_error(error, SWT_ERROR, SWT_ERROR_INPUT);
    g_assert_true(g_str_has_prefix(error->message, "p.json: "));
    test_assert_contains(error->message, part);
}

void sample_warned(const SwtProblem *problem, const char *part)
{
    test_assert_contains(sample_keep(g_strjoinv("\n", (char **)problem->warnings)), part);
}

static SwtLaunch *plan(const SwtProblem *problem, const char *changes, GError **error)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    g_assert_true(!*changes || swt_config_parse(problem->space, changes, config, NULL));
    return swt_launch_new(problem, config, error);
}

SwtLaunch *sample_launch(const SwtProblem *problem, const char *changes)
{
    GError *error = NULL;
    SwtLaunch *launch = plan(problem, changes, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)swt_launch_free, launch);
    return launch;
}

const char *sample_launch_error(const SwtProblem *problem, const char *changes)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(plan(problem, changes, &error));
    return sample_keep(g_strdup(error->message));
}

void *sample_fill(const SwtProblem *problem, size_t argument)
{
    GError *error = NULL;
    size_t bytes = problem->arguments[argument].bytes;
    void *memory = memset(sample_keep(g_malloc(bytes)), 0xff, bytes);
    swt_problem_fill(problem, argument, memory, &error);
    g_assert_no_error(error);
    return memory;
}
