// Microbenchmarks: each kernel loads one part of the SM or the memory system and as little else as it can.
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define PASSES _Pragma("unroll 1") for (int pass = 0; pass < passes; pass++)
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)

// ---- The start and end of blocks

KERNEL empty() {}

KERNEL store_one(float *out) { out[GID] = 1; }

KERNEL copy_one(float4 *out, const float4 *in) { out[GID] = in[GID]; }

// Warp 0 outlives the rest of its block.
KERNEL linger(float *out, int passes)
{
    float x = threadIdx.x;
    if (threadIdx.x >= 32)
        return;
    PASSES EACH(i, 16) x = x * x + 0.5f;
    if (x == 1234.5f)
        *out = x;
}

// ---- Pipes: `chains` independent chains of one operation

#define PIPE(name, type, chains, step)                    \
    KERNEL name(type *out, int k, int passes)             \
    {                                                     \
        type v[chains];                                   \
        EACH(i, chains) v[i] = (type)(threadIdx.x + i);   \
        PASSES EACH(j, 32 / chains) EACH(i, chains)       \
        {                                                 \
            type &x = v[i];                               \
            step;                                         \
        }                                                 \
        EACH(i, chains) out[GID * chains + i] = v[i];     \
    }

PIPE(pipe_imad, int, 8, x = x * x + k)
PIPE(pipe_imad_wide, long long, 8, asm volatile("mad.wide.s32 %0, %1, %2, %0;" : "+l"(x) : "r"((int)v[(i + 4) % 8]), "r"(k)))
PIPE(pipe_mul_high, unsigned, 8, x = __umulhi(x, k))
PIPE(pipe_imad_ffma, int, 8, x = i % 2 ? x * x + k : __float_as_int(__int_as_float(x) * 1.5f + 2.5f))
PIPE(pipe_half2, unsigned, 8, asm volatile("fma.rn.f16x2 %0, %0, %1, %0;" : "+r"(x) : "r"(k)))
PIPE(pipe_to_half, float, 8, x = __half2float(__float2half(x)) + 1)
PIPE(pipe_to_int, int, 8, x = (int)__int_as_float(x))
PIPE(pipe_to_double, float, 8, x = (float)((double)x + 1e-9))
PIPE(pipe_popc, int, 8, x = __popc(x) + k)
PIPE(pipe_ex2, float, 8, asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)))
PIPE(pipe_shuffle, int, 8, x = __shfl_xor_sync(~0u, x, 1))
PIPE(pipe_fp64_alu, double, 8, x = i % 2 ? x * x + 0.5 : __hiloint2double(__double2hiint(x), __double2loint(x) ^ __double2loint(x) >> k))
PIPE(pipe_fp64_ffma, double, 8, x = i % 2 ? x * x + 0.5 : __hiloint2double(0, __float_as_int(__int_as_float(__double2loint(x)) * 1.5f + 2.5f)))
PIPE(chain_shuffle, int, 1, x = __shfl_xor_sync(~0u, x, 1))
PIPE(chain_redux, int, 1, x = __reduce_add_sync(~0u, x) + threadIdx.x)
PIPE(chain_vote, int, 1, x = __ballot_sync(~0u, x > k) + threadIdx.x)
PIPE(chain_to_int, int, 1, x = (int)__int_as_float(x))
PIPE(chain_to_double, float, 1, x = (float)((double)x + 1e-9))

// Three distinct registers an FFMA, as in a matrix product's inner loop.
KERNEL outer_product(float *out, const float *in, int passes)
{
    float a[8], b[8], c[8][8] = {};
    EACH(i, 8) a[i] = in[threadIdx.x + 1024 * i], b[i] = in[threadIdx.x + 1024 * (i + 8)];
    PASSES EACH(r, 2) EACH(i, 8) EACH(j, 8) c[i][j] = fmaf(a[i], b[j], c[i][j]);
    EACH(i, 8) EACH(j, 8) out[threadIdx.x + 1024 * (i * 8 + j)] = c[i][j];
}

KERNEL no_reuse(float *out, const float *in, int passes)
{
    float v[24];
    EACH(i, 24) v[i] = in[threadIdx.x + 1024 * i];
    PASSES EACH(r, 3) EACH(i, 24) v[i] += v[(i + 7) % 24] * v[(i + 13) % 24];
    EACH(i, 24) out[threadIdx.x + 1024 * i] = v[i];
}

// Three distinct registers a DFMA.
KERNEL fp64_no_reuse(double *out, const double *in, int passes)
{
    double v[12];
    EACH(i, 12) v[i] = in[threadIdx.x + 1024 * i];
    PASSES EACH(r, 3) EACH(i, 12) v[i] += v[(i + 5) % 12] * v[(i + 7) % 12];
    EACH(i, 12) out[threadIdx.x + 1024 * i] = v[i];
}

