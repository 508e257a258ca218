// A 7-point stencil marching in z, the current plane shared and its neighbours in registers.
extern "C" __global__ void stencil_march(float *out, const float *in, int n, int depth)
{
    __shared__ float plane[32][32];
    int tx = threadIdx.x, ty = threadIdx.y;
    int i = (blockIdx.z * depth + 1) * n * n + (blockIdx.y * 30 + ty) * n + blockIdx.x * 30 + tx;
    float below = in[i - n * n], here = in[i];
    for (int z = 0; z < depth; z++, i += n * n) {
        float above = in[i + n * n];
        plane[ty][tx] = here;
        __syncthreads();
        if (tx > 0 && tx < 31 && ty > 0 && ty < 31)
            out[i] = 0.4f * here + 0.1f * (below + above + plane[ty][tx - 1] + plane[ty][tx + 1] + plane[ty - 1][tx] + plane[ty + 1][tx]);
        __syncthreads();
        below = here;
        here = above;
    }
}
