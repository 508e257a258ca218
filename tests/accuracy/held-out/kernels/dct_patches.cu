// The cosine transform of each 8 x 8 patch of an image, rows and then columns; blocks are at most 32 x 16.
extern "C" __global__ void dct_patches(float *out, const float *in, int width)
{
    __shared__ float basis[8][9], pixels[16][33], rows[16][33];
    int tx = threadIdx.x, ty = threadIdx.y;
    int at = (blockIdx.y * blockDim.y + ty) * width + blockIdx.x * blockDim.x + tx;
    if (tx < 8 && ty < 8)
        basis[ty][tx] = (ty == 0 ? 0.35355339f : 0.5f) * __cosf((2 * tx + 1) * ty * 0.19634954f);
    pixels[ty][tx] = in[at] - 128;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += basis[tx % 8][k] * pixels[ty][tx / 8 * 8 + k];
    rows[ty][tx] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += basis[ty % 8][k] * rows[ty / 8 * 8 + k][tx];
    out[at] = sum;
}
