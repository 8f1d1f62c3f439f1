/* XML, read by expat into the tree of base/json.h.
 *
 * An element is an object whose key is its tag. Its members are its attributes, as strings, then
 * its child elements, in order and with keys that may repeat. The character data of an element
 * without children is its `text`, which is NULL where there is none. An element's offsets span
 * its tags, and an attribute's span its value with the quotes. */
#ifndef KE_BASE_XML_H
#define KE_BASE_XML_H

#include "base/json.h"

#define KEI_XML_SIZE_LIMIT (UINT64_C(1) << 30)
#define KEI_XML_DEPTH_LIMIT 256

/* Whether the first thing in `text` is a tag, a declaration or a comment. */
bool kei_is_xml(ke_bytes text);

/* `text` is UTF-8, as kei_text_decode gives it, whatever it declares. No DTD is read, and one
 * with declarations is refused. Errors carry a line and a column. */
ke_status kei_xml_parse(kei_arena *arena, ke_bytes text, kei_json **root, ke_error *err);

/* NULL where there is none, or `element` is NULL. */
const char *kei_xml_attribute(const kei_json *element, const char *name);

/* Appends `text` as an attribute's value, in double quotes. */
void kei_buffer_xml_string(kei_buffer *buffer, const char *text);

#endif
