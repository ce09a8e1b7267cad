// An old program: it calls cuDNN 7 or 8, and with CUDA 11 cuBLASLt, and holds the results against
// the CPU's. Build it with -DCUDNN=7 or 8. It prints one line for each check.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int cudaMalloc(), cudaMemcpy(), cudnnCreate(), cudnnGetProperty(),
    cudnnCreateTensorDescriptor(), cudnnSetTensor4dDescriptor(), cudnnCreateFilterDescriptor(),
    cudnnSetFilter4dDescriptor(), cudnnCreateConvolutionDescriptor(),
    cudnnSetConvolution2dDescriptor(), cudnnSetConvolutionMathType(), cudnnConvolutionForward(),
    cudnnConvolutionBackwardData(), cudnnConvolutionBackwardFilter(),
    cudnnCreatePoolingDescriptor(), cudnnSetPooling2dDescriptor(), cudnnPoolingForward(),
    cudnnCreateActivationDescriptor(), cudnnActivationForward(), cudnnSoftmaxForward(),
    cudnnCreateDropoutDescriptor(), cudnnDropoutGetStatesSize(), cudnnDropoutGetReserveSpaceSize(),
    cudnnDropoutForward(), cudnnCreateLRNDescriptor(), cudnnLRNCrossChannelForward(),
    cudnnOpsInferVersionCheck(), cudnnOpsTrainVersionCheck(), cudnnCnnInferVersionCheck(),
    cudnnCnnTrainVersionCheck(), cudnnAdvInferVersionCheck(), cudnnAdvTrainVersionCheck(),
    cublasLtCreate(), cublasLtMatmulDescCreate(), cublasLtMatrixLayoutCreate(),
    cublasLtMatmulPreferenceCreate(), cublasLtMatmulPreferenceSetAttribute(),
    cublasLtMatmulAlgoGetHeuristic(), cublasLtMatmul();
extern int cudnnSetActivationDescriptor(void*, int, int, double),
    cudnnSetLRNDescriptor(void*, unsigned, double, double, double),
    cudnnSetDropoutDescriptor(void*, void*, float, void*, size_t, unsigned long long),
    cudnnBatchNormalizationForwardTraining(void*, int, void*, void*, void*, void*, void*, void*,
                                           void*, void*, void*, double, void*, void*, double, void*,
                                           void*);
extern size_t cudnnGetVersion(void);
extern const char* cudnnGetErrorString(int);

#define DECLARE(Pass)                                                                              \
    extern int cudnnGetConvolution##Pass##Algorithm(), cudnnGetConvolution##Pass##Algorithm_v7(),  \
        cudnnFindConvolution##Pass##Algorithm(), cudnnFindConvolution##Pass##AlgorithmEx(),        \
        cudnnGetConvolution##Pass##WorkspaceSize()
DECLARE(Forward);
DECLARE(BackwardData);
DECLARE(BackwardFilter);

// One image of C channels and S by S pixels, and C filters of 3 by 3.
enum { C = 8, S = 16, PLANE = S * S, CELLS = C * PLANE, WEIGHTS = C * C * 9, ROOM = 64 << 20 };
enum { BAD_PARAM = 3, LAST_STATUS = 14, FMA_MATH = 3 };

#define MUST(call) ((call) != 0 ? printf("%s failed\n", #call), exit(1) : (void)0)
#define EACH(i, count) for (int i = 0; i < (count); ++i)

typedef struct {
    int algorithm, status;
    float time;
    size_t memory;
    int determinism, math, reserved[3];
} Performance;

static float x[CELLS], w[WEIGHTS], one = 1, zero = 0;
static double expected[CELLS];
static void *handle, *image, *filter, *convolution, *on_x, *on_w, *out, *room;

static void* up(const void* bytes, size_t size) {
    void* place;
    MUST(cudaMalloc(&place, size));
    if (bytes)
        MUST(cudaMemcpy(place, bytes, size, 1));
    return place;
}

static void claim(const char* what, int holds) {
    printf("%s %s\n", holds ? "ok" : "WRONG", what);
}

// Holds `out` against `expected`, and spoils it for the next check. TF32 would not pass.
static void check(const char* what, int count) {
    float got[CELLS];
    double worst = 0, largest = 0;
    MUST(cudaMemcpy(got, out, sizeof got, 2));
    EACH(i, count) {
        worst = isnan(got[i]) ? INFINITY : fmax(worst, fabs(got[i] - expected[i]));
        largest = fmax(largest, fabs(expected[i]));
    }
    printf("%s %s (%.1e)\n", worst <= 5e-5 * largest ? "ok" : "WRONG", what, worst / largest);
    MUST(cudaMemcpy(out, memset(got, 0xff, sizeof got), sizeof got, 1));
}

static void* tensor(int channels, int side) {
    void* descriptor;
    MUST(cudnnCreateTensorDescriptor(&descriptor));
    MUST(cudnnSetTensor4dDescriptor(descriptor, 0, 0, 1, channels, side, side));
    return descriptor;
}

