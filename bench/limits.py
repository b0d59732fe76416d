#!/usr/bin/env python3
"""Times the refusal of a shader past each of the front end's limits, in a process that may map at most 1 GiB."""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MEMORY_CAP = 1 << 30
PROLOGUE = """OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool
%uint = OpTypeInt 32 0 %one = OpConstant %uint 1 %float = OpTypeFloat 32 %vec4 = OpTypeVector %float 4
"""


def module(declarations: str = "", body: str = "", functions: str = "") -> str:
    return f"{PROLOGUE} {declarations} {function('main', body)} {functions}"


def function(name: str, body: str) -> str:
    return f"%{name} = OpFunction %void None %action %{name}_start = OpLabel {body} OpReturn OpFunctionEnd\n"


def private(type_name: str) -> str:
    return f"%pointer = OpTypePointer Private %{type_name} %variable = OpVariable %pointer Private"


def array(length: int) -> str:
    return f"%length = OpConstant %uint {length} %array = OpTypeArray %uint %length {private('array')}"


def doubling(levels: int, declarations: str, leaf: str) -> str:
    """The leaf's code, 2^levels times over once the calls are inlined."""
    calls = (function(f"f{n + 1}", f"%a{n} = OpFunctionCall %void %f{n} %b{n} = OpFunctionCall %void %f{n}")
             for n in range(levels))
    return module(declarations, f"%call = OpFunctionCall %void %f{levels}", function("f0", leaf) + "".join(calls))


def nested_branches(depth: int) -> str:
    opening = (f"OpSelectionMerge %m{n} None OpBranchConditional %x %t{n} %m{n} %t{n} = OpLabel " for n in range(depth))
    closing = (f"OpBranch %m{n} %m{n} = OpLabel " for n in reversed(range(depth)))
    return module(private("bool"), "%x = OpLoad %bool %variable " + "".join(opening) + "".join(closing))


def nested_types(depth: int) -> str:
    structs = "".join(f"%s{n + 1} = OpTypeStruct %s{n} " for n in range(depth))
    return module(f"%s0 = OpTypeStruct %uint {structs} {private(f's{depth}')}", f"%x = OpLoad %s{depth} %variable")


SHADERS: dict[str, Callable[[], str]] = {
    "words": lambda: module(body="OpNop " * (1 << 22)),
    "inlining": lambda: doubling(60, "", ""),
    "arithmetic": lambda: doubling(17, private("vec4"), "%x = OpLoad %vec4 %variable %y = OpFMod %vec4 %x %x "
                                   "OpStore %variable %y"),
    "copies": lambda: doubling(12, array(100_000), "OpCopyMemory %variable %variable"),
    "branches": lambda: nested_branches(200_000),
    "types": lambda: nested_types(200_000),
    "value": lambda: module(array(1 << 20), "%x = OpLoad %array %variable"),
    "variable": lambda: module(array(1 << 31), "%x = OpLoad %array %variable"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanewise", type=Path, default=Path(__file__).parents[1] / "build/lanewise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shader.spv"
        for name, text in SHADERS.items():
            subprocess.run(["spirv-as", "--target-env", "spv1.3", "-o", path, "-"], input=text(), text=True, check=True)
            start = time.perf_counter()
            run = subprocess.run([options.lanewise, "inspect", path], capture_output=True, text=True,
                                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)))
            answer = run.stderr.strip().rpartition(": ")[2] or f"exit status {run.returncode}"
            print(f"{name:12}{time.perf_counter() - start:6.2f} s  {answer}", flush=True)


if __name__ == "__main__":
    main()
