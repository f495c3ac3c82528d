/* Whether one word of the new code's is among those that the original allows. */
#include "sim/verify/search.h"

enum { MOST_VARYING = 1 << 14, MOST_FROZEN = 256 };

u32 spot_value(const Side *side, Spot spot)
{
    if (!spot.record)
        return sparse_word(&side->memory, spot.space, spot.place);
    return record_row(side, spot.wave, spot.record, spot.row)[spot.lane];
}

Openness spot_openness(const Shadow *shadow, Spot spot)
{
    if (!spot.record)
        return shadow_memory_word(shadow, spot.space, spot.place);
    const ShadowWave *own = &shadow->waves[spot.wave];
    const u32 row = spot.record->first / MAX_LANES + spot.row;
    return (Openness){own->observed.at[row * MAX_LANES + spot.lane], own->rows.at[row].mark,
                      own->rows.at[row].poison >> spot.lane & 1};
}

/* Where a word may have a NaN: an f32, an f16 in either half, and last the high word of an f64. */
static const struct NanPlace {
    u32 exponent, payload;
} nan_places[] = {{0x7f800000, 0x7fffff}, {0x7c00, 0x3ff}, {0x7c000000, 0x3ff0000}, {0x7ff00000, 0xfffff}};

static bool frees_just_payload(u32 undefined, struct NanPlace place)
{
    return (undefined & (place.exponent | place.payload)) == place.payload;
}

static bool clears_payload(u32 expected, u32 got, u32 undefined, struct NanPlace place)
{
    return (expected & place.exponent) == place.exponent && frees_just_payload(undefined, place) &&
           expected & place.payload && !(got & place.payload);
}

/* Where even its quiet bit is free, a NaN may still not become an infinity. A double's payload goes on in the word
 * below. */
static bool loses_nan(const Search *search, Spot theirs, u32 expected, u32 got, u32 undefined)
{
    const u32 last = COUNT(nan_places) - 1;

    for (u32 i = 0; i < last; i++)
        if (clears_payload(expected, got, undefined, nan_places[i]))
            return true;
    if (!clears_payload(expected, got, undefined, nan_places[last]) || (theirs.record && !theirs.row))
        return false;
    theirs.row--;
    theirs.place -= 4;
    return !spot_value(search->sides[1], theirs);
}

static bool may_share_a_place(const Search *search, u32 object, u32 other)
{
    const Callees *callees = search->sides[0]->callees;

    return callees && !(callees->together[object] >> other & 1) && callees->mortal & (1ULL << object | 1ULL << other);
}

static bool place_object(Search *search, u32 object, u32 start)
{
    const Setup *setup = search->sides[0]->setup;
    const Extent own = setup_object(setup, setup->reference, object);

    if (object >= MOST_ESCAPING_OBJECTS)
        return true;
    if (search->is_placed >> object & 1)
        return search->starts[object] == start;
    EACH_BIT(other, search->is_placed) {
        const Extent its = setup_object(setup, setup->reference, (u32)other);
        const bool met_before = its.start < own.end && own.start < its.end;
        const u32 other_start = search->starts[other];
        if (other_start < start + own.end - own.start && start < other_start + its.end - its.start && !met_before &&
            !may_share_a_place(search, object, (u32)other))
            return false;
    }
    search->is_placed |= 1ULL << object;
    search->starts[object] = start;
    return true;
}

/* Its twin serves anywhere. Where the address outlives no call, so does any object that is large enough: should it
 * be the wrong one, the callee finds the wrong contents there. */
static bool can_hold(const Search *search, u32 object, u32 start, bool is_at_exit)
{
    const Setup *setup = search->sides[0]->setup;
    const StackObject *wanted = setup->reference->objects.at[object].declared;
    const i32 twin = setup->twins[object];

    if (twin != NO_TWIN && setup_object(setup, setup->program, (u32)twin).start == start)
        return true;
    if (wanted->is_fixed || (twin != NO_TWIN && (is_at_exit || *wanted->name)))
        return false;
    for (u32 i = 0; i < setup->program->objects.count; i++) {
        const Extent extent = setup_object(setup, setup->program, i);
        const StackObject *declared = setup->program->objects.at[i].declared;
        if (extent.start == start && extent.end - start >= wanted->size && declared->align >= wanted->align &&
            !declared->is_fixed && !declared->is_spill)
            return true;
    }
    return false;
}

/* Whether both are the same distance into one object, which the new code may keep elsewhere. */
static bool is_same_address(Search *search, Spot ours, u32 expected, u32 got)
{
    const Setup *setup = search->sides[0]->setup;
    const Extent frame = search->sides[0]->memory.frame;
    const i32 object = setup_object_at(setup, expected);

    /* Neither objects of variable size nor the frames of functions inside the file are paired. */
    if (object < 0)
        return expected == got || ((setup->reference->has_inside_calls || setup->reference->grows_stack) &&
                                   expected >= frame.start + setup->reference->frame_size && expected < frame.end &&
                                   got >= frame.start && got < frame.end);
    const u32 start = got - (expected - setup_object(setup, setup->reference, (u32)object).start);
    const bool is_at_exit = ours.record && record_event(ours.record)->kind != EVENT_CALL;
    if (expected == got)
        return place_object(search, (u32)object, start) ||
               expected == setup_object(setup, setup->reference, (u32)object).end;
    const bool is_known = object < MOST_ESCAPING_OBJECTS && search->is_placed >> object & 1;
    return (is_known || can_hold(search, (u32)object, start, is_at_exit)) && place_object(search, (u32)object, start);
}

