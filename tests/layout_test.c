/* Which folder may include which, as docs/architecture.md lists it. */
#include "tests/support.h"

#include <glob.h>

#define MIR "isa isa/mir "
#define EXEC MIR "sim/step sim/exec "
#define VERIFY EXEC "sim/lower sim/inputs sim/timing sim/hazards sim/verify "

/* A folder that has no row belongs to the nearest one above it. */
static const struct {
    const char *folder, *may_include;
} rules[] = {
    {"isa", "isa "},
    {"isa/mir", MIR},
    {"isa/ir", MIR "isa/ir "},
    {"isa/object", MIR "isa/object "},
    {"opt", MIR "opt "},
    {"traces", "traces "},
    {"sim/step", MIR "sim/step "},
    {"sim/lower", MIR "sim/step sim/lower "},
    {"sim/exec", EXEC},
    {"sim/timing", EXEC "sim/timing "},
    {"sim/hazards", EXEC "sim/hazards "},
    {"sim/inputs", EXEC "sim/inputs "},
    {"sim/verify", VERIFY},
    {"sim/fuzz", VERIFY "sim/fuzz "},
    {"sim/driver", VERIFY "isa/ir isa/object sim/fuzz sim/driver opt traces "},
    {"sim/cli", VERIFY "sim/fuzz sim/driver sim/cli opt traces "},
};

static i32 rule_for(const char *path)
{
    i32 found = -1;

    for (u32 i = 0; i < COUNT(rules); i++)
        if (starts_with(path, TEXT("%s/", rules[i].folder)))
            found = (i32)i;
    return found;
}

static bool may_include(const char *path, const char *included)
{
    const i32 from = rule_for(path), to = rule_for(included);
    return from >= 0 && to >= 0 && strstr(TEXT(" %s", rules[from].may_include), TEXT(" %s ", rules[to].folder));
}

static Strings source_files(void)
{
    Strings paths = {0};
    glob_t found;

    cr_assert_eq(glob("{isa,opt,traces,sim}/{,*/,*/*/}*.{c,h,def}", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        PUSH(test_arena(), paths, TEXT("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static Strings includes_of(const char *path)
{
    const char *directive = "#include \"";
    Strings included = {0};

    for (const char *at = strstr(file_text(path), directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        PUSH(test_arena(), included, arena_text(test_arena(), at, strcspn(at, "\"")));
    }
    return included;
}

Test(layout, each_folder_includes_only_what_it_may)
{
    const Strings paths = source_files();

    EACH(path, paths) {
        const Strings included = includes_of(*path);
        cr_expect_geq(rule_for(*path), 0, "%s is in a folder without a rule", *path);
        EACH(header, included)
            cr_expect(may_include(*path, *header), "%s may not include %s", *path, *header);
    }
}

Test(layout, the_rules_keep_the_passes_from_the_simulator_and_lowering_from_the_checker)
{
    cr_expect(may_include("sim/lower/machine/valu.c", "isa/mir/mir.h"));
    cr_expect_not(may_include("opt/dce.c", "sim/step/lanes.h"));
    cr_expect_not(may_include("sim/lower/machine/valu.c", "sim/verify/pairing.h"));
    cr_expect_not(may_include("isa/opcode.c", "isa/mir/mir.h"));
    cr_expect_not(may_include("sim/driver/llc/llc.c", "sim/cli/cli.h"));
}

/* Takes away, again and again, the headers whose own includes are all gone. Those that are left lead into a circle. */
Test(layout, no_header_includes_itself_through_others)
{
    const Strings paths = source_files();
    Strings *includes = NEW(test_arena(), Strings, paths.count);
    Names gone = {0};

    for (u32 i = 0; i < paths.count; i++)
        includes[i] = includes_of(paths.at[i]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (u32 i = 0; i < paths.count; i++) {
            bool can_go = !names_get(&gone, paths.at[i]);
            EACH(header, includes[i])
                can_go &= names_get(&gone, *header) != NULL;
            if (can_go)
                names_add(test_arena(), &gone, paths.at[i], strlen(paths.at[i]), &includes[i]);
            has_changed |= can_go;
        }
    }
    EACH(path, paths)
        cr_expect(names_get(&gone, *path), "%s leads into a circle of includes", *path);
}
