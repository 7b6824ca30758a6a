#include "tune/disagreement.h"

#include <math.h>

enum { MANY = 3 };

#define AGREEMENT 1e-3

static double checksum_of(const SwtEntry *entry)
{
    return entry->trial.checksum;
}

static int compare_checksums(gconstpointer left, gconstpointer right)
{
    double difference = checksum_of(*(SwtEntry *const *)left) - checksum_of(*(SwtEntry *const *)right);
    return (difference > 0) - (difference < 0);
}

/* The largest group of wrong entries whose outputs agree. */
static GPtrArray *largest_party(const SwtSession *session)
{
    GPtrArray *wrong = g_ptr_array_new();
    for (guint index = 0; index < session->entries->len; index++)
        if (isfinite(checksum_of(session->entries->pdata[index])))
            g_ptr_array_add(wrong, session->entries->pdata[index]);
    g_ptr_array_sort(wrong, compare_checksums);
    guint best_start = 0, best_size = 0;
    for (guint start = 0, end = 0; end < wrong->len; end++) {
        while (checksum_of(wrong->pdata[start]) < (1 - AGREEMENT) * checksum_of(wrong->pdata[end]))
            start++;
        if (end + 1 - start > best_size) {
            best_start = start;
            best_size = end + 1 - start;
        }
    }
    g_ptr_array_set_size(wrong, (gint)(best_start + best_size));
    return g_ptr_array_remove_range(wrong, 0, best_start);
}

static bool *values_used(const GPtrArray *entries, const SwtParameter *parameters, size_t parameter)
{
    bool *used = g_new0(bool, parameters[parameter].value_count);
    for (guint index = 0; index < entries->len; index++)
        used[((SwtEntry *)entries->pdata[index])->config[parameter]] = true;
    return used;
}

/* The parameter with no value on both sides, and of those the one least likely to be so by chance: the one
 * with the fewest values in use. SIZE_MAX for none. */
static size_t find_divider(const SwtSpace *space, const GPtrArray *party, const GPtrArray *right)
{
    const SwtParameter *parameters = swt_space_parameters(space);
    size_t divider = SIZE_MAX, fewest = SIZE_MAX;
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++) {
        g_autofree bool *in_party = values_used(party, parameters, parameter);
        g_autofree bool *in_right = values_used(right, parameters, parameter);
        size_t used = 0;
        bool is_shared = false;
        for (size_t value = 0; value < parameters[parameter].value_count; value++) {
            used += in_party[value] + in_right[value];
            is_shared |= in_party[value] && in_right[value];
        }
        if (!is_shared && used < fewest) {
            divider = parameter;
            fewest = used;
        }
    }
    return divider;
}

static char *list_values(const GPtrArray *entries, const SwtParameter *parameters, size_t parameter)
{
    g_autofree bool *used = values_used(entries, parameters, parameter);
    GString *list = g_string_new(NULL);
    char buffer[SWT_NUMBER_TEXT_SIZE];
    for (size_t value = 0; value < parameters[parameter].value_count; value++)
        if (used[value])
            g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                                   swt_value_text(parameters[parameter].values[value], buffer));
    return g_string_free(list, false);
}

char *swt_disagreement_describe(const SwtSession *session)
{
    for (guint index = 0; index < session->entries->len; index++) {
        const char *reason = ((SwtEntry *)session->entries->pdata[index])->trial.reason;
        if (reason && g_str_has_prefix(reason, SWT_AMBIGUOUS_MARK))
            return g_strdup_printf(
                "a configuration's result is %s. If the baseline is wrong, change the Default.", reason);
    }
    const SwtSpace *space = session->problem->space;
    g_autoptr(GPtrArray) party = largest_party(session), right = g_ptr_array_new();
    for (guint index = 0; index < session->entries->len; index++) {
        SwtEntry *entry = session->entries->pdata[index];
        if (entry->is_done && entry->trial.status == SWT_STATUS_OK)
            g_ptr_array_add(right, entry);
    }
    if (party->len < CLAMP(right->len, 2, MANY))
        return NULL;

    bool has_reference = session->problem->has_reference_kernel;
    for (size_t index = 0; index < session->problem->argument_count; index++)
        has_reference |= session->problem->arguments[index].has_reference;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "%u configurations agree with each other but not with the %s, which %u agree with (%s).",
                    party->len, has_reference ? "reference" : "baseline", right->len,
                    ((SwtEntry *)party->pdata[0])->trial.reason);
    size_t divider = right->len ? find_divider(space, party, right) : SIZE_MAX;
    if (divider == SIZE_MAX)
        return g_string_free(g_string_append(text, " Check which side is right."), false);
    const SwtParameter *parameters = swt_space_parameters(space);
    g_autofree char *party_values = list_values(party, parameters, divider);
    g_autofree char *right_values = list_values(right, parameters, divider);
    g_string_append_printf(text, " %s divides them: %s against %s.", parameters[divider].name, party_values,
                           right_values);
    if (!has_reference)
        g_string_append_printf(
            text,
            " If the baseline is wrong, change the Default. If only the layout follows %s, give the output "
            "\"Compare\": \"Sum\" or \"Sorted\". If its values rightly do,"
            " add --baseline-per %s.",
            parameters[divider].name, parameters[divider].name);
    return g_string_free(text, false);
}
