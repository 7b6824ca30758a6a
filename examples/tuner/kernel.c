/* Tunes a kernel whose source and data are in memory, and runs the winner.
 * cc kernel.c $(pkg-config --cflags --libs swarmtune-tuner) */
#include <swarmtune/tuner.h>

#include <stdio.h>
#include <string.h>

enum { COUNT = 4096 };

static const char source[] = "__kernel void scale(__global float *data) { data[get_global_id(0)] *= 2; }";

static const char problem[] =
    "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"block_size_x\", \"Values\": [16, 64]}]},"
    " \"KernelSpecification\": {\"KernelName\": \"scale\", \"KernelFile\": \"scale.cl\", \"ProblemSize\": "
    "[4096],"
    "   \"Arguments\": [{\"Name\": \"data\", \"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 4096,"
    "     \"AccessType\": \"ReadWrite\", \"FillType\": \"BinaryRaw\", \"DataSource\": \"data.bin\"}]},"
    " \"Metrics\": [{\"Name\": \"GB/s\", \"Expression\": \"8e-6 * ProblemSize[0] / time\"}]}";

static void show(SwtTuner *tuner, SwtTunerEvent event, const char *text, void *stream)
{
    if (event == SWT_TUNER_TRIAL)
        fprintf(stream, "tried %g: %s\n", swt_tuner_number(tuner, "block_size_x"), text);
}

int main(void)
{
    static float data[COUNT];
    for (int index = 0; index < COUNT; index++)
        data[index] = (float)index;

    SwtTuner *tuner = swt_tuner_new(problem);
    swt_tuner_add_file(tuner, "scale.cl", source, strlen(source));
    swt_tuner_add_file(tuner, "data.bin", data, sizeof data);
    swt_tuner_set(tuner, "budget", "2");
    swt_tuner_set(tuner, "flags", "none");
    swt_tuner_listen(tuner, show, stderr);
    SwtTunerStatus status = swt_tuner_tune(tuner);
    if (status == SWT_TUNER_OK) {
        char config[64];
        snprintf(config, sizeof config, "block_size_x=%s", swt_tuner_text(tuner, "block_size_x"));
        swt_tuner_set(tuner, "config", config);
        status = swt_tuner_run(tuner);
    }
    if (status == SWT_TUNER_OK)
        printf("data[21] is %g\n", ((const float *)swt_tuner_output(tuner, 0, NULL))[21]);
    else
        fprintf(stderr, "%s\n", swt_tuner_error(tuner));
    swt_tuner_free(tuner);
    return (int)status;
}
