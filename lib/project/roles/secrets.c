#include "project/roles/secrets.h"

#include "base/text.h"
#include "formats/seal.h"
#include "project/roles/signature.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define BASE64 UPPER "abcdefghijklmnopqrstuvwxyz" DIGITS "+/"
#define SPACE " \t\r\n"

/* Not .key, .p8, .pfx or .env, which games also use for keys to doors, PICO-8 carts, particles and
 * environments. The content decides for those. */
#define SECRET_EXTENSIONS "keystore jks jceks bks p12 pkcs12 ppk kdbx keychain keychain-db tfstate"
#define SECRET_NAMES                                                                        \
    "id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk secring.gpg _netrc netrc " \
    "htpasswd pgpass pgpass.conf "                                                          \
    "keystore.properties signing.properties credentials.json service-account.json "         \
    "service_account.json client_secret.json export_credentials.cfg butler_creds git-credentials"
#define BUILD_SETTINGS_NAMES "gradle.properties local.properties key.properties ant.properties"

enum {
    CREDENTIALS_SIZE = 16 << 10, /* such files are small, and each sign of one costs a pass */
    PEM_HEADERS_SIZE = 256,
    PEM_LEAST_LINE = 40,
    LEAST_ENCODED_LINE = 60, /* no encoder wraps sooner, and no key is shorter */
    DECODED_BINARY_SIZE = 96,
};

static const char *find(ke_bytes text, const char *from, const char *wanted)
{
    const char *end = (const char *)text.data + text.size;
    return from < end ? memmem(from, (size_t)(end - from), wanted, strlen(wanted)) : NULL;
}

/* Binary keys --------------------------------------------------------------------------------- */

static const ke_bytes key_signatures[] = {
    KEI_SIGNATURE("\xfe\xed\xfe\xed\0\0\0"),     /* Java's JKS */
    KEI_SIGNATURE("\xce\xce\xce\xce\0\0\0\2"),   /* and JCEKS */
    KEI_SIGNATURE("\x03\xd9\xa2\x9a"),           /* KeePass */
    KEI_SIGNATURE("kych\0\1\0\0"),               /* a macOS keychain */
    KEI_SIGNATURE("\x1e\xf1\xb5\xb0\0\0\0\0"),   /* Authenticode's PVK */
    KEI_SIGNATURE("\x07\x02\0\0\0\x24\0\0RSA2"), /* .NET's SNK */
    KEI_SIGNATURE("\x07\x02\0\0\0\xa4\0\0RSA2"),
    KEI_SIGNATURE("openssh-key-v1\0"),
    KEI_SIGNATURE("PuTTY-User-Key-File-"),
    KEI_SIGNATURE("SSH PRIVATE KEY FILE FORMAT"),
    KEI_SIGNATURE("(11:private-key("), /* gpg-agent */
    KEI_SIGNATURE("(21:protected-private-key("),
};

/* Steps over a DER tag and its length. */
static bool enter(ke_bytes *der, uint8_t tag)
{
    if (der->size < 2 || der->data[0] != tag)
        return false;
    const size_t header = der->data[1] & 0x80 ? 2 + (der->data[1] & 0x7fu) : 2;
    if (header > 6 || header > der->size)
        return false;
    *der = (ke_bytes){ der->data + header, der->size - header };
    return true;
}

/* A certificate or a public key opens with a further sequence, and a private key with a version,
 * unless it is encrypted. */
static bool is_der_key(ke_bytes der)
{
    enum {
        INTEGER = 0x02,
        OCTETS = 0x04,
        OID = 0x06,
        SEQUENCE = 0x30
    };
    if (!enter(&der, SEQUENCE))
        return false;
    if (enter(&der, SEQUENCE)) /* PKCS #8, under a scheme of PKCS #5 or #12 */
        return enter(&der, OID) && (KEI_HAS_AT(der, 0, "\x2a\x86\x48\x86\xf7\x0d\x01\x05") ||
                                    KEI_HAS_AT(der, 0, "\x2a\x86\x48\x86\xf7\x0d\x01\x0c"));
    if (!KEI_HAS_AT(der, 0, "\x02\x01") || der.size < 4)
        return false;
    const uint8_t version = der.data[2];
    der = (ke_bytes){ der.data + 3, der.size - 3 };
    if (enter(&der, SEQUENCE)) /* PKCS #8, or #12 */
        return (version <= 1 || version == 3) && enter(&der, OID);
    return (version <= 1 && enter(&der, INTEGER)) || /* RSA, DSA */
           (version == 1 && enter(&der, OCTETS));    /* an elliptic curve */
}

