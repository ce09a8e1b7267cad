"""Pins of conda environments, with the real conda and micromamba."""

import random
import shutil
import sys

import pytest
from shells import Script
from support import CUDAENV, PREFIX, finding, need, sh, write

PAIRS = [(m, s) for m in ("conda", "micromamba") for s in ("bash", "zsh", "fish")]
PAIRS += [("conda", "tcsh"), ("conda", "dash")]
SWITCHED = ("CUDA_HOME", "CUDA_PATH", "CUDACXX", "LD_LIBRARY_PATH", "CUDAENV_STATE")


def own_path(snapshot):
    """PATH without the folder that conda itself leaves on it."""
    return [entry for entry in snapshot["PATH"].split(":") if not entry.endswith("/condabin")]


class World:
    """Environments A and B are pinned, `plain` is not, and the folder p has a pin of its own."""

    def __init__(self, box, conda_package):
        self.box, self.conda_package = box, conda_package
        box.env["MAMBA_ROOT_PREFIX"] = str(box.home / "micromamba")
        box.env["CONDA_ENVS_PATH"] = str(box.home / "micromamba/envs")
        self.homes = {"A": box.link("11.8.0"), "B": box.link("12.4.1"), "p": box.link("13.0.2")}
        for name in ("A", "B", "plain"):
            write(self.prefix(name) / "conda-meta/history", "")
        write(self.prefix("B") / "bin/nvcc", "#!/bin/sh\n", True)  # its own cuda-nvcc
        box.run("use", "11.8", "--conda", "A", "--no-smoke")
        box.run("use", "12.4", "--conda", self.prefix("B"), "--no-smoke")
        box.pin("p", "13.0")

    def prefix(self, name):
        return self.box.home / "micromamba/envs" / name

    def load(self, manager, shell):
        if manager == "micromamba":
            hook = f"{need('micromamba')} shell hook -s {shell}"
            return f"{hook} | source" if shell == "fish" else f'eval "$({hook})"'
        etc = self.conda_package("conda") / "etc"
        others = {"fish": "fish/conf.d/conda.fish", "tcsh": "profile.d/conda.csh"}
        return f"source {etc / others[shell]}" if shell in others else f". {etc}/profile.d/conda.sh"

    def script(self, manager, shell, hook):
        return Script(self.box, shell, hook).do(self.load(manager, shell))

    def check(self, snapshot, name, where=""):
        on_path = [entry for entry in snapshot["PATH"].split(":") if "/cuda-1" in entry]
        if name in self.homes:
            home = self.homes[name]
            assert (snapshot.nvcc, snapshot.get("CUDA_HOME")) == (
                f"{home}/bin/nvcc",
                str(home),
            ), where
            assert on_path == [f"{home}/bin"], where
        else:
            assert not on_path and "CUDA_HOME" not in snapshot, where


@pytest.fixture
def world(box, conda_package):
    return World(box, conda_package)


@pytest.mark.slow
@pytest.mark.parametrize("hook", [False, True], ids=["script", "hooked"])
@pytest.mark.parametrize("manager, shell", PAIRS)
def test_the_pin_follows_activation(world, manager, shell, hook):
    sh("cp", "-a", world.prefix("A"), world.prefix("clone"))
    steps = [
        ("activate A", "A"),
        ("activate B", "B"),
        ("activate plain", None),
        ("deactivate", "B"),
        ("deactivate", "A"),
        ("activate B --stack", "B"),
        ("deactivate", "A"),
        ("activate A", "A"),
        ("deactivate", None),
        ("activate clone", "A"),
        ("deactivate", None),
    ]
    script = world.script(manager, shell, hook).snap()
    for step, _ in steps:
        script.do(f"{manager} {step}").snap()
    start, *snapshots = script.run()
    for index, ((step, name), snapshot) in enumerate(zip(steps, snapshots)):
        world.check(snapshot, name, f"step {index}: {step}\n{script.done.text}")
    assert own_path(snapshots[-1]) == own_path(start)
    assert not set(SWITCHED) & set(snapshots[-1])


@pytest.mark.slow
@pytest.mark.parametrize("manager", ["conda", "micromamba"])
def test_run_reactivation_and_a_real_clone(world, manager, conda_package):
    box = world.box
    tool = need(manager) if manager == "micromamba" else conda_package("conda") / "bin/conda"
    assert "11.8" in box.call(tool, "run", "-n", "A", "nvcc", "--version").stdout
    reactivate = "__conda_activate" if manager == "conda" else "__mamba_xctivate"
    script = world.script(manager, "bash", False).do(f"{manager} activate A").snap()
    before, after = script.do(f"{reactivate} reactivate").snap().run()
    assert after["PATH"] == before["PATH"]
    if manager == "conda":
        box.call(
            tool,
            "create",
            "-y",
            "--offline",
            "-p",
            world.prefix("copy"),
            "--clone",
            world.prefix("A"),
        )
        assert "11.8" in box.call(tool, "run", "-n", "copy", "nvcc", "--version").stdout


