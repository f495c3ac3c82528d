#include "sim/fuzz/generate.h"

#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/fuzz/instruction.h"

enum {
    DEEPEST = 2, /* nesting of control flow */
    SHORTEST_FUNCTION = 6,
    FUNCTION_LENGTHS = 18,
    ALWAYS_OBSERVED = 3, /* the last values */
};

static const char frame[] = "stack:\n  - { id: 0, size: 64, alignment: 4 }\n  - { id: 1, size: 32, alignment: 16 }\n";

/* Scalar arithmetic on the address of a stack object. */
static void frame_arithmetic(Draft *d)
{
    static const OperationId choices[] = {OP_S_ADD_I32, OP_S_OR_B32, OP_S_AND_B32, OP_S_MUL_I32};
    const Operation *row = operation(PICK(&d->random, choices));
    const char *address = arena_printf(d->arena, "%%stack.%u", draft_below(d, 2));
    const char *other = one_in(&d->random, 3) ? draft_pick_text(d, FILE_SGPR, 32)
                                              : arena_printf(d->arena, "%d", (i32)random_constant(d, T_I32));
    const char *scc = "";

    if (one_in(&d->random, 2))
        address = arena_printf(d->arena, "%%%u", draft_define(d, FILE_SGPR, 32, "S_MOV_B32 %s", address));
    if (row->traits & WRITES_SCC) {
        d->has_scc = one_in(&d->random, 4);
        scc = d->has_scc ? ", implicit-def $scc" : ", implicit-def dead $scc";
    }
    const u32 sum = draft_define(d, FILE_SGPR, 32, "%s %s, %s%s", row->name, address, other, scc);
    draft_offer(d, draft_define(d, FILE_VGPR, 32, "COPY %%%u", sum));
}

static void constant_or_copy(Draft *d)
{
    enum { PAIR, THROUGH_AGPR, COPY, CHOICES = 6 }; /* the rest are constants */
    const u8 files = one_in(&d->random, 2) ? FILE_SGPR : FILE_VGPR;
    const i32 value = (i32)random_constant(d, one_in(&d->random, 3) ? T_F32 : T_I32);
    const char *first = draft_pick_text(d, files, 32), *second = draft_pick_text(d, files, 32);

    switch (draft_below(d, CHOICES)) {
    case PAIR:
        draft_offer(d, draft_define(d, files, 64, "REG_SEQUENCE %s, %%subreg.sub0, %s, %%subreg.sub1", first, second));
        break;
    case THROUGH_AGPR:
        if (target_has(d->function->target, HAS_MAI))
            first = arena_printf(d->arena, "%%%u",
                                 draft_define(d, FILE_AGPR, 32, "COPY %s", draft_pick_text(d, FILE_VGPR, 32)));
        draft_offer(d, draft_define(d, FILE_VGPR, 32, "COPY %s", first));
        break;
    case COPY:
        draft_offer(d, draft_define(d, files, 32, "COPY %s", draft_pick_text(d, files | FILE_SGPR, 32)));
        break;
    default:
        draft_offer(d, files == FILE_SGPR ? draft_define(d, files, 32, "S_MOV_B32 %d", value)
                                          : draft_define(d, files, 32, "V_MOV_B32_e32 %d, implicit $exec", value));
    }
}

static void start_block(Draft *d, u32 block)
{
    fprintf(d->out, "\n  bb.%u:\n", block);
    d->block = block;
    d->has_vcc = d->has_scc = false;
}

static u32 condition(Draft *d)
{
    const char *first = draft_pick_text(d, FILE_VGPR, 32);
    return draft_define(d, FILE_SGPR, d->function->target.lanes, "V_CMP_LT_I32_e64 %s, %s, implicit $exec", first,
                        draft_pick_text(d, FILE_VGPR, 32));
}

static void sequence(Draft *d, u32 length);

static const char clobbers[] = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec";

