#include "config.h"

#include "features/analyser.h"
#include "features/conditions.h"
#include "problem/include.h"
#include "problem/lexeme.h"
#include "problem/options.h"

#include <errno.h>
#include <glib-unix.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { USUAL_SIZE = 1024, CPU_SECONDS = 60, MAX_LOG_BYTES = 16384 };

/* The descriptors of the two programs. All but the pipe between them are files in memory. */
enum { BITCODE_OUT, BITCODE_IN, SOURCE, COMPILER_LOG, ANSWER, ANALYSER_LOG, DESCRIPTOR_COUNT };

static char *analyser_path(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ?: "");
    return g_build_filename(folder, "swarmtune-analyse", NULL);
}

bool swt_analyser_check(GError **error)
{
    g_autofree char *analyser = analyser_path();
    if (!*SWT_CLANG)
        return swt_fail(
            error, SWT_ERROR_MACHINE,
            "this swarmtune was built without LLVM; install LLVM 15 or later and its clang (Debian: "
            "llvm-15-dev clang-15), then configure and build again");
    const char *programs[] = {analyser, SWT_CLANG};
    for (size_t index = 0; index < G_N_ELEMENTS(programs); index++)
        if (!g_file_test(programs[index], G_FILE_TEST_IS_EXECUTABLE))
            return swt_fail(error, SWT_ERROR_MACHINE, "%s is missing, which analyses kernels with LLVM",
                            programs[index]);
    return true;
}

static GStrv compiler_words(const char *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, SWT_CLANG, "-x", "cl", "-target", "spir64", "-cl-std=CL1.2",
                            "-D__OPENCL_VERSION__=120", "-cl-kernel-arg-info", "-O1", "-Xclang",
                            "-disable-llvm-passes", "-w", "-fno-crash-diagnostics", "-emit-llvm", "-c", "-o",
                            "-", "-", NULL);
    g_auto(GStrv) given = swt_options_split(options);
    for (char **option = given; *option; option++) {
        g_autofree char *plain = g_shell_unquote(*option, NULL);
        if (g_regex_match_simple(
                "^-([DUI].|cl-(std=|single-precision-constant$|fast-relaxed-math$|finite-math-only$|"
                "unsafe-math-optimizations$|no-signed-zeros$|mad-enable$))",
                *option, G_REGEX_RAW, 0))
            g_strv_builder_add(words, plain ?: *option);
    }
    return g_strv_builder_end(words);
}

static cJSON *sizes_json(const size_t *sizes, unsigned count)
{
    cJSON *list = cJSON_CreateArray();
    for (unsigned axis = 0; axis < count; axis++)
        cJSON_AddItemToArray(list, swt_json_number((double)sizes[axis]));
    return list;
}

static char *make_request(const SwtAnalysis *analysis)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    swt_json_add_text(request, "kernel", analysis->kernel);
    swt_json_add_number(request, "size", (double)(analysis->size ?: USUAL_SIZE));
    cJSON_AddBoolToObject(request, "signature", analysis->wants_signature);
    const SwtLaunch *launch = analysis->launch;
    if (!launch) {
        cJSON_AddItemToObject(request, "arguments", cJSON_Duplicate(analysis->arguments, true));
        return cJSON_PrintUnformatted(request);
    }
    cJSON_AddItemToObject(request, "global", sizes_json(launch->global, launch->dimensions));
    cJSON_AddItemToObject(request, "local", sizes_json(launch->local, launch->dimensions));
    cJSON *arguments = cJSON_AddArrayToObject(request, "arguments");
    for (size_t index = 0; index < launch->value_count; index++) {
        const void *data = launch->values[index].data;
        cJSON_AddItemToArray(
            arguments,
            swt_json_number(data ? swt_scalar_load(analysis->problem->arguments[index].type.scalar, data)
                                 : NAN));
    }
    return cJSON_PrintUnformatted(request);
}

