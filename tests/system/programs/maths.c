// An old program: it calls each family of the maths libraries as the toolkits before 12 declare
// them, and holds the results against the CPU's. conda has no headers for those, so it declares
// nothing. Build it with -DCUDA=92 for 9.2. It prints one line for each check.
#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int cudaMalloc(), cudaMemcpy(), cudaStreamCreateWithFlags(), cudaDeviceSynchronize(),
    cudaEventCreate(), cudaEventRecord(), cudaStreamWaitEvent(), cudaMemsetAsync(),
    cublasCreate_v2(), cublasSetStream_v2(), cublasSetPointerMode_v2(), cublasSaxpy_v2(),
    cublasSdot_v2(), cublasSgemv_v2(), cublasSgemm_v2(), cublasDgemm_v2(), cublasZgemm_v2(),
    cublasSsyrk_v2(), cublasStrsm_v2(), cublasGemmEx(), cublasGemmBatchedEx(),
    cublasGemmStridedBatchedEx(), cublasSgemmStridedBatched(), cublasInit(), cufftPlan1d(),
    cufftPlan2d(), cufftPlanMany(), cufftSetStream(), cufftExecC2C(), cufftExecR2C(),
    cufftExecC2R(), cufftExecZ2D(), cufftDestroy(), cufftCreate(), cufftSetAutoAllocation(),
    cufftMakePlan1d(), cufftMakePlan2d(), cufftPlan3d(), cufftMakePlan3d(), cufftMakePlanMany(),
    cufftMakePlanMany64(), cufftXtMakePlanMany(), cufftXtExec(), curandSetGeneratorOrdering(),
    cufftSetWorkArea(), curandCreateGenerator(), curandCreateGeneratorHost(),
    curandSetPseudoRandomGeneratorSeed(), curandGenerate(), cusolverDnCreate(),
    cusolverDnDpotrf_bufferSize(), cusolverDnDpotrf(), cusolverDnDpotrs(),
    cusolverDnDgetrf_bufferSize(), cusolverDnDgetrf(), cusolverDnDgetrs(),
    cusolverDnDgeqrf_bufferSize(), cusolverDnDgeqrf(), cusolverDnDsyevd_bufferSize(),
    cusolverDnDsyevd(), cusolverDnDgesvd_bufferSize(), cusolverDnDgesvd();
extern int curandGenerateNormal(void*, float*, size_t, float, float);
extern void cublasSscal(int, float, float*, int);

enum { N = 64, CELLS = N * N, R_32F = 0, R_64F = 1, R_16F = 2, R_8I = 3, R_32I = 10 };
enum { C_32F = 4, C_16F = 6, R2C = 0x2a, C2R = 0x2c };
enum { AS_16F = CUDA < 110 ? R_16F : 64, AS_32F = CUDA < 110 ? R_32F : 68 };
enum { AS_64F = CUDA < 110 ? R_64F : 70, AS_32I = CUDA < 110 ? R_32I : 72 };

#define MUST(call) ((call) != 0 ? printf("%s failed\n", #call), exit(1) : (void)0)
#define EACH(i, count) for (int i = 0; i < (count); ++i)
#define UP(array) up(array, sizeof array)
#define DOWN(array, from) (cudaDeviceSynchronize(), MUST(cudaMemcpy(array, from, sizeof array, 2)))

static float a[CELLS], b[CELLS], one = 1, zero = 0;
static double ab[CELLS], unit = 1, nought = 0;
static int wrong;

static void* up(const void* bytes, size_t size) {
    void* place;
    MUST(cudaMalloc(&place, size));
    MUST(cudaMemcpy(place, bytes, size, 1));
    MUST(cudaDeviceSynchronize());
    return place;
}

static void report(const char* what, double error, double allowed) {
    printf("%s %s (%.1e)\n", error <= allowed ? "ok" : "WRONG", what, error);
    wrong += !(error <= allowed);
}

