#include "tune/sweep.h"

#include "measure/spare_workers.h"
#include "predict/description.h"
#include "tune/result.h"

enum { PLACES = 256 };

#define LEAST_DOUBT 0.02 /* so that wide gaps are filled even where all agrees */

typedef struct {
    const SwtSweep *sweep;
    GHashTable *tried; /* sizes, as texts */
    char *size;        /* NULL when none is left */
    double confidence; /* of the prediction for it */
} Choice;

/* Sizes between the ends grow geometrically. They are multiples of the step, or of the power of two that both
 * ends share. */
static char *size_at(const SwtSweep *sweep, guint place, double *extents)
{
    GString *text = g_string_new(NULL);
    for (guint axis = 0; axis < sweep->axes; axis++) {
        guint64 bits = sweep->from[axis] | sweep->to[axis];
        double from = (double)sweep->from[axis], to = (double)sweep->to[axis],
               step = (double)(sweep->step ?: bits & -bits);
        double between = CLAMP(round(from * pow(to / from, (double)place / PLACES) / step) * step,
                               MIN(from, to), MAX(from, to));
        extents[axis] = place == 0 ? from : place == PLACES ? to : between;
        g_string_append_printf(text, "%s%.0f", axis ? "x" : "", extents[axis]);
    }
    return g_string_free(text, false);
}

static bool choose_size(SwtSession *session, G_GNUC_UNUSED cJSON *json, const void *data, GError **error)
{
    Choice *choice = (Choice *)data;
    const SwtSweep *sweep = choice->sweep;
    SwtModelKey key = swt_database_model_key(session->database, &session->subject);
    g_autoptr(SwtModel) model = NULL;
    if (!swt_model_obtain(session->database, &key, &model, error))
        return false;
    g_autofree double *features = g_new(double, sweep->axes + (model ? model->feature_count : 0));
    g_autoptr(cJSON) described = swt_describe_features(session->problem, NULL);
    if (model)
        swt_recipe_features(&model->recipe, described, features);
    double most_doubt = -1;
    for (guint place = 0; place <= PLACES; place++) {
        g_autofree char *size = size_at(sweep, place, features);
        if (g_hash_table_contains(choice->tried, size) || (model && swt_model_input(model, features)))
            continue;
        SwtRanking ranking;
        bool is_ranked =
            model && swt_predictor_rank(model->predictor, features, &ranking) && ranking.count > 0;
        double confidence = is_ranked ? ranking.guesses[0].confidence : 0;
        double doubt = place % PLACES == 0
                           ? INFINITY
                           : (1 + LEAST_DOUBT - confidence) * (is_ranked ? ranking.distance : 1);
        if (doubt <= most_doubt)
            continue;
        most_doubt = doubt;
        choice->confidence = confidence;
        g_free(choice->size);
        choice->size = g_steal_pointer(&size);
    }
    return true;
}

static bool tune_size(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Choice *choice = data;
    session->is_in_series = true;
    if (!swt_tune(session, &choice->sweep->tuning, error))
        return false;
    if (!session->best)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no configuration works at %s",
                        session->problem->path, choice->size);
    if (json) {
        swt_json_add_share(json, "confidence_before", choice->confidence);
        cJSON_AddItemToObject(json, "best", swt_entry_json(session, session->best));
    }
    swt_session_tell(session, SWT_EVENT_RESULT);
    return true;
}

static bool run_at(SwtRunSetup setup, const char *size, SwtSessionTask task, Choice *choice, cJSON *json,
                   GError **error)
{
    setup.sizes = (const char *[]){size, NULL};
    setup.only_reads = task == choose_size;
    return swt_sessions_run(&setup, task, choice, json, error);
}

bool swt_sweep_run(const SwtRunSetup *setup, const SwtSweep *sweep, cJSON *json, GError **error)
{
    g_auto(SwtSpares) spares = {0};
    if (!swt_spares_open(&spares, error))
        return false;
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *first = size_at(sweep, 0, (double[G_N_ELEMENTS(sweep->from)]){0});
    cJSON *runs = json ? cJSON_AddArrayToObject(json, "runs") : NULL;
    guint64 unanswered = 0, done = 0;
    for (; done < sweep->count; done++) {
        Choice choice = {sweep, .tried = tried};
        bool is_chosen = run_at(*setup, first, choose_size, &choice, NULL, error);
        if (choice.size)
            g_hash_table_add(tried, choice.size);
        if (!is_chosen)
            return false;
        if (!choice.size)
            break;
        cJSON *item = runs ? swt_json_append_object(runs) : NULL;
        if (item)
            swt_json_add_text(item, "input", choice.size);
        GError *cause = NULL;
        unanswered += !run_at(*setup, choice.size, tune_size, &choice, item, &cause);
        if (cause && !swt_sessions_forgive(setup->observer.notes, &cause)) {
            g_propagate_error(error, cause);
            return false;
        }
    }
    if (done < sweep->count)
        swt_note(setup->observer.notes, "every size of the range is tuned; --step gives finer ones");
    return unanswered == 0 || unanswered < done ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "no size has an answer");
}
