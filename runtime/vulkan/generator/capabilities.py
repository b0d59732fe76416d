"""Spreads the flat lists of capabilities.toml over the many structures that Vulkan reports them in."""

from fnmatch import fnmatchcase
from typing import Any

from registry import Registry, Structure

# Members that VkPhysicalDeviceVulkan11Properties names differently. The table uses its names.
RENAMED = {"supportedStages": "subgroupSupportedStages", "supportedOperations": "subgroupSupportedOperations",
           "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages"}
NESTED = ("VkPhysicalDeviceProperties", "VkPhysicalDeviceLimits", "VkPhysicalDeviceSparseProperties")


def extension_enumeration(registry: Registry) -> str:
    names = ", ".join(extension.name[3:] for extension in registry.extensions)
    return f"enum class Extension {{ {names}, Count }};"


def newer_types(registry: Registry) -> str:
    lines = [f"enum {name} : int32_t {{}};" for name in registry.newer_enums]
    for structure in map(registry.structure, registry.newer_structures):
        members = "".join(f"{member.declaration}; " for member in structure.members)
        lines.append(f"struct {structure.name} {{ VkStructureType sType; void* pNext; {members}}};")
    return "\n".join(lines)


def structure_tags(registry: Registry) -> str:
    return "\n".join(["template <typename T> struct Tag;"] + [
        f"template <> struct Tag<{structure.name}> {{ static constexpr auto value = {structure.tag}; }};"
        for structure in registry.structures.values() if structure.tag])


def extensions(registry: Registry) -> str:
    rows = [f'  {{{{"{e.name}", {e.version}}}, Level::{e.kind.title()}}},' for e in registry.extensions]
    return "\n".join(["std::span<const ExtensionInfo> extensions() {", "static constexpr ExtensionInfo table[] = {",
                      *rows, "};", "return table;", "}"])


def features(registry: Registry, offered: list[str]) -> str:
    core = registry.structure("VkPhysicalDeviceFeatures")
    structures = [Structure(core.name, "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2", [], core.members)]
    structures += registry.extending("VkPhysicalDeviceFeatures2")
    reject_unknown("features", set(offered) - {member.name for s in structures for member in s.members})
    lines = ["std::span<const Feature> featuresIn(VkStructureType type) {", "switch (static_cast<int32_t>(type)) {"]
    for structure in structures:
        rows = ", ".join(f'{{"{m.name}", {literal(m.name in offered)}}}' for m in structure.members)
        lines.append(f"case {structure.tag}: {{ static constexpr Feature table[] = {{{rows}}}; return table; }}")
    return "\n".join(lines + ["default: return {};", "}", "}"])


def properties(registry: Registry, values: dict[str, Any]) -> str:
    unused = set(values)

    def assignments(structure: Structure, path: str) -> list[str]:
        lines = []
        for member in structure.members:
            if member.type in NESTED:
                lines += assignments(registry.structure(member.type), f"{path}.{member.name}")
                continue
            name = RENAMED.get(member.name, member.name)
            key = next((key for key in values if fnmatchcase(name, key)), None)
            if key is None:
                raise ValueError(f"the property {name} of {structure.name} needs a value")
            unused.discard(key)
            value = literal(values[key])
            lines.append(f"  assign({path}.{member.name}, {value});" if "[" in member.declaration else
                         f"  {path}.{member.name} = {value};")
        return lines

    lines = ["void fillProperties(VkBaseOutStructure& structure, const exec::Settings& settings) {",
             "switch (static_cast<int32_t>(structure.sType)) {"]
    for structure in [registry.structure("VkPhysicalDeviceProperties2"),
                      *registry.extending("VkPhysicalDeviceProperties2")]:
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
