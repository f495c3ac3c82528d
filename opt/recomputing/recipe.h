/* A few cheap instructions that make a register anew from values that never change, and the places for them. */
#pragma once

#include "opt/recomputing/survey.h"

enum { LONGEST_RECIPE = 16, MOST_INGREDIENTS = 24, DEEPEST_RECIPE = 8 };

typedef struct {
    u32 vreg;
    u32 steps[LONGEST_RECIPE], step_count;               /* places, in the order in which they run */
    u32 ingredients[MOST_INGREDIENTS], ingredient_count; /* the words that it reads and does not make */
    u32 cycles;
    bool clobbers_scc;
    bool is_variant; /* an ingredient is made in a loop */
} Recipe;

/* Sources are recomputed too, `depth` deep, unless they are live at all of these peaks anyway. */
bool recipe_find(const Survey *survey, u32 vreg, u32 depth, u64 peaks, Recipe *recipe);

/* A run of a register's uses, which one copy of the recipe before the first would serve. */
typedef struct {
    u32 first_use, end_use;
} Site;

typedef VEC(Site) Sites;

/* For the uses that the register reaches across a place over the limit. */
Sites sites_find(Arena *arena, const Survey *survey, u32 vreg, u32 file);
bool recipe_suits(const Survey *survey, const Recipe *recipe, Site site);
/* Puts a copy of the steps before the site, and returns the register that it makes. */
u32 recipe_write(const Survey *survey, const Recipe *recipe, Site site);
void site_redirect(const Survey *survey, u32 vreg, Site site, u32 copy);
/* Whether the instruction does nothing but make its virtual results from its sources. */
bool is_recomputable(const Survey *survey, u32 place);