// The largest difference; a NaN counts as the largest.
#define ERROR(count, got, expected)                                                                \
    ({                                                                                             \
        double worst = 0;                                                                          \
        EACH(i, count) {                                                                           \
            double gap = cabs((got) - (expected));                                                 \
            worst = isnan(gap) ? INFINITY : fmax(worst, gap);                                      \
        }                                                                                          \
        worst;                                                                                     \
    })

static void* product_in_a_thread(void* result) {
    void *handle, *stream, *c = UP(a);
    float got[CELLS];
    MUST(cublasCreate_v2(&handle));
    MUST(cudaStreamCreateWithFlags(&stream, 1));
    MUST(cublasSetStream_v2(handle, stream));
    MUST(cublasSgemm_v2(handle, 0, 0, N, N, N, &one, UP(a), N, UP(b), N, &zero, c, N));
    DOWN(got, c);
    *(double*)result = ERROR(CELLS, got[i], ab[i]);
    return NULL;
}

static void threads(void) {
    pthread_t thread[8];
    double errors[8];
    EACH(t, 8) pthread_create(&thread[t], NULL, product_in_a_thread, &errors[t]);
    EACH(t, 8) pthread_join(thread[t], NULL);
    report("Sgemm in 8 threads, each with a stream", ERROR(8, errors[i], 0), 1e-4);
}

static void blas(void* h) {
    static float got[CELLS], dot[1];
    static double da[CELLS], db[CELLS], dgot[CELLS], expected[CELLS];
    static double complex za[CELLS], zb[CELLS], zgot[CELLS], z_one = 1, z_zero = 0;
    float *A = UP(a), *B = UP(b), *C = UP(b), *scalar = UP(dot), two[] = {2};
    double sum = 0;
    EACH(i, CELLS) sum += a[i] * b[i], da[i] = a[i], db[i] = b[i], za[i] = I * a[i], zb[i] = b[i];

    MUST(cublasSdot_v2(h, CELLS, A, 1, B, 1, dot));
    report("Sdot to the host", fabs(dot[0] - sum), 1e-3);
    MUST(cublasSetPointerMode_v2(h, 1));
    MUST(cublasSdot_v2(h, CELLS, A, 1, B, 1, scalar));
    MUST(cublasSaxpy_v2(h, CELLS, UP(two), A, 1, C, 1));
    MUST(cublasSetPointerMode_v2(h, 0));
    DOWN(dot, scalar), DOWN(got, C);
    report("Sdot to the device", fabs(dot[0] - sum), 1e-3);
    report("Saxpy with a scalar on the device", ERROR(CELLS, got[i], 2 * a[i] + b[i]), 1e-6);
    MUST(cublasSgemv_v2(h, 0, N, N, &one, A, N, B, 1, &zero, C, 1));
    DOWN(got, C), report("Sgemv", ERROR(N, got[i], ab[i]), 1e-4);
    MUST(cublasSgemmStridedBatched(h, 0, 0, N, N / 2, N, &one, A, N, 0L, B, N, CELLS / 2L, &zero, C,
                                   N, CELLS / 2L, 2));
    DOWN(got, C), report("SgemmStridedBatched", ERROR(CELLS, got[i], ab[i]), 1e-4);
    MUST(cublasSsyrk_v2(h, 0, 0, N, N, &one, A, N, &zero, C, N));
    EACH(i, CELLS) EACH(k, N) expected[i] += a[k * N + i % N] * a[k * N + i / N];
    DOWN(got, C),
        report("Ssyrk", ERROR(CELLS, i % N >= i / N ? got[i] : expected[i], expected[i]), 1e-4);
    EACH(i, CELLS) got[i] = i % N == i / N ? 2 : 0;
    MUST(cublasStrsm_v2(h, 0, 0, 0, 0, N, N, &one, UP(got), N, C = UP(b), N));
    DOWN(got, C), report("Strsm", ERROR(CELLS, got[i], b[i] / 2), 1e-6);

    void *D = UP(da), *Z = UP(za);
    MUST(cublasDgemm_v2(h, 0, 0, N, N, N, &unit, UP(da), N, UP(db), N, &nought, D, N));
    DOWN(dgot, D), report("Dgemm", ERROR(CELLS, dgot[i], ab[i]), 1e-12);
    MUST(cublasZgemm_v2(h, 0, 0, N, N, N, &z_one, UP(za), N, UP(zb), N, &z_zero, Z, N));
    DOWN(zgot, Z), report("Zgemm", ERROR(CELLS, zgot[i], I * ab[i]), 1e-12);
    MUST(cublasGemmEx(h, 0, 0, N, N, N, &unit, UP(da), R_64F, N, UP(db), R_64F, N, &nought,
                      D = UP(da), R_64F, N, AS_64F, -1));
    DOWN(dgot, D), report("GemmEx in double", ERROR(CELLS, dgot[i], ab[i]), 1e-12);
    MUST(cublasGemmEx(h, 0, 0, N, N, N, &one, A, R_32F, N, B, R_32F, N, &zero, C, R_32F, N, AS_32F,
                      -1));
    DOWN(got, C), report("GemmEx in single", ERROR(CELLS, got[i], ab[i]), 1e-4);

    MUST(cublasInit());
    cublasSscal(CELLS, 0.25f, A, 1);
    DOWN(got, A), report("the legacy Sscal", ERROR(CELLS, got[i], a[i] / 4), 0);
}

