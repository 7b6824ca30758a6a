#include "capture/compiler/choices.h"

enum { FUNCTIONS_WITH_CHOICES = 3 }; /* in each group */

/* Families of passes, so that a new release's passes join, and a flag that changes a program's meaning does
 * not.
 */
#define GCC_PASSES                                                                                        \
    "^(align-|auto-inc|bit-tests|branch-count|caller-saves|code-hoist|combine-|compare-elim|cprop|"       \
    "crossjump|cse-|"                                                                                     \
    "d[cs]e$|devirtualize|early-inl|expensive|forward-prop|function-cse|gcse|guess-branch|hoist|if-conv|" \
    "indirect-inl|inline-(functions|small)|ipa-(?!strict|icf)|ira-|ivopts|jump-tables|live-range|"        \
    "loop-(interchange|unroll)|lra-|modulo|move-loop-inv|optimize-strlen|partial-inl|peel|peephole|"      \
    "predictive|"                                                                                         \
    "prefetch|ree$|rename|reorder-|rerun|sched|shrink|split-(?!stack)|ssa-|store-merging|thread-jumps|"   \
    "tracer|"                                                                                             \
    "tree-(?!parallel)|unroll-loops|unswitch|vect-cost|version-loops|web)"
#define GCC_LIMITS "unroll|peel|(?<!un)inline-|vect-max|if-conversion"
#define CLANG_PASSES "(?:unroll-loops|vectorize|slp-vectorize|jump-tables|inline-functions)"

typedef struct {
    cJSON *list;
    cJSON *options; /* of all hot units */
} Choices;

static void add_parameter(cJSON *list, const char *name, const char *const *values)
{
    cJSON *parameter = swt_json_append_object(list);
    cJSON_AddStringToObject(parameter, "Name", name);
    cJSON_AddStringToObject(parameter, "Type", "flag");
    cJSON *texts = cJSON_CreateStringArray(SWT_WORDS(""), 1);
    for (; *values; values++)
        cJSON_AddItemToArray(texts, cJSON_CreateString(*values));
    cJSON_AddItemToObject(parameter, "Values", texts);
}

static void offer(const Choices *choices, const char *prefix, const char *name, const char *const *values)
{
    g_autofree char *identifier =
        g_strcanon(g_strconcat(prefix, name, NULL), G_CSET_a_2_z G_CSET_DIGITS, '_');
    SWT_JSON_FOR_EACH(other, choices->list)
        if (g_str_equal(swt_recording_text(other, "Name"), identifier))
            return;
    if (values[0])
        add_parameter(choices->list, identifier, values);
}

/* What the build sets itself may be there for a reason. */
static void offer_unless_set(const Choices *choices, const char *prefix, const char *name,
                             GStrvBuilder *builder)
{
    g_auto(GStrv) values = g_strv_builder_end(builder);
    g_autofree char *pattern = g_strdup_printf("(^|^-[fm]|^-fno-|=|^-)\\Q%s\\E(=|$)", name);
    if (!swt_words_match(choices->options, pattern))
        offer(choices, prefix, name, (const char *const *)values);
}

G_GNUC_PRINTF(2, 3) static void add_value(GStrvBuilder *values, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(values, text);
}

/* Lines such as "-fweb [disabled]" and "-fira-region=[one|all] one". */
static void offer_gcc_flag(const Choices *choices, const char *line)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^ +-f([a-z0-9-]+)(?:=\\[(\\S+)\\]|(?=\\s))\\s*(\\S*)\\s*$", line, 0, 0);
    if (g_strv_length(parts) < 4 || !g_regex_match_simple(GCC_PASSES, parts[1], 0, 0))
        return;
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit(parts[2], "|", -1);
    for (char **word = words; *word; word++)
        if (!g_str_equal(*word, parts[3]))
            add_value(values, "-f%s=%s", parts[1], *word);
    if (!*words && (!*parts[3] || g_str_equal(parts[3], "[disabled]")))
        add_value(values, "-f%s", parts[1]);
    if (!*words && (!*parts[3] || g_str_equal(parts[3], "[enabled]")))
        add_value(values, "-fno-%s", parts[1]);
    offer_unless_set(choices, "gcc_", parts[1], values);
}

