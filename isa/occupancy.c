#include "isa/occupancy.h"

#include "isa/reg.h"

enum { SGPRS_WITH_INIT_BUG = 96, GCN_SGPRS = 102, WAVES_WITH_MOST_SGPRS = 7, BARRIERS_PER_CU = 16 };

/* More than any target has, and small enough not to overflow or to take long to search. */
enum { ABSURD_LDS_BYTES = 1 << 30, ABSURD_USE = 1 << 20 };

u32 vector_registers(Target target, Demand demand)
{
    return target_has(target, HAS_GFX90A) && demand.agprs ? round_up(demand.vgprs, AGPR_ALIGN) + demand.agprs
                                                          : MAX(demand.vgprs, demand.agprs);
}

static u32 waves_for_vgprs(Target target, Demand demand, u32 vgprs)
{
    const u32 scale = 64U / target.lanes;
    (void)demand;
    return target.processor->vgpr_file * scale / round_up(MAX(vgprs, 1U), target.processor->vgpr_granule * scale);
}

/* VCC, XNACK_MASK and FLAT_SCRATCH are carved from the end of a wave's SGPRs, in that order. */
static u32 special_sgprs(Target target, Demand demand)
{
    if (demand.uses_flat_scratch || target_has(target, HAS_GFX940))
        return 6;
    if (target.xnack)
        return 4;
    return demand.uses_vcc ? 2 : 0;
}

static u32 waves_for_sgprs(Target target, Demand demand, u32 sgprs)
{
    static const struct {
        u32 most_sgprs, waves;
    } steps[] = {{80, 10}, {88, 9}, {100, 8}};
    const u32 total =
        target_has(target, HAS_SGPR_INIT_BUG) ? SGPRS_WITH_INIT_BUG : sgprs + special_sgprs(target, demand);

    if (target_has(target, HAS_GFX10))
        return ~0U;
    for (u32 i = 0; i < COUNT(steps); i++)
        if (total <= steps[i].most_sgprs)
            return steps[i].waves;
    return WAVES_WITH_MOST_SGPRS;
}

/* From gfx10 on, a workgroup can have only half of what the four SIMDs share. */
u32 workgroup_lds_limit(Target target) { return target.processor->lds_bytes >> target_has(target, HAS_GFX10); }

static u32 waves_for_lds(Target target, Demand demand, u32 bytes)
{
    const bool is_half = target_has(target, HAS_GFX10) && target.cu_mode;
    const u32 simds = is_half ? 2 : 4, slots = target.processor->max_waves * simds;
    const u32 barriers = target_has(target, HAS_GFX10) && !is_half ? 2 * BARRIERS_PER_CU : BARRIERS_PER_CU;
    const u32 granule = target.processor->lds_granule;
    const u32 fitting =
        bytes ? (target.processor->lds_bytes >> is_half) / round_up(MIN(bytes, ABSURD_LDS_BYTES), granule) : slots;
    const u32 most_waves = target_waves_for(target, demand.most_block);
    u32 best = 0;

    for (u32 waves = target_waves_for(target, demand.least_block); waves <= most_waves; waves++) {
        const u32 groups = MIN(fitting, waves == 1 ? slots : MIN(slots / waves, barriers));
        best = MAX(best, (groups * waves + simds - 1) / simds);
    }
    return best;
}

Occupancy occupancy_of(Target target, Demand demand)
{
    const struct {
        const char *name;
        u32 (*waves)(Target, Demand, u32);
        u32 used, step;
    } resources[] = {
        {"workgroup size", waves_for_lds, 0, 1},
        {"lds", waves_for_lds, demand.lds_bytes, target.processor->lds_granule},
        {"vgprs", waves_for_vgprs, vector_registers(target, demand), 1},
        {"sgprs", waves_for_sgprs, demand.sgprs, 1},
    };
    Occupancy occupancy = {target.processor->max_waves, "hardware", 0};

    if (demand.wave_cap && demand.wave_cap < occupancy.waves)
        occupancy = (Occupancy){demand.wave_cap, "attribute", 0};
    for (u32 i = 0; i < COUNT(resources); i++) {
        const u32 used = resources[i].used, step = resources[i].step,
                  fitting = resources[i].waves(target, demand, used), waves = MAX(fitting, 1U);
        if (waves == occupancy.waves)
            occupancy.excess = 0;
        if (waves >= occupancy.waves)
            continue;
        u32 allowed = MIN(used, ABSURD_USE) / step * step;
        while (allowed && resources[i].waves(target, demand, allowed) <= waves)
            allowed -= step;
        const bool gains = resources[i].waves(target, demand, allowed) > waves;
        occupancy = (Occupancy){waves, resources[i].name, gains ? used - allowed : 0};
    }
    return occupancy;
}

Budget occupancy_budget(Target target, Demand demand, u32 waves)
{
    const u32 scale = 64U / target.lanes, granule = target.processor->vgpr_granule * scale;
    const u32 addressable = ADDRESSABLE_VGPRS + (target_has(target, HAS_GFX90A) ? AGPR_COUNT : 0);
    const u32 all_sgprs = target_has(target, HAS_GFX10) ? SGPR_COUNT : GCN_SGPRS;
    Budget budget = {MIN(target.processor->vgpr_file * scale / waves / granule * granule, addressable), all_sgprs};

    while (budget.sgprs && waves_for_sgprs(target, demand, budget.sgprs) < waves)
        budget.sgprs--;
    budget.sgprs_cost_waves = budget.sgprs < all_sgprs;
    return budget;
}