/* A kernel's frame starts at 0, so once it is laid out only a callee's signature tells its addresses from numbers. */
static bool is_address(const Search *search, Spot spot, Mark mark)
{
    const Side *original = search->sides[0];
    const ObservedWord *word = spot_word(spot);

    if (mark.form & FORM_ADDRESS)
        return true;
    if (!word || !record_event(spot.record)->call || original->memory.keeps_to_objects ||
        !original->program->function->is_entry)
        return false;
    const ArgumentRegisters *arguments = record_event(spot.record)->call->arguments;
    const i32 index = find_argument_register(arguments, word->unit - 1U);
    return index >= 0 && arguments->at[index].argument->is_pointer && !arguments->at[index].word;
}

bool needs_no_look(const Search *search, Mark mark)
{
    return !search->new_shadow && !(mark.form & (FORM_ADDRESS | FORM_FROZEN));
}

static bool may_be_payload(u32 undefined)
{
    u32 any = 0;

    for (u32 i = 0; i < COUNT(nan_places); i++)
        any |= frees_just_payload(undefined, nan_places[i]);
    return any;
}

u64 lanes_to_look_at(const Search *search, Spot spot, const u32 *expected, const u32 *got, u32 valid, u64 lanes)
{
    const ShadowWave *own = search->shadow ? &search->shadow->waves[spot.wave] : NULL;
    const u32 row = spot.record->first / MAX_LANES + spot.row;

    if (!own || search->new_shadow || own->rows.at[row].mark.form || record_event(spot.record)->call)
        return lanes;
    const u32 *undefined = own->observed.at + (size_t)row * MAX_LANES;
    u32 doubts = 0;
    for (size_t lane = 0, count = search->sides[0]->program->lanes; lane < count; lane++)
        doubts |= ((expected[lane] ^ got[lane]) & valid & ~undefined[lane]) | may_be_payload(undefined[lane]);
    if (doubts)
        return lanes;
    EACH_BIT(lane, lanes)
        if ((expected[lane] ^ got[lane]) & valid)
            return 1ULL << lane;
    return 0;
}

static Difference difference_at(const Spot *spots, u32 expected, u32 got, u32 valid, u32 undefined)
{
    const ObservedWord *ours = spot_word(spots[0]), *theirs = spot_word(spots[1]);
    const bool has_lane =
        spots[0].record && (!ours || ours->place.is_row || ours->is_lane_bit || (theirs && theirs->place.is_row));
    const u32 bits = (expected ^ got) & valid;

    return (Difference){spots[0].record ? DIFFERS_IN_VALUE : DIFFERS_IN_MEMORY,
                        has_lane ? (i32)spots[0].lane : -1,
                        {expected & valid, got & valid},
                        {spots[0], spots[1]},
                        .is_in_memory = !spots[0].record,
                        .bits = bits & ~undefined ? bits & ~undefined : bits};
}

static bool is_newly_poison(Search *search, const Spot *spots, u32 expected, u32 valid)
{
    const Openness theirs = spot_openness(search->new_shadow, spots[1]);

    if (!theirs.is_poison || !valid || spot_openness(search->shadow, spots[0]).undefined & valid)
        return false;
    search->difference = difference_at(spots, expected, ~expected, valid, ~theirs.undefined);
    search->difference.kind = DIFFERS_IN_POISON;
    search->difference.deed = excuse_of(theirs.mark.cause)->text;
    return true;
}

static bool excused(Search *search, ExcuseId excuse)
{
    if (!search->difference.excuse || search->difference.excuse == EXCUSE_nan_payload)
        search->difference.excuse = excuse ? excuse : EXCUSE_undefined_value;
    return false;
}

bool word_differs(Search *search, const Spot *spots, u32 expected, u32 got, u32 valid)
{
    const u32 bits = (expected ^ got) & valid;
    Doubts *doubts = search->doubts;

    if (search->new_shadow)
        return is_newly_poison(search, spots, expected, valid);
    if (!search->shadow)
        return bits && found(search, difference_at(spots, expected, got, valid, 0));

    const Openness open = spot_openness(search->shadow, spots[0]);
    if (doubts && open.mark.form & FORM_FROZEN && open.undefined & valid && !open.is_poison &&
        doubts->frozen.count < MOST_FROZEN) {
        PUSH(&doubts->arena, doubts->frozen, {difference_at(spots, expected, got, valid, 0), open, valid});
        doubts->frozen_differs |= bits != 0;
    }
    const bool is_exact_address = valid == ~0U && !open.undefined && is_address(search, spots[0], open.mark);
    if (is_exact_address && is_same_address(search, spots[0], expected, got))
        return bits && excused(search, EXCUSE_stack_placement);
    if (!bits && !is_exact_address)
        return false;
    if (bits && !(bits & ~open.undefined) && !loses_nan(search, spots[1], expected, got, open.undefined))
        return excused(search, open.mark.cause);

    Difference difference = difference_at(spots, expected, got, valid, open.undefined);
    if (!bits)
        difference.deed = "gives two stack objects one place";
    if (!bits || !doubts || !(open.mark.form & FORM_VARIES || search->shadow->is_steered))
        return found(search, difference);
    if (doubts->varying.count < MOST_VARYING)
        PUSH(&doubts->arena, doubts->varying, {difference, open, valid});
    return excused(search, open.mark.cause ? open.mark.cause : EXCUSE_approximation);
}
