/* What a program shows to the world around it: registers at exits, at marks in tests, and at calls out of the file. */
#pragma once

#include "isa/mir/signature.h"
#include "sim/step/slots.h"

typedef enum {
    EVENT_EXIT,
    EVENT_NOP, /* or a request to the device, such as a message */
    EVENT_KILL,
    EVENT_CALL,
    EVENT_KINDS,       /* those before are compared */
    EVENT_OBJECT_DIES, /* at a LIFETIME_END */
    EVENT_RESULTS,     /* for STEP_RETIRE */
} EventKind;
typedef enum { EXIT_END, EXIT_RETURN, EXIT_TAIL_CALL, EXIT_OFF_THE_END } ExitKind;

/* Observed words that are no operand, numbered after the units. */
enum { OBSERVED_CALLEE = UNIT_COUNT, OBSERVED_MODE = OBSERVED_CALLEE + 2, OBSERVED_REQUEST, REQUEST_WORDS = 3 };

typedef struct {
    Place place;
    u32 valid; /* the bits that the operand has here */
    u16 position, word;
    u16 unit; /* plus one; 0 for a virtual register */
    bool is_lane_bit;
    bool is_undef;          /* the operand says that its value does not matter */
    bool is_ambient;        /* it comes with every such event, and is no result of the code's */
    bool is_frame_address;  /* perhaps, by where it comes from */
    const Operand *operand; /* may be NULL */
} ObservedWord;

/* The bits that the code has promised something about. */
static inline u32 meant_bits(const ObservedWord *word) { return word->is_undef ? 0 : word->valid; }

/* A register whose value at entry can be read, or that a callee fills. */
typedef struct {
    Place place;
    u32 unit;
} Input;

typedef struct {
    const char *name; /* NULL for a call through a pointer */
    const IrCall *promises;
    const ArgumentRegisters *arguments;
    u32 stack_pointer; /* the slot that has it, in bytes of one lane */
    u32 stack_bytes;   /* of arguments there */
    VEC(Input) results;
    bool is_tail;
} OutsideCall;

/* Register values that the world outside can see. Also lists an instruction's results, for STEP_RETIRE. */
typedef struct {
    u8 kind, exit;
    bool only_outermost; /* a return is seen only where it leaves the function under test */
    const OutsideCall *call;
    u32 object;              /* that dies */
    Place return_address[2]; /* slot 0 where the return does not name it */
    VEC(ObservedWord) words;
} Event;
