"""The part of the registry that the capability table selects: extensions, commands, handles and structures."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from vk_registry import CORE_VERSIONS, Block, Command, Extension, Registry, Structure, holds


@dataclass(frozen=True)
class EntryPoint:
    """A name under which a command is offered, and the extension or the core version that offers it."""

    name: str
    command: str
    origin: str


class Selection:
    def __init__(self, extension_names: list[str], refused: list[str]) -> None:
        self._registry = Registry()
        self._refused = refused
        self._offered = {*CORE_VERSIONS, *extension_names}
        self.extensions: list[Extension] = []
        self.commands: dict[str, Command] = {}
        self.platform_commands: set[str] = set()
        self.entry_points: list[EntryPoint] = []
        self.structures: dict[str, Structure] = {}
        self.handles: set[str] = set()

        for version, blocks in self._registry.core.items():
            self._require(blocks, version, needs_platform=False)
        for name in extension_names:
            extension = self._registry.extensions.get(name)
            if extension is None:
                raise ValueError(f"{name} is not in the registry that cmake/khronos.cmake pins")
            if not holds(extension.condition, self._offered):
                raise ValueError(f"{name} requires {extension.condition}")
            self.extensions.append(extension)
            self._require(extension.blocks, name, extension.needs_platform)

    def structure(self, name: str) -> Structure:
        return self._registry.structure(name)

    def extending(self, base: str) -> list[Structure]:
        return [structure for structure in self.structures.values() if base in structure.extends]

    def is_refused(self, command: Command) -> bool:
        return any(fnmatchcase(command.name, pattern) for pattern in self._refused)

    def _require(self, blocks: list[Block], origin: str, needs_platform: bool) -> None:
        for block in blocks:
            applies = holds(block.condition, self._offered)
            for name in map(self._registry.type_name, block.types if applies else []):
                category = self._registry.category(name)
                if category == "handle":
                    self.handles.add(name)
                elif category == "struct" and not needs_platform:
                    self.structures[name] = self.structure(name)
            for name in block.commands:
                command = self._registry.command(name)
                # Programs load all of an extension's commands, so a refused one is there whatever its condition.
                if not applies and not self.is_refused(command):
                    continue
                self.entry_points.append(EntryPoint(name, command.name, origin))
                self.commands[command.name] = command
                if needs_platform:
                    self.platform_commands.add(command.name)
