"""Writes the tables of docs/vulkan.md, from the capabilities and from what vulkaninfo says about the driver."""

import argparse
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from capabilities import read_tables
from typing import Iterable

from selection import Selection

GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->\n)", re.DOTALL)
# The rest are alignments, granularities, and counts of descriptors that are far beyond any need.
LIMITS = re.compile(r"max(?!PerStage|DescriptorSet)|.*PrecisionBits$")


def names(items: Iterable[str]) -> str:
    return textwrap.fill(", ".join(f"`{item}`" for item in items), 120)


def reported_limits(manifest: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    environment["VK_DRIVER_FILES"] = str(manifest)
    report = subprocess.run(["vulkaninfo"], env=environment, capture_output=True, text=True)
    if report.returncode != 0:
        sys.exit(f"vulkaninfo failed:\n{report.stderr}")
    section = report.stdout.split("VkPhysicalDeviceLimits:")[1].split("\n\n")[0]
    rows = re.findall(r"^\t(\w+)(?: += (.+)|: count = \d+((?:\n\t\t.+)+))", section, re.MULTILINE)
    return {name: value or " × ".join(values.split()) for name, value, values in rows if LIMITS.match(name)}


def tables(manifest: Path) -> str:
    table = read_tables(Path(__file__).parents[1])
    selection = Selection(table["extensions"], table["refused"])
    structures = [selection.structure("VkPhysicalDeviceFeatures"), *selection.extending("VkPhysicalDeviceFeatures2")]
    features = {member.name for structure in structures for member in structure.members}
    sections = {f"{kind.title()} extensions": names(sorted(e.name for e in selection.extensions if e.kind == kind))
                for kind in ("instance", "device")}
    sections["Features"] = names(sorted(table["features"]))
    sections["Features that are not offered"] = names(sorted(features - set(table["features"])))
    sections["Limits"] = "\n".join(["| Limit | Value |", "| --- | ---: |"] + [
        f"| `{name}` | {value} |" for name, value in reported_limits(manifest).items()])
    return "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items()) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("page", type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date, and leave it alone")
    arguments = parser.parse_args()
    page = arguments.page.read_text(encoding="utf-8")
    before, after = GENERATED.split(page)
    current = before + tables(arguments.manifest) + after
    if not arguments.check:
        arguments.page.write_text(current, encoding="utf-8")
    elif current != page:
        sys.exit(f"{arguments.page} is out of date: run `ninja -C build vulkan_manual`")


if __name__ == "__main__":
    main()
