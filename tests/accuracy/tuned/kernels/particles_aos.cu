// Moves particles that are stored as an array of structures.
struct Particle {
    float x, y, z, vx, vy, vz;
};
extern "C" __global__ void particles_aos(Particle *all, float dt)
{
    Particle &p = all[blockIdx.x * blockDim.x + threadIdx.x];
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
}
