#include "features/cuda_source.h"

#include "problem/source/words.h"

/* Stands before names that are free in CUDA, but not in OpenCL. */
#define OWN_NAME "swarmtune_name_"

static const char PRELUDE[] =
    "#define __CUDACC__ 1\n#define __CUDACC_RTC__ 1\n"
    "#define __CUDA_ARCH__ 900\n#define warpSize 32\n#define __global__ __kernel\n#define __device__\n"
    "#define __host__\n#define __forceinline__ inline\n#define __noinline__\n#define __launch_bounds__(...)\n"
    "#define __align__(bytes) __attribute__((aligned(bytes)))\n#define __shared__ __local\n"
    "#define __constant__ extern __constant\n#define __ldg(place) (*(place))\n#define assert(...)\n"
    "#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n#define __syncwarp(...)\n"
    "#define __threadfence() mem_fence(CLK_GLOBAL_MEM_FENCE)\n"
    "#define min(a, b) ((a) < (b) ? (a) : (b))\n#define max(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define swarmtune_atomic(place, value, ...) __atomic_fetch_add(place, value, 0)\n"
    "template <class T> T swarmtune_shuffle(unsigned, T, int, int = 32);\n";

/* Each pattern must match a whole name. */
static const struct {
    const char *pattern, *replacement;
} NAMES[] = {
    {"kernel|global|local|constant|generic|read_only|write_only|read_write|pipe|step|dot", OWN_NAME "\\0"},
    {"(?:__)?(r?sqrt|cbrt|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow|a?(?:sin|cos|tan)h?|atan2|erfc?|hypot|fabs|fm(?"
     ":a|ax|in|od)|"
     "floor|ceil|round|rint|trunc|copysign)f",
     "\\1"},
    {"size_t", "ulong"}, /* which OpenCL's kernels can take */
    {"make_([a-z]+[234])", "(\\1)"},
    {"atomic(Add|Sub|Min|Max|And|Or|Xor|Exch|CAS|Inc|Dec)", "swarmtune_atomic"},
    {"__shfl(_up|_down|_xor)?_sync", "swarmtune_shuffle"},
};

static const struct {
    const char *variable, *function;
} INDICES[] = {{"threadIdx", "get_local_id"},
               {"blockIdx", "get_group_id"},
               {"blockDim", "get_local_size"},
               {"gridDim", "get_num_groups"}};

typedef struct {
    GString *text;
    GRegex *patterns[G_N_ELEMENTS(NAMES)];
    GStrv wanted;         /* the kernel's name, then its template arguments */
    bool is_in_signature; /* of a kernel */
    bool is_dynamic;      /* in the declaration of dynamic shared memory */
} Rewriter;

static void append_name(const Rewriter *rewriter, const char *name)
{
    size_t index = 0;
    while (index < G_N_ELEMENTS(NAMES) && !g_regex_match(rewriter->patterns[index], name, 0, NULL))
        index++;
    g_autofree char *other =
        index < G_N_ELEMENTS(NAMES)
            ? g_regex_replace(rewriter->patterns[index], name, -1, 0, NAMES[index].replacement, 0, NULL)
            : NULL;
    g_string_append(rewriter->text, other ?: name);
}

static bool starts_pointer(const SwtLexeme *token)
{
    while (token->length > 0 && !swt_lexeme_in(token, "( ) , * ["))
        token++;
    return swt_lexeme_in(token, "* [");
}

/* OpenCL's kernels are no templates, so the wanted one's parameters become declarations before it. Returns
 * the number of tokens that it took, or 0 for any other template. */
static size_t bind_template(const Rewriter *rewriter, const SwtLexeme *start)
{
    bool is_kernel = false, is_wanted = false;
    for (const SwtLexeme *token = start + 1; token->length > 0 && !swt_lexeme_in(token, "{ ; template");
         token++) {
        is_kernel |= swt_lexeme_is(token, "__global__");
        is_wanted |= is_kernel && rewriter->wanted[0] && swt_lexeme_is(token, rewriter->wanted[0]);
    }
    if (!is_wanted)
        return 0;
    const SwtLexeme *token = start + 1;
    for (char **value = rewriter->wanted + 1; *value && swt_lexeme_in(token, "< ,"); value++) {
        const SwtLexeme *first = ++token;
        while (token->length > 0 && !swt_lexeme_in(token, "= , >"))
            token++;
        const SwtLexeme *type = swt_lexeme_in(first, "typename class") ? first + 1 : NULL;
        const char *from = (type ?: first)->text;
        g_string_append_printf(rewriter->text, "%s %.*s = %s; ", type ? "using" : "constexpr",
                               (int)MAX(token->text - from, 0), from, *value);
        while (token->length > 0 && !swt_lexeme_in(token, ", >"))
            token++;
    }
    return token - start + (token->length > 0);
}

