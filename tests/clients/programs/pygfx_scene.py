"""Draws a lit, textured knot that casts a shadow, with pygfx. Under pytest it is a screenshot test."""

import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas


def draw():
    """Gives the device's name and the picture."""
    canvas = RenderCanvas(size=(320, 240), pixel_ratio=1)
    renderer = gfx.WgpuRenderer(canvas)
    stripes = np.tile(np.array([[[255, 40, 40]], [[255, 200, 40]]], np.uint8), (4, 1, 1))
    knot = gfx.Mesh(gfx.torus_knot_geometry(1, 0.3, 128, 16), gfx.MeshPhongMaterial(map=gfx.Texture(stripes, dim=2)))
    wall = gfx.Mesh(gfx.plane_geometry(6, 6), gfx.MeshStandardMaterial(color="#40c040"))
    wall.local.z = -1
    light = gfx.DirectionalLight(intensity=3)
    light.local.position = (2, 3, 6)
    light.shadow.camera.width = light.shadow.camera.height = 8
    light.cast_shadow = knot.cast_shadow = wall.receive_shadow = True
    scene = gfx.Scene().add(gfx.Background.from_color("#0000ff"), gfx.AmbientLight(), light, knot, wall)
    camera = gfx.PerspectiveCamera(60, 4 / 3)
    camera.local.z = 6
    canvas.request_draw(lambda: renderer.render(scene, camera))
    return renderer.device.adapter.info["device"], np.asarray(canvas.draw())[..., :3].astype(int)


def test_the_knot_is_drawn_by_lanewise():
    device, picture = draw()
    assert device.startswith("Lanewise")
    brightest = np.bincount(picture.argmax(axis=-1).ravel())
    assert (brightest > 5_000).all()  # The knot, the wall and the background.
    assert tuple(picture[0, 0]) == (0, 0, 255)


if __name__ == "__main__":
    print(draw()[0])
