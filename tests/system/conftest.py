"""Real toolkits and tools. They come from conda-forge once, and are kept between runs."""

import fcntl
import functools
import subprocess
from contextlib import contextmanager

import pytest
from support import CACHE, CUDAENV, Box, need, sh

STORE = CACHE / "store"
EXTRAS = {"12.4": "cublas,cuobjdump", "13.0": "cublas", "13.2": "cublas,cuobjdump"}


@contextmanager
def alone(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(pattern, *arguments):
    with alone("store"):
        if not list(STORE.glob(pattern)):
            box = Box(CACHE / "installer").with_conda()
            box.run("install", "--source", "conda", *arguments, env={"CUDAENV_ROOT": STORE})
    return sorted(STORE.glob(pattern))[-1]


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path)


@pytest.fixture
def real(box):
    """real("12.4") gives a real toolkit's folder, and shares it with the sandbox."""

    def toolkit(version, cudnn=None):
        box.env["CUDAENV_SHARED_ROOTS"] = str(STORE)
        extras = ["--with", EXTRAS[version]] if version in EXTRAS else []
        home = cached(f"toolkits/{version}*", version, "--profile", "minimal", *extras)
        if cudnn:
            return cached(f"cudnn/{cudnn}*", version, "--cudnn", cudnn)
        return home

    return toolkit


@pytest.fixture(scope="session")
def conda_package():
    """conda_package("conda") gives the prefix of an environment that holds it."""

    def prefix_with(spec):
        prefix = CACHE / "tools" / spec.replace("=", "-")
        with alone("tools"):
            if not (prefix / "conda-meta/history").exists():
                sh(need("micromamba"), "create", "-qy", "-p", prefix, "-c", "conda-forge", spec)
        return prefix

    return prefix_with


@functools.cache
def has_gpu():
    return b'"capability"' in subprocess.run([CUDAENV, "machine"], capture_output=True).stdout


@pytest.fixture
def without_gpu():
    if has_gpu():
        pytest.skip("needs a machine without a GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("there is no NVIDIA GPU here")
