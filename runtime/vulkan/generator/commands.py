"""Declares each Vulkan command as a C++ function of namespace api, and writes the C entry point that calls it.

Handles arrive as objects, pointers that cannot be null as references, counted arrays as spans, and the two-call idiom
as an Enumeration. Errors are thrown, so a function returns a VkResult only if it has several ways to succeed.
vkCreateX and vkDestroyX need no function: they are the constructor and destructor of X.
"""

import re
from dataclasses import dataclass, field

from selection import Selection
from vk_registry import Command, Field

LEVELS = {"VkInstance": "Instance", "VkPhysicalDevice": "PhysicalDevice",
          "VkDevice": "Device", "VkQueue": "Device", "VkCommandBuffer": "Device"}
# Handles that Vulkan forbids to be null, but which real programs pass after their creation has failed.
TOLERATED_NULLS = {("vkCmdBindPipeline", "pipeline")}
# What a command does even if its object then cannot be allocated.
PROLOGUES = {"vkCreateSwapchainKHR": "retire(from(pCreateInfo->oldSwapchain));"}
# Commands that reach the compiler, its kernels or its caches. They need more stack than the caller may have, and
# synchronize in ways that ThreadSanitizer cannot see.
COMPILER_COMMANDS = {"vkCreateInstance", "vkCreateDevice", "vkDestroyDevice", "vkCreateShaderModule",
                     "vkDestroyShaderModule", "vkCreateComputePipelines", "vkCreateGraphicsPipelines",
                     "vkDestroyPipeline", "vkCreatePipelineCache", "vkDestroyPipelineCache", "vkMergePipelineCaches",
                     "vkGetPipelineCacheData", "vkCreateShadersEXT", "vkDestroyShaderEXT",
                     "vkCreateRayTracingPipelinesKHR"}


def class_of(handle: str) -> str:
    return re.sub(r"^Vk|(KHR|EXT)$", "", handle)


def function_of(command: Command) -> str:
    return command.name[2].lower() + re.sub(r"(KHR|EXT)$", "", command.name[3:])


def is_constructor(command: Command) -> bool:
    names = [parameter.name for parameter in command.parameters]
    return names[-3:-1] in (["pCreateInfo", "pAllocator"], ["pAllocateInfo", "pAllocator"])


def is_destructor(command: Command) -> bool:
    return command.parameters[-1].name == "pAllocator"


@dataclass
class Call:
    """The C++ form of a command."""

    result: str
    parameters: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    enumeration: str = ""

    def add(self, parameter: str, argument: str) -> None:
        self.parameters.append(parameter)
        self.arguments.append(argument)


def translate(command: Command, handles: set[str]) -> Call:
    by_name = {parameter.name: parameter for parameter in command.parameters}
    spans = [p for p in command.parameters if p.length in by_name and not by_name[p.length].stars]
    listed = [p for p in command.parameters if p.length in by_name and p not in spans and p.type != "void"]
    counts = {p.length for p in spans + listed}
    implied = {"VK_SUCCESS", "VK_INCOMPLETE"} if listed else {"VK_SUCCESS"}
    call = Call("void" if set(command.successes) <= implied else command.result)

    def add(p: Field) -> None:
        const = "const " if p.is_const else ""
        if p in listed:
            call.enumeration = f"Enumeration<{p.type}> listed(*{p.length}, {p.name});"
            call.add(f"Enumeration<{p.type}>&", "listed")
        elif p in spans:
            element = const + ("std::byte" if p.type == "void" else p.type) + "* const" * (p.stars - 1)
            call.add(f"std::span<{element}>", f"items(static_cast<{element}*>({p.name}), {p.length})")
        elif p.type in handles and not p.stars:
            may_be_null = p.may_be_null or (command.name, p.name) in TOLERATED_NULLS
            pointer, dereference = ("*", "") if may_be_null else ("&", "*")
            call.add(class_of(p.type) + pointer, f"{dereference}from({p.name})")
        elif p.stars == 1 and not (p.length or p.may_be_null or p.type == "void"):
            call.add(f"{const}{p.type}&", f"*{p.name}")
        else:
            call.add(p.declaration, p.name)

    for parameter in command.parameters:
        if parameter.name not in counts:
            add(parameter)
    return call


