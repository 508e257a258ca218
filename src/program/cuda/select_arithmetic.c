// The instructions for pure nodes. One that does an input's work too leaves that input's own instruction
// unused.
#include "program/cuda/selector.h"
#include "program/sass/resources.h"

static bool is_scaled(const Node *node)
{
    return node->kind == NODE_MULTIPLY && node->arithmetic != ARITHMETIC_REAL &&
           node_is_constant(node->in[1]);
}

// -1 unless it is a product with a power of two.
static int shift_of(const Node *node)
{
    uint64_t factor = is_scaled(node) ? node->in[1]->value : 0;
    return factor && !(factor & (factor - 1)) ? __builtin_ctzll(factor) : -1;
}

static bool is_fusable(const Selector *s, const Node *node)
{
    return is_scaled(node)
               ? !node_equals(node->in[1], UINT64_MAX)
               : node->kind == NODE_MULTIPLY && node->arithmetic != ARITHMETIC_REAL && is_absorbed(s, node);
}

static Arg term_of(const Selector *s, const Node *node)
{
    bool negates = is_scaled(node) && node_equals(node->in[1], UINT64_MAX) &&
                   word_of(s, node->in[0], 0).kind != ARG_INTEGER;
    Arg arg = word_of(s, negates ? node->in[0] : node, 0);
    arg.negate = negates;
    return arg;
}

// Plain sums go to whichever of the two pipes has less to do.
static void select_sum(Selector *s, const Node *node)
{
    const Node *a = node->in[0], *b = node->in[1];
    const Node *product = is_fusable(s, b) ? b : is_fusable(s, a) ? a : NULL, *other = product == a ? b : a;
    const Node *inner = a->kind == NODE_ADD ? a : b;
    bool takes_three = inner->kind == NODE_ADD && inner->arithmetic != ARITHMETIC_REAL &&
                       is_absorbed(s, inner) && !is_fusable(s, inner->in[0]) && !is_fusable(s, inner->in[1]);
    Arg result = result_of(s, node);
    if (product && shift_of(product) >= 0 && s->alu_lead <= 0)
        EMIT(s, "LEA %, %, %, %", 1, result, word_of(s, product->in[0], 0), term_of(s, other),
             immediate((uint64_t)shift_of(product)));
    else if (product)
        EMIT(s, "IMAD %, %, %, %", 1, result, word_of(s, product->in[0], 0), word_of(s, product->in[1], 0),
             term_of(s, other));
    else if (takes_three)
        EMIT(s, "IADD3 %, %, %, %", 1, result, term_of(s, inner->in[0]), term_of(s, inner->in[1]),
             term_of(s, inner == a ? b : a));
    else
        EMIT(s, s->alu_lead > 0 ? "IMAD.IADD %, %, 0x1, %" : "IADD3 %, %, %, RZ", 1, result, term_of(s, a),
             term_of(s, b));
}

// Whether the 64-bit value is one word, widened in that way.
static bool is_widened(const Node *node, Arithmetic arithmetic)
{
    if (node_is_constant(node))
        return arithmetic == ARITHMETIC_SIGNED ? (int64_t)node->value == (int32_t)node->value
                                               : node->value <= UINT32_MAX;
    return node->kind == NODE_EXTEND && (node->arithmetic == arithmetic || node->in[0]->most <= INT32_MAX);
}

// A product of two words, plus `addend`, which may be NULL.
static bool select_wide_product(Selector *s, const Node *node, const Node *product, const Node *addend)
{
    for (Arithmetic way = ARITHMETIC_UNSIGNED;
         product->kind == NODE_MULTIPLY && product->arithmetic != ARITHMETIC_REAL && way <= ARITHMETIC_SIGNED;
         way++) {
        if (!is_widened(product->in[0], way) || !is_widened(product->in[1], way))
            continue;
        Arg rest = addend ? operand_of(s, addend) : immediate(0);
        EMIT(s, way == ARITHMETIC_SIGNED ? "IMAD.WIDE %, %, %, %" : "IMAD.WIDE.U32 %, %, %, %", 1,
             result_of(s, node), word_of(s, product->in[0], 0), word_of(s, product->in[1], 0), rest);
        return true;
    }
    return false;
}

