/* A launch's profile, for people and for programs. */
#pragma once

#include "sim/timing/profile.h"

#include <jansson.h>

void show_profile(FILE *out, const Profile *profile);
/* Adds `profile` and `source_profile` to the object. */
void add_profile_json(json_t *object, const Profile *profile);
