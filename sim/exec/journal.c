#include "sim/exec/journal.h"

void journal_commit(const Journal *journal, u32 first, u32 end)
{
    for (const PendingStore *store = journal->stores; store < journal->stores + journal->count; store++) {
        if (store->wave - first >= end - first)
            continue;
        switch (store->size) {
#define STORE_LANES(size) \
    case size: \
        store_lanes(store->bytes, store->offsets, store->values, store->mask, size); \
        break;
            MAPPED_SIZES(STORE_LANES)
        default: /* a whole chunk's, in line, as if of one lane */
            memcpy(store->bytes + store->offsets[0], store->values, store->size);
        }
    }
}
