"""WebGL through Chromium's ANGLE, and WebGPU through Chromium, Dawn and wgpu."""

import os
import re
import subprocess
import sys

import numpy as np
from PIL import Image

from clients import CACHE, PROGRAMS, conda, count_colours, share_differing

CHROMIUM = ["chromium", "--headless", "--disable-gpu-sandbox", "--enable-logging=stderr", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
            *(["--no-sandbox"] if os.geteuid() == 0 else [])]


def render_page(driver, folder):
    options = ["--enable-gpu", "--use-gl=angle", "--use-angle=vulkan", "--ignore-gpu-blocklist",
               "--disable-software-rasterizer", "--hide-scrollbars", "--window-size=640,600"]
    log = driver.run(*CHROMIUM, *options, f"--user-data-dir={folder}", f"--screenshot={folder}.png",
                     (PROGRAMS / "webgl.html").as_uri())
    assert re.search(rf'"WebGL 2\.0[^"]* on [^"]*{driver.name}[^"]*, error 0"', log), log
    return np.asarray(Image.open(f"{folder}.png").convert("RGB"))


def test_chromium_draws_webgl_2_as_on_lavapipe(lanewise, lavapipe, tmp_path):
    ours = render_page(lanewise, tmp_path / "lanewise")
    assert count_colours(ours) > 5_000
    assert share_differing(ours, render_page(lavapipe, tmp_path / "lavapipe"), 8) < 0.005


def test_chromium_runs_webgpu_on_lanewise(under_exec, tmp_path):
    log = under_exec.run(*CHROMIUM, "--enable-webgpu-developer-features", f"--user-data-dir={tmp_path}",
                         (PROGRAMS / "webgpu.html").as_uri(), timeout=60)
    assert re.search(r'"Lanewise \(\w+\) gives 0,1,4,9 and 255,0,0,255"', log), log


def check_webgpu(output):
    """What programs/webgpu.wgsl computes and draws."""
    data = output.read_bytes()
    sums = np.frombuffer(data[:1024], np.uint32)
    assert (sums == np.arange(256).reshape(4, 64).cumsum(axis=1).ravel()).all()

    picture = np.frombuffer(data[1024:], np.uint8).reshape(64, 64, 4)
    y, x = np.mgrid[:64, :64]
    shaded = np.stack([4 * x, sums[y] % 256, 0 * x, 0 * x + 255], axis=-1)
    assert (picture[x < y] == shaded[x < y]).all()
    assert (picture[x > y] == (0, 0, 255, 255)).all()
    assert np.isin(picture[x == y][:, 2], (127, 128)).all()  # Two of the four samples are covered.


def test_dawn_offers_a_core_adapter_that_computes_and_draws(lanewise, tmp_path):
    tools = conda("node", "nodejs=24")
    path = f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if not (CACHE / "dawn/node_modules/webgpu").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", CACHE / "dawn", "webgpu@0.6.2"],
                       env={**os.environ, "PATH": path}, check=True)
    log = lanewise.run(tools / "bin/node", PROGRAMS / "dawn.mjs", CACHE / "dawn/node_modules/webgpu/index.js",
                       tmp_path / "output")
    assert "core-features-and-limits" in log
    check_webgpu(tmp_path / "output")


def test_wgpu_computes_and_draws(under_exec, tmp_path):
    prefix = conda("wgpu", "wgpu-native=27", "webgpu-headers")
    under_exec.run(sys.executable, "-B", PROGRAMS / "wgpu_native.py", prefix, tmp_path / "output")
    check_webgpu(tmp_path / "output")


def test_wgpu_py_takes_lanewise(under_exec):
    program = "import wgpu; print(wgpu.gpu.request_adapter_sync().request_device_sync().adapter.summary)"
    assert "via Vulkan" in under_exec.run(conda("wgpu-py", "wgpu-py") / "bin/python", "-c", program)