// `x` serves as the input and as the gradient of the output.
static void convolve_on_cpu(char pass) {
    memset(expected, 0, sizeof expected);
    EACH(k, C) EACH(c, C) EACH(pixel, PLANE) EACH(tap, 9) {
        const int row = pixel / S + tap / 3 - 1, column = pixel % S + tap % 3 - 1;
        if (row < 0 || row >= S || column < 0 || column >= S)
            continue;
        const int from = c * PLANE + row * S + column, to = k * PLANE + pixel;
        const int weight = (k * C + c) * 9 + tap;
        if (pass == 'y')
            expected[to] += (double)x[from] * w[weight];
        else if (pass == 'x')
            expected[from] += (double)x[to] * w[weight];
        else
            expected[weight] += (double)x[to] * x[from];
    }
}

// The first result, after a look at the statuses of all.
static int best(const Performance* results, int count) {
    EACH(i, count) if (results[i].status > LAST_STATUS) claim("a status among the results", 0);
    return results[0].algorithm;
}

#if CUDNN == 7
#define ASK_FOR_ONE(Pass, a, b, c, run, count)                                                     \
    EACH(preference, 3) {                                                                          \
        size_t size;                                                                               \
        MUST(cudnnGetConvolution##Pass##Algorithm(handle, a, b, convolution, c, preference, 4096L, \
                                                  &algorithm));                                    \
        MUST(cudnnGetConvolution##Pass##WorkspaceSize(handle, a, b, convolution, c, algorithm,     \
                                                      &size));                                     \
        claim(#Pass " workspace", preference == 1 || size <= (preference == 2 ? 4096 : 0));        \
        MUST(run), check(#Pass " by preference", count);                                           \
    }
#else
#define ASK_FOR_ONE(...)
#endif

#define TRY_PASS(Pass, a, a_data, b, b_data, c, count)                                             \
    {                                                                                              \
        Performance results[8];                                                                    \
        int algorithm, found;                                                                      \
        MUST(cudnnGetConvolution##Pass##Algorithm_v7(handle, a, b, convolution, c, 8, &found,      \
                                                     results));                                    \
        algorithm = best(results, found);                                                          \
        MUST(RUN(Pass, a, a_data, b, b_data, c)), check(#Pass " by rank", count);                  \
        MUST(cudnnFindConvolution##Pass##Algorithm(handle, a, b, convolution, c, 8, &found,        \
                                                   results));                                      \
        algorithm = best(results, found);                                                          \
        MUST(RUN(Pass, a, a_data, b, b_data, c)), check(#Pass " by search", count);                \
        MUST(cudnnFindConvolution##Pass##AlgorithmEx(handle, a, a_data, b, b_data, convolution, c, \
                                                     out, 8, &found, results, room, (long)ROOM));  \
        algorithm = best(results, found);                                                          \
        MUST(RUN(Pass, a, a_data, b, b_data, c)), check(#Pass " by search in place", count);       \
        ASK_FOR_ONE(Pass, a, b, c, RUN(Pass, a, a_data, b, b_data, c), count)                      \
    }
#define RUN(Pass, a, a_data, b, b_data, c)                                                         \
    cudnnConvolution##Pass(handle, &one, a, a_data, b, b_data, convolution, algorithm, room,       \
                           (long)ROOM, &zero, c, out)

static void convolutions(void) {
    MUST(cudnnCreateFilterDescriptor(&filter));
    MUST(cudnnSetFilter4dDescriptor(filter, 0, 0, C, C, 3, 3));
    MUST(cudnnCreateConvolutionDescriptor(&convolution));
    MUST(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, 1, 0));
    if (CUDNN == 8) // whose programs know of TF32
        MUST(cudnnSetConvolutionMathType(convolution, FMA_MATH));
    convolve_on_cpu('y');
    TRY_PASS(Forward, image, on_x, filter, on_w, image, CELLS)
    convolve_on_cpu('x');
    TRY_PASS(BackwardData, filter, on_w, image, on_x, image, CELLS)
    convolve_on_cpu('w');
    TRY_PASS(BackwardFilter, image, on_x, image, on_x, filter, WEIGHTS)
}

