#include "isa/relatives.h"

#include <stdio.h>

OperationId operation_commuted(OperationId id)
{
    static const OperationId mirrors[][2] = {
        {OP_V_SUB_U32, OP_V_SUBREV_U32}, {OP_V_SUB_CO_U32, OP_V_SUBREV_CO_U32}, {OP_V_SUBB_U32, OP_V_SUBBREV_U32},
        {OP_V_SUB_U16, OP_V_SUBREV_U16}, {OP_V_SUB_F32, OP_V_SUBREV_F32},       {OP_V_SUB_F16, OP_V_SUBREV_F16},
    };
    const Operation *row = operation(id);

    if (row->traits & COMMUTES)
        return id;
    for (u32 i = 0; i < COUNT(mirrors); i++)
        if (mirrors[i][0] == id || mirrors[i][1] == id)
            return mirrors[i][mirrors[i][0] == id];
    if (!(row->traits & VOPC) || row->sources[0] != row->sources[1])
        return OP_UNKNOWN;

    /* A comparison mirrors by trading the L of LT and LE for a G, and back. */
    char name[32];
    snprintf(name, sizeof name, "%s", row->name);
    char *relation = name + strlen("V_CMP_") + (name[strlen("V_CMP_")] == 'N');
    if ((relation[0] == 'L' || relation[0] == 'G') && (relation[1] == 'T' || relation[1] == 'E'))
        relation[0] = relation[0] == 'L' ? 'G' : 'L';
    return operation_find(name);
}
