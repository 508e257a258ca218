// What the CUDA programs of this folder share: seeded data, and a digest of each result.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline uint32_t next_random(uint32_t &state)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

// `make` gets the index and a random number.
template <class T, class Make> T *device_array(size_t count, Make make)
{
    std::vector<T> host(count);
    uint32_t state = 2463534242U;
    for (size_t i = 0; i < count; i++)
        host[i] = make(i, next_random(state));
    T *array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemcpy(array, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

inline float *random_floats(size_t count)
{
    return device_array<float>(count,
                               [](size_t, uint32_t random) { return float(random % 2048) / 1024 - 1; });
}

template <class T> void digest(const char *name, const T *array, size_t count)
{
    std::vector<uint8_t> bytes(count * sizeof(T));
    cudaError_t error = cudaMemcpy(bytes.data(), array, bytes.size(), cudaMemcpyDeviceToHost);
    error = error ? error : cudaGetLastError();
    uint32_t hash = 0;
    for (uint8_t byte : bytes)
        hash = hash * 31 + byte;
    printf("%s %08x %s\n", name, hash, error ? cudaGetErrorString(error) : "");
}
