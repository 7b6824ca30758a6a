#include "tune/campaign.h"

#include "backend/workload/job.h"
#include "base/expression/suggest.h"
#include "kernels/builtin.h"

enum { MAX_BYTES = 16 << 20 };

typedef struct {
    const char *path, *folder;
    const GOptionEntry *options;
    size_t option_count;
    const char *place; /* of the object that is being read, with its full stop */
    GError **error;
} Reader;

static bool refuse(const Reader *reader, const cJSON *member, const char *cause)
{
    return swt_fail(reader->error, SWT_ERROR_INPUT, "%s: %s%s: %s", reader->path, reader->place,
                    member->string, cause);
}

/* In any case, with _ for -, and in the plural where the option may be repeated. */
static const GOptionEntry *find_option(const Reader *reader, const cJSON *member)
{
    g_autofree char *key = g_strdelimit(g_ascii_strdown(member->string, -1), "_", '-');
    g_autofree const char **names = g_new(const char *, reader->option_count + 1);
    for (size_t index = 0; index < reader->option_count; index++) {
        const GOptionEntry *option = &reader->options[index];
        g_autofree char *plural = g_strconcat(option->long_name, "s", NULL);
        if (g_str_equal(key, option->long_name) ||
            (option->arg == G_OPTION_ARG_FILENAME_ARRAY && g_str_equal(key, plural)))
            return option;
        names[index] = option->long_name;
    }
    names[reader->option_count] = *reader->place ? "problem" : "problems";
    const char *nearest = swt_nearest_name(key, names, reader->option_count + 1);
    g_autofree char *cause = nearest ? g_strdup_printf("unknown key; did you mean '%s'?", nearest)
                                     : g_strdup("unknown key; the keys are the options of 'swarmtune tune'");
    refuse(reader, member, cause);
    return NULL;
}

static char *scalar_text(const cJSON *item)
{
    guint64 whole = 0;
    if (cJSON_IsNumber(item) && swt_json_unsigned(item, &whole))
        return g_strdup_printf("%" G_GUINT64_FORMAT, whole);
    if (cJSON_IsNumber(item))
        return g_strdup_printf("%.15g", item->valuedouble);
    return cJSON_IsString(item) ? g_strstrip(g_strdup(item->valuestring)) : NULL;
}

/* A text, a number, or a list of them, which is joined. NULL for anything else. */
static char *joined_text(const cJSON *item, const char *separator)
{
    if (!separator || !cJSON_IsArray(item) || !item->child)
        return scalar_text(item);
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *part = NULL;
    cJSON_ArrayForEach(part, item) {
        g_autofree char *word = scalar_text(part);
        if (!word)
            return NULL;
        g_string_append_printf(text, "%s%s", part == item->child ? "" : separator, word);
    }
    return g_strdup(text->str);
}

static char *locate(const Reader *reader, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(reader->folder, name, NULL);
}

static bool check_file(const Reader *reader, const cJSON *member, const char *path)
{
    g_autofree char *cause = g_strconcat("there is no file ", path, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || refuse(reader, member, cause);
}

/* An input that is no file, and does not look like one, is a word for the workload. */
static char *locate_input(const Reader *reader, const cJSON *member, const char *input)
{
    g_autofree char *whole = locate(reader, input);
    g_auto(GStrv) parts = g_strsplit(input, ",", g_file_test(whole, G_FILE_TEST_EXISTS) ? 1 : -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *path = locate(reader, *part);
        if (!strpbrk(*part, "./") && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (!check_file(reader, member, path))
            return NULL;
        g_free(*part);
        *part = g_steal_pointer(&path);
    }
    return g_strjoinv(",", parts);
}

static bool add_value(const Reader *reader, const cJSON *member, const char *name, const cJSON *item,
                      GPtrArray *words)
{
    bool is_input = g_str_equal(name, "input"), is_prior = g_str_equal(name, "prior");
    g_autofree char *text = joined_text(item, g_str_equal(name, "size") ? "x" : is_input ? "," : NULL);
    if (!text)
        return refuse(reader, member, "a text or a number is expected");
    g_autofree char *value = is_input   ? locate_input(reader, member, text)
                             : is_prior ? locate(reader, text)
                                        : g_strdup(text);
    if (!value || (is_prior && !check_file(reader, member, value)))
        return false;
    bool is_setting = item != member && item->string;
    g_ptr_array_add(words, g_strconcat("--", name, "=", is_setting ? item->string : "", is_setting ? "=" : "",
                                       value, NULL));
    return true;
}

static bool add_option(const Reader *reader, const cJSON *member, const GOptionEntry *option,
                       GPtrArray *words)
{
    const char *name = option->long_name;
    if (option->arg == G_OPTION_ARG_NONE) {
        if (cJSON_IsTrue(member))
            g_ptr_array_add(words, g_strconcat("--", name, NULL));
        return cJSON_IsBool(member) || refuse(reader, member, "true or false is expected");
    }
    bool is_list = cJSON_IsArray(member) || (cJSON_IsObject(member) && g_str_equal(name, "set"));
    if (!is_list || option->arg != G_OPTION_ARG_FILENAME_ARRAY)
        return add_value(reader, member, name, member, words);
    if (g_ascii_strcasecmp(member->string, "size") == 0 && cJSON_IsNumber(member->child) &&
        member->child->next)
        return refuse(reader, member, "write one size as \"4096x4096\", or several under \"sizes\"");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, member)
        if (!add_value(reader, member, name, item, words))
            return false;
    return true;
}

static void free_words(gpointer words)
{
    if (words)
        g_ptr_array_unref(words);
}

/* The words of each option that the object gives, by the option's position; NULL for the others. Its member
 * `own` is no option. */
static GPtrArray *read_options(const Reader *reader, const cJSON *object, const cJSON *own)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(free_words);
    g_ptr_array_set_size(given, (gint)reader->option_count);
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, object) {
        if (member == own)
            continue;
        const GOptionEntry *option = find_option(reader, member);
        if (!option)
            return NULL;
        gpointer *words = &given->pdata[option - reader->options];
        if (*words) {
            refuse(reader, member, "the option is given twice");
            return NULL;
        }
        *words = g_ptr_array_new_with_free_func(g_free);
        if (!add_option(reader, member, option, *words))
            return NULL;
    }
    return g_steal_pointer(&given);
}

