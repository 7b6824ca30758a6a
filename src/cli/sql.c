#include "cli/results.h"

enum { MAX_ANSWER_MB = 512 };

static bool add_row(const cJSON *values, void *listing, GError **error)
{
    swt_listing_add(listing, values);
    if (swt_listing_bytes(listing) > (size_t)MAX_ANSWER_MB << 20)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "the answer exceeds %d MB; add a LIMIT, or use the sqlite3 program", MAX_ANSWER_MB);
    return true;
}

static bool run_sql(SwtInvocation *invocation, GError **error)
{
    g_auto(SwtQuestion) question = {0};
    if (!swt_question_parse(&question, invocation, SWT_OPTION_CSV, NULL, error))
        return false;
    g_autoptr(SwtListing) listing = swt_listing_new(question.style);
    if (!swt_database_sql(question.database, invocation->operands[0], add_row, listing, error))
        return false;
    if (invocation->wants_json)
        cJSON_AddItemToObject(invocation->json, "rows", swt_listing_json(listing));
    else
        swt_listing_print(listing, stdout);
    return true;
}

const SwtCommand swt_sql_command = {
    .name = "sql",
    .operands = "QUERY",
    .summary = "Run a read-only SQL query; the views are best, results, measurements, settings and run_list",
    .example = "swarmtune sql \"SELECT status, count(*) FROM measurements GROUP BY status\"",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_sql,
};
