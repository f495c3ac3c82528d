#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "isa/mir/read.h"
#include "sim/fuzz/generate.h"
#include "tests/support.h"

static const char *printed(const Module *module)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    cr_assert_null(module->error, "%s", module->error);
    module_print(out, module);
    return arena_adopt_stream(test_arena(), out, &buffer);
}

Test(reader, keeps_what_it_does_not_interpret)
{
    const char *text = printed(parsed(file_text("tests/fixtures/syntax.mir")));

    EXPECT_CONTAINS(text, "shufflemask(1, undef)");
    EXPECT_CONTAINS(text, "(volatile store (s32) into `ptr addrspace(1) poison` + 4, addrspace 1)");
    EXPECT_CONTAINS(text, "$sgpr4_sgpr5:0x000000000000000F");
    EXPECT_CONTAINS(text, "preferred-register: ''");
    cr_expect_str_eq(printed(parsed(text)), text);
}

Test(reader, understands_the_embedded_ir_and_function_info)
{
    const Module *module = parsed(file_text("tests/fixtures/syntax.mir"));
    const Function *kernel = module_find(module, "odd; name");
    const IrSymbol *table = ir_find(&module->ir, "table");

    cr_assert(kernel && table && function_is_kernel(kernel));
    cr_expect_arr_eq(table->bytes, "\7\0\0\0\1\0\xfe\xff", 8);
    cr_expect_str_eq(ir_find(&module->ir, "place")->relocations.at[0].symbol, "table");
    cr_expect_eq(kernel->ir->arguments.at[1].offset, 8);
    cr_expect_eq(kernel->ir->arguments.at[2].offset, 16);
    cr_expect_eq(kernel->arguments[ARG_ITEM_X].mask, 1023);
    cr_expect_eq(kernel->mode >> MODE_IEEE & 1, 0);
    cr_expect_eq(kernel->stack.count, 2);
}

Test(reader, takes_files_as_people_save_them)
{
    const char *clean = file_text("tests/fixtures/syntax.mir");
    const char *variants[] = {all_replaced(clean, "\n", "\r\n"), TEXT("\xef\xbb\xbf%s", clean),
                              TEXT("%.*s", (int)strlen(clean) - 5, clean), all_replaced(clean, "\n...\n", "\n"),
                              all_replaced(clean, "$exec\n", "$exec  ; r\xc3\xa9sum\xc3\xa9\n")};

    EXPECT_CONTAINS(printed(parsed("name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0")), "---\nname: f\nbody");
    for (u32 i = 0; i < COUNT(variants); i++)
        cr_expect_str_eq(printed(parsed(variants[i])), printed(parsed(clean)), "variant %u", i);
}

Test(reader, errors_give_the_place_the_line_and_a_caret)
{
    static const struct {
        const char *line, *place;
    } cases[] = {
        {"%0:vgpr_33 = COPY $vgpr0", "test.mir:5:8:"}, {"%0:vgpr_32 = COPY $vgpr9999", "test.mir:5:"},
        {"S_BRANCH %bb.7", "test.mir:5:14:"},          {"$sgpr0 = S_MOV_B32 %stack.3", "test.mir:5:24:"},
        {"$sgpr0 = S_ADD_I32 1", "test.mir:5:"},       {"%0:_(s99999999) = G_IMPLICIT_DEF", "test.mir:5:"},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const char *error = parsed(document_of(cases[i].line))->error;
        cr_assert(error, "%s", cases[i].line);
        cr_expect(starts_with(error, cases[i].place) && strstr(error, cases[i].line) && strchr(error, '^'), "%s",
                  error);
    }
}

Test(reader, nothing_after_a_bad_byte_is_dropped_in_silence)
{
    static const struct {
        const char *between, *error;
    } cases[] = {
        {"# caf\xe9\n---\n", "test.mir:7:6: error: the byte 0xe9 is not UTF-8"},
        {"# \xc0\x80\n---\n", "test.mir:7:3:"},
        {"# \xed\xa0\x80\n---\n", "test.mir:7:3:"},
    };
    const char *function = file_text("tests/fixtures/dead_move.mir");

    for (u32 i = 0; i < COUNT(cases); i++) {
        const char *error =
            parsed(TEXT("%s%s%s", function, cases[i].between, replaced(function, "dead_move", "other")))->error;
        cr_assert(error, "%s", cases[i].between);
        EXPECT_CONTAINS(error, cases[i].error);
    }
}

