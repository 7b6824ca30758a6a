/* A table's rows in the terms of another space. */
#include "search/table.h"

#include "base/csv.h"

#define NO_CHOICE UINT32_MAX

/* Where one of the space's parameters is in the table. */
typedef struct {
    size_t position;
    SwtChoice *choices; /* by the table's choice; NULL when the table lacks the parameter */
} Match;

static void clear_prior(gpointer pointer)
{
    SwtPrior *prior = pointer;
    g_free(prior->configs);
    g_free(prior->times);
}

static void clear_match(gpointer match)
{
    g_free(((Match *)match)->choices);
}

GArray *swt_priors_new(void)
{
    GArray *priors = g_array_new(false, true, sizeof(SwtPrior));
    g_array_set_clear_func(priors, clear_prior);
    return priors;
}

/* A table cannot tell the text "1" from the number, or 2.0 from 2. */
static char *value_key(SwtValue value)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    const char *text = swt_value_text(value, buffer);
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return g_strdup(g_ascii_tolower(*text) == 't' ? "1" : "0");
    return g_strndup(text, strlen(text) - (g_str_has_suffix(text, ".0") ? strlen(".0") : 0));
}

static Match match_parameter(const SwtTable *table, const SwtParameter *parameter)
{
    const SwtParameter *found = NULL;
    for (const SwtParameter *other = table->parameters; other < table->parameters + table->parameter_count;
         other++)
        if (g_str_equal(other->name, parameter->name) ||
            (!found && swt_csv_same_name(other->name, parameter->name)))
            found = other;
    if (!found)
        return (Match){0};

    g_autoptr(GHashTable) choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < parameter->value_count; i++)
        g_hash_table_insert(choices, value_key(parameter->values[i]), GSIZE_TO_POINTER(i));
    Match match = {.position = found - table->parameters, .choices = g_new(SwtChoice, found->value_count)};
    for (size_t i = 0; i < found->value_count; i++) {
        g_autofree char *key = value_key(found->values[i]);
        gpointer choice = NULL;
        bool known = g_hash_table_lookup_extended(choices, key, NULL, &choice);
        match.choices[i] = known ? GPOINTER_TO_SIZE(choice) : NO_CHOICE;
    }
    return match;
}

static bool translate(const GArray *matches, const SwtChoice *row, SwtChoice *config)
{
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        config[i] = match->choices ? match->choices[row[match->position]] : 0;
        if (config[i] == NO_CHOICE)
            return false;
    }
    return true;
}

/* Returns whether any row fits. */
static bool add_inputs(GArray *priors, const SwtTable *table, const GArray *matches)
{
    size_t input_count = table->input_names->len;
    g_autofree SwtPrior *by_input = g_new0(SwtPrior, input_count);
    g_autofree size_t *row_counts = g_new0(size_t, input_count);
    for (size_t row = 0; row < table->row_count; row++)
        row_counts[table->inputs[row]]++;
    for (size_t input = 0; input < input_count; input++) {
        by_input[input].configs = g_new(SwtChoice, row_counts[input] * matches->len);
        by_input[input].times = g_new(double, row_counts[input]);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        SwtPrior *prior = &by_input[table->inputs[row]];
        g_assert(prior->configs && prior->times);
        if (translate(matches, swt_table_config(table, row), prior->configs + prior->count * matches->len))
            prior->times[prior->count++] = table->metrics[SWT_METRIC_TIME][row];
    }
    guint earlier = priors->len;
    for (size_t input = 0; input < input_count; input++) {
        if (by_input[input].count > 0)
            g_array_append_val(priors, by_input[input]);
        else
            clear_prior(&by_input[input]);
    }
    return priors->len > earlier;
}

bool swt_priors_add_table(GArray *priors, const char *path, const SwtSpace *space, GError **error)
{
    g_autoptr(SwtTable) table = swt_table_read(path, error);
    if (!table)
        return false;
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));
    g_array_set_clear_func(matches, clear_match);
    bool related = false;
    for (size_t i = 0; i < swt_space_parameter_count(space); i++) {
        Match match = match_parameter(table, &swt_space_parameters(space)[i]);
        related |= match.choices != NULL;
        g_array_append_val(matches, match);
    }
    if (!related)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: no column is named after a parameter that is being tuned", path);
    if (!add_inputs(priors, table, matches))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: every row has a value that is not among those being tuned", path);
    return true;
}
