#include "capture/compiler/features.h"

#include "capture/compiler/preload.h"
#include "capture/compiler/words.h"

/* Kinds of instructions, as objdump prints those of x86-64 and AArch64. */
static const char *const KINDS[][2] = {
    {"real", "^(v?(add|sub|mul|div|sqrt|fn?m\\w+)[sp][sd]|f(add|sub|mul|div|sqrt|n?m[a-z]+))\\s"},
    {"vector", "^(v?(add|sub|mul|div|sqrt|fn?m\\w+)p[sd]|v?p(add|sub|mul|cmp|s[lr])\\w+)\\s|\\sv\\d+\\.\\d"},
    {"division", "^\\w*(div|sqrt)"},
    {"conversion", "^\\w?cvt"},
    {"memory", "^(?!lea|nop).*[(\\[]"},
    {"stack", "%rsp|\\[sp"},
    {"branch", "^(j(?!mp)|b\\.|[ct]bn?z)"},
    {"call", "^(call|blr?\\s)"},
};

cJSON *swt_function_features(const char *path, guint64 start, guint64 size, const guint64 *samples,
                             size_t count)
{
    guint64 first = start & ((UINT64_C(1) << SWT_PART_SHIFT) - 1);
    g_autofree char *from = g_strdup_printf("--start-address=%" G_GUINT64_FORMAT, first);
    g_autofree char *to = g_strdup_printf("--stop-address=%" G_GUINT64_FORMAT, first + size);
    g_autofree char *listing =
        swt_tool_run(NULL, SWT_WORDS("objdump", "-d", "--no-show-raw-insn", from, to, path), NULL);
    g_auto(GStrv) parts = g_regex_split_simple("\n +([0-9a-f]+):\t", listing ?: "", G_REGEX_RAW, 0);
    double written[G_N_ELEMENTS(KINDS)] = {0}, run[G_N_ELEMENTS(KINDS)] = {0}, instructions = 0, loops = 0,
           all_hits = 0;
    for (char **part = parts + (*parts != NULL); *part && part[1]; part += 2) {
        guint64 address = g_ascii_strtoull(part[0], NULL, 16);
        guint64 target = g_ascii_strtoull(part[1] + strcspn(part[1], " \t"), NULL, 16);
        /* A sample shows the instruction after the one that was waited for. */
        guint64 next = part[2] ? g_ascii_strtoull(part[2], NULL, 16) - first + start : start;
        double hits = 0;
        for (size_t index = 0; index < count; index++)
            hits += samples[index] == next;
        for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
            bool is_such = g_regex_match_simple(KINDS[kind][1], part[1], G_REGEX_RAW, 0);
            written[kind] += is_such;
            run[kind] += is_such * hits;
        }
        instructions++;
        all_hits += hits;
        loops += strchr("jb", *part[1]) && target >= first && target < address;
    }
    cJSON *features = cJSON_CreateObject();
    if (instructions == 0)
        return features;
    cJSON_AddNumberToObject(features, "instructions", instructions);
    cJSON_AddNumberToObject(features, "jumps_back", loops);
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autofree char *in_time = g_strconcat(KINDS[kind][0], "_time", NULL);
        cJSON_AddNumberToObject(features, KINDS[kind][0], written[kind] / instructions);
        cJSON_AddNumberToObject(features, in_time, run[kind] / MAX(all_hits, 1));
    }
    return features;
}
