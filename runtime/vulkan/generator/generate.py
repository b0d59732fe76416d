"""Usage: generate.py DRIVER_FOLDER OUTPUT_FOLDER. Writes the C++ that vk.xml and device/capabilities imply."""

import sys
from pathlib import Path

import capabilities
import commands
from selection import Selection


def write(path: Path, includes: list[str], *parts: str) -> None:
    lines = ["// Generated from vk.xml and device/capabilities."] + ["#pragma once"] * (path.suffix == ".h")
    lines += [f'#include "{include}"' for include in includes]
    text = "\n".join([*lines, "// NOLINTBEGIN", "namespace lanewise::vulkan {", *parts, "}", "// NOLINTEND", ""])
    # An unchanged file keeps its time stamp, so that a new limit does not rebuild the whole driver.
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(driver: Path, output: Path) -> None:
    table = capabilities.read_tables(driver)
    listed = table["extensions"] + table["features"]
    if repeated := {name for name in listed if listed.count(name) > 1}:
        raise ValueError(f"these are listed twice: {', '.join(sorted(repeated))}")
    selection = Selection(table["extensions"], table["refused"])
    headers = [f"runtime/vulkan/{header.relative_to(driver)}" for header in sorted(driver.glob("*/*.h"))]
    output.mkdir(parents=True, exist_ok=True)
    write(output / "api.h", ["runtime/vulkan/entry/arrays.h"], capabilities.extension_enumeration(selection),
          capabilities.structure_tags(selection),
          commands.handle_conversions(selection), commands.declarations(selection, platform=False))
    write(output / "platform_api.h", ["generated/api.h", "runtime/wsi/platforms.h"],
          commands.declarations(selection, platform=True))
    headers += ["generated/platform_api.h", "jit/abi/race_detection.h", "jit/compiler/stack_room.h"]
    write(output / "entry_points.cpp", headers, commands.entry_points(selection))
    write(output / "capabilities.cpp",
          ["runtime/vulkan/device/capabilities.h", "runtime/vulkan/device/property_values.h"],
          capabilities.extensions(selection), capabilities.features(selection, table["features"]),
          capabilities.properties(selection, table["properties"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