static void select_long_sum(Selector *s, const Node *node)
{
    const Node *a = node->in[0], *b = node->in[1];
    if (select_wide_product(s, node, b, a) || select_wide_product(s, node, a, b))
        return;
    Arg result = result_of(s, node), carry = new_predicate(s, NULL), low = part_of_arg(result, 0),
        high = part_of_arg(result, 1);
    if (shift_of(b) >= 0 && shift_of(b) < 32) {
        Arg shift = immediate((uint64_t)shift_of(b));
        EMIT(s, "LEA %, %, %, %, %", 2, low, carry, word_of(s, b->in[0], 0), word_of(s, a, 0), shift);
        EMIT(s, "LEA.HI.X %, %, %, %, %, %", 1, high, word_of(s, b->in[0], 0), word_of(s, a, 1),
             word_of(s, b->in[0], 1), shift, carry);
        return;
    }
    EMIT(s, "IADD3 %, %, %, %, RZ", 2, low, carry, word_of(s, a, 0), word_of(s, b, 0));
    EMIT(s, "IADD3.X %, %, %, RZ, %, !PT", 1, high, word_of(s, a, 1), word_of(s, b, 1), carry);
}

static void select_long_shift(Selector *s, const Node *node, Arg amount)
{
    Arg result = result_of(s, node), low = word_of(s, node->in[0], 0), high = word_of(s, node->in[0], 1);
    bool is_signed = node->arithmetic == ARITHMETIC_SIGNED;
    if (node->kind != NODE_RIGHT) {
        EMIT(s, "SHF.L.U64.HI %, %, %, %", 1, part_of_arg(result, 1), low, amount, high);
        EMIT(s, "SHF.L.U32 %, %, %, RZ", 1, part_of_arg(result, 0), low, amount);
    } else if (amount.kind == ARG_INTEGER && amount.value == 32 && !is_signed) {
        s->locations[node->place] = (Location){{high, immediate(0)}};
    } else {
        EMIT(s, is_signed ? "SHF.R.S64 %, %, %, %" : "SHF.R.U64 %, %, %, %", 1, part_of_arg(result, 0), low,
             amount, high);
        EMIT(s, is_signed ? "SHF.R.S32.HI %, RZ, %, %" : "SHF.R.U32.HI %, RZ, %, %", 1,
             part_of_arg(result, 1), amount, high);
    }
}

static void select_long_product(Selector *s, const Node *node)
{
    if (select_wide_product(s, node, node, NULL))
        return;
    if (shift_of(node) >= 0) {
        select_long_shift(s, node, immediate((uint64_t)shift_of(node)));
        return;
    }
    Arg result = result_of(s, node), high = part_of_arg(result, 1);
    EMIT(s, "IMAD.WIDE.U32 %, %, %, RZ", 1, result, word_of(s, node->in[0], 0), word_of(s, node->in[1], 0));
    for (unsigned side = 0; side < 2; side++) {
        Arg upper = word_of(s, node->in[side], 1);
        if (upper.kind != ARG_INTEGER || upper.value)
            EMIT(s, "IMAD %, %, %, %", 1, high, upper, word_of(s, node->in[!side], 0), high);
    }
}

static void select_real(Selector *s, const Node *node)
{
    bool is_double = node->words == 2;
    if (node->kind == NODE_NEGATE || node->kind == NODE_ABSOLUTE) {
        Arg value = real_of(s, node);
        EMIT(s, is_double ? "DADD %, -RZ, %" : "FADD %, %, -RZ", 1, result_of(s, node), value);
        return;
    }
    for (unsigned side = 0; node->kind == NODE_ADD && side < 2; side++) {
        const Node *term = node->in[side], *product = term->kind == NODE_NEGATE ? term->in[0] : term;
        if (product->kind != NODE_MULTIPLY || product->arithmetic != ARITHMETIC_REAL)
            continue;
        Arg a = real_of(s, product->in[0]), b = real_of(s, product->in[1]), c = real_of(s, node->in[!side]);
        a.negate ^= term != product;
        EMIT(s, is_double ? "DFMA %, %, %, %" : "FFMA %, %, %, %", 1, result_of(s, node), a, b, c);
        return;
    }
    const char *format = node->kind == NODE_ADD        ? (is_double ? "DADD %, %, %" : "FADD %, %, %")
                         : node->kind == NODE_MULTIPLY ? (is_double ? "DMUL %, %, %" : "FMUL %, %, %")
                         : node->kind == NODE_MINIMUM  ? "FMNMX %, %, %, PT"
                                                       : "FMNMX %, %, %, !PT";
    Arg a = real_of(s, node->in[0]), b = real_of(s, node->in[1]);
    EMIT(s, format, 1, result_of(s, node), a, b);
}

