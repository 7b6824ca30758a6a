#include "capture/prove.h"

#include "base/samples.h"
#include "capture/folder.h"
#include "capture/index.h"
#include "capture/orders.h"
#include "db/proofs.h"
#include "db/query.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* What runs are compared by: the exit status, the standard output, and then each named file. */
enum { STATUS, OUTPUT, FIRST_FILE };

typedef enum { SAME, DIFFERS, VARIES } Likeness;
typedef enum { KEPT, NO_GAIN, OTHER_RESULTS } Verdict;

static const char *const LIKENESSES[] = {"the same", "differs",
                                         "varies without tuning, so cannot be compared"};
static const char *const VERDICTS[] = {"kept", "dropped: the run is no faster",
                                       "dropped: the results differ"};

typedef struct {
    const SwtProveRequest *request;
    SwtApplicationCommand command;
    GPtrArray *plan; /* SwtPlannedKernel */
    GArray *changed; /* guint: the places in the plan of the kernels whose launches are changed */
    GStrv expected;  /* the digests of the first run alone */
    Likeness *likenesses;
    guint result_count;
} Prover;

typedef struct {
    Verdict verdict;
    double alone_ms, tuned_ms;
    SwtSpread speedup;
} Comparison;

static char *digest_of(GMappedFile *file)
{
    if (!file)
        return g_strdup("");
    char hash[SWT_HASH_SIZE];
    swt_hash(g_mapped_file_get_contents(file) ?: "", g_mapped_file_get_length(file), hash);
    g_mapped_file_unref(file);
    return g_strdup(hash);
}

static GStrv read_results(const Prover *prover, int status)
{
    GStrv digests = g_new0(char *, prover->result_count + 1);
    digests[STATUS] = g_strdup_printf("%d", status);
    digests[OUTPUT] = digest_of(g_mapped_file_new_from_fd(prover->command.output, false, NULL));
    for (guint index = FIRST_FILE; index < prover->result_count; index++)
        digests[index] =
            digest_of(g_mapped_file_new(prover->request->files[index - FIRST_FILE], false, NULL));
    return digests;
}

static bool was_changed(SwtOrders *orders, const SwtOrderedKernel *kernel)
{
    for (unsigned index = 0; index < kernel->launch_count; index++) {
        const SwtOrderedLaunch *launch = swt_ordered_launches(orders) + kernel->first_launch + index;
        const SwtOrderedSetting *settings = swt_ordered_settings(orders) + launch->first_setting;
        for (unsigned place = 0; place < launch->setting_count; place++)
            if (settings[place].known_launches + settings[place].new_launches > 0)
                return true;
    }
    return false;
}

static bool has_place(const GArray *places, guint place)
{
    for (guint index = 0; index < places->len; index++)
        if (g_array_index(places, guint, index) == place)
            return true;
    return false;
}

static bool check_alone(const Prover *prover, int status, GStrv results, GError **error)
{
    if (status != 0)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "'%s' ends with status %d when it runs alone and without input",
                        prover->command.words[0], swt_shell_status(status));
    for (guint index = FIRST_FILE; index < prover->result_count; index++)
        if (!*results[index])
            return swt_fail(error, SWT_ERROR_INPUT, "--file %s: the application left no such file to read",
                            prover->request->files[index - FIRST_FILE]);
    return true;
}

