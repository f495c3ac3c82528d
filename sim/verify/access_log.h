/* What one lane of a trial did to memory: the pages that it touched, and the order of its accesses.
 *
 * One lane keeps this cheap, and each trial follows another. */
#pragma once

#include "sim/inputs/lines.h"

enum { PAGE_BYTES = 4096, LONGEST_ACCESS_LOG = 1 << 12 };

/* An access, or with no `access` a fence. */
typedef struct {
    const Step *step;
    const Access *access;
    u64 address;
    u32 value_at; /* in the log's `values`, for a store */
    u8 space;
    bool has_open_value; /* it stores something that the new code may change */
} Touch;

typedef struct {
    const Step *step;
    u64 page;
} PageLoad;

typedef struct AccessLog {
    u32 lane;             /* of the first wave */
    bool keeps_pages;     /* for the original */
    bool keeps_all_pages; /* those of every lane */
    bool keeps_order;

    LineTable pages;
    VEC(PageLoad) page_loads; /* that could fault, where `keeps_pages` is off */
    const Step *wide_access;  /* the first whose address has more than ADDRESS_BITS */
    VEC(Touch) touches;
    Indexes values;
    bool overflowed;
    Arena arena;
} AccessLog;

void access_log_reset(AccessLog *log, u32 lane);
void access_log_free(AccessLog *log);
/* Before the access is made. */
void log_access(Wave *wave, const Step *step, u64 lanes, const u64 *addresses);
/* For one round of a block move, which has no order. */
void log_pages(Wave *wave, const Step *step, const Access *access, u64 lanes, const u64 *addresses);
/* With an address before its upper bits are dropped. */
void log_width(AccessLog *log, const Step *step, MemorySpace space, u64 address, u64 offset);
void log_fence(Wave *wave, const Step *step);
static inline bool log_has_page(const AccessLog *log, u64 page) { return line_find(&log->pages, page) != NULL; }
