"""Writes what copy.h and functions.h need to know of each command and structure. Usage: generate.py FOLDER"""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Iterator

from vk_registry import Command, Field, Registry

# The structures that are copied on their own. Commands and pNext chains reach all the others.
ROOTS = """VkBufferCreateInfo VkBufferViewCreateInfo VkImageCreateInfo VkImageViewCreateInfo VkSamplerCreateInfo
    VkSamplerYcbcrConversionCreateInfo VkShaderModuleCreateInfo VkShaderCreateInfoEXT VkDescriptorSetLayoutCreateInfo
    VkDescriptorSetAllocateInfo VkDescriptorUpdateTemplateCreateInfo VkPipelineLayoutCreateInfo VkRenderPassCreateInfo
    VkRenderPassCreateInfo2 VkFramebufferCreateInfo VkGraphicsPipelineCreateInfo VkComputePipelineCreateInfo""".split()

# Pointers that Vulkan ignores, and that may therefore lead anywhere, unless the condition holds.
CONDITIONS = {
    "VkWriteDescriptorSet.pImageInfo": "hasImageInfo(s.descriptorType)",
    "VkWriteDescriptorSet.pBufferInfo": "hasBufferInfo(s.descriptorType)",
    "VkWriteDescriptorSet.pTexelBufferView": "hasTexelBufferView(s.descriptorType)",
    "VkDescriptorSetLayoutBinding.pImmutableSamplers": "hasSampler(s.descriptorType)",
    "VkBufferCreateInfo.pQueueFamilyIndices": "s.sharingMode == VK_SHARING_MODE_CONCURRENT",
    "VkImageCreateInfo.pQueueFamilyIndices": "s.sharingMode == VK_SHARING_MODE_CONCURRENT",
    "VkFramebufferCreateInfo.pAttachments": "(s.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) == 0",
}

# Commands whose arrays of pointers have lengths that only prose gives. Their walks are in builds.cpp.
WALKED_BY_HAND = ("vkCmdBuildAccelerationStructuresKHR", "vkCmdBuildAccelerationStructuresIndirectKHR")

registry = Registry()


def is_compound(name: str) -> bool:
    return registry.category(name) in ("struct", "union")


@cache
def is_copyable(name: str) -> bool:
    """Not so if it holds results, or pointers that only a specification's prose explains."""
    if name.startswith("StdVideo"):
        return False
    if not is_compound(name):
        return True
    members = registry.structure(name).members
    if registry.category(name) == "union":
        return all(is_copyable(m.type) and not (m.stars and m.type != "void") and not has_walk(m.type) for m in members)
    return all(map(can_copy, members))


def can_copy(field: Field) -> bool:
    return field.stars <= 1 and (field.is_const or not field.stars) and is_copyable(field.type)


@cache
def has_walk(name: str) -> bool:
    """Whether a copy of the bytes is not enough."""
    if registry.category(name) != "struct":
        return registry.category(name) == "handle" or name == "VkImageLayout"
    structure = registry.structure(name)
    return bool(structure.tag) or any(member.stars or has_walk(member.type) for member in structure.members)


def statement(owner: str, field: Field, siblings: list[Field]) -> str:
    """What follows one member of `s`."""
    member = f"s.{field.name}"
    if not field.stars:
        if not has_walk(field.type):
            return ""
        return f"for (auto& e : {member}) walk(c, e);" if "[" in field.declaration else f"walk(c, {member});"
    if field.length == "null-terminated":
        return f"c.string({member});"
    names = "|".join(sibling.name for sibling in siblings)
    count = re.sub(rf"(?<![>\w])({names})\b", r"s.\1", field.length_in_c or field.length)
    if field.type == "void":
        return f"c.bytes({member}, {count});" if count else ""
    count = count or "1"
    if condition := CONDITIONS.get(f"{owner}.{field.name}"):
        count = f"{condition} ? {count} : 0"
    array = f"c.array({member}, {count}{', s.' + field.stride if field.stride else ''})"
    return f"for (auto& e : {array}) walk(c, e);" if has_walk(field.type) else f"{array};"


def walk(name: str, members: list[Field], has_chain: bool = False) -> str:
    lines = ["c.chain(s.pNext);"] * has_chain + [statement(name, member, members) for member in members]
    if not all(map(can_copy, members)):
        lines = ["c.giveUp();"]
    body = "".join(f"  {line}\n" for line in lines if line)
    return f"void walk([[maybe_unused]] Copier& c, [[maybe_unused]] {name}& s) {{\n{body}}}\n"


def arguments_of(command: Command) -> list[Field]:
    """An array parameter becomes a pointer."""
    def decayed(field: Field) -> Field:
        size = re.search(r"\[(\w+)\]", field.declaration)
        return Field(field.name, field.type, f"const {field.type}* {field.name}", size[1], False) if size else field

    return [decayed(field) for field in command.parameters[1:]]


def reachable(commands: list[Command], portable: list[str]) -> list[str]:
    found: dict[str, None] = {}
    waiting = ROOTS + [field.type for command in commands for field in command.parameters]
    while waiting:
        name = waiting.pop()
        if is_compound(name) and registry.type_name(name) not in found and is_copyable(name):
            found[name := registry.type_name(name)] = None
            waiting += [member.type for member in registry.structure(name).members]
            waiting += [other for other in portable if name in registry.structure(other).extends]
    return [name for name in found if has_walk(name)]


