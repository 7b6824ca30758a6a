/* Leaves one program out of the tuned launches in some databases, and prints the time that each way of
 * choosing would give on each launch, as CSV. bench/new_kernels.py sums it up. */
#include "capture/forecast/examples.h"
#include "capture/forecast/validation.h"

#include <stdio.h>

static void print_verdicts(const GPtrArray *launches, const SwtValidationOptions *options)
{
    static const char *const kinds[] = {"both", "static", "dynamic"};
    g_autoptr(GArray) verdicts = swt_forecasts_validate(launches, options);
    for (guint index = 0; index < verdicts->len; index++) {
        const SwtHeldOutLaunch *verdict = &g_array_index(verdicts, SwtHeldOutLaunch, index);
        g_autofree char *program = swt_launch_program(verdict->launch), *name = g_path_get_basename(program);
        printf("%s,%s,%s,%s,%s,%.4f", kinds[options->kind], options->only_training ? "training" : "all", name,
               verdict->launch->kernel, verdict->launch->path + strlen(program) + 1, verdict->confidence);
        for (size_t way = 0; way < SWT_WAY_COUNT; way++)
            printf(",%.6g", verdict->times_ms[way]);
        printf("\n");
    }
}

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    SwtValidationOptions options = {.folds = SIZE_MAX, .spares_training = true};
    if (count < 5 || !swt_shapes_parse(words[2], &options.shapes, NULL)) {
        fputs("usage: new-kernels DEVICE_NAME proven|checked safe|fast DATABASE...\n", stderr);
        return 2;
    }
    options.flags = g_str_equal(words[3], "fast") ? SWT_FLAGS_FAST : SWT_FLAGS_SAFE;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) launches = g_ptr_array_new();
    for (char **path = words + 4; *path; path++) {
        g_autoptr(SwtDatabase) database = swt_database_open(*path, SWT_DATABASE_READ, &error);
        GPtrArray *read = database ? swt_forecast_launches(database, words[1], &error) : NULL;
        if (!read) {
            fprintf(stderr, "%s\n", error->message);
            return 1;
        }
        g_ptr_array_add(owners, read);
        g_ptr_array_extend(launches, read, NULL, NULL);
    }
    printf("features,taught_by,program,kernel,file,confidence");
    for (size_t way = 0; way < SWT_WAY_COUNT; way++)
        printf(",%s", swt_way_name(way));
    printf("\n");
    for (options.kind = 0; options.kind < SWT_TRAITS_KIND_COUNT; options.kind++)
        print_verdicts(launches, &options);
    options.kind = SWT_TRAITS_BOTH;
    options.only_training = true;
    print_verdicts(launches, &options);
    return 0;
}