typedef struct {
    const Node *nodes[3];
    size_t count;
} LogicInputs;

static bool is_logic(const Node *node)
{
    return node->kind == NODE_AND || node->kind == NODE_OR || node->kind == NODE_XOR;
}

// The truth table of as much of the logic as has three inputs, `depth` levels down at most; -1 if it has
// more.
static int table_of(const Selector *s, const Node *node, int depth, LogicInputs *inputs)
{
    static const int columns[] = {0xf0, 0xcc, 0xaa};
    if (node_equals(node, UINT64_MAX))
        return 0xff;
    if (depth > 0 && is_logic(node)) {
        int a = table_of(s, node->in[0], is_absorbed(s, node->in[0]) ? depth - 1 : 0, inputs);
        int b = table_of(s, node->in[1], is_absorbed(s, node->in[1]) ? depth - 1 : 0, inputs);
        return a < 0 || b < 0 ? -1 : node->kind == NODE_AND ? a & b : node->kind == NODE_OR ? a | b : a ^ b;
    }
    size_t index = 0;
    while (index < inputs->count && inputs->nodes[index] != node)
        index++;
    if (index == COUNT_OF(columns))
        return -1;
    inputs->nodes[index] = node;
    inputs->count = MAX(inputs->count, index + 1);
    return columns[index];
}

static bool select_rotation(Selector *s, const Node *node, const Node *left, const Node *right)
{
    if (node->kind == NODE_AND || node->words != 1 || shift_of(left) < 0 || right->kind != NODE_RIGHT ||
        right->arithmetic != ARITHMETIC_UNSIGNED ||
        !node_equals(right->in[1], (uint64_t)(32 - shift_of(left))))
        return false;
    EMIT(s, "SHF.L.W.U32.HI %, %, %, %", 1, result_of(s, node), word_of(s, right->in[0], 0),
         immediate((uint64_t)shift_of(left)), word_of(s, left->in[0], 0));
    return true;
}

static void select_logic(Selector *s, const Node *node)
{
    if (select_rotation(s, node, node->in[0], node->in[1]) ||
        select_rotation(s, node, node->in[1], node->in[0]))
        return;
    LogicInputs inputs;
    int table = -1;
    for (int depth = 4; table < 0; depth--) {
        inputs.count = 0;
        table = table_of(s, node, depth, &inputs);
    }
    Arg result = result_of(s, node);
    for (unsigned word = 0; word < node->words; word++) {
        Arg args[] = {part_of_arg(result, word), immediate(0), immediate(0), immediate(0)};
        for (size_t i = 0; i < inputs.count; i++)
            args[1 + i] = word_of(s, inputs.nodes[i], word);
        emit_args(
            s, compiler_format(s->machine->compiler, "LOP3.LUT %%, %%, %%, %%, 0x%x, !PT", (unsigned)table),
            1, args, COUNT_OF(args));
    }
}