/* A secret key packet of RFC 4880: a version, a time and an algorithm, and then the public part. */
static bool is_openpgp_key(ke_bytes packet)
{
    enum {
        RSA = 1,
        DSA = 17,
        ECDSA = 19,
        EDDSA = 22
    };
    const uint8_t *at = packet.data;
    if (packet.size < 64 || (at[0] != 0x94 && at[0] != 0x95 && at[0] != 0xc5))
        return false;
    at += at[0] == 0x95 || (at[0] == 0xc5 && at[1] >= 192) ? 3 : 2;
    const uint8_t algorithm = at[0] == 4 ? at[5] : 0;
    if (algorithm == RSA || algorithm == DSA) /* a number of whole 256 bits, from 1024 */
        return at[6] >= 4 && at[6] <= 64 && at[7] == 0 && at[8] >= 0x80;
    return (algorithm == ECDSA || algorithm == EDDSA) && at[6] >= 3 && at[6] <= 10 &&
           (at[7] == 0x2a || at[7] == 0x2b); /* a curve's OID */
}

static bool is_binary_key(ke_bytes start)
{
    for (size_t i = 0; i < KEI_COUNT(key_signatures); i++) {
        if (kei_has_signature(start, 0, key_signatures[i]))
            return true;
    }
    return is_der_key(start) || is_openpgp_key(start);
}

/* Keys as text -------------------------------------------------------------------------------- */

/* In a JSON string, a slash may have a backslash before it. */
static bool has_base64_line(const char *text)
{
    for (size_t at = 0, run; at < PEM_HEADERS_SIZE && text[at]; at += KEI_MAX(run, 1)) {
        run = strspn(text + at, BASE64 "\\");
        if (run >= PEM_LEAST_LINE)
            return true;
    }
    return false;
}

/* A manual or a library may spell the armour too, but no key follows it there. */
static bool has_armoured_key(ke_bytes text)
{
    const char *first = (const char *)text.data + (KEI_HAS_AT(text, 0, "\xef\xbb\xbf") ? 3 : 0);
    first += strspn(first, SPACE);
    for (const char *at = first; (at = find(text, at, "PRIVATE KEY")); at++) {
        const char *line = at;
        while (line > first && at - line < 40 && line[-1] && strchr(UPPER "2 -", line[-1]))
            line--;
        if (memmem(line, (size_t)(at - line), "BEGIN ", 6) &&
            ((line == first && *line == '-') || has_base64_line(at)))
            return true;
    }
    return false;
}

/* A game's source has its secret wherever it mounts its bundles, so all of the text counts. */
static bool has_bundle_key(ke_bytes text)
{
    for (const char *at = (const char *)text.data; (at = find(text, at, "KE-ASSETS-S")); at++) {
        if ((kei_starts_with(at, KEB_SIGNING_KEY_LABEL) || kei_starts_with(at, KEB_SECRET_LABEL)) &&
            strspn(strchr(at, ':') + 1, KEI_HEX_DIGITS) >= KEB_KEY_SIZE)
            return true;
    }
    return false;
}

static bool is_base64(char c)
{
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '/' && c <= '9') || c == '+';
}

/* Looks backwards from where a line would end, so ordinary text is mostly stepped over. */
static const char *find_base64(const char *from, const char *end)
{
    while (end - from >= LEAST_ENCODED_LINE) {
        const char *first = from + LEAST_ENCODED_LINE;
        while (first > from && is_base64(first[-1]))
            first--;
        if (first == from)
            return from;
        from = first + (first[-1] == '\\' && *first == 'n');
    }
    return NULL;
}

/* Steps over the end of a line, also one in a JSON string, and the next line's indent. */
static const char *skip_wrapping(const char *text)
{
    if (*text == '\\')
        return text + (text[1] == 'n' || text[1] == 'r' ? 2 : 1);
    return *text == '\r' || *text == '\n' ? text + strspn(text, SPACE) : text;
}

