/* Reading and setting the state before and after a check. */
#include "tests/operations/check.h"

static Integer read_words(const u32 *words, u32 bits)
{
    Integer value = 0;

    for (u32 i = 0; i < words_for(bits); i++)
        value = set_field(value, i * 32, 32, words[i]);
    return field(value, 0, bits);
}

static void write_words(u32 *words, u32 bits, Integer value)
{
    for (u32 i = 0; i < words_for(bits); i++)
        words[i] = (u32)set_field(words[i], 0, MIN(bits - i * 32, 32U), value >> i * 32);
}

static void write_vector(Machine *machine, u32 vgpr, u64 lane, u32 bits, Integer value)
{
    for (u32 i = 0; i < words_for(bits); i++)
        write_words(&machine->vgprs[vgpr + i][lane], MIN(bits - i * 32, 32U), value >> i * 32);
}

static void write_bytes(u8 *bytes, u32 count, Integer value)
{
    for (u32 i = 0; i < count; i++)
        bytes[i] = (u8)field(value, i * 8, 8);
}

Integer vector(const Check *c, u32 vgpr, u64 lane, u32 bits)
{
    u32 words[sizeof(Integer) / sizeof(u32)] = {0};

    for (u32 i = 0; i < words_for(bits); i++)
        words[i] = c->before.vgprs[vgpr + i][lane];
    return read_words(words, bits);
}

Integer scalar(const Check *c, u32 sgpr, u32 bits) { return read_words(&c->before.sgprs[sgpr], bits); }

Integer memory(const Check *c, u32 address, u32 bytes)
{
    Integer value = 0;

    for (u32 i = 0; i < bytes; i++)
        value = set_field(value, i * 8, 8, c->before.memory[address + i]);
    return value;
}

void expect_vector(Check *c, u32 vgpr, u64 lane, u32 bits, Integer value)
{
    write_vector(&c->expected, vgpr, lane, bits, value);
}

void expect_scalar(Check *c, u32 sgpr, u32 bits, Integer value) { write_words(&c->expected.sgprs[sgpr], bits, value); }

void expect_memory(Check *c, u32 address, u32 bytes, Integer value)
{
    write_bytes(&c->expected.memory[address], bytes, value);
}

void give_vector(Check *c, u32 vgpr, u64 lane, u32 bits, Integer value)
{
    write_vector(&c->before, vgpr, lane, bits, value);
    expect_vector(c, vgpr, lane, bits, value);
}

static void write_bits(Machine *machine, u32 vgpr, u64 lane, u32 first, u32 bits, Integer value)
{
    for (u32 i = 0; i < bits; i++) {
        u32 *word = &machine->vgprs[vgpr + (first + i) / 32][lane];
        *word = (u32)set_field(*word, (first + i) % 32, 1, value >> i);
    }
}

void expect_bits(Check *c, u32 vgpr, u64 lane, u32 first, u32 bits, Integer value)
{
    write_bits(&c->expected, vgpr, lane, first, bits, value);
}

void give_bits(Check *c, u32 vgpr, u64 lane, u32 first, u32 bits, Integer value)
{
    write_bits(&c->before, vgpr, lane, first, bits, value);
    expect_bits(c, vgpr, lane, first, bits, value);
}

void give_scalar(Check *c, u32 sgpr, u32 bits, Integer value)
{
    write_words(&c->before.sgprs[sgpr], bits, value);
    expect_scalar(c, sgpr, bits, value);
}

void give_memory(Check *c, u32 address, u32 bytes, Integer value)
{
    write_bytes(&c->before.memory[address], bytes, value);
    expect_memory(c, address, bytes, value);
}

void give_exec(Check *c, u64 lanes) { c->before.exec = c->expected.exec = lanes & all_lanes(c); }

void give_descriptor(Check *c, u32 stride, u32 records)
{
    enum { STRIDE_PLACE = 48, STRIDE_BITS = 16 };

    give_scalar(c, DESCRIPTOR, 64, set_field(c->buffer, STRIDE_PLACE, STRIDE_BITS, stride));
    give_scalar(c, DESCRIPTOR + 2, 64, records);
}
