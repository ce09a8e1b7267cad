"""`warm`, and what `run` says of a first start, with a stand-in for the driver."""

import fcntl
import os
import signal
import struct
import subprocess
import time

import pytest
from support import CUDAENV, driver, library, program, read_until, write


PTX, MACHINE_CODE = 1, 2


def fat_binary(megabytes, sm=50, kind=PTX):
    """PTX of CUDA 10.2 that would unpack to that size. Each size takes its own number of bytes."""
    payload = bytes(8 * megabytes)
    entry = struct.pack(
        "<HHIQI4xHHI8xQ8xQ", kind, 0x101, 64, len(payload), 0, 5, 6, sm, 0x2000, megabytes << 20
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry + payload)) + entry + payload


def holding(*fat_binaries, section=".nv_fatbin"):
    name = section.strip("._")
    numbers = ",".join(map(str, b"".join(fat_binaries)))
    return (
        f'__attribute__((section("{section}"), used)) static const char {name}[] = {{{numbers}}};'
    )


@pytest.fixture
def cache(box):
    box.env["LD_LIBRARY_PATH"] = str(driver(box.folder / "driver", "580.178.04", 13000))
    box.env["CUDA_CACHE_PATH"] = str(box.folder / "cache")
    (box.folder / "cache").mkdir()
    return box.folder / "cache"


@pytest.fixture
def app(box, cache):
    kernels = library(box.work / "libkernels.so", holding(fat_binary(30), fat_binary(2)))
    source = holding(fat_binary(20), fat_binary(1)) + "int main() {}"
    return program(box.work / "app", source, kernels, f"-Wl,-rpath,{box.work}")


def test_run_offers_it_until_the_driver_has_it_all(box, app, cache):
    assert f"cudaenv warm {app}" in box.run("run", app).stderr
    assert "55.6 MB of PTX" in box.run("inspect", app).stdout
    (gpu,) = box.json("warm", app, code=0)["gpus"]
    assert (gpu["units"], gpu["failures"], len(os.listdir(cache))) == (4, [], 4)
    assert box.run("run", app).stderr == ""
    for file in cache.iterdir():
        file.unlink()
    assert "done in" in box.run("run", "--yes", app).stderr and len(os.listdir(cache)) == 4


def test_a_person_at_a_terminal_is_asked(box, app, cache):
    child, terminal = box.at_terminal("run", app)
    read_until(terminal, "on all cores first?")
    terminal.write(b"\n")
    read_until(terminal, "done in")
    assert child.wait() == 0 and len(os.listdir(cache)) == 4


def test_an_interrupted_one_keeps_its_work_and_goes_on(box, app, cache):
    child = subprocess.Popen(
        [CUDAENV, "warm", "-j1", app],
        env={**box.env, "HANGS_BELOW": "200"},
        stderr=subprocess.DEVNULL,
        # Tests that run as a background job inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(os.listdir(cache)) < 2:
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert child.wait() == -signal.SIGINT
    kept = {file: file.stat().st_mtime_ns for file in cache.iterdir()}
    assert "is slow" in box.run("run", app).stderr
    box.run("warm", app)
    assert len(os.listdir(cache)) == 4
    assert kept == {file: file.stat().st_mtime_ns for file in kept}


def test_a_worker_makes_one_context_for_all_its_units(box, app, cache):
    contexts = box.folder / "contexts"
    box.run("warm", "-j1", app, env={"CONTEXTS": contexts})
    assert len(os.listdir(cache)) == 4
    assert contexts.read_text() == "++"  # the second checks that the driver kept them


def test_a_gpu_for_one_process_is_warmed_by_one_worker(box, app, cache):
    contexts = write(box.folder / "contexts", "")
    env = {"CONTEXTS": contexts, "ONE_CONTEXT": 1}
    with open(contexts) as another_process:
        fcntl.flock(another_process, fcntl.LOCK_EX)
        assert "error 46" in box.run("warm", "-j4", app, env=env, code=1).stderr
    box.run("warm", "-j4", app, env=env)
    assert len(os.listdir(cache)) == 4


def test_a_unit_that_crashes_the_driver_costs_only_itself(box, app, cache):
    env = {"ENDS_AT": len(fat_binary(20)) - 16}
    ((failure,),) = [g["failures"] for g in box.json("warm", "-j1", app, env=env, code=1)["gpus"]]
    assert failure.endswith(f"{app}: the driver's process exited with code 3")
    assert len(os.listdir(cache)) == 3


def test_it_works_with_standard_input_closed(box, app, cache):
    box.call("sh", "-c", 'cudaenv warm -j1 "$0" <&-', app)
    assert len(os.listdir(cache)) == 4


def test_a_python_environment_is_its_modules(box, cache):
    prefix = box.work / "env"
    program(prefix / "bin/python", "int main() {}")
    write(prefix / "conda-meta/history", "")
    packages = prefix / "lib/python3.8/site-packages"
    for name in ("fast", "faster"):  # two builds with the same kernels
        library(packages / f"a/{name}.so", holding(fat_binary(12)), soname=f"{name}.so")
    library(packages / "a/libunused.so", holding(fat_binary(3)))
    assert box.json("warm", prefix)["gpus"][0]["units"] == 1


@pytest.mark.parametrize("linked_for, megabytes, units", [(50, 35, 2), (80, 0, 0)])
def test_code_built_with_rdc_is_compiled_for_a_link(box, cache, linked_for, megabytes, units):
    linked = holding(fat_binary(5, linked_for, MACHINE_CODE))
    sources = holding(fat_binary(20), fat_binary(15), section="__nv_relfatbin")
    runtime = library(box.work / "libcudart.so.10.2")
    source = linked + sources + "int main() {}"
    app = program(box.work / "app", source, runtime, f"-Wl,-rpath,{box.work}")
    assert box.json("inspect", app)["ptx_at_start"] == megabytes << 20
    assert ("is slow" in box.run("run", app).stderr) == (units > 0)
    box.run("warm", app)
    assert [name.split("-")[0] for name in os.listdir(cache)] == ["link"] * units
    assert box.run("run", app).stderr == ""


def test_what_cannot_work_is_said(box, app, cache):
    broken = library(box.work / "broken.so", holding(fat_binary(4, sm=61)))
    assert "error 218" in box.run("warm", broken, code=1).stderr
    assert "nothing to compile" in box.run("warm", "/bin/true").stdout
    assert "nowhere" in box.run("warm", "nowhere", code=1).stderr
    box.run("warm", "--jobs", "0", app, code=2)
    off = {"CUDA_CACHE_DISABLE": 1}
    assert "CUDA_CACHE_DISABLE" in box.run("warm", app, env=off, code=1).stderr
    assert "every start is slow" in box.run("run", app, env=off).stderr
    cache.rmdir()
    assert "did not keep" in box.run("warm", app, code=1).stderr


def test_it_needs_a_gpu(box, without_gpu):
    assert "real GPU" in box.run("warm", "/bin/true", code=1).stderr
