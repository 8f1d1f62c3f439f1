/* Asset ids that cost nothing at run time, and leave no name in a release build.
 *
 *     ke_texture_load(assets, KE_ID("textures/wood.png"));                              // C++14
 *     ke_texture_load(assets, KE_STATIC_ID("textures/wood.png", 0xb71e97dbfcd6c919));   // C
 *
 * `ke-assets cook --scan-code DIR` finds both, and fails on an unknown name or a wrong value. It
 * also tells the right value, so write 0 at first. Names are folded as by ke_id_of. */
#ifndef KE_ID_H
#define KE_ID_H

#include <ke/core.h>

/* For generated code. */
#ifdef __cplusplus
#define KE_ENUM_VALUE(type, index) (type{ index })
#else
#define KE_ENUM_VALUE(type, index) ((type){ index })
#endif

#if defined(__cplusplus) && (__cplusplus >= 201402L || defined(_MSC_VER))

namespace ke_detail
{

/* XXH64 with seed 0, after its specification, of a name as ke_id_of folds it. */
class id_hasher
{
  public:
    constexpr explicit id_hasher(const char *name) : at(name), left(0)
    {
        while (at[0] == '.' && folded(at[1]) == '/')
            at += 2;
        while (at[left])
            left++;
    }

    constexpr ke_id result()
    {
        const uint64_t length = left;
        uint64_t hash = (left >= 32 ? stripes() : prime5) + length;
        while (left >= 8)
            hash = rotated(hash ^ mixed(0, take(8)), 27) * prime1 + prime4;
        if (left >= 4)
            hash = rotated(hash ^ (take(4) * prime1), 23) * prime2 + prime3;
        while (left > 0)
            hash = rotated(hash ^ (take(1) * prime5), 11) * prime1;
        hash = (hash ^ (hash >> 33)) * prime2;
        hash = (hash ^ (hash >> 29)) * prime3;
        return hash ^ (hash >> 32);
    }

  private:
    static constexpr uint64_t prime1 = 0x9e3779b185ebca87u;
    static constexpr uint64_t prime2 = 0xc2b2ae3d27d4eb4fu;
    static constexpr uint64_t prime3 = 0x165667b19e3779f9u;
    static constexpr uint64_t prime4 = 0x85ebca77c2b2ae63u;
    static constexpr uint64_t prime5 = 0x27d4eb2f165667c5u;

    const char *at;
    size_t left;

    static constexpr uint64_t folded(char c)
    {
        const uint64_t byte = static_cast<unsigned char>(c == '\\' ? '/' : c);
        return c >= 'A' && c <= 'Z' ? byte - 'A' + 'a' : byte;
    }

    static constexpr uint64_t rotated(uint64_t value, int bits)
    {
        return value << bits | value >> (64 - bits);
    }

    static constexpr uint64_t mixed(uint64_t lane, uint64_t input)
    {
        return rotated(lane + input * prime2, 31) * prime1;
    }

    constexpr uint64_t take(size_t count)
    {
        uint64_t value = 0;
        for (size_t i = 0; i < count; i++)
            value |= folded(at[i]) << (8 * i);
        at += count;
        left -= count;
        return value;
    }

    constexpr uint64_t stripes()
    {
        uint64_t lanes[4] = { prime1 + prime2, prime2, 0, 0 - prime1 };
        while (left >= 32) {
            for (uint64_t &lane : lanes)
                lane = mixed(lane, take(8));
        }
        uint64_t hash = rotated(lanes[0], 1) + rotated(lanes[1], 7) + rotated(lanes[2], 12) +
                        rotated(lanes[3], 18);
        for (const uint64_t lane : lanes)
            hash = (hash ^ mixed(0, lane)) * prime1 + prime4;
        return hash;
    }
};

/* A template's argument is worked out by the compiler even where it does not optimise. */
template <ke_id id, ke_id written = id> constexpr ke_id constant()
{
    static_assert(id == written, "KE_STATIC_ID: this value is not the id of this name");
    return id;
}

} // namespace ke_detail

#define KE_ID(name) (::ke_detail::constant<::ke_detail::id_hasher(name).result()>())
#define KE_STATIC_ID(name, value) \
    (::ke_detail::constant<::ke_detail::id_hasher(name).result(), (value)>())

#else

#include <assert.h>

/* Asserts that `value` is the id of `name`. With NDEBUG only the value is left. */
#define KE_STATIC_ID(name, value) (assert(ke_id_of(name) == (ke_id)(value)), (ke_id)(value))

#endif
#endif
