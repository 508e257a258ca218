// Attention scores Q times K transposed with mma.sync, a warp to 16 x 64 of them.
extern "C" __global__ void scores_mma(float2 *out, const unsigned *q, const unsigned *k, int n, int depth)
{
    int lane = threadIdx.x % 32, g = lane / 4, t = lane % 4, words = depth / 2;
    int row = (blockIdx.y * blockDim.x + threadIdx.x) / 32 * 16 + g, column = blockIdx.x * 64;
    float d[8][4] = {};
    for (int p = t; p < words; p += 8) {
        const unsigned *a = q + row * words + p;
        unsigned a0 = a[0], a1 = a[8 * words], a2 = a[4], a3 = a[8 * words + 4];
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const unsigned *b = k + (column + j * 8 + g) * words + p;
            asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(d[j][0]), "+f"(d[j][1]), "+f"(d[j][2]), "+f"(d[j][3])
                : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b[0]), "r"(b[4]));
        }
    }
#pragma unroll
    for (int j = 0; j < 8; j++) {
        out[(row * n + column + j * 8) / 2 + t] = make_float2(d[j][0], d[j][1]);
        out[((row + 8) * n + column + j * 8) / 2 + t] = make_float2(d[j][2], d[j][3]);
    }
}