static GStrv read_entry(Reader reader, const cJSON *entry, guint position, const GPtrArray *common)
{
    g_autofree char *place = g_strdup_printf("problems[%u].", position);
    reader.place = place;
    const cJSON *problem = cJSON_IsObject(entry) ? cJSON_GetObjectItem(entry, "problem") : entry;
    const char *name = cJSON_GetStringValue(problem);
    if (!name || !*name) {
        g_set_error(reader.error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: problems[%u]: a problem's name is expected, alone or under the key 'problem'",
                    reader.path, position);
        return NULL;
    }
    g_autoptr(GPtrArray) own = read_options(&reader, entry, problem);
    if (!own)
        return NULL;
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_autofree char *path = locate(&reader, name);
    g_strv_builder_add(line, swt_workload_named(swt_builtin_workloads, name) ? name : path);
    for (guint option = 0; option < own->len; option++) {
        const GPtrArray *words = own->pdata[option] ?: common->pdata[option];
        for (guint index = 0; words && index < words->len; index++)
            g_strv_builder_add(line, words->pdata[index]);
    }
    return g_strv_builder_end(line);
}

GPtrArray *swt_campaign_read(const char *path, const GOptionEntry *options, GError **error)
{
    g_autoptr(cJSON) root = swt_json_read_file(path, MAX_BYTES, error);
    if (!root)
        return NULL;
    const cJSON *problems = cJSON_GetObjectItem(root, "problems"), *entry = NULL;
    if (!cJSON_IsArray(problems) || !problems->child) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: a campaign needs a list under the key 'problems'",
                    path);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    Reader reader = {path, folder, options, 0, "", error};
    while (options[reader.option_count].long_name)
        reader.option_count++;
    g_autoptr(GPtrArray) common = read_options(&reader, root, problems);
    if (!common)
        return NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    cJSON_ArrayForEach(entry, problems) {
        GStrv line = read_entry(reader, entry, lines->len, common);
        if (!line)
            return NULL;
        g_ptr_array_add(lines, line);
    }
    return g_steal_pointer(&lines);
}

static bool tune_problem(const SwtCampaign *campaign, guint position, cJSON *json, GError **error)
{
    GError *cause = NULL;
    if (campaign->tune(position, json, campaign->data, &cause))
        return true;
    if (!g_error_matches(cause, SWT_ERROR, SWT_ERROR_INTERRUPTED))
        g_prefix_error(&cause, "%s: problems[%u]: ", campaign->name, position);
    g_propagate_error(error, cause);
    return false;
}

bool swt_campaign_run(const SwtCampaign *campaign, bool only_checks, cJSON *json, GError **error)
{
    for (guint position = 0; position < campaign->count; position++)
        if (!tune_problem(campaign, position, NULL, error))
            return false;
    cJSON *problems = only_checks ? NULL : cJSON_AddArrayToObject(json, "problems");
    guint failed = 0;
    SwtErrorCode code = SWT_ERROR_NO_ANSWER;
    for (guint position = 0; problems && position < campaign->count; position++) {
        cJSON *item = swt_json_append_object(problems);
        g_autoptr(GError) cause = NULL;
        if (tune_problem(campaign, position, item, &cause))
            continue;
        if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_INPUT)) {
            code = SWT_ERROR_INPUT;
        } else if (!g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        swt_json_add_text(item, "error", cause->message);
        swt_note(campaign->notes, "%s", cause->message);
        failed++;
    }
    return !failed || swt_fail(error, code, "%u of %u problems have no answer", failed, campaign->count);
}
