/* Programs, which NVRTC builds with no driver. */
#include "backend/cuda/cuda.h"
#include "backend/log.h"
#include "backend/programs.h"
#include "problem/source/options.h"

/* From this version on, NVRTC starts the driver for its cache unless told not to. */
enum { FIRST_WITH_CACHE = 12090 };

/* Files name the architecture that their author had, and options of nvcc's that only concern host code. */
static GStrv make_options(const SwtDeviceInfo *device, const char *given)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_auto(GStrv) words = swt_options_split(given);
    for (char **word = words; *word; word++) {
        g_autofree char *plain = g_shell_unquote(*word, NULL);
        if (!g_regex_match_simple("^(-arch|--gpu-architecture|sm_|compute_|-O[0-3]$)", *word, 0, 0))
            g_strv_builder_add(options, plain ?: *word);
    }
    /* The device's very own target has all its instructions, and over 48 KB of static shared memory. */
    g_autofree char *architecture = g_strdup_printf(
        "-arch=sm_%u%u%s", device->nvidia_major, device->nvidia_minor, device->nvidia_major >= 9 ? "a" : "");
    g_strv_builder_add_many(options, architecture, "-default-device", "-Xptxas=-v", NULL);
    if (swt_cuda.compiler_version >= FIRST_WITH_CACHE)
        g_strv_builder_add(options, "--no-cache");
    if (swt_cuda.headers) {
        g_autofree char *headers = g_strconcat("-I", swt_cuda.headers, NULL);
        g_autofree char *library_headers = g_strconcat(headers, "/cccl", NULL);
        g_strv_builder_add_many(options, headers, library_headers, NULL);
    }
    return g_strv_builder_end(options);
}

static char *read_log(void *compilation)
{
    size_t size = 0;
    swt_cuda.nvrtcGetProgramLogSize(compilation, &size);
    g_autofree char *raw = g_malloc0(size + 1);
    swt_cuda.nvrtcGetProgramLog(compilation, raw);
    for (size_t index = 0; index < size; index++) /* ptxas's errors come after a null */
        raw[index] = raw[index] ?: '\n';
    /* That is NVRTC's name for the place of the names that it is asked for. */
    g_autoptr(GRegex) names = g_regex_new("__nv_name_map\\(\\d+\\)", G_REGEX_RAW, 0, NULL);
    g_autofree char *placed = g_regex_replace_literal(names, g_strstrip(raw), -1, 0, "KernelName", 0, NULL);
    return g_utf8_make_valid(placed, -1);
}

static char *mangled(void *compilation, const char *expression)
{
    const char *name = "";
    if (expression)
        swt_cuda.nvrtcGetLoweredName(compilation, expression, &name);
    return g_strdup(name);
}

static SwtCudaProgram *take_program(void *compilation, const char *kernel, const char *signature)
{
    size_t size = 0;
    if (swt_cuda.nvrtcGetCUBINSize(compilation, &size) != 0 || size == 0)
        return NULL;
    char *cubin = g_malloc(size);
    swt_cuda.nvrtcGetCUBIN(compilation, cubin);
    SwtCudaProgram program = {g_bytes_new_take(cubin, size), mangled(compilation, kernel),
                              mangled(compilation, signature), NULL};
    return g_rc_box_dup(sizeof program, &program);
}

void *swt_cuda_build(const SwtDevice *device, SwtProgramText text, char **log, GError **error)
{
    const char *kernel = text.launch ? text.launch->kernel_name : NULL;
    g_autofree char *signature = kernel ? g_strdup_printf(SWT_CUDA_SIGNATURE, kernel) : NULL;
    g_autofree char *source =
        g_strconcat(kernel ? swt_cuda_signature_source : "", "#line 1\n", text.source, NULL);
    g_auto(GStrv) options = make_options(&device->info, text.options);
    void *compilation = NULL;
    bool is_built = swt_cuda.nvrtcCreateProgram(&compilation, source, "program", 0, NULL, NULL) == 0 &&
                    (!kernel || (swt_cuda.nvrtcAddNameExpression(compilation, kernel) == 0 &&
                                 swt_cuda.nvrtcAddNameExpression(compilation, signature) == 0)) &&
                    swt_cuda.nvrtcCompileProgram(compilation, (int)g_strv_length(options), options) == 0;
    *log = read_log(compilation);
    SwtCudaProgram *program = is_built ? take_program(compilation, kernel, signature) : NULL;
    swt_cuda.nvrtcDestroyProgram(&compilation);
    if (!program)
        g_set_error_literal(error, SWT_DEVICE_ERROR,
                            strstr(*log, "uses too much ") ? SWT_DEVICE_ERROR_LIMIT : SWT_DEVICE_ERROR_FAILED,
                            "NVRTC gave no machine code");
    return program;
}

GBytes *swt_cuda_save_program(void *handle)
{
    const SwtCudaProgram *program = handle;
    g_autoptr(GVariant) saved =
        g_variant_new("(@ayss)", g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, program->cubin, true),
                      program->entry, program->signature);
    return g_variant_get_data_as_bytes(saved);
}

void *swt_cuda_load_program(G_GNUC_UNUSED const SwtDevice *device, GBytes *bytes,
                            G_GNUC_UNUSED SwtProgramText text)
{
    g_autoptr(GVariant) saved = g_variant_new_from_bytes(G_VARIANT_TYPE("(ayss)"), bytes, false),
                        cubin = NULL;
    SwtCudaProgram *program = g_rc_box_new0(SwtCudaProgram);
    g_variant_get(saved, "(@ayss)", &cubin, &program->entry, &program->signature);
    program->cubin = g_bytes_new(g_variant_get_data(cubin), g_variant_get_size(cubin)); /* aligned */
    return program;
}

static void clear_program(void *handle)
{
    SwtCudaProgram *program = handle;
    if (program->module)
        swt_cuda.cuModuleUnload(program->module);
    g_bytes_unref(program->cubin);
    g_free(program->entry);
    g_free(program->signature);
}

void swt_cuda_release_program(void *program)
{
    g_rc_box_release_full(program, clear_program);
}

void swt_cuda_inspect(G_GNUC_UNUSED const SwtDevice *device, SwtPrograms *programs, SwtProgramText text,
                      const char *kernel, SwtFeatures *features)
{
    SwtLaunch launch = {.kernel_name = (char *)kernel};
    text.launch = kernel ? &launch : NULL;
    const SwtCudaProgram *program = swt_programs_obtain(programs, text, NULL, NULL);
    g_autofree char *log = program ? swt_programs_log(programs, text) : NULL;
    if (log)
        swt_log_read_resources(log, kernel ? program->entry : NULL, features);
}
