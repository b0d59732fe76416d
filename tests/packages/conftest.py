"""Roots that hold an old glibc from conda-forge, a few tools and the packages, but no C++ runtime and no loader."""

import dataclasses
import shutil
import subprocess
from pathlib import Path

import pytest

from clients import CACHE, PROGRAMS, conda

SOURCE = Path(__file__).parents[2]
NOBODY = 65534
TOOLS = ("bash", "coreutils", "findutils", "grep", "gzip", "sed", "tar", "nodejs=24", "python=3.12", "pip", "pytest",
         "pygfx=0.16", "deno=2.8")


@dataclasses.dataclass
class Root:
    folder: Path
    tools: Path

    @property
    def home(self):
        return self.folder / "home"

    def run(self, script):
        """Runs a script in /home as a user without rights, and gives all that it printed. It must succeed."""
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.home], check=True)
        enter = f"""
            mount --bind -o ro "$1" "$0/$1" && mount --bind /proc "$0/proc" && mount --rbind /dev "$0/dev" &&
            exec chroot --userspec {NOBODY}:{NOBODY} "$0" "$1/bin/env" -i -C /home HOME=/home PATH="$1/bin:/bin" \
                CONDA_PREFIX="$1" bash -euc "$2" """
        done = subprocess.run(["unshare", "--mount", "sh", "-c", enter, self.folder, self.tools, script], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, done.stdout
        return done.stdout


@pytest.fixture(scope="session")
def tools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONDA_OVERRIDE_GLIBC", "2.28")
        return conda("root-tools", *TOOLS)


@pytest.fixture(params=["2.28", "2.34"])
def root(request, tools, tmp_path):
    folder = tmp_path / "root"
    glibc = conda(f"glibc-{request.param}", f"sysroot_linux-64={request.param}") / "x86_64-conda-linux-gnu/sysroot"
    shutil.copytree(glibc / "lib64", folder / "lib64", symlinks=True, ignore=shutil.ignore_patterns("*.a", "gconv"))
    shutil.copy(tools / "lib/libgcc_s.so.1", folder / "lib64")
    for name in ("proc", "dev", "tmp", "usr", "bin", "home", tools.relative_to("/")):
        (folder / name).mkdir(parents=True)
    (folder / "tmp").chmod(0o1777)
    (folder / "usr/bin").symlink_to("../bin")
    for name, tool in (("sh", "bash"), ("bash", "bash"), ("env", "env")):
        (folder / "bin" / name).symlink_to(tools / "bin" / tool)
    shutil.copytree(PROGRAMS, folder / "programs")
    (folder / "packages").mkdir()
    for file in (SOURCE / "build").glob("lanewise*"):
        if file.suffix in (".deb", ".gz", ".whl", ".tgz"):
            shutil.copy(file, folder / "packages")
    root = Root(folder, tools)
    assert f"glibc {request.param}" in root.run("python -c 'import os; print(os.confstr(\"CS_GNU_LIBC_VERSION\"))'")
    yield root
    shutil.rmtree(root.home)
    shutil.rmtree(folder / "packages")


@pytest.fixture(scope="session")
def dawn():
    if not (CACHE / "dawn/node_modules/webgpu").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", CACHE / "dawn", "webgpu@0.6.2"], check=True)
    return CACHE / "dawn/node_modules"
