"""The bridge without a GPU: with tiny libraries that say what they were given, and with real ones."""

import os
import shutil

import pytest
from archives import publish
from builds import old_compiler, old_network, old_program
from shells import Script
from support import (
    HOPPER,
    PREFIX,
    SOURCE,
    driver,
    finding,
    ids,
    library,
    program,
    sh,
    small_toolkit,
    write,
)

TURING = ("--gpu", "7.5", "--driver", "460.32")
BLAS = r"""#include <stdio.h>
float cublasSdot(int n, float* x, int a, float* y, int b) { return WHO; }
void cublasSaxpy(int n, float alpha, float* x, int a, float* y, int b) { printf("%g %d\n", alpha, b); }
void cublasGemmEx(long h, int a, int b, int m, int n, int k, long p, long q, int r, int s, long t, int u,
    int v, long w, long x, int y, int z, int type, int algorithm) { printf("%d %d\n", type, algorithm); }
void cublasGetBackdoor(void) {}
"""
APP = r"""#include <stdio.h>
float cublasSdot(); void cublasSaxpy(int, float, float*, int, float*, int), cublasGemmEx(), cublasGetBackdoor();
int main(int count) {
    cublasSaxpy(1, 2.5f, 0, 0, 0, 6);
    cublasGemmEx(0L, 0, 0, 0, 0, 0, 0L, 0L, 0, 0, 0L, 0, 0, 0L, 0L, 0, 0, 1, 99);
    printf("%g\n", cublasSdot());
    if (count > 1) cublasGetBackdoor();
}"""


def toolkit(box, version, soname):
    home = box.link(version, nvcc=False)
    versions = write(box.folder / "versions", f"libcublas.so.{soname} {{ global: *; }};")
    flags = [f"-DWHO={version.split('.')[0]}", f"-Wl,--version-script,{versions}"]
    for name in ("cufft", "curand", "cusolver"):
        library(home / f"lib64/lib{name}.so.{soname}")
    return library(home / f"lib64/libcublas.so.{soname}", BLAS, *flags)


@pytest.fixture
def app(box):
    """For 9.1, with an RPATH to its own cuBLAS; 11.2 and 12.4 are there too."""
    old = toolkit(box, "9.1.85", "9.1")
    toolkit(box, "11.2.2", "11"), toolkit(box, "12.4.1", "12")
    return program(box.work / "app", APP, old, f"-Wl,--disable-new-dtags,-rpath,{old.parent}")


def test_calls_reach_the_newer_library_whole_and_adapted(box, app):
    assert box.run("run", app).stdout == "2.5 6\n1 99\n9\n"
    assert box.run("run", "--bridge", "auto", app).stdout == "2.5 6\n70 99\n12\n"
    assert box.run("exec", "9.1", "--bridge", "11.2", "--", app).stdout == "2.5 6\n70 99\n11\n"


def test_any_other_function_is_named_beforehand_and_ends_the_program(box, app):
    done = box.run("run", "--bridge", "auto", app, "x", code=127)
    assert done.stderr.count("cublasGetBackdoor") == 2 and done.stdout.endswith("12\n")
    report = box.json("inspect", "--bridge", app, *TURING)
    assert report["bridge"] == dict(
        libraries=["libcublas"], kept=[], refused=["cublasGetBackdoor"], static=[]
    )
    assert ids(report) == ["not-bridged"]


def test_cuffts_removed_compatibility_mode_is_accepted_only_at_its_default(box, app):
    removed = "int cufftSetCompatibilityMode() { return 1; }"
    old = library(box.folder / "cuda-9.1.85/lib64/libcufft.so.9.1", removed)
    source = """int cufftSetCompatibilityMode(int, int), atoi(const char*);
    int main(int count, char** words) { return cufftSetCompatibilityMode(0, atoi(words[1])); }"""
    app = program(box.work / "fft", source, old)
    box.run("run", "--bridge", "auto", app, "1", code=0)
    assert "FFTW_PADDING" in box.run("run", "--bridge", "auto", app, "0", code=127).stderr


def test_it_needs_neither_the_old_libraries_nor_a_compiler_nor_a_plain_path(box, app):
    shutil.rmtree(box.folder / "cuda-9.1.85")
    env = {
        "CUDAENV_ROOT": box.folder / "my root",
        "CUDAENV_DISCOVER": box.folder,
        "PATH": "/nowhere",
    }
    done = box.run("run", "--bridge", "auto", app, env=env)
    assert done.stdout.endswith("12\n") and "ld.so" not in done.stderr


