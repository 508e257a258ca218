// An LSTM's gates applied to its cell and hidden state.
extern "C" __global__ void lstm_cell(float *hidden, float *cell, const float *gates, const float *bias, int total, int width)
{
    auto sigmoid = [](float v) { return __fdividef(1, 1 + __expf(-v)); };
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += gridDim.x * blockDim.x) {
        int unit = i % width;
        const float *g = gates + (size_t)(i / width) * 4 * width + unit, *b = bias + unit;
        float input = sigmoid(g[0] + b[0]), forget = sigmoid(g[width] + b[width]);
        float fresh = 2 * sigmoid(2 * (g[2 * width] + b[2 * width])) - 1, output = sigmoid(g[3 * width] + b[3 * width]);
        float c = forget * cell[i] + input * fresh;
        cell[i] = c;
        hidden[i] = output * (2 * sigmoid(2 * c) - 1);
    }
}
