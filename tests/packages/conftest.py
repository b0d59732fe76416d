"""Roots that hold an old glibc from conda-forge, a few tools and the packages, but no C++ runtime and no loader."""

import dataclasses
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from clients import CACHE, PROGRAMS, conda

SOURCE = Path(__file__).parents[2]
FAMILY = platform.machine()
# The family's names and its oldest glibc.
PLATFORM = dict(re.findall(r"set\(LANEWISE_(\w+) (\S+)\)", (SOURCE / "target" / FAMILY / "platform.cmake").read_text()))
# The first two of conda-forge's system roots that the packages run in.
GLIBCS = [version for version in ("2.28", "2.34", "2.39") if version >= PLATFORM["OLDEST_GLIBC"]][:2]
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
        patch.setenv("CONDA_OVERRIDE_GLIBC", GLIBCS[0])
        return conda("root-tools", *TOOLS)


@pytest.fixture(params=GLIBCS)
def root(request, tools, tmp_path):
    folder = tmp_path / "root"
    package = f"sysroot_{PLATFORM['CONDA_PLATFORM']}={request.param}"
    glibc = conda(f"glibc-{request.param}", package) / f"{FAMILY}-conda-linux-gnu/sysroot"
    shutil.copytree(glibc / "lib64", folder / "lib64", symlinks=True, ignore=shutil.ignore_patterns("*.a", "gconv"))
    (folder / "lib").symlink_to("lib64")  # Where some families have their dynamic linker.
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
