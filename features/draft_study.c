/* Finds the macros that a kernel lacks, and from two sizes how its buffers and its work grow. */
#include "features/cuda_source.h"
#include "features/draft.h"
#include "features/outline.h"
#include "problem/source/options.h"

#include <math.h>

enum {
    TRIAL_SIZE = 256, /* twice this, cubed, still fits an int */
    MOST_POWER = 3,
    LEAST_SIZE = 32,
    MOST_SIZE = 1 << 20,
    MOST_WHOLE_SIDE = 256, /* of a group, on any usual device */
    MOST_ITEMS = 1 << 21,
    MOST_BUFFER_BYTES = 32 << 20,
    MOST_CONSTANT_BYTES = 64 << 10, /* what every device has */
    PIXEL_BYTES = 4,
    MOST_ROW_BYTES = 8192 * PIXEL_BYTES, /* the same */
    MOST_INSTRUCTIONS = 1 << 29,
};

bool swt_draft_type(const cJSON *parameter, SwtType *type)
{
    /* To T1, int8 and int16 are scalars. */
    const char *written = swt_draft_text(parameter, "accessed_type") ?: swt_draft_text(parameter, "type");
    size_t letters = strcspn(written, "0123456789");
    g_autofree char *spelt = g_regex_match_simple("^u?int(8|16)?$", written, 0, 0)
                                 ? g_strdup_printf("%.*s32%s%s", (int)letters, written,
                                                   written[letters] ? "x" : "", written + letters)
                                 : g_strdup(written);
    return g_regex_match_simple("^(u?(char|short|int|long)|half|float|double)\\d*$", written, 0, 0) &&
           swt_type_parse(spelt, type);
}

static double element_bytes(const cJSON *parameter)
{
    SwtType type;
    return swt_draft_type(parameter, &type) ? (double)swt_type_bytes(type)
                                            : fmax(swt_draft_number(parameter, "element_bytes"), 1);
}

double swt_draft_reach(const cJSON *parameter)
{
    return fmax(swt_draft_number(parameter, "reach_elements"),
                ceil(swt_draft_number(parameter, "reach_bytes") / element_bytes(parameter)));
}

int swt_draft_image_sides(const cJSON *parameter)
{
    const char *type = swt_draft_text(parameter, "type");
    return swt_name_matches(type, "^image([123]d|1d_buffer)_t$") ? g_ascii_digit_value(type[strlen("image")])
                                                                 : 0;
}

static SwtDraftInteger integer_by_name(const cJSON *parameter)
{
    const char *name = swt_draft_text(parameter, "name");
    SwtType type;
    bool is_known = swt_draft_type(parameter, &type);
    if (swt_name_matches(name, "offset|^off_|_off$|^start|^begin|^first|^base$|^[lr]?p\\d$") ||
        cJSON_HasObjectItem(parameter, "indexes_private_array"))
        return (SwtDraftInteger){0, 0};
    if (swt_name_matches(name, "max.*iter|iter.*(max|limit)") && is_known && type.scalar->bytes > 1)
        return (SwtDraftInteger){300, 0};
    if (swt_name_matches(
            name, "radius|filter|taps|halo|iter|^steps|repeat|rounds|channels|shift|seed|^r$|^k[wh]$") ||
        !is_known || type.scalar->bytes < 4)
        return (SwtDraftInteger){3, 0};
    if (swt_name_matches(name, "^nb\\w?[0-3]$")) /* bytes along that axis of a dense array of words */
        return (SwtDraftInteger){4, g_ascii_digit_value(name[strlen(name) - 1])};
    return (SwtDraftInteger){swt_name_matches(name, "bytes$") ? 4 : 1,
                             !swt_name_matches(name, "^inc|^step$|^flag|^mode$|^border|^[ijt]$|^s\\d$")};
}

