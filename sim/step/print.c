#include "sim/step/print.h"

#include "isa/mir/print.h"

#include <inttypes.h>

typedef struct {
    FILE *out;
    const Program *program;
    Arena arena;
    const char **names; /* by slot; NULL for a virtual register or a temporary */
    bool *is_temporary;
} Printer;

static void name_constants(Printer *printer)
{
    const Program *program = printer->program;

    EACH(preset, program->presets)
        printer->names[preset->place.slot] =
            preset->by_lane ? "table" : arena_printf(&printer->arena, "%#x", preset->value);
}

static Printer printer_for(FILE *out, const Program *program)
{
    static const char *const fixed[SLOT_FIRST_FREE] = {
        [SLOT_ZERO] = "0", [SLOT_ALL] = "all", [SLOT_ALL + 1] = "all", [SLOT_DRAW] = "draw", [SLOT_UNDEF] = "undef"};
    Printer printer = {out, program};

    printer.names = NEW(&printer.arena, const char *, program->slot_count);
    printer.is_temporary = NEW(&printer.arena, bool, program->slot_count);
    memcpy(printer.names, fixed, sizeof fixed);
    name_constants(&printer);
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (program->units[unit].slot)
            printer.names[program->units[unit].slot] = phys_text(&printer.arena, phys_reg(unit, 32));
    EACH(slot, program->temporaries)
        printer.is_temporary[*slot] = true;
    return printer;
}

static void print_slot(const Printer *printer, u32 slot)
{
    if (printer->names[slot])
        fputs(printer->names[slot], printer->out);
    else
        fprintf(printer->out, "%c%u", printer->is_temporary[slot] ? 't' : 'r', slot);
}

/* The words of one value, lowest first, without the zeros at its top. */
static void print_words(const Printer *printer, const char *before, const u32 *slots, u32 count)
{
    while (count > 1 && slots[count - 1] == SLOT_ZERO)
        count--;
    for (u32 i = 0; i < count; i++) {
        fputs(i ? ":" : before, printer->out);
        print_slot(printer, slots[i]);
    }
}

static void print_access(const Printer *printer, const Access *access)
{
    const u32 words = words_for(access->bytes * 8);

    fprintf(printer->out, " %s %u bytes", memory_space_name(access->space), access->bytes);
    print_words(printer, " at ", access->base, COUNT(access->base));
    print_words(printer, " + ", access->address, COUNT(access->address));
    fprintf(printer->out, " + %" PRId64, access->offset);
    if (access->atomic)
        fprintf(printer->out, " by %s", lane_of(access->atomic)->name);
    if (access->stores)
        print_words(printer, " from ", access->data, access->atomic ? 2 * words : words);
    if (access->loads)
        print_words(printer, " to ", access->result, words);
}

static void print_product(const Printer *printer, const MatrixProduct *product)
{
    fprintf(printer->out, " %s", product->row->name);
    print_words(printer, " ", product->a, COUNT(product->a));
    print_words(printer, " * ", product->b, COUNT(product->b));
    print_words(printer, " + ", product->c, product->sum_words);
    print_words(printer, " to ", product->result, product->sum_words);
}

static void print_event(const Printer *printer, const Step *step)
{
    static const char *const kinds[] = {[EVENT_EXIT] = "exit",
                                        [EVENT_NOP] = "nop",
                                        [EVENT_KILL] = "kill",
                                        [EVENT_CALL] = "call",
                                        [EVENT_OBJECT_DIES] = "object dies"};

    if (step->kind == STEP_EVENT)
        fprintf(printer->out, " %s", kinds[step->event->kind]);
    EACH(word, step->event->words)
        print_words(printer, " ", &word->place.slot, 1);
}

static void print_payload(const Printer *printer, const Step *step)
{
    FILE *out = printer->out;

    switch ((Payload)step_specs[step->kind].payload) {
    case PAYLOAD_none:
    case PAYLOAD_code:
    case PAYLOAD_page:
        break;
    case PAYLOAD_lane_function:
        if (step->k)
            fprintf(out, " k=%#x", step->k);
        if (step->excuse)
            fprintf(out, " for %s", step->excuse->name);
        break;
    case PAYLOAD_input:
        fprintf(out, " key=%#x", step->key);
        break;
    case PAYLOAD_product:
        print_product(printer, step->product);
        break;
    case PAYLOAD_shift:
        fprintf(out, " >> %u", step->shift);
        break;
    case PAYLOAD_access:
        print_access(printer, step->access);
        break;
    case PAYLOAD_move:
        fprintf(out, " %s to %s", step->move->is_fill ? "fill" : memory_space_name(step->move->from->space),
                memory_space_name(step->move->to->space));
        break;
    case PAYLOAD_order:
        fprintf(out, "%s%s", step->order & ORDER_ACQUIRE ? " acquire" : "",
                step->order & ORDER_RELEASE ? " release" : "");
        break;
    case PAYLOAD_wait:
        for (Counter counter = 0; counter < COUNTERS; counter++)
            if (step->wait.allowed[counter] != ANY_COUNT)
                fprintf(out, " %s(%u)", counter_name(counter, printer->program->function->target),
                        step->wait.allowed[counter]);
        break;
    case PAYLOAD_label:
        fprintf(out, " L%u", step->label);
        break;
    case PAYLOAD_schedule:
        for (u32 turn = step->first_turn; turn < step->schedule->count; turn++)
            fprintf(out, " L%u", step->schedule->at[turn].label);
        break;
    case PAYLOAD_callee:
        fprintf(out, " L%u", step->callee->entry);
        break;
    case PAYLOAD_excuse:
        fprintf(out, " for %s", step->excuse->name);
        break;
    case PAYLOAD_text:
        fprintf(out, " (%s)", step->text);
        break;
    case PAYLOAD_fault:
        fprintf(out, " (%s)", fault_text(step->fault));
        break;
    case PAYLOAD_event:
        print_event(printer, step);
        break;
    }
}

static bool uses_source(const Step *step, u32 source)
{
    if (step->kind == STEP_LANES)
        return lane_of(step->lane_function)->operands[source] != LANE_NO;
    return step_specs[step->kind].src[source] != SHAPE_NONE;
}

static void print_step(const Printer *printer, const Step *step)
{
    const StepSpec *spec = &step_specs[step->kind];

    if (spec->dst) {
        print_words(printer, "", step->dst, COUNT(step->dst));
        fputs(" = ", printer->out);
    }
    fputs(step->kind == STEP_LANES ? lane_of(step->lane_function)->name : spec->name, printer->out);
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (uses_source(step, source))
            print_words(printer, source ? ", " : " ", step->src[source], 2);
    print_payload(printer, step);
    if (step->mask != SLOT_ALL)
        print_words(printer, " under ", &step->mask, 1);
    if (step->is_unread)
        fputs(" (unread)", printer->out);
}

void program_print(FILE *out, const Program *program)
{
    Printer printer = printer_for(out, program);
    u32 serial = 0;

    EACH_STEP(step, program->steps) {
        if (step->kind != STEP_LABEL && step->serial > serial) {
            const Source source = program_source(program, step);
            fprintf(out, "%s\n", inst_text(&printer.arena, source.function, source.inst));
            serial = step->serial;
        }
        fputs(step->kind == STEP_LABEL ? "" : "    ", out);
        print_step(&printer, step);
        fputc('\n', out);
    }
    arena_free(&printer.arena);
}
