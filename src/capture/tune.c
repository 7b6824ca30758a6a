#include "capture/tune.h"

#include "capture/budget.h"
#include "problem/space/config.h"
#include "tune/tasks.h"

#include <math.h>

enum { KERNEL_BUDGET = 30, LEAST_BUDGET = 8, LEAST_SECONDS = 3 };

typedef struct {
    const SwtFolder *folder;
    const SwtCapturedTuning *tuning;
    SwtClaim *claims; /* one an entry */
    guint position;
    gint64 start_us;
    double budget_left; /* of the folder, or of the present kernel; NAN without a limit */
    double measured, reused, saved_share;
    unsigned tuned, answered;
    bool has_row; /* the present entry's is begun */
} Walk;

static const SwtIndexEntry *entry_at(const Walk *walk, guint position)
{
    return &g_array_index(walk->folder->entries, SwtIndexEntry, position);
}

static bool is_limited(const Walk *walk)
{
    return isfinite(walk->tuning->search.budget) || isfinite(walk->tuning->search.seconds);
}

static double seconds_left(const Walk *walk)
{
    return walk->tuning->search.seconds - 1e-6 * (double)(g_get_monotonic_time() - walk->start_us);
}

static bool note_capacity(G_GNUC_UNUSED SwtSession *session, const SwtFolderItem *item,
                          G_GNUC_UNUSED cJSON *json, void *claim, G_GNUC_UNUSED GError **error)
{
    ((SwtClaim *)claim)->capacity = item->freedom.choices > 1 ? item->freedom.choices : 0;
    return true;
}

/* A budget for the whole folder must not go to launches that leave no choice, so it looks at each first. */
static bool find_claims(Walk *walk, GError **error)
{
    for (guint position = 0; position < walk->folder->entries->len; position++) {
        const SwtIndexEntry *entry = entry_at(walk, position);
        SwtClaim *claim = &walk->claims[position];
        *claim = (SwtClaim){entry->share, entry->kernel_share < walk->folder->least_share ? 0 : INFINITY};
        g_autoptr(cJSON) unused = cJSON_CreateObject();
        if (claim->capacity > 0 && isfinite(walk->tuning->search.budget) &&
            !swt_folder_visit(walk->folder, entry, note_capacity, claim, unused, error))
            return false;
    }
    return true;
}

/* The entries from the present one on that draw on the same budget. */
static guint count_sharers(const Walk *walk)
{
    guint end = walk->position;
    while (
        end < walk->folder->entries->len &&
        (is_limited(walk) || entry_at(walk, end)->kernel_rank == entry_at(walk, walk->position)->kernel_rank))
        end++;
    return end - walk->position;
}

static SwtTuneOptions allot(const Walk *walk, double choices)
{
    SwtTuneOptions options = walk->tuning->search;
    guint count = count_sharers(walk);
    g_autofree SwtClaim *claims = g_memdup2(walk->claims + walk->position, count * sizeof(SwtClaim));
    claims->capacity = choices;
    options.budget = isnan(walk->budget_left)
                         ? choices
                         : round(swt_budget_for_first(claims, count, walk->budget_left, LEAST_BUDGET));
    for (guint index = 0; index < count; index++)
        claims[index].capacity = claims[index].capacity > 0 ? INFINITY : 0;
    if (isfinite(options.seconds))
        options.seconds = swt_budget_for_first(claims, count, fmax(seconds_left(walk), 1e-3), LEAST_SECONDS);
    return options;
}

static void begin_row(Walk *walk, const char *size)
{
    const SwtIndexEntry *entry = entry_at(walk, walk->position);
    swt_text_table_cell(walk->folder->table, "%s", entry->kernel);
    swt_text_table_cell(walk->folder->table, "%s", size);
    swt_text_table_cell(walk->folder->table, "%.1f", 100 * entry->share);
    walk->has_row = true;
}

static void end_row(Walk *walk, const char *remark, const char *detail)
{
    if (!walk->has_row)
        begin_row(walk, "");
    for (int column = 0; column < 4; column++)
        swt_text_table_cell(walk->folder->table, "%s", "");
    swt_text_table_cell(walk->folder->table, "%s%s", remark, detail);
    swt_text_table_end_row(walk->folder->table);
}