static void mixed_precision(void* h) {
    static _Float16 ha[CELLS], hb[CELLS], hgot[CELLS], h_one = 1, h_zero = 0;
    static signed char ia[CELLS];
    static int igot[CELLS], i_one = 1, i_zero = 0;
    static float got[CELLS];
    static double expected[CELLS], whole[CELLS];
    EACH(i, CELLS) ha[i] = a[i], hb[i] = b[i], ia[i] = 100 * a[i];
    EACH(i, CELLS) EACH(k, N) {
        expected[i] += (double)ha[k * N + i % N] * (double)hb[i / N * N + k];
        whole[i] += ia[i % N * N + k] * ia[i / N * N + k];
    }
    void *A = UP(ha), *B = UP(hb), *C = UP(a), *As[] = {A}, *Bs[] = {B}, *Cs[] = {UP(a)};
    MUST(cublasGemmEx(h, 0, 0, N, N, N, &one, A, R_16F, N, B, R_16F, N, &zero, C, R_32F, N, AS_32F,
                      99));
    DOWN(got, C), report("GemmEx of halves in single", ERROR(CELLS, got[i], expected[i]), 1e-4);
    MUST(cublasGemmEx(h, 0, 0, N, N, N, &h_one, A, R_16F, N, B, R_16F, N, &h_zero, C, R_16F, N,
                      AS_16F, -1));
    DOWN(hgot, C), report("GemmEx in half", ERROR(CELLS, (double)hgot[i], expected[i]), 5e-2);
    MUST(cublasGemmEx(h, 1, 0, N, N, N, &i_one, UP(ia), R_8I, N, UP(ia), R_8I, N, &i_zero, C, R_32I,
                      N, AS_32I, -1));
    DOWN(igot, C), report("GemmEx of bytes", ERROR(CELLS, igot[i], whole[i]), 0);
    MUST(cublasGemmBatchedEx(h, 0, 0, N, N, N, &one, UP(As), R_16F, N, UP(Bs), R_16F, N, &zero,
                             UP(Cs), R_32F, N, 1, AS_32F, -1));
    DOWN(got, Cs[0]), report("GemmBatchedEx", ERROR(CELLS, got[i], expected[i]), 1e-4);
    MUST(cublasGemmStridedBatchedEx(h, 0, 0, N, N / 2, N, &one, A, R_16F, N, 0L, B, R_16F, N,
                                    CELLS / 2L, &zero, C, R_32F, N, CELLS / 2L, 2, AS_32F, -1));
    DOWN(got, C), report("GemmStridedBatchedEx", ERROR(CELLS, got[i], expected[i]), 1e-4);
}

