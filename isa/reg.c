#include "isa/reg.h"

#include <ctype.h>
#include <stdlib.h>

static const struct {
    const char *name;
    PhysReg reg;
} named_registers[] = {
    {"exec", {UNIT_EXEC, 64, 0}},
    {"mode", {UNIT_MODE, 32, 0}},
    {"scc", {UNIT_SCC, 32, 0}},
    {"vcc", {UNIT_VCC, 64, 0}},
    {"vcc_lo", {UNIT_VCC, 32, 0}},
    {"vcc_hi", {UNIT_VCC + 1, 32, 0}},
    {"exec_lo", {UNIT_EXEC, 32, 0}},
    {"exec_hi", {UNIT_EXEC + 1, 32, 0}},
    {"m0", {UNIT_M0, 32, 0}},
    {"flat_scr", {UNIT_FLAT_SCR, 64, 0}},
    {"flat_scr_lo", {UNIT_FLAT_SCR, 32, 0}},
    {"flat_scr_hi", {UNIT_FLAT_SCR + 1, 32, 0}},
    {"xnack_mask", {UNIT_XNACK_MASK, 64, 0}},
    {"xnack_mask_lo", {UNIT_XNACK_MASK, 32, 0}},
    {"xnack_mask_hi", {UNIT_XNACK_MASK + 1, 32, 0}},
    {"sgpr_null", {UNIT_NULL, 32, 0}},
    {"sgpr_null_hi", {UNIT_NULL + 1, 32, 0}},
    {"sgpr_null64", {UNIT_NULL, 64, 0}},
    {"src_shared_base", {UNIT_SHARED_BASE, 64, 0}},
    {"src_shared_base_lo", {UNIT_SHARED_BASE, 32, 0}},
    {"src_shared_base_hi", {UNIT_SHARED_BASE + 1, 32, 0}},
    {"src_shared_limit", {UNIT_SHARED_LIMIT, 64, 0}},
    {"src_shared_limit_lo", {UNIT_SHARED_LIMIT, 32, 0}},
    {"src_shared_limit_hi", {UNIT_SHARED_LIMIT + 1, 32, 0}},
    {"src_private_base", {UNIT_PRIVATE_BASE, 64, 0}},
    {"src_private_base_lo", {UNIT_PRIVATE_BASE, 32, 0}},
    {"src_private_base_hi", {UNIT_PRIVATE_BASE + 1, 32, 0}},
    {"src_private_limit", {UNIT_PRIVATE_LIMIT, 64, 0}},
    {"src_private_limit_lo", {UNIT_PRIVATE_LIMIT, 32, 0}},
    {"src_private_limit_hi", {UNIT_PRIVATE_LIMIT + 1, 32, 0}},
    {"sp_reg", {UNIT_SP, 32, 0}},
    {"fp_reg", {UNIT_FP, 32, 0}},
    {"private_rsrc_reg", {UNIT_PRIVATE_RSRC, 128, 0}},
    {"src_vccz", {UNIT_VCCZ, 32, 0}},
    {"src_execz", {UNIT_EXECZ, 32, 0}},
    {"src_scc", {UNIT_SRC_SCC, 32, 0}},
    {"tba", {UNIT_UNMODELLED, 64, 0}},
    {"tba_lo", {UNIT_UNMODELLED, 32, 0}},
    {"tba_hi", {UNIT_UNMODELLED + 1, 32, 0}},
    {"tma", {UNIT_UNMODELLED + 2, 64, 0}},
    {"tma_lo", {UNIT_UNMODELLED + 2, 32, 0}},
    {"tma_hi", {UNIT_UNMODELLED + 3, 32, 0}},
    {"pc_reg", {UNIT_UNMODELLED + 4, 64, 0}},
    {"lds_direct", {UNIT_UNMODELLED + 6, 32, 0}},
    {"src_pops_exiting_wave_id", {UNIT_UNMODELLED + 7, 32, 0}},
    {"asynccnt", {UNIT_UNMODELLED + 8, 32, 0}},
    {"tensorcnt", {UNIT_UNMODELLED + 9, 32, 0}},
    {"src_flat_scratch_base", {UNIT_UNMODELLED + 10, 64, 0}},
    {"src_flat_scratch_base_lo", {UNIT_UNMODELLED + 10, 32, 0}},
    {"src_flat_scratch_base_hi", {UNIT_UNMODELLED + 11, 32, 0}},
    {"sgpr_null128", {UNIT_UNMODELLED + 12, 128, 0}},
    {"sgpr_null256", {UNIT_UNMODELLED + 12, 256, 0}},
};

static const char *const encoding_suffixes[] = {"_ci", "_vi", "_gfx9plus", "_gfxpre11", "_gfx11plus"};

static const struct NumberedFile {
    const char *prefix;
    u16 first, count;
} numbered_files[] = {
    {"vgpr", UNIT_VGPR, VGPR_COUNT},
    {"sgpr", UNIT_SGPR, SGPR_COUNT},
    {"agpr", UNIT_AGPR, AGPR_COUNT},
    {"ttmp", UNIT_TTMP, TTMP_COUNT},
};