static void layers(void) {
    void* layer;
    MUST(cudnnCreatePoolingDescriptor(&layer));
    MUST(cudnnSetPooling2dDescriptor(layer, 0, 0, 2, 2, 0, 0, 2, 2));
    MUST(cudnnPoolingForward(handle, layer, &one, image, on_x, &zero, tensor(C, S / 2), out));
    EACH(i, CELLS / 4) {
        const float* corner = x + i / (S / 2) * 2 * S + i % (S / 2) * 2;
        expected[i] = fmax(fmax(corner[0], corner[1]), fmax(corner[S], corner[S + 1]));
    }
    check("pooling", CELLS / 4);

    MUST(cudnnCreateActivationDescriptor(&layer));
    MUST(cudnnSetActivationDescriptor(layer, 3, 0, 0.25)); // clipped at 0.25
    MUST(cudnnActivationForward(handle, layer, &one, image, on_x, &zero, image, out));
    EACH(i, CELLS) expected[i] = fmin(fmax(x[i], 0), 0.25);
    check("activation", CELLS);

    MUST(cudnnSoftmaxForward(handle, 1, 1, &one, image, on_x, &zero, image, out));
    EACH(i, CELLS) {
        double sum = 0;
        EACH(c, C) sum += exp(x[c * PLANE + i % PLANE]);
        expected[i] = exp(x[i]) / sum;
    }
    check("softmax", CELLS);

    MUST(cudnnCreateLRNDescriptor(&layer));
    MUST(cudnnSetLRNDescriptor(layer, 1, 0.5, 0.75, 2));
    MUST(cudnnLRNCrossChannelForward(handle, layer, 0, &one, image, on_x, &zero, image, out));
    EACH(i, CELLS) expected[i] = x[i] / pow(2 + 0.5 * x[i] * x[i], 0.75);
    check("local normalisation", CELLS);

    MUST(cudnnBatchNormalizationForwardTraining(handle, 1, &one, &zero, image, on_x, image, out,
                                                tensor(C, 1), on_w, on_x, 1, 0, 0, 1e-3, 0, 0));
    EACH(c, C) {
        double mean = 0, variance = 0;
        EACH(i, PLANE) mean += x[c * PLANE + i] / PLANE;
        EACH(i, PLANE) variance += pow(x[c * PLANE + i] - mean, 2) / PLANE;
        EACH(i, PLANE)
        expected[c * PLANE + i] = w[c] * (x[c * PLANE + i] - mean) / sqrt(variance + 1e-3) + x[c];
    }
    check("batch normalisation", CELLS);
}

static void dropout(void) {
    void* layer;
    size_t states, reserve;
    float got[CELLS];
    int kept = 0;
    MUST(cudnnCreateDropoutDescriptor(&layer));
    MUST(cudnnDropoutGetStatesSize(handle, &states));
    MUST(cudnnDropoutGetReserveSpaceSize(image, &reserve));
    MUST(cudnnSetDropoutDescriptor(layer, handle, 0.25f, up(0, states), states, 1));
    MUST(cudnnDropoutForward(handle, layer, image, on_x, image, out, room, reserve));
    MUST(cudaMemcpy(got, out, sizeof got, 2));
    EACH(i, CELLS) kept += got[i] != 0, expected[i] = got[i] != 0 ? x[i] / 0.75 : 0;
    claim("share of dropout", fabs(kept - 0.75 * CELLS) < 0.05 * CELLS);
    check("dropout", CELLS);
}

#if CUDNN == 8
static void product(void) {
    enum { COMPUTE_32F = 68, MATH_MODE_MASK = 2 };
    void *light, *operation, *layout, *preference;
    long result[12];
    int found, mask = 0;
    MUST(cublasLtCreate(&light));
    MUST(cublasLtMatmulDescCreate(&operation, COMPUTE_32F, 0));
    MUST(cublasLtMatrixLayoutCreate(&layout, 0, (long)S, (long)S, (long)S));
    MUST(cublasLtMatmulPreferenceCreate(&preference));
    MUST(cublasLtMatmulPreferenceSetAttribute(preference, MATH_MODE_MASK, &mask, sizeof mask));
    MUST(cublasLtMatmulAlgoGetHeuristic(light, operation, layout, layout, layout, layout,
                                        preference, 1, result, &found));
    MUST(cublasLtMatmul(light, operation, &one, on_x, layout, on_w, layout, &zero, out, layout, out,
                        layout, result, room, (long)ROOM, (void*)0));
    memset(expected, 0, sizeof expected);
    EACH(i, PLANE) EACH(k, S) expected[i] += (double)x[k * S + i % S] * w[i / S * S + k];
    check("cuBLASLt", PLANE);
}
#endif

// What needs no GPU.
static void versions_and_statuses(void) {
    void* descriptor;
    int major;
    MUST(cudnnGetProperty(0, &major));
    claim("version", major == CUDNN && cudnnGetVersion() / 1000 == CUDNN);
    MUST(cudnnCreateTensorDescriptor(&descriptor));
    const int status = cudnnSetTensor4dDescriptor(descriptor, 0, 0, -1, 1, 1, 1);
    claim("status", status == BAD_PARAM);
    claim("name of a status", strcmp(cudnnGetErrorString(status), "CUDNN_STATUS_BAD_PARAM") == 0);
}

int main(int count, char** words) {
    versions_and_statuses();
    if (count > 1)
        return 0;
    EACH(i, CELLS) x[i] = drand48() - 0.5;
    EACH(i, WEIGHTS) w[i] = drand48() - 0.5;
    on_x = up(x, sizeof x), on_w = up(w, sizeof w), out = up(0, sizeof x), room = up(0, ROOM);
    MUST(cudnnCreate(&handle));
    image = tensor(C, S);
    convolutions();
    layers();
    dropout();
#if CUDNN == 8
    MUST(cudnnOpsInferVersionCheck() | cudnnOpsTrainVersionCheck());
    MUST(cudnnCnnInferVersionCheck() | cudnnCnnTrainVersionCheck());
    MUST(cudnnAdvInferVersionCheck() | cudnnAdvTrainVersionCheck());
    product();
#endif
}
