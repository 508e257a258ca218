// Occupancy against NVIDIA's cuda_occupancy.h: directly where the toolkit is installed, and everywhere
// through a table of its answers. With the header, WARPSTEP_WRITE_ORACLE=1 writes that table afresh.
#include "base/alloc.h"
#include "formats/csv/table.h"
#include "gpu/occupancy.h"
#include "settings/resolve.h"
#include "support/support.h"

#include <stdlib.h>

static const char answers_path[] = "tests/data/occupancy/cuda_occupancy.csv";

static Occupancy ours(int capability, BlockNeeds needs)
{
    Settings settings = {0};
    Machine machine;
    settings_set_number(&settings, SETTING_GPU, machine_find(machine_name_for_capability(capability)));
    ck_assert(machine_resolve(&settings, &machine, NULL));
    return occupancy_compute(&machine.sm, needs);
}

static bool is_answers_header(const Row *row)
{
    return row_find(row, "capability") == 0;
}

START_TEST(agrees_with_the_table_of_answers)
{
    Error error = {0};
    Input *input = input_open(source_path(answers_path), NULL, &error);
    ck_assert_msg(input, "%s", error.message);
    Table *table = table_open(input, is_answers_header, NULL, NULL, &error);
    int rows = 0;
    for (Row row; table_next(table, &row, &error) == READ_ITEM; rows++) {
        int64_t cell[6];
        for (int i = 0; i < 6; i++)
            ck_assert(table_integer(table, &row, i, &cell[i], &error));
        BlockNeeds needs = {(int)cell[1], (int)cell[2], (int)cell[3], (int)cell[4]};
        ck_assert_msg(ours((int)cell[0], needs).blocks == cell[5], "line %d differs", (int)row.line);
    }
    ck_assert_int_ge(rows, 900);
    table_close(table);
    input_close(input);
}
END_TEST

#if __has_include("/usr/local/cuda/include/cuda_occupancy.h")
#define HAVE_ORACLE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wunused-function"
#include "/usr/local/cuda/include/cuda_occupancy.h"
#pragma GCC diagnostic pop

#include "formats/csv/row.h"
#include "support/dice.h"

// What cudaGetDeviceProperties reports, stated apart from the table under test.
typedef struct {
    int capability, threads, regs_k, block_regs_k, smem_kib, opt_in_kib, reserved;
} Device;

static const Device devices[] = {
    {30, 2048, 64, 64, 48, 48, 0},       {35, 2048, 64, 64, 48, 48, 0},
    {37, 2048, 128, 64, 112, 48, 0},     {50, 2048, 64, 64, 64, 48, 0},
    {52, 2048, 64, 64, 96, 48, 0},       {53, 2048, 64, 32, 64, 48, 0},
    {60, 2048, 64, 64, 64, 48, 0},       {61, 2048, 64, 64, 96, 48, 0},
    {62, 2048, 64, 32, 64, 48, 0},       {70, 2048, 64, 64, 96, 96, 0},
    {72, 2048, 64, 64, 96, 96, 0},       {75, 1024, 64, 64, 64, 64, 0},
    {80, 2048, 64, 64, 164, 163, 1024},  {86, 1536, 64, 64, 100, 99, 1024},
    {87, 1536, 64, 64, 164, 163, 1024},  {89, 1536, 64, 64, 100, 99, 1024},
    {90, 2048, 64, 64, 228, 227, 1024},  {100, 2048, 64, 64, 228, 227, 1024},
    {101, 1536, 64, 64, 228, 227, 1024}, {103, 2048, 64, 64, 228, 227, 1024},
    {110, 1536, 64, 64, 228, 227, 1024}, {120, 1536, 64, 64, 100, 99, 1024},
    {121, 1536, 64, 64, 100, 99, 1024},
};

