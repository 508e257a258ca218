// What a kernel leaves for stamps to use, and whether it can take them at all.
#pragma once

#include "base/error.h"
#include "gpu/launch.h"
#include "gpu/machine.h"
#include "program/program.h"

typedef struct {
    unsigned data;       // a register
    bool has_pair;       // and the one after it
    unsigned registers;  // that the kernel then needs
    unsigned address;    // a pair of uniform registers
    unsigned count;      // one more
    unsigned has_room;   // a uniform predicate
    unsigned scoreboard; // one that the kernel never uses, or SCOREBOARD_NONE
    unsigned counted;    // the set of those whose counts it waits for, which must not be disturbed
} StampRoom;

enum { STACK_REGISTER = 1, PROLOGUE_REGISTERS = 16 };

// The error is the reason, and reads after "because". `launch` has the kernel's own resources.
bool room_find(const Program *program, const SmLimits *sm, const Launch *launch, StampRoom *room,
               Error *error);

// Every kernel does this near its start, whether or not it has a stack.
static inline bool sets_stack_pointer(const Instruction *instruction)
{
    return instruction->write_count == 1 && instruction->writes[0].first == STACK_REGISTER &&
           instruction->writes[0].count == 1 && instruction->read_count == 0;
}