/* NULL until a kernel is chosen. */
static cJSON *arguments_at(const SwtDraft *draft, gint64 size)
{
    cJSON *arguments = draft->kernel ? cJSON_CreateArray() : NULL;
    for (int index = 0; index < cJSON_GetArraySize(swt_draft_parameters(draft->kernel)); index++) {
        SwtDraftInteger value = draft->integers[index];
        cJSON_AddItemToArray(arguments, swt_json_number(value.factor * pow((double)size, value.power)));
    }
    return arguments;
}

/* A macro for the size reads the launch's where it can, so that one compilation serves all sizes. */
#define SIZE_OF_LAUNCH "((int)get_global_size(0))"

#define MACRO_ADVICE                                                                                         \
    "\nFor a macro that the host would define, give --options -DNAME=VALUE or, to tune it, a default under " \
    "#ifndef."

#define HOST_CODE_ADVICE \
    "the file has host code, such as main or a launch; put that under #ifndef __CUDACC_RTC__"

static void start_guessing(SwtDraft *draft, const char *reason)
{
    draft->is_guessed = true;
    g_ptr_array_add(draft->notes,
                    g_strdup_printf("The buffers' sizes are guessed, not analysed: %s.", reason));
}

static char *options_at(const SwtDraft *draft, gint64 size)
{
    GString *options = g_string_new(draft->request->options);
    g_string_append(options, draft->needs_newer_language ? " " SWT_DRAFT_NEWER_LANGUAGE : "");
    for (guint index = 0; index < draft->macros->len; index++) {
        const SwtSourceMacro *macro = &g_array_index(draft->macros, SwtSourceMacro, index);
        if (macro->role == SWT_MACRO_TYPE)
            g_string_append_printf(options, " -D%s=float", macro->name);
        else if (macro->role == SWT_MACRO_SIZE && !draft->needs_constant_size)
            g_string_append_printf(options, " -D%s=" SIZE_OF_LAUNCH, macro->name);
        else if (macro->role != SWT_MACRO_FIXED)
            g_string_append_printf(options, " -D%s=%" G_GINT64_FORMAT, macro->name,
                                   macro->role == SWT_MACRO_SIZE ? size : macro->value);
    }
    return g_string_free(options, false);
}

/* Changes the macros after a compilation with `options` has failed. False where nothing is left to try. */
static bool mend_macros(SwtDraft *draft, const char *options, const char *complaints)
{
    if (!draft->is_cuda && swt_macros_lack_function(complaints) && !strstr(options, "-cl-std="))
        return draft->needs_newer_language = true;
    if (draft->needs_constant_size || !strstr(options, SIZE_OF_LAUNCH))
        return swt_macros_add_missing(draft->macros, complaints);
    draft->needs_constant_size = true;
    return true;
}

/* All kernels that the request allows, with any macros that they turn out to lack. */
static cJSON *analyse_at(SwtDraft *draft, gint64 size, GError **error)
{
    g_autoptr(cJSON) arguments = arguments_at(draft, size);
    for (;;) {
        g_autofree char *options = options_at(draft, size);
        SwtAnalysis analysis = {.analyser = draft->analyser,
                                .name = draft->request->path,
                                .source = draft->source,
                                .options = options,
                                .kernel = draft->kernel ? swt_draft_text(draft->kernel, "name")
                                                        : draft->request->kernel,
                                .arguments = arguments,
                                .size = size,
                                .fits_grid = true,
                                .wants_signature = true};
        if (draft->is_guessed) {
            g_autofree char *complaints = swt_outline_complaints(&analysis);
            if (!swt_macros_add_missing(draft->macros, complaints))
                return swt_outline(&analysis, error);
            continue;
        }
        g_autoptr(GError) cause = NULL;
        cJSON *kernels = (draft->is_cuda ? swt_analyse_cuda : swt_analyse)(&analysis, &cause);
        if (kernels)
            return kernels;
        if (mend_macros(draft, options, cause->message))
            continue;
        bool is_template = strchr(analysis.kernel ?: "", '<'); /* of which an outline knows nothing */
        bool has_host_code = draft->is_cuda && swt_name_matches(cause->message, "<<<|called 'main'");
        if (is_template && has_host_code) {
            g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: " HOST_CODE_ADVICE, draft->request->path);
            return NULL;
        }
        if (!draft->is_cuda || is_template) {
            g_set_error(error, cause->domain, cause->code, "%s%s", cause->message,
                        strstr(cause->message, "undeclared") && !swt_macros_lack_function(cause->message)
                            ? MACRO_ADVICE
                            : "");
            return NULL;
        }
        start_guessing(
            draft, has_host_code
                       ? HOST_CODE_ADVICE
                       : "the analyser does not know all of CUDA; `swarmtune features` shows what it lacks");
    }
}