/* Returns the number of tokens that it took. */
static size_t rewrite_token(Rewriter *rewriter, const SwtLexeme *token)
{
    size_t taken = swt_lexeme_is(token, "template") ? bind_template(rewriter, token) : 0;
    if (taken > 0)
        return taken;
    for (size_t index = 0; index < G_N_ELEMENTS(INDICES); index++) {
        if (swt_lexeme_is(token, INDICES[index].variable) && swt_lexeme_is(token + 1, ".") &&
            swt_lexeme_in(token + 2, "x y z")) {
            g_string_append_printf(rewriter->text, "((int)%s(%d))", INDICES[index].function,
                                   *token[2].text - 'x');
            return 3;
        }
    }
    if (swt_lexeme_is(token, "std") && swt_lexeme_is(token + 1, ":") && swt_lexeme_is(token + 2, ":"))
        return 3;
    if (swt_lexeme_is(token, "long") && swt_lexeme_is(token + 1, "long"))
        return 1;
    if (swt_lexeme_is(token, "extern") && swt_lexeme_is(token + 1, "__shared__")) {
        rewriter->is_dynamic = true;
        return 1;
    }
    g_autofree char *word = swt_lexeme_copy(token);
    append_name(rewriter, word);
    if (rewriter->is_dynamic && swt_lexeme_is(token, "[")) {
        g_string_append(rewriter->text, "4");
        rewriter->is_dynamic = false;
    }
    if (swt_lexeme_in(token, "__global__ { ;"))
        rewriter->is_in_signature = token->kind == SWT_LEXEME_NAME;
    if (rewriter->is_in_signature && swt_lexeme_in(token, "( ,") && starts_pointer(token + 1))
        g_string_append(rewriter->text, " __global ");
    return 1;
}

static void rewrite(Rewriter *rewriter, const char *source)
{
    g_autofree SwtLexeme *tokens = swt_lexemes_new(source);
    const char *copied = source;
    SWT_EACH_LINE(line, tokens) {
        const SwtLexeme *end = swt_lexeme_line_end(line);
        bool is_include = swt_lexeme_is_directive(line, "include"); /* of the toolkit, which clang lacks */
        for (const SwtLexeme *token = line; token < end;) {
            g_string_append_len(rewriter->text, copied, token->text - copied);
            token = is_include ? end : token + rewrite_token(rewriter, token);
            copied = token[-1].text + token[-1].length;
        }
    }
    g_string_append(rewriter->text, copied);
}

static void restore_name(cJSON *object)
{
    char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "name"));
    if (name && g_str_has_prefix(name, OWN_NAME))
        memmove(name, name + strlen(OWN_NAME), strlen(name) - strlen(OWN_NAME) + 1);
}

cJSON *swt_analyse_cuda(const SwtAnalysis *analysis, GError **error)
{
    g_autoptr(GString) source = g_string_new(PRELUDE), name = g_string_new(NULL);
    g_auto(GStrv) wanted = g_regex_split_simple("\\s*[<,>]\\s*", analysis->kernel ?: "", G_REGEX_RAW, 0);
    Rewriter rewriter = {.text = source, .wanted = wanted};
    for (size_t index = 0; index < G_N_ELEMENTS(NAMES); index++) {
        g_autofree char *whole = g_strdup_printf("^(?:%s)$", NAMES[index].pattern);
        rewriter.patterns[index] = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    }
    rewrite(&rewriter, analysis->source);
    rewriter.text = name;
    append_name(&rewriter, wanted[0] ?: "");
    for (size_t index = 0; index < G_N_ELEMENTS(NAMES); index++)
        g_regex_unref(rewriter.patterns[index]);

    g_autofree char *options = g_strconcat(analysis->options, " -cl-std=CLC++", NULL);
    SwtAnalysis rewritten = *analysis;
    rewritten.source = source->str;
    rewritten.options = options;
    rewritten.kernel = analysis->kernel ? name->str : NULL;
    cJSON *kernels = swt_analyse(&rewritten, error);
    if (!kernels)
        g_prefix_error(error, "CUDA is analysed as C++ for OpenCL, which has less: ");
    for (cJSON *kernel = kernels ? kernels->child : NULL; kernel; kernel = kernel->next) {
        restore_name(kernel);
        if (analysis->kernel)
            cJSON_ReplaceItemInObjectCaseSensitive(kernel, "name", cJSON_CreateString(analysis->kernel));
        cJSON *parameter = NULL;
        cJSON_ArrayForEach(parameter, cJSON_GetObjectItemCaseSensitive(kernel, "parameters"))
            restore_name(parameter);
    }
    return kernels;
}

char *swt_cuda_find_short_buffer(const SwtProblem *problem)
{
    g_autoptr(cJSON) kernels = swt_analyse_config(problem, problem->start, swt_analyse_cuda);
    const cJSON *parameters = cJSON_GetObjectItem(cJSON_GetArrayItem(kernels, 0), "parameters");
    for (size_t index = 0; index < problem->passed_count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        const cJSON *parameter = cJSON_GetArrayItem(parameters, (int)index);
        double reach = cJSON_GetNumberValue(cJSON_GetObjectItem(parameter, "reach_bytes"));
        /* OpenCL stores vectors of three as four. */
        if (argument->bytes > 0 && reach > (double)argument->bytes &&
            !g_str_has_suffix(cJSON_GetStringValue(cJSON_GetObjectItem(parameter, "type")), "3"))
            return g_strdup_printf(
                "'%s' has %zu bytes, but the kernel seems to reach at least %.0f; check its Size and Type",
                argument->name, argument->bytes, reach);
    }
    return NULL;
}
