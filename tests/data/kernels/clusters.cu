// Kernels whose blocks talk to one another: within a cluster, and through global memory.
// The listing is `nvcc -cubin -arch=sm_90 clusters.cu`, then `nvdisasm -hex clusters.cubin | gzip -9n`.
#include <cooperative_groups.h>
#include <cstdint>

extern __shared__ __align__(128) char ring[];

__device__ uint32_t shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ uint32_t remote(const void *pointer, int rank)
{
    uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared(pointer)), "r"(rank));
    return address;
}

__device__ void init(uint64_t *bar, int count)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(bar)), "r"(count) : "memory");
}

__device__ void expect(uint64_t *bar, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(bar)), "r"(bytes) : "memory");
}

__device__ void arrive_at(uint64_t *bar, int rank)
{
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote(bar, rank)) : "memory");
}

__device__ void await(uint64_t *bar, int phase)
{
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(shared(bar)),
                 "r"(phase & 1) : "memory");
}

// Each pass has one MUFU, by which the tests count the work.
__device__ void work(float *out, int passes)
{
    float x = *out;
#pragma unroll 1
    for (int i = 0; i < passes; i++)
        x = __sinf(x);
    *out = x;
}

#define KERNEL extern "C" __global__ void
#define CLUSTER cooperative_groups::this_cluster()

KERNEL ping_pong(int rounds)
{
    __shared__ uint64_t bar;
    init(&bar, 1);
    CLUSTER.sync();
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        if (CLUSTER.block_rank() == 0)
            arrive_at(&bar, 1), await(&bar, i);
        else
            await(&bar, i), arrive_at(&bar, 0);
    }
    CLUSTER.sync();
}

KERNEL last_is_late(float *out, int passes, int own_passes)
{
    if (CLUSTER.block_rank() == CLUSTER.num_blocks() - 1)
        work(out, passes);
    CLUSTER.barrier_arrive();
    if (CLUSTER.block_rank() == 0)
        work(out + 1, own_passes);
    CLUSTER.barrier_wait();
}

KERNEL asks_its_neighbour(float *out)
{
    __shared__ int passes;
    passes = 10 + 100 * CLUSTER.block_rank();
    CLUSTER.sync();
    work(out, *CLUSTER.map_shared_rank(&passes, (CLUSTER.block_rank() + 1) % CLUSTER.num_blocks()));
    CLUSTER.sync();
}

KERNEL last_sends_to_all(const char *from, int mask)
{
    __shared__ uint64_t full;
    init(&full, 1);
    expect(&full, 4096);
    CLUSTER.sync();
    if (CLUSTER.block_rank() == CLUSTER.num_blocks() - 1)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 4096, [%2], %3;" ::"r"(shared(ring)),
                     "l"(from + blockIdx.x * 4096), "r"(shared(&full)), "h"(short(mask)) : "memory");
    await(&full, 0);
    CLUSTER.sync();
}

// The last block of each cluster draws the tiles, and posts each to the first.
KERNEL draws_tiles(int *counter, float *out, int tiles, int passes, int spread)
{
    __shared__ uint64_t posted;
    __shared__ int box;
    int rank = CLUSTER.block_rank();
    init(&posted, 1);
    for (int round = 0, tile = 0; tile < tiles; round++) {
        CLUSTER.sync();
        if (rank == 1) {
            tile = atomicAdd(counter, 1);
            asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(remote(&box, 0)), "r"(tile),
                         "r"(remote(&posted, 0)) : "memory");
        } else {
            expect(&posted, 4);
            await(&posted, round);
            tile = *(volatile int *)&box;
            if (tile < tiles)
                work(out, passes + tile % 3 * spread);
        }
    }
    CLUSTER.sync();
}

KERNEL last_block_sums_up(unsigned *counters, float *out)
{
    work(out, 1);
    __threadfence();
    if (atomicAdd(&counters[blockIdx.x], 1) == gridDim.y - 1)
        work(out, 100);
}

KERNEL waits_for_the_block_before(volatile int *flags, float *out)
{
    while (flags[(blockIdx.x + gridDim.x - 1) % gridDim.x] == 0)
        ;
    work(out, 5);
    flags[blockIdx.x] = 1;
}

// The blocks that read one of `parts` lie in no order along the grid.
KERNEL loads_shuffled_parts(const char *from, int parts)
{
    __shared__ uint64_t full;
    init(&full, 1);
    from += (blockIdx.x * 2654435761U >> 16) % parts << 20;
#pragma unroll 1
    for (int i = 0; i < 64; i++) {
        expect(&full, 16384);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16384, [%2];" ::"r"(shared(ring)),
                     "l"(from + i * 16384), "r"(shared(&full)) : "memory");
        await(&full, i);
    }
}

struct alignas(64) Map {
    uint32_t words[32];
};

KERNEL loads_pixels(const __grid_constant__ Map map, int bytes)
{
    __shared__ uint64_t full;
    init(&full, 1);
    expect(&full, bytes);
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], [%1, {0, 0, 0, 0}], [%2], {0, 0};" ::"r"(shared(ring)),
                 "l"(&map), "r"(shared(&full)) : "memory");
    await(&full, 0);
}

// Every block goes through all tiles of 256 x 64 bytes, each from a start of its own.
KERNEL loads_every_tile(const __grid_constant__ Map map, int tiles)
{
    __shared__ uint64_t full;
    init(&full, 1);
#pragma unroll 1
    for (int i = 0; i < tiles; i++) {
        expect(&full, 16384);
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, %2}], [%3];" ::"r"(shared(ring)),
                     "l"(&map), "r"((blockIdx.x * 8 + i) % tiles * 64), "r"(shared(&full)) : "memory");
        await(&full, i);
    }
}
