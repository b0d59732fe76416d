"""Direct3D 12, through vkd3d."""

from pathlib import Path

from clients import screenshot, wait_for


def test_vkd3d_gears_shows_three_gears(lanewise, display):
    def shows_gears():
        picture = screenshot(display).astype(int)
        excess = 2 * picture - picture.sum(axis=-1, keepdims=True)
        return ((excess > 40).sum(axis=(0, 1)) > 2_000).all() or None  # One is red, one green and one blue.

    with lanewise.start("vkd3d-gears") as gears:
        assert wait_for(shows_gears)
        assert "liblanewise.so" in Path(f"/proc/{gears.pid}/maps").read_text()  # It never prints the device's name.
