// The smoke test's kernel. It is plain enough for every nvcc and NVRTC, and uses shared memory, a
// barrier and floating point. src/doctor/trial.cpp knows the numbers it must give.

#define SMOKE_THREADS 128

extern "C" __global__ void smoke(unsigned* values) {
    __shared__ unsigned inputs[SMOKE_THREADS];
    const unsigned i = threadIdx.x;
    inputs[i] = values[i];
    __syncthreads();
    const float mirrored = inputs[SMOKE_THREADS - 1 - i];
    values[i] = static_cast<unsigned>(mirrored * mirrored) + 3 * i;
}
