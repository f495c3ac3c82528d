#include "isa/counters.h"

typedef enum { GENERATION_GCN, GENERATION_GFX10, GENERATION_GFX11, GENERATION_GFX12, GENERATIONS } Generation;

static Generation generation_of(Target target)
{
    if (target_has(target, HAS_GFX12))
        return GENERATION_GFX12;
    if (target_has(target, HAS_GFX11))
        return GENERATION_GFX11;
    return target_has(target, HAS_GFX10) ? GENERATION_GFX10 : GENERATION_GCN;
}

typedef struct {
    u8 shift, bits;
} Field;

/* A count, of which some encodings keep the high bits apart. No bits: the instruction does not wait for it. */
typedef struct {
    Field low, high;
} CountField;

/* clang-format off */
static const struct {
    const char *name, *gfx12_name;
    u8 bits[GENERATIONS];
} counters[COUNTERS] = {
    [COUNTER_VM]   = {"vmcnt",   "loadcnt",  {6, 6, 6, 6}},
    [COUNTER_LGKM] = {"lgkmcnt", "dscnt",    {4, 6, 6, 6}},
    [COUNTER_VS]   = {"vscnt",   "storecnt", {0, 6, 6, 6}},
    [COUNTER_KM]   = {"kmcnt",   "kmcnt",    {0, 0, 0, 5}},
};

static const struct {
    bool is_ordered;
    u8 counter[GENERATIONS];
} queues[QUEUES] = {
    [QUEUE_VECTOR]       = {true,  {COUNTER_VM,   COUNTER_VM,   COUNTER_VM,   COUNTER_VM}},
    [QUEUE_VECTOR_STORE] = {true,  {COUNTER_VM,   COUNTER_VS,   COUNTER_VS,   COUNTER_VS}},
    [QUEUE_LDS]          = {true,  {COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM}},
    [QUEUE_GDS]          = {true,  {COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM}},
    [QUEUE_SCALAR]       = {false, {COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM, COUNTER_KM}},
    [QUEUE_MESSAGE]      = {true,  {COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM, COUNTER_KM}},
    [QUEUE_FLAT_VECTOR]  = {false, {COUNTER_VM,   COUNTER_VM,   COUNTER_VM,   COUNTER_VM}},
    [QUEUE_FLAT_LDS]     = {false, {COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM, COUNTER_LGKM}},
};

#define EVERY_COUNTER {{{0, 6}}, {{0, 6}}, {{0, 6}}, {{0, 6}}}, .ignores_immediate = true

/* Where each wait keeps its counts, from a generation on; the last row that applies holds (Mesa, wait_imm::unpack). */
static const struct {
    OperationId id;
    Generation since;
    CountField fields[COUNTERS];
    bool ignores_immediate; /* so that each count reads as 0 */
} waits[] = {
    {OP_S_WAITCNT,             GENERATION_GCN,   {[COUNTER_VM] = {{0, 4}, {14, 2}}, [COUNTER_LGKM] = {{8, 4}}}},
    {OP_S_WAITCNT,             GENERATION_GFX10, {[COUNTER_VM] = {{0, 4}, {14, 2}}, [COUNTER_LGKM] = {{8, 6}}}},
    {OP_S_WAITCNT,             GENERATION_GFX11, {[COUNTER_VM] = {{10, 6}},         [COUNTER_LGKM] = {{4, 6}}}},
    {OP_S_WAITCNT,             GENERATION_GFX12, EVERY_COUNTER}, /* RDNA4 ISA, 16.5 */
    {OP_S_WAITCNT_VMCNT,       GENERATION_GCN,   {[COUNTER_VM] = {{0, 6}}}},
    {OP_S_WAITCNT_LGKMCNT,     GENERATION_GCN,   {[COUNTER_LGKM] = {{0, 6}}}},
    {OP_S_WAITCNT_VSCNT,       GENERATION_GCN,   {[COUNTER_VS] = {{0, 6}}}},
    {OP_S_WAIT_IDLE,           GENERATION_GCN,   EVERY_COUNTER},
    {OP_S_WAIT_LOADCNT,        GENERATION_GFX12, {[COUNTER_VM] = {{0, 6}}}},
    {OP_S_WAIT_STORECNT,       GENERATION_GFX12, {[COUNTER_VS] = {{0, 6}}}},
    {OP_S_WAIT_DSCNT,          GENERATION_GFX12, {[COUNTER_LGKM] = {{0, 6}}}},
    {OP_S_WAIT_KMCNT,          GENERATION_GFX12, {[COUNTER_KM] = {{0, 5}}}},
    {OP_S_WAIT_LOADCNT_DSCNT,  GENERATION_GFX12, {[COUNTER_VM] = {{8, 6}},          [COUNTER_LGKM] = {{0, 6}}}},
    {OP_S_WAIT_STORECNT_DSCNT, GENERATION_GFX12, {[COUNTER_VS] = {{8, 6}},          [COUNTER_LGKM] = {{0, 6}}}},
    /* These count only image loads, which are not tracked. */
    {OP_S_WAIT_SAMPLECNT,      GENERATION_GFX12},
    {OP_S_WAIT_BVHCNT,         GENERATION_GFX12},
};

