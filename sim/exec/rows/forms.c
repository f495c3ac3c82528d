/* A handler for each row of forms.def. */
#include "sim/exec/rows/strips.h"

#define FORM(name, R, A, B, C, order, ...) \
    ROW_HANDLER(name##_##R##_##A##_##B##_##C##__VA_ARGS__, name, R, A, B, C, (u32)FORM_K(__VA_ARGS__), MAY_UNROLL(name))
#include "sim/exec/forms.def"
#undef FORM

Handler *const FOR_THIS_LEVEL(form_handlers)[] = {
#define FORM(name, R, A, B, C, order, ...) name##_##R##_##A##_##B##_##C##__VA_ARGS__,
#include "sim/exec/forms.def"
#undef FORM
};
