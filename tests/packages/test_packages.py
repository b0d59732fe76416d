"""Each package installs from its file and renders, for a user without root."""

import platform
import re
import shutil
import subprocess
import tarfile

import pytest

from clients import conda
from conftest import GLIBCS, PLATFORM, SOURCE
from test_web import check_webgpu

TARBALL = next((SOURCE / "build").glob(f"lanewise-*-linux-{platform.machine()}.tar.gz"))


def check_prefix(root, prefix):
    """The driver draws, its validator loads, and the capture layer works."""
    output = root.run(f"""
        PATH={prefix}/bin:$PATH examples={prefix}/share/lanewise/examples
        lanewise run --check $examples/check/invalid.amber || true
        lanewise compare --against lanewise -- lanewise run $examples/knot.amber""")
    assert "invalid SPIR-V" in output
    assert re.search(r"lanewise: Lanewise .*steps in 1 frames agree", output, re.DOTALL), output


def test_no_binary_needs_more_than_the_oldest_glibc_and_the_libgcc_of_its_time(tmp_path):
    with tarfile.open(TARBALL) as archive:
        archive.extractall(tmp_path)
    binaries = [*tmp_path.rglob("*.so*"), *tmp_path.glob("*/bin/lanewise")]
    needs = subprocess.check_output(["objdump", "--private-headers", *binaries], text=True)
    glibc = tuple(map(int, PLATFORM["OLDEST_GLIBC"].split(".")))
    for library, newest in (("GLIBC", glibc), ("GCC", (7, 0))):
        assert max(tuple(map(int, pair)) for pair in re.findall(rf" {library}_(\d+)\.(\d+)", needs)) <= newest


def test_the_tarball_renders(root):
    root.run(f"mkdir prefix; tar xf /packages/{TARBALL.name} --strip-components 1 -C prefix")
    check_prefix(root, "/home/prefix")


def test_the_debian_package_renders(root):
    subprocess.run(["dpkg-deb", "--extract", next((root.folder / "packages").glob("*.deb")), root.home], check=True)
    check_prefix(root, "/home/usr")


def test_the_conda_package_renders(root, tmp_path):
    builder = conda("rattler-build", "rattler-build") / "bin/rattler-build"
    subprocess.run([builder, "build", "--recipe", SOURCE / "build/recipe.yaml", "--output-dir", tmp_path / "made",
                    "--package-format", "conda:1"], check=True)
    subprocess.run(["micromamba", "create", "-qy", "-p", root.home / "prefix", *tmp_path.glob("made/*/*.conda")],
                   check=True)
    check_prefix(root, "/home/prefix")


def test_the_wheel_runs_a_screenshot_test_of_pygfx(root):
    assert "1 passed" in root.run("""
        pip install --user --no-index /packages/*.whl
        .local/bin/lanewise --version
        python -m pytest --lanewise -p no:cacheprovider /programs/pygfx_scene.py""")


def test_the_npm_package_gives_a_child_process_webgpu(root):
    (root.home / "deno.mjs").write_text("export const create = () => navigator.gpu, globals = globalThis;")
    (root.home / "test.cjs").write_text("""
        const words = ['run', '-A', '--unstable-webgpu', '/programs/dawn.mjs', '/home/deno.mjs', 'output'];
        const env = require('lanewise').environment();
        require('child_process').execFileSync('deno', words, { env, stdio: 'inherit' });""")
    assert "Lanewise" in root.run("npm install --offline /packages/*.tgz >log; node test.cjs")
    check_webgpu(root.home / "output")


@pytest.mark.parametrize("root", GLIBCS[-1:], indirect=True)  # Dawn itself needs 2.34.
def test_the_npm_package_selects_the_driver_for_dawn(root, dawn):
    root.run("npm install --offline /packages/*.tgz; npx --offline lanewise --version")
    shutil.copytree(dawn, root.home / "node_modules", dirs_exist_ok=True)
    (root.home / "select.cjs").write_text("require('lanewise').select();")
    output = root.run("node --require ./select.cjs /programs/dawn.mjs /home/node_modules/webgpu/index.js output")
    assert "Lanewise" in output
    check_webgpu(root.home / "output")


def test_the_action_checks_the_tarball_and_selects_the_driver(root):
    shutil.copy(SOURCE / "packaging/install-in-job", root.home)
    job = f"""
        export RUNNER_TEMP=/tmp GITHUB_PATH=path GITHUB_ENV=variables GITHUB_OUTPUT=outputs
        export VERSION={TARBALL.name.split("-")[1]} ARCHIVE=/packages/{TARBALL.name}"""
    assert "checksum is" in root.run(job + "\n! SHA256=0 ./install-in-job")
    assert "Lanewise (" in root.run(job + """
        SHA256= ./install-in-job
        env $(cat variables) python /programs/pygfx_scene.py""")
    assert "/tmp/lanewise-kernels" in (root.home / "outputs").read_text()


@pytest.mark.parametrize("root", GLIBCS[:1], indirect=True)
def test_the_bundle_collects_its_results(root):
    root.run("tar xf /packages/lanewise-bundle.tar.gz; lanewise-bundle/collect lanewise")
    with tarfile.open(root.home / "lanewise-results.tar.gz") as archive:
        assert {"lanewise-results/bench.json", "lanewise-results/bench-program.json"} <= set(archive.getnames())