static void add_answer(Walk *walk, const SwtSession *session)
{
    double own_ms = session->default_entry->trial.metrics[SWT_METRIC_TIME];
    double best_ms = session->best->trial.metrics[SWT_METRIC_TIME];
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    bool gains = session->best != session->default_entry,
         is_faster = swt_time_gains(((SwtEntry *)ranking->pdata[0])->trial.metrics[SWT_METRIC_TIME], own_ms);
    g_autofree char *config = swt_config_text(session->problem->space, session->best->config);
    swt_text_table_cell(walk->folder->table, "%zu", session->measured + session->reused);
    swt_text_table_cell(walk->folder->table, "%s", swt_time_text(own_ms).text);
    swt_text_table_cell(walk->folder->table, "%s", swt_time_text(best_ms).text);
    swt_text_table_cell(walk->folder->table, "%.2f", own_ms / best_ms);
    swt_text_table_cell(walk->folder->table, "%s",
                        gains       ? config
                        : is_faster ? "the application's own: the gain may be noise"
                                    : "the application's own");
    swt_text_table_end_row(walk->folder->table);
    walk->saved_share += entry_at(walk, walk->position)->share * (1 - best_ms / own_ms);
    walk->answered++;
}

static bool tune_item(SwtSession *session, const SwtFolderItem *item, cJSON *json, void *data, GError **error)
{
    Walk *walk = data;
    begin_row(walk, session->problem->input_label);
    if (item->freedom.choices <= 1) {
        const char *remedy = item->freedom.remedy;
        g_autofree char *why =
            g_strconcat(item->freedom.reason ?: "has one work-group", remedy ? "; try " : NULL, remedy, NULL);
        end_row(walk, "nothing to choose: it ", why);
        return true;
    }
    SwtTuneOptions options = allot(walk, item->freedom.choices);
    bool finished = swt_tune_task(session, json, &options, error);
    walk->tuned++;
    walk->measured += (double)session->measured;
    walk->reused += (double)session->reused;
    walk->budget_left -= (double)(session->measured + session->reused);
    const SwtEntry *own = session->default_entry;
    if (own && own->is_done && own->trial.status != SWT_STATUS_OK)
        end_row(walk, "left alone, as its own settings fail here: ", own->trial.reason);
    else if (finished && own && own->is_done)
        add_answer(walk, session);
    else
        end_row(walk, "no answer", "");
    return finished;
}

/* Moves on to the entry, and renews the budget where a kernel with one of its own begins. */
static const char *enter(const SwtIndexEntry *entry, void *data)
{
    Walk *walk = data;
    const SwtCapturedTuning *tuning = walk->tuning;
    bool tries_all = g_strcmp0(tuning->search.strategy, "exhaustive") == 0;
    walk->position = entry - entry_at(walk, 0);
    walk->has_row = false;
    if (!is_limited(walk) && (walk->position == 0 || entry[-1].kernel_rank != entry->kernel_rank))
        walk->budget_left =
            isfinite(tuning->kernel_budget) || tries_all ? tuning->kernel_budget : KERNEL_BUDGET;
    if (walk->claims[walk->position].capacity == 0 || !(walk->budget_left < 2 || seconds_left(walk) <= 0))
        return NULL;
    const char *reason = "the budget is spent";
    end_row(walk, "skipped: ", reason);
    return reason;
}

bool swt_folder_tune(const SwtFolder *folder, const SwtCapturedTuning *tuning, GError **error)
{
    g_autofree SwtClaim *claims = g_new0(SwtClaim, folder->entries->len + 1);
    swt_text_table_row(folder->table, "kernel", "size", "share %", "tried", "own ms", "best ms", "speed-up",
                       "settings", NULL);
    Walk walk = {folder, tuning, claims, .start_us = g_get_monotonic_time(),
                 .budget_left = tuning->search.budget};
    bool finished = find_claims(&walk, error) && swt_folder_walk(folder, enter, tune_item, &walk, error);
    swt_json_add_number(folder->json, "measured", walk.measured);
    swt_json_add_number(folder->json, "reused", walk.reused);
    swt_json_add_number(folder->json, "speedup", 1 / (1 - walk.saved_share));
    return finished && (walk.answered || !walk.tuned ||
                        swt_fail(error, SWT_ERROR_NO_ANSWER,
                                 "none of the %u launches that were tried has an answer", walk.tuned));
}

bool swt_narrow_and_tune_task(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const SwtCapturedTuning *tuning = data;
    SwtFreedom freedom = {0};
    if (session->problem->captured.program && !swt_captured_narrow(session, tuning->shapes, &freedom, error))
        return false;
    if (freedom.remedy)
        swt_note(session->observer->notes, "the work-group stays as it is, since the kernel %s; try %s",
                 freedom.reason, freedom.remedy);
    return swt_tune_task(session, json, &tuning->search, error);
}
