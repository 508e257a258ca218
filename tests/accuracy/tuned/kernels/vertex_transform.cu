// The positions and normals of an array of vertex structures, transformed in place.
struct Vertex {
    float x, y, z, nx, ny, nz, u, v, shade;
};

extern "C" __global__ void vertex_transform(Vertex *mesh, const float *__restrict__ m, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        Vertex v = mesh[i];
        mesh[i].x = m[0] * v.x + m[1] * v.y + m[2] * v.z + m[3];
        mesh[i].y = m[4] * v.x + m[5] * v.y + m[6] * v.z + m[7];
        mesh[i].z = m[8] * v.x + m[9] * v.y + m[10] * v.z + m[11];
        float scale = rsqrtf(v.nx * v.nx + v.ny * v.ny + v.nz * v.nz);
        mesh[i].nx = v.nx * scale;
        mesh[i].ny = v.ny * scale;
        mesh[i].nz = v.nz * scale;
    }
}