/* Code for some of the lanes, between SI_IF and SI_END_CF. */
static void divergent_branch(Draft *d)
{
    const u32 outside = d->values.count, head = d->block, body = d->blocks++, join = d->blocks++;
    const char *otherwise = draft_pick_text(d, FILE_VGPR, 32);
    const u32 saved =
        draft_define(d, FILE_SGPR, d->function->target.lanes, "SI_IF %%%u, %%bb.%u, %s", condition(d), join, clobbers);

    draft_line(d, "S_BRANCH %%bb.%u", body);
    start_block(d, body);
    sequence(d, 2 + draft_below(d, 4));
    const char *inside = draft_pick_text(d, FILE_VGPR, 32);
    const u32 last = d->block;
    draft_line(d, "S_BRANCH %%bb.%u", join);
    start_block(d, join);
    d->values.count = outside;
    draft_offer(d, draft_define(d, FILE_VGPR, 32, "PHI %s, %%bb.%u, %s, %%bb.%u", otherwise, head, inside, last));
    draft_line(d, "SI_END_CF %%%u, %s", saved, clobbers);
}

/* EXEC narrowed within a block. What is computed there is seen there. */
static void masked_stretch(Draft *d)
{
    const u32 outside = d->values.count, lanes = d->function->target.lanes;
    const u32 saved = draft_define(d, FILE_SGPR, lanes,
                                   "S_AND_SAVEEXEC_B%u %%%u, implicit-def $exec, implicit-def $scc, implicit $exec",
                                   lanes, condition(d));

    d->depth += DEEPEST;
    sequence(d, 1 + draft_below(d, 4));
    d->depth -= DEEPEST;
    draft_line(d, "S_NOP 0, implicit %s", draft_pick_text(d, FILE_VGPR, 32));
    draft_line(d, "$exec%s = S_MOV_B%u %%%u", lanes == 32 ? "_lo" : "", lanes, saved);
    d->values.count = outside;
}

/* A loop that each lane leaves after its own number of rounds, at most eight. */
static void divergent_loop(Draft *d)
{
    const u32 outside = d->values.count, lanes = d->function->target.lanes, head = d->block, body = d->blocks++,
              exit = d->blocks++;
    const char *start = draft_pick_text(d, FILE_VGPR, 32);
    const u32 rounds =
        draft_define(d, FILE_VGPR, 32, "V_AND_B32_e32 7, %s, implicit $exec", draft_pick_text(d, FILE_VGPR, 32));
    const u32 none_left = draft_define(d, FILE_SGPR, lanes, "S_MOV_B%u 0", lanes),
              zero = draft_define(d, FILE_SGPR, 32, "S_MOV_B32 0");
    const u32 next_left = draft_register(d, FILE_SGPR, lanes), next_count = draft_register(d, FILE_SGPR, 32),
              next_value = draft_register(d, FILE_VGPR, 32);

    draft_line(d, "S_BRANCH %%bb.%u", body);
    start_block(d, body);
    const u32 left =
        draft_define(d, FILE_SGPR, lanes, "PHI %%%u, %%bb.%u, %%%u, %%bb.%u", none_left, head, next_left, body);
    const u32 count = draft_offer(
        d, draft_define(d, FILE_SGPR, 32, "PHI %%%u, %%bb.%u, %%%u, %%bb.%u", zero, head, next_count, body));
    draft_offer(d, draft_define(d, FILE_VGPR, 32, "PHI %s, %%bb.%u, %%%u, %%bb.%u", start, head, next_value, body));
    d->depth += DEEPEST;
    sequence(d, 2 + draft_below(d, 4));
    d->depth -= DEEPEST;
    draft_line(d, "%%%u:vgpr_32 = COPY %s", next_value, draft_pick_text(d, FILE_VGPR, 32));
    draft_line(d, "%%%u:%s = S_ADD_I32 %%%u, 1, implicit-def dead $scc", next_count, draft_class(d, FILE_SGPR, 32),
               count);
    const u32 done =
        draft_define(d, FILE_SGPR, lanes, "V_CMP_GT_U32_e64 %%%u, %%%u, implicit $exec", next_count, rounds);
    draft_line(d, "%%%u:%s = SI_IF_BREAK %%%u, %%%u, implicit-def dead $scc", next_left,
               draft_class(d, FILE_SGPR, lanes), done, left);
    draft_line(d, "SI_LOOP %%%u, %%bb.%u, %s", next_left, body, clobbers);
    draft_line(d, "S_BRANCH %%bb.%u", exit);
    start_block(d, exit);
    d->values.count = outside;
    draft_offer(d, draft_define(d, FILE_VGPR, 32, "PHI %%%u, %%bb.%u", next_value, body));
    draft_line(d, "SI_END_CF %%%u, %s", next_left, clobbers);
}

