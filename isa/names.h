/* A map from text to pointers, kept in an arena. Zero-initialise to start one. */
#pragma once

#include "isa/base.h"

typedef struct {
    struct NameEntry *entries;
} Names;

void *names_find(const Names *names, const char *key, size_t length);
/* The key must live as long as the map. */
void names_add(Arena *arena, Names *names, const char *key, size_t length, void *value);

static inline void *names_get(const Names *names, const char *key) { return names_find(names, key, strlen(key)); }
