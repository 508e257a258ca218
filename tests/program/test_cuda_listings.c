// The built-in compiler against nvcc: each measured kernel stores what its listing stores.
#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/numbers.h"

#include "program/sass/code.h"
#include "support/dice.h"
#include "support/kernel_runner.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DATA_WORDS = 1 << 18, MOST_LAUNCHES = 256 };

typedef struct {
    char kernel[64], grid[32], block[32], dynamic_smem[16], args[256];
} Measured;

static const char *const SETS[] = {"basics", "tuned", "held-out", "uneven"};

// The first launch of each kernel.
static size_t read_launches(const char *set, Measured *launches)
{
    char path[128];
    size_t count = 0;
    for (const char *row = strchr(
             read_file(source_path(text_print(path, sizeof path, "tests/accuracy/%s/measured.csv", set))),
             '\n');
         row[1]; row = strchr(row + 1, '\n')) {
        Measured *next = &launches[count];
        ck_assert_int_eq(sscanf(row + 1, "%63[^,],%31[^,],%31[^,],%15[^,],%255[^,]", next->kernel, next->grid,
                                next->block, next->dynamic_smem, next->args),
                         5);
        count += count == 0 || strcmp(next[-1].kernel, next->kernel) != 0;
    }
    return count;
}

// Reals between a half and one, in buffers whose content the launch leaves open.
static const Program *load_with_data(const char *set, const Measured *launch, const char *extension,
                                     const uint32_t *data)
{
    char path[160];
    const Program *program =
        kernel_load(source_path(text_print(path, sizeof path, "tests/accuracy/%s/kernels/%s.%s", set,
                                           launch->kernel, extension)),
                    NULL, launch->args);
    SassCode *code = program->behaviour;
    size_t arguments = 0;
    for (const char *at = launch->args; (at = strstr(at, "ptr")); at++)
        arguments++;
    for (size_t i = code->buffer_count - arguments; i < code->buffer_count; i++) {
        if (code->buffers[i].content != CONTENT_UNKNOWN)
            continue;
        code->buffers[i].content = CONTENT_BYTES;
        known_bytes_put(&code->buffers[i].data, 0, data + (code->buffer_count - i),
                        DATA_WORDS * sizeof *data);
    }
    return program;
}

// A module's own variables come before the arguments' buffers, so those are counted from the last.
static uint64_t place_of(const Program *program, uint64_t address)
{
    return address - sass_buffer_address(((const SassCode *)program->behaviour)->buffer_count);
}

static int by_address(const void *one, const void *other)
{
    const StoredWord *a = *(const StoredWord *const *)one, *b = *(const StoredWord *const *)other;
    return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
                                    : (a > b) - (a < b);
}

// The last store at each address.
static size_t final_stores(const KernelOutcome *outcome, const StoredWord ***words)
{
    size_t kept = 0;
    *words = alloc_new(outcome->store_count + 1, sizeof **words);
    for (size_t i = 0; i < outcome->store_count; i++)
        (*words)[i] = &outcome->stores[i];
    qsort(*words, outcome->store_count, sizeof **words, by_address);
    for (size_t i = 0; i < outcome->store_count; i++)
        if (i + 1 == outcome->store_count || (*words)[i + 1]->address != (*words)[i]->address)
            (*words)[kept++] = (*words)[i];
    return kept;
}

// Reals may differ by the order of their sums, and by which products are fused.
static bool agree(const StoredWord *const *a, const StoredWord *const *b, bool has_next, bool has_doubles)
{
    bool is_low_half = has_doubles && has_next && a[0]->address % 8 == 0;
    double x = is_low_half ? as_double((uint64_t)a[1]->value << 32 | a[0]->value) : as_single(a[0]->value);
    double y = is_low_half ? as_double((uint64_t)b[1]->value << 32 | b[0]->value) : as_single(b[0]->value);
    return a[0]->value == b[0]->value || (isnan(x) && isnan(y)) ||
           (fabs(x) + fabs(y) > 1e-30 && fabs(x - y) <= 1e-3 * fmax(fabs(x), 0.1));
}

// Returns how many known words it compared.
static size_t compare(const char *set, const Measured *launch, const uint32_t *data)
{
    Settings settings = {0};
    ck_assert(settings_set(&settings, "gpu", "h100", NULL) &&
              settings_set(&settings, "grid", launch->grid, NULL) &&
              settings_set(&settings, "block", launch->block, NULL) &&
              settings_set(&settings, "dynamic-smem", launch->dynamic_smem, NULL));
    const Program *ours = load_with_data(set, launch, "cu", data),
                  *theirs = load_with_data(set, launch, "sass", data);
    const KernelOutcome *built = kernel_run_block(ours, &settings, 0),
                        *listed = kernel_run_block(theirs, &settings, 0);
    const StoredWord **a, **b;
    size_t count = final_stores(built, &a), other_count = final_stores(listed, &b), known = 0, turned = 0;
    bool is_guessed = strstr(buffer_text(&listed->assumptions), "nknown");
    ck_assert_msg(is_guessed || count == other_count, "%s stores %zu words, not %zu", launch->kernel, count,
                  other_count);
    for (size_t i = 0; !is_guessed && i < count; i++) {
        ck_assert_msg(place_of(ours, a[i]->address) == place_of(theirs, b[i]->address), "%s stores elsewhere",
                      launch->kernel);
        if (!b[i]->is_known)
            continue;
        known++;
        // Where a comparison of reals steers, rounding may turn a few the other way.
        if (!a[i]->is_known ||
            (!agree(a + i, b + i, i + 1 < count, listed->issues[OP_DFMA] + listed->issues[OP_DADD]) &&
             ++turned > (listed->issues[OP_FSETP] ? count / 100 : 0)))
            ck_abort_msg("%s stores %x (known: %d), not %x, in word %zu", launch->kernel, a[i]->value,
                         a[i]->is_known, b[i]->value, i);
    }
    free(a);
    free(b);
    for (int side = 0; side < 2; side++) {
        SassCode *code = (side ? ours : theirs)->behaviour;
        for (size_t i = 0; i < code->buffer_count; i++)
            known_bytes_free(&code->buffers[i].data);
    }
    return known;
}

static bool is_beyond_a_first_course(const char *set, const char *kernel)
{
    char path[160];
    const char *text =
        read_file(source_path(text_print(path, sizeof path, "tests/accuracy/%s/kernels/%s.cu", set, kernel)));
    return strstr(text, "#include <cuda") || strstr(text, "#include <mma") || strstr(text, "asm") ||
           strstr(text, "= [");
}

START_TEST(kernels_store_what_their_listings_store)
{
    static Measured launches[MOST_LAUNCHES];
    uint32_t *data = alloc_new(DATA_WORDS + 64, sizeof *data);
    uint64_t seed = 1;
    for (size_t i = 0; i < DATA_WORDS + 64; i++)
        data[i] = single_bits(0.5f + (float)dice_roll(&seed, 1 << 20) / (1 << 21));
    size_t count = read_launches(SETS[_i], launches), compared = 0;
    for (size_t i = 0; i < count; i++)
        compared += !is_beyond_a_first_course(SETS[_i], launches[i].kernel) &&
                    compare(SETS[_i], &launches[i], data) > 0;
    ck_assert_uint_ge(2 * compared, count);
    free(data);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cuda_listings");
    tcase_add_loop_test(test_case(suite, "values"), kernels_store_what_their_listings_store, 0,
                        COUNT_OF(SETS));
    return suite;
}
