#pragma once

/* Declares `name` as the text of a file of the source tree. The Makefile lists the dependency. */
#define EMBED_TEXT(name, path) \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))
