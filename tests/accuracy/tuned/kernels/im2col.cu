// The patches of a padded image, unrolled into the columns of a matrix.
extern "C" __global__ void im2col(float *out, const float *in, int channels, int n, int k)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < channels * n * n; i += gridDim.x * blockDim.x) {
        int x = i % n, y = i / n % n, c = i / (n * n);
        for (int p = 0; p < k; p++)
            for (int q = 0; q < k; q++) {
                int row = y + p - k / 2, column = x + q - k / 2;
                bool inside = row >= 0 && row < n && column >= 0 && column < n;
                out[(((c * k + p) * k + q) * n + y) * n + x] = inside ? in[(c * n + row) * n + column] : 0;
            }
    }
}