/* Runs with the plan's kernels that are not dropped, or alone. Returns the digests of its results. */
static GStrv run_once(Prover *prover, bool is_alone, double *time_ms, GError **error)
{
    g_auto(SwtApplication) run = {0};
    g_autoptr(GBytes) packed = swt_orders_pack(prover->plan, 0);
    SwtOrders *orders = swt_application_open(&run, error) ? swt_orders_share(&run, packed, error) : NULL;
    if (!orders)
        return NULL;
    swt_apply_set_mode(&prover->request->apply, orders);
    prover->command.is_alone = is_alone;
    gint64 start_us = g_get_monotonic_time();
    if (!swt_application_start(&run, &prover->command, error))
        return NULL;
    swt_application_finish(&run);
    *time_ms = 1e-3 * (double)(g_get_monotonic_time() - start_us);
    int signal_number = WIFSIGNALED(run.status) ? WTERMSIG(run.status) : 0;
    if (signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_NO_ANSWER,
                    "the application was stopped, so nothing is stored");
        return NULL;
    }
    for (guint place = 0; place < orders->kernel_count; place++)
        if (was_changed(orders, &orders->kernels[place]) && !has_place(prover->changed, place))
            g_array_append_val(prover->changed, place);
    g_auto(GStrv) results = read_results(prover, run.status);
    return !is_alone || check_alone(prover, run.status, results, error) ? g_steal_pointer(&results) : NULL;
}

/* Round 0 fills the driver's cache, and is not timed. Each ends alone, which leaves the right files behind.
 */
static bool compare(Prover *prover, Comparison *comparison, GError **error)
{
    unsigned rounds = prover->request->rounds;
    g_autofree double *alone_ms = g_new(double, rounds + 1), *tuned_ms = g_new(double, rounds + 1),
                      *ratios = g_new(double, rounds + 1);
    g_autofree bool *differs = g_new0(bool, prover->result_count);
    for (unsigned round = 0; round <= rounds; round++) {
        g_auto(GStrv) tuned = run_once(prover, false, &tuned_ms[round], error);
        g_auto(GStrv) alone = tuned ? run_once(prover, true, &alone_ms[round], error) : NULL;
        if (!alone)
            return false;
        ratios[round] = alone_ms[round] / tuned_ms[round];
        for (guint index = 0; index < prover->result_count; index++) {
            differs[index] |= !g_str_equal(tuned[index], prover->expected[index]);
            if (!g_str_equal(alone[index], prover->expected[index]))
                prover->likenesses[index] = VARIES;
        }
    }
    *comparison =
        (Comparison){KEPT, swt_samples_spread(alone_ms + 1, rounds).median,
                     swt_samples_spread(tuned_ms + 1, rounds).median, swt_samples_spread(ratios + 1, rounds)};
    comparison->verdict = comparison->speedup.median > 1 ? KEPT : NO_GAIN;
    for (guint index = 0; index < prover->result_count; index++)
        if (differs[index] && prover->likenesses[index] != VARIES) {
            prover->likenesses[index] = DIFFERS;
            comparison->verdict = OTHER_RESULTS;
        }
    return true;
}

static SwtPlannedKernel *changed_kernel(const Prover *prover, guint index)
{
    return prover->plan->pdata[g_array_index(prover->changed, guint, index)];
}

/* Where several kernels fail together, each is tried by itself, and then those that pass together again. */
static bool judge(Prover *prover, Comparison *whole, Verdict *verdicts, guint count, GError **error)
{
    guint kept = 0;
    for (guint index = 0; index < count; index++) {
        Comparison single = *whole;
        if (whole->verdict != KEPT && count > 1) {
            for (guint other = 0; other < count; other++)
                changed_kernel(prover, other)->is_dropped = other != index;
            if (!compare(prover, &single, error))
                return false;
        }
        verdicts[index] = single.verdict;
        kept += single.verdict == KEPT;
    }
    for (guint index = 0; index < count; index++)
        changed_kernel(prover, index)->is_dropped = verdicts[index] != KEPT;
    if (whole->verdict != KEPT && kept > 0 && !compare(prover, whole, error))
        return false;
    for (guint index = 0; index < count; index++)
        verdicts[index] = verdicts[index] == KEPT ? whole->verdict : verdicts[index];
    return true;
}

