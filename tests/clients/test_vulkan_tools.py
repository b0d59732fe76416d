"""vulkaninfo and vkcube."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from clients import count_colours, running, screenshot, share_differing, wait_for


@pytest.mark.quick
def test_vulkaninfo_describes_the_device_and_its_surfaces(lanewise, display):
    report = lanewise.run("vulkaninfo")
    assert "PHYSICAL_DEVICE_TYPE_CPU" in report
    assert "PRESENT_MODE_FIFO_KHR" in report


@pytest.mark.quick
def test_vkcube_looks_as_it_does_on_lavapipe(lanewise, debian_lavapipe, display):
    def frame():
        picture = screenshot(display)[:500, :500]
        return picture if picture[-1, -1].any() else None

    lanewise.run("vkcube", "--c", "5")
    with lanewise.start("vkcube"):
        ours = [wait_for(frame) for _ in range(20)]
    assert count_colours(ours[-1]) > 100
    wait_for(lambda: frame() is None or None)

    # The cube turns by a fixed step each frame, so lavapipe soon shows one of the same positions.
    def matches():
        theirs = wait_for(frame)
        nearest = min(ours, key=lambda picture: share_differing(picture[::8, ::8], theirs[::8, ::8], 8))
        return share_differing(nearest, theirs, 8) < 0.002 or None

    with debian_lavapipe.start("vkcube"):
        assert wait_for(matches)


def test_vkcube_shows_on_wayland(lanewise, variables, tmp_path):
    lanewise.variables["WAYLAND_DISPLAY"] = "clients"
    weston = ["weston", "--backend=headless-backend.so", "--use-pixman", "--socket=clients", "--debug", "--no-config"]

    def shows_cube():
        subprocess.run(["weston-screenshooter"], env=lanewise.environment(), cwd=tmp_path, check=True)
        shot = next(tmp_path.glob("*.png"))
        picture = np.asarray(Image.open(shot).convert("RGBA").convert("RGBa"))[..., :3].astype(int)
        shot.unlink()
        background = (picture == 51).all(axis=-1).sum()
        logo = (picture[..., 2] - picture[..., 0] > 30).sum()
        return True if background > 100_000 and logo > 5_000 else None

    with running(weston, env=lanewise.environment()):
        wait_for(lambda: next(Path(variables["XDG_RUNTIME_DIR"]).glob("clients"), None))
        lanewise.run("vkcube-wayland", "--c", "5")
        with lanewise.start("vkcube-wayland"):
            assert wait_for(shows_cube)