static void transforms(void) {
    static float complex signal[N], spectrum[N], half[N * (N / 2 + 1)], again[N * (N / 2 + 1)];
    static double complex expected[N], strided[4 * (N / 2 + 1)];
    static double real[2 * N];
    static float got[CELLS];
    int plan, size = N, in_embed = N / 2 + 1;
    void* stream;
    EACH(i, N) signal[i] = a[i];
    EACH(i, N) EACH(k, N) expected[i] += a[k] * cexp(-2 * M_PI * I * i * k / N);
    void *S = UP(signal), *H = UP(half), *R = UP(b), *D = UP(real);
    MUST(cufftPlan1d(&plan, N, 0x29, 1));
    MUST(cufftExecC2C(plan, S, S, -1));
    DOWN(spectrum, S), report("ExecC2C", ERROR(N, spectrum[i], expected[i]), 1e-4);

    MUST(cufftPlan2d(&plan, N, N, R2C));
    MUST(cufftExecR2C(plan, UP(a), H));
    DOWN(half, H), MUST(cufftDestroy(plan));
    MUST(cufftPlan2d(&plan, N, N, C2R));
    MUST(cudaStreamCreateWithFlags(&stream, 1));
    MUST(cufftSetStream(plan, stream));
    MUST(cufftExecC2R(plan, H, R));
    DOWN(got, R), DOWN(again, H), MUST(cufftDestroy(plan));
    report("ExecR2C and ExecC2R, in a stream", ERROR(CELLS, got[i] / CELLS, a[i]), 1e-5);
    if (CUDA < 110)
        report("ExecC2R keeps its input", ERROR(N * (N / 2 + 1), again[i], half[i]), 0);

    EACH(i, 2 * in_embed) strided[2 * i] = expected[i % in_embed];
    MUST(cufftPlanMany(&plan, 1, &size, &in_embed, 2, 2 * in_embed, &size, 1, N, 0x6c, 2));
    MUST(cufftExecZ2D(plan, UP(strided), D));
    DOWN(real, D), report("ExecZ2D with strides", ERROR(2 * N, real[i] / N, a[i % N]), 1e-12);
}

// Takes `a` through a real-to-complex plan, and back through a complex-to-real one.
static void there_and_back(const char* planner, int forward, int inverse) {
    static float complex spectrum[CELLS], again[CELLS];
    static float got[CELLS];
    void *S = UP(spectrum), *R = UP(b);
    MUST(cufftExecR2C(forward, UP(a), S));
    DOWN(spectrum, S);
    MUST(cufftXtExec(inverse, S, R, 1));
    DOWN(got, R), DOWN(again, S), MUST(cufftDestroy(inverse));
    report(planner, ERROR(CELLS, got[i] / CELLS, a[i]), 1e-5);
    if (CUDA < 110)
        report("and its input is kept", ERROR(CELLS, again[i], spectrum[i]), 0);
}

static int empty_plan(void) {
    int plan;
    MUST(cufftCreate(&plan));
    return plan;
}

// The bridge learns the size of a transform's input from whichever function made the plan.
static void planners(void) {
    int forward, plan, sizes[] = {8, 16, 32};
    long long long_sizes[] = {8, 16, 32};
    size_t work;
    MUST(cufftPlan2d(&forward, 32, 128, R2C));
    MUST(cufftMakePlan2d(plan = empty_plan(), 32, 128, C2R, &work));
    there_and_back("MakePlan2d", forward, plan);
    MUST(cufftPlan3d(&forward, 8, 16, 32, R2C));
    MUST(cufftPlan3d(&plan, 8, 16, 32, C2R));
    there_and_back("Plan3d", forward, plan);
    MUST(cufftMakePlan3d(plan = empty_plan(), 8, 16, 32, C2R, &work));
    there_and_back("MakePlan3d", forward, plan);
    MUST(cufftMakePlanMany(plan = empty_plan(), 3, sizes, NULL, 1, 0, NULL, 1, 0, C2R, 1, &work));
    there_and_back("MakePlanMany", forward, plan);
    MUST(cufftMakePlanMany64(plan = empty_plan(), 3, long_sizes, NULL, 1LL, 0LL, NULL, 1LL, 0LL,
                             C2R, 1LL, &work));
    there_and_back("MakePlanMany64", forward, plan);
    MUST(cufftXtMakePlanMany(plan = empty_plan(), 3, long_sizes, NULL, 1LL, 0LL, C_32F, NULL, 1LL,
                             0LL, R_32F, 1LL, &work, C_32F));
    there_and_back("XtMakePlanMany", forward, plan);

    static _Float16 spectra[2][N / 2 + 1][2], got[2 * N];
    long long length = N;
    spectra[0][0][0] = spectra[1][N / 2][0] = 1; // a constant, and the quickest wave
    void* R = UP(got);
    MUST(cufftXtMakePlanMany(plan = empty_plan(), 1, &length, NULL, 1LL, 0LL, C_16F, NULL, 1LL, 0LL,
                             R_16F, 2LL, &work, C_16F));
    MUST(cufftXtExec(plan, UP(spectra), R, 1));
    DOWN(got, R),
        report("XtExec in half", ERROR(2 * N, (double)got[i], i > N && i % 2 ? -1 : 1), 1e-2);
}

