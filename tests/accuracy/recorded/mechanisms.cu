// Hopper's asynchronous mechanisms, one to a kernel, and a product that uses them together.
// Build with: nvcc -gencode=arch=compute_90a,code=sm_90a -lineinfo mechanisms.cu -lcuda
#include "program.cuh"

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_fp16.h>

extern __shared__ __align__(1024) char ring[];

__device__ uint32_t shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void init(uint64_t *bar, int count)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared(bar)), "r"(count) : "memory");
}

__device__ void arrive(uint64_t *bar)
{
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(bar)) : "memory");
}

__device__ void expect(uint64_t *bar, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(bar)), "r"(bytes) : "memory");
}

__device__ void await(uint64_t *bar, int phase)
{
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(shared(bar)),
                 "r"(phase & 1) : "memory");
}

__global__ void mbarrier_round_trip(int rounds)
{
    __shared__ uint64_t there, back;
    if (threadIdx.x == 0)
        init(&there, 1), init(&back, blockDim.x / 32 - 1);
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < rounds && threadIdx.x % 32 == 0; i++) {
        if (threadIdx.x == 0)
            arrive(&there), await(&back, i);
        else
            await(&there, i), arrive(&back);
    }
}

// Keeps `depth` copies in flight. Each block goes round `pieces` of its own, or all round the same.
__global__ void bulk_load(const char *from, int bytes, int depth, int copies, int pieces, int block_pieces)
{
    __shared__ uint64_t full[8];
    for (int stage = 0; stage < depth; stage++)
        init(&full[stage], 1);
    from += size_t(blockIdx.x) * block_pieces * bytes;
#pragma unroll 1
    for (int i = 0, stage = 0, phase = -1; i < copies + depth; i++) {
        if (phase >= 0)
            await(&full[stage], phase);
        if (i < copies) {
            expect(&full[stage], bytes);
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared(ring + stage * bytes)),
                         "l"(from + (i & (pieces - 1)) * bytes), "r"(bytes), "r"(shared(&full[stage])) : "memory");
        }
        if (++stage == depth)
            stage = 0, phase++;
    }
}

__global__ void bulk_store(char *to, int bytes, int copies)
{
#pragma unroll 1
    for (int i = 0; i < copies; i++) {
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to + (size_t(blockIdx.x) * copies + i) * bytes),
                     "r"(shared(ring)), "r"(bytes) : "memory");
        asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
}

template <int PENDING> __global__ void async_copies(const float4 *from, float *out, int passes, int span)
{
    float sum = 0;
    float4 *slots = reinterpret_cast<float4 *>(ring) + threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < passes; i++) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.commit_group; cp.async.wait_group %2;" ::"r"(shared(slots + i % 4 * blockDim.x)),
                     "l"(from + (size_t(blockIdx.x) * span + (i & (span - 1))) * blockDim.x + threadIdx.x), "n"(PENDING) : "memory");
        sum += slots[(i + 4 - PENDING) % 4 * blockDim.x].x;
    }
    asm volatile("cp.async.wait_all;");
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

#define EIGHT(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define THIRTY_TWO(d, i) EIGHT(d, i), EIGHT(d, i + 8), EIGHT(d, i + 16), EIGHT(d, i + 24)
#define LOW "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define HIGH "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"

// Rows of 128 bytes, swizzled.
__device__ uint64_t descriptor(const char *tile) { return shared(tile) >> 4 & 0x3fff | 1 << 16 | 64ULL << 32 | 1ULL << 62; }

__device__ void multiply(float (&d)[32], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" LOW "}, %32, %33, 1, 1, 1, 0, 0;" : THIRTY_TWO(d, 0) : "l"(a), "l"(b));
}

__device__ void multiply(float (&d)[64], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" LOW "," HIGH "}, %64, %65, 1, 1, 1, 0, 0;"
                 : THIRTY_TWO(d, 0), THIRTY_TWO(d, 32) : "l"(a), "l"(b));
}

template <int PENDING> __device__ void finish_products()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

template <int COUNT, int SUMS> __device__ void start_products(float (&d)[SUMS], const char *a, const char *b)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        multiply(d, descriptor(a) + k % 4 * 2, descriptor(b) + k % 4 * 2);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int SUMS> __device__ float total(float (&d)[SUMS])
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        asm volatile("" : "+f"(d[i])::"memory");
        sum += d[i];
    }
    return sum;
}

