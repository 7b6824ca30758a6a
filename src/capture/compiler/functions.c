#include "capture/compiler/functions.h"

#include "capture/compiler/features.h"
#include "capture/compiler/preload.h"

#include <stdio.h>
#include <unistd.h>

#define TABLE_NAME ".swarmtune-functions"
#define LEAST_SHARE 0.01
#define LEAST_SHARE_ALONE 0.05 /* a run has too few samples to time a unit with less */

typedef struct {
    guint64 start, size, group;
} Range;

typedef struct {
    char *name;
    Range range;
} Function;

static void clear_function(gpointer function)
{
    g_free(((Function *)function)->name);
}

static GArray *list_functions(const char *const *parts, GError **error)
{
    g_autoptr(GArray) functions = g_array_new(true, true, sizeof(Function));
    g_array_set_clear_func(functions, clear_function);
    for (guint64 part = 0; parts[part]; part++) {
        g_autofree char *listing =
            swt_tool_run(NULL, SWT_WORDS("nm", "-P", "--defined-only", parts[part]), error);
        if (!listing)
            return NULL;
        g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
            if (g_strv_length(fields) < 4 || !strchr("tTW", *fields[1]))
                continue;
            Function function = {g_strdup(fields[0]),
                                 {g_ascii_strtoull(fields[2], NULL, 16) + (part << SWT_PART_SHIFT),
                                  g_ascii_strtoull(fields[3], NULL, 16), 0}};
            g_array_append_val(functions, function);
        }
    }
    return g_steal_pointer(&functions);
}

#define EACH_FUNCTION(function, list) \
    for (Function * (function) = (Function *)(list)->data; (function)->name; (function)++)

/* Gives each function the group of the first unit that defines it. */
static bool find_groups(const cJSON *record, const cJSON *objects, GArray *functions, GError **error)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units")) {
        const char *kept = swt_recording_text(unit, "object");
        g_autoptr(GArray) defined =
            list_functions(SWT_WORDS(objects ? swt_recording_text(objects, kept) : kept), error);
        if (!defined)
            return false;
        EACH_FUNCTION(function, defined)
        if (!g_hash_table_contains(groups, function->name))
            g_hash_table_insert(groups, g_strdup(function->name), (gpointer)unit);
    }
    EACH_FUNCTION(function, functions)
    function->range.group =
        (guint64)swt_recording_number(g_hash_table_lookup(groups, function->name), "group");
    return true;
}

static double count_hits(Range range, const guint64 *samples, size_t count)
{
    size_t hits = 0;
    for (size_t index = 0; index < count; index++)
        hits += samples[index] - range.start < range.size;
    return (double)hits;
}

static void insert_by_share(cJSON *list, cJSON *item, double share)
{
    int place = 0;
    SWT_JSON_FOR_EACH(other, list)
        place += swt_recording_number(other, "share") >= share;
    cJSON_AddNumberToObject(item, "share", MIN(share, 1));
    /* Some releases of cJSON cannot insert in the middle. */
    int later = cJSON_GetArraySize(list) - place;
    cJSON_AddItemToArray(list, item);
    while (later-- > 0)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(list, place));
}

