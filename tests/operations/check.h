/* A check runs a few instructions on a random machine, and compares all of its state with what the test expects:
 *
 *     begin(c, "gfx942");
 *     EACH_ACTIVE(lane, c)
 *         expect_vector(c, RESULT, lane, 32, vector(c, A, lane, 32));
 *     run(c, "v[24] = COPY v[0]");
 *
 * In code, v[0], s[4:7] and a[0:3] are registers as an assembler writes them. m[12], m[vcc] and m[exec] are lane masks
 * of the wave's size. */
#pragma once

#include "isa/intrinsic.h"
#include "tests/operations/host.h"
#include "tests/text.h"

enum { LANES = 64, VGPRS = 64, SGPRS = 32, MEMORY_BYTES = 4096 };
/* Where checks keep things by habit. The first four serve for both register files. */
enum { A = 0, B = 8, C = 16, RESULT = 24, SECOND_RESULT = 28, DESCRIPTOR = 4, MASK_IN = 12, MASK_OUT = 14 };

typedef struct {
    u32 vgprs[VGPRS][LANES], sgprs[SGPRS];
    u64 exec, vcc;
    u32 m0, scc;
    u8 memory[MEMORY_BYTES];
} Machine;

/* What the machine's memory stands for. In scratch, each lane has an equal share of it, as %stack.0. */
typedef enum { IN_BUFFER, IN_LDS, IN_SCRATCH } MemoryKind;

/* How far a float in RESULT may be off, and where it lies. */
typedef struct {
    u32 ulps, bits, first_bit;
} Tolerance;

/* What lasts from one check to the next. */
typedef struct {
    Random random;
    bool operations[OP_UNKNOWN], intrinsics[INTRINSIC_UNKNOWN]; /* ran, as code under test, in a check that held */
    Strings failures;
} Tally;

typedef struct {
    Tally *tally;
    const char *cpu;
    Target target;
    u32 lanes;
    u64 buffer; /* the address of the machine's memory */
    MemoryKind memory_kind;
    const char *keys, *callees; /* of the function's document, and further documents */
    const char *setup, *finish; /* lines around the code under test, which do not count as tested */
    const char *ir;             /* of the module, besides the function itself; may be NULL */
    const u32 *grid, *block;    /* NULL for one wave. All waves get the same registers, and the first is checked. */
    Tolerance tolerance;
    u32 open_bits[VGPRS]; /* that may hold anything afterwards */
    Machine before, expected;
} Check;

Check *check_new(void);
/* Starts a check in which all is random, the lanes that are on included, and is expected to stay as it is. */
void begin(Check *c, const char *cpu);
void run(Check *c, const char *format, ...) PRINTF_LIKE(2);
/* The code must stop with this in its message, at its last instruction. */
void run_to_error(Check *c, const char *message, const char *code);
void add_setup(Check *c, const char *format, ...) PRINTF_LIKE(2);
void add_finish(Check *c, const char *format, ...) PRINTF_LIKE(2);
void add_failure(Check *c, const char *format, ...) PRINTF_LIKE(2);

/* Values before the run. One may span registers. */
Integer vector(const Check *c, u32 vgpr, u64 lane, u32 bits);
Integer scalar(const Check *c, u32 sgpr, u32 bits);
Integer memory(const Check *c, u32 address, u32 bytes);
/* These set a value before the run, and expect it after. */
void give_vector(Check *c, u32 vgpr, u64 lane, u32 bits, Integer value);
void give_scalar(Check *c, u32 sgpr, u32 bits, Integer value);
void give_memory(Check *c, u32 address, u32 bytes, Integer value);
void give_exec(Check *c, u64 lanes);
/* A buffer descriptor of the machine's memory, in the SGPRs from DESCRIPTOR on. */
void give_descriptor(Check *c, u32 stride, u32 records);
void expect_vector(Check *c, u32 vgpr, u64 lane, u32 bits, Integer value);
void expect_scalar(Check *c, u32 sgpr, u32 bits, Integer value);
void expect_memory(Check *c, u32 address, u32 bytes, Integer value);
/* At any bit of a tuple. */
void give_bits(Check *c, u32 vgpr, u64 lane, u32 first, u32 bits, Integer value);
void expect_bits(Check *c, u32 vgpr, u64 lane, u32 first, u32 bits, Integer value);

#define EACH_ACTIVE(lane, c) EACH_BIT(lane, (c)->before.exec)
#define EACH_IN_WAVE(lane, c) for (u32 lane = 0; lane < (c)->lanes; lane++)
static inline bool is_active(const Check *c, Integer lane) { return field(c->before.exec, lane, 1); }
static inline u64 all_lanes(const Check *c) { return low_bits(c->lanes); }
static inline u32 draw(Check *c, u32 bound) { return random_below(&c->tally->random, bound); }
static inline u64 draw_bits(Check *c) { return random_bits(&c->tally->random); }
static inline Integer draw_operand(Check *c, ValueType type)
{
    return random_operand(&c->tally->random, type, type_bits(type));
}

/* In each lane that is on. `value` may use `lane`. */
#define EXPECT_LANES(c, vgpr, bits, value) \
    EACH_ACTIVE(lane, c) \
    expect_vector(c, vgpr, lane, bits, value)
/* In every lane. */
#define GIVE_LANES(c, vgpr, bits, value) \
    EACH_IN_WAVE(lane, c) \
    give_vector(c, vgpr, lane, bits, value)
/* A whole check whose code leaves `value` in RESULT. */
#define CHECK_RESULT(c, cpu, bits, value, ...) \
    do { \
        begin(c, cpu); \
        EXPECT_LANES(c, RESULT, bits, value); \
        run(c, __VA_ARGS__); \
    } while (0)
/* Short for the lane's value, within these macros. */
#define LANE_HAS(vgpr, bits) vector(c, vgpr, lane, bits)
