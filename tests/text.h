/* Text for tests, without any of the simulator's headers. */
#pragma once

#include "isa/base.h"

#include <criterion/criterion.h>

/* Freed at the test's exit, like everything that the tests' helpers return. */
Arena *test_arena(void);
#define TEXT(...) arena_printf(test_arena(), __VA_ARGS__)
const char *repeated(const char *text, u32 times);
/* Replaces the first `old`, which must be there. */
const char *replaced(const char *text, const char *old, const char *new);
const char *all_replaced(const char *text, const char *old, const char *new);
u32 occurrences(const char *text, const char *part);
#define EXPECT_CONTAINS(text, part) cr_expect(strstr(text, part), "no '%s' in:\n%s", part, text)
