// An inlined helper that is called from a cheap place and a dear one.
__device__ __forceinline__ float get(const float *p, int i) { return __expf(p[i]); }
extern "C" __global__ void inlined(float *y, const float *x) { int i = blockIdx.x * 256 + threadIdx.x;
  float a = get(x, i);
  float b = get(x, i * 64);
  y[i] = a + b; }
