"""What only a real GPU can show. Run with `-s` to see cudaenv's own words."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from builds import FURTHER, KERNEL, MEASURED, build_all, old_compiler, old_network, old_program
from conftest import STORE, old_stack
from support import SOURCE, finding, ids, write

pytestmark = pytest.mark.gpu

MATRIX = """import sys, torch
a = torch.full((64, 64), 2.0, device="cuda")
print((a @ a)[0, 0].item(), flush=True)
sys.stdin.read()
"""
EXTENSION = """import torch
from torch.utils.cpp_extension import CUDA_HOME, load_inline
cuda = '''#include <cuda_runtime.h>
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
extern "C" void run(float* x) { twice<<<1, 4>>>(x); }'''
path = load_inline("twice", [], [cuda], is_python_module=False, no_implicit_headers=True)
import ctypes
x = torch.ones(4, device="cuda")
ctypes.CDLL(path).run(ctypes.c_void_p(x.data_ptr()))
print(CUDA_HOME, x.sum().item())
"""


@pytest.fixture(autouse=True)
def driver_folders(box):
    """Some machines reach their driver only through the library path."""
    folders = [
        f
        for f in os.environ.get("LD_LIBRARY_PATH", "").split(":")
        if Path(f, "libcuda.so.1").exists()
    ]
    if folders:
        box.env["LD_LIBRARY_PATH"] = ":".join(folders)
    box.env["CUDAENV_HOOK"] = "sh"


@pytest.fixture
def hopper(box):
    machine = box.json("machine")
    if machine["gpus"][0]["capability"] != "9.0" or not machine["driver"].startswith("580."):
        pytest.skip("expects a Hopper GPU with a 580 driver")


@pytest.fixture
def pytorch(box):
    found = subprocess.run(
        ["python3", "-c", "import sys, torch; print(sys.prefix, torch.version.cuda)"],
        capture_output=True,
        text=True,
    )
    if found.returncode or "None" in found.stdout:
        pytest.skip("python3 has no CUDA build of PyTorch")
    prefix, cuda = found.stdout.split()
    box.env.update(
        VIRTUAL_ENV=prefix, PATH=f"{prefix}/bin:{box.env['PATH']}", CUDAENV_DISCOVER="/usr/local"
    )
    return prefix, cuda


def shown(box, *arguments, **options):
    print(f"\n$ cudaenv {' '.join(map(str, arguments))}\n{box.run(*arguments, **options).stdout}")
    return box.json(*arguments, **options)


@pytest.mark.parametrize(
    "version, compiler", [("13.0", "nvcc"), ("12.4", "nvcc"), ("9.2", "nvrtc")]
)
def test_use_and_doctor_verify(box, real, hopper, version, compiler):
    home = real(version)
    for report in (box.json("use", version), shown(box, "doctor")):
        smoke = report["smoke"]
        assert (report["verdict"], smoke["compiler"], smoke["runtime"]) == (
            "verified",
            compiler,
            version,
        )
        assert any(
            l["path"].startswith(f"{home.resolve()}/") and "libcudart" in l["path"]
            for l in smoke["loaded"]
        )
    assert ids(report) == (["toolkit-predates-gpu", "library-untested"] if version == "9.2" else [])


def test_deep_finds_the_call_that_fails_under_9_2(box, real, hopper):
    real("9.2"), box.pin("", "9.2")
    report = box.json("doctor", "--deep", code=1)
    print(report["findings"])
    assert "cublasSsyrk" in finding(report, "library-failed")["message"]
    assert "toolkit-predates-gpu" in ids(report, "error")


def test_a_toolkit_newer_than_the_driver(box, real, hopper):
    real("13.2")
    report = shown(box, "use", "13.2")
    assert (report["verdict"], ids(report)) == ("verified", ["ptx-newer-than-driver"])


def test_the_stub_driver_and_a_hidden_gpu(box, real):
    stubs = box.folder / "stubs"
    stubs.mkdir()
    shutil.copy(real("12.4") / "lib64/stubs/libcuda.so", stubs / "libcuda.so.1")
    box.pin("", "12.4")
    path = ":".join(filter(None, [str(stubs), box.env.get("LD_LIBRARY_PATH")]))
    assert ids(shown(box, "doctor", env={"LD_LIBRARY_PATH": path}, code=1)) == ["stub-driver"]
    for value in ("", "99"):
        report = shown(box, "doctor", env={"CUDA_VISIBLE_DEVICES": value})
        assert (report["verdict"], ids(report)) == ("unverified", ["gpu-hidden"])


def test_a_wrong_number_fails(box, real):
    """The toolkit's nvcc is wrapped in a script that spoils the kernel first."""
    home, spoilt = real("12.4"), box.folder / "spoilt"
    write(
        spoilt / "bin/nvcc",
        f"#!/bin/sh\nsed -i 's/3 \\* i/4 * i/' kernel.cu\nexec {home}/bin/nvcc \"$@\"\n",
        True,
    )
    for name in ("include", "lib64", "version.json"):
        (spoilt / name).symlink_to(home / name)
    box.run("link", spoilt)
    assert "wrong number" in finding(shown(box, "use", "12.4", code=1), "smoke-failed")["message"]


