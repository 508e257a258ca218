// An RGBA image rotated about its centre, sampled bilinearly.
extern "C" __global__ void rotate_bilinear(uchar4 *out, const uchar4 *in, int width, int height, float cosine, float sine)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float dx = x - 0.5f * width, dy = y - 0.5f * height;
    float u = fminf(fmaxf(cosine * dx + sine * dy + 0.5f * width, 0), width - 2);
    float v = fminf(fmaxf(cosine * dy - sine * dx + 0.5f * height, 0), height - 2);
    int i = u, j = v;
    float s = u - i, t = v - j;
    uchar4 a = in[j * width + i], b = in[j * width + i + 1];
    uchar4 c = in[(j + 1) * width + i], d = in[(j + 1) * width + i + 1];
    float wa = (1 - s) * (1 - t), wb = s * (1 - t), wc = (1 - s) * t, wd = s * t;
    out[y * width + x] = make_uchar4(wa * a.x + wb * b.x + wc * c.x + wd * d.x, wa * a.y + wb * b.y + wc * c.y + wd * d.y,
                                     wa * a.z + wb * b.z + wc * c.z + wd * d.z, 255);
}
