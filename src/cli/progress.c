#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_INTERVAL_SECONDS 0.1
#define LOG_INTERVAL_SECONDS 10.0
#define CLEAR_LINE "\r\033[K"

typedef struct {
    char text[160];
    double shown_s;       /* when the last line was shown */
    double first_trial_s; /* when the first trial was seen, which is where the pace is counted from */
    size_t first_trials;
} Progress;

static GArray *all; /* by the sessions' places */

static Progress *progress_of(const SwtSession *session)
{
    all = all ?: g_array_new(false, true, sizeof(Progress));
    g_array_set_size(all, MAX(all->len, session->place + 1));
    return &g_array_index(all, Progress, session->place);
}

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void append_time_left(GString *line, const SwtSession *session, const Progress *progress, double now_s)
{
    double left_s = session->time_limit_s - now_s;
    if (session->measured > progress->first_trials) {
        double seconds_a_trial =
            (now_s - progress->first_trial_s) / (double)(session->measured - progress->first_trials);
        left_s = MIN(left_s, seconds_a_trial *
                                 (session->expected_trials - (double)(session->measured + session->reused)));
    }
    if (!isfinite(left_s))
        return;
    long seconds = lround(ceil(CLAMP(left_s, 0, 1e9)));
    g_string_append_printf(line, ", %s%ld:%02ld left", session->stops_by_itself ? "at most " : "",
                           seconds / 60, seconds % 60);
}

static void draw(void)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const Progress *each = (Progress *)all->data; each < (Progress *)all->data + all->len; each++)
        if (*each->text)
            g_string_append_printf(whole, "%s%s", whole->len ? " | " : "", each->text);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    dprintf(STDERR_FILENO, CLEAR_LINE);
    fprintf(stderr, "%.*s", window.ws_col ? window.ws_col - 1 : (int)whole->len, whole->str);
}

void swt_progress_show(const SwtSession *session)
{
    Progress *progress = progress_of(session);
    double now_s = swt_session_elapsed_s(session);
    if (progress->first_trials == 0) {
        progress->first_trials = session->measured;
        progress->first_trial_s = now_s;
    }
    if (now_s - progress->shown_s < (on_terminal() ? TERMINAL_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS))
        return;
    progress->shown_s = now_s;

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%zu", session->measured + session->reused);
    if (isfinite(session->expected_trials) && !session->stops_by_itself)
        g_string_append_printf(line, " of %.0f", session->expected_trials);
    g_string_append(line, " tried");
    if (session->failed)
        g_string_append_printf(line, ", %zu failed", session->failed);
    if (session->best)
        g_string_append_printf(line, ", best %.4g ms", session->best->trial.metrics[SWT_METRIC_TIME]);
    if (session->is_remeasuring)
        g_string_append(line, ", re-measuring");
    else
        append_time_left(line, session, progress, now_s);

    g_strlcpy(progress->text, line->str, sizeof progress->text);
    if (on_terminal())
        draw();
    else if (session->shared_best)
        fprintf(stderr, "%s: %s\n", session->device.name, line->str);
    else
        fprintf(stderr, "%s\n", line->str);
}

void swt_progress_forget(const SwtSession *session)
{
    *progress_of(session) = (Progress){0};
    swt_progress_end();
}

void swt_progress_end(void)
{
    if (on_terminal())
        dprintf(STDERR_FILENO, CLEAR_LINE);
}