@pytest.mark.slow
def test_200_switches_in_a_script_do_not_grow(world):
    script = world.script("micromamba", "bash", False).do("micromamba activate A").snap()
    for _ in range(100):
        script.do("micromamba activate B").do("micromamba activate A")
    first, last = script.snap().run()
    assert [last[k] for k in ("PATH", *SWITCHED)] == [first[k] for k in ("PATH", *SWITCHED)]


@pytest.mark.slow
@pytest.mark.parametrize("shell, seed", [("bash", 1), ("bash", 2), ("zsh", 3), ("fish", 4)])
def test_random_sequences_agree_with_a_model(world, shell, seed):
    box, rng = world.box, random.Random(seed)
    sh(sys.executable, "-m", "venv", "--without-pip", box.folder / "venv")
    script = world.script("micromamba", shell, True).snap()
    folder, stack, venv, edits, expected = "", [], False, [], []
    for step in range(200):
        # conda and a virtualenv restore PATH over each other's edits, so they take turns.
        action = rng.choice(["cd", "cd", "venv", "nest"] + ([] if venv else ["in", "out", "edit"]))
        if action == "cd":
            folder = rng.choice(["", "p"])
            script.cd(box.work / folder)
        elif action == "venv":
            activate = f"source {box.folder}/venv/bin/activate{'.fish' * (shell == 'fish')}"
            script.do("deactivate" if venv else activate)
            venv = not venv
        elif action == "in" and len(stack) < 4:
            name = rng.choice([n for n in ("A", "B", "plain") if [n] != stack[-1:]])
            script.do(f"micromamba activate {name}")
            # Activating the environment that one came from counts as going back to it.
            stack = stack[:-1] if stack[-2:-1] == [name] else [*stack, name]
        elif action == "out" and stack:
            stack.pop()
            script.do("micromamba deactivate")
        elif action == "edit":
            edits.append(f"/mine/{step}")
            script.set("PATH", f"{edits[-1]}:$PATH")
        if action == "nest":
            inner = f'eval "$({CUDAENV} init bash)"; env -0 > {box.folder}/snapshot-{script.count}'
            script.do(f"bash -c {script.quote(inner)}").count += 1
        else:
            script.snap()
        expected.append((folder or (stack[-1] if stack else None), list(edits)))
    for line in ["deactivate"] * venv + ["micromamba deactivate"] * len(stack):
        script.do(line)
    start, *snapshots, end = script.cd(box.work).snap().run()
    for step, ((name, kept), snapshot) in enumerate(zip(expected, snapshots)):
        world.check(snapshot, name, f"step {step}")
        assert set(kept) <= set(snapshot["PATH"].split(":")), f"step {step}"
    assert own_path(end) == [*reversed(edits), *own_path(start)]
    assert not set(SWITCHED) & set(end)


def test_unset_removes_exactly_our_files(world):
    theirs = write(world.prefix("A") / "etc/conda/activate.d/theirs.sh", ":\n")
    world.box.run("use", "--conda", "A", "--unset")
    assert [p for p in (world.prefix("A") / "etc").rglob("*") if p.is_file()] == [theirs]


@pytest.mark.parametrize("manager, shell", [*PAIRS[3:], ("conda", "bash")])
def test_an_environment_outlives_cudaenv(world, manager, shell):
    box, moved = world.box, world.box.folder / "moved/bin"
    moved.mkdir(parents=True)
    shutil.copy(PREFIX / "bin/cudaenv", moved)
    box.call(moved / "cudaenv", "use", "11.8", "--conda", "A", "--no-smoke")
    shutil.rmtree(moved)
    activate = lambda: world.script(manager, shell, False).do(f"{manager} activate A").snap()
    world.check(activate().run()[0], "A")  # another cudaenv is on PATH
    box.env["PATH"] = "/usr/bin:/bin"
    script = activate().do(f"{manager} deactivate")
    assert script.run()[0]["CONDA_DEFAULT_ENV"] == "A"
    assert script.done.stderr.count("cudaenv: not found") == 1


def test_deactivation_without_activation_changes_nothing(world):
    hook = world.prefix("A") / "etc/conda/deactivate.d/zz-cudaenv.sh"
    before, after = (
        Script(world.box, "bash", False).do("set -eu").snap().do(f". {hook}").snap().run()
    )
    assert after == before


def test_hidden_and_orphaned_pins_are_reported(world):
    box = world.box
    script = world.script("micromamba", "bash", True).do("micromamba activate A").cd("p").do("true")
    script.run()
    assert script.done.stderr.count("hides the conda environment's pin") == 1
    write(world.prefix("B") / "conda-meta/cudatoolkit-11.3.1-h0.json", "{}")
    report = box.json("doctor", "--gpu", "8.0", env={"CONDA_PREFIX": world.prefix("B")})
    assert "11.3.1" in finding(report, "two-cuda-copies")["message"]
    assert str(world.prefix("A")) in box.run("uninstall", "11.8").stderr