// Warps past the first `groups` warpgroups do arithmetic beside them, or read shared memory.
template <int N, int BATCH, int PENDING> __global__ void wgmma_chain(float *out, int passes, int groups, bool others_load)
{
    float d[N / 2] = {}, x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    if (__shfl_sync(~0U, threadIdx.x / 128, 0) < groups) {
#pragma unroll 1
        for (int i = 0; i < passes; i++) {
            start_products<BATCH>(d, ring, ring + 8192);
            finish_products<PENDING>();
        }
        finish_products<0>();
        out[threadIdx.x] = total(d);
        return;
    }
#pragma unroll 1
    for (int i = 0; i < passes * BATCH; i++) {
        if (others_load)
            for (int j = 0; j < 8; j++)
                x[j] += reinterpret_cast<volatile float *>(ring)[threadIdx.x + 32 * j];
        else
#pragma unroll
            for (int j = 0; j < 64; j++)
                x[j % 8] = x[j % 8] * x[j % 8] + 0.25f;
    }
    out[threadIdx.x] = total(x);
}

// C = A B', in tiles of 128 x 128 x 64. One warp fills a ring of buffers, and two warpgroups empty it.
template <int STAGES>
__global__ __launch_bounds__(384, 1) void tma_product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float *c, int n, int k)
{
    constexpr int TILE = 128 * 64 * 2;
    __shared__ uint64_t full[STAGES], empty[STAGES];
    for (int stage = 0; threadIdx.x == 0 && stage < STAGES; stage++)
        init(&full[stage], 1), init(&empty[stage], 8);
    __syncthreads();
    int group = __shfl_sync(~0U, threadIdx.x / 128, 0);
    if (group == 0) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
#pragma unroll 1
        for (int i = 0; threadIdx.x == 0 && i < k / 64; i++) {
            int stage = i % STAGES;
            await(&empty[stage], i / STAGES + 1);
            expect(&full[stage], 2 * TILE);
            for (int side = 0; side < 2; side++)
                asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(shared(ring + (2 * stage + side) * TILE)),
                             "l"(side ? &b : &a), "r"(i * 64), "r"((side ? blockIdx.x : blockIdx.y) * 128), "r"(shared(&full[stage])) : "memory");
        }
        return;
    }
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    float d[64] = {};
#pragma unroll 1
    for (int i = 0; i < k / 64; i++) {
        int stage = i % STAGES;
        await(&full[stage], i / STAGES);
        start_products<4>(d, ring + 2 * stage * TILE + (group - 1) * TILE / 2, ring + (2 * stage + 1) * TILE);
        finish_products<0>();
        if (threadIdx.x % 32 == 0)
            arrive(&empty[stage]);
    }
    int row = blockIdx.y * 128 + (threadIdx.x / 32 - 4) * 16 + threadIdx.x % 32 / 4, column = blockIdx.x * 128 + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64; i += 2)
        *reinterpret_cast<float2 *>(&c[size_t(row + i / 2 % 2 * 8) * n + column + i / 4 * 8]) = {d[i], d[i + 1]};
}

__global__ __cluster_dims__(2, 1, 1) void cluster_barriers(int rounds)
{
#pragma unroll 1
    for (int i = 0; i < rounds; i++)
        cooperative_groups::this_cluster().sync();
}

__global__ __cluster_dims__(2, 1, 1) void remote_loads(int *out, int loads)
{
    __shared__ int zeros[32];
    auto cluster = cooperative_groups::this_cluster();
    zeros[threadIdx.x] = 0;
    cluster.sync();
    volatile int *other = cluster.map_shared_rank(zeros, cluster.block_rank() ^ 1);
    int sum = 0;
#pragma unroll 1
    for (int i = 0; i < loads; i++)
        sum += other[threadIdx.x];
    cluster.sync();
    out[threadIdx.x] = sum;
}

template <int FETCHES> __global__ void texture_rows(cudaTextureObject_t image, float *out, int passes)
{
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < passes; i++)
#pragma unroll
        for (int j = 0; j < FETCHES; j++)
            sum += tex2D<float>(image, threadIdx.x % 16 + j + 0.25f, threadIdx.x / 16 + i % 2 + 0.25f);
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

enum Work { FMA_OF_ONE, FMA_OF_THREE, INTEGER_ADD, SPECIAL };

// The first warpgroup multiplies throughout, or with `passes` 0 not at all. The others time their own work.
template <int N, Work WORK> __global__ void beside_products(float *out, int *cycles, int passes, int rounds)
{
    long long start = clock64();
    if (__shfl_sync(~0U, threadIdx.x / 128, 0) == 0) {
        float d[N / 2] = {};
#pragma unroll 1
        for (int i = 0; i < passes; i++) {
            start_products<8>(d, ring, ring + 8192);
            finish_products<1>();
        }
        finish_products<0>();
        out[threadIdx.x] = total(d);
    } else {
        float x[8];
        for (int j = 0; j < 8; j++)
            x[j] = threadIdx.x + j;
#pragma unroll 1
        for (int i = 0; i < rounds; i++) {
#pragma unroll
            for (int j = 0; j < 64; j++) {
                float &own = x[j % 8], a = x[(j + 1) % 8], b = x[(j + 3) % 8];
                own = WORK == FMA_OF_ONE     ? own * 0.5f + 0.25f
                      : WORK == FMA_OF_THREE ? own * a + b
                      : WORK == INTEGER_ADD  ? __int_as_float(__float_as_int(own) ^ __float_as_int(a) >> 1)
                                             : __sinf(own);
            }
        }
        out[threadIdx.x] = total(x);
    }
    if (threadIdx.x % 128 == 0)
        cycles[threadIdx.x / 128] = clock64() - start;
}