def test_a_pin_turns_it_on_and_leaving_undoes_it(box, app):
    report = box.json("use", "9.1", "--bridge", "auto", *TURING)
    assert report["toolkit"]["bridge"] == "11.2.2" and ids(report) == ids(report, "note")
    assert (box.work / "cudaenv.toml").read_text() == 'bridge = "auto"\ncuda = "9.1"\n'
    script = Script(box, "bash").cd("/").snap().cd(box.work).do("./app >out").snap().cd("/").snap()
    before, inside, after = script.run()
    assert (box.work / "out").read_text().endswith("12\n") and before == after
    assert int(inside["CUDA_CACHE_MAXSIZE"]) >= 1 << 32
    box.run("use", "--bridge", "none", "--no-smoke")
    assert "LD_PRELOAD" not in box.json("env")


def test_findings_offer_it_where_it_would_help(box, app):
    assert finding(box.json("use", "9.1", *TURING), "toolkit-predates-gpu")["commands"] == [
        ["cudaenv", "use", "--bridge", "auto"]
    ]
    assert (
        "run --bridge auto"
        in finding(box.json("inspect", app, *TURING), "toolkit-predates-gpu")["fix"]
    )
    assert "--bridge" not in str(box.json("doctor", "--gpu", "7.5", "--driver", "440.33"))


def test_what_cannot_be_bridged_is_refused(box, app):
    static = program(box.work / "static", "int cublasCreate_v2() { return 0; } int main() {}")
    assert "linked statically" in box.run("run", "--bridge", "auto", static, code=1).stderr
    assert "6.5 to 11.8" in box.run("use", "12.4", "--bridge", "auto", code=1).stderr
    assert "12.0 or later" in box.run("use", "11.2", "--bridge", "11.8", code=1).stderr
    assert "--yes" in box.run("use", "9.1", "--bridge", "12.8", code=1).stderr
    box.run("use", "9.1", "--bridge", "soon", code=2)
    assert not list(box.work.glob("*.toml"))


TWO_STREAMS = r"""#include <stdio.h>
int cufftPlan1d(), cufftSetStream(), cufftExecC2R(), cuStreamSynchronize();
int main(void) {
    float input[2][10] = {{1}, {2}}, output[2][8];
    int plan;
    cufftPlan1d(&plan, 8, 0x2c, 1);
    for (long i = 0; i < 2; i++) cufftSetStream(plan, i + 1), cufftExecC2R(plan, input[i], output[i]);
    cuStreamSynchronize();
    printf("%g %g", output[0][0], output[1][0]);
}"""


@pytest.mark.parametrize("driver_flags", [[], ["-DHAS_POOLS"]])
def test_streams_that_share_a_plan_keep_their_own_inputs(box, app, driver_flags):
    source = (SOURCE / "tests/system/programs/queued_fft.c").read_text()
    cuda = library(box.work / "libcuda.so.1", source, *driver_flags, "-Wl,-Bsymbolic")
    old = library(box.folder / "cuda-9.1.85/lib64/libcufft.so.9.1")
    library(box.folder / "cuda-12.4.1/lib64/libcufft.so.12", "", cuda)
    fft = program(box.work / "fft", TWO_STREAMS, old, cuda, f"-Wl,-rpath,{box.work}")
    command = ["exec", "9.1", "--bridge", "12.4", "--", fft]
    assert box.run(*command).stdout == "1 2"
    assert "could not be copied" in box.run(*command, env={"GPU_IS_FULL": 1}, code=127).stderr


@pytest.mark.parametrize("version, code", [("7.5", 127), ("8.0", 42)])
def test_a_function_whose_arguments_changed_is_refused_to_earlier_programs(box, app, version, code):
    source = "int cusolverDnSsytrd(void) { return 42; }"
    old = library(box.link(f"{version}.1") / f"lib64/libcusolver.so.{version}", source)
    library(box.folder / "cuda-12.4.1/lib64/libcusolver.so.12", source)
    main = "int cusolverDnSsytrd(); int main() { return cusolverDnSsytrd(); }"
    solver = program(box.work / "solver", main, old)
    box.run("exec", version, "--bridge", "12.4", "--", solver, code=code)
    refused = box.json("inspect", "--bridge", solver, *TURING)["bridge"]["refused"]
    assert refused == ["cusolverDnSsytrd"] * (code == 127)


