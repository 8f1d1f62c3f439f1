/* What the WebAssembly imports from src/wasm/. The C side hands over its structs a field at a
 * time, so no JavaScript knows a layout. */
#ifndef KE_BINDINGS_JS_WASM_JS_H
#define KE_BINDINGS_JS_WASM_JS_H

#include <ke/core.h>

#ifdef __wasm__
#define IMPORT(name) __attribute__((import_module("js"), import_name(#name))) js_##name
#define WASM_EXPORT(name) __attribute__((export_name(#name)))
#else
#define IMPORT(name) js_##name
#define WASM_EXPORT(name)
#endif

/* Declares and starts a function that src/wasm/exports.ts describes. */
#define EXPORT(type, name, ...)                        \
    WASM_EXPORT(name) type kei_js_##name(__VA_ARGS__); \
    type kei_js_##name(__VA_ARGS__)

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Why the last export failed. */
extern ke_error kei_js_error;

/* Whether the bytes were at hand. If not, JavaScript fetches them and calls again. */
bool IMPORT(read)(void *file, double offset, void *dst, size_t size);

/* A file that js_read knows by the number `file`. */
ke_io kei_js_io(void *file, double size);

/* Each adds a value to the object or list that is open. `key` is a literal, which becomes camel
 * case, or NULL: for a list's item, for the outermost value, and after js_key. */
void IMPORT(object)(const char *key);
void IMPORT(list)(const char *key);
void IMPORT(end)(void);
void IMPORT(key)(const char *text, size_t size);
void IMPORT(null)(const char *key);
void IMPORT(boolean)(const char *key, bool value);
void IMPORT(number)(const char *key, double value);
void IMPORT(id)(const char *key, ke_id id); /* 0 becomes null */
void IMPORT(string)(const char *key, const char *text, size_t size);
void IMPORT(bytes)(const char *key, const void *bytes, size_t size);
void IMPORT(floats)(const char *key, const float *floats, size_t count);
void IMPORT(uints)(const char *key, const uint32_t *uints, size_t count);

/* NULL, KE_NO_INDEX and a value past the last name each become null. */
void kei_js_text(const char *key, const char *text);
void kei_js_index(const char *key, uint32_t index);
void kei_js_name(const char *key, const char *const *names, size_t count, uint32_t value);
void kei_js_numbers(const char *key, const float *numbers, size_t count);
void kei_js_hex(const char *key, const uint8_t *bytes, size_t size);

ke_status kei_js_fail(ke_status status, const char *message);

/* A field, under its own name. */
#define NUMBER(from, field) js_number(#field, (double)(from)->field)
#define NUMBERS(from, field) kei_js_numbers(#field, (from)->field, COUNT((from)->field))
#define INDEX(from, field) kei_js_index(#field, (from)->field)
#define ID(from, field) js_id(#field, (from)->field)
#define TEXT(from, field) kei_js_text(#field, (from)->field)
#define TEXT_IN(view, from, field) kei_js_text(#field, (view)->text + (from)->field)
#define ENUM(from, field, names) kei_js_name(#field, names, COUNT(names), (from)->field)

/* A list of `count` objects, whose fields `put` adds. `i` counts them. */
#define OBJECTS(key, count, put)                 \
    do {                                         \
        js_list(key);                            \
        for (uint32_t i = 0; i < (count); i++) { \
            js_object(NULL);                     \
            put;                                 \
            js_end();                            \
        }                                        \
        js_end();                                \
    } while (0)

#endif
