#include "measure/build_order.h"

#include <math.h>

enum { LATEST_BUILDS = 256 };

/* By how much the logarithm of a build's time has grown with each step through a parameter's values. */
static double find_slope(const GPtrArray *programs, size_t parameter)
{
    double count = 0, steps = 0, squares = 0, times = 0, products = 0;
    for (guint index = programs->len - MIN(programs->len, LATEST_BUILDS); index < programs->len; index++) {
        const SwtProgram *program = programs->pdata[index];
        if (program->build_ms <= 0)
            continue;
        double step = ((SwtCode *)program->codes->pdata[0])->config[parameter], time = log(program->build_ms);
        count++;
        steps += step;
        squares += step * step;
        times += time;
        products += step * time;
    }
    return (count * products - steps * times) / MAX(count * squares - steps * steps, 1);
}

const GList *swt_longest_build(const SwtJobs *jobs)
{
    size_t count = swt_space_parameter_count(jobs->problem->space);
    g_autofree double *slopes = g_new(double, count);
    for (size_t parameter = 0; parameter < count; parameter++)
        slopes[parameter] = find_slope(jobs->programs, parameter);
    const GList *longest = NULL;
    double most = -INFINITY;
    for (const GList *link = jobs->waiting.head; link; link = link->next) {
        const SwtJob *job = link->data;
        double expected = job->class->goes_first == job ? INFINITY : 0; /* others wait for it */
        for (size_t parameter = 0; parameter < count; parameter++)
            expected += slopes[parameter] * job->config[parameter];
        if (!job->code->program && expected > most) {
            longest = link;
            most = expected;
        }
    }
    return longest;
}