/* Lines such as "--param=inline-min-speedup=<0,100> 30". */
static void offer_gcc_limit(const Choices *choices, const char *line)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^ +--param=([a-z0-9-]+)=(?:<(\\d+),(\\d+)>)?\\s+(\\d+)\\s*$", line, 0, 0);
    if (g_strv_length(parts) < 5 || !g_regex_match_simple(GCC_LIMITS, parts[1], 0, 0))
        return;
    gint64 usual = g_ascii_strtoll(parts[4], NULL, 10), least = g_ascii_strtoll(parts[2], NULL, 10);
    gint64 most = *parts[3] ? g_ascii_strtoll(parts[3], NULL, 10) : G_MAXINT, last = -1;
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (const int *quarters = (int[]){1, 8, 32, 0}; *quarters && usual > 1; quarters++) {
        gint64 value = CLAMP(usual * *quarters / 4, MAX(least, 1), most);
        if (value != usual && value != last)
            add_value(values, "--param=%s=%" G_GINT64_FORMAT, parts[1], last = value);
    }
    offer_unless_set(choices, "gcc_", parts[1], values);
}

static void offer_gcc(const Choices *choices, const char *compiler)
{
    g_autofree char *help =
        swt_tool_run(NULL, SWT_WORDS(compiler, "-O3", "-Q", "--help=optimizers", "--help=params"), NULL);
    g_auto(GStrv) lines = g_strsplit(help ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        offer_gcc_flag(choices, *line);
        offer_gcc_limit(choices, *line);
    }
}

/* LLVM lists its options without their ranges. */
static void offer_clang(const Choices *choices, const char *compiler)
{
    static const char *const limits[][5] = {
        {"unroll-threshold", "50", "600", "2000"},
        {"inline-threshold", "75", "600", "2000"},
        {"slp-threshold", "-4", "8"},
        {"force-vector-interleave", "1", "2", "8"},
        {"unroll-runtime", "false", "true"},
        {"x86-cmov-converter", "false"},
    };
    g_autofree char *help = swt_tool_run(NULL, SWT_WORDS(compiler, "--help"), NULL);
    g_auto(GStrv) parts = g_regex_split_simple("\n +-f(?:no-)?(" CLANG_PASSES ")(?=\\s)", help ?: "", 0, 0);
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (guint index = 1; index < g_strv_length(parts); index += 2) {
        add_value(values, "-fno-%s", parts[index]);
        offer_unless_set(choices, "clang_", parts[index], values);
    }
    g_autofree char *hidden = swt_tool_run(
        NULL, SWT_WORDS(compiler, "-mllvm", "--help-hidden", "-x", "c", "-S", "/dev/null", "-o", "-"), NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(limits); index++) {
        g_autofree char *pattern = g_strdup_printf("\n +--%s[ =]", limits[index][0]);
        bool is_listed = g_regex_match_simple(pattern, hidden ?: "", G_REGEX_RAW, 0);
        for (const char *const *value = limits[index] + 1; is_listed && *value; value++)
            add_value(values, "-mllvm -%s=%s", limits[index][0], *value);
        offer_unless_set(choices, "clang_", limits[index][0], values);
    }
}

/* A wider instruction set brings fused multiply-adds, which round differently. */
static void offer_architecture(const Choices *choices, const char *architecture)
{
    if (swt_words_match(choices->options, "^-m(arch|cpu)=") || g_strcmp0(architecture, "none") == 0)
        return;
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
#ifdef __x86_64__
    add_value(values, "-march=%s -ffp-contract=off", architecture ?: "native");
    if (!architecture && __builtin_cpu_supports("avx2"))
        add_value(values, "-mavx2");
#else
    add_value(values, "-march=%s", architecture ?: "native");
#endif
    offer_unless_set(choices, "", "architecture", values);
#ifdef __x86_64__
    /* A compiler that is older than the processor may do better with another's model of costs. */
    for (const char *const *model = SWT_WORDS("native", "generic", "skylake", "znver2"); *model; model++)
        add_value(values, "-mtune=%s", *model);
    offer_unless_set(choices, "", "tune", values);
    for (int bits = 128; bits <= 512; bits *= 2)
        add_value(values, "-mprefer-vector-width=%d", bits);
    offer_unless_set(choices, "", "prefer-vector-width", values);
#endif
}

/* GCC can leave a pass out for the functions of a given symbol, in any language and with no change to the
 * source. A clone's symbol may change with the flags, so the function's own is named too. */
