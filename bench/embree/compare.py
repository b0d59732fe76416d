#!/usr/bin/env python3
"""Prints a table of Lanewise, another driver and Embree 4, on the same triangles and rays. Fails if the hits differ."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parents[1]
WORKLOADS = [f"{kind}_{size}" for kind in ("camera", "diffuse", "build") for size in ("10k", "1m")]
HIT_BYTES = 8
# Embree's fastest test of a triangle is not watertight, and rounding decides the rays that graze a silhouette.
SHARE_THAT_MAY_DIFFER = 1e-4


class Result(NamedTuple):
    seconds: float
    differing: int
    method: str


def compile_tracer(embree: Path, program: Path) -> None:
    if not (embree / "include/embree4/rtcore.h").exists():
        sys.exit(f"{embree} has no include/embree4/rtcore.h; bench/README.md says how to install Embree")
    subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-pthread", f"-I{embree}/include", "-o", program,
                    str(BENCH / "embree/trace.cpp"), f"-L{embree}/lib", f"-Wl,-rpath,{embree}/lib", "-lembree4"],
                   check=True)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0 or "0 passed," in done.stdout:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def time_drivers(options: argparse.Namespace, script: Path, folder: Path) -> tuple[float, float]:
    report = folder / "times.json"
    run(options.lanewise, "bench", script, "--driver", options.driver, "--against", options.against, "--json", report)
    content = json.loads(report.read_text())
    seconds = content["workloads"][0]["seconds"]
    ours, theirs = (seconds[driver["name"]]["median"] for driver in content["drivers"])
    return ours, theirs


def time_embree(options: argparse.Namespace, script: Path, folder: Path) -> tuple[Result, int]:
    """Its best result on the buffers that the workload leaves, and the number of rays."""
    run(options.lanewise, "run", script, "--driver", options.driver, "--buffers", folder)
    files = [next(folder.glob(f"{script.stem}.{name}_*.bin")) for name in ("vertices", "indices", "rays", "hits")]
    results: dict[str, list[Result]] = {"build": [], "trace": []}
    for line in run(folder / "trace", *files).splitlines():
        kind, seconds, differing, method = line.split(maxsplit=3)
        results[kind].append(Result(float(seconds), int(differing), method))
    rays = files[-1].stat().st_size // HIT_BYTES
    for file in files:
        file.unlink()
    best = min(results["build" if script.stem.startswith("build") else "trace"])
    return best._replace(differing=max(result.differing for result in results["trace"])), rays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=f"some of {', '.join(WORKLOADS)}")
    parser.add_argument("--embree", type=Path, required=True, help="the folder that holds Embree's include/ and lib/")
    parser.add_argument("--against", default="lavapipe", help="the other driver's name or manifest")
    parser.add_argument("--driver", default="lanewise")
    parser.add_argument("--lanewise", type=Path, default=BENCH.parent / "build/lanewise")
    options = parser.parse_args()
    agree = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compile_tracer(options.embree.resolve(), folder / "trace")
        print("| Workload | Lanewise | The other driver | Embree | Speed against the driver | Speed against Embree "
              "| Hits that differ | Embree's best |\n| --- |" + " ---: |" * 6 + " --- |")
        for workload in options.workloads:
            script = BENCH / "rays" / f"{workload}.amber"
            ours, theirs = time_drivers(options, script, folder)
            embree, rays = time_embree(options, script, folder)
            builds = workload.startswith("build")
            figures = (f"{seconds * 1e3:.1f} ms" if builds else f"{rays / seconds / 1e6:.1f} Mray/s"
                       for seconds in (ours, theirs, embree.seconds))
            print(f"| `{workload}` | {' | '.join(figures)} | {theirs / ours:.1f}x | {embree.seconds / ours:.2f}x "
                  f"| {embree.differing} | {embree.method} |", flush=True)
            agree &= embree.differing <= rays * SHARE_THAT_MAY_DIFFER
    if not agree:
        sys.exit("Embree finds other hits.")


if __name__ == "__main__":
    main()
