#include "isa/mir/read_function.h"

#include "isa/mir/edit.h"

static PhysReg register_field(MirReader *reader, const Node *map, const char *key, PhysReg otherwise)
{
    const char *text = yaml_text(map, key);

    if (*text == '$' && !equals(text, "$noreg") && !phys_parse(text + 1, strlen(text + 1), &otherwise))
        reader_fail(reader, yaml_field(map, key)->start, "unknown register '%s'", text);
    return otherwise;
}

static void read_registers(MirReader *reader, const Node *document)
{
    for (const Node *item = yaml_first_item(document, "registers"); item; item = item->next) {
        const char *id = arena_printf(&reader->scratch, "%u", yaml_size(reader, item, "id", 0));
        const Node *class = yaml_field(item, "class");
        const u32 index = reader_vreg(reader, id, strlen(id));
        VirtualReg *vreg = &reader->function->vregs.at[index];

        if (!class || !class->text ||
            !vreg_set_class(vreg, arena_text(&reader->module->arena, class->text, strlen(class->text))))
            reader_fail(reader, class ? class->start : item->start, "unknown register class '%s'",
                        yaml_text(item, "class"));
        vreg->declared_at = (u32) class->start;
        vreg->declared_length = (u32)(class->end - class->start);
    }
    for (const Node *item = yaml_first_item(document, "liveins"); item; item = item->next) {
        const char *name = yaml_text(item, "virtual-reg");
        if (skip_prefix(&name, "%")) {
            const u32 index = reader_vreg(reader, name, strlen(name));
            reader->function->vregs.at[index].is_argument = true;
        }
    }
}

static void read_stack(MirReader *reader, const Node *document, bool is_fixed)
{
    for (const Node *item = yaml_first_item(document, is_fixed ? "fixedStack" : "stack"); item; item = item->next) {
        const char *name = yaml_text(item, "name");
        const u32 align = yaml_size(reader, item, "alignment", 1);
        reader_add_stack_object(reader, (StackObject){
                                            .name = arena_text(&reader->module->arena, name, strlen(name)),
                                            .id = yaml_size(reader, item, "id", 0),
                                            .size = yaml_size(reader, item, "size", 0),
                                            .align = MAX(align, 1U),
                                            .offset = (i32)yaml_number(reader, item, "offset", 0),
                                            .local_offset = (i32)yaml_number(reader, item, "local-offset", 0),
                                            .is_fixed = is_fixed,
                                            .is_spill = equals(yaml_text(item, "type"), "spill-slot"),
                                            .is_variable = equals(yaml_text(item, "type"), "variable-sized"),
                                            .has_local_offset = yaml_field(item, "local-offset"),
                                            .in_registers = equals(yaml_text(item, "stack-id"), "sgpr-spill"),
                                        });
    }
}

/* The attribute is "output,input", or one word for both. preserve-sign and positive-zero flush. */
static u32 denormal_bits(const char *attribute, u32 otherwise)
{
    if (!attribute)
        return otherwise;
    const char *comma = strchr(attribute, ',');
    const bool flushes_outputs = *attribute == 'p', flushes_inputs = comma ? comma[1] == 'p' : flushes_outputs;
    return (flushes_inputs ? 0 : DENORM_KEEPS_INPUTS) | (flushes_outputs ? 0 : DENORM_KEEPS_OUTPUTS);
}

static u32 mode_flag(const IrSymbol *ir, const char *attribute, bool otherwise)
{
    return ir_attribute(ir, attribute) ? ir_attribute_is_true(ir, attribute) : otherwise;
}

/* What the function's attributes ask for, where the file gives no mode. */
static u32 default_mode(const IrSymbol *ir)
{
    const u32 wide = denormal_bits(ir_attribute(ir, "denormal-fp-math"), DENORM_KEEPS_BOTH);
    const u32 single = denormal_bits(ir_attribute(ir, "denormal-fp-math-f32"), wide);
    const u32 ieee = mode_flag(ir, "amdgpu-ieee", convention_row(ir_convention(ir))->has_ieee_mode);
    const u32 clamp = mode_flag(ir, "amdgpu-dx10-clamp", true);

    return single << MODE_DENORM_F32 | wide << MODE_DENORM_F64 | clamp << MODE_DX10_CLAMP | ieee << MODE_IEEE;
}