static void add_omissions(GStrvBuilder *values, const char *symbol, const char *listed_passes)
{
    static const char *const omissions[][4] = {
        {"tree-ifcvt", "tree-vect"},
        {"tree-slp1", "tree-slp2"},
        {"tree-pcom"},
        {"tree-pre"},
        {"tree-cunrolli"},
        {"tree-cunroll"},
        {"tree-ivopts"},
        {"tree-unswitch"},
        {"rtl-loop2_unroll"},
        {"rtl-ce1", "rtl-ce2", "rtl-ce3"},
        {"rtl-sched2"},
    };
    g_autofree char *name = g_strndup(symbol, strcspn(symbol, "."));
    for (size_t index = 0; index < G_N_ELEMENTS(omissions); index++) {
        g_autoptr(GString) flags = g_string_new(NULL);
        for (const char *const *pass = omissions[index]; *pass; pass++) {
            g_autofree char *word = g_strconcat(" ", *pass, " ", NULL);
            for (int is_clone = 0; is_clone <= !g_str_equal(name, symbol) && strstr(listed_passes, word);
                 is_clone++)
                g_string_append_printf(flags, " -fdisable-%s=%s", *pass, is_clone ? symbol : name);
        }
        if (flags->len)
            g_strv_builder_add(values, flags->str + 1);
    }
}

/* A group's only hot function needs no choices of its own. */
static void offer_functions(const Choices *choices, const cJSON *record, int group, const char *listed_passes)
{
    const char *symbols[FUNCTIONS_WITH_CHOICES] = {0};
    int count = 0;
    SWT_JSON_FOR_EACH(function, cJSON_GetObjectItem(record, "functions"))
        if (swt_recording_number(function, "group") == group && count < FUNCTIONS_WITH_CHOICES)
            symbols[count++] = swt_recording_text(function, "name");
    for (int index = 0; index < FUNCTIONS_WITH_CHOICES; index++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        if (count > 1 && index < count)
            add_omissions(builder, symbols[index], listed_passes);
        g_auto(GStrv) values = g_strv_builder_end(builder);
        g_autofree char *name = g_strdup_printf(SWT_FUNCTION_CHOICE "%d", index + 1);
        add_parameter(choices->list, name, (const char *const *)values);
    }
}

static void repeat_for_groups(const Choices *choices, const cJSON *record, const char *gcc, cJSON *all)
{
    g_autofree char *passes = swt_tool_run(
        NULL, SWT_WORDS("sh", "-c", "\"$0\" -O3 -fdump-passes -S -o /dev/null -x c /dev/null 2>&1", gcc),
        NULL);
    for (int group = 1; group <= swt_recording_group_count(record); group++) {
        g_autoptr(cJSON) own = cJSON_Duplicate(choices->list, true);
        offer_functions(&(Choices){own, choices->options}, record, group, passes ?: "");
        for (cJSON *parameter = NULL; (parameter = cJSON_DetachItemFromArray(own, 0));) {
            g_autofree char *name =
                g_strdup_printf(SWT_GROUP_PREFIX "%s", group, swt_recording_text(parameter, "Name"));
            cJSON_ReplaceItemInObject(parameter, "Name", cJSON_CreateString(name));
            cJSON_AddItemToArray(all, parameter);
        }
    }
}

cJSON *swt_compiler_choices(const cJSON *record, const char *architecture)
{
    g_autoptr(cJSON) options = cJSON_CreateArray(), list = cJSON_CreateArray();
    Choices choices = {list, options};
    const char *gcc = "", *clang = "", *other_family = NULL;
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units")) {
        SWT_JSON_FOR_EACH(option, cJSON_GetObjectItem(unit, "options"))
            cJSON_AddItemToArray(options, cJSON_Duplicate(option, false));
        bool is_gcc = g_str_equal(swt_recording_text(unit, "family"), "gcc");
        gcc = *gcc ? gcc : swt_recording_text(unit, is_gcc ? "compiler" : "other");
        clang = *clang ? clang : swt_recording_text(unit, is_gcc ? "other" : "compiler");
        if (*swt_recording_text(unit, "other"))
            other_family = is_gcc ? "clang" : "gcc";
    }
    offer(&choices, "", "level", SWT_WORDS("-O3", "-O2", "-Os"));
    offer_architecture(&choices, architecture);
    offer(&choices, "", "pgo", SWT_WORDS(swt_words_match(options, "^-fprofile") ? NULL : "use"));
    offer(&choices, "", "lto", SWT_WORDS(swt_words_match(options, "^-f(no-)?lto") ? NULL : "on"));
    offer(&choices, "", "compiler", SWT_WORDS(other_family));
    offer(&choices, "", SWT_FAST_CHOICE,
          SWT_WORDS("-ffast-math -ffp-contract=fast", "-ffp-contract=fast",
                    "-fno-math-errno -fno-trapping-math"));
    if (*gcc)
        offer_gcc(&choices, gcc);
    if (*clang)
        offer_clang(&choices, clang);
    cJSON *all = cJSON_CreateArray();
    repeat_for_groups(&choices, record, gcc, all);
    return all;
}
