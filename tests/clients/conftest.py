"""The drivers and the displays that clients run on."""

import os
import platform
import subprocess
from pathlib import Path

import pytest

from clients import Driver, conda, running

LAVAPIPE = f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
ZINK = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1"}


def pytest_addoption(parser):
    parser.addoption("--icd", type=Path, default=Path(__file__).parents[2] / "build/lanewise_icd.json",
                     help="Lanewise's manifest")
    parser.addoption("--dxvk", type=Path, help="the folder of DXVK's native libraries, libdxvk_d3d11.so among them")
    parser.addoption("--samples", type=Path, help="the folder of the programs of SaschaWillems/Vulkan, built headless")


def given_folder(request, option):
    """For the clients that neither Debian nor conda-forge has."""
    folder = request.config.getoption(option) or pytest.skip(f"--{option} is not given")
    return folder.resolve()


@pytest.fixture
def dxvk(request):
    return given_folder(request, "dxvk")


@pytest.fixture
def samples(request):
    return given_folder(request, "samples")


@pytest.fixture
def variables(tmp_path_factory):
    """Keeps clients from the user's own displays and caches."""
    return {**ZINK, "XDG_RUNTIME_DIR": str(tmp_path_factory.mktemp("run")), "DISPLAY": "",
            "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}


@pytest.fixture
def display(variables):
    """A new X server, with a black background."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-noreset", "-nolisten", "tcp"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        variables["DISPLAY"] = f":{int(server.stdout.readline())}"
        yield variables["DISPLAY"]


@pytest.fixture
def lanewise(request, variables):
    return Driver("Lanewise", request.config.getoption("icd").resolve(), variables)


@pytest.fixture
def under_exec(lanewise):
    """Lanewise as `lanewise exec` gives it to a program, with no variable of Zink's."""
    variables = {name: value for name, value in lanewise.variables.items() if name not in ZINK}
    return Driver("Lanewise", lanewise.manifest, variables, (lanewise.manifest.with_name("lanewise"), "exec", "--"))


@pytest.fixture
def debian_lavapipe(variables):
    return Driver("llvmpipe", Path("/usr", LAVAPIPE), variables)


@pytest.fixture
def lavapipe(request, variables):
    """Mesa 26's. It needs newer libraries than those that Debian's programs would load first."""
    if "display" in request.fixturenames:
        request.getfixturevalue("display")
    prefix = conda("lavapipe", "mesa-lavapipe=26")
    newer = ("libstdc++.so.6", "libxcb.so.1", "libxcb-dri3.so.0", "libxcb-present.so.0")
    preloaded = os.pathsep.join(str(prefix / "lib" / name) for name in newer)
    return Driver("llvmpipe", prefix / LAVAPIPE, {**variables, "LD_PRELOAD": preloaded})