// One complex-to-real plan at work on several streams at once, each with its own work area.
static void concurrent_transforms(void) {
    enum { STREAMS = 4, ROUNDS = 25, LENGTH = 1 << 20 };
    static float complex spectrum[LENGTH / 2 + 1];
    static float got[LENGTH];
    void *streams[STREAMS], *areas[STREAMS], *inputs[STREAMS], *outputs[STREAMS];
    size_t area_size;
    int plan;
    MUST(cufftCreate(&plan));
    MUST(cufftSetAutoAllocation(plan, 0));
    MUST(cufftMakePlan1d(plan, LENGTH, C2R, 1, &area_size));
    EACH(s, STREAMS) {
        MUST(cudaStreamCreateWithFlags(&streams[s], 1));
        MUST(cudaMalloc(&areas[s], area_size + 1));
        outputs[s] = UP(got), inputs[s] = UP(spectrum);
    }
    void *gate, *delay;
    MUST(cudaEventCreate(&gate));
    MUST(cudaMalloc(&delay, (size_t)1 << 28));
    double worst = 0;
    EACH(round, ROUNDS) {
        EACH(s, STREAMS) {
            spectrum[0] = round + s + 1; // which is then the value everywhere
            MUST(cudaMemcpy(inputs[s], spectrum, sizeof spectrum, 1));
        }
        MUST(cudaDeviceSynchronize());
        // All the work is queued behind a gate, so that the streams start together.
        EACH(i, 100) MUST(cudaMemsetAsync(delay, 0, (size_t)1 << 28, streams[0]));
        MUST(cudaEventRecord(gate, streams[0]));
        EACH(s, STREAMS) {
            MUST(cudaStreamWaitEvent(streams[s], gate, 0));
            MUST(cufftSetStream(plan, streams[s]));
            MUST(cufftSetWorkArea(plan, areas[s]));
            MUST(cufftExecC2R(plan, inputs[s], outputs[s]));
        }
        EACH(s, STREAMS) {
            DOWN(got, outputs[s]);
            worst = fmax(worst, ERROR(LENGTH, got[i], round + s + 1));
        }
    }
    MUST(cufftDestroy(plan));
    report("ExecC2R with one plan on four streams", worst, 1e-3);
}

static void random_numbers(void) {
    enum { COUNT = 1 << 17 };
    static unsigned got[COUNT], expected[COUNT];
    static float normal[COUNT];
    const int types[] = {101, 121, 161, 201};
    void *on_gpu, *on_host, *place = UP(got);
    EACH(t, 4) {
        MUST(curandCreateGenerator(&on_gpu, types[t]));
        MUST(curandCreateGeneratorHost(&on_host, types[t]));
        if (types[t] < 200) // asking for the default order must change nothing
            MUST(curandSetGeneratorOrdering(on_gpu, 101));
        MUST(curandGenerate(on_gpu, place, (size_t)COUNT));
        MUST(curandGenerate(on_host, expected, (size_t)COUNT));
        DOWN(got, place),
            report("curandGenerate", ERROR(COUNT, (double)got[i], (double)expected[i]), 0);
    }
    double mean = 0;
    MUST(curandGenerateNormal(on_gpu, place, COUNT, 5, 0.5f));
    DOWN(normal, place);
    EACH(i, COUNT) mean += normal[i] / COUNT;
    report("curandGenerateNormal", fabs(mean - 5), 1e-2);
}

