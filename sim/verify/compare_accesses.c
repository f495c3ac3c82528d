/* Accesses that the new code makes and the original gives it no right to. */
#include "sim/verify/search.h"

static bool has_fault(Search *search, FaultId fault, Doer doer)
{
    return found(search,
                 (Difference){DIFFERS_IN_ACCESS, doer.lane, .serials = {0, doer.serial}, .deed = fault_text(fault)});
}

/* The module's variables and what the launch provides are always there. */
static bool may_be_missing(const Search *search, u64 page)
{
    const Setup *setup = search->sides[0]->setup;
    const u64 address = page * PAGE_BYTES;
    const u32 high = (u32)(address >> 32);

    if (log_has_page(&search->sides[0]->log, page) || high - REGION_FIRST < REGION_BUFFERS - REGION_FIRST)
        return false;
    const IrSymbol *symbol = high >= REGION_SYMBOLS ? symbol_by_number(setup->changed->module, setup->original->module,
                                                                       high - REGION_SYMBOLS)
                                                    : NULL;
    return !(symbol && (u32)address < symbol->size);
}

bool accesses_differ(Search *search)
{
    const Side *original = search->sides[0], *changed = search->sides[1];
    const u32 added = changed->faults.kinds & ~original->faults.kinds;

    if (added) {
        const FaultId fault = (FaultId)__builtin_ctz(added);
        return has_fault(search, fault, changed->faults.first[fault]);
    }
    if (search->added_store.kind)
        return found(search, search->added_store);
    if (changed->log.has_wide_access && !original->log.has_wide_access)
        return has_fault(search, FAULT_wide_address, changed->log.wide_access);
    EACH(load, changed->log.page_loads)
        if (may_be_missing(search, load->page))
            return has_fault(search, FAULT_added_load, load->doer);
    return false;
}