static cJSON *kernel_at(SwtDraft *draft, gint64 size, GError **error)
{
    g_autoptr(cJSON) kernels = analyse_at(draft, size, error);
    return cJSON_DetachItemFromArray(kernels, 0);
}

/* 0 where the kernel was not analysed. */
static double count_items(const cJSON *kernel)
{
    double items = 1;
    for (int axis = 0; axis < swt_draft_feature(kernel, SWT_FEATURE_dimensions); axis++)
        items *= swt_draft_axis(kernel, axis, "items");
    return items;
}

static bool choose_kernel(SwtDraft *draft, GError **error)
{
    g_autoptr(cJSON) kernels = analyse_at(draft, TRIAL_SIZE, error);
    if (!kernels)
        return false;
    draft->kernel = cJSON_DetachItemFromArray(kernels, 0);
    g_autoptr(GString) others = g_string_new(NULL);
    for (const cJSON *other = kernels->child; other; other = other->next)
        g_string_append_printf(others, "%s%s", others->len ? ", " : "", swt_draft_text(other, "name"));
    if (others->len)
        g_ptr_array_add(draft->notes, g_strdup_printf("--kernel chooses another kernel: %s.", others->str));
    SwtDraftInteger *integer = draft->integers =
        g_new0(SwtDraftInteger, cJSON_GetArraySize(swt_draft_parameters(draft->kernel)));
    for (const cJSON *parameter = swt_draft_parameters(draft->kernel)->child; parameter;
         parameter = parameter->next) {
        *integer++ = integer_by_name(parameter);
        const char *type = swt_draft_text(parameter, "type");
        SwtType known;
        bool is_object = swt_name_matches(type, "^(image\\d\\w*|sampler|queue)_t$");
        if (is_object ? !swt_name_matches(type, "^(image([123]d|1d_buffer)|sampler)_t$")
                      : !swt_draft_type(parameter, &known) && !swt_draft_number(parameter, "element_bytes"))
            return swt_fail(
                error, SWT_ERROR_INPUT, "%s: argument '%s' of %s is of type %s, %s", draft->request->path,
                swt_draft_text(parameter, "name"), swt_draft_text(draft->kernel, "name"), type,
                is_object ? "for which init cannot make up data" : "whose size cannot be found without LLVM");
    }
    return true;
}

/* Tries a wider value for the integer, and keeps the first with fewer misfits than `*kernel`, which it
 * renews. */
static void widen_integer(SwtDraft *draft, SwtDraftInteger *integer, cJSON **kernel)
{
    static const SwtDraftInteger widenings[] = {{2, 0}, {4, 0}, {8, 0}, {16, 0}, {1, 1}};
    SwtDraftInteger best = *integer, first = *integer;
    for (size_t index = 0; index < G_N_ELEMENTS(widenings) && swt_draft_number(*kernel, "misfits"); index++) {
        *integer =
            (SwtDraftInteger){first.factor * widenings[index].factor, first.power + widenings[index].power};
        cJSON *tried = integer->power <= MOST_POWER ? kernel_at(draft, TRIAL_SIZE, NULL) : NULL;
        bool is_better = tried && swt_draft_number(tried, "misfits") < swt_draft_number(*kernel, "misfits") &&
                         count_items(tried) >= count_items(*kernel);
        cJSON_Delete(is_better ? *kernel : tried);
        *kernel = is_better ? tried : *kernel;
        best = is_better ? *integer : best;
    }
    *integer = best;
}