def has_address(field: Field) -> bool:
    members = registry.structure(field.type).members if is_compound(field.type) and is_copyable(field.type) else []
    return field.type == "VkDeviceAddress" or any(map(has_address, members))


def role_of(command: Command) -> str:
    if command.name.startswith(("vkCmdDraw", "vkCmdDispatch")):
        return "Draw" if command.name.startswith("vkCmdDraw") else "Dispatch"
    if command.name.startswith("vkCmdTraceRays"):
        return "Trace"
    return "State" if command.tasks == ["state"] else "Other"


def header(functions: list[Command], commands: list[Command], handles: list[str]) -> Iterator[str]:
    yield '#pragma once\n\n#include "command/calls/copy.h"\n\nnamespace lanewise::calls {\n\nstruct Functions {'
    yield from (f"  PFN_{function.name} {function.name[2:]};" for function in functions)
    yield "};\n"
    for handle in handles:
        yield f"constexpr VkObjectType typeOf({handle}) {{ return {registry.object_type(handle)}; }}"
    for index, command in enumerate(commands):
        members = "".join(f" {field.declaration};" for field in arguments_of(command))
        yield f"struct {command.name[2:]} {{ static constexpr size_t kIndex = {index};{members} }};"
    yield "\n}  // namespace lanewise::calls\n"
    yield "#define LANEWISE_FOR_EACH_COMMAND(X) " + " ".join(f"X({command.name[2:]})" for command in commands)


def source(aliases: dict[str, str], commands: list[Command], handles: list[str], types: list[str]) -> Iterator[str]:
    yield '#include "command/calls/builds.h"'
    yield '#include "command/calls/descriptor_types.h"\n#include "command/calls/functions.h"\n'
    yield "namespace lanewise::calls {\nnamespace {\n\nvoid walk(Copier& c, VkImageLayout& s) { c.layout(s); }"
    yield from (f"[[maybe_unused]] void walk(Copier& c, {name}& s) {{ c.handle(typeOf(s), &s); }}" for name in handles)
    yield from (f"[[maybe_unused]] void walk(Copier&, {name}&);" for name in types)
    yield from (walk(name, registry.structure(name).members, bool(registry.structure(name).tag)) for name in types)
    for command in commands:
        name, fields = command.name[2:], arguments_of(command)
        yield (f"void walk(Copier& c, {name}& s) {{ walkBuilds(c, s); }}" if command.name in WALKED_BY_HAND
               else walk(name, fields))
        yield (f"void record{name}(const Functions& f, VkCommandBuffer b, const void* p) {{\n"
               f"  [[maybe_unused]] const auto& s = *static_cast<const {name}*>(p);\n"
               f"  f.{name}(b{''.join(f', s.{field.name}' for field in fields)});\n}}")
    yield "template <class T> void walkAny(Copier& c, void* s) { walk(c, *static_cast<T*>(s)); }"
    yield "constexpr Structure kStructures[] = {"
    yield from (f"  {{{tag}, {{sizeof({name}), walkAny<{name}>}}}},"
                for name in types if (tag := registry.structure(name).tag))
    yield "};\nconstexpr Command kCommands[] = {"
    for command in commands:
        name = command.name[2:]
        yield (f'  {{"{command.name}", {{sizeof({name}), walkAny<{name}>}}, record{name}, Role::{role_of(command)}, '
               f'{str(any(map(has_address, command.parameters))).lower()}}},')
    yield "};\nconstexpr FunctionName kNames[] = {"
    yield from (f'  {{"{alias}", "{name}", offsetof(Functions, {name[2:]})}},' for alias, name in aliases.items())
    yield """};

}  // namespace

std::span<const Structure> structures() { return kStructures; }
std::span<const Command> commands() { return kCommands; }
std::span<const FunctionName> functionNames() { return kNames; }

}  // namespace lanewise::calls"""


def main() -> None:
    folder = Path(sys.argv[1])
    blocks = registry.portable_blocks()
    named = {name: registry.command(name) for block in blocks for name in block.commands}
    aliases = {name: command.name for name, command in named.items()
               if command.parameters[0].type in ("VkDevice", "VkQueue", "VkCommandBuffer")}
    functions = [named[name] for name in dict.fromkeys(aliases.values())]
    commands = [item for item in functions if item.name.startswith("vkCmd") and item.result == "void"]
    types = list(dict.fromkeys(registry.type_name(name) for block in blocks for name in block.types
                               if registry.category(name) in ("struct", "handle")))
    handles = [name for name in types if registry.category(name) == "handle"]
    walked = reachable(commands, [name for name in types if name not in handles])
    folder.mkdir(exist_ok=True)
    (folder / "calls.h").write_text("\n".join(header(functions, commands, handles)) + "\n")
    (folder / "calls.cpp").write_text("\n".join(source(aliases, commands, handles, walked)) + "\n")


if __name__ == "__main__":
    main()