/* Reads "p3_p4_p5" or "p3_hi16" for a prefix p, as bits counted from p0. */
static bool parse_run(const char *at, const char *end, const char *prefix, u32 *offset, u32 *bits)
{
    enum { PAST_ANY_FILE = 10000 };
    const size_t prefix_length = strlen(prefix);
    u32 words = 0, first = 0;

    while ((size_t)(end - at) > prefix_length && !memcmp(at, prefix, prefix_length) && isdigit((u8)at[prefix_length])) {
        u32 number = 0;
        for (at += prefix_length; at < end && isdigit((u8)*at) && number < PAST_ANY_FILE; at++)
            number = number * 10 + (u32)(*at - '0');
        if (!words)
            first = number;
        if (number != first + words)
            return false;
        words++;
        *offset = first * 32;
        *bits = words * 32;
        if (at == end)
            return is_tuple_size(words);
        if (*at++ != '_')
            return false;
    }
    if (words != 1 || end - at != 4 || (memcmp(at, "lo16", 4) != 0 && memcmp(at, "hi16", 4) != 0))
        return false;
    *offset += *at == 'h' ? 16 : 0;
    *bits = 16;
    return true;
}

static void print_run(FILE *out, const char *prefix, u32 offset, u32 bits)
{
    for (u32 i = 0; i < words_for(bits); i++)
        fprintf(out, "%s%s%u", i ? "_" : "", prefix, offset / 32 + i);
    if (bits == 16)
        fputs(offset % 32 ? "_hi16" : "_lo16", out);
}

bool phys_parse_plain(const char *name, size_t length, PhysReg *reg)
{
    for (u32 i = 0; i < COUNT(numbered_files); i++) {
        u32 offset = 0, bits = 0;
        if (parse_run(name, name + length, numbered_files[i].prefix, &offset, &bits)) {
            *reg = (PhysReg){(u16)(numbered_files[i].first + offset / 32), (u16)bits, (u8)(offset % 32)};
            return offset + bits <= numbered_files[i].count * 32U;
        }
    }
    for (u32 i = 0; i < COUNT(named_registers); i++) {
        const size_t own = strlen(named_registers[i].name);
        if (length < own || memcmp(name, named_registers[i].name, own) != 0)
            continue;
        *reg = named_registers[i].reg;
        if (length == own)
            return true;
        if (length != own + strlen("_lo16") || reg->bits != 32)
            continue;
        *reg = (PhysReg){reg->unit, 16, starts_with(name + own, "_hi16") ? 16 : 0};
        if (reg->offset || starts_with(name + own, "_lo16"))
            return true;
    }
    return false;
}

bool phys_parse(const char *name, size_t length, PhysReg *reg)
{
    enum { LONGEST_ENCODING_NAME = 256 };
    char plain[LONGEST_ENCODING_NAME];

    if (phys_parse_plain(name, length, reg))
        return true;
    for (u32 i = 0; i < COUNT(encoding_suffixes); i++) {
        const size_t cut = strlen(encoding_suffixes[i]);
        const char *suffix = memmem(name, length, encoding_suffixes[i], cut);
        if (!suffix || length >= sizeof plain)
            continue;
        const int before = (int)(suffix - name), after = (int)(length - cut) - before;
        snprintf(plain, sizeof plain, "%.*s%.*s", before, name, after, suffix + cut);
        return phys_parse_plain(plain, length - cut, reg) && !unit_is_numbered(reg->unit);
    }
    return false;
}

void phys_print(FILE *out, PhysReg reg)
{
    for (const struct NumberedFile *file = numbered_files; file < numbered_files + COUNT(numbered_files); file++) {
        if (reg.unit >= file->first && reg.unit < file->first + file->count) {
            print_run(out, file->prefix, (u32)(reg.unit - file->first) * 32 + reg.offset, reg.bits);
            return;
        }
    }
    for (u32 i = 0; i < COUNT(named_registers); i++) {
        if (phys_equal(named_registers[i].reg, phys_reg(reg.unit, MAX(reg.bits, 32U)))) {
            fputs(named_registers[i].name, out);
            if (reg.bits == 16)
                fputs(reg.offset ? "_hi16" : "_lo16", out);
            return;
        }
    }
    fprintf(out, "unit%u", reg.unit);
}

PhysReg phys_part(PhysReg reg, SubReg sub)
{
    return sub.bits ? (PhysReg){(u16)(reg.unit + sub.offset / 32), sub.bits, (u8)(sub.offset % 32)} : reg;
}

