"""What `cmake --install` leaves, after it has been moved to another folder."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from PIL import Image

SOURCE = Path(__file__).parents[2]
BUILD = os.environ.get("BUILD_FOLDER", SOURCE / "build")
LAVAPIPE = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"


def run(*command, cwd=None, **variables):
    """Gives all that the command prints. It must succeed."""
    done = subprocess.run(command, cwd=cwd, env={**os.environ, "DISPLAY": "", **variables}, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def driver(prefix):
    return next(prefix.rglob("liblanewise.so"))


@pytest.fixture
def lanewise(prefix):
    return prefix / "bin/lanewise"


def exports(library):
    return run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()


def test_the_driver_exports_only_the_loaders_entry_points(driver):
    assert "vk_icdGetInstanceProcAddr" in exports(driver)
    assert [name for name in exports(driver) if not name.startswith("vk_icd")] == []


def test_the_embedding_library_exports_only_its_api(prefix):
    names = exports(next(prefix.rglob("liblanewise-embed.so")))
    assert "typeinfo for lanewise::Error" in names
    assert [name for name in names if not re.search(r"lanewise::(Error|ComputeShader|Runtime)\b", name)] == []


def test_the_driver_is_small_and_needs_no_llvm_and_no_window_system(driver):
    assert driver.stat().st_size < 50 << 20
    needed = set(re.findall(r"NEEDED +(\S+?)\.so", run("objdump", "--private-headers", driver)))
    linker = "ld-linux-" + platform.machine().replace("_", "-")
    assert {"libc"} <= needed <= {linker, "libc", "libgcc_s", "libm", "libstdc++", "libz", "libzstd"}


def test_nothing_installed_loads_a_library_of_the_build(prefix, lanewise, driver):
    for file in (lanewise, driver, next(prefix.rglob("liblanewise-embed.so"))):
        listing = run("ldd", file)
        assert "not found" not in listing
        for path in re.findall(r"=> (.+) \(0x", listing):
            assert path.startswith((str(prefix), "/lib/", "/usr/lib/")), path


def test_the_installed_driver_has_the_spirv_validator(prefix, lanewise):
    done = subprocess.run([lanewise, "run", "--check", prefix / "share/lanewise/examples/check/invalid.amber"],
                          text=True, capture_output=True)
    assert "invalid SPIR-V" in done.stdout + done.stderr


def test_the_command_renders_an_installed_example_with_the_installed_driver(prefix, lanewise, tmp_path):
    assert str(prefix / "share/vulkan/icd.d/lanewise_icd.json") in run(lanewise, "devices")
    run(lanewise, "run", prefix / "share/lanewise/examples/knot.amber", "--images", ".", cwd=tmp_path)
    with Image.open(tmp_path / "knot.picture.png") as drawn, Image.open(SOURCE / "docs/example.png") as shown:
        # The manual shows it at half its size.
        assert drawn.convert("RGB").reduce(2).tobytes() == shown.convert("RGB").tobytes()


def test_beside_another_driver_both_are_listed_and_nothing_is_written(prefix, tmp_path):
    both = f"{prefix}/share/vulkan/icd.d/lanewise_icd.json:{LAVAPIPE}"
    listing = run("vulkaninfo", "--summary", VK_DRIVER_FILES=both, LANEWISE_CACHE_DIR=str(tmp_path / "cache"))
    assert sorted(re.findall(r"deviceName *= (\w+)", listing)) == ["Lanewise", "llvmpipe"]
    assert not (tmp_path / "cache").exists()


def test_a_mistyped_setting_is_named_once_and_stops_nothing(lanewise):
    listing = run(lanewise, "exec", "--", "vulkaninfo", "--summary", LANEWISE_THREDS="2", LANEWISE_ISA="avx3")
    assert listing.count("LANEWISE_THREDS is ignored") == listing.count("LANEWISE_ISA=avx3 is ignored") == 1
    assert "Lanewise (" in listing
    assert "LANEWISE_THREDS is ignored" in run(lanewise, "run", SOURCE / "examples/squares.amber", LANEWISE_THREDS="2")


def test_each_subcommand_has_examples_that_use_its_own_options(lanewise):
    assert re.fullmatch(r"lanewise \d+\.\d+\.\d+\n", run(lanewise, "--version"))
    names = re.findall(r"^  (\w+)  ", run(lanewise, "--help").split("Subcommands:")[1], re.MULTILINE)
    assert "run" in names
    for name in names:
        options, examples = run(lanewise, name, "--help").split("Examples:")
        lines = re.findall(rf"^  lanewise {name}\b(.*)", examples, re.MULTILINE)
        assert lines, name
        for option in re.findall(r"--[\w-]+", " ".join(line.split(" -- ")[0] for line in lines)):
            assert option in re.findall(r"--[\w-]+", options), name


def test_an_outside_project_finds_the_package_and_runs_the_embedding_example(prefix, tmp_path):
    run("cmake", "-G", "Ninja", "-S", prefix / "share/lanewise/examples/embed", "-B", tmp_path,
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "example_saxpy") == "y = 1, 3, 5 ... 1999999\n"


def test_the_wheel_selects_the_driver_when_pytest_is_asked_to(tmp_path):
    run(SOURCE / "packaging/wrap", BUILD, tmp_path)
    run("/usr/bin/python3", "-m", "wheel", "unpack", next(tmp_path.glob("*.whl")), cwd=tmp_path)
    site = next(path for path in tmp_path.glob("lanewise-*") if path.is_dir())
    (site / "lanewise/prefix/bin/lanewise").chmod(0o755)  # pip does this, and `wheel unpack` does not.
    (tmp_path / "test_device.py").write_text("import os\ndef test_device(): os.system('vulkaninfo --summary')")
    for options, name in (([], "llvmpipe"), (["--lanewise"], "Lanewise")):
        listing = run("/usr/bin/python3", "-m", "pytest", "-s", "test_device.py", *options, cwd=tmp_path,
                      PYTHONPATH=str(site), VK_DRIVER_FILES=LAVAPIPE)
        assert re.findall(r"deviceName *= (\w+)", listing) == [name]


def test_a_project_that_fetches_the_source_would_build_only_the_embedding_library(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(Outside CXX)
        include(FetchContent)
        FetchContent_Declare(Lanewise SOURCE_DIR "{SOURCE}")
        FetchContent_MakeAvailable(Lanewise)
        add_subdirectory("{SOURCE}/examples/embed" saxpy)""")
    run("cmake", "-G", "Ninja", "-S", tmp_path, "-B", tmp_path / "build")
    commands = run("ninja", "-C", tmp_path / "build", "-t", "commands", "all")
    assert "liblanewise-embed.so" in commands and "liblanewise.so" not in commands
    assert "-O2" in next(line for line in commands.splitlines() if line.endswith("runtime/exec/dispatch.cpp"))
