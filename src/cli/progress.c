#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_INTERVAL_SECONDS 0.1
#define LOG_INTERVAL_SECONDS 10.0
#define CLEAR_LINE "\r\033[K"

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void append_time_left(GString *line, const SwtSession *session, const SwtProgress *progress,
                             double now_s)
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

static void draw(const SwtProgress *progress, const char *text)
{
    GPtrArray *lines = progress->lines;
    g_autoptr(GString) whole = g_string_new(lines ? NULL : text);
    if (lines) {
        g_free(lines->pdata[progress->line]);
        lines->pdata[progress->line] = g_strdup(text);
    }
    for (guint index = 0; lines && index < lines->len; index++)
        if (lines->pdata[index])
            g_string_append_printf(whole, "%s%s", whole->len ? " | " : "", (char *)lines->pdata[index]);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    dprintf(STDERR_FILENO, CLEAR_LINE);
    fprintf(stderr, "%.*s", window.ws_col ? window.ws_col - 1 : (int)whole->len, whole->str);
}

void swt_progress_show(const SwtSession *session, void *data)
{
    SwtProgress *progress = data;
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

    flockfile(stdout);
    if (on_terminal())
        draw(progress, line->str);
    else
        fprintf(stderr, "%s%s%s\n", progress->lines ? session->device.name : "", progress->lines ? ": " : "",
                line->str);
    funlockfile(stdout);
}

void swt_progress_clear(SwtProgress *progress)
{
    flockfile(stdout);
    if (progress->lines)
        g_clear_pointer(&progress->lines->pdata[progress->line], g_free);
    funlockfile(stdout);
}

void swt_progress_end(void)
{
    if (on_terminal())
        dprintf(STDERR_FILENO, CLEAR_LINE);
}
