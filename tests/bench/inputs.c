#include "tests/bench/inputs.h"

#include "sim/driver/supply.h"

#include <stdlib.h>

#define EXEC ", implicit $exec"
#define LIVE_INS "    liveins: $vgpr0_vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3\n"
#define FIRST_WORD "%0:vgpr_32 = COPY $vgpr0"

static void write_constant(FILE *out, u32 n)
{
    fprintf(out, "    %%k%u:sreg_32 = S_MOV_B32 %u\n    %%%u:vgpr_32 = V_XOR_B32_e64 %%k%u, %%%u" EXEC "\n", n, n * 13,
            n, n, n - 1);
}

static void write_float(FILE *out, u32 n)
{
    fprintf(out, "    %%%u:vgpr_32 = V_FMA_F32_e64 1, %%%u, 2, %%%u, 0, %%0, 1, 0, implicit $mode" EXEC "\n", n, n - 1,
            n / 2);
}

static void write_global(FILE *out, u32 n)
{
    enum { PLACES = 200, BYTES = 16 };

    fprintf(out, "    %%d%u:vreg_128_align2 = GLOBAL_LOAD_DWORDX4 %%%u, %u, 0" EXEC "\n", n, n - 1, n % PLACES * BYTES);
    fprintf(out, "    GLOBAL_STORE_DWORDX4 %%0, %%d%u, %u, 0" EXEC "\n", n, n * 7 % PLACES * BYTES);
    fprintf(out, "    %%%u:vreg_64_align2 = COPY %%%u\n", n, n - 1);
}

static void write_buffer(FILE *out, u32 n)
{
    fprintf(out, "    %%%u:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %%%u, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0" EXEC "\n", n,
            n - 1);
}

static void write_formatted(FILE *out, u32 n)
{
    fprintf(
        out,
        "    %%%u:vreg_128_align2 = BUFFER_LOAD_FORMAT_XYZW_OFFEN %%%u.sub0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0" EXEC
        "\n",
        n, n - 1);
}

static void write_product(FILE *out, u32 n)
{
    fprintf(out,
            "    %%%u:areg_512_align2 = V_MFMA_F32_32X32X8F16_e64 $vgpr0_vgpr1, $vgpr0_vgpr1, %%%u, 0, 0, 0, implicit "
            "$mode" EXEC "\n",
            n, n - 1);
}

static void write_wide(FILE *out, u32 n) { fprintf(out, "    %%%u:vreg_1024_align2 = COPY %%%u\n", n, n - 1); }

static void write_block(FILE *out, u32 n)
{
    fprintf(out, "    S_CMP_EQ_U32 $sgpr0, %u, implicit-def $scc\n    S_CBRANCH_SCC1 %%bb.%u, implicit $scc\n", n, n);
    fprintf(out, "  bb.%u:\n" LIVE_INS "    %%%u:vgpr_32 = V_ADD_U32_e32 %u, %%%u" EXEC "\n", n, n, n, n - 1);
}

static void write_generic(FILE *out, u32 n)
{
    static const char *const opcodes[] = {"nsw G_ADD", "G_FMUL", "G_XOR", "G_UMIN", "G_FDIV"};
    fprintf(out, "    %%%u:_(s64) = %s %%%u, %%0\n", n, opcodes[n % COUNT(opcodes)], n - 1);
}

static void write_spill(FILE *out, u32 n)
{
    fprintf(out, "    SI_SPILL_V32_SAVE %%%u, %%stack.%u, $sgpr32, 0" EXEC "\n", n - 1, n);
    fprintf(out, "    %%%u:vgpr_32 = SI_SPILL_V32_RESTORE %%stack.%u, $sgpr32, 0" EXEC "\n", n, (n + 1) / 2);
}

const LongKind *long_kind(u32 index)
{
    static const LongKind kinds[] = {
        {"constants", FIRST_WORD, write_constant, 2},
        {"floats", FIRST_WORD, write_float, 1},
        {"global memory", "%0:vreg_64_align2 = COPY $vgpr0_vgpr1", write_global, 3},
        {"buffer loads", FIRST_WORD, write_buffer, 1},
        {"formatted loads", "%0:vreg_128_align2 = IMPLICIT_DEF", write_formatted, 1},
        {"matrix products", "%0:areg_512_align2 = IMPLICIT_DEF", write_product, 1},
        {"wide registers", "%0:vreg_1024_align2 = IMPLICIT_DEF", write_wide, 1},
        {"blocks", FIRST_WORD, write_block, 3},
        {"generic opcodes", "%0:_(s64) = COPY $vgpr0_vgpr1", write_generic, 1},
        {"spills", FIRST_WORD, write_spill, 2, true},
    };
    return index < COUNT(kinds) ? &kinds[index] : NULL;
}

