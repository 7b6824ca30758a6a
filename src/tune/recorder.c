#include "tune/recorder.h"

struct SwtRecorder {
    SwtDatabase *database;
    gint64 run;
    GThread *thread;
    GMutex mutex; /* guards the rest */
    GCond changed;
    GArray *steps;
    bool is_finishing;
    GError *error;
};

static void clear_step(gpointer data)
{
    SwtRunStep *step = data;
    g_free((char *)step->config);
    g_free((char *)step->extra);
    if (step->trial)
        swt_trial_clear((SwtTrial *)step->trial);
    g_free((SwtTrial *)step->trial);
}

static GArray *new_steps(void)
{
    GArray *steps = g_array_new(false, false, sizeof(SwtRunStep));
    g_array_set_clear_func(steps, clear_step);
    return steps;
}

static gpointer commit_steps(gpointer data)
{
    SwtRecorder *recorder = data;
    g_mutex_lock(&recorder->mutex);
    while (!recorder->error && (recorder->steps->len > 0 || !recorder->is_finishing)) {
        if (recorder->steps->len == 0) {
            g_cond_wait(&recorder->changed, &recorder->mutex);
            continue;
        }
        g_autoptr(GArray) steps = recorder->steps;
        recorder->steps = new_steps();
        g_mutex_unlock(&recorder->mutex);
        GError *error = NULL;
        swt_database_add_steps(recorder->database, recorder->run, (SwtRunStep *)steps->data, steps->len,
                               &error);
        g_mutex_lock(&recorder->mutex);
        recorder->error = error;
    }
    g_mutex_unlock(&recorder->mutex);
    return NULL;
}

SwtRecorder *swt_recorder_new(SwtDatabase *database, gint64 run)
{
    SwtRecorder *recorder = g_new(SwtRecorder, 1);
    *recorder = (SwtRecorder){.database = database, .run = run, .steps = new_steps()};
    g_mutex_init(&recorder->mutex);
    g_cond_init(&recorder->changed);
    recorder->thread = g_thread_new("recorder", commit_steps, recorder);
    return recorder;
}

bool swt_recorder_add(SwtRecorder *recorder, const SwtRunStep *step, GError **error)
{
    SwtRunStep copy = *step;
    copy.config = g_strdup(step->config);
    copy.extra = g_strdup(step->extra);
    if (step->trial) {
        SwtTrial trial = swt_trial_copy(step->trial);
        copy.trial = g_memdup2(&trial, sizeof trial);
    }
    g_mutex_lock(&recorder->mutex);
    g_array_append_val(recorder->steps, copy);
    bool is_sound = !recorder->error;
    if (!is_sound)
        g_propagate_error(error, g_error_copy(recorder->error));
    g_cond_signal(&recorder->changed);
    g_mutex_unlock(&recorder->mutex);
    return is_sound;
}

bool swt_recorder_finish(SwtRecorder *recorder, GError **error)
{
    g_mutex_lock(&recorder->mutex);
    recorder->is_finishing = true;
    g_cond_signal(&recorder->changed);
    g_mutex_unlock(&recorder->mutex);
    g_thread_join(recorder->thread);

    bool is_sound = !recorder->error;
    if (!is_sound)
        g_propagate_error(error, recorder->error);
    g_array_unref(recorder->steps);
    g_cond_clear(&recorder->changed);
    g_mutex_clear(&recorder->mutex);
    g_free(recorder);
    return is_sound;
}
