"""Lets pip install from a checkout or a git URL, by making the packages."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    subprocess.run(["tools/package"], check=True)
    wheel = max(Path("build").glob("lanewise-*.whl"), key=lambda path: path.stat().st_mtime)
    shutil.copy(wheel, wheel_directory)
    return wheel.name
