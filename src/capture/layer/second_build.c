#include "capture/layer/second_build.h"

#include "base/environment.h"
#include "capture/layer/orders.h"
#include "problem/source/rewrites.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The part of the run so far that may go into builds which later launches are yet to repay. */
static const double STAKE_SHARE = 0.05;

static pthread_mutex_t stake_lock = PTHREAD_MUTEX_INITIALIZER;
static double staked_ms;

/* How often a kernel will still run is unknown. So a build waits until one launch repays it, or until the
 * launches so far would have, and then it must be too short to notice should they stop. */
static bool is_worth_building(const SwtBuild *build, SwtVariant *variant, double saving_ms)
{
    double cost_ms = build->build_ms;
    variant->forgone_ms += saving_ms;
    if (saving_ms >= cost_ms || ((const SwtOrders *)swt_shared)->always_builds)
        return true;
    if (variant->forgone_ms < cost_ms)
        return false;
    pthread_mutex_lock(&stake_lock);
    bool is_affordable = staked_ms + cost_ms <= STAKE_SHARE * swt_now_ms();
    staked_ms += is_affordable ? cost_ms : 0;
    pthread_mutex_unlock(&stake_lock);
    return is_affordable;
}

/* As a worker does with a problem's parameters. */
static void write_with_macros(FILE *stream, const char *source, const SwtLexeme *tokens, const void *flags)
{
    for (const char *flag = flags; (flag = strstr(flag, SWT_DEFINE_PREFIX));) {
        char name[SWT_FLAGS_SIZE];
        flag += strlen(SWT_DEFINE_PREFIX);
        flag += snprintf(name, sizeof name, "%.*s", (int)strcspn(flag, "="), flag) + 1;
        swt_lexemes_blank_definitions(tokens, name, NULL);
        fprintf(stream, "#undef %s\n#define %s %.*s\n", name, name, (int)strcspn(flag, " "), flag);
    }
    fputs(source, stream);
}

/* The source with the flags that are carried out on it, to free(); NULL without memory. */
static char *rewrite(const char *source, const char *flags)
{
    char *defined = swt_source_rewrite(source, write_with_macros, flags);
    char *text = defined ? swt_source_with_flags(defined, flags) : NULL;
    free(defined);
    return text;
}

static cl_program build_variant(const SwtLayerKernel *kernel, const SwtVariant *variant)
{
    const SwtSource *source = &kernel->build->source;
    cl_context context = NULL;
    char *options;
    if (strstr(source->text, "__LINE__") || /* its headers have moved the lines */
        swt_build_environment() != kernel->build->environment ||
        asprintf(&options, "%s %s", source->options, variant->flags) < 0)
        return NULL;
    swt_driver.clGetKernelInfo(kernel->record.handle, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    char *text = rewrite(source->text, variant->flags);
    cl_program program =
        text ? swt_driver.clCreateProgramWithSource(context, 1, (const char **)&text, NULL, NULL) : NULL;
    free(text);
    if (program &&
        swt_driver.clBuildProgram(program, 1, &variant->device, options, NULL, NULL) != CL_SUCCESS) {
        swt_driver.clReleaseProgram(program);
        program = NULL;
    }
    free(options);
    return program;
}

/* Kernels that want the same flags share the build, and its cost. */
static const SwtVariant *built_variant(const SwtLayerKernel *kernel, cl_device_id device, const char *flags,
                                       double saving_ms)
{
    SwtBuild *build = kernel->build;
    SwtVariant *variant = build->variants;
    while (variant && (variant->device != device || strcmp(variant->flags, flags) != 0))
        variant = variant->next;
    if (!variant && (variant = malloc(sizeof *variant))) {
        *variant = (SwtVariant){build->variants, device, .flags = flags};
        build->variants = variant;
    }
    if (variant && !variant->was_tried && is_worth_building(build, variant, saving_ms)) {
        variant->was_tried = true;
        variant->program = build_variant(kernel, variant);
    }
    return variant && variant->program ? variant : NULL;
}

/* The link in the list that leads to such a kernel, or to its end. */
static SwtRebuiltKernel **find_rebuilt(SwtRebuiltKernel **link, const SwtRoutine *routine, const char *flags)
{
    while (*link && ((*link)->routine != routine || strcmp((*link)->variant->flags, flags) != 0))
        link = &(*link)->next;
    return link;
}

static SwtRebuiltKernel *make_rebuilt(const SwtLayerKernel *kernel, const SwtRoutine *routine,
                                      const SwtVariant *variant)
{
    SwtRebuiltKernel *rebuilt = variant ? malloc(sizeof *rebuilt) : NULL;
    cl_kernel handle = rebuilt ? swt_driver.clCreateKernel(variant->program, kernel->name, NULL) : NULL;
    if (!handle) {
        free(rebuilt);
        return NULL;
    }
    *rebuilt = (SwtRebuiltKernel){.routine = routine, .variant = variant, .kernel = handle};
    return rebuilt;
}

static SwtRebuiltKernel *add_rebuilt(SwtLayerKernel *kernel, const SwtRoutine *routine, const char *flags,
                                     double saving_ms)
{
    pthread_mutex_lock(&kernel->build->lock);
    SwtRebuiltKernel **spare = find_rebuilt(&kernel->build->spares, routine, flags), *rebuilt = *spare;
    if (rebuilt)
        *spare = rebuilt->next;
    else
        rebuilt = make_rebuilt(kernel, routine, built_variant(kernel, routine->device, flags, saving_ms));
    pthread_mutex_unlock(&kernel->build->lock);
    if (!rebuilt)
        return NULL;
    rebuilt->version = 0;
    rebuilt->next = kernel->rebuilt_kernels;
    return kernel->rebuilt_kernels = rebuilt;
}

static bool copy_arguments(const SwtLayerKernel *kernel, SwtRebuiltKernel *rebuilt)
{
    for (cl_uint index = 0; index < kernel->argument_count; index++) {
        const SwtHeld *held = &kernel->arguments[index];
        if (held->version > rebuilt->version && swt_driver.clSetKernelArg(rebuilt->kernel, index, held->bytes,
                                                                          swt_held_value(held)) != CL_SUCCESS)
            return false;
    }
    rebuilt->version = kernel->version;
    return true;
}

cl_kernel swt_kernel_rebuilt(SwtLayerKernel *kernel, const SwtRoutine *routine, const char *flags,
                             double saving_ms)
{
    pthread_mutex_lock(&kernel->lock);
    SwtRebuiltKernel *rebuilt = *find_rebuilt(&kernel->rebuilt_kernels, routine, flags)
                                    ?: add_rebuilt(kernel, routine, flags, saving_ms);
    cl_kernel handle = rebuilt && copy_arguments(kernel, rebuilt) ? rebuilt->kernel : NULL;
    pthread_mutex_unlock(&kernel->lock);
    return handle;
}

void swt_kernel_build_ahead(const SwtLayerKernel *kernel, cl_device_id device, const char *flags)
{
    pthread_mutex_lock(&kernel->build->lock);
    built_variant(kernel, device, flags, INFINITY);
    pthread_mutex_unlock(&kernel->build->lock);
}
