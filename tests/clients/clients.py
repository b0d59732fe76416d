"""Runs a client program on one driver, and compares what it shows."""

import contextlib
import dataclasses
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab

PROGRAMS = Path(__file__).parent / "programs"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lanewise-clients"


@dataclasses.dataclass
class Driver:
    name: str  # How its device's name begins.
    manifest: Path
    variables: dict
    launcher: tuple = ()  # The words before a program's.

    def environment(self, **variables):
        chosen = {"VK_DRIVER_FILES": str(self.manifest), "VK_ICD_FILENAMES": str(self.manifest)}
        return {**os.environ, **chosen, **self.variables, **variables}

    def run(self, *command, timeout=600, **variables):
        """Gives all that the program printed. It must succeed, and name this driver's device."""
        done = subprocess.run([*self.launcher, *command], env=self.environment(**variables), stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace", timeout=timeout)
        assert done.returncode == 0, done.stdout
        assert self.name in done.stdout, done.stdout
        assert "created no Lanewise device" not in done.stdout, done.stdout
        return done.stdout

    def start(self, *command, **variables):
        return running(command, env=self.environment(**variables))


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def conda(name, *packages):
    """The folder of an environment with these packages from conda-forge."""
    prefix = CACHE / name
    if not (prefix / "conda-meta" / "history").exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *packages], check=True)
    return prefix


def wait_for(probe, seconds=30):
    """Gives the first result that is not None."""
    deadline = time.monotonic() + seconds
    while (result := probe()) is None:
        assert time.monotonic() < deadline, f"nothing after {seconds} s"
        time.sleep(0.1)
    return result


def screenshot(display):
    return np.asarray(ImageGrab.grab(xdisplay=display).convert("RGB"))


def share_differing(first, second, steps):
    """The share of the pixels in which some channel differs by more than `steps`."""
    assert first.shape == second.shape
    return (np.abs(first.astype(int) - second).max(axis=-1) > steps).mean()


def count_colours(picture):
    return len(np.unique(picture.reshape(-1, picture.shape[-1]), axis=0))