/* Operations that join a queue although their rows are of no memory unit. Invalidations before gfx12 are left out, as in
 * LLVM, which only asks for stronger waits than the hardware may need. */
static const struct {
    OperationId id;
    Queue queue;
} other_operations[] = {
    {OP_BUFFER_WBL2,                  QUEUE_VECTOR},
    {OP_GLOBAL_INV,                   QUEUE_VECTOR},
    {OP_GLOBAL_WB,                    QUEUE_VECTOR_STORE},
    {OP_GLOBAL_WBINV,                 QUEUE_VECTOR_STORE},
    {OP_S_DCACHE_WB,                  QUEUE_SCALAR},
    {OP_S_DCACHE_WB_VOL,              QUEUE_SCALAR},
    {OP_S_BARRIER_SIGNAL_ISFIRST_IMM, QUEUE_SCALAR},
    {OP_S_SENDMSG,                    QUEUE_MESSAGE},
    {OP_S_SENDMSGHALT,                QUEUE_MESSAGE},
    {OP_S_SENDMSG_RTN_B32,            QUEUE_MESSAGE},
    {OP_S_SENDMSG_RTN_B64,            QUEUE_MESSAGE},
};
/* clang-format on */

enum { GFX8_VM_BITS = 4 };

static u32 counter_bits(Counter counter, Target target)
{
    if (counter == COUNTER_VM && !target_has(target, HAS_GFX9))
        return GFX8_VM_BITS;
    return counters[counter].bits[generation_of(target)];
}

const char *counter_name(Counter counter, Target target)
{
    return target_has(target, HAS_GFX12) ? counters[counter].gfx12_name : counters[counter].name;
}

static Queues only(Queue queue) { return (Queues)(1U << queue); }

Queue queue_of_unit(CostClass unit, bool only_stores, Target target)
{
    if (unit != COST_VMEM)
        return unit == COST_LDS ? QUEUE_LDS : QUEUE_SCALAR;
    return only_stores && target_has(target, HAS_GFX10) ? QUEUE_VECTOR_STORE : QUEUE_VECTOR;
}

static Queues vector_queues(const Opcode *opcode, AddressSpace space, Target target)
{
    const bool only_stores = !opcode->results && (opcode->row->access & STORES || opcode->traits & SPILL);
    const Queue queue = queue_of_unit(COST_VMEM, only_stores, target);

    /* The waves of a split workgroup have no LDS. */
    if (opcode->segment != SEGMENT_FLAT || target.tg_split)
        return only(queue);
    if (space != SPACE_FLAT)
        return only(space == SPACE_LDS ? QUEUE_LDS : queue);
    if (target_has(target, HAS_GFX10))
        return only(queue) | only(QUEUE_LDS);
    return only(QUEUE_FLAT_VECTOR) | only(QUEUE_FLAT_LDS);
}

Queues queues_of(const Opcode *opcode, AddressSpace space, Target target)
{
    switch (opcode->row->cost) {
    case COST_VMEM:
        return vector_queues(opcode, space, target);
    case COST_LDS:
        return only(space == SPACE_REGION ? QUEUE_GDS : QUEUE_LDS);
    case COST_SMEM:
        return only(QUEUE_SCALAR);
    default:
        break;
    }
    for (u32 i = 0; i < COUNT(other_operations); i++)
        if (other_operations[i].id == opcode->id)
            return only(other_operations[i].queue);
    return 0;
}

Counter queue_counter(Queue queue, Target target) { return queues[queue].counter[generation_of(target)]; }

bool queue_is_ordered(Queue queue) { return queues[queue].is_ordered; }

/* A count of all ones waits for nothing, so the one below it is the loosest wait. */
u32 count_that_completes(Queue queue, u32 younger, Target target)
{
    const u32 loosest = (u32)low_bits(counter_bits(queue_counter(queue, target), target)) - 1;
    return queue_is_ordered(queue) ? MIN(younger, loosest) : 0;
}

bool operation_waits(OperationId id)
{
    for (u32 i = 0; i < COUNT(waits); i++)
        if (waits[i].id == id)
            return true;
    return false;
}

static u32 field_of(u32 immediate, Field field) { return immediate >> field.shift & (u32)low_bits(field.bits); }

static u8 count_in(u32 immediate, CountField field, u32 bits)
{
    const u32 all = (u32)low_bits(bits);
    const u32 count = (field_of(immediate, field.low) | field_of(immediate, field.high) << field.low.bits) & all;

    return field.low.bits && count != all ? (u8)count : ANY_COUNT;
}

Wait wait_of(OperationId id, u32 immediate, Target target)
{
    Wait wait;

    memset(wait.allowed, ANY_COUNT, sizeof wait.allowed);
    for (u32 i = 0; i < COUNT(waits); i++) {
        if (waits[i].id != id || waits[i].since > generation_of(target))
            continue;
        const u32 counts = waits[i].ignores_immediate ? 0 : immediate;
        for (Counter counter = 0; counter < COUNTERS; counter++)
            wait.allowed[counter] = count_in(counts, waits[i].fields[counter], counter_bits(counter, target));
    }
    return wait;
}