static void select_integer(Selector *s, const Node *node)
{
    Arg a = word_of(s, node->in[0], 0), b = word_of(s, node->in[1], 0), result = result_of(s, node);
    bool is_signed = node->arithmetic == ARITHMETIC_SIGNED;
    if (shift_of(node) >= 0 && s->alu_lead <= 0)
        EMIT(s, "SHF.L.U32 %, %, %, RZ", 1, result, a, immediate((uint64_t)shift_of(node)));
    else if (node->kind == NODE_MULTIPLY || node->kind == NODE_LEFT)
        EMIT(s, node->kind == NODE_LEFT ? "SHF.L.U32 %, %, %, RZ" : "IMAD %, %, %, RZ", 1, result, a, b);
    else if (node->kind == NODE_RIGHT)
        EMIT(s, is_signed ? "SHF.R.S32.HI %, RZ, %, %" : "SHF.R.U32.HI %, RZ, %, %", 1, result, b, a);
    else
        EMIT(s,
             compiler_format(s->machine->compiler, "%sIMNMX%s %%, %%, %%, %sPT",
                             s->machine->architecture >= 90 ? "V" : "", is_signed ? "" : ".U32",
                             node->kind == NODE_MINIMUM ? "" : "!"),
             1, result, a, b);
}

// PRMT picks bytes, and with bit 3 of a nibble repeats a byte's sign.
static void select_part(Selector *s, const Node *node)
{
    unsigned first = (unsigned)node->value / 4, byte = (unsigned)node->value % 4, selector = 0;
    for (unsigned word = 0; word < node->words; word++)
        s->locations[node->place].words[word] = word_of(s, node->in[0], first + word);
    for (unsigned i = 0; i < 4; i++)
        selector |= (i < node->size                          ? byte + i
                     : node->arithmetic == ARITHMETIC_SIGNED ? 8 + byte + node->size - 1
                                                             : 4)
                    << 4 * i;
    if (node->size < 4)
        EMIT(s, "PRMT %, %, %, RZ", 1, result_of(s, node), word_of(s, node->in[0], first),
             immediate(selector));
}

static void select_extension(Selector *s, const Node *node)
{
    Arg low = word_of(s, node->in[0], 0);
    Arg high = node->kind == NODE_PAIR                 ? word_of(s, node->in[1], 0)
               : node->arithmetic == ARITHMETIC_SIGNED ? new_register(s->machine, 1)
                                                       : immediate(0);
    if (node->arithmetic == ARITHMETIC_SIGNED)
        EMIT(s, "SHF.R.S32.HI %, RZ, 0x1f, %", 1, high, low);
    s->locations[node->place] = (Location){{low, high}};
}

static void select_choice(Selector *s, const Node *node)
{
    Arg result = result_of(s, node);
    for (unsigned word = 0; word < node->words; word++)
        EMIT(s, "SEL %, %, %, %", 1, part_of_arg(result, word), word_of(s, node->in[1], word),
             word_of(s, node->in[2], word), predicate_of(s, node->in[0]));
}

void select_pure(Selector *s, const Node *node)
{
    DriverConstants driver = resources_driver_constants(s->machine->architecture);
    if (node->kind == NODE_CONSTANT || node->kind == NODE_OBJECT)
        locate(s, node, (Arg){ARG_INTEGER, .value = node->object ? node->object->address : node->value});
    else if (node->kind == NODE_BANK)
        locate(s, node,
               bank_arg(0,
                        (uint32_t)node->value + (!node->format          ? driver.parameters
                                                 : *node->format == 'b' ? driver.block_shape
                                                                        : driver.grid_shape),
                        node->words));
    else if (node->kind == NODE_POINTER)
        select_pointer(s, node);
    else if (node->kind == NODE_PURE)
        emit_formatted(s, node, result_of(s, node));
    else if (node->arithmetic == ARITHMETIC_REAL)
        select_real(s, node);
    else if (node->kind == NODE_SELECT)
        select_choice(s, node);
    else if (node->kind == NODE_PART)
        select_part(s, node);
    else if (node->kind == NODE_EXTEND || node->kind == NODE_PAIR)
        select_extension(s, node);
    else if (is_logic(node))
        select_logic(s, node);
    else if (node->kind == NODE_ADD)
        (node->words == 2 ? select_long_sum : select_sum)(s, node);
    else if (node->words == 1)
        select_integer(s, node);
    else if (node->kind == NODE_MULTIPLY)
        select_long_product(s, node);
    else
        select_long_shift(s, node, word_of(s, node->in[1], 0));
}