const char *new_path(Inputs *inputs, const char *suffix)
{
    return arena_printf(&inputs->arena, "%s/%u%s", inputs->folder, inputs->files++, suffix);
}

typedef struct {
    const char *path;
    FILE *out;
} File;

static File create(Inputs *inputs, const char *suffix)
{
    const char *path = new_path(inputs, suffix);
    const File file = {path, fopen(path, "we")};

    if (!file.out) {
        perror(path);
        exit(1);
    }
    return file;
}

static const char *finish(File file)
{
    if (fclose(file.out)) {
        perror(file.path);
        exit(1);
    }
    return file.path;
}

const char *write_long_function(Inputs *inputs, const LongKind *kind, u32 instructions)
{
    const File file = create(inputs, ".mir");
    const u32 count = instructions / kind->lines;

    fputs("name: long\ntracksRegLiveness: true\nmachineFunctionInfo: { stackPtrOffsetReg: '$sgpr32' }\nstack:\n",
          file.out);
    for (u32 slot = 1; kind->has_slots && slot <= count; slot++)
        fprintf(file.out, "  - { id: %u, type: spill-slot, size: 4, alignment: 4 }\n", slot);
    fprintf(file.out, "body: |\n  bb.0:\n" LIVE_INS "    %s\n", kind->first);
    for (u32 number = 1; number <= count; number++)
        kind->write(file.out, number);
    fprintf(file.out, "    S_ENDPGM 0, implicit %%%u\n", count);
    return finish(file);
}

static const char *write_supplied(Inputs *inputs, const Supply *supply, const char *suffix, u32 functions)
{
    const File file = create(inputs, suffix);
    Arena arena = {0};
    Order order = {.target = target_default(processor_find(BENCH_CPU)),
                   .steering = supply->new_steering ? supply->new_steering(&arena) : NULL,
                   .choices = NEW(&arena, Indexes, functions)};

    for (u32 i = 0; i < functions; i++)
        PUSH(&arena, order.names, arena_printf(&arena, "f%u", i));
    fputs(supply->write(&arena, &order, NULL).text, file.out);
    arena_free(&arena);
    return finish(file);
}

const char *write_generated_mir(Inputs *inputs, u32 functions)
{
    return write_supplied(inputs, &supply_of_mir, ".mir", functions);
}

const char *write_generated_ir(Inputs *inputs, u32 functions)
{
    return write_supplied(inputs, &supply_of_ir, ".ll", functions);
}

/* The fault is that of docs/examples/field.ll. */
const char *write_miscompiled_ir(Inputs *inputs, u32 functions, u32 padding)
{
    const File file = create(inputs, ".ll");

    for (u32 function = 0; function < functions; function++) {
        fprintf(file.out, "define i32 @f%u(i32 %%x0, i32 %%y) {\n", function);
        for (u32 i = 0; i < padding; i++)
            fprintf(file.out, "  %%x%u = %s i32 %%x%u, %%y\n", i + 1, i % 2 ? "xor" : "add", i);
        fprintf(file.out,
                "  %%signs = ashr i32 %%x%u, 31\n  %%bit = call i32 @llvm.amdgcn.ubfe.i32(i32 %%signs, i32 0, i32 1)\n"
                "  %%scaled = mul i32 %%bit, %%y\n  ret i32 %%scaled\n}\n",
                padding);
    }
    return finish(file);
}

const char *write_block_copy(Inputs *inputs, u32 bytes)
{
    const File file = create(inputs, ".ll");

    fprintf(file.out,
            "define void @copy(ptr addrspace(1) %%to, ptr addrspace(1) %%from) {\n"
            "  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %%to, ptr addrspace(1) %%from, i64 %u, i1 false)\n"
            "  ret void\n}\n",
            bytes);
    return finish(file);
}

const char *write_copies(Inputs *inputs, const char *instruction, u32 functions)
{
    const File file = create(inputs, ".mir");

    for (u32 function = 0; function < functions; function++)
        fprintf(file.out, "---\nname: f%u\nbody: |\n  bb.0:\n    %s\n    S_ENDPGM 0, implicit $vgpr0\n...\n", function,
                instruction);
    return finish(file);
}