def declarations(selection: Selection, platform: bool) -> str:
    lines = ["namespace api {"]
    for command in selection.commands.values():
        is_generated = is_constructor(command) or is_destructor(command) or selection.is_refused(command)
        if (command.name in selection.platform_commands) == platform and not is_generated:
            call = translate(command, selection.handles)
            lines.append(f"{call.result} {function_of(command)}({', '.join(call.parameters)});")
    return "\n".join(lines + ["}"])


def handle_conversions(selection: Selection) -> str:
    lines = []
    for handle in sorted(selection.handles):
        name = class_of(handle)
        lines += [f"struct {name};",
                  f"inline {name}* from({handle} handle) {{ return reinterpret_cast<{name}*>(handle); }}",
                  f"inline {handle} handleOf({name}* object) {{ return reinterpret_cast<{handle}>(object); }}"]
    return "\n".join(lines)


def body(command: Command, selection: Selection) -> str:
    if selection.is_refused(command):
        unused = "".join(f"(void){parameter.name}; " for parameter in command.parameters)
        return f'{unused}throw Error(VK_ERROR_FEATURE_NOT_PRESENT, "{command.name} needs a feature that is missing");'
    call = translate(command, selection.handles)
    if is_constructor(command):
        made = command.parameters[-1]
        arguments = ", ".join(["pAllocator"] + call.arguments[:-2])
        return f"*{made.name} = handleOf(create<{class_of(made.type)}>({arguments})); return VK_SUCCESS;"
    if is_destructor(command):
        return f"destroy(from({command.parameters[-2].name}), pAllocator);"
    invocation = f"api::{function_of(command)}({', '.join(call.arguments)});"
    if call.result == command.result:
        return f"{call.enumeration} return {invocation}"
    return f"{call.enumeration} {invocation} return {'listed.result()' if call.enumeration else 'VK_SUCCESS'};"


def prologue(command: Command) -> str:
    first = command.parameters[0]
    if command.name.startswith("vkCmd"):
        # A command may rely on what an earlier one left in the recording, so none follows one that has failed.
        return f"if (from({first.name})->result != VK_SUCCESS) return;"
    if first.type not in ("VkDevice", "VkQueue"):
        return ""
    answers = command.result != "void" or any(p.stars and not p.is_const for p in command.parameters)
    after_fork = ("call.throwIfInherited();" if command.result == "VkResult" else
                  "" if answers else "if (call.isInherited()) return;")
    return f"const DeviceCall call(from({first.name})); {after_fork} {PROLOGUES.get(command.name, '')}"


def entry_point(command: Command, selection: Selection) -> str:
    first = command.parameters[0]
    listener = f"from({first.name})" if first.type in LEVELS else first.name * (first.type == "VkInstanceCreateInfo")
    failure = f"reportFailure({listener});"
    recovery = {"VkResult": f"return {failure}", "void": failure}.get(command.result, f"{failure} return {{}};")
    parameters = ", ".join(parameter.declaration for parameter in command.parameters)
    work = body(command, selection).strip()
    if command.name in COMPILER_COMMANDS:
        work = ("const abi::RaceDetection hidden(false); "
                f"return compiler::withStackRoom([&]() -> {command.result} {{ {work} }});")
    return (f"VKAPI_ATTR {command.result} VKAPI_CALL {command.name}({parameters}) noexcept try {{\n"
            f"  {prologue(command)}\n  {work}\n}} catch (...) {{\n  {recovery}\n}}")


def entry_points(selection: Selection) -> str:
    rows = []
    for entry in sorted(selection.entry_points, key=lambda entry: entry.name):
        first = selection.commands[entry.command].parameters[0]
        level = "Global" if entry.name == "vkGetInstanceProcAddr" else LEVELS.get(first.type, "Global")
        is_core = entry.origin.startswith("VK_VERSION_")
        origin = f"{{}}, VK_API_{entry.origin[3:]}" if is_core else f"Extension::{entry.origin[3:]}"
        address = f"reinterpret_cast<PFN_vkVoidFunction>(&vulkan::{entry.command})"
        rows.append(f'  {{"{entry.name}", {address}, Level::{level}, {origin}}},')
    functions = [entry_point(command, selection) for command in selection.commands.values()]
    return "\n".join(["namespace {", *functions, "}", "std::span<const EntryPoint> entryPoints() {",
                      "static const EntryPoint table[] = {", *rows, "};", "return table;", "}"])
