// The SHA-1 compression function over each thread's message.
__device__ unsigned rotate(unsigned v, int by)
{
    return v << by | v >> (32 - by);
}

extern "C" __global__ void sha1_blocks(unsigned *out, const unsigned *in, int chunks)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    unsigned h[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}, w[16];
    for (int chunk = 0; chunk < chunks; chunk++) {
        for (int j = 0; j < 16; j++)
            w[j] = in[(chunk * 16 + j) * n + i];
        unsigned a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
#pragma unroll
        for (int r = 0; r < 80; r++) {
            if (r >= 16)
                w[r % 16] = rotate(w[(r + 13) % 16] ^ w[(r + 8) % 16] ^ w[(r + 2) % 16] ^ w[r % 16], 1);
            unsigned f = r < 20 ? ((b & c) | (~b & d)) + 0x5a827999
                       : r < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                       : r < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                : (b ^ c ^ d) + 0xca62c1d6;
            unsigned next = rotate(a, 5) + f + e + w[r % 16];
            e = d, d = c, c = rotate(b, 30), b = a, a = next;
        }
        h[0] += a, h[1] += b, h[2] += c, h[3] += d, h[4] += e;
    }
    for (int j = 0; j < 5; j++)
        out[j * n + i] = h[j];
}
