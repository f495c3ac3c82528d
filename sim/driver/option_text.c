#include "sim/driver/option_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool parse_unsigned(const char *text, u64 *value)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, starts_with(text, "0x") || starts_with(text, "0X") ? 16 : 10);
    return isdigit((u8)*text) && !*end && !errno;
}

const char *next_item(const char *item)
{
    const char *comma = strchr(item, ',');
    return comma ? comma + 1 : NULL;
}