static u32 stated_mode(const Node *section)
{
    static const struct {
        const char *key;
        u32 bits;
    } flags[] = {
        {"fp32-input-denormals", DENORM_KEEPS_INPUTS << MODE_DENORM_F32},
        {"fp32-output-denormals", DENORM_KEEPS_OUTPUTS << MODE_DENORM_F32},
        {"fp64-fp16-input-denormals", DENORM_KEEPS_INPUTS << MODE_DENORM_F64},
        {"fp64-fp16-output-denormals", DENORM_KEEPS_OUTPUTS << MODE_DENORM_F64},
        {"dx10-clamp", 1 << MODE_DX10_CLAMP},
        {"ieee", 1 << MODE_IEEE},
    };
    u32 mode = 0;

    for (u32 i = 0; i < COUNT(flags); i++)
        if (yaml_flag(section, flags[i].key, true))
            mode |= flags[i].bits;
    return mode;
}

static StatedNumber stated_number(MirReader *reader, const Node *map, const char *key)
{
    const Node *node = yaml_field(map, key);

    if (!node)
        return (StatedNumber){0};
    return (StatedNumber){yaml_size(reader, map, key, 0), (u32)node->start, (u32)(node->end - node->start)};
}

static void read_machine_info(MirReader *reader, const Node *info)
{
    Function *function = reader->function;
    const bool is_launched = convention_row(ir_convention(function->ir))->start == STARTED_BY_LAUNCH;

    function->is_entry = yaml_flag(info, "isEntryFunction", !info && is_launched);
    function->lds_size = yaml_size(reader, info, "ldsSize", 0);
    function->explicit_kernarg_size = yaml_size(reader, info, "explicitKernArgSize", 0);
    function->preloaded_sgprs = yaml_size(reader, info, "numKernargPreloadSGPRs", 0);
    function->stated_occupancy = stated_number(reader, info, "occupancy");
    function->high_address_bits = yaml_size(reader, info, "highBitsOf32BitAddress", 0);
    function->scratch_rsrc = register_field(reader, info, "scratchRSrcReg", phys_reg(UNIT_PRIVATE_RSRC, 128));
    function->stack_pointer = register_field(reader, info, "stackPtrOffsetReg", phys_reg(UNIT_SP, 32));
    function->frame_pointer = register_field(reader, info, "frameOffsetReg", phys_reg(UNIT_FP, 32));
    for (u32 i = 0; i < ARG_COUNT; i++) {
        const Node *argument = yaml_field(yaml_field(info, "argumentInfo"), launch_argument(i)->key);
        function->arguments[i] = (ArgumentPlace){register_field(reader, argument, "reg", (PhysReg){0}),
                                                 yaml_size(reader, argument, "mask", ~0U)};
    }
    /* As in llc, the section's own defaults replace the attributes' once it is there. */
    function->mode =
        info && !function->origin.is_ir ? stated_mode(yaml_field(info, "mode")) : default_mode(function->ir);
}

static const char *kept_text(Arena *arena, const char *text) { return *text ? arena_printf(arena, "%s", text) : NULL; }

static Origin read_origin(Arena *arena, const Node *section)
{
    Origin origin = {section != NULL, yaml_flag(section, "placesLDS", false),
                     .open_in_body = kept_text(arena, yaml_text(section, "openInBody")),
                     .open_in_signature = kept_text(arena, yaml_text(section, "openInSignature")),
                     .choices = kept_text(arena, yaml_text(section, "choices"))};

    for (const Node *item = yaml_first_item(section, "arguments"); item; item = item->next)
        PUSH(arena, origin.argument_names, arena_printf(arena, "%s", item->text ?: ""));
    return origin;
}

static Release read_release(const MirReader *reader, const Node *document)
{
    const Node *const maps[] = {document, yaml_field(document, "frameInfo"),
                                yaml_field(document, "machineFunctionInfo")};
    ReleaseClues clues = reader->ir_clues;

    for (u32 i = 0; i < COUNT(maps); i++)
        for (const Node *entry = maps[i] ? maps[i]->first : NULL; entry && entry->key; entry = entry->next)
            clues_from_key(&clues, entry->key);
    return release_of(clues);
}

static const UnitSet *read_listed_saves(MirReader *reader, const Node *list)
{
    PhysReg reg;

    if (!list)
        return NULL;
    UnitSet *saves = NEW(&reader->module->arena, UnitSet, 1);
    for (const Node *item = list->first; item; item = item->next) {
        const char *name = item->text ?: "";
        if (!skip_prefix(&name, "$") || !phys_parse(name, strlen(name), &reg))
            reader_fail(reader, item->start, "expected a register");
        for (u32 word = 0; word < reg.bits / 32U; word++)
            bit_set(saves->bits, reg.unit + word);
    }
    return saves;
}

