"""Writes the tables that registry.h declares. Usage: generate.py spirv.core.grammar.json OUTPUT"""

import json
import re
import sys
from pathlib import Path
from typing import Iterable, Iterator

from vk_registry import CORE_VERSIONS, Block, Extension, Registry


def strings(items: Iterable[str]) -> str:
    return "{" + ", ".join(f'"{item}"' for item in items) + "}"


def version(name: str) -> str:
    return name.replace("VK_VERSION", "VK_API_VERSION") if name in CORE_VERSIONS else "kNeverCore"


def portable_extensions(registry: Registry) -> list[Extension]:
    """The extensions that vulkan_core.h declares."""
    return [extension for extension in registry.extensions.values() if not extension.needs_platform]


def enumerants(grammar: Path, kind: str) -> dict[str, int]:
    kinds = json.loads(grammar.read_text())["operand_kinds"]
    return {name: item["value"] for row in kinds if row["kind"] == kind for item in row["enumerants"]
            for name in (item["enumerant"], *item.get("aliases", []))}


def formats(registry: Registry, grammar: Path) -> Iterator[str]:
    numbers = enumerants(grammar, "ImageFormat")
    for item in registry.core_formats:
        if not item.is_ycbcr:
            width, height, _ = item.block_extent
            yield (f'"{item.name.removeprefix("VK_FORMAT_")}", {item.name}, {item.block_bytes}, {width}, {height}, '
                   f'{numbers[item.spirv_name or "Unknown"]}')


def device_extensions(registry: Registry) -> Iterator[str]:
    for item in portable_extensions(registry):
        if item.kind == "device":
            # The command enables those that the device has, so alternatives need not be told apart.
            dependencies = dict.fromkeys(re.findall(r"VK_(?!VERSION)\w+", item.condition))
            yield f'"{item.name}", {version(item.promoted_to)}, {strings(dependencies)}'


def flag_structs(registry: Registry, base: str) -> Iterator[str]:
    """Rows for the structures that extend `base`, the core ones first."""
    def first_owners(owners: Iterable[tuple[str, list[Block]]]) -> dict[str, str]:
        found: dict[str, str] = {}
        for owner, blocks in owners:
            for name in (name for block in blocks for name in block.types if registry.category(name) == "struct"):
                found.setdefault(registry.type_name(name), owner)
        return found

    # Where a vendor's extension and a later common one share a structure, drivers are likelier to have the common one.
    ranked = sorted(portable_extensions(registry), key=lambda item: not item.name.startswith(("VK_KHR_", "VK_EXT_")))
    core, extension = first_owners(registry.core.items()), first_owners((item.name, item.blocks) for item in ranked)

    def flags(struct: str, holder: str, prefix: str = "") -> str:
        names = [member.name for member in registry.structure(struct).members if member.type == "VkBool32"]
        return ", ".join(f'{{"{name}", offsetof({holder}, {prefix}{name})}}' for name in names)

    def row(name: str, members: str, since: str) -> str:
        tag = registry.structure(name).tag
        return f'{tag}, sizeof({name}), {version(since)}, "{extension.get(name, "")}", {{{members}}}'

    first = flags("VkPhysicalDeviceFeatures", base, "features.") if "Features" in base else ""
    yield row(base, first, "VK_VERSION_1_0")
    for name in core | extension:
        if base in registry.structure(name).extends and flags(name, name):
            yield row(name, flags(name, name), core.get(name, ""))


def capabilities(registry: Registry, grammar: Path) -> Iterator[str]:
    numbers = enumerants(grammar, "Capability")
    for name, alternatives in registry.spirv_capabilities.items():
        if name in numbers:
            yield f'"{name}", {numbers.pop(name)}, {strings(alternatives)}'
    for name, number in numbers.items():
        yield f'"{name}", {number}, {{}}'


def table(row_type: str, name: str, rows: Iterable[str]) -> str:
    body = "".join(f"    {{{row}}},\n" for row in rows)
    return (f"std::span<const {row_type}> {name}() {{\n"
            f"  static const {row_type} kRows[] = {{\n{body}  }};\n  return kRows;\n}}\n")


def result_names(registry: Registry) -> str:
    cases = "".join(f'  if (result == {name}) return "{name}";\n' for name in registry.core_enumerants("VkResult"))
    return f'std::string_view resultName(VkResult result) {{\n{cases}  return "an error code of an extension";\n}}\n'


def main() -> None:
    grammar, output = map(Path, sys.argv[1:])
    registry = Registry()
    extensions = (f'"{name}", 0, {strings(alternatives)}' for name, alternatives in registry.spirv_extensions.items())
    output.write_text("\n".join([
        '#include "command/registry/registry.h"\n\nnamespace lanewise::registry {\n',
        table("Format", "formats", formats(registry, grammar)),
        table("Extension", "deviceExtensions", device_extensions(registry)),
        table("FlagStruct", "featureStructs", flag_structs(registry, "VkPhysicalDeviceFeatures2")),
        table("FlagStruct", "propertyStructs", flag_structs(registry, "VkPhysicalDeviceProperties2")),
        table("SpirvNeed", "spirvCapabilities", capabilities(registry, grammar)),
        table("SpirvNeed", "spirvExtensions", extensions),
        result_names(registry),
        "}\n"]))


if __name__ == "__main__":
    main()
