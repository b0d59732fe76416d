"""OpenGL, through Mesa's Zink."""

import bz2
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
def test_glmark2_validates(lanewise, display):
    verdicts = re.findall(r"Validation: (\w+)", lanewise.run("glmark2", "--off-screen", "--validate"))
    assert "Failure" not in verdicts
    assert verdicts.count("Success") >= 27  # The other scenes have nothing to compare with.


def run_piglit(driver, folder):
    """The result of every tenth test of the specifications, by name."""
    if not (folder / "results.json.bz2").exists():
        driver.run("glxinfo", "-B")
        names = subprocess.check_output(["piglit", "print-cmd", "quick", "--format", "{name}"], text=True).splitlines()
        listing = folder.with_suffix(".txt")
        listing.write_text("".join(name + "\n" for name in sorted(n for n in names if n.startswith("spec@"))[::10]))
        subprocess.run(["piglit", "run", "-c", "-o", "-p", "glx", "-l", "dummy", "--timeout", "60", "--test-list",
                        listing, "quick", folder], env=driver.environment(PIGLIT_NO_FAST_SKIP="1"), check=True)
    with bz2.open(folder / "results.json.bz2") as results:
        return {name: test["result"] for name, test in json.load(results)["tests"].items()}


def test_piglit_passes_what_it_passes_on_lavapipe(lanewise, lavapipe, display, tmp_path):
    ours = run_piglit(lanewise, tmp_path / "piglit")
    theirs = run_piglit(lavapipe, CACHE / "piglit-lavapipe")
    expected = [name for name, result in theirs.items() if result == "pass"]
    missed = [f"{ours[name]}: {name}" for name in expected if ours[name] != "pass"]
    print(f"{len(ours)} tests; of the {len(expected)} that pass on lavapipe, {len(missed)} do not:", *missed, sep="\n")
    assert len(expected) > len(theirs) / 2
    assert len(missed) <= len(expected) / 100
    # A test that crashes on both drivers does so in Zink, or in itself.
    assert [name for name, result in ours.items() if result == "crash" and theirs[name] != "crash"] == []
