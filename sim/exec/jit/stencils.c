/* A stencil for each lane function and each form. None is ever called. The Makefile gives this file its own flags. */
#include "sim/exec/jit/stencil.h"
#include "sim/exec/rows/predicates.h"

#ifdef __AVX512F__

typedef struct {
    Vector operands[STEP_SOURCES][2], k;
    __mmask16 mask, lanes[2];
} Ports;

#define IN_PORTS \
    register Vector a0 __asm__("zmm16"), a1 __asm__("zmm17"), b0 __asm__("zmm18"), b1 __asm__("zmm19"), \
        c0 __asm__("zmm20"), c1 __asm__("zmm21"), k __asm__("zmm22"); \
    register __mmask16 mask __asm__("k1"), low_lanes __asm__("k6"), high_lanes __asm__("k7")

/* One statement takes all operands, and one gives all results, or the compiler could use a port in between. */
LANE_INLINE Ports take_ports(void)
{
    IN_PORTS;

    __asm__ volatile(""
                     : "=v"(a0), "=v"(a1), "=v"(b0), "=v"(b1), "=v"(c0), "=v"(c1), "=v"(k), "=k"(mask), "=k"(low_lanes),
                       "=k"(high_lanes));
    return (Ports){{{a0, a1}, {b0, b1}, {c0, c1}}, k, mask, {low_lanes, high_lanes}};
}

#define GIVE(ports, ...) \
    IN_PORTS; \
    a0 = (ports)->operands[0][0], a1 = (ports)->operands[0][1], b0 = (ports)->operands[1][0]; \
    b1 = (ports)->operands[1][1], c0 = (ports)->operands[2][0], c1 = (ports)->operands[2][1]; \
    k = (ports)->k, mask = (ports)->mask, low_lanes = (ports)->lanes[0], high_lanes = (ports)->lanes[1]; \
    __asm__ volatile("" \
                     : \
                     : "v"(a0), "v"(a1), "v"(b0), "v"(b1), "v"(c0), "v"(c1), "v"(k), "k"(mask), "k"(low_lanes), \
                       "k"(high_lanes), __VA_ARGS__)

LANE_INLINE void give_mask(const Ports *ports, u32 bits)
{
    register __mmask16 result __asm__("k2") = (__mmask16)bits;
    GIVE(ports, "k"(result));
}

LANE_INLINE void give_row(const Ports *ports, Vector row)
{
    register Vector result __asm__("zmm23") = row;
    GIVE(ports, "v"(result));
}

LANE_INLINE void give_joined(const Ports *ports, Vector first, Vector second)
{
    register Vector result __asm__("zmm23") = first, second_result __asm__("zmm24") = second;
    GIVE(ports, "v"(result), "v"(second_result));
}

LANE_INLINE void read_port(Strip *strip, const Ports *ports, u32 source, OperandShape shape, bool is_joined)
{
    const Vector *operand = ports->operands[source], zero = splat(0);

    store_vector(strip->narrow, shape == SHAPE_NONE ? zero : operand[0]);
    if (shape == SHAPE_MASK)
        store_vector(strip->narrow, _mm512_maskz_mov_epi32(ports->mask, splat(1)));
    if (!is_joined)
        return;
    store_vector(strip->wide, shape == SHAPE_NONE ? zero : operand[0]);
    store_vector(strip->wide + STRIP / 2, shape == SHAPE_NONE ? zero : operand[1]);
}

LANE_INLINE void give_strip(const Ports *ports, Strip *result, OperandShape shape, bool is_joined)
{
    if (is_joined && shape == SHAPE_ROW) {
        give_joined(ports, load_vector(result->wide), load_vector(result->wide + STRIP / 2));
        return;
    }
    if (is_joined)
        strip_split(result->narrow, result->high, result->wide);
    if (shape == SHAPE_ROW)
        give_row(ports, load_vector(result->narrow));
    else
        give_mask(ports, _mm512_test_epi32_mask(load_vector(result->narrow), load_vector(result->narrow)));
}

static void settle_f32(void)
{
    const Ports ports = take_ports();
    give_row(&ports, settled_floats(ports.operands[0][0]));
}