def exported(file):
    return {
        line.split()[-1].split("@")[0]
        for line in sh("nm", "-D", "--defined-only", file).splitlines()
    }


def test_a_target_newer_than_the_table_is_warned_about(box, app):
    toolkit(box, "14.0.0", "14")
    assert "compared only" in box.run("exec", "9.1", "--bridge", "14.0", "--", app).stderr
    assert "warning" not in box.run("exec", "9.1", "--bridge", "12.4", "--", app).stderr


def test_cusparse_is_served_only_if_all_of_its_imports_are(box, app):
    source = "int cusparseCreate() { return WHO; } int cusparseScsrmv() { return 0; }"
    old = library(box.folder / "cuda-9.1.85/lib64/libcusparse.so.9.1", source, "-DWHO=9")
    library(box.folder / "cuda-12.4.1/lib64/libcusparse.so.12", source, "-DWHO=12")
    for also, served_by, kept in (("", 12, []), (" + cusparseScsrmv()", 9, ["libcusparse"])):
        main = f"int cusparseCreate(), cusparseScsrmv(); int main() {{ return cusparseCreate(){also}; }}"
        sparse = program(box.work / "sparse", main, old)
        box.run("run", "--bridge", "12.4", sparse, code=served_by)
        assert box.json("inspect", "--bridge", sparse, *TURING)["bridge"]["kept"] == kept


GATHER = r"""#include <stdio.h>
static double *dense, *values; static int *indices, first; static long count;
int cusparseCreateDnVec(void** it, long length, double* all, int type) { return dense = all, type != 1; }
int cusparseCreateSpVec(void** it, long length, long n, int* at, double* to, int width, int base, int type) {
    return count = n, indices = at, values = to, first = base, width != 2 || type != 1 || length + base > 0x7fffffff;
}
int cusparseGather() { for (long i = 0; i < count; ++i) values[i] = dense[indices[i] - first]; return 0; }
int cusparseDestroyDnVec() { return puts("freed") < 0; }
int cusparseDestroySpVec() { return puts("freed") < 0; }
"""


def test_a_cusparse_that_fails_on_the_gpu_is_replaced_and_still_gathers(box, app):
    source = "int cusparseDgthr() { return 10; } int cusparseDcsrgemm2() { return 10; }"
    old = library(box.folder / "cuda-11.2.2/lib64/libcusparse.so.11", source)
    library(box.folder / "cuda-12.4.1/lib64/libcusparse.so.12", GATHER)
    main = r"""#include <stdio.h>
    int cusparseDgthr(), cusparseDcsrgemm2();
    int main(int count) {
        double dense[] = {5, 6, 7}, values[2] = {0};
        int indices[] = {3, 1}, status = cusparseDgthr(0L, 2, dense, values, indices, 1);
        printf("%d %g %g\n", status, values[0], values[1]);
        return count > 1 && cusparseDcsrgemm2();
    }"""
    sparse = program(box.work / "sparse", main, old)
    ampere, hopper = (
        {"LD_LIBRARY_PATH": driver(box.folder / f"sm{n}0", "580.178.04", 13000, generation=n)}
        for n in (8, 9)
    )
    assert box.json("inspect", "--bridge", sparse, env=ampere)["bridge"]["kept"] == ["libcusparse"]
    assert box.run("run", "--bridge", "12.4", sparse, env=ampere).stdout == "10 0 0\n"
    done = box.run("run", "--bridge", "12.4", sparse, env=hopper)
    assert done.stdout == "freed\nfreed\n0 7 5\n" and "cusparseDcsrgemm2" in done.stderr


def test_stubs_that_open_a_library_are_served_with_the_pinned_toolkit(box, app):
    library(box.folder / "cuda-9.1.85/lib64/libnppc.so.9.1")
    source = """#include <dlfcn.h>
    float cublasSdot() { return ((float (*)())dlsym(dlopen("libcublas.so.9.1", 1), "cublasSdot"))(); }
    int main() { return dlopen("libnppc.so.9.1", 1) ? cublasSdot() : 1; }"""
    stubs = program(box.work / "stubs", source, "-ldl")
    box.run("run", "--bridge", "12.4", stubs, env={"CUDAENV_VERSION": "9.1"}, code=12)


