/* Names an alarm so that the alarms of one bug get one name, whatever the file, the function and the seed. */
#pragma once

#include "sim/driver/blame.h"

/* What goes wrong, in the terms of the code that the faulty stage was given. `whole` is the comparison that gave the
 * alarm, or NULL for one on a launch. */
const char *mismatch_symptom(Arena *arena, Comparison *whole, const Judgement *alarm, Blame blamed,
                             VerifyOptions options);
/* One line that a file of known causes can hold. `pass` may be NULL. */
const char *cause_name(Arena *arena, const char *pass, const char *symptom);
/* Whether `reduced` is that cause, or what is left of it without bystanders: it has the same pass, and starts with one
 * of its operations. */
bool cause_covers(const char *cause, const char *reduced);
