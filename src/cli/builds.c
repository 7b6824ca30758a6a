#include "cli/builds.h"

#include "capture/compiler/preload.h"
#include "capture/compiler/record.h"
#include "capture/compiler/tuning.h"
#include "db/query.h"
#include "results/listing.h"

#include <unistd.h>

bool swt_builds_capture(SwtInvocation *invocation, const SwtBuildCapture *request, GError **error)
{
    if (!swt_capture_build(request, invocation->json, error))
        return false;
    for (const char *const *key = SWT_WORDS("functions", "files"); *key && !invocation->wants_json; key++) {
        const SwtColumn columns[] = {
            {*key, "name", SWT_SHOW_PLAIN}, {"share", "share", SWT_SHOW_PERCENT}, {0}};
        fputc('\n', stderr);
        swt_listing_print_rows(cJSON_GetObjectItem(invocation->json, *key), columns, SWT_LISTING_TABLE,
                               stderr);
    }
    g_autofree char *quoted = g_shell_quote(request->folder);
    swt_command_note("next: swarmtune tune %s", quoted);
    return true;
}

bool swt_builds_tune(SwtInvocation *invocation, const SwtRunSetup *setup, const SwtTuneOptions *options,
                     GError **error)
{
    const cJSON *json = invocation->json;
    if (!swt_tune_build(setup, options, invocation->json, error))
        return false;
    if (invocation->wants_json || setup->only_checks)
        return true;
    bool is_plain = !cJSON_GetObjectItem(cJSON_GetObjectItem(json, "best"), "config")->child;
    if (options)
        printf("%.0f measured and %.0f reused. ", swt_row_number(json, "measured"),
               swt_row_number(json, "reused"));
    else
        printf("The prediction was tried. ");
    if (is_plain) {
        puts("No flags beat the plain build.");
        return true;
    }
    printf("%s is %.2fx as fast with these flags after its own:\n\n", swt_row_text(json, "problem"),
           swt_row_number(json, "speedup"));
    SWT_JSON_FOR_EACH(file, cJSON_GetObjectItem(json, "files"))
        printf("  %s: %s %s\n", swt_recording_text(file, "name"), swt_recording_text(file, "compiler"),
               *swt_recording_text(file, "flags") ? swt_recording_text(file, "flags") : "(none)");
    if (*swt_recording_text(json, "link_flags"))
        printf("  linking: %s\n", swt_recording_text(json, "link_flags"));
    printf("\nIt runs on %s.\nBuild it with: swarmtune apply %s-- BUILD\n",
           swt_recording_text(json, "runs_on"),
           setup->options.flags == SWT_FLAGS_FAST ? "--flags fast " : "");
    printf("Or put this before the compiler: %s\n", swt_recording_text(json, "launcher"));
    return true;
}

bool swt_builds_apply(const SwtInvocation *invocation, SwtFlagLevel level, char **log, GError **error)
{
    g_autofree char *path = swt_tuned_build_find(invocation->database_path, level);
    g_autoptr(cJSON) record = path ? swt_recording_read(path, error) : NULL;
    if (!record)
        return !path;
    g_autoptr(GError) cause = NULL;
    if (!swt_recording_check(record, &cause)) {
        swt_command_note("warning: no compiler flags are applied: %s", cause->message);
        return true;
    }
    g_auto(GStrv) environment = swt_preload_environment(true, error);
    if (!environment)
        return false;
    int file = g_file_open_tmp("swarmtune-XXXXXX", log, &cause);
    if (file < 0)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
    close(file);
    for (char **setting = environment; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (parts[0] && parts[1])
            g_setenv(parts[0], parts[1], true);
    }
    g_setenv(SWT_RECORD_VARIABLE, path, true);
    g_setenv(SWT_LOG_VARIABLE, *log, true);
    return true;
}

size_t swt_builds_report(SwtInvocation *invocation, const char *log)
{
    g_autofree char *text = NULL;
    g_file_get_contents(log, &text, NULL, NULL);
    unlink(log);
    size_t count = 0;
    for (const char *next = text; next && *next; next++)
        count += *next == '\n';
    swt_json_add_number(invocation->json, "compilations", (double)count);
    if (count)
        swt_command_note("compiled %zu file%s with the flags of %s", count, count == 1 ? "" : "s",
                         g_getenv(SWT_RECORD_VARIABLE));
    return count;
}