def test_predictions_agree_with_what_happens(box, real):
    cases = [case[:2] for case in MEASURED] + [(v, units) for v in FURTHER for units in FURTHER[v]]
    disagreements = []
    for version in FURTHER:
        real(version)
    for (version, units), app in zip(cases, build_all(real, cases)):
        path = ":".join(filter(None, [str(app.parent), box.env.get("LD_LIBRARY_PATH")]))
        env = {"LD_LIBRARY_PATH": path, "CUDA_CACHE_DISABLE": 1}
        report = box.json("inspect", app, env=env)
        outcomes = box.run("run", app, env=env).stdout.split()
        outcomes = [o for o, unit in zip(outcomes, units.split(" + ")) if "host" not in unit]
        errors = set(outcomes) - {"cudaSuccess"}
        verdicts = (
            ["native", "jit"]
            if not errors
            else ["partial" if "cudaSuccess" in outcomes else "fails"]
        )
        if report["verdict"] not in verdicts or errors != {report["error"]} - {None}:
            disagreements.append((version, units, report["verdict"], report["error"], outcomes))
    print(f"{len(cases) - len(disagreements)} of {len(cases)} predictions agree: {disagreements}")
    assert disagreements == []


@pytest.mark.parametrize("version", ["12.4", "13.2"])
def test_pytorch_keeps_its_own_libraries(box, real, pytorch, version):
    real(version), box.pin("", version)
    command = ["cudaenv", "exec", "--", "python3", "-c", MATRIX]
    with subprocess.Popen(
        command, env=box.env, cwd=box.work, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline() == b"256.0\n"
        loaded = {l["path"] for l in shown(box, "doctor", "--pid", child.pid)["process"]}
        maps = Path(f"/proc/{child.pid}/maps").read_text().split()
    assert {
        m for m in maps if Path(m).name.startswith(("libcublas", "libcudart", "libcudnn"))
    } <= loaded
    own = {path for path in loaded if not Path(path).name.startswith(("libcuda.so", "libnvidia-"))}
    assert own and all(path.startswith(os.path.realpath(pytorch[0])) for path in own)


def test_a_pytorch_extension_builds_with_the_chosen_toolkit(box, pytorch):
    box.run("use", "--for", "python")
    assert (box.work / ".cuda-version").read_text().strip() == pytorch[1]
    report = shown(box, "doctor")
    assert report["verdict"] == "verified" and ids(report) == ids(report, "note")
    output = box.run("exec", "--", "python3", write(box.work / "build.py", EXTENSION)).stdout
    assert output.split()[-2:] == [box.run("prefix").stdout.strip(), "8.0"]


FILL = """import sys, torch
held, size = [], 1 << 36
while size >= 1 << 20:
    try:
        held.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
    except RuntimeError:
        size //= 2
print("full", flush=True)
sys.stdin.read()
"""


def test_a_full_gpu_is_busy_and_not_broken(box, pytorch):
    streams = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen(["python3", "-c", FILL], **streams) as child:
        assert child.stdout.readline() == b"full\n"
        for command in (["use", "--for", "python"], ["doctor"]):
            report = shown(box, *command, code=0)
            assert (report["verdict"], ids(report)) == ("unverified", ["gpu-busy"])


def test_each_way_of_naming_visible_gpus(box, pytorch):
    uuid = subprocess.check_output(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True
    ).split()
    if len(uuid) > 1:
        pytest.skip("expects one GPU")
    for value in (uuid[0], uuid[0][:12], " 0", "0,1"):
        report = box.json("doctor", env={"CUDA_VISIBLE_DEVICES": value})
        assert (report["verdict"], ids(report)) == ("verified", []), value
    for value in ("", "1,0", "-1", "all", '"0"', "0,0"):
        report = shown(box, "doctor", env={"CUDA_VISIBLE_DEVICES": value})
        assert (report["verdict"], ids(report)) == ("unverified", ["gpu-hidden"]), value


def test_the_frameworks_here_get_no_finding(box, pytorch):
    assert ids(shown(box, "doctor")) == []
    for module in Path(pytorch[0]).glob("lib/*/site-packages/torchvision/_C*.so"):
        assert ids(shown(box, "inspect", module)) == []


@pytest.fixture
def system_toolkit(box):
    box.env["CUDAENV_DISCOVER"] = "/usr/local"
    if not any(version.startswith("13.0") for version in box.listed()):
        pytest.skip("expects CUDA 13.0 in /usr/local")


@pytest.mark.parametrize("version", ["9.2", "10.2", "11.0"])
def test_old_programs_get_the_cpus_numbers_through_the_bridge(
    box, real, hopper, system_toolkit, version
):
    real(version)
    assert all_ok(box.run("run", "--bridge", "auto", old_program(real, version)))


def all_ok(done):
    print(done.text)
    return {line.split()[0] for line in done.stdout.splitlines() if line[:1] != "#"} == {"ok"}


@pytest.fixture
def newer_cudnn(real, system_toolkit):
    if not list(Path("/usr/local").glob("cuda*/lib64/libcudnn.so.9")):
        real("13.0", "9")


@pytest.mark.parametrize("version, cudnn", [("10.2", "7"), ("11.2", "8")])
def test_old_cudnn_calls_get_the_cpus_numbers(box, real, hopper, newer_cudnn, version, cudnn):
    assert all_ok(box.run("run", "--bridge", "auto", old_network(real, version, cudnn)))


@pytest.mark.parametrize(
    "version, asked", [("10.2", "compute_90"), ("11.2", "sm_86"), ("11.2", "sm_120")]
)
def test_an_old_nvrtc_makes_a_kernel_that_runs(box, real, hopper, system_toolkit, version, asked):
    app = old_compiler(real, version, runs=True)
    box.run("run", app, f"-arch={asked}", code=1)
    assert box.run("run", "--bridge", "auto", app, f"-arch={asked}").stdout.endswith("\n42\n")


@pytest.mark.parametrize(
    "stack, script",
    [
        ("pytorch-1.6", "train"),
        ("pytorch-1.11", "train"),
        ("openmm-7.5", "forces"),
        ("cupy-10.6", "arrays"),
        ("faiss-1.7.4", "neighbours"),
    ],
)
def test_old_python_stacks_get_the_cpus_numbers(box, hopper, newer_cudnn, stack, script):
    python = old_stack(stack) / "bin/python"
    box.env["CUDA_CACHE_PATH"] = str(STORE.parent / "compiled" / stack)
    print(box.json("warm", "--bridge", python, code=0))
    script = SOURCE / f"tests/system/programs/old_stacks/{script}.py"
    done = box.run("run", "--bridge", "auto", python, script, code=None)
    assert all_ok(done) and done.returncode == 0 and "is slow" not in done.stderr


@pytest.mark.parametrize("rdc", ["false", "true"])
def test_a_warmed_program_needs_no_compiling(box, hopper, system_toolkit, rdc):
    write(box.work / "x.cu", KERNEL + "int main() { return NAME(); }")
    box.run("exec", "13.0", "--", "nvcc", "-arch=sm_80", f"-rdc={rdc}", "x.cu")
    without_compiler = {"CUDA_DISABLE_PTX_JIT": 1}
    box.call("./a.out", env=without_compiler, code=223)
    box.run("warm", "./a.out")
    box.call("./a.out", env=without_compiler, code=0)


def test_doctor_calls_through_the_bridge(box, real, hopper, system_toolkit):
    real("9.2")
    box.run("use", "9.2", "--bridge", "auto")
    report = shown(box, "doctor")
    assert report["verdict"] == "verified" and ids(report) == ids(report, "note")
    calls = [(call["ran"], call["failure"]) for call in report["smoke"]["libraries"]]
    assert len(calls) >= 3 and set(calls) == {(True, None)}


def test_the_compatibility_driver_compiles_newer_ptx(box, real, hopper):
    real("13.2")
    if not list(STORE.glob("compat/13.2")):
        box.with_conda()
    box.env["CUDAENV_SOURCE"] = "conda"
    write(box.work / "x.cu", KERNEL + "int main() { return NAME(); }")
    box.run("exec", "13.2", "--", "nvcc", "x.cu")
    box.run("exec", "13.2", "--", "./a.out", code=222)
    print(box.run("exec", "13.2", "--compat", "--yes", "--", "./a.out").stderr)
    box.run("run", "--compat", "./a.out")
    report = shown(box, "use", "13.2", "--compat")
    assert (report["verdict"], ids(report)) == ("verified", [])
    assert box.json("inspect", "a.out", env=box.json("env"))["verdict"] == "jit"


def test_build_gives_an_old_pytorch_extension_code_for_this_gpu(box, pytorch):
    write(
        box.work / "add.cu",
        "#include <torch/extension.h>\n__global__ void k(float* x) { x[threadIdx.x] += 1; }\n"
        "void add(torch::Tensor x) { k<<<1, x.numel()>>>(x.data_ptr<float>()); }\n"
        'PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("add", &add); }\n',
    )
    write(
        box.work / "setup.py",
        "from setuptools import setup\n"
        "from torch.utils.cpp_extension import BuildExtension, CUDAExtension\n"
        "flags = {'cxx': [], 'nvcc': ['-gencode', 'arch=compute_35,code=sm_35']}\n"
        "setup(name='old', ext_modules=[CUDAExtension('old', ['add.cu'], extra_compile_args=flags)],\n"
        "      cmdclass={'build_ext': BuildExtension})\n",
    )
    said = box.run("build", "--", "python3", "setup.py", "build_ext", "--inplace").stderr
    assert "with native code" in said
    use = "import torch, old; x = torch.zeros(4).cuda(); old.add(x); print(x.sum().item())"
    assert box.run("exec", "--", "python3", "-c", use).stdout == "4.0\n"
