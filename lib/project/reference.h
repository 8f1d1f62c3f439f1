/* The reference of settings and the config's JSON Schema, both from the cookers' own tables. */
#ifndef KE_PROJECT_REFERENCE_H
#define KE_PROJECT_REFERENCE_H

#include "project/settings.h"

/* Markdown that also reads well on a terminal. */
void kei_reference_of_settings(const kei_registry *registry, kei_buffer *out);

/* Its sections for the cookers, alone. */
void kei_reference_of_cookers(const kei_registry *registry, kei_buffer *out);

void kei_reference_schema(const kei_registry *registry, kei_buffer *out);

#endif
