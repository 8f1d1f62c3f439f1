#include "findings.h"

#include "report/json_fields.h"
#include "runtime/error.h"

#include <inttypes.h>

static void write_finding(kei_buffer *json, const kei_finding *finding)
{
    kei_field_open(json, NULL, '{');
    kei_field_text(json, "path", finding->path);
    if (finding->asset)
        kei_field_text(json, "asset", finding->asset);
    if (finding->offset != KEI_NO_OFFSET)
        kei_field_number(json, "offset", finding->offset);
    if (finding->line)
        kei_field_number(json, "line", finding->line);
    kei_field_text(json, "message", finding->cause);
    kei_buffer_u8(json, '}');
}

void cli_tell_finding(void *context, const kei_finding *finding)
{
    cli_findings *printer = context;
    kei_buffer message = { 0 };
    if (finding->asset)
        kei_buffer_format(&message, "%s: ", finding->asset);
    kei_buffer_text(&message, finding->cause);
    if (finding->offset != KEI_NO_OFFSET)
        kei_buffer_format(&message, " (at offset %" PRIu64 ")", finding->offset);
    cli_diagnose(finding->is_warning ? "warning" : "error", finding->path, finding->line,
                 finding->column, kei_buffer_string(&message));
    kei_buffer_free(&message);
    if (printer->arguments->json)
        write_finding(finding->is_warning ? &printer->warnings : &printer->errors, finding);
}

static void copy_items(kei_buffer *json, const char *key, const kei_buffer *items)
{
    kei_field_open(json, key, '[');
    kei_buffer_append(json, items->data, items->size);
    kei_buffer_u8(json, ']');
    json->failed |= items->failed;
}

int cli_findings_finish(cli_findings *printer, const kei_findings *findings,
                        const char *results_key)
{
    kei_buffer json = { 0 };
    kei_field_open(&json, NULL, '{');
    kei_field_flag(&json, "ok", findings->errors == 0);
    copy_items(&json, results_key, &printer->results);
    copy_items(&json, "errors", &printer->errors);
    copy_items(&json, "warnings", &printer->warnings);
    kei_buffer_text(&json, "}\n");
    cli_findings_free(printer);
    if (!printer->arguments->json)
        json.size = 0;
    return cli_flush(&json) && findings->errors == 0 ? CLI_SUCCESS : CLI_FAILURE;
}

void cli_findings_free(cli_findings *printer)
{
    kei_buffer_free(&printer->errors);
    kei_buffer_free(&printer->warnings);
    kei_buffer_free(&printer->results);
}

int cli_fail_memory(const cli_arguments *arguments)
{
    ke_error err;
    kei_error_set(&err, KE_ERR_MEMORY, "out of memory");
    return cli_fail(arguments, &err);
}

void cli_collect(const cli_arguments *arguments, const char *name, kei_buffer *values)
{
    const char *value;
    for (size_t i = 0; (value = cli_nth(arguments, name, i)); i++)
        KEI_PUSH(values, value);
}
