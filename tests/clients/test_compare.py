"""`lanewise compare` finds that whole programs agree with lavapipe."""

import json
import subprocess
import sys

import pytest

from clients import PROGRAMS, conda


@pytest.fixture
def compare(under_exec, tmp_path):
    def run(peer, *arguments, **variables):
        """Gives the JSON result of the one program."""
        done = subprocess.run([under_exec.manifest.with_name("lanewise"), "compare", "--against", peer.manifest,
                               "--json", tmp_path / "result", *arguments], env=under_exec.environment(**variables),
                              cwd=tmp_path, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0 and "is not compared: it is" not in done.stdout, done.stdout
        print(done.stdout)
        return json.loads((tmp_path / "result").read_text())["workloads"][0]

    return run


@pytest.mark.quick
def test_vkcube_agrees_frame_by_frame_and_is_then_ended(compare, debian_lavapipe, display):
    result = compare(debian_lavapipe, "--frames", "4", "--", "vkcube", DISPLAY=display)
    assert result["summary"].startswith("4 steps in 4 frames agree")


@pytest.mark.quick
def test_a_recording_serves_for_more_frames_than_it_has_and_for_fewer(lanewise, display, tmp_path):
    def run(*arguments):
        return lanewise.run(lanewise.manifest.with_name("lanewise"), *arguments, "--", "vkcube", DISPLAY=display)

    run("record", "--frames", "3", "--output", tmp_path / "cube.lwrec")
    assert "3 steps in 3 frames agree" in run("compare", "--against", tmp_path / "cube.lwrec")
    assert "2 steps in 2 frames agree" in run("compare", "--against", tmp_path / "cube.lwrec", "--frames", "2")


@pytest.mark.parametrize("name", ["bloom", "deferred", "shadowmapping", "shaderobjects"])
def test_a_sample_agrees(compare, lavapipe, samples, name):
    assert "in 3 frames agree" in compare(lavapipe, "--frames", "3", "--", samples / name, "--benchmark")["summary"]


def test_pygfx_agrees(compare, lavapipe):
    prefix = conda("pygfx", "python=3.12", "pygfx=0.16", "pytest")
    result = compare(lavapipe, "--", prefix / "bin/python", PROGRAMS / "pygfx_scene.py", CONDA_PREFIX=str(prefix))
    assert result["compared"] > 1_000_000


def test_ggml_agrees(compare, lavapipe, tmp_path):
    # Lavapipe 26 gets ggml's products of two matrices wrong, so they are left out.
    program = [sys.executable, "-B", PROGRAMS / "ggml.py", conda("ggml", "llama.cpp=9222"), "token", tmp_path / "out"]
    assert compare(lavapipe, "--", *program)["compared"] > 100_000