// False where this toolkit's header does not know the device.
static bool ask_oracle(const Device *device, BlockNeeds needs, cudaOccResult *result)
{
    cudaOccDeviceProp properties = {
        .computeMajor = device->capability / 10,
        .computeMinor = device->capability % 10,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiprocessor = device->threads,
        .regsPerBlock = device->block_regs_k * 1024,
        .regsPerMultiprocessor = device->regs_k * 1024,
        .warpSize = 32,
        .sharedMemPerBlock = (size_t)48 * 1024,
        .sharedMemPerMultiprocessor = (size_t)device->smem_kib * 1024,
        .numSms = 1,
        .sharedMemPerBlockOptin = (size_t)device->opt_in_kib * 1024,
        .reservedSharedMemPerBlock = (size_t)device->reserved,
    };
    cudaOccFuncAttributes attributes = {.maxThreadsPerBlock = 1024,
                                        .numRegs = needs.regs,
                                        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                        .maxDynamicSharedSizeBytes = (size_t)needs.smem,
                                        .numBlockBarriers = needs.barriers};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    return cudaOccMaxActiveBlocksPerMultiprocessor(result, &properties, &attributes, &state, needs.threads,
                                                   (size_t)needs.smem) == CUDA_OCC_SUCCESS;
}

// Small amounts as often as large ones, so that each limit has its turn, and some that cannot fit.
static BlockNeeds random_needs(uint64_t *seed)
{
    BlockNeeds needs;
    needs.threads = 1 + dice_roll(seed, 1100 >> dice_roll(seed, 4));
    needs.regs = dice_roll(seed, 260 >> dice_roll(seed, 4));
    needs.smem = dice_roll(seed, 240 * 1024 >> dice_roll(seed, 10));
    needs.barriers = dice_roll(seed, 17 >> dice_roll(seed, 4));
    return needs;
}

static bool agree(const SmLimits *sm, BlockNeeds needs, const cudaOccResult *theirs)
{
    Occupancy mine = occupancy_compute(sm, needs);
    const LimitUse *limits = mine.limits;
    return mine.blocks == theirs->activeBlocksPerMultiprocessor &&
           limits[LIMIT_WARPS].blocks == theirs->blockLimitWarps &&
           limits[LIMIT_BLOCKS].blocks == theirs->blockLimitBlocks &&
           limits[LIMIT_REGISTERS].blocks == theirs->blockLimitRegs &&
           limits[LIMIT_SHARED_MEMORY].blocks == theirs->blockLimitSharedMem &&
           limits[LIMIT_BARRIERS].blocks == theirs->blockLimitBarriers;
}

START_TEST(agrees_with_the_header_on_every_limit)
{
    enum { GRID = 33 * 260, RANDOM = 20000 };
    uint64_t seed = 7;
    int compared = 0;
    for (const Device *device = devices; device < devices + COUNT_OF(devices); device++) {
        SmLimits sm = ours(device->capability, (BlockNeeds){.threads = 1}).sm;
        for (int i = 0; i < GRID + RANDOM; i++) {
            BlockNeeds needs = i < GRID ? (BlockNeeds){(i % 33 + 1) * 32, i / 33, 0, 0} : random_needs(&seed);
            cudaOccResult theirs;
            if (!ask_oracle(device, needs, &theirs))
                continue;
            compared++;
            if (!agree(&sm, needs, &theirs))
                ck_abort_msg("sm_%d, %d threads, %d registers, %d bytes, %d barriers", device->capability,
                             needs.threads, needs.regs, needs.smem, needs.barriers);
        }
    }
    ck_assert_int_ge(compared, 12 * (GRID + RANDOM));
}
END_TEST

static void write_answers(void)
{
    Buffer text = {0};
    CsvRow row = {.out = &text};
    uint64_t seed = 1;
    buffer_add(&text, "# cudaOccMaxActiveBlocksPerMultiprocessor, CUDA 13.0, with shared memory opted in\n"
                      "capability,threads,regs,smem,barriers,blocks\n");
    for (size_t i = 0; i < 40 * COUNT_OF(devices); i++) {
        BlockNeeds needs = random_needs(&seed);
        cudaOccResult result;
        if (!ask_oracle(&devices[i / 40], needs, &result))
            continue;
        const int cells[] = {
            devices[i / 40].capability,          needs.threads, needs.regs, needs.smem, needs.barriers,
            result.activeBlocksPerMultiprocessor};
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            csv_row_integer(&row, cells[cell]);
        csv_row_end(&row);
    }
    write_file(source_path(answers_path), text.data);
    buffer_free(&text);
}
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("occupancy oracle");
    TCase *tests = test_case(suite, "oracle");
#ifdef HAVE_ORACLE
    if (getenv("WARPSTEP_WRITE_ORACLE"))
        tcase_add_checked_fixture(tests, write_answers, NULL);
    tcase_add_test(tests, agrees_with_the_header_on_every_limit);
#endif
    tcase_add_test(tests, agrees_with_the_table_of_answers);
    return suite;
}
