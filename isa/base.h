/* Integer names, arenas and arena-backed vectors, shared by every layer but traces. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

#define COUNT(array) ((u32)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { HUGE_PAGE = 2 << 20 };

/* Memory that is freed all at once. Zero-initialise to start one. */
typedef struct {
    struct ArenaChunk *chunk;
    size_t used;
} Arena;

/* With status 2, as arenas do. */
_Noreturn void die_for_lack_of_memory(void);

/* Zeroed. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_alloc_aligned(Arena *arena, size_t size, size_t alignment) __attribute__((returns_nonnull));
/* Not zeroed, so that pages which are never used cost nothing. */
void *arena_reserve(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_reserve_aligned(Arena *arena, size_t size, size_t alignment) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *from, size_t size) __attribute__((returns_nonnull));
char *arena_text(Arena *arena, const char *from, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) __attribute__((returns_nonnull));
void arena_free(Arena *arena);
/* For one whose contents are needed no more: its latest chunk is used again. */
static inline void arena_reuse(Arena *arena) { arena->used = 0; }
/* Makes `other`'s memory live and die with `arena`, which must not be empty. */
void arena_absorb(Arena *arena, Arena other);
/* Moves a vector's items to room for `wanted`, or for twice the present capacity if that is more. */
void *arena_grow(Arena *arena, const void *items, u32 count, u32 *capacity, u32 wanted, size_t item_size)
    __attribute__((returns_nonnull));

/* Gives back the huge pages that lie within a block whose contents are needed no more. */
void release_pages(void *start, void *end);

#define NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

#define VEC(type) \
    struct { \
        type *at; \
        u32 count, capacity; \
    }
#define RESERVE(arena, vec, wanted) \
    do { \
        if ((wanted) > (vec).capacity) \
            (vec).at = \
                arena_grow(arena, (vec).at, (vec).count, &(vec).capacity, wanted, sizeof(__typeof__(*(vec).at))); \
    } while (0)
#define PUSH(arena, vec, ...) \
    do { \
        __typeof__(*(vec).at) pushed_ = __VA_ARGS__; \
        if ((vec).count == (vec).capacity) \
            (vec).at = arena_grow(arena, (vec).at, (vec).count, &(vec).capacity, 0, sizeof(__typeof__(pushed_))); \
        (vec).at[(vec).count++] = pushed_; \
    } while (0)
#define LAST(vec) ((vec).at[(vec).count - 1])
#define EACH(item, vec) for (__typeof__(&*(vec).at) item = (vec).at; item && item < (vec).at + (vec).count; item++)

typedef VEC(u32) Indexes;
typedef VEC(const char *) Strings;

static inline bool equals(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && equals(text + length - tail, suffix);
}

/* Steps over `prefix` if the text starts with it. */
static inline bool skip_prefix(const char **text, const char *prefix)
{
    const bool found = starts_with(*text, prefix);
    if (found)
        *text += strlen(prefix);
    return found;
}

static inline u64 low_bits(u32 count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }
static inline u32 words_for(u32 bits) { return (bits + 31) / 32; }
static inline u32 round_up(u32 value, u32 step) { return step ? (value + step - 1) / step * step : value; }
static inline u32 round_up_to_power(u32 value) { return value <= 1 ? 1 : 1U << (32 - __builtin_clz(value - 1)); }
static inline i64 sign_extend(u64 value, u32 bits) { return bits ? (i64)(value << (64 - bits)) >> (64 - bits) : 0; }

/* Each set bit of a 64-bit mask, lowest first. */
#define EACH_BIT(bit, mask) \
    for (u64 bit##_rest = (mask), bit = 0; bit##_rest && ((bit = (u64)__builtin_ctzll(bit##_rest)), true); \
         bit##_rest &= bit##_rest - 1)

static inline bool bit_test(const u64 *set, u32 bit) { return set[bit / 64] >> bit % 64 & 1; }
static inline void bit_set(u64 *set, u32 bit) { set[bit / 64] |= 1ULL << bit % 64; }
static inline void bit_clear(u64 *set, u32 bit) { set[bit / 64] &= ~(1ULL << bit % 64); }

/* Seeded random numbers: the same on every host, which the C library's are not. */
static inline u64 scramble(u64 x)
{
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
    return x ^ x >> 32;
}

typedef struct {
    u64 state;
} Random;

static inline u64 random_skip(Random *random, u32 draws) { return random->state += draws * 0x9e3779b97f4a7c15ULL; }
static inline u64 random_bits(Random *random) { return scramble(random_skip(random, 1)); }
static inline u32 random_below(Random *random, u32 bound) { return (u32)((random_bits(random) >> 32) * bound >> 32); }
static inline bool one_in(Random *random, u32 count) { return random_below(random, count) == 0; }
#define PICK(random, array) ((array)[random_below(random, COUNT(array))])
