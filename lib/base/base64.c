#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void kei_base64_encode(kei_buffer *out, ke_bytes bytes)
{
    for (size_t at = 0; at < bytes.size; at += 3) {
        const size_t left = bytes.size - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? bytes.data[at + i] : 0);
        char group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = i <= left ? digits[bits >> (18 - 6 * i) & 63] : '=';
        kei_buffer_append(out, group, sizeof group);
    }
}

bool kei_base64_decode(const uint8_t *text, size_t length, uint8_t *out, size_t *size)
{
    int8_t values[256];
    memset(values, -1, sizeof values);
    for (int8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
    values['-'] = values['+'];
    values['_'] = values['/'];

    uint32_t bits = 0;
    unsigned held = 0;
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        if (values[text[i]] < 0) {
            if (text[i] == '=')
                held = 0; /* another padded piece may follow */
            else if (text[i] == 0 || !strchr(" \t\r\n", text[i]))
                return false;
            continue;
        }
        bits = bits << 6 | (uint32_t)values[text[i]];
        held += 6;
        if (held >= 8) {
            held -= 8;
            out[written++] = (uint8_t)(bits >> held);
        }
    }
    *size = written;
    return true;
}