static void solvers(void) {
    static double m[CELLS], right[N], got[CELLS], values[N], scratch[1 << 22];
    double trace = 0, sum = 0, norm = 0;
    EACH(i, CELLS) m[i] = a[i] + a[i % N * N + i / N] + (i % N == i / N ? 2 * N : 0);
    EACH(i, CELLS) right[i % N] += m[i] * b[i / N], trace += i % N == i / N ? m[i] : 0;
    EACH(i, N) norm += m[i] * m[i];
    void *h, *M, *X, *work = UP(scratch), *info = UP(values), *pivots = UP(values), *W = UP(values);
    int size;
    MUST(cusolverDnCreate(&h));
    MUST(cusolverDnDpotrf_bufferSize(h, 0, N, M = UP(m), N, &size));
    MUST(cusolverDnDpotrf(h, 0, N, M, N, work, size, info));
    MUST(cusolverDnDpotrs(h, 0, N, 1, M, N, X = UP(right), N, info));
    DOWN(values, X), report("Dpotrf and Dpotrs", ERROR(N, values[i], b[i]), 1e-12);
    MUST(cusolverDnDgetrf_bufferSize(h, N, N, M = UP(m), N, &size));
    MUST(cusolverDnDgetrf(h, N, N, M, N, work, pivots, info));
    MUST(cusolverDnDgetrs(h, 0, N, 1, M, N, pivots, X = UP(right), N, info));
    DOWN(values, X), report("Dgetrf and Dgetrs", ERROR(N, values[i], b[i]), 1e-12);
    MUST(cusolverDnDgeqrf_bufferSize(h, N, N, M = UP(m), N, &size));
    MUST(cusolverDnDgeqrf(h, N, N, M, N, W, work, size, info));
    DOWN(got, M), report("Dgeqrf", fabs(fabs(got[0]) - sqrt(norm)), 1e-10);
    MUST(cusolverDnDsyevd_bufferSize(h, 1, 0, N, M = UP(m), N, W, &size));
    MUST(cusolverDnDsyevd(h, 1, 0, N, M, N, W, work, size, info));
    DOWN(values, W);
    EACH(i, N) sum += values[i];
    report("Dsyevd", fabs(sum - trace), 1e-9);
    MUST(cusolverDnDgesvd_bufferSize(h, N, N, &size));
    MUST(
        cusolverDnDgesvd(h, 'N', 'N', N, N, UP(m), N, M, NULL, N, NULL, N, work, size, NULL, info));
    DOWN(got, M), report("Dgesvd", ERROR(N, got[i], values[N - 1 - i]), 1e-10);
}

// Needs no GPU: a digest of what each of cuRAND's generators gives on the host.
static void print_sequences(void) {
    static unsigned numbers[1 << 18];
    const int types[] = {100, 101, 121, 141, 161, 201, 202};
    EACH(t, 7) {
        void* generator;
        unsigned digest = 0;
        MUST(curandCreateGeneratorHost(&generator, types[t]));
        if (types[t] < 200)
            MUST(curandSetPseudoRandomGeneratorSeed(generator, 7ULL));
        MUST(curandGenerate(generator, numbers, (size_t)1 << 18));
        EACH(i, 1 << 18) digest = digest * 31 + numbers[i];
        printf("%d %u\n", types[t], digest);
    }
}

int main(int count, char** arguments) {
    if (count > 1 && strcmp(arguments[1], "sequences") == 0)
        return print_sequences(), 0;
    EACH(i, CELLS) a[i] = 2 * drand48() - 1, b[i] = 2 * drand48() - 1;
    EACH(i, CELLS) EACH(k, N) ab[i] += (double)a[k * N + i % N] * b[i / N * N + k];
    void* handle;
    threads(); // first, so that they race to look the functions up
    MUST(cublasCreate_v2(&handle));
    blas(handle), mixed_precision(handle), transforms(), planners(), concurrent_transforms();
    random_numbers(), solvers();
    return wrong;
}
