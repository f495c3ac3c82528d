#include "isa/mir/release.h"

typedef struct {
    const char *text;
    ReleaseClues range;
} Clue;

/* llc prints its own data layout, whatever the input had. These are the parts that have changed. */
static const Clue layouts[] = {
    {"-G1-ni:7\"", {16, 16}},
    {"-p8:128:128-i64", {17, 17}},
    {"-p8:128:128-p9", {18, 20}},
    {"\"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48", {21, 21}},
    {"\"e-m:e-p:64:64", {22, 22}},
};

/* A missing key says nothing, since -simplify-mir and people leave keys out. */
static const Clue keys[] = {
    {"hasEHCatchret", {16, 20}},
    {"isOutlined", {17}},
    {"sgprForEXECCopy", {17}},
    {"isChainFunction", {18}},
    {"isCalleeSavedInfoValid", {19}},
    {"noPhis", {20}},
    {"isSSA", {20}},
    {"noVRegs", {20}},
    {"hasInitWholeWave", {20}},
    {"hasEHContTarget", {21}},
    {"dynamicVGPRBlockSize", {21, 22}},
    {"numWaveDispatchSGPRs", {22, 22}},
    {"numKernargPreloadSGPRs", {22, 22}},
};

static void narrow(ReleaseClues *clues, ReleaseClues range)
{
    clues->first = MAX(clues->first, range.first);
    if (range.last && (!clues->last || range.last < clues->last))
        clues->last = range.last;
}

void clues_from_ir(ReleaseClues *clues, const char *ir)
{
    const char *line = strstr(ir, "target datalayout");

    if (!line)
        return;
    for (u32 i = 0; i < COUNT(layouts); i++)
        if (memmem(line, strcspn(line, "\n"), layouts[i].text, strlen(layouts[i].text)))
            narrow(clues, layouts[i].range);
}

void clues_from_key(ReleaseClues *clues, const char *key)
{
    for (u32 i = 0; i < COUNT(keys); i++)
        if (*key == *keys[i].text && equals(key, keys[i].text))
            narrow(clues, keys[i].range);
}

/* Clues that contradict each other come from an old file that has been kept up to date by hand. */
Release release_of(ReleaseClues clues) { return clues.first <= clues.last ? clues.first : RELEASE_UNTOLD; }