#define TENSOR(name, type, constraint, text)                                                                \
    KERNEL name(type *out, int passes)                                                                      \
    {                                                                                                       \
        unsigned a = threadIdx.x, b = a * 3;                                                                \
        type c[8][4] = {};                                                                                  \
        PASSES EACH(j, 2) EACH(i, 8) asm volatile(                                                          \
            text " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};"                                   \
            : constraint(c[i][0]), constraint(c[i][1]), constraint(c[i][2]), constraint(c[i][3])            \
            : "r"(a), "r"(b));                                                                              \
        EACH(i, 8) out[GID * 8 + i] = c[i][0] + c[i][1] + c[i][2] + c[i][3];                                \
    }

TENSOR(tensor_half, float, "+f", "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32")
TENSOR(tensor_tf32, float, "+f", "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32")
TENSOR(tensor_int8, int, "+r", "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32")

// ---- Shared and constant memory. Lane i goes to byte (i / group) x stride.

#define SHARED(name, step)                                                                                  \
    KERNEL name(unsigned *out, int stride, int group, int passes)                                           \
    {                                                                                                       \
        __shared__ uint4 tile[1024];                                                                        \
        unsigned at = (unsigned)__cvta_generic_to_shared(tile) + threadIdx.x % 32 / group * stride;         \
        unsigned v[8][4] = {}, sum = 0;                                                                     \
        PASSES {                                                                                            \
            EACH(i, 8) { step; }                                                                             \
            sum ^= v[0][0] ^ v[7][0];                                                                       \
        }                                                                                                   \
        EACH(i, 8) sum ^= v[i][0] ^ v[i][1] ^ v[i][2] ^ v[i][3];                                            \
        out[GID] = sum;                                                                                     \
    }
#define AT "r"(at + 512 * i)
#define FOUR "=r"(v[i][0]), "=r"(v[i][1]), "=r"(v[i][2]), "=r"(v[i][3])

SHARED(lds_32, asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v[i][0]) : AT))
SHARED(lds_64, asm volatile("ld.volatile.shared.v2.u32 {%0,%1}, [%2];" : "=r"(v[i][0]), "=r"(v[i][1]) : AT))
SHARED(lds_128, asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];" : FOUR : AT))
SHARED(lds_matrix, asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : FOUR : "r"(at + 512 * i + pass % 2 * 16)); sum += v[i][0])
SHARED(sts_32, asm volatile("st.volatile.shared.u32 [%0], %1;" ::AT, "r"(pass)))
SHARED(sts_128, asm volatile("st.volatile.shared.v4.u32 [%0], {%1,%1,%1,%1};" ::AT, "r"(pass)))
SHARED(atoms_add, asm volatile("red.shared.add.u32 [%0], %1;" ::AT, "r"(pass + threadIdx.x)))
SHARED(atoms_count, asm volatile("red.shared.add.u32 [%0], 1;" ::AT))
SHARED(atoms_fetch, asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(v[i][0]) : AT, "r"(v[(i + 7) % 8][0])))

__constant__ float table[12288];

KERNEL ldc_indexed(float *out, int stride, int mask, int passes)
{
    float sum = 0;
    PASSES EACH(i, 8) sum += table[((threadIdx.x % 32 * stride + pass * 128) & mask) + 16 * i];
    out[GID] = sum;
}

template <int words> __device__ void constant_operands(float *out, int passes)
{
    float x = threadIdx.x;
    PASSES EACH(i, 128) x = x * x + table[i * (words / 128)];
    out[GID] = x;
}
KERNEL constants_2k(float *out, int passes) { constant_operands<256>(out, passes); }
KERNEL constants_16k(float *out, int passes) { constant_operands<4096>(out, passes); }

// A warp walks through `words` constants with a uniform index, starting `skew` words after the block before.
KERNEL uldc_indexed(float *out, int words, int skew, int passes)
{
    float x = threadIdx.x;
    int at = blockIdx.x / 132 * skew;
    PASSES {
        at = at + 4 < words ? at + 4 : 0;
        EACH(i, 4) x = x * x + table[at + i];
    }
    out[GID] = x;
}

// ---- Global memory. Thread t goes to element (t x stride + what earlier passes covered) & mask; with a
// `spread` of 0 all blocks go to the same elements.

#define GLOBAL(name, type, depth, step)                                                                     \
    KERNEL name(type *data, float *out, int stride, int mask, int spread, int passes)                       \
    {                                                                                                       \
        unsigned at = (blockIdx.x * spread * blockDim.x + threadIdx.x) * stride;                            \
        unsigned hop = (spread ? gridDim.x : 1) * blockDim.x * stride;                                      \
        float sum = 0;                                                                                      \
        PASSES {                                                                                            \
            EACH(i, depth) {                                                                                \
                type *p = data + ((at + i * hop) & mask);                                                   \
                step;                                                                                       \
            }                                                                                               \
            at += depth * hop;                                                                              \
        }                                                                                                   \
        if (sum == 1234.5f)                                                                                 \
            *out = sum;                                                                                     \
    }