/* Where the build optimises at link time, any unit's code may lie in any function, and all are one group. */
static bool keep_hot_units(cJSON *record, const cJSON *shares, GError **error)
{
    g_autoptr(cJSON) all = cJSON_DetachItemFromObject(record, "units");
    cJSON *hot = cJSON_AddArrayToObject(record, "units");
    bool is_mingled = false;
    SWT_JSON_FOR_EACH(unit, all) {
        g_autoptr(GArray) defined = list_functions(SWT_WORDS(swt_recording_text(unit, "object")), error);
        if (!defined)
            return false;
        double share = 0;
        EACH_FUNCTION(function, defined)
        share += swt_recording_number(shares, function->name);
        bool has_lto = shares->child && swt_words_match(cJSON_GetObjectItem(unit, "options"), "^-flto");
        is_mingled |= has_lto;
        if (share >= LEAST_SHARE || has_lto)
            insert_by_share(hot, cJSON_Duplicate(unit, true), share);
    }
    int group = 1;
    for (cJSON *unit = hot->child; unit; unit = unit->next) {
        cJSON_AddNumberToObject(unit, "group", group);
        group += !is_mingled && group < SWT_MOST_GROUPS &&
                 swt_recording_number(unit, "share") >= LEAST_SHARE_ALONE;
    }
    return hot->child ||
           swt_fail(error, SWT_ERROR_INPUT,
                    "the command spends no time in code that the build compiled into %s; give it a "
                    "longer input, and call it by a relative path",
                    swt_recording_text(record, "program"));
}

bool swt_functions_keep_hot(cJSON *record, char *const *parts, const guint64 *samples, size_t count,
                            GError **error)
{
    g_autoptr(GArray) functions = list_functions((const char *const *)parts, error);
    if (!functions)
        return false;
    g_autoptr(cJSON) shares = cJSON_CreateObject();
    EACH_FUNCTION(function, functions)
    {
        double hits = count_hits(function->range, samples, count);
        if (hits > 0)
            cJSON_AddNumberToObject(shares, function->name, hits / (double)count);
    }
    if (!keep_hot_units(record, shares, error) || !find_groups(record, NULL, functions, error))
        return false;
    cJSON *hot = cJSON_AddArrayToObject(record, "functions");
    EACH_FUNCTION(function, functions)
    {
        Range range = function->range;
        double share = count_hits(range, samples, count) / (double)count;
        if (share < LEAST_SHARE)
            continue;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "name", function->name);
        cJSON_AddNumberToObject(item, "group", (double)range.group);
        cJSON_AddItemToObject(item, "features",
                              swt_function_features(parts[range.start >> SWT_PART_SHIFT], range.start,
                                                    range.size, samples, count));
        insert_by_share(hot, item, share);
    }
    return true;
}

bool swt_functions_write_table(const cJSON *record, const cJSON *objects, char *const *parts,
                               const char *folder, GError **error)
{
    g_autoptr(GArray) functions = list_functions((const char *const *)parts, error);
    if (!functions ||
        (swt_recording_group_count(record) > 1 && !find_groups(record, objects, functions, error)))
        return false;
    g_autoptr(GArray) table = g_array_new(false, false, sizeof(Range));
    EACH_FUNCTION(function, functions)
    g_array_append_val(table, function->range);
    g_autofree char *path = g_build_filename(folder, TABLE_NAME, NULL);
    return g_file_set_contents_full(path, table->data, (gssize)(table->len * sizeof(Range)),
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

bool swt_functions_print_metrics(GError **error)
{
    g_autofree char *table = NULL, *samples = NULL;
    gsize table_bytes = 0, sample_bytes = 0;
    if (!g_file_get_contents(TABLE_NAME, &table, &table_bytes, error))
        return false;
    g_file_get_contents(SWT_SAMPLES_FILE, &samples, &sample_bytes, NULL);
    unlink(SWT_SAMPLES_FILE);
    double size = 0, hits[SWT_MOST_GROUPS + 1] = {0};
    for (const Range *range = (Range *)table; range < (Range *)table + table_bytes / sizeof *range; range++) {
        size += (double)range->size;
        if (range->group > 0 && range->group <= SWT_MOST_GROUPS)
            hits[range->group] +=
                count_hits(*range, (const guint64 *)samples, sample_bytes / sizeof(guint64));
    }
    printf("{\"" SWT_SIZE_METRIC "\": %.0f", size);
    for (int group = 1; group <= SWT_MOST_GROUPS; group++)
        printf(", \"" SWT_SAMPLES_METRIC "\": %.0f", group, hits[group]);
    puts("}");
    return true;
}
