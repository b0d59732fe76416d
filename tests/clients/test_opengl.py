"""OpenGL, through Mesa's Zink."""

import bz2
import hashlib
import json
import re
import subprocess

import pytest

from clients import CACHE


@pytest.mark.quick
def test_zink_offers_opengl_4_6_and_es_3_2(lanewise, display):
    report = lanewise.run("glxinfo", "-B")
    assert "OpenGL renderer string: zink (Lanewise" in report
    assert "OpenGL core profile version string: 4.6" in report
    assert "OpenGL ES profile version string: OpenGL ES 3.2" in report


@pytest.mark.quick
def test_zink_works_under_exec_when_a_script_asks_for_it(display, under_exec):
    report = under_exec.run("env", "MESA_LOADER_DRIVER_OVERRIDE=zink", "LIBGL_ALWAYS_SOFTWARE=1", "glxinfo", "-B")
    assert "OpenGL renderer string: zink (Lanewise" in report


@pytest.mark.quick
def test_glmark2_validates(lanewise, display):
    verdicts = re.findall(r"Validation: (\w+)", lanewise.run("glmark2", "--off-screen", "--validate"))
    assert "Failure" not in verdicts
    assert verdicts.count("Success") >= 27  # The other scenes have nothing to compare with.


def run_piglit(driver, parent):
    """The result of every tenth test of the specifications, by name. Results in `parent` are reused if still valid."""
    versions = re.findall(r"OpenGL (?:renderer|version) string: .*", driver.run("glxinfo", "-B"))
    assert f"zink ({driver.name}" in versions[0]  # Mesa's own software OpenGL is called llvmpipe too.
    names = subprocess.check_output(["piglit", "print-cmd", "quick", "--format", "{name}"], text=True).splitlines()
    listing = "".join(name + "\n" for name in sorted(n for n in names if n.startswith("spec@"))[::10])
    folder = parent / f"piglit-{hashlib.sha256(f'{versions}{listing}'.encode()).hexdigest()[:16]}"
    if not (folder / "results.json.bz2").exists():
        folder.with_suffix(".txt").write_text(listing)
        subprocess.run(["piglit", "run", "-c", "-o", "-p", "glx", "-l", "dummy", "--timeout", "60", "--test-list",
                        folder.with_suffix(".txt"), "quick", folder],
                       env=driver.environment(PIGLIT_NO_FAST_SKIP="1"), check=True)
    with bz2.open(folder / "results.json.bz2") as results:
        return json.load(results)["tests"]


def crashes_in_lanewise(driver, test):
    """Runs a test again under gdb, and looks for the driver and its kernels among the frames."""
    command = ["gdb", "-batch", "-ex", "run", "-ex", "frame apply all -q info symbol $pc", "--args"]
    done = subprocess.run([*command, *test["command"].split()], env=driver.environment(PIGLIT_NO_FAST_SKIP="1"),
                          capture_output=True, text=True, errors="replace", timeout=120)
    _, signal, frames = done.stdout.partition("received signal")
    return not signal or "liblanewise" in frames or "lanewise:" in frames


def test_piglit_passes_what_it_passes_on_lavapipe(lanewise, lavapipe, display, tmp_path):
    ours, theirs = run_piglit(lanewise, tmp_path), run_piglit(lavapipe, CACHE)
    expected = [name for name, test in theirs.items() if test["result"] == "pass"]
    missed = [f"{ours[name]['result']}: {name}" for name in expected if ours[name]["result"] != "pass"]
    print(f"{len(ours)} tests; of the {len(expected)} that pass on lavapipe, {len(missed)} do not:", *missed, sep="\n")
    assert len(expected) > len(theirs) / 2
    assert len(missed) <= len(expected) / 100
    for name, test in ours.items():
        assert test["result"] != "timeout" or theirs[name]["result"] in ("timeout", "crash"), name
        assert test["result"] != "crash" or not crashes_in_lanewise(lanewise, test), name