__device__ void arrive_at(uint64_t *bar, int rank)
{
    asm volatile("{.reg .u32 far; mapa.shared::cluster.u32 far, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [far];}" ::"r"(shared(bar)), "r"(rank) : "memory");
}

__global__ __cluster_dims__(2, 1, 1) void remote_round_trip(int rounds)
{
    __shared__ uint64_t bar;
    auto cluster = cooperative_groups::this_cluster();
    init(&bar, 1);
    cluster.sync();
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        if (cluster.block_rank() == 0)
            arrive_at(&bar, 1), await(&bar, i);
        else
            await(&bar, i), arrive_at(&bar, 0);
    }
    cluster.sync();
}

__global__ __cluster_dims__(2, 1, 1) void relaxed_cluster_barriers(int rounds)
{
#pragma unroll 1
    for (int i = 0; i < rounds; i++)
        asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// Each block fetches its part of a stage for all, once all have freed that stage.
template <int BLOCKS> __global__ __cluster_dims__(BLOCKS, 1, 1) void multicast(const char *from, int depth, int copies, int pieces, int cluster_pieces)
{
    constexpr int BYTES = 32 << 10, PART = BYTES / BLOCKS;
    __shared__ uint64_t full[4], empty[4];
    auto cluster = cooperative_groups::this_cluster();
    for (int stage = 0; stage < depth; stage++)
        init(&full[stage], 1), init(&empty[stage], BLOCKS);
    cluster.sync();
    from += size_t(blockIdx.x / BLOCKS) * cluster_pieces * BYTES + cluster.block_rank() * PART;
#pragma unroll 1
    for (int i = 0, stage = 0, phase = -1; i < copies + depth; i++) {
        if (phase >= 0) {
            await(&full[stage], phase);
            for (int rank = 0; rank < BLOCKS; rank++)
                arrive_at(&empty[stage], rank);
            await(&empty[stage], phase);
        }
        if (i < copies) {
            expect(&full[stage], BYTES);
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(shared(ring + stage * BYTES + cluster.block_rank() * PART)),
                         "l"(from + (i & (pieces - 1)) * BYTES), "n"(PART), "r"(shared(&full[stage])), "h"(short((1 << BLOCKS) - 1)) : "memory");
        }
        if (++stage == depth)
            stage = 0, phase++;
    }
    cluster.sync();
}

template <class Kernel> Kernel *roomy(Kernel *kernel)
{
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    return kernel;
}

static CUtensorMap map_of(__half *matrix, cuuint64_t rows, cuuint64_t columns)
{
    CUtensorMap map;
    cuuint64_t sizes[] = {columns, rows}, stride = columns * sizeof(__half);
    cuuint32_t box[] = {64, 128}, steps[] = {1, 1};
    if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, sizes, &stride, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                               CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        exit(1);
    return map;
}

static cudaTextureObject_t texture_of(float *pixels, cudaTextureFilterMode filter)
{
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {pixels, cudaCreateChannelDesc<float>(), 256, 256, 1024};
    cudaTextureDesc description = {};
    description.filterMode = filter;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);
    return texture;
}

template <int N, Work WORK> void time_beside(const char *name, float *out, int *cycles)
{
    for (int passes : {0, 40000 / N}) {
        int rounds = WORK == SPECIAL ? 50 : 200, each[3];
        beside_products<N, WORK><<<1, 384, 32 << 10>>>(out, cycles, passes, rounds);
        cudaMemcpy(each, cycles, sizeof each, cudaMemcpyDeviceToHost);
        fprintf(stderr, "%s beside %d passes of N = %d: products %d cycles, others %d and %d\n", name, passes, N, each[0], each[1], each[2]);
    }
}