static void sequence(Draft *d, u32 length)
{
    static void (*const control_flow[])(Draft * d) = {divergent_branch, masked_stretch, divergent_loop};
    /* Each kind is chosen by a draw below its bound. */
    enum { FRAME_BOUND = 5, COPY_BOUND = 17, INSTRUCTION_BOUND = 40 };

    for (u32 done = 0; done < length; done++) {
        const u32 choice = draft_below(d, INSTRUCTION_BOUND);
        if (choice < COUNT(control_flow) && d->depth < DEEPEST) {
            d->depth++;
            control_flow[choice](d);
            d->depth--;
        } else if (choice < FRAME_BOUND) {
            frame_arithmetic(d);
        } else if (choice < COPY_BOUND) {
            constant_or_copy(d);
        } else {
            add_random_instruction(d);
        }
    }
}

static void copy_arguments(Draft *d)
{
    static const struct {
        const char *name;
        u8 file;
        u32 bits;
    } arguments[] = {{"$sgpr16", FILE_SGPR, 32}, {"$sgpr17", FILE_SGPR, 32}, {"$sgpr18_sgpr19", FILE_SGPR, 64},
                     {"$vgpr0", FILE_VGPR, 32},  {"$vgpr1", FILE_VGPR, 32},  {"$vgpr2_vgpr3", FILE_VGPR, 64}};

    draft_line(d, "liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr16, $sgpr17, $sgpr18_sgpr19");
    for (u32 i = 0; i < COUNT(arguments); i++)
        draft_offer(d, draft_define(d, arguments[i].file, arguments[i].bits, "COPY %s", arguments[i].name));
}

/* Observes some of the values from `first` on. */
static void end_program(Draft *d, u32 first)
{
    fputs("    S_ENDPGM 0", d->out);
    for (u32 i = first; i < d->values.count; i++)
        if (i + ALWAYS_OBSERVED >= d->values.count || one_in(&d->random, 4))
            fprintf(d->out, ", implicit %%%u", d->values.at[i]);
    fputc('\n', d->out);
}

const char *generate_function(Arena *arena, const char *name, Target target, u64 seed)
{
    const char *skeleton = "name: f\n";
    Module *module = module_parse("generated", skeleton, strlen(skeleton));
    char *buffer;
    size_t size;
    Draft draft = {{seed}, module->functions.at[0], &module->arena, open_memstream(&buffer, &size), .blocks = 1};

    draft.function->target = target;
    fprintf(draft.out, "---\nname: %s\ntracksRegLiveness: true\n%sbody: |\n  bb.0:\n", name, frame);
    copy_arguments(&draft);
    const u32 arguments = draft.values.count;
    sequence(&draft, SHORTEST_FUNCTION + draft_below(&draft, FUNCTION_LENGTHS));
    end_program(&draft, arguments);
    fputs("...\n", draft.out);
    const char *text = arena_adopt_stream(arena, draft.out, &buffer);
    module_free(module);
    return text;
}
