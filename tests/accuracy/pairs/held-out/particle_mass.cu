// Reads one field of particles with seven.
extern "C" __global__ void particle_mass(float *energy, const float *particles, const float *speeds)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float mass = particles[FIXED ? i : i * 7 + 6]; // here
    float speed = speeds[i];
    energy[i] = 0.5f * mass * speed * speed;
}
