// Stands in for the driver's two libraries where there is no GPU. It has one GPU, and "runs" the
// kernel that proves a compatibility driver. Build it with DRIVER, CUDA, GPU and START defined.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static unsigned memory[64];

int nvmlInit_v2(void) {
    return 0;
}
int nvmlSystemGetDriverVersion(char* text) {
    return strcpy(text, DRIVER), 0;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
    return *count = 1, 0;
}
int nvmlDeviceGetHandleByIndex_v2(void) {
    return 0;
}
int nvmlDeviceGetName(void* gpu, char* text) {
    return strcpy(text, GPU), 0;
}
int nvmlDeviceGetCudaComputeCapability(void* gpu, int* major, int* minor) {
    return *major = GENERATION, *minor = 0, 0;
}

int cuDriverGetVersion(int* version) {
    return *version = CUDA, 0;
}
int cuInit(void) {
    return START;
}
int cuDeviceGetCount(int* count) {
    return *count = 1, 0;
}
int cuDeviceGet(void) {
    return 0;
}
int cuDeviceGetName(char* text) {
    return strcpy(text, GPU), 0;
}
int cuDeviceGetAttribute(int* value, int which) {
    return *value = which == 75 ? GENERATION : 0, 0;
}
// Each context is noted in the file that CONTEXTS names. With ONE_CONTEXT it is for one process
// only.
int cuDevicePrimaryCtxRetain(void) {
    if (!getenv("CONTEXTS"))
        return 0;
    const int file = open(getenv("CONTEXTS"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (getenv("ONE_CONTEXT") && flock(file, LOCK_EX | LOCK_NB) != 0)
        return 46;
    return write(file, "+", 1) != 1;
}
int cuCtxSetCurrent(void) {
    return 0;
}
int cuModuleLoadData(void) {
    return 0;
}
int cuModuleGetFunction(void) {
    return 0;
}
int cuMemAlloc_v2(void) {
    return 0;
}
int cuMemcpyDtoH_v2(void* to) {
    return memcpy(to, memory, sizeof memory), 0;
}

int cuLaunchKernel(void) {
    for (unsigned i = 0; i < 64; ++i)
        memory[i] = i * i;
    return 0;
}

// The cache of compiled PTX is a folder with a file for each use and size of fat binary. One whose
// first entry has an odd architecture cannot be compiled.
static int compile(const char* use, const char* image) {
    const unsigned long size = *(unsigned long*)(image + 8);
    char file[4096];
    snprintf(file, sizeof file, "%s/%s-%lu", getenv("CUDA_CACHE_PATH"), use, size);
    if (access(file, F_OK) == 0)
        return 0;
    if (getenv("CUDA_DISABLE_PTX_JIT"))
        return 223;
    if (image[16 + 28] % 2)
        return 218;
    if (getenv("HANGS_BELOW") && size < atol(getenv("HANGS_BELOW")))
        pause();
    if (getenv("ENDS_AT") && size == atol(getenv("ENDS_AT")))
        _exit(3);
    close(creat(file, 0600));
    return 0;
}
int cuModuleLoadFatBinary(void** module, const char* image) {
    return compile("module", image);
}
int cuLinkCreate_v2(void) {
    return 0;
}
int cuLinkAddData_v2(void* link, int type, const char* image) {
    return compile("link", image);
}
int cuLinkDestroy(void) {
    return 0;
}
int cuModuleUnload(void) {
    return 0;
}
