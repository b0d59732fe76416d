#!/usr/bin/env python3
"""Times the cooperative matrix products, and gives each as a share of the machine's peak of fused multiply-adds.

The peak is that of the instruction set and the number of threads that Lanewise uses, so LANEWISE_ISA and
LANEWISE_THREADS apply to both. Each figure is the best of several rounds, in which the two take turns.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
PRODUCTS = ["cooperative_f32", "cooperative_f16", "cooperative_i8"]
OPERATIONS = 2 * 1024**3
# By Lanewise's name for an instruction set: the compiler's, and the bytes of a vector.
LEVELS = {"avx2": ("x86-64-v3", 32), "avx512": ("x86-64-v4", 64)}

# Twelve chains that do not wait for each other fill every pipeline, and fit in sixteen registers.
PEAK = r"""
#include <stdio.h>
#include <time.h>
typedef float Vector __attribute__((vector_size(BYTES)));
enum { kChains = 12, kTrips = 1 << 23 };
volatile float seed = 0.5f;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(void) {
  Vector sums[kChains], factor = (Vector){0} + seed, total = {0};
  for (int i = 0; i < kChains; ++i) sums[i] = factor + seed * i;
  const double start = now();
  for (int trip = 0; trip < kTrips; ++trip) {
#pragma GCC unroll 12
    for (int i = 0; i < kChains; ++i) sums[i] = sums[i] * factor + factor;
  }
  for (int i = 0; i < kChains; ++i) total += sums[i];
  for (int lane = 0; lane < BYTES / 4; ++lane) seed += total[lane];
  printf("%f\n", 2.0 * kTrips * kChains * (BYTES / 4) / (now() - start));
}
"""


def time_products(lanewise: Path, folder: Path) -> tuple[str, dict[str, float]]:
    """The device's name, and the operations a second of each product."""
    report = folder / "times.json"
    scripts = [HERE / "compute" / f"{name}.amber" for name in PRODUCTS]
    subprocess.run([lanewise, "bench", *scripts, "--against", "lanewise", "--json", report], check=True,
                   stdout=subprocess.DEVNULL)
    times = json.loads(report.read_text())
    rates = {Path(row["name"]).stem: OPERATIONS / row["seconds"]["lanewise"]["median"] for row in times["workloads"]}
    return times["drivers"][0]["device"]["name"], rates


def measure_peak(device: str, threads: int, folder: Path) -> float:
    level = next((level for name, level in LEVELS.items() if name in device), None)
    if level is None:
        raise SystemExit(f"{device} has no fused multiply-add")
    program = folder / "peak"
    subprocess.run([os.environ.get("CC", "cc"), "-O2", "-ffp-contract=fast", f"-march={level[0]}",
                    f"-DBYTES={level[1]}", "-x", "c", "-", "-o", program], input=PEAK, text=True, check=True)

    def run_together() -> float:
        runs = [subprocess.Popen([program], stdout=subprocess.PIPE) for _ in range(threads)]
        return sum(float(run.communicate()[0]) for run in runs)

    return max(run_together() for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanewise", type=Path, default=HERE.parent / "build/lanewise")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    threads = int(os.environ.get("LANEWISE_THREADS", "0")) or len(os.sched_getaffinity(0))
    peak = 0.0
    best = dict.fromkeys(PRODUCTS, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(max(options.rounds, 1)):
            device, rates = time_products(options.lanewise, Path(folder))
            best = {name: max(rate, rates[name]) for name, rate in best.items()}
            peak = max(peak, measure_peak(device, threads, Path(folder)))
    print(f"{device}, threads: {threads}\n{'FMA peak':18}{peak / 1e9:7.1f} G operations/s")
    for name, rate in best.items():
        print(f"{name:18}{rate / 1e9:7.1f} G operations/s{rate / peak:6.0%}")


if __name__ == "__main__":
    main()
