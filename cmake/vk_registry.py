"""The one reader of vk.xml, for all of the build's generators. The registry's own reg.py loads it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Container, Iterable
from xml.etree.ElementTree import Element

import reg  # type: ignore[import]
import vk_newer

# The versions of Vulkan that the driver implements and the command uses.
CORE_VERSIONS = ("VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2", "VK_VERSION_1_3", "VK_VERSION_1_4")


@dataclass(frozen=True)
class Field:
    """A parameter of a command, or a member of a structure."""

    name: str
    type: str
    declaration: str
    length: str
    may_be_null: bool
    length_in_c: str = ""  # Where the registry gives the length as a formula.
    stride: str = ""

    @property
    def stars(self) -> int:
        return self.declaration.count("*")

    @property
    def is_const(self) -> bool:
        return self.declaration.startswith("const ")


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    successes: list[str]
    parameters: list[Field]
    tasks: list[str]  # What a vkCmd* does: "action", "state" and so on.


@dataclass(frozen=True)
class Structure:
    name: str
    tag: str
    extends: list[str]
    members: list[Field]  # Without sType and pNext.


@dataclass(frozen=True)
class Block:
    """Names that a core version or an extension adds, if the condition holds."""

    condition: str
    types: list[str]
    commands: list[str]
    enumerants: list[str]


@dataclass(frozen=True)
class Extension:
    name: str
    kind: str
    revision: str
    condition: str
    promoted_to: str
    needs_platform: bool
    blocks: list[Block]


@dataclass(frozen=True)
class Format:
    name: str
    block_bytes: int
    block_extent: list[int]
    is_ycbcr: bool
    spirv_name: str


def holds(condition: str, names: Container[str]) -> bool:
    """Evaluates a `depends` attribute, such as "(A,B)+C": a comma is or, a plus is and, from left to right."""
    tokens = iter(re.findall(r"[\w:]+|\S", condition))

    def group() -> bool:
        value, operator = True, "+"
        for token in tokens:
            if token == ")":
                break
            if token in ("+", ","):
                operator = token
                continue
            operand = group() if token == "(" else token in names
            value = value and operand if operator == "+" else value or operand
        return value

    return group()


def _names(elements: Iterable[Element]) -> list[str]:
    return [element.attrib["name"] for element in elements]


def _field(element: Element) -> Field:
    declaration = (element.text or "") + "".join(
        ("" if child.tag == "comment" else child.text or "") + (child.tail or "") for child in element)
    return Field(element.findtext("name", ""), element.findtext("type", ""), " ".join(declaration.split()),
                 element.get("len", ""),
                 element.get("optional", "").startswith("true") or element.get("noautovalidity") == "true",
                 element.get("altlen", ""), element.get("stride", ""))


def _blocks(owner: Element) -> list[Block]:
    return [Block(block.get("depends", ""), *(_names(block.iterfind(tag)) for tag in ("type", "command", "enum")))
            for block in owner.iterfind("require")]


def _extension(element: Element) -> Extension:
    revision = next(enum.attrib["value"] for enum in element.iterfind("require/enum")
                    if enum.attrib["name"].endswith("_SPEC_VERSION"))
    return Extension(element.attrib["name"], element.attrib["type"], revision, element.get("depends", ""),
                     element.get("promotedto", ""), "platform" in element.attrib, _blocks(element))


def _format(element: Element) -> Format:
    return Format(element.attrib["name"], int(element.attrib["blockSize"]),
                  [int(extent) for extent in element.get("blockExtent", "1,1,1").split(",")],
                  "chroma" in element.attrib or element.find("plane") is not None,
                  "".join(_names(element.iterfind("spirvimageformat"))))


def _alternatives(element: Element) -> list[str]:
    """The versions, extensions, features and properties of which any one allows a SPIR-V capability or extension."""
    def name(enable: Element) -> str:
        if enable.get("value", "VK_TRUE") != "VK_TRUE":
            return enable.attrib["value"]
        return enable.get("feature") or enable.get("member") or enable.get("extension") or enable.attrib["version"]

    return list(dict.fromkeys(map(name, element.iterfind("enable"))))


class Registry:
    """Vulkan without Vulkan SC. A type or command may be asked for by an alias, and comes under its own name."""

    def __init__(self) -> None:
        self._loaded = loaded = reg.Registry(genOpts=reg.GeneratorOptions(apiname="vulkan"))
        vk_newer.load_into(loaded)
        self.core = {version: _blocks(loaded.apidict[version].elem) for version in CORE_VERSIONS}
        self.extensions = {name: _extension(info.elem) for name, info in loaded.extdict.items()
                           if "vulkan" in info.elem.get("supported").split(",")}
        formats = self.core_enumerants("VkFormat")
        self.core_formats = [_format(loaded.formatsdict[name].elem) for name in formats if name in loaded.formatsdict]
        self.spirv_capabilities = {name: _alternatives(info.elem) for name, info in loaded.spirvcapdict.items()}
        self.spirv_extensions = {name: _alternatives(info.elem) for name, info in loaded.spirvextdict.items()}

    def core_enumerants(self, enumeration: str) -> list[str]:
        added = {name for blocks in self.core.values() for block in blocks for name in block.enumerants}
        return [enum.get("name") for enum in self._loaded.groupdict[enumeration].elem.iterfind("enum")
                if "extends" not in enum.attrib or enum.get("name") in added]

    def category(self, name: str) -> str:
        return self._type(name).get("category", "")

    def type_name(self, name: str) -> str:
        return self._type(name).get("name", self._type(name).findtext("name", ""))

    def object_type(self, handle: str) -> str:
        return self._type(handle).attrib["objtypeenum"]

    def portable_blocks(self) -> list[Block]:
        """All that vulkan_core.h declares, the core versions first."""
        return [block for blocks in self.core.values() for block in blocks] + [
            block for item in self.extensions.values() if not item.needs_platform for block in item.blocks]

    @cache
    def structure(self, name: str) -> Structure:
        element = self._type(name)
        members = map(_field, element.iterfind("member"))
        return Structure(self.type_name(name), "".join(m.attrib["values"] for m in element.iterfind("member[@values]")),
                         element.get("structextends", "").split(","),
                         [member for member in members if member.name not in ("sType", "pNext")])

    def command(self, name: str) -> Command:
        element = self._loaded.cmddict[name].elem
        if alias := element.get("alias"):
            return self.command(alias)
        return Command(name, element.findtext("proto/type"), element.get("successcodes", "").split(","),
                       [_field(parameter) for parameter in element.iterfind("param")],
                       element.get("tasks", "").split(","))

    def _type(self, name: str) -> Element:
        element: Element = self._loaded.typedict[name].elem
        return self._type(element.attrib["alias"]) if "alias" in element.attrib else element