/* Gives no more than the start of binary data, followed by a zero, and moves `text` past it. */
static ke_bytes decode_base64(const char **text, uint8_t decoded[CREDENTIALS_SIZE + 1])
{
    static const char digits[] = BASE64;
    size_t limit = CREDENTIALS_SIZE;
    size_t size = 0;
    uint32_t bits = 0;
    for (unsigned count = 0; size < limit;) {
        if (!is_base64(**text)) {
            const char *next = skip_wrapping(*text);
            if (next == *text)
                break;
            *text = next;
            continue;
        }
        bits = bits << 6 | (uint32_t)(strchr(digits, *(*text)++) - digits);
        count += 6;
        if (count < 8)
            continue;
        count -= 8;
        decoded[size] = (uint8_t)(bits >> count);
        if (decoded[size++] < '\t')
            limit = DECODED_BINARY_SIZE;
    }
    decoded[size] = '\0';
    return (ke_bytes){ decoded, size };
}

/* As keys are kept for CI and Kubernetes: as a whole file, or as a value in one. */
static bool has_encoded_key(ke_bytes text)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *at = (const char *)text.data; (at = find_base64(at, end));) {
        uint8_t decoded[CREDENTIALS_SIZE + 1];
        const ke_bytes bytes = decode_base64(&at, decoded);
        if (is_binary_key(bytes) || has_armoured_key(bytes) || has_bundle_key(bytes) ||
            strstr((const char *)decoded, "\"service_account\""))
            return true;
        at += strspn(at, BASE64 "\r\n");
    }
    return false;
}

/* Credentials --------------------------------------------------------------------------------- */

/* A file holds `mark`, and `key` (by default the mark) with a value of at least that length. None
 * is a word that a game's own text or settings would have, such as "password" or "api_key". */
typedef struct credential {
    const char *mark;
    const char *key;
    size_t length;
} credential;

static const credential credentials[] = {
    { "\"service_account\"", "\"private_key\"", 1 },
    { "googleusercontent.com", "\"client_secret\"", 1 },
    { "aws_secret_access_key", NULL, 8 },
    { "AWS_SECRET_ACCESS_KEY", NULL, 8 },
    { "\"SecretAccessKey\"", NULL, 8 },
    { "AWSSecretKey", NULL, 8 },
    { "User name,Password,", "signin.aws.amazon.com", 1 },
    { "keyAlias", "storePassword", 1 },
    { "keystore/release_password", NULL, 1 },
    { ":_authToken", NULL, 32 },
    { "client-key-data", NULL, 40 },
    { "[Interface]", "PrivateKey", 40 },
    { "\"kty\"", "\"d\"", 40 },
    { "<RSAKeyValue>", "<D>", 40 },
    { "Key: (private-key", NULL, 4 }, /* gpg-agent */
    { "Key: (protected-private-key", NULL, 4 },
    { "untrusted comment: ", "secret key\n", 40 },
    { "OpenVPN Static key V1-----\n", NULL, 32 },
    { "AGE-SECRET-KEY-1", NULL, 58 },
    { "github_pat_", NULL, 60 },
    { "ghp_", NULL, 36 },
    { "sk_live_", NULL, 24 },
};

/* A variable or a gap to fill in is none. */
static bool has_value(const char *after_key, size_t length)
{
    const char *value = after_key + strspn(after_key, " \t=:\"'");
    return !strchr("$<{%", *value) && strcspn(value, SPACE "\"',") >= length;
}

static bool has_credential(const char *text, const credential *sign)
{
    const char *key = sign->key ? sign->key : sign->mark;
    for (const char *at = strstr(text, sign->mark) ? text : NULL; at && (at = strstr(at, key));) {
        at += strlen(key);
        if (has_value(at, sign->length))
            return true;
    }
    return false;
}

/* An access key's id and a word of its secret's length, as in the console's CSV files. */
static bool has_aws_key_pair(const char *text)
{
    enum {
        ID_LENGTH = 20,
        SECRET_LENGTH = 40
    };
    const char *id = text;
    while ((id = strstr(id, "AKIA")) && strspn(id, UPPER DIGITS) != ID_LENGTH)
        id += strspn(id, UPPER DIGITS);
    for (const char *at = text; id && *at; at += KEI_MAX(strspn(at, BASE64), 1)) {
        if (strspn(at, BASE64) == SECRET_LENGTH)
            return true;
    }
    return false;
}

/* Settings ------------------------------------------------------------------------------------ */

