"""Timing. Candidates take turns, so that a busy moment hits them alike."""

import statistics
import subprocess
import time


def medians(rounds, **candidates):
    """The median of what each candidate returns, after one round of warming up."""
    results = {name: [] for name in candidates}
    for _ in range(rounds + 1):
        for name, candidate in candidates.items():
            results[name].append(candidate())
    return {name: statistics.median(values[1:]) for name, values in results.items()}


def timed(box, *command, before=lambda: None, **options):
    def run():
        before()
        start = time.perf_counter()
        box.call(*command, **options)
        return time.perf_counter() - start

    return run


def in_bash(box, setup, step, count=100):
    """The seconds that one step takes in a bash that is already running."""
    text = f'{setup}\nt=$EPOCHREALTIME; for ((i = 0; i < {count}; i++)); do {step}; done; echo "$t $EPOCHREALTIME"'

    def run():
        start, end = box.call("bash", "-c", text).stdout.split()[-2:]
        return (float(end) - float(start)) / count

    return run


def peak_megabytes(box, *command):
    """Of the largest process that the command runs."""
    done = subprocess.run(
        ["/usr/bin/time", "-f%M", *command],
        env=box.env,
        cwd=box.work,
        capture_output=True,
        text=True,
    )
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def show(label, seconds, baseline, of):
    print(f"  {label:<44}{seconds * 1000:>11.2f} ms {seconds / baseline:>8.3f} x {of}", flush=True)
