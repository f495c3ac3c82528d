/* The cases that need no other program, and their runner. */
#include "tests/case.h"

#include <unistd.h>

ParameterizedTestParameters(cases, hold) { return list_cases(false); }

ParameterizedTest(const Case *one, cases, hold)
{
    if (starts_with(one->path, "tests/cases/ir/"))
        need_ir_reader();
    const char *failure = case_failure(one->path);
    cr_expect_null(failure, "%s", failure);
}

Test(cases, fail_where_an_expectation_is_wrong)
{
    static const char *const edits[][3] = {{"# EXIT: 1", "# EXIT: 3", "status 1, not 3"},
                                           {"# CHECK: mismatch", "# CHECK: illegal", "no 'illegal'"},
                                           {"# CHECK-NOT: inconclusive", "# CHECK-NOT: match", "'match' is in"},
                                           {"; ONLY: right", "; ONLY: right wrong", "no 'mismatch'"},
                                           {"# KEEP: mismatch", "# KEEP: double", "what was kept"}};
    const char *text = file_text("tests/cases/runner/variants.mir");

    for (u32 i = 0; i < COUNT(edits); i++) {
        write_file(scratch("edited.mir"), replaced(text, edits[i][0], edits[i][1]));
        EXPECT_CONTAINS(case_failure(scratch("edited.mir")) ?: "", edits[i][2]);
    }
}

Test(cases, show_that_each_excuse_is_needed_and_has_a_limit)
{
    for (ExcuseId id = EXCUSE_none + 1; id < EXCUSE_COUNT; id++) {
        const char *text = file_text(TEXT("tests/cases/excuses/%s.mir", excuse_of(id)->name));
        EXPECT_CONTAINS(text, TEXT("# CHECK: \"%s\":", excuse_of(id)->name));
        EXPECT_CONTAINS(text, "# EXIT: 1");
    }
}

Test(cases, show_each_fault)
{
    static const char *const names[] = {
#define FAULT(name, ...) #name,
#include "sim/step/faults.def"
#undef FAULT
    };

    for (u32 i = 0; i < COUNT(names); i++) {
        const char *assembly = TEXT("tests/cases/faults/%s.s", names[i]);
        EXPECT_CONTAINS(file_text(access(assembly, F_OK) ? TEXT("tests/cases/faults/%s.mir", names[i]) : assembly),
                        "# EXIT: 1");
    }
}
