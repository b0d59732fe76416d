"""The part of vk.xml that the capability table selects: extensions, commands, handles and structures."""

import re
import xml.etree.ElementTree as xml
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

NEWER_EXTENSIONS = Path(__file__).parents[1] / "newer_extensions.xml"


@dataclass(frozen=True)
class Field:
    """A parameter of a command, or a member of a structure."""

    name: str
    type: str
    declaration: str
    length: str
    may_be_null: bool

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
    needs_platform: bool
    is_refused: bool


@dataclass(frozen=True)
class EntryPoint:
    """A name under which a command is offered, by an extension or, if that is empty, by core Vulkan."""

    name: str
    command: str
    extension: str


@dataclass(frozen=True)
class Extension:
    name: str
    kind: str
    version: str


@dataclass(frozen=True)
class Structure:
    name: str
    tag: str
    extends: list[str]
    members: list[Field]


def read_field(element: xml.Element) -> Field:
    declaration = (element.text or "") + "".join(
        ("" if child.tag == "comment" else child.text or "") + (child.tail or "") for child in element)
    return Field(
        name=element.findtext("name", ""),
        type=element.findtext("type", ""),
        declaration=re.sub(r"\s+", " ", declaration).strip(),
        length=element.get("len", ""),
        may_be_null=element.get("optional", "").startswith("true") or element.get("noautovalidity") == "true")


def name_of(element: xml.Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


def supplement(root: xml.Element, newer: xml.Element) -> list[xml.Element]:
    """Adds to vk.xml what it lacks. Returns the types among that, which the headers lack too."""
    added = []
    for section in newer:
        known = set(map(name_of, root.iterfind(f"{section.tag}/*")))
        missing = [element for element in section if name_of(element) not in known]
        xml.SubElement(root, section.tag).extend(missing)
        added += missing
    # VK_KHR_maintenance6 lets the index buffer be null.
    for command in root.iterfind("commands/command"):
        if name_of(command) == "vkCmdBindIndexBuffer":
            command.findall("param")[1].set("optional", "true")
    return [element for element in added if element.tag == "type"]


class Registry:
    def __init__(self, path: Path, extension_names: list[str], refused: list[str]) -> None:
        root = xml.parse(path).getroot()
        newer_types = supplement(root, xml.parse(NEWER_EXTENSIONS).getroot())
        self.newer_enums = [name_of(element) for element in newer_types if element.get("category") == "enum"]
        self.newer_structures = [name_of(element) for element in newer_types if element.get("category") == "struct"]
        self._types = {name_of(element): element for element in root.iterfind("types/type")}
        self._commands = {name_of(element): element for element in root.iterfind("commands/command")}
        self._refused = refused
        self.extensions: list[Extension] = []
        self.commands: dict[str, Command] = {}
        self.entry_points: list[EntryPoint] = []
        self.structures: dict[str, Structure] = {}
        self.handles: set[str] = set()

        for block in root.iterfind("feature/require"):
            self._require(block, "", needs_platform=False)
        known = {name_of(element): element for element in root.iterfind("extensions/extension")}
        for name in extension_names:
            if name not in known:
                raise ValueError(f"{name} is not in {path}: declare it in {NEWER_EXTENSIONS}")
            element = known[name]
            missing = set(filter(None, element.get("requires", "").split(","))) - set(extension_names)
            if missing:
                raise ValueError(f"{name} requires {', '.join(sorted(missing))}")
            enums = element.iterfind("require/enum")
            version = next(enum.attrib["value"] for enum in enums if name_of(enum).endswith("SPEC_VERSION"))
            self.extensions.append(Extension(name, element.get("type", ""), version))
            for block in element.iterfind("require"):
                if block.get("extension", name) in extension_names:
                    self._require(block, name, needs_platform="platform" in element.attrib)

    def structure(self, name: str) -> Structure:
        element = self._types[name]
        tags = [member.get("values", "") for member in element.iterfind("member[@values]")]
        tags += [f"VkStructureType({element.get('tag')})"] * ("tag" in element.attrib)
        members = [read_field(member) for member in element.iterfind("member")]
        return Structure(name, "".join(tags), element.get("structextends", "").split(","),
                         [member for member in members if member.name not in ("sType", "pNext")])

    def extending(self, base: str) -> list[Structure]:
        return [structure for structure in self.structures.values() if base in structure.extends]

    def _require(self, block: xml.Element, extension: str, needs_platform: bool) -> None:
        for name in map(name_of, block.iterfind("type")):
            name = self._types[name].get("alias", name)
            category = self._types[name].get("category")
            if category == "handle":
                self.handles.add(name)
            elif category == "struct" and not needs_platform:
                self.structures[name] = self.structure(name)
        for name in map(name_of, block.iterfind("command")):
            command = self._commands[name].get("alias", name)
            element = self._commands[command]
            self.entry_points.append(EntryPoint(name, command, extension))
            self.commands[command] = Command(
                command, element.findtext("proto/type", ""), element.get("successcodes", "").split(","),
                [read_field(parameter) for parameter in element.iterfind("param")], needs_platform,
                any(fnmatchcase(command, pattern) for pattern in self._refused))
