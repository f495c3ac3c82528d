/* Tunes the C library's heap against page faults, which are much of the time of a short command. */
#pragma once

/* Returns a block that is to be freed at the end. */
void *heap_prepare(void);