/* By a capture that keeps no launch. It is also the run that fills the application's caches. */
static bool time_kernels(const Prover *prover, double *time_ms, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("swarmtune-XXXXXX", error);
    if (!folder)
        return false;
    g_autoptr(cJSON) ranking = cJSON_CreateObject();
    SwtCaptureRequest request = {.command = prover->command, .folder = folder};
    bool is_timed = swt_capture(&request, &(int){0}, ranking, error);
    *time_ms = swt_row_number(ranking, "kernel_time_ms");
    g_autofree char *index = g_build_filename(folder, SWT_INDEX_FILE, NULL);
    g_unlink(index);
    g_rmdir(folder);
    return is_timed;
}

static void add_verdict(cJSON *list, const char *key, const char *name, const char *verdict)
{
    cJSON *row = swt_json_append_object(list);
    swt_json_add_text(row, key, name);
    swt_json_add_text(row, "verdict", verdict);
}

static void add_figures(const Prover *prover, const Comparison *whole, double kernel_ms, cJSON *json)
{
    swt_json_add_number(json, "alone_ms", whole->alone_ms);
    swt_json_add_number(json, "kernel_share", fmin(kernel_ms / whole->alone_ms, 1));
    if (prover->changed->len > 0) {
        swt_json_add_number(json, "tuned_ms", whole->tuned_ms);
        swt_json_add_number(json, "speedup", whole->speedup.median);
        swt_json_add_number(json, "speedup_low", whole->speedup.low);
        swt_json_add_number(json, "speedup_high", whole->speedup.high);
    }
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    for (guint index = 0; index < prover->result_count; index++)
        add_verdict(results, "name",
                    index == STATUS   ? "exit status"
                    : index == OUTPUT ? "standard output"
                                      : prover->request->files[index - FIRST_FILE],
                    LIKENESSES[prover->likenesses[index]]);
}

static bool prove(Prover *prover, SwtDatabase *database, cJSON *json, GError **error)
{
    double kernel_ms = 0;
    Comparison whole;
    if (!time_kernels(prover, &kernel_ms, error) ||
        !(prover->expected = run_once(prover, true, &(double){0}, error)) || !compare(prover, &whole, error))
        return false;
    guint count = prover->changed->len;
    g_autofree Verdict *verdicts = g_new(Verdict, count);
    if (!judge(prover, &whole, verdicts, count, error))
        return false;
    add_figures(prover, &whole, kernel_ms, json);
    cJSON *kernels = cJSON_AddArrayToObject(json, "kernels");
    for (guint index = 0; index < count; index++) {
        const SwtPlannedKernel *kernel = changed_kernel(prover, index);
        SwtKernelInMode key = swt_planned_key(kernel, prover->request->apply.mode);
        if (!swt_database_put_dropped(database, &key, verdicts[index] != KEPT, error))
            return false;
        add_verdict(kernels, "kernel", kernel->kernel, VERDICTS[verdicts[index]]);
    }
    return true;
}

bool swt_prove(const SwtProveRequest *request, cJSON *json, GError **error)
{
    g_autoptr(SwtDatabase) database =
        swt_database_open(request->apply.database_path, SWT_DATABASE_WRITE, error);
    g_autoptr(GPtrArray) plan =
        database ? swt_application_plan(database, request->apply.mode, &(unsigned){0}, error) : NULL;
    if (!plan)
        return false;
    for (guint index = 0; index < plan->len; index++)
        ((SwtPlannedKernel *)plan->pdata[index])->is_dropped = false;
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(guint));
    guint result_count = FIRST_FILE + (request->files ? g_strv_length((GStrv)request->files) : 0);
    g_autofree Likeness *likenesses = g_new0(Likeness, result_count);
    Prover prover = {request, request->apply.command, plan, changed, NULL, likenesses, result_count};
    prover.command.output = memfd_create("output", MFD_CLOEXEC);
    if (prover.command.output < 0)
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot keep the application's output: %s",
                        g_strerror(errno));
    bool is_done = prove(&prover, database, json, error);
    close(prover.command.output);
    g_strfreev(prover.expected);
    return is_done;
}
