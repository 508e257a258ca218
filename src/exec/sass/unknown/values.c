// Stand-ins for unknown values, and the shadow warp that computes with them.
#include "exec/sass/unknown/unknown.h"

#include "base/alloc.h"
#include "exec/sass/numbers.h"
#include "exec/sass/unknown/uses.h"

static StandIn kind_of_real(const SassOperation *operation)
{
    Opcode opcode = operation->opcode;
    if (opcode == OP_F2F || opcode == OP_I2F || opcode == OP_I2FP || opcode == OP_FRND || opcode == OP_F2FP)
        return operation->to.bits == 64   ? STAND_IN_DOUBLE
               : operation->to.bits == 32 ? STAND_IN_SINGLE
                                          : STAND_IN_HALVES;
    if (operation->operand_type == TYPE_HALVES)
        return operation_has(operation, MOD_F32) ? STAND_IN_SINGLE : STAND_IN_HALVES;
    return operation->operand_type == TYPE_SINGLE ? STAND_IN_SINGLE : STAND_IN_DOUBLE;
}

StandIn stand_in_choose(const SassOperation *operation, unsigned uses)
{
    const Instruction *instruction = operation->instruction;
    if (!(uses & USE_STEERS))
        return STAND_IN_UNWANTED;
    if (uses_pass_through(operation))
        return STAND_IN_COMPUTED;
    if (operation->lanewise)
        return kind_of_real(operation);
    if (uses & (USE_SINGLE | USE_DOUBLE))
        return uses & USE_DOUBLE ? STAND_IN_DOUBLE : STAND_IN_SINGLE;
    bool loads = instruction->class == CLASS_LOAD && instruction->space != SPACE_CONSTANT;
    return loads ? STAND_IN_INDEX : STAND_IN_ABSENT;
}

static SassWarp *open_shadow(const SassStep *step)
{
    const SassExecutor *executor = step->executor;
    SassWarp *shadow = pages_write(step->pages, executor->first_shadow + step->warp->place.slot);
    for (unsigned i = 0; !step->warp->has_shadow && i < executor->layout.count; i++)
        shadow->registers[i].known = 0;
    step->warp->has_shadow = true;
    shadow->live = step->warp->live;
    return shadow;
}

static uint32_t known_lanes(const SassStep *step, Register reg)
{
    return reg >= REGISTER_P0 ? step->warp->predicates[reg - REGISTER_P0].known
                              : step->warp->registers[layout_index(&step->executor->layout, reg)].known;
}

static Basis *basis_of(const SassStep *step, Register reg)
{
    return reg >= REGISTER_P0 ? &step->warp->predicate_bases[reg - REGISTER_P0]
                              : &step->warp->registers[layout_index(&step->executor->layout, reg)].basis;
}

// The weakest basis among the registers that some of `lanes` do not know; BASIS_KNOWN if there is none.
// A predicate that picks between values passes none on: either way is a way that data could take.
static Basis weakest_basis(const SassStep *step, const RegisterRange *ranges, unsigned count, uint32_t lanes)
{
    const SassOperation *operation = step->operation;
    bool picks = operation->opcode == OP_SEL || operation->opcode == OP_FSEL;
    Basis weakest = BASIS_KNOWN;
    for (const RegisterRange *range = ranges; range < ranges + count; range++)
        for (Register reg = range->first; reg < range->first + range->count; reg++) {
            if (!(lanes & ~known_lanes(step, reg)))
                continue;
            bool is_choice = reg >= REGISTER_P0 && (picks || reg == operation->sass->guard.reg);
            weakest = MAX(weakest, is_choice ? BASIS_CHOICE : MAX(*basis_of(step, reg), BASIS_CHOICE));
        }
    return weakest;
}

static void show_register(const SassWarp *warp, SassWarp *shadow, unsigned index)
{
    const LaneRegister *reg = &warp->registers[index];
    LaneRegister *copy = &shadow->registers[index];
    if (!(warp->live & ~reg->known)) {
        *copy = *reg;
        return;
    }
    FOR_EACH_LANE(lane, reg->known)
        copy->lanes[lane] = reg->lanes[lane];
    copy->is_uniform &= !reg->known;
    copy->known |= reg->known;
}

// Brings what is known of these registers into the shadow. There, every predicate has the value that it was
// left.
static void show_registers(const SassStep *step, SassWarp *shadow, const RegisterRange *ranges,
                           unsigned count)
{
    shadow->predicates[PREDICATE_TRUE] = step->warp->predicates[PREDICATE_TRUE];
    for (const RegisterRange *range = ranges; range < ranges + count; range++)
        for (Register reg = range->first; reg < range->first + range->count; reg++) {
            unsigned predicate = reg - (unsigned)REGISTER_P0;
            if (reg >= REGISTER_P0)
                shadow->predicates[predicate] =
                    (Predicate){step->warp->predicates[predicate].value, ALL_LANES, 0};
            else
                show_register(step->warp, shadow, layout_index(&step->executor->layout, reg));
        }
}

// An index says where an address lies, but nothing on how real indices compare.
static void take_guess(Predicate *predicate, Predicate shadow, Basis basis)
{
    uint32_t lanes =
        shadow.known & ~predicate->known & (basis == BASIS_INDEX ? ~predicate->guessed : ALL_LANES);
    predicate->value = (predicate->value & ~lanes) | (shadow.value & lanes);
    predicate->guessed |= basis == BASIS_INDEX ? 0 : lanes;
}