static u8 limits_in(const char *suffixes)
{
    u8 limits = 0;

    if (strstr(suffixes, "_align2"))
        limits |= CLASS_ALIGN2;
    if (strstr(suffixes, "_lo128"))
        limits |= CLASS_LO128;
    if (strstr(suffixes, "_xm0"))
        limits |= CLASS_NO_M0;
    if (strstr(suffixes, "_xexec_hi"))
        limits |= CLASS_NO_EXEC_HI;
    else if (strstr(suffixes, "_xexec"))
        limits |= CLASS_NO_EXEC | CLASS_NO_EXEC_HI;
    return limits;
}

bool class_parse(const char *name, RegClass *class)
{
    static const struct {
        const char *prefix;
        u8 files, limits;
    } families[] = {
        {"vgpr_", FILE_VGPR, 0},
        {"vreg_", FILE_VGPR, 0},
        {"sreg_", FILE_SGPR, 0},
        {"sgpr_", FILE_SGPR, CLASS_NO_M0 | CLASS_NO_EXEC | CLASS_NO_EXEC_HI},
        {"agpr_", FILE_AGPR, 0},
        {"areg_", FILE_AGPR, 0},
        {"av_", FILE_VECTOR, 0},
        {"vs_", FILE_SGPR | FILE_VGPR, 0},
        {"ccr_sgpr_", FILE_SGPR, CLASS_NO_EXEC},
        {"gfx_ccr_sgpr_", FILE_SGPR, CLASS_NO_EXEC},
        {"ttmp_", FILE_SGPR, CLASS_NO_M0 | CLASS_NO_EXEC | CLASS_NO_EXEC_HI},
    };

    for (u32 i = 0; i < COUNT(families); i++) {
        const char *size = name;
        char *rest;
        if (!skip_prefix(&size, families[i].prefix))
            continue;
        if (!skip_prefix(&size, "lo"))
            skip_prefix(&size, "hi");
        const unsigned long bits = strtoul(size, &rest, 10);
        *class = (RegClass){(u16)bits, families[i].files, families[i].limits};
        if (bits == 1) {
            class->bits = 32;
            class->limits |= CLASS_LANE_BOOL;
        } else if (bits > MOST_TUPLE_BITS || (bits != 16 && (bits % 32 || !is_tuple_size((u32)bits / 32)))) {
            return false;
        }
        class->limits |= limits_in(rest);
        return *rest == '\0' || *rest == '_';
    }
    return false;
}

/* Besides sub0_sub1 and sub2_hi16, LLVM spells runs of unusual length as their halves: lo16_hi16_sub1_lo16... */
bool subreg_parse(const char *name, size_t length, SubReg *sub)
{
    const char *at = name, *end = name + length;

    *sub = (SubReg){0};
    while (at < end) {
        u32 offset = 0, bits = 0;
        if (skip_prefix(&at, "sub") && isdigit((u8)*at)) {
            offset = (u32)MIN(strtoul(at, NULL, 10), MOST_TUPLE_WORDS) * 32;
            bits = 32;
            at += strspn(at, "0123456789");
            at += starts_with(at, "_lo16") || starts_with(at, "_hi16");
        }
        const bool is_high = skip_prefix(&at, "hi16");
        if (is_high || skip_prefix(&at, "lo16")) {
            offset += is_high ? 16 : 0;
            bits = 16;
        }
        if (!bits || offset + bits > MOST_TUPLE_BITS || (sub->bits && offset != sub->offset + sub->bits) ||
            (at < end && *at++ != '_'))
            return false;
        *sub = (SubReg){sub->bits ? sub->offset : (u16)offset, (u16)(sub->bits + bits)};
    }
    return sub->bits && at == end;
}

/* LLVM numbers the indices ten to each first word, up to sub16. */
bool subreg_from_number(i64 number, SubReg *sub)
{
    static const SubReg of_first_word[] = {{16, 16}, {0, 16},  {0, 32},  {0, 64},  {0, 96},
                                           {0, 128}, {0, 160}, {0, 192}, {0, 256}, {0, 512}};
    enum { PER_WORD = COUNT(of_first_word), WORDS = 17 };

    if (number < 1 || number > PER_WORD * WORDS)
        return false;
    const u32 word = (u32)(number - 1) / PER_WORD;
    u32 place = (u32)(number - 1) % PER_WORD;
    /* They are sorted by name: hi16, lo16, sub0, but sub1, sub1_hi16, sub1_lo16. */
    if (word && place < 3)
        place = (place + 2) % 3;
    *sub = subreg_compose(subreg_word(word), of_first_word[place]);
    return true;
}

void subreg_print(FILE *out, SubReg sub)
{
    const u32 words = sub.bits / 32U;

    if (sub.bits % 32 == 0 && sub.offset % 32 == 0 && (words <= 6 || words == 8 || words == 16)) {
        print_run(out, "sub", sub.offset, sub.bits);
        return;
    }
    for (u32 at = sub.offset; at < (u32)sub.offset + sub.bits; at += 16) {
        fputs(at > sub.offset ? "_" : "", out);
        if (at < 32)
            fputs(at ? "hi16" : "lo16", out);
        else
            print_run(out, "sub", at, 16);
    }
}