int main()
{
    constexpr int KIB = 1024, SMS = 132, SIDE = 2048;
    char *data;
    cudaMalloc(&data, 300 << 20);
    cudaMemset(data, 0, 300 << 20);
    float *out = random_floats(SIDE * SIDE), *pixels = random_floats(256 * 256);

    for (int consumers : {1, 4, 12})
        mbarrier_round_trip<<<1, 32 + 32 * consumers>>>(500);
    for (int bytes : {KIB, 16 * KIB, 64 * KIB})
        for (int pieces : {1, 256})
            roomy(bulk_load)<<<1, 1, bytes>>>(data, bytes, 1, 128, pieces, 0);
    bulk_load<<<1, 1, 8 * KIB>>>(data, KIB, 8, 1024, 1, 0);
    bulk_load<<<1, 1, 64 * KIB>>>(data, 16 * KIB, 4, 256, 4, 0);
    for (int depth : {1, 4}) {
        bulk_load<<<SMS, 1, 64 * KIB>>>(data, 16 * KIB, depth, 128, 128, 128);
        bulk_load<<<SMS, 1, 64 * KIB>>>(data, 16 * KIB, depth, 256, 4, 4);
        bulk_load<<<SMS, 1, 64 * KIB>>>(data, 16 * KIB, depth, 256, 64, 0);
    }
    for (int blocks : {1, SMS})
        bulk_store<<<blocks, 1, 16 * KIB>>>(data, 16 * KIB, 64);
    for (int span : {128, 4}) {
        async_copies<0><<<2 * SMS, 256, 16 * KIB>>>(reinterpret_cast<float4 *>(data), out, 128, span);
        async_copies<3><<<2 * SMS, 256, 16 * KIB>>>(reinterpret_cast<float4 *>(data), out, 128, span);
    }
    wgmma_chain<64, 1, 0><<<1, 128, 32 * KIB>>>(out, 300, 1, false);
    wgmma_chain<128, 1, 0><<<1, 128, 32 * KIB>>>(out, 300, 1, false);
    wgmma_chain<128, 4, 0><<<1, 128, 32 * KIB>>>(out, 200, 1, false);
    wgmma_chain<128, 4, 0><<<1, 256, 32 * KIB>>>(out, 200, 2, false);
    wgmma_chain<64, 16, 1><<<1, 128, 32 * KIB>>>(out, 100, 1, false);
    wgmma_chain<128, 4, 1><<<1, 128, 32 * KIB>>>(out, 200, 1, false);
    wgmma_chain<128, 16, 1><<<1, 256, 32 * KIB>>>(out, 50, 2, false);
    for (bool others_load : {false, true})
        wgmma_chain<128, 4, 1><<<1, 384, 32 * KIB>>>(out, 200, 1, others_load);
    cluster_barriers<<<2, 128>>>(200);
    remote_loads<<<2, 32>>>(reinterpret_cast<int *>(out), 300);
    texture_rows<1><<<1, 32>>>(texture_of(pixels, cudaFilterModePoint), out, 300);
    for (auto filter : {cudaFilterModePoint, cudaFilterModeLinear})
        texture_rows<8><<<4 * SMS, 256>>>(texture_of(pixels, filter), out, 40);
    digest("textures", out, 4 * SMS * 256);

    auto make = [](size_t, uint32_t random) { return __half(float(random % 5) - 2); };
    CUtensorMap a = map_of(device_array<__half>(SIDE * SIDE, make), SIDE, SIDE), b = map_of(device_array<__half>(SIDE * SIDE, make), SIDE, SIDE);
    dim3 grid(SIDE / 128, SIDE / 128);
    roomy(tma_product<1>)<<<grid, 384, 32 * KIB>>>(a, b, out, SIDE, SIDE);
    digest("one stage", out, SIDE * SIDE);
    roomy(tma_product<2>)<<<grid, 384, 64 * KIB>>>(a, b, out, SIDE, SIDE);
    digest("two stages", out, SIDE * SIDE);
    roomy(tma_product<4>)<<<grid, 384, 128 * KIB>>>(a, b, out, SIDE, SIDE);
    digest("four stages", out, SIDE * SIDE);

    int *cycles = reinterpret_cast<int *>(random_floats(4));
    time_beside<128, FMA_OF_ONE>("FFMA of one register", out, cycles);
    time_beside<64, FMA_OF_ONE>("FFMA of one register", out, cycles);
    time_beside<128, FMA_OF_THREE>("FFMA of three", out, cycles);
    time_beside<128, INTEGER_ADD>("integer", out, cycles);
    time_beside<128, SPECIAL>("SFU", out, cycles);
    remote_round_trip<<<2, 1>>>(300);
    relaxed_cluster_barriers<<<2, 128>>>(300);
    roomy(multicast<2>)<<<2, 1, 128 * KIB>>>(data, 1, 64, 4, 4);
    multicast<2><<<132, 1, 128 * KIB>>>(data, 4, 128, 4, 4);
    multicast<2><<<132, 1, 128 * KIB>>>(data, 4, 128, 32, 0);
    roomy(multicast<4>)<<<120, 1, 128 * KIB>>>(data, 4, 128, 4, 4);
}