/* A line such as NAME=value or name: value. */
typedef struct assignment {
    char name[128];   /* in lower case, with no separators: STORE_FILE and storeFile are one */
    bool is_variable; /* spelt as one of the environment */
    const char *value;
} assignment;

static bool next_assignment(const char **text, assignment *out)
{
    while (**text) {
        const char *name = *text + strspn(*text, SPACE);
        *text = name + strcspn(name, "\n");
        name += kei_starts_with(name, "export ") ? strlen("export ") : 0;
        const size_t length = strspn(name, BASE64 "_.-");
        const char *sign = name + length + strspn(name + length, " \t");
        if (length == 0 || length >= sizeof out->name || (*sign != '=' && *sign != ':'))
            continue;
        *out = (assignment){ .is_variable = name[strspn(name, UPPER DIGITS "_")] == '=',
                             .value = sign };
        for (size_t i = 0, kept = 0; i < length; i++) {
            if (is_base64(name[i]))
                out->name[kept++] = kei_ascii_lower(name[i]);
        }
        return true;
    }
    return false;
}

/* Whether a setting whose name ends in one of the words has a value of at least that length. */
static bool sets(const char *text, const char *endings, size_t length)
{
    for (assignment line; next_assignment(&text, &line);) {
        for (const char *ending = line.name; *ending; ending++) {
            if (kei_word_index(endings, ending) >= 0 && has_value(line.value, length))
                return true;
        }
    }
    return false;
}

/* A translation may have "store.password" too, but says nothing of key stores. */
static bool has_signing_password(const char *name, const char *text)
{
    if (kei_word_index(BUILD_SETTINGS_NAMES, kei_path_file_name(name)) >= 0)
        return sets(text, "password passphrase pass pwd token secret", 1);
    if (!strstr(text, "assword") && !strstr(text, "ASSWORD"))
        return false;
    return sets(text, "keystorepassword keyaliaspassword signingpassword", 1) ||
           (sets(text, "storepassword keypassword", 1) &&
            sets(text, "keyalias storefile keystore keystorefile keystorepath", 1));
}

/* Under a name such as env.production or env.lua, only a variable that sounds secret counts. */
static bool is_dotenv(const char *name, const char *text)
{
    if (!kei_starts_with(kei_path_file_name(name), "env.") && !strstr(name, ".env"))
        return false;
    const char *rest = text;
    for (assignment line; next_assignment(&rest, &line);) {
        if (line.is_variable)
            return kei_ends_with(name, ".env") ||
                   sets(text, "password secret token apikey secretkey accesskey", 8);
    }
    return false;
}

/* The whole ----------------------------------------------------------------------------------- */

static bool is_secret_text(const char *name, ke_bytes text)
{
    if (has_armoured_key(text) || has_bundle_key(text))
        return true;
    const size_t size = KEI_MIN(text.size, CREDENTIALS_SIZE);
    if (memchr(text.data, '\0', size))
        return false;
    char start[CREDENTIALS_SIZE + 1];
    memcpy(start, text.data, size);
    start[size] = '\0';
    for (size_t i = 0; i < KEI_COUNT(credentials); i++) {
        if (has_credential(start, &credentials[i]))
            return true;
    }
    return has_aws_key_pair(start) || has_signing_password(name, start) || is_dotenv(name, start) ||
           has_encoded_key(text);
}

/* PowerShell's redirection writes UTF-16. */
static bool is_secret_wide_text(const char *name, ke_bytes start)
{
    if (!KEI_HAS_AT(start, 0, "\xff\xfe") && !KEI_HAS_AT(start, 0, "\xfe\xff"))
        return false;
    kei_arena arena = { 0 };
    ke_bytes text;
    const bool secret = kei_text_decode(&arena, start, &text, NULL) == KE_OK &&
                        (text.data = kei_arena_copy(&arena, text.data, text.size)) &&
                        is_secret_text(name, text);
    kei_arena_free(&arena);
    return secret;
}

bool kei_is_secret(const char *name, ke_bytes start)
{
    return kei_word_index(SECRET_EXTENSIONS, kei_path_extension(name)) >= 0 ||
           kei_word_index(SECRET_NAMES, kei_path_file_name(name)) >= 0 || is_binary_key(start) ||
           is_secret_text(name, start) || is_secret_wide_text(name, start);
}
