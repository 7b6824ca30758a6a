#include "config.h"

#include "backend/workload/job.h"

#include "backend/workload/plan.h"
#include "base/array.h"

#include <gmodule.h>
#include <xxhash.h>

#define PACKED_TYPE "(ayayaayaayss)"
#define PACKED_FORMAT "(^ay^ay^aay^aayss)"

static void hash_text(XXH3_state_t *state, const char *text)
{
    XXH3_128bits_update(state, text ?: "", strlen(text ?: "") + 1);
}

/* Returns whether it was a file. */
static bool hash_file_or_text(XXH3_state_t *state, const char *word)
{
    g_autoptr(GMappedFile) file =
        g_file_test(word, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(word, false, NULL) : NULL;
    guint64 length = file ? g_mapped_file_get_length(file) : 0;
    XXH3_128bits_update(state, &length, sizeof length);
    if (file)
        XXH3_128bits_update(state, g_mapped_file_get_contents(file), length);
    else
        hash_text(state, word);
    return file;
}

static XXH3_state_t *start_digest(void)
{
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    return state;
}

static char *digest_so_far(const XXH3_state_t *state)
{
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", hash.high64, hash.low64);
}

static char *take_digest(XXH3_state_t *state)
{
    char *digest = digest_so_far(state);
    XXH3_freeState(state);
    return digest;
}

/* A built-in workload's host code changes with swarmtune's version. */
static char *make_problem_key(const SwtWorkloadJob *job)
{
    XXH3_state_t *state = start_digest();
    hash_text(state, job->workload->name);
    if (job->library)
        hash_file_or_text(state, job->library);
    else
        hash_text(state, PACKAGE_VERSION);
    for (const SwtWorkloadProgram *program = job->workload->programs; program->name; program++) {
        hash_text(state, program->options);
        hash_text(state, program->reads);
        for (const char *const *source = program->sources; *source; source++)
            hash_text(state, *source);
    }
    return take_digest(state);
}

/* Also gives the key of the files alone, if asked. */
static char *make_input_key(const SwtWorkloadJob *job, char **data_key)
{
    XXH3_state_t *state = start_digest();
    bool has_file = false;
    for (char **input = job->inputs; *input; input++)
        has_file |= hash_file_or_text(state, *input);
    if (data_key && has_file)
        *data_key = digest_so_far(state);
    for (char **setting = job->settings; *setting; setting++)
        hash_text(state, *setting);
    return take_digest(state);
}

static char *make_input_label(const SwtWorkloadJob *job)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (char **input = job->inputs; *input; input++) {
        g_autofree char *name = g_path_get_basename(*input);
        g_string_append_printf(label, "%s%s", label->len ? "," : "", name);
    }
    for (char **setting = job->settings; *setting; setting++)
        g_string_append_printf(label, "%s%s", label->len ? " " : "", *setting);
    return g_utf8_make_valid(label->len ? label->str : "default", -1);
}

static GStrv copy_list(const char *const *texts)
{
    return texts ? g_strdupv((char **)texts) : g_new0(char *, 1);
}

SwtWorkloadJob *swt_workload_job_new(const SwtWorkload *workload, const char *library,
                                     const char *const *inputs, const char *const *settings)
{
    SwtWorkloadJob *job = g_new(SwtWorkloadJob, 1);
    *job = (SwtWorkloadJob){.workload = workload,
                            .library = library ? g_canonicalize_filename(library, NULL) : NULL,
                            .inputs = copy_list(inputs),
                            .settings = copy_list(settings)};
    swt_sort_texts(job->settings);
    job->problem_key = make_problem_key(job);
    job->input_key = make_input_key(job, &job->data_key);
    job->input_label = make_input_label(job);
    return job;
}

void swt_workload_job_identify(SwtWorkloadJob *job, const GArray *features)
{
    for (guint index = 0; index < features->len; index++) {
        const char *name = g_array_index(features, SwtInputFeature, index).name;
        if (*name != SWT_IDENTITY_MARK)
            continue;
        XXH3_state_t *state = start_digest();
        hash_text(state, job->data_key);
        hash_text(state, name);
        g_free(job->identity_key);
        job->identity_key = take_digest(state);
    }
}

void swt_workload_job_free(SwtWorkloadJob *job)
{
    g_free(job->library);
    g_strfreev(job->inputs);
    g_strfreev(job->settings);
    g_free(job->problem_key);
    g_free(job->input_key);
    g_free(job->input_label);
    g_free(job->data_key);
    g_free(job->identity_key);
    g_free(job);
}

const SwtWorkload *swt_workload_open(const char *library, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(library, NULL);
    GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
    const SwtWorkload *workload = NULL;
    if (!module || !g_module_symbol(module, "swt_workload", (gpointer *)&workload))
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: not a workload: %s", library, g_module_error());
    else if (workload->version != SWT_WORKLOAD_VERSION)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: swt_workload.version is %u, and this swarmtune takes %d", library, workload->version,
                    SWT_WORKLOAD_VERSION);
    else if (!workload->name || !workload->parameters || !workload->parameters->name || !workload->programs ||
             !workload->load || !workload->upload || !workload->reset || !workload->run ||
             !workload->verify || !workload->unload)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s: swt_workload needs a name, a parameter, programs and all six functions", library);
    else
        return workload;
    return NULL;
}

const SwtWorkload *swt_workload_named(const SwtWorkload *const *workloads, const char *name)
{
    while (*workloads && !g_str_equal((*workloads)->name, name))
        workloads++;
    return *workloads;
}

GBytes *swt_workload_job_pack(const SwtWorkloadJob *job)
{
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new(PACKED_FORMAT, job->workload->name, job->library ?: "", job->inputs,
                                         job->settings, job->problem_key, job->input_key));
    return g_variant_get_data_as_bytes(packed);
}

GStrv swt_workload_job_files(const SwtWorkloadJob *job)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (job->library)
        g_strv_builder_add(files, job->library);
    for (char **input = job->inputs; *input; input++)
        if (g_file_test(*input, G_FILE_TEST_IS_REGULAR))
            g_strv_builder_add(files, *input);
    return g_strv_builder_end(files);
}

static void move_to_copy(char **path, GHashTable *copies)
{
    const char *copy = copies ? g_hash_table_lookup(copies, *path) : NULL;
    if (!copy)
        return;
    g_free(*path);
    *path = g_strdup(copy);
}

SwtWorkloadJob *swt_workload_job_unpack(GBytes *packed, const SwtWorkload *const *builtin, GHashTable *copies,
                                        GError **error)
{
    g_autoptr(GVariant) variant =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), packed, false));
    g_autoptr(SwtWorkloadJob) job = g_new0(SwtWorkloadJob, 1);
    g_autofree char *name = NULL;
    g_variant_get(variant, PACKED_FORMAT, &name, &job->library, &job->inputs, &job->settings,
                  &job->problem_key, &job->input_key);
    move_to_copy(&job->library, copies);
    for (char **input = job->inputs; *input; input++)
        move_to_copy(input, copies);
    if (!*job->library)
        g_clear_pointer(&job->library, g_free);
    job->workload = job->library ? swt_workload_open(job->library, error) : swt_workload_named(builtin, name);
    return job->workload ? g_steal_pointer(&job) : NULL;
}

bool swt_workload_job_check(const SwtWorkloadJob *job, GError **error)
{
    g_autofree char *problem_key = make_problem_key(job), *input_key = make_input_key(job, NULL);
    return (g_str_equal(problem_key, job->problem_key) && g_str_equal(input_key, job->input_key)) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s: the workload or its input changed during the run",
                    job->workload->name);
}
