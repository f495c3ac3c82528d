#include "sim/driver/llc/pipeline.h"

#include <stdlib.h>

const char *llc_emitted_type(Strings flags)
{
    const char *type = llc_flag(flags, "filetype");
    return type && (equals(type, "asm") || equals(type, "obj")) ? type : NULL;
}

const char *llc_default_stop(Strings flags)
{
    static const char *const stops[] = {"stop-after", "stop-before", "run-pass", "passes"};

    for (u32 i = 0; i < COUNT(stops); i++)
        if (llc_flag(flags, stops[i]))
            return "";
    /* Only after branch relaxation does llc note what registers a function uses, for allocating those of its callers.
     */
    return llc_flag_is_on(flags, "enable-new-pm") ? "-stop-after=live-debug-values" : "-stop-after=livedebugvalues";
}

/* Analyses and printers. llc adds most of them on demand, where it cannot stop. */
static bool changes_nothing(const char *pass)
{
    static const char *const names[] = {"machineverifier",      "verify",        "print",      "require",
                                        "invalidate",           "slotindexes",   "livestacks", "liveintervals",
                                        "liveregmatrix",        "livedebugvars", "virtregmap", "stack-frame-layout",
                                        "free-machine-function"};

    for (u32 i = 0; i < COUNT(names); i++)
        if (equals(pass, names[i]))
            return true;
    return false;
}

/* Each pass of a list such as "a,group(b<option>,c)", with the flag that runs the list up to it. */
static LlcPipeline listed_passes(Arena *arena, const char *flag, const char *list)
{
    LlcPipeline pipeline = {0};
    const char *closing = "";

    for (const char *at = list; *at;) {
        const char *name = arena_text(arena, at, strcspn(at, ",()<\n"));
        at += strlen(name);
        if (*at == '<')
            at = strchrnul(at, '>');
        skip_prefix(&at, ">");
        if (*at == '(')
            closing = arena_printf(arena, "%s)", closing);
        else if (*name && !changes_nothing(name))
            PUSH(arena, pipeline, {name, arena_printf(arena, "-%s=%.*s%s", flag, (int)(at - list), list, closing)});
        if (*at == ')' && *closing)
            closing++;
        if (*at)
            at++;
    }
    return pipeline;
}

/* A pass's heading is "*** IR Dump After Its Title (its-name) ***", and a machine pass's starts with "# ". */
static LlcPipeline dumped_passes(Arena *arena, const char *dump)
{
    static const char *const heading = "*** IR Dump After ";
    LlcPipeline passes = {0};

    for (const char *at = strstr(dump, heading); at; at = strstr(at + 1, heading)) {
        const char *open = memrchr(at, '(', strcspn(at, "\n"));
        const bool is_on_machine_code = at - dump >= 2 && starts_with(at - 2, "# ");
        if (open)
            PUSH(arena, passes,
                 {arena_text(arena, open + 1, strcspn(open + 1, ")\n")), .is_on_ir = !is_on_machine_code});
    }
    return passes;
}

/* From the pipeline's very start, which is where llc counts a pass's instances from. Every function goes through the
 * same passes, so an empty one serves to list them. */
static LlcPipeline all_passes(Arena *arena, const LlcInput *input)
{
    const bool is_new_manager = llc_flag_is_on(input->llc.flags, "enable-new-pm");
    const char *triple = input->triple ? arena_printf(arena, "target triple = \"%s\"\n", input->triple) : "";
    const Process process =
        llc_run(arena, &input->llc, "start-before start-after filter-print-funcs filter-passes print-changed",
                arena_printf(arena, "%s %s", llc_default_stop(input->llc.flags),
                             is_new_manager ? "-print-pipeline-passes" : "-print-after-all"),
                arena_printf(arena, "%sdefine void @empty() {\n  ret void\n}\n", triple), false);

    if (!is_new_manager)
        return dumped_passes(arena, process.errors);
    return listed_passes(arena, "passes", strstr(process.output, "machine-function(") ?: "");
}

/* Whether a flag's value, "name" or "name,instance", means this pass. */
static bool is_meant(const char *value, const char *pass, u32 instance)
{
    if (!value || !skip_prefix(&value, pass))
        return false;
    return *value == ',' ? strtoul(value + 1, NULL, 10) == instance : !*value && !instance;
}

LlcPipeline llc_list_passes(Arena *arena, const LlcInput *input)
{
    static const char *const listing_flags[] = {"run-pass", "passes"};
    const Strings flags = input->llc.flags;
    LlcPipeline pipeline = {0};

    for (u32 i = 0; i < COUNT(listing_flags); i++)
        if (llc_flag(flags, listing_flags[i]))
            return listed_passes(arena, listing_flags[i], llc_flag_list(arena, flags, listing_flags[i]));
    const LlcPipeline all = all_passes(arena, input);
    for (u32 i = 0; i < all.count; i++) {
        const char *name = all.at[i].name;
        const bool is_on_ir = all.at[i].is_on_ir;
        u32 instance = 0;
        for (u32 earlier = 0; earlier < i; earlier++)
            instance += equals(all.at[earlier].name, name);
        if (is_meant(llc_flag(flags, "start-before"), name, instance))
            pipeline.count = 0;
        /* Some passes on IR come after selection, and change no code. */
        const bool follows_selection = pipeline.count && !LAST(pipeline).is_on_ir;
        if (!changes_nothing(name) && !(is_on_ir && (input->source || follows_selection)))
            PUSH(arena, pipeline, {name, arena_printf(arena, "-stop-after=%s,%u", name, instance), is_on_ir});
        if (is_meant(llc_flag(flags, "start-after"), name, instance))
            pipeline.count = 0;
    }
    return pipeline;
}
