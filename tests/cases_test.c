/* The cases that need no other program, and their runner. */
#include "tests/case.h"

ParameterizedTestParameters(cases, hold) { return list_cases(false); }

ParameterizedTest(const Case *one, cases, hold)
{
    const char *failure = case_failure(one->path);
    cr_expect_null(failure, "%s", failure);
}

Test(cases, fail_where_an_expectation_is_wrong)
{
    static const char *const edits[][3] = {{"# EXIT: 1", "# EXIT: 3", "status 1, not 3"},
                                           {"# CHECK: mismatch", "# CHECK: illegal", "no 'illegal'"},
                                           {"# CHECK-NOT: inconclusive", "# CHECK-NOT: match", "'match' is in"},
                                           {"; ONLY: right", "; ONLY: right wrong", "no 'mismatch'"}};
    const char *text = file_text("tests/cases/runner/variants.mir");

    for (u32 i = 0; i < COUNT(edits); i++) {
        write_file(scratch("edited.mir"), replaced(text, edits[i][0], edits[i][1]));
        EXPECT_CONTAINS(case_failure(scratch("edited.mir")) ?: "", edits[i][2]);
    }
}
