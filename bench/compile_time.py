#!/usr/bin/env python3
"""Times the compiler on generated shaders of several shapes, at lengths ten times apart."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

PROLOGUE = """#!amber
SHADER compute work GLSL
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];
void main() {
  uint i = gl_GlobalInvocationID.x, local = gl_LocalInvocationIndex;
  float a = data[i], b = data[i + 1], c = data[i + 2];
"""
EPILOGUE = """
  data[i] = a + b + c;
}
END
BUFFER data DATA_TYPE float SIZE 4 FILL 0
PIPELINE compute work
  ATTACH work
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN work 1 1 1
"""

# Each step has about this many arithmetic, memory and branch instructions of SPIR-V, apart from those on variables.
STEP_OPERATIONS = 10
SHAPES: dict[str, Callable[[int], str]] = {
    "arithmetic": lambda n: f"a = a * b + {n}.5; b = max(b - c * {n}.25, a); c = abs(c * a) + b * 0.5 - a;",
    "branches": lambda n: f"if (a > {n}.0) {{ b = sqrt(b * c + a); }} else {{ c = c / (b + {n}.5); }} a += b * c;",
    "memory": lambda n: f"a += data[i * 3 + {n}]; b *= data[uint(c) + {n}]; data[i + {64 * n}] = a; c += b;",
    "loops": lambda n: f"for (float t = a; t < b; t += {n}.5) c = c * t + a; a = b - c; b *= a;",
    "barriers": lambda n: f"tile[local] = a * b + c; barrier(); a += tile[(local + {n}) % 64]; barrier(); b -= a;",
}


def milliseconds_for(lanewise: Path, folder: Path, step: Callable[[int], str], operations: int) -> float:
    """The shorter of two creations of the pipeline, with no cache."""
    script, results = folder / "shader.amber", folder / "results.json"
    script.write_text(PROLOGUE + "\n".join(map(step, range(operations // STEP_OPERATIONS))) + EPILOGUE)
    subprocess.run([lanewise, "bench", script, "--against", "lanewise", "--repetitions", "1", "--warm-up", "0",
                    "--json", results],
                   env={**os.environ, "LANEWISE_TIER": "compiler"}, stdout=subprocess.DEVNULL, check=True)
    runs = json.loads(results.read_text())["workloads"][0]["seconds"].values()
    return 1000 * float(min(run["pipeline"] for run in runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--lanewise", type=Path, default=Path(__file__).parents[1] / "build/lanewise")
    parser.add_argument("--longest", type=int, default=50_000, help="operations in the longest shader")
    options = parser.parse_args()
    lengths = [options.longest // 100, options.longest // 10, options.longest]
    print(f"{'operations':12}" + "".join(f"{length:>10,}" for length in lengths) + "   growth")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.shapes:
            times = [milliseconds_for(options.lanewise, Path(folder), SHAPES[name], length) for length in lengths]
            growth = ", ".join(f"{after / before:.1f}x" for before, after in zip(times, times[1:]))
            print(f"{name:12}" + "".join(f"{time:7.0f} ms" for time in times) + f"   {growth}", flush=True)


if __name__ == "__main__":
    main()