/* Names do not tell every stride. The outermost tend to come last. */
static void fit_strides(SwtDraft *draft, cJSON **kernel)
{
    const cJSON *parameters = swt_draft_parameters(draft->kernel);
    for (int index = cJSON_GetArraySize(parameters); index-- > 0;) {
        const cJSON *parameter = cJSON_GetArrayItem(parameters, index);
        if (g_str_equal(swt_draft_text(parameter, "space"), "private") && draft->integers[index].factor > 0 &&
            swt_name_matches(swt_draft_text(parameter, "type"), "^u?(int|long)$"))
            widen_integer(draft, &draft->integers[index], kernel);
    }
}

/* The power of the size by which an amount grows, from its values at the trial size and twice that. */
static int power_of(double small, double large)
{
    return small > 0 && large > small ? (int)fmin(round(log2(large / small)), 6) : 0;
}

static void fit(SwtDraft *draft, double trial_amount, int power, double limit)
{
    while (power > 0 && draft->size > LEAST_SIZE &&
           trial_amount * pow((double)draft->size / TRIAL_SIZE, power) > limit)
        draft->size /= 2;
}

static void choose_size(SwtDraft *draft, const cJSON *small, const cJSON *large)
{
    int dimensions = (int)swt_draft_feature(small, SWT_FEATURE_dimensions), index = 0;
    double work = swt_draft_feature(small, SWT_FEATURE_executed_instructions),
           items = draft->is_guessed ? pow(TRIAL_SIZE, dimensions) : count_items(small);
    int growth = draft->is_guessed ? dimensions : power_of(items, count_items(large));
    draft->size = MOST_SIZE;
    for (int axis = 0; axis < dimensions; axis++)
        if (swt_draft_axis(small, axis, "kind") == SWT_AXIS_WHOLE)
            draft->size = MOST_WHOLE_SIDE;
    fit(draft, items, growth, MOST_ITEMS);
    fit(draft, items * work,
        growth + power_of(work, swt_draft_feature(large, SWT_FEATURE_executed_instructions)),
        MOST_INSTRUCTIONS);
    draft->powers = g_new0(int, cJSON_GetArraySize(swt_draft_parameters(small)));
    for (const cJSON *parameter = swt_draft_parameters(small)->child; parameter;
         parameter = parameter->next, index++) {
        double reach = swt_draft_reach(parameter);
        int sides = swt_draft_image_sides(parameter);
        fit(draft, pow(TRIAL_SIZE, sides) * PIXEL_BYTES, sides,
            sides == 1 ? MOST_ROW_BYTES : MOST_BUFFER_BYTES);
        bool is_constant = g_str_equal(swt_draft_text(parameter, "space"), "constant");
        draft->powers[index] =
            power_of(reach, swt_draft_reach(cJSON_GetArrayItem(swt_draft_parameters(large), index)));
        /* A buffer is at least a whole power of the size long. */
        fit(draft, fmax(reach, pow(TRIAL_SIZE, draft->powers[index])) * element_bytes(parameter),
            draft->powers[index], is_constant ? MOST_CONSTANT_BYTES : MOST_BUFFER_BYTES);
    }
    /* A kernel that has its size built in is launched at that size. */
    for (guint position = draft->macros->len; position-- > 0;) {
        const SwtSourceMacro *macro = &g_array_index(draft->macros, SwtSourceMacro, position);
        if (macro->role == SWT_MACRO_FIXED && macro->value >= LEAST_SIZE &&
            swt_name_matches(macro->name, SWT_SIZE_NAMES))
            draft->size = macro->value;
    }
}