static void run_in_shadow(const SassStep *step, SassWarp *shadow)
{
    const Instruction *instruction = step->operation->instruction;
    show_registers(step, shadow, instruction->reads, instruction->read_count);
    if (step->doubtful)
        show_registers(step, shadow, instruction->writes, instruction->write_count);
    SassStep trial = *step;
    trial.warp = shadow;
    trial.enabled &= condition_read(shadow, step->operation->guard).value;
    trial.doubtful = 0;
    if (trial.enabled)
        step->operation->run(&trial);
}

static void run_computed(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Instruction *instruction = operation->instruction;
    Basis basis = weakest_basis(step, instruction->reads, instruction->read_count, step->enabled);
    if (basis == BASIS_KNOWN) {
        operation->run(step);
        return;
    }
    basis = MAX(basis, weakest_basis(step, instruction->writes, instruction->write_count, step->doubtful));
    if (operation->opcode == OP_MATCH || operation->opcode == OP_VOTE || operation->opcode == OP_VOTEU)
        basis = operation->result == NO_REGISTER ? MAX(basis, BASIS_ORDINARY) : BASIS_ORDINARY;
    else if (operation->opcode == OP_LOP3 ? operation->predicate_results[0] != PREDICATE_TRUE
                                          : operation->opcode == OP_ISETP && tests_equality(operation))
        basis = MAX(basis, BASIS_ORDINARY); // `while (changed)` would go on for ever
    SassWarp *shadow = open_shadow(step);
    run_in_shadow(step, shadow);
    operation->run(step);
    for (unsigned i = 0; i < instruction->write_count; i++) {
        RegisterRange range = instruction->writes[i];
        for (Register reg = range.first; reg < range.first + range.count; reg++) {
            *basis_of(step, reg) = basis;
            if (reg < REGISTER_P0)
                continue;
            Predicate guess = shadow->predicates[reg - REGISTER_P0];
            guess.known &= reg >= REGISTER_UP0 ? ALL_LANES : step->enabled;
            take_guess(&step->warp->predicates[reg - REGISTER_P0], guess, basis);
        }
    }
}

// Of the register that is `word` places into the result.
static void make_stand_in(const SassStep *step, Register reg, unsigned word, LaneValues *values)
{
    const Access *access = &step->effect->access;
    StandIn kind = step->operation->stand_in;
    values->known = kind == STAND_IN_ABSENT ? 0 : ALL_LANES;
    values->is_uniform = true;
    values->lanes[0] = kind == STAND_IN_SINGLE   ? single_bits(ORDINARY_REAL)
                       : kind == STAND_IN_HALVES ? half_bits(ORDINARY_REAL, false) * 0x10001u
                       : kind == STAND_IN_DOUBLE ? double_bits(ORDINARY_REAL) >> reg % 2 * 32
                                                 : 0;
    if (kind != STAND_IN_INDEX || word % 2) // a pair is more often one index of 64 bits than two of 32
        return;
    values->is_uniform = false;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        uint32_t index = (uint32_t)access->addresses[lane] / MIN(access->width, 8) + word / 2;
        values->lanes[lane] = extend(index, 8 * MIN(access->width, 4), false);
    }
}

static void run_origin(SassStep *step)
{
    const Instruction *instruction = step->operation->instruction;
    step->operation->run(step);
    SassStep trial = *step;
    trial.doubtful = 0;
    for (unsigned i = 0; i < instruction->write_count; i++) {
        RegisterRange range = instruction->writes[i];
        for (Register reg = range.first; reg < range.first + range.count; reg++) {
            if (!(step->enabled & ~known_lanes(step, reg)))
                continue;
            *basis_of(step, reg) = step->operation->stand_in == STAND_IN_INDEX ? BASIS_INDEX : BASIS_ORDINARY;
            trial.warp = open_shadow(step);
            if (reg >= REGISTER_P0)
                continue;
            LaneValues values;
            make_stand_in(step, reg, (unsigned)(reg - range.first), &values);
            step_write_register(&trial, layout_index(&step->executor->layout, reg), 1, &values);
        }
    }
}

void stand_in_run(SassStep *step)
{
    if (step->operation->stand_in == STAND_IN_COMPUTED)
        run_computed(step);
    else
        run_origin(step);
}

const SassWarp *stand_in_for_address(const SassStep *step, const Address *address, uint32_t lanes,
                                     Basis *basis)
{
    if (!step->warp->has_shadow)
        return NULL;
    SassWarp *shadow = open_shadow(step);
    const Source *parts[] = {&address->base, &address->uniform};
    *basis = BASIS_KNOWN;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (unsigned word = 0; parts[i]->index != NO_REGISTER && word < parts[i]->words; word++) {
            const LaneRegister *reg = &step->warp->registers[parts[i]->index + word];
            if (lanes & ~reg->known)
                *basis = MAX(*basis, reg->basis);
            show_register(step->warp, shadow, parts[i]->index + word);
        }
        if (lanes & ~source_known(shadow, parts[i]))
            return NULL;
    }
    return shadow;
}
