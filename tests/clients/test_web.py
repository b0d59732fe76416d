"""WebGL through Chromium's ANGLE, and WebGPU through Dawn and wgpu."""

import os
import re
import subprocess
import sys

import numpy as np
from PIL import Image

from clients import CACHE, PROGRAMS, conda, count_colours, share_differing


def render_page(driver, folder):
    options = ["--headless", "--enable-gpu", "--use-gl=angle", "--use-angle=vulkan", "--ignore-gpu-blocklist",
               "--disable-software-rasterizer", "--disable-gpu-sandbox", "--enable-logging=stderr", "--hide-scrollbars",
               "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
               "--disable-quic", "--window-size=640,600", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    log = driver.run("chromium", *options, f"--user-data-dir={folder}", f"--screenshot={folder}.png",
                     (PROGRAMS / "webgl.html").as_uri())
    assert re.search(rf'"WebGL 2\.0[^"]* on [^"]*{driver.name}[^"]*, error 0"', log), log
    return np.asarray(Image.open(f"{folder}.png").convert("RGB"))


def test_chromium_draws_webgl_2_as_on_lavapipe(lanewise, lavapipe, tmp_path):
    ours = render_page(lanewise, tmp_path / "lanewise")
    assert count_colours(ours) > 5_000
    assert share_differing(ours, render_page(lavapipe, tmp_path / "lavapipe"), 8) < 0.005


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


def test_wgpu_computes_and_draws(lanewise, tmp_path):
    prefix = conda("wgpu", "wgpu-native=27", "webgpu-headers")
    lanewise.run(sys.executable, "-B", PROGRAMS / "wgpu.py", prefix, tmp_path / "output",
                 LANEWISE_CONFORMANCE="1.3.0.0")
    check_webgpu(tmp_path / "output")
