"""Spreads the flat lists of device/capabilities over the many structures that Vulkan reports them in."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from selection import Selection
from vk_registry import Structure

# Members that VkPhysicalDeviceVulkan11Properties names differently. The table uses its names.
RENAMED = {"supportedStages": "subgroupSupportedStages", "supportedOperations": "subgroupSupportedOperations",
           "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages"}
NESTED = ("VkPhysicalDeviceProperties", "VkPhysicalDeviceLimits", "VkPhysicalDeviceSparseProperties")


def read_tables(driver: Path) -> dict[str, Any]:
    """Joins the files of all subjects. The general one comes last, so that its wildcards hide no other's property."""
    table: dict[str, Any] = {"extensions": [], "features": [], "refused": [], "properties": {}}
    for path in sorted(driver.glob("device/capabilities/*.toml"), key=lambda path: (path.stem == "general", path)):
        for key, value in tomllib.loads(path.read_text()).items():
            table[key] = table[key] | value if key == "properties" else table[key] + value
    return table


def extension_enumeration(selection: Selection) -> str:
    names = ", ".join(extension.name[3:] for extension in selection.extensions)
    return f"enum class Extension {{ {names}, Count }};"


def structure_tags(selection: Selection) -> str:
    return "\n".join(["template <typename T> struct Tag;"] + [
        f"template <> struct Tag<{structure.name}> {{ static constexpr auto value = {structure.tag}; }};"
        for structure in selection.structures.values() if structure.tag])


def extensions(selection: Selection) -> str:
    rows = [f'  {{{{"{e.name}", {e.revision}}}, Level::{e.kind.title()}}},' for e in selection.extensions]
    return "\n".join(["std::span<const ExtensionInfo> extensions() {", "static constexpr ExtensionInfo table[] = {",
                      *rows, "};", "return table;", "}"])


def features(selection: Selection, offered: list[str]) -> str:
    core = selection.structure("VkPhysicalDeviceFeatures")
    structures = [Structure(core.name, "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2", [], core.members)]
    structures += selection.extending("VkPhysicalDeviceFeatures2")
    reject_unknown("features", set(offered) - {member.name for s in structures for member in s.members})
    lines = ["std::span<const Feature> featuresIn(VkStructureType type) {", "switch (type) {"]
    for structure in structures:
        rows = ", ".join(f'{{"{m.name}", {literal(m.name in offered)}}}' for m in structure.members)
        lines.append(f"case {structure.tag}: {{ static constexpr Feature table[] = {{{rows}}}; return table; }}")
    return "\n".join(lines + ["default: return {};", "}", "}"])


def properties(selection: Selection, values: dict[str, Any]) -> str:
    unused = set(values)

    def assignments(structure: Structure, path: str) -> list[str]:
        lines = []
        counts = {member.length for member in structure.members if member.stars}
        for member in structure.members:
            if member.name in counts:
                continue
            if member.type in NESTED:
                lines += assignments(selection.structure(member.type), f"{path}.{member.name}")
                continue
            name = RENAMED.get(member.name, member.name)
            qualified = f"{structure.name}.{name}"
            key = next((key for key in values if fnmatchcase(qualified if "." in key else name, key)), None)
            if key is None:
                raise ValueError(f"the property {name} of {structure.name} needs a value")
            unused.discard(key)
            value = literal(values[key])
            field = f"{path}.{member.name}"
            lines.append(f"  enumerate({path}.{member.length}, {field}, {value});" if member.stars else
                         f"  assign({field}, {value});" if "[" in member.declaration else f"  {field} = {value};")
        return lines

    lines = ["void fillProperties(VkBaseOutStructure& structure, const exec::Settings& settings) {",
             "switch (structure.sType) {"]
    for structure in [selection.structure("VkPhysicalDeviceProperties2"),
                      *selection.extending("VkPhysicalDeviceProperties2")]:
        lines += [f"case {structure.tag}: {{", f"  auto& out = reinterpret_cast<{structure.name}&>(structure);",
                  *assignments(structure, "out"), "  break;", "}"]
    reject_unknown("properties", unused)
    return "\n".join(lines + ["default: break;", "}", "}"])


def literal(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(literal, value)) + "}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def reject_unknown(kind: str, names: set[str]) -> None:
    if names:
        raise ValueError(f"no core version or listed extension has these {kind}: {', '.join(sorted(names))}")
