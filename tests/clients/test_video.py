"""ffmpeg's Vulkan filters, and mpv."""

import re

import numpy as np
import pytest
from PIL import Image

from clients import conda, count_colours, screenshot, share_differing, wait_for

FILTERS = {"scale_vulkan": "scale_vulkan=w=480:h=270", "avgblur_vulkan": "avgblur_vulkan=sizeX=5:sizeY=3",
           "libplacebo": "libplacebo=w=480:h=270:format=rgba"}


def filter_frames(driver, name, output):
    driver.run(conda("ffmpeg", "ffmpeg=9") / "bin/ffmpeg", "-v", "verbose", "-init_hw_device", "vulkan=v:0",
               "-filter_hw_device", "v", "-f", "lavfi", "-i", "testsrc2=size=640x360", "-frames:v", "3",
               "-vf", f"format=rgba,hwupload,{FILTERS[name]},hwdownload,format=rgba", "-f", "rawvideo", output)
    return np.fromfile(output, np.uint8).reshape(-1, 4)


@pytest.mark.parametrize("name", FILTERS)
def test_an_ffmpeg_filter_matches_lavapipe(lanewise, lavapipe, name, tmp_path):
    ours = filter_frames(lanewise, name, tmp_path / "lanewise")
    assert count_colours(ours) > 1_000
    assert share_differing(ours, filter_frames(lavapipe, name, tmp_path / "lavapipe"), 2) == 0


def test_mpv_shows_its_picture(lanewise, display, tmp_path):
    y, x = np.mgrid[:256, :384]
    picture = np.stack([x % 256, y, (x // 32 + y // 32) % 2 * 255], axis=-1).astype(np.uint8)
    Image.fromarray(picture).save(tmp_path / "picture.png")
    device = re.search(r"Lanewise \(\w+\)", lanewise.run("vulkaninfo", "--summary"))[0]
    with lanewise.start("mpv", "--no-config", "--vo=gpu", "--gpu-api=vulkan", "--gpu-context=x11vk", "--gpu-sw=yes",
                        f"--vulkan-device={device}", "--no-osc", "--geometry=+0+0", "--image-display-duration=inf",
                        tmp_path / "picture.png"):
        assert wait_for(lambda: share_differing(screenshot(display)[:256, :384], picture, 2) == 0 or None)