Test(reader, says_what_to_do_with_a_binary_file)
{
    static const struct {
        const char *text, *advice;
    } cases[] = {
        {"BC\xc0\xde\x35\x14", "llvm-dis"},
        {"\x1f\x8b\x08", "gunzip"},
        {"\177ELF\2\1", "object file"},
        {"\xff\xfen", "UTF-16"},
    };

    for (u32 i = 0; i < COUNT(cases); i++)
        EXPECT_CONTAINS(parsed(cases[i].text)->error, cases[i].advice);
}

Test(reader, refuses_input_past_its_limits)
{
    EXPECT_CONTAINS(parsed(TEXT("name: f\nx: %s\n", repeated("[", 5000)))->error, "test.mir:2:");
    EXPECT_CONTAINS(parsed(TEXT("--- |\n  @g = global %s\n...\n", repeated("[1 x ", 5000)))->error, "levels deep");
    Module *module = module_parse("big.mir", "", (size_t)MIR_MAX_BYTES + 1);
    EXPECT_CONTAINS(module->error, "512 MiB");
    module_free(module);
}

Test(reader, a_target_comes_from_the_function_then_the_option_then_the_run_line)
{
    const char *text = TEXT("# RUN: llc -mcpu=tahiti\n# RUN: llc -mcpu=gfx1101 -mattr=+wavefrontsize64\n%s",
                            document_of("S_ENDPGM 0"));
    const char *with_attribute = replaced(
        text, "---",
        "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { \"target-cpu\"=\"gfx942\" }\n...\n---");
    const struct {
        const char *text, *option, *cpu;
    } cases[] = {{text, NULL, "gfx1101"},
                 {text, "fiji", "fiji"},
                 {with_attribute, NULL, "gfx942"},
                 {with_attribute, "fiji", "gfx942"}};

    for (u32 i = 0; i < COUNT(cases); i++) {
        Module *module = parsed(cases[i].text);
        cr_assert(module_set_targets(module, cases[i].option, NULL));
        cr_expect_str_eq(module->functions.at[0]->target.processor->name, cases[i].cpu);
        cr_expect_eq(module->functions.at[0]->target.lanes, 64);
    }
    cr_expect_not(module_set_targets(parsed(document_of("S_ENDPGM 0")), NULL, NULL));
}

Test(reader, printing_generated_functions_is_a_fixed_point)
{
    for (u32 seed = 0; seed < 64; seed++) {
        const char *once =
            printed(parsed(generate_function(test_arena(), "f", target_default(processor_at(seed % 8)), seed)));
        cr_assert_str_eq(printed(parsed(once)), once);
    }
}

Test(reader, damaged_files_give_a_module_or_a_placed_error)
{
    const char *clean = file_text("tests/fixtures/syntax.mir");
    const u32 length = (u32)strlen(clean);
    Random random = {1};

    for (u32 round = 0; round < 400; round++) {
        char *text = arena_text(test_arena(), clean, round % 4 ? length : random_below(&random, length));
        for (u32 edits = round % 4; edits; edits--)
            text[random_below(&random, length)] = clean[random_below(&random, length)];
        const Module *module = parsed(text);
        cr_assert(module->error ? starts_with(module->error, "test.mir:") : *printed(module), "%s", module->error);
    }
}

Test(reader, a_blank_line_follows_the_lists_of_a_block_as_in_llc)
{
    const Function *function = function_of("gfx90a", "liveins: $vgpr0\nS_ENDPGM 0");

    EXPECT_CONTAINS(function_text(test_arena(), function, false), "liveins: $vgpr0\n  \n    S_ENDPGM 0\n");
}