def test_advice_follows_the_libraries_that_are_loaded_and_names_a_program(box):
    runtime = library(box.work / "lib/libcudart.so.11.2.152", soname="libcudart.so.11.0")
    (box.work / "lib/libcudart.so.11.0").symlink_to(runtime.name)
    compiler = library(box.work / "lib/libnvrtc.so.11.2")
    module = library(box.work / "m.so", "", runtime, compiler, f"-Wl,-rpath,{runtime.parent}")
    found = finding(box.json("inspect", module, *HOPPER), "toolkit-predates-gpu")
    assert "CUDA 11.2" in found["message"] and "NVRTC" in found["message"]
    assert "run --bridge auto PROGRAM" in found["fix"]


def test_a_lock_covers_the_bridge(box):
    site = box.folder / "site"
    box.env["CUDAENV_MIRROR"] = str(site)

    def release(label):
        names = ("cuda_cudart", "libcublas", "libcufft", "libcurand", "libcusolver")
        parts = {name: box.folder / label / name for name in names}
        small_toolkit(parts["cuda_cudart"], label, nvcc=False, lib="lib")
        for name in names[1:]:
            library(parts[name] / f"lib/{name}.so.{label[:2]}")
        publish(site, label, {name: (label, part) for name, part in parts.items()})

    release("11.4.4"), release("12.4.0")
    write(box.work / "cudaenv.toml", 'cuda = "11.4"\nbridge = "12.4"\nprofile = "runtime"\n')
    assert "CUDA 12.4.0" in box.run("lock", *HOPPER).stdout
    release("12.4.1")
    box.run("install", "--locked")
    assert box.listed() == ["11.4.4", "12.4.0"]
    box.run("install", "12.4.1", "--profile", "runtime", "--with", "cublas,cufft,curand,cusolver")
    preload = box.json("env")["LD_PRELOAD"].split(":")[-1]
    assert "12.4.0" in os.path.realpath(preload + ".target")
    box.run("use", "--bridge", "none", "--no-smoke"), box.run("lock")
    assert "bridge" not in (box.work / "cudaenv.lock").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("version", ["9.2", "10.2", "11.0"])
def test_every_function_of_the_real_libraries_is_in_the_bridge(real, version):
    for stem in ("libcublas", "libcufft", "libcurand", "libcusolver", "libcusparse"):
        old = min((real(version) / "lib64").glob(f"{stem}.so.*"))
        own = {name for name in exported(old) if name.startswith(stem[3:])}
        forwarders = list(PREFIX.glob(f"libexec/cudaenv/bridge/*/{old.name}"))
        assert own and forwarders and all(own <= exported(file) for file in forwarders)


@pytest.mark.slow
@pytest.mark.parametrize(
    "version, asked, gets",
    [
        ("10.2", ["-arch=compute_120"], "ptx sm_75"),
        ("10.2", ["--gpu-architecture", "compute_90", "-lineinfo"], "ptx sm_75"),
        ("10.2", ["-arch=compute_70"], "ptx sm_70"),
        ("11.2", ["--gpu-architecture=sm_120"], "cubin sm_86"),
        ("11.2", ["-arch=sm_75"], "cubin sm_75"),  # which the GPU, an 8.0, cannot run
        ("11.2", ["-arch=sm_80"], "cubin ELF"),
        ("11.2", ["-arch=compute_90"], "ptx sm_86"),
    ],
)
def test_a_real_old_nvrtc_gives_code_that_the_gpu_can_run(box, real, version, asked, gets):
    box.env["LD_LIBRARY_PATH"] = str(driver(box.folder / "driver", "580.178.04", 13000))
    app = old_compiler(real, version)
    real("13.0")
    assert box.run("exec", version, "--bridge", "13.0", "--", app, *asked).stdout == gets + "\n"


@pytest.mark.slow
@pytest.mark.parametrize("version, cudnn", [("10.2", "7"), ("11.2", "8")])
def test_a_real_cudnn_9_has_the_old_version_and_statuses(box, real, version, cudnn):
    app = old_network(real, version, cudnn)
    real("13.0"), real("13.0", "9")
    done = box.run("run", "--bridge", "13.0", app, "without a GPU")
    assert "cuDNN 9" in done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["ok"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("version", ["9.2", "10.2", "11.0"])
def test_random_sequences_stay_the_same(box, real, version):
    app = old_program(real, version)
    real(version), real("13.0")
    own = box.run("run", app, "sequences").stdout.splitlines()
    bridged = box.run("run", "--bridge", "13.0", app, "sequences").stdout.splitlines()
    differing = [line.split()[0] for line in own if line not in bridged]
    assert len(own) == 7 and differing == ([] if version == "9.2" else ["121"])  # MRG32k3a
