"""Usage: generate.py VK_XML DRIVER_FOLDER OUTPUT_FOLDER. Writes the C++ that vk.xml and capabilities.toml imply."""

import sys
import tomllib
from pathlib import Path

import capabilities
import commands
from registry import Registry


def write(path: Path, includes: list[str], *parts: str) -> None:
    lines = ["// Generated from vk.xml and capabilities.toml."] + ["#pragma once"] * (path.suffix == ".h")
    lines += [f'#include "{include}"' for include in includes]
    text = "\n".join([*lines, "// NOLINTBEGIN", "namespace lanewise::vulkan {", *parts, "}", "// NOLINTEND", ""])
    # An unchanged file keeps its time stamp, so that a new limit does not rebuild the whole driver.
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(vk_xml: Path, driver: Path, output: Path) -> None:
    table = tomllib.loads((driver / "capabilities.toml").read_text())
    listed = table["extensions"] + table["features"]
    if repeated := {name for name in listed if listed.count(name) > 1}:
        raise ValueError(f"these are listed twice: {', '.join(sorted(repeated))}")
    registry = Registry(vk_xml, table["extensions"], table["refused"])
    headers = [f"runtime/vulkan/{header.name}" for header in sorted(driver.glob("*.h"))]
    output.mkdir(parents=True, exist_ok=True)
    write(output / "api.h", ["runtime/vulkan/arrays.h"], capabilities.extension_enumeration(registry),
          capabilities.newer_types(registry), capabilities.structure_tags(registry),
          commands.handle_conversions(registry), commands.declarations(registry, platform=False))
    write(output / "platform_api.h", ["generated/api.h", "runtime/wsi/platforms.h"],
          commands.declarations(registry, platform=True))
    write(output / "entry_points.cpp", [*headers, "generated/platform_api.h"], commands.entry_points(registry))
    write(output / "capabilities.cpp", ["runtime/vulkan/capabilities.h", "runtime/vulkan/property_values.h"],
          capabilities.extensions(registry), capabilities.features(registry, table["features"]),
          capabilities.properties(registry, table["properties"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