/* For one of the two vectors. */
static void settle_f64(void)
{
    const Ports ports = take_ports();
    give_row(&ports, settled_doubles(ports.operands[0][0]));
}

#define STENCIL(stencil, name, R, A, B, C, fixed_k, takes_k) \
    static void stencil(void) \
    { \
        const Ports ports = take_ports(); \
        Strip a, b, c, result; \
        u32 k[STRIP]; \
        store_vector(k, ports.k); \
        read_port(&a, &ports, 0, SHAPE_##A, name##_is_wide); \
        read_port(&b, &ports, 1, SHAPE_##B, name##_is_wide); \
        read_port(&c, &ports, 2, SHAPE_##C, name##_is_wide); \
        if (SHAPE_##R == SHAPE_MASK && has_direct_bits(LANE_##name, fixed_k)) { \
            give_mask(&ports, direct_bits(LANE_##name, &a, &b, SHAPE_##C == SHAPE_MASK, ports.mask, fixed_k)); \
        } else if (LANE_##name == LANE_select && SHAPE_##C == SHAPE_MASK) { \
            give_row(&ports, blended(load_vector(a.narrow), load_vector(b.narrow), ports.mask, 0)); \
        } else { \
            strip_##name(&result, &a, &b, &c, (Manner){fixed_k, (takes_k) ? k : NULL, .leaves_nans = true}); \
            give_strip(&ports, &result, SHAPE_##R, name##_is_wide); \
        } \
    }
#define STENCILS(stem, name, R, A, B, C, fixed_k) \
    STENCIL(stem##_for_no_k, name, R, A, B, C, fixed_k, false) \
    STENCIL(stem##_for_any_k, name, R, A, B, C, fixed_k, !(fixed_k))
#define SETTLE(name) (name##_gives_doubles ? settle_f64 : name##_gives_floats ? settle_f32 : NULL)
#define LISTED(stem, name) {stem##_for_no_k, stem##_for_any_k, SETTLE(name), name##_is_wide},

#define DEFINE_COLD(name)
#define DEFINE_HOT(name) STENCILS(name, name, ROW, ROW, ROW, ROW, 0U)
#define DEFINE_WHOLE DEFINE_HOT
#define DEFINE_OWN DEFINE_HOT
#define LANE(name, R, A, B, C, speed, ...) DEFINE_##speed(name)
#include "sim/step/lanes.def"
#undef LANE

#define FORM(name, R, A, B, C, order, ...) \
    STENCILS(name##_##R##_##A##_##B##_##C##__VA_ARGS__, name, R, A, B, C, (u32)FORM_K(__VA_ARGS__))
#include "sim/exec/forms.def"
#undef FORM

#define LIST_COLD(name) {NULL},
#define LIST_HOT(name) LISTED(name, name)
#define LIST_WHOLE LIST_HOT
#define LIST_OWN LIST_HOT
static const LaneStencils of_lanes[LANE_COUNT] = {
#define LANE(name, R, A, B, C, speed, ...) LIST_##speed(name)
#include "sim/step/lanes.def"
#undef LANE
};

static const LaneStencils of_forms[] = {
#define FORM(name, R, A, B, C, order, ...) LISTED(name##_##R##_##A##_##B##_##C##__VA_ARGS__, name)
#include "sim/exec/forms.def"
#undef FORM
};

/* Each distance or constant here is STENCIL_HOLE. The bases are those of run_compiled. */
#define PLUMBING(X) \
    X(load_row, "vmovdqu32 0x7fffffff(%r13), %zmm23") \
    X(load_scalar, "vpbroadcastd 0x7fffffff(%r14), %zmm23") \
    X(load_constant, "movl $0x7fffffff, %eax; vpbroadcastd %eax, %zmm23") \
    X(load_mask, "kmovw 0x7fffffff(%r15), %k1") \
    X(store_row, "vmovdqu32 %zmm16, 0x7fffffff(%r13)") \
    X(zero, "vpxord %zmm23, %zmm23, %zmm23")
#define STRIP_PLUMBING(X, lanes, held) \
    X(load_##lanes, "kmovw 0x7fffffff(%r15), %" #lanes) \
    X(store_row_##lanes, "vmovdqu32 %zmm16, 0x7fffffff(%r13){%" #lanes "}") \
    X(hold_##held, "kmovw %k2, %" #held) \
    X(hold_in_##lanes, "kandw %k2, %" #lanes ", %" #held) \
    X(load_##held, "kmovw 0x7fffffff(%r15), %" #held) \
    X(store_##held, "kmovw %" #held ", 0x7fffffff(%r15)") \
    X(take_##held, "kmovw %" #held ", %k1")
#define DEFINE_PLUMBING(name, instruction) \
    static void plumb_##name(void) { __asm__(instruction); }
#define LIST_PLUMBING(name, instruction) .name = plumb_##name,
#define LIST_IN_ORDER(name, instruction) plumb_##name,
PLUMBING(DEFINE_PLUMBING)
STRIP_PLUMBING(DEFINE_PLUMBING, k6, k4)
STRIP_PLUMBING(DEFINE_PLUMBING, k7, k5)

STENCIL(plumb_pack, mov, MASK, ROW, NONE, NONE, 0U, false)
STENCIL(plumb_unpack, mov, ROW, MASK, NONE, NONE, 0U, false)

/* Each gives one of the two vectors, so that one which nothing reads costs nothing. */
#define JOIN_AND_SPLIT(half) \
    static void join_##half(void) \
    { \
        const Ports ports = take_ports(); \
        Strip a; \
        store_vector(a.narrow, ports.operands[0][0]); \
        store_vector(a.high, ports.operands[0][1]); \
        strip_join(a.wide, a.narrow, a.high); \
        give_row(&ports, load_vector(a.wide + (half)*STRIP / 2)); \
    } \
    static void split_##half(void) \
    { \
        const Ports ports = take_ports(); \
        Strip a; \
        read_port(&a, &ports, 0, SHAPE_ROW, true); \
        strip_split(a.narrow, a.high, a.wide); \
        give_row(&ports, load_vector((half) ? a.high : a.narrow)); \
    }
JOIN_AND_SPLIT(0)
JOIN_AND_SPLIT(1)

#define EIGHT(kind, tens) \
    kind #tens "0", kind #tens "1", kind #tens "2", kind #tens "3", kind #tens "4", kind #tens "5", kind #tens "6", \
        kind #tens "7"

/* The bases are in registers that a function must keep, so no stencil has a use for them. */
static const Step *run_compiled(Wave *wave, const Step *step)
{
    const u8 *code = wave->executable->code + step->code_offset;
    const size_t last_member = (1U << wave->spread) - 1;

    EACH_BIT(index, wave->chunks) {
        register const u32 *rows __asm__("r13") = wave->file + index * CHUNK;
        register const u32 *scalars __asm__("r14") = wave->file + (index & last_member);
        register const u32 *masks __asm__("r15") = wave->file + index;
        __asm__ volatile("call *%0"
                         :
                         : "r"(code), "b"(&stencils_avx512), "r"(rows), "r"(scalars), "r"(masks)
                         : "memory", "cc", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", EIGHT("k", ),
                           EIGHT("xmm", ), "xmm8", "xmm9", EIGHT("xmm", 1), "xmm18", "xmm19", EIGHT("xmm", 2), "xmm28",
                           "xmm29", "xmm30", "xmm31");
    }
    _mm256_zeroupper();
    return step_after(step);
}

const Stencils stencils_avx512 = {
    of_lanes,
    of_forms,
    {PLUMBING(LIST_PLUMBING).pack = plumb_pack, .unpack = plumb_unpack, .settle_f32 = settle_f32,
     .settle_f64 = settle_f64, .join = {join_0, join_1}, .split = {split_0, split_1},
     .of_strips = {{STRIP_PLUMBING(LIST_IN_ORDER, k6, k4)}, {STRIP_PLUMBING(LIST_IN_ORDER, k7, k5)}}},
    run_compiled,
};

#endif
