"""Lanewise, a Vulkan driver that runs on the CPU."""

from __future__ import annotations

import ctypes
import os
import subprocess
import sys
from pathlib import Path

PREFIX = Path(__file__).parent / "prefix"
COMMAND = PREFIX / "bin/lanewise"


def environment() -> dict[str, str]:
    """This process's variables, with those that give a child process Lanewise as its only Vulkan driver."""
    lines = os.fsdecode(subprocess.check_output([COMMAND, "environment"])).splitlines()
    return {**os.environ, **dict(line.split("=", 1) for line in lines)}


def select() -> None:
    """Makes Lanewise the only Vulkan driver of this process and its children. Call it before any use of Vulkan."""
    os.environ.update(environment())
    # It is too late for LD_LIBRARY_PATH here, but a library that is loaded is found by its name.
    for loader in PREFIX.glob("lib*/lanewise/loader/libvulkan.so.1"):
        ctypes.CDLL(str(loader))


def main() -> None:
    os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])
