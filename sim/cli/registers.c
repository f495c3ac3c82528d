#include "sim/cli/registers.h"

#include "isa/mir/print.h"

/* How many words from `first` on belong to one operand. */
static u32 operand_words(const Event *event, u32 first)
{
    u32 end = first + 1;

    while (end < event->words.count && event->words.at[end].operand == event->words.at[first].operand)
        end++;
    return end - first;
}

static u32 word_in_lane(const Wave *wave, const ObservedWord *word, u64 lane)
{
    return wave_word(wave, word->place, lane) & word->valid;
}

static void print_value(FILE *out, const Wave *wave, const ObservedWord *words, u32 count, u64 lane)
{
    fputs("0x", out);
    for (u32 i = count; i--;)
        fprintf(out, i + 1 == count ? "%x" : "%08x", word_in_lane(wave, &words[i], lane));
}

static void print_register(FILE *out, const Wave *wave, const ObservedWord *words, u32 count, u64 lanes)
{
    const u64 first = lanes ? (u64)__builtin_ctzll(lanes) : 0;
    bool is_uniform = true;

    EACH_BIT(lane, lanes)
        for (u32 i = 0; i < count; i++)
            is_uniform &= word_in_lane(wave, &words[i], lane) == word_in_lane(wave, &words[i], first);
    if (is_uniform) {
        print_value(out, wave, words, count, first);
        return;
    }
    EACH_BIT(lane, lanes) {
        fprintf(out, "%s%u:", lane == first ? "[" : " ", (u32)lane);
        print_value(out, wave, words, count, lane);
    }
    fputc(']', out);
}

void print_registers(FILE *out, const Wave *wave, const Step *step, u64 lanes)
{
    const Event *event = step->event;
    const char *separator = "";

    for (u32 first = 0; first < event->words.count; first += operand_words(event, first)) {
        const ObservedWord *words = &event->words.at[first];
        if (!words->operand || (words->place.is_row && !lanes))
            continue;
        fputs(separator, out);
        operand_print_name(out, program_source(wave->program, step).function, words->operand);
        fputc('=', out);
        print_register(out, wave, words, operand_words(event, first), lanes);
        separator = " ";
    }
}

/* One number where 64 bits hold it, else an array of words. */
static json_t *value_json(const Wave *wave, const ObservedWord *words, u32 count, u64 lane)
{
    if (count <= words_for(64)) {
        u64 value = 0;
        for (u32 i = 0; i < count; i++)
            value |= (u64)word_in_lane(wave, &words[i], lane) << 32 * i;
        return json_integer((json_int_t)value);
    }
    json_t *parts = json_array();
    for (u32 i = 0; i < count; i++)
        json_array_append_new(parts, json_integer(word_in_lane(wave, &words[i], lane)));
    return parts;
}

static json_t *register_json(const Wave *wave, const ObservedWord *words, u32 count)
{
    if (!words->place.is_row)
        return value_json(wave, words, count, 0);
    json_t *lanes = json_array();
    for (u32 lane = 0; lane < wave->lanes; lane++)
        json_array_append_new(lanes, value_json(wave, words, count, lane));
    return lanes;
}

json_t *registers_json(const Wave *wave, const Step *step)
{
    const Event *event = step->event;
    const Function *function = program_source(wave->program, step).function;
    json_t *object = json_object();
    Arena arena = {0};

    for (u32 first = 0; first < event->words.count; first += operand_words(event, first)) {
        const ObservedWord *words = &event->words.at[first];
        if (words->operand)
            json_object_set_new(object, operand_text(&arena, function, words->operand),
                                register_json(wave, words, operand_words(event, first)));
    }
    arena_free(&arena);
    return object;
}
