"""Writes the tables that registry.h declares. Usage: generate.py vk.xml spirv.core.grammar.json OUTPUT"""

import json
import sys
from pathlib import Path
from typing import Iterable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def strings(items: Iterable[str]) -> str:
    return "{" + ", ".join(f'"{item}"' for item in items) + "}"


def version(name: str) -> str:
    return name.replace("VK_VERSION", "VK_API_VERSION") if name.startswith("VK_VERSION") else "kNeverCore"


def portable_extensions(root: Element) -> list[Element]:
    """The extensions that vulkan_core.h declares."""
    return [item for item in root.iterfind("extensions/extension")
            if item.get("supported") != "disabled" and not item.get("platform")]


def enumerants(grammar: Path, kind: str) -> dict[str, int]:
    kinds = json.loads(grammar.read_text())["operand_kinds"]
    return {item["enumerant"]: item["value"] for row in kinds if row["kind"] == kind for item in row["enumerants"]}


def formats(root: Element, grammar: Path) -> Iterator[str]:
    numbers = enumerants(grammar, "ImageFormat")
    for item in root.iterfind("formats/format"):
        if item.get("chroma") or item.find("plane") is not None:
            continue
        name = item.attrib["name"]
        width, height, _ = item.get("blockExtent", "1,1,1").split(",")
        spirv = sum(numbers[tag.attrib["name"]] for tag in item.iterfind("spirvimageformat"))
        yield f'"{name.removeprefix("VK_FORMAT_")}", {name}, {item.get("blockSize")}, {width}, {height}, {spirv}'


def device_extensions(root: Element) -> Iterator[str]:
    for item in portable_extensions(root):
        if item.get("type") == "device":
            dependencies = filter(None, item.get("requires", "").split(","))
            yield f'"{item.get("name")}", {version(item.get("promotedto", ""))}, {strings(dependencies)}'


def flag_structs(root: Element, base: str) -> Iterator[str]:
    """Rows for the structures that extend `base`, the core ones first."""
    structs = {item.attrib["name"]: item for item in root.iterfind("types/type[@category='struct']")}
    core: dict[str, str] = {}
    extension: dict[str, str] = {}
    # Where a vendor's extension and a later common one share a structure, drivers are likelier to have the common one.
    extensions = sorted(portable_extensions(root), key=lambda item: item.get("author") not in ("KHR", "EXT"))
    for owner in root.findall("feature") + extensions:
        for item in owner.iterfind("require/type"):
            if item.get("name") in structs:
                name = structs[item.attrib["name"]].get("alias", item.attrib["name"])
                (core if owner.tag == "feature" else extension).setdefault(name, owner.attrib["name"])

    def flags(struct: str, holder: str, prefix: str = "") -> str:
        names = [member.findtext("name") for member in structs[struct].iterfind("member")
                 if member.findtext("type") == "VkBool32"]
        return ", ".join(f'{{"{name}", offsetof({holder}, {prefix}{name})}}' for name in names)

    def row(name: str, members: str, since: str) -> str:
        tag = structs[name].findall("member")[0].get("values")
        return f'{tag}, sizeof({name}), {version(since)}, "{extension.get(name, "")}", {{{members}}}'

    first = flags("VkPhysicalDeviceFeatures", base, "features.") if "Features" in base else ""
    yield row(base, first, "VK_VERSION_1_0")
    for name in core | extension:
        if base in structs[name].get("structextends", "").split(",") and flags(name, name):
            yield row(name, flags(name, name), core.get(name, ""))


def alternatives(item: Element) -> str:
    def name(enable: Element) -> str:
        if enable.get("value", "VK_TRUE") != "VK_TRUE":
            return enable.attrib["value"]
        text = enable.get("feature") or enable.get("member") or enable.get("extension") or enable.attrib["version"]
        return text.replace("VK_API_VERSION", "VK_VERSION")

    return strings(dict.fromkeys(name(enable) for enable in item.iterfind("enable")))


def capabilities(root: Element, grammar: Path) -> Iterator[str]:
    numbers = enumerants(grammar, "Capability")
    for item in root.iterfind("spirvcapabilities/spirvcapability"):
        if item.get("name") in numbers:
            yield f'"{item.get("name")}", {numbers.pop(item.attrib["name"])}, {alternatives(item)}'
    for name, number in numbers.items():
        yield f'"{name}", {number}, {{}}'


def table(row_type: str, name: str, rows: Iterable[str]) -> str:
    body = "".join(f"    {{{row}}},\n" for row in rows)
    return (f"std::span<const {row_type}> {name}() {{\n"
            f"  static const {row_type} kRows[] = {{\n{body}  }};\n  return kRows;\n}}\n")


def result_names(root: Element) -> str:
    names = [item.get("name") for item in root.iterfind("enums[@name='VkResult']/enum")]
    cases = "".join(f'  if (result == {name}) return "{name}";\n' for name in names)
    return f'std::string_view resultName(VkResult result) {{\n{cases}  return "an error code of an extension";\n}}\n'


def main() -> None:
    registry, grammar, output = map(Path, sys.argv[1:])
    root = ElementTree.parse(registry).getroot()
    extensions = (f'"{item.get("name")}", 0, {alternatives(item)}'
                  for item in root.iterfind("spirvextensions/spirvextension"))
    output.write_text("\n".join([
        '#include "tools/registry/registry.h"\n\nnamespace lanewise::registry {\n',
        table("Format", "formats", formats(root, grammar)),
        table("Extension", "deviceExtensions", device_extensions(root)),
        table("FlagStruct", "featureStructs", flag_structs(root, "VkPhysicalDeviceFeatures2")),
        table("FlagStruct", "propertyStructs", flag_structs(root, "VkPhysicalDeviceProperties2")),
        table("SpirvNeed", "spirvCapabilities", capabilities(root, grammar)),
        table("SpirvNeed", "spirvExtensions", extensions),
        result_names(root),
        "}\n"]))


if __name__ == "__main__":
    main()
