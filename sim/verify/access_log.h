/* An observer of what one lane of a trial did to memory: the pages that it touched, and the order of its accesses.
 *
 * One lane keeps this cheap, and each trial follows another. */
#pragma once

#include "sim/exec/lines.h"
#include "sim/exec/wave.h"

enum { PAGE_BYTES = 4096, LONGEST_ACCESS_LOG = 1 << 12 };

/* An access, or with no `bytes` a fence. */
typedef struct {
    Doer doer;
    u32 step_number;
    u32 bytes;
    u64 address;
    u32 value_at; /* in the log's `values`, for a store */
    u8 space, order;
    bool loads, stores, updates; /* the last as one atomic step */
    bool is_volatile, is_invariant, is_bounded, is_unused;
    bool has_open_value; /* it stores something that the new code may change */
    bool is_contended;   /* a compare-and-swap of a word that another lane tries at once */
    bool may_be_dropped; /* a load that the new code makes only across a barrier, where the original has another */
} Touch;

typedef struct {
    Doer doer;
    u64 page;
} PageLoad;

typedef struct AccessLog {
    u32 lane;             /* of the first wave */
    bool keeps_pages;     /* for the original */
    bool keeps_all_pages; /* those of every lane */
    bool keeps_order;
    bool trusts_dereferenceable; /* the original knows of memory that is always there, and so may the new code */
    bool excuses_prologue;       /* the original has none yet */

    LineTable pages;
    VEC(PageLoad) page_loads; /* that could fault, where `keeps_pages` is off */
    Doer wide_access;         /* the first whose address has more than ADDRESS_BITS */
    bool has_wide_access;
    VEC(Touch) touches;
    Indexes values;
    bool overflowed;
    Arena arena;
} AccessLog;

void access_log_reset(AccessLog *log, u32 lane);
void access_log_free(AccessLog *log);
Observer access_log_observer(AccessLog *log);
static inline bool log_has_page(const AccessLog *log, u64 page) { return line_find(&log->pages, page) != NULL; }
