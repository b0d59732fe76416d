"""Direct3D 12 through vkd3d, and Direct3D 11 through DXVK."""

import sys
from pathlib import Path

import numpy as np

from clients import PROGRAMS, screenshot, wait_for


def test_vkd3d_gears_shows_three_gears(lanewise, display):
    def shows_gears():
        picture = screenshot(display).astype(int)
        excess = 2 * picture - picture.sum(axis=-1, keepdims=True)
        return ((excess > 40).sum(axis=(0, 1)) > 2_000).all() or None  # One is red, one green and one blue.

    with lanewise.start("vkd3d-gears") as gears:
        assert wait_for(shows_gears)
        assert "liblanewise.so" in Path(f"/proc/{gears.pid}/maps").read_text()  # It never prints the device's name.


def test_dxvk_draws_a_textured_triangle_with_depth_and_four_samples(under_exec, display, dxvk, tmp_path):
    under_exec.run(sys.executable, "-B", PROGRAMS / "d3d11.py", dxvk, tmp_path / "picture", DISPLAY=display,
                   DXVK_WSI_DRIVER="SDL2", DXVK_LOG_PATH="none")
    picture = np.frombuffer((tmp_path / "picture").read_bytes(), np.uint8).reshape(64, 64, 4)
    y, x = np.mgrid[:64, :64]
    texels = np.array([[(100, 0, 0, 255), (0, 200, 0, 255)], [(100, 200, 0, 255), (127.5, 255, 255, 255)]])
    shaded, background = texels[y // 32, x // 32], np.array((0, 0, 255, 255))
    expected = np.where((x > y)[..., None], shaded, np.where((x < y)[..., None], background, (shaded + background) / 2))
    assert np.abs(picture - expected).max() <= 1