/* At the trial sizes, a work-group or a stride may still weigh as much as the size. */
static void refine_powers(SwtDraft *draft, const cJSON *large)
{
    double doublings = log2((double)draft->size / (2 * TRIAL_SIZE));
    int index = 0;
    for (const cJSON *parameter = swt_draft_parameters(draft->kernel)->child; parameter && doublings >= 1;
         parameter = parameter->next, index++) {
        double growth = swt_draft_reach(parameter) /
                        swt_draft_reach(cJSON_GetArrayItem(swt_draft_parameters(large), index));
        if (draft->powers[index] > 1 && growth >= 1)
            draft->powers[index] = (int)fmax(fmin(draft->powers[index], round(log2(growth) / doublings)), 1);
    }
}

/* Indexes of four dimensions wrap around at the trial sizes, which hides their growth. */
static void raise_powers(SwtDraft *draft)
{
    g_autoptr(cJSON) half = kernel_at(draft, draft->size / 2, NULL);
    int index = 0;
    for (const cJSON *parameter = swt_draft_parameters(draft->kernel)->child; parameter && half;
         parameter = parameter->next, index++)
        draft->powers[index] =
            (int)fmax(draft->powers[index],
                      power_of(swt_draft_reach(cJSON_GetArrayItem(swt_draft_parameters(half), index)),
                               swt_draft_reach(parameter)));
}

/* Only the user knows a template's arguments. */
static bool check_templates(const SwtDraft *draft, GError **error)
{
    const char *wanted = draft->request->kernel;
    bool is_template = false, is_kernel = false;
    for (const SwtLexeme *token = draft->tokens; token->length > 0; token++) {
        is_template = swt_lexeme_is(token, "template") || (is_template && !swt_lexeme_in(token, "{ ;"));
        is_kernel = is_template && (is_kernel || swt_lexeme_is(token, "__global__"));
        if (is_kernel && token->kind == SWT_LEXEME_NAME && swt_lexeme_is(token + 1, "(") &&
            !swt_lexeme_in(token, "__launch_bounds__ __attribute__") &&
            (!wanted || swt_lexeme_is(token, wanted)))
            return swt_fail(error, SWT_ERROR_INPUT,
                            "%s: a kernel is a template; give its arguments, as in --kernel '%.*s<float, 4>'",
                            draft->request->path, (int)token->length, token->text);
    }
    return true;
}

bool swt_draft_study(SwtDraft *draft, GError **error)
{
    g_autoptr(GError) lack = NULL;
    if (!swt_analyser_check(&lack))
        start_guessing(draft, lack->message);
    g_autoptr(GString) directives = g_string_new(NULL);
    swt_options_append_directives(directives, draft->request->options);
    g_autoptr(GHashTable) given = swt_words_new();
    swt_words_add_text(given, directives->str);
    draft->macros = swt_macros_find(draft->tokens, given);
    if ((draft->is_cuda && !check_templates(draft, error)) || !choose_kernel(draft, error))
        return false;
    g_autoptr(cJSON) small = kernel_at(draft, TRIAL_SIZE, error);
    for (double before = INFINITY; swt_draft_number(small, "misfits") < before;) {
        before = swt_draft_number(small, "misfits");
        fit_strides(draft, &small);
    }
    g_autoptr(cJSON) large = small ? kernel_at(draft, 2 * TRIAL_SIZE, error) : NULL;
    if (!large)
        return false;
    choose_size(draft, small, large);
    cJSON *chosen = kernel_at(draft, draft->size, error);
    while (cJSON_IsTrue(cJSON_GetObjectItem(chosen, "overflows")) && draft->size / 2 >= LEAST_SIZE) {
        cJSON_Delete(chosen);
        chosen = kernel_at(draft, draft->size /= 2, error);
    }
    cJSON_Delete(draft->kernel);
    draft->kernel = chosen;
    if (chosen && draft->size < TRIAL_SIZE)
        raise_powers(draft);
    else if (chosen)
        refine_powers(draft, large);
    return chosen;
}