GLOBAL(ldg_32, float, 8, sum += __ldca(p))
GLOBAL(ldg_single, float, 1, sum += __ldca(p))
GLOBAL(ldg_128, float4, 4, float4 v = __ldca(p); sum += v.x * v.y + v.z * v.w)
GLOBAL(ldg_128_l2, float4, 4, float4 v = __ldcg(p); sum += v.x * v.y + v.z * v.w)
GLOBAL(ldg_32_l2, float, 8, sum += __ldcg(p))
GLOBAL(stg_32, float, 4, *p = pass)
GLOBAL(stg_128, float4, 4, *p = make_float4(pass, i, 2, 3))
GLOBAL(red_float, float, 4, atomicAdd(p, 1.5f))
GLOBAL(red_int, int, 4, atomicAdd(p, threadIdx.x))
GLOBAL(atom_fetch, int, 1, sum += atomicAdd(p, threadIdx.x))
GLOBAL(store_fence, float, 1, *p = pass; __threadfence())
GLOBAL(store_load, float, 1, *p = sum; asm volatile("" ::: "memory"); sum += data[(at ^ 1) & mask])

// Each thread has `depth` loads on their way, and then stores them.
#define COPY(name, type, depth)                                                                             \
    KERNEL name(type *out, const type *in, int passes)                                                      \
    {                                                                                                       \
        unsigned at = GID, hop = gridDim.x * blockDim.x;                                                    \
        PASSES {                                                                                            \
            type v[depth];                                                                                  \
            EACH(i, depth) v[i] = in[at + i * hop];                                                         \
            EACH(i, depth) out[at + i * hop] = v[i];                                                        \
            at += depth * hop;                                                                              \
        }                                                                                                   \
    }

COPY(copy_loop, float, 1)
COPY(copy_loop_4, float, 4)

// cp.async of rows of `chunks` times 16 bytes, which lie 1 KiB apart, to rows `pitch` bytes apart in shared memory.
KERNEL copy_async(const char *in, int chunks, int pitch, int passes)
{
    __shared__ __align__(128) char tile[40960];
    unsigned row = threadIdx.x / chunks, column = threadIdx.x % chunks * 16;
    unsigned to = (unsigned)__cvta_generic_to_shared(tile) + row * pitch + column;
    PASSES {
        const char *from = in + (((blockIdx.x + pass) % 16 * 256 + row) * 1024 + column);
        EACH(i, 4) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + i % 2 * 20480), "l"(from + i * 256));
        asm volatile("cp.async.commit_group; cp.async.wait_group 2;" ::: "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// ---- Control

KERNEL barriers(float *out, int passes)
{
    PASSES EACH(i, 8) __syncthreads();
    if (passes < 0)
        *out = 1;
}

KERNEL barrier_exchange(float *out, int passes)
{
    __shared__ float tile[1024];
    float x = threadIdx.x;
    PASSES EACH(i, 4) {
        tile[threadIdx.x] = x;
        __syncthreads();
        x += tile[threadIdx.x ^ 1];
        __syncthreads();
    }
    out[GID] = x;
}

KERNEL two_paths(float *out, int pick, int passes)
{
    float x = threadIdx.x;
    PASSES {
        if ((threadIdx.x * pick + pass) & 1)
            EACH(i, 12) x = x * x + 0.5f;
        else
            EACH(i, 12) x = x * 0.25f + x * x;
    }
    out[GID] = x;
}

__device__ __noinline__ float callee(float x) { return x * x + 0.5f; }

KERNEL calls(float *out, int passes)
{
    float x = threadIdx.x;
    PASSES EACH(i, 4) x = callee(x);
    out[GID] = x;
}

// A loop of `length` independent FFMAs, for the instruction caches.
#define CODE(name, length)                                                                                  \
    KERNEL name(float *out, int passes)                                                                     \
    {                                                                                                       \
        float v[4] = {(float)threadIdx.x, threadIdx.x + 1.f, threadIdx.x + 2.f, threadIdx.x + 3.f};         \
        PASSES EACH(j, length / 256) EACH(r, 64) EACH(i, 4) v[i] = v[i] * v[i] + 0.5f;                      \
        out[GID] = v[0] + v[1] + v[2] + v[3];                                                               \
    }

CODE(code_512, 512)
CODE(code_1536, 1536)
CODE(code_3072, 3072)
CODE(code_6144, 6144)
CODE(code_12288, 12288)
