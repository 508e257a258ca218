// A step of SGD with momentum, weight decay and clipped gradients, four weights at a time.
extern "C" __global__ void sgd_momentum(float4 *weights, float4 *velocity, const float4 *grads, int n, float rate, float momentum, float decay, float clip)
{
    auto update = [=](float &w, float &v, float g) {
        v = momentum * v + fminf(fmaxf(g, -clip), clip) + decay * w;
        w -= rate * v;
    };
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float4 w = weights[i], v = velocity[i], g = grads[i];
        update(w.x, v.x, g.x);
        update(w.y, v.y, g.y);
        update(w.z, v.z, g.z);
        update(w.w, v.w, g.w);
        weights[i] = w;
        velocity[i] = v;
    }
}
