/* Imports a CSV table. */
#include "results/importer.h"
#include "search/table.h"

#include <math.h>

static SwtResult read_row(const SwtTable *table, size_t row)
{
    SwtResult result = {.trial = swt_trial_empty(), .measured_at = NAN};
    if (isinf(table->metrics[SWT_METRIC_TIME][row])) {
        result.trial.status = SWT_STATUS_LAUNCH_FAILED;
        result.trial.reason = "failed";
        return result;
    }
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        result.trial.metrics[metric] = table->metrics[metric] ? table->metrics[metric][row] : NAN;
    return result;
}

bool swt_read_table(SwtImporter *importer, const char *path, const SwtImportOptions *options, double unit_ms,
                    SwtImportOutcome *outcome, GError **error)
{
    g_autoptr(SwtTable) table = swt_table_read_in_unit(path, unit_ms, error);
    if (table)
        g_strlcpy(outcome->left_out, table->left_out->str, sizeof outcome->left_out);
    if (table && options->input && table->input_names->len > 1)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: holds several inputs, so it takes no --input or --size",
                        path);
    for (size_t row = 0; table && row < table->row_count; row++) {
        for (size_t index = 0; index < table->parameter_count; index++) {
            const SwtParameter *parameter = &table->parameters[index];
            SwtValue value = parameter->values[swt_table_config(table, row)[index]];
            char buffer[SWT_NUMBER_TEXT_SIZE];
            const char *refusal = swt_importer_set(importer, parameter->name, swt_value_text(value, buffer),
                                                   value.kind == SWT_VALUE_TEXT);
            if (refusal)
                return swt_fail(error, SWT_ERROR_INPUT, "%s: the parameter '%s' %s", path, parameter->name,
                                refusal);
        }
        const char *input = table->input_names->pdata[table->inputs[row]];
        SwtResult result = read_row(table, row);
        if (!swt_importer_add(importer, &(SwtLabels){.input = *input ? (char *)input : NULL}, &result))
            break;
    }
    return table != NULL;
}