static void limit_child(G_GNUC_UNUSED gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static bool start(const char *const *words, int input, int output, int log, GPid *child, GError **error)
{
    return g_spawn_async_with_pipes_and_fds(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, limit_child, NULL,
                                            input, output, log, NULL, NULL, 0, child, NULL, NULL, NULL,
                                            error);
}

static int await(GPid child)
{
    int status = 0;
    while (child && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static char *contents_of(int descriptor, size_t limit)
{
    off_t end = lseek(descriptor, 0, SEEK_END);
    size_t size = MIN((size_t)MAX(end, 0), limit);
    g_autofree char *bytes = g_malloc(size + 1);
    ssize_t count = pread(descriptor, bytes, size, 0);
    return g_strstrip(g_utf8_make_valid(bytes, MAX(count, 0)));
}

static bool check_status(const char *name, const char *program, int status, int log, SwtErrorCode code,
                         GError **error)
{
    if (status == 0)
        return true;
    g_autofree char *text = contents_of(log, MAX_LOG_BYTES);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return swt_fail(error, code, "%s: %s was killed: it ran out of memory, or of its %d s", name, program,
                        CPU_SECONDS);
    return swt_fail(error, code, "%s: %s fails:\n%s", name, program,
                    WIFSIGNALED(status) && !*text ? g_strsignal(WTERMSIG(status)) : text);
}

/* The two start together, so that the analyser loads LLVM while clang compiles. */
static char *run_programs(const SwtAnalysis *analysis, int *descriptors, GError **error)
{
    g_auto(GStrv) compiler = compiler_words(analysis->options);
    g_autofree char *analyser = analyser_path(), *request = make_request(analysis);
    GPid compiling = 0, analysing = 0;
    bool started = start((const char *const *)compiler, descriptors[SOURCE], descriptors[BITCODE_IN],
                         descriptors[COMPILER_LOG], &compiling, error) &&
                   start((const char *const[]){analyser, request, NULL}, descriptors[BITCODE_OUT],
                         descriptors[ANSWER], descriptors[ANALYSER_LOG], &analysing, error);
    for (int end = BITCODE_OUT; end <= BITCODE_IN; end++) {
        close(descriptors[end]);
        descriptors[end] = -1;
    }
    int compiled = await(compiling), analysed = await(analysing);
    bool lost_its_reader = WIFSIGNALED(analysed) || WEXITSTATUS(analysed) > 1;
    if (!started ||
        (!lost_its_reader && !check_status(analysis->name, "clang", compiled, descriptors[COMPILER_LOG],
                                           SWT_ERROR_INPUT, error)) ||
        !check_status(analysis->name, analyser, analysed, descriptors[ANALYSER_LOG], SWT_ERROR_MACHINE,
                      error))
        return NULL;
    return contents_of(descriptors[ANSWER], G_MAXSSIZE);
}

static cJSON *ask(const SwtAnalysis *analysis, GError **error)
{
    int descriptors[DESCRIPTOR_COUNT] = {-1, -1};
    bool is_ready = g_unix_open_pipe(descriptors, FD_CLOEXEC, NULL);
    for (int index = SOURCE; index < DESCRIPTOR_COUNT; index++) {
        descriptors[index] = memfd_create("analysis", MFD_CLOEXEC);
        is_ready &= descriptors[index] >= 0;
    }
    ssize_t length = (ssize_t)strlen(analysis->source);
    g_autofree char *text = NULL;
    if (is_ready && pwrite(descriptors[SOURCE], analysis->source, length, 0) == length)
        text = run_programs(analysis, descriptors, error);
    else
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "cannot start clang: %s", g_strerror(errno));
    for (int index = 0; index < DESCRIPTOR_COUNT; index++)
        if (descriptors[index] >= 0)
            close(descriptors[index]);
    return text ? swt_json_parse(text, strlen(text), "the analyser's answer", error) : NULL;
}

static bool fail_for_kernel(const SwtAnalysis *analysis, const cJSON *names, GError **error)
{
    if (cJSON_GetArraySize(names) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the source has no kernel", analysis->name);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const cJSON *name = names->child; name; name = name->next)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", cJSON_GetStringValue(name));
    return swt_fail(error, SWT_ERROR_INPUT, "%s: the source has no kernel '%s', only %s", analysis->name,
                    analysis->kernel, list->str);
}

static void judge_shape(cJSON *kernel, bool has_device_conditions)
{
    SwtFeatures features = swt_features_unknown();
    double *values = features.values;
    swt_features_read(&features, cJSON_GetObjectItemCaseSensitive(kernel, "static"));
    values[SWT_FEATURE_has_device_conditions] = has_device_conditions;
    values[SWT_FEATURE_depends_on_group_shape] = 0;
    for (size_t reason = SWT_FIRST_SHAPE_REASON; reason < SWT_FEATURE_depends_on_group_shape; reason++)
        if (values[reason] != 0) /* an unknown one too */
            values[SWT_FEATURE_depends_on_group_shape] = 1;
    cJSON_ReplaceItemInObjectCaseSensitive(kernel, "static", swt_features_json(&features, SWT_KIND_STATIC));
}

cJSON *swt_analyse(const SwtAnalysis *analysis, GError **error)
{
    g_autoptr(cJSON) answer = swt_analyser_check(error) ? ask(analysis, error) : NULL;
    if (!answer)
        return NULL;
    cJSON *kernels = cJSON_GetObjectItemCaseSensitive(answer, "kernels");
    if (cJSON_GetArraySize(kernels) == 0) {
        fail_for_kernel(analysis, cJSON_GetObjectItemCaseSensitive(answer, "names"), error);
        return NULL;
    }
    bool has_device_conditions = swt_source_follows_device(analysis->source, analysis->options);
    for (cJSON *kernel = kernels->child; kernel; kernel = kernel->next)
        judge_shape(kernel, has_device_conditions);
    return cJSON_DetachItemViaPointer(answer, kernels);
}

char *swt_source_read(const char *path, const char *options, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = swt_options_split(options);
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "-I"))
            g_ptr_array_add(folders, swt_option_folder(*word));
    g_ptr_array_add(folders, g_path_get_dirname(path));
    g_ptr_array_add(folders, NULL);
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GHashTable) outside_words = swt_words_new();
    swt_words_add_text(outside_words, options);
    SwtIncludeContext context = {swt_snapshot_new(NULL), here, (const char *const *)folders->pdata,
                                 outside_words};
    SwtJoinedSource joined = {0};
    if (!swt_snapshot_find(context.snapshot, here, path))
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: there is no such file", path);
    else
        swt_include_join(&context, (const char *const[]){path, NULL}, &joined, error);
    swt_snapshot_free(context.snapshot);
    g_free(joined.code);
    g_free(joined.files);
    return joined.text;
}