static u16 float_flags_of(const IrSymbol *ir)
{
    static const struct {
        const char *attribute;
        u16 flags;
    } promises[] = {
        {"no-nans-fp-math", FLAG_NNAN},
        {"no-infs-fp-math", FLAG_NINF},
        {"no-signed-zeros-fp-math", FLAG_NSZ},
        {"approx-func-fp-math", FLAG_AFN},
        {"unsafe-fp-math", FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC},
    };
    u16 flags = 0;

    for (u32 i = 0; i < COUNT(promises); i++)
        if (ir_attribute_is_true(ir, promises[i].attribute))
            flags |= promises[i].flags;
    return flags;
}

/* A misspelt 'body' would leave a function with no code. */
static void check_blocks(MirReader *reader, const Node *document, const Node *body)
{
    for (const Node *entry = document->first; entry; entry = entry->next)
        if (entry->is_block && entry != body)
            reader_fail(reader, entry->key_at, "expected 'body', not '%s'", entry->key);
}

void read_function(Envelope *envelope, const Node *document)
{
    MirReader *reader = &envelope->reader;
    Module *module = reader->module;
    const Node *name = yaml_field(document, "name"), *body = yaml_field(document, "body"),
               *frame = yaml_field(document, "frameInfo");

    if (!name || !name->text)
        reader_fail(reader, document->first ? document->first->key_at : document->start,
                    "this is not MIR: expected a function, with 'name' and 'body'");
    check_blocks(reader, document, body);
    if (module_find(module, name->text))
        reader_fail(reader, name->start, "function '%s' is defined twice", name->text);

    const char *line_start = memrchr(module->text, '\n', document->first->key_at);
    Function *function = reader->function = NEW(&module->arena, Function, 1);
    *function = (Function){
        .module = module,
        .name = arena_text(&module->arena, name->text, strlen(name->text)),
        .ir = ir_find(&module->ir, name->text),
        .origin = read_origin(&module->arena, yaml_field(document, "fromIR")),
        .release = read_release(reader, document),
        .listed_saves = read_listed_saves(reader, yaml_field(document, "calleeSavedRegisters")),
        .line = yaml_line_at(envelope, document->first->key_at),
        .legalized = yaml_flag(document, "legalized", false),
        .banks_selected = yaml_flag(document, "regBankSelected", false),
        .selected = yaml_flag(document, "selected", false),
        .failed_isel = yaml_flag(document, "failedISel", false),
        .stack_size = yaml_size(reader, frame, "stackSize", 0),
        .has_call_frame_size = yaml_size(reader, frame, "maxCallFrameSize", ~0U) != ~0U,
        .start = line_start ? (u32)(line_start - module->text) + 1 : 0,
    };
    function->float_flags = float_flags_of(function->ir);
    function->is_finalized = function->selected || !yaml_flag(document, "isSSA", true) ||
                             *yaml_text(yaml_field(document, "machineFunctionInfo"), "sgprForEXECCopy");
    PUSH(&module->arena, module->functions, function);
    names_add(&module->arena, &module->by_name, function->name, strlen(function->name), function);
    reader->numbered_vregs = (Indexes){0};
    reader->largest_tabled = body && body->end > body->key_at ? (u32)(body->end - body->key_at) : 0;
    reader->vregs = reader->stack_objects = reader->blocks = (Names){0};
    read_registers(reader, document);
    read_stack(reader, document, true);
    read_stack(reader, document, false);
    read_machine_info(reader, yaml_field(document, "machineFunctionInfo"));
    function->body_start = function->body_end = function->start;
    if (body && !body->is_block && (!body->text || *body->text))
        reader_fail(reader, body->key_at, "a body is a literal block: write 'body: |'");
    if (body && body->is_block) {
        yaml_block_extent(module, body->key_at, body, &function->body_start, &function->body_end);
        read_body(reader, yaml_line_at(envelope, function->body_start));
    }

    const char *end = strchr(module->text + MAX(function->body_end, function->start + 1) - 1, '\n');
    while (end && !starts_with(end, "\n---") && !starts_with(end, "\n..."))
        end = strchr(end + 1, '\n');
    function->end = end ? (u32)(end - module->text) + 1 : module->length;
}
