"""Adds newer_extensions.toml to the registry. As a program, prints the vulkan_core.h that declares them too."""

import re
import tomllib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import reg  # type: ignore[import]

FIELD = re.compile(r"(\w+)(\*?) (\w+)(?:\[(\w+)\])?(\??)")


def capitals(name: str) -> str:
    """Maintenance11FeaturesKHR gives MAINTENANCE_11_FEATURES_KHR."""
    return "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).upper()


def fields(tag: str, text: str) -> str:
    xml = ""
    for type_name, star, name, count, may_be_null in FIELD.findall(text):
        attributes = f' len="{count}"' * bool(count) + ' optional="true"' * bool(may_be_null)
        declared = f"const <type>{type_name}</type>*" if star or count else f"<type>{type_name}</type>"
        xml += f"<{tag}{attributes}>{declared} <name>{name}</name></{tag}>"
    return xml


def add_extension(root: ElementTree.Element, name: str, facts: dict[str, Any]) -> None:
    def add(parent: str, xml: str) -> None:
        root.findall(parent)[0].append(ElementTree.fromstring(xml))

    if root.find(f"extensions/extension[@name='{name}']") is not None:
        raise ValueError(f"The registry has {name}, so remove it from newer_extensions.toml")
    for reservation in root.findall(f"extensions/extension[@number='{facts['number']}']"):
        root.findall("extensions")[0].remove(reservation)
    required = [f'<enum name="{capitals(name)}_SPEC_VERSION" value="1"/>',
                f'<enum name="{capitals(name)}_EXTENSION_NAME" value="&quot;{name}&quot;"/>']
    for enumeration, bits in facts.get("bits", {}).items():
        required += [f'<enum name="{bit}" extends="{enumeration}" bitpos="{place}"/>' for bit, place in bits.items()]
    for alias, original in facts.get("aliases", {}).items():
        category = "struct" if root.findall(f"types/type[@name='{original}']/member") else "basetype"
        add("types", f'<type category="{category}" name="{alias}" alias="{original}"/>')
    for place, (structure, members) in enumerate(facts["structures"].items()):
        offset = facts.get("offsets", {}).get(structure, place)
        tag = "VK_STRUCTURE_TYPE_" + capitals(structure.removeprefix("Vk"))
        is_features = re.search(r"Features[A-Z]+$", structure)
        base = "VkPhysicalDeviceFeatures2,VkDeviceCreateInfo" if is_features else facts["extends"].get(structure, "")
        is_output = is_features or re.search("Properties|Capabilities", structure)
        add("types", f"""<type category="struct" name="{structure}" {f'structextends="{base}"' * bool(base)}>
            <member values="{tag}"><type>VkStructureType</type> <name>sType</name></member>
            <member optional="true">{"" if is_output else "const "}<type>void</type>* <name>pNext</name></member>
            {fields("member", members)}</type>""")
        required += [f'<enum name="{tag}" extends="VkStructureType" offset="{offset}"/>', f'<type name="{structure}"/>']
    for task in ("state", "action"):
        for command, parameters in facts.get(task, {}).items():
            add("commands", f"""<command tasks="{task}"><proto><type>void</type> <name>{command}</name></proto>
                {fields("param", "VkCommandBuffer commandBuffer, " + parameters)}</command>""")
            required.append(f'<command name="{command}"/>')
    for command, (info, handle) in facts.get("create", {}).items():
        parameters = f"VkDevice device, {info}* pCreateInfo, VkAllocationCallbacks* pAllocator?"
        add("commands", f"""<command successcodes="VK_SUCCESS" errorcodes="VK_ERROR_OUT_OF_HOST_MEMORY">
            <proto><type>VkResult</type> <name>{command}</name></proto>{fields("param", parameters)}
            <param><type>{handle}</type>* <name>pMade</name></param></command>""")
        required.append(f'<command name="{command}"/>')
    add("extensions", f"""<extension name="{name}" number="{facts["number"]}" type="device" supported="vulkan"
        depends="{facts["depends"]}"><require>{"".join(required)}</require></extension>""")


def load_into(registry: Any) -> None:
    tree = ElementTree.parse(Path(reg.__file__).with_name("vk.xml"))
    for name, facts in tomllib.loads(Path(__file__).with_name("newer_extensions.toml").read_text()).items():
        add_extension(tree.getroot(), name, facts)
    registry.loadElementTree(tree)


def print_header() -> None:
    import cgenerator  # type: ignore[import]
    import vkconventions  # type: ignore[import]

    options = cgenerator.CGeneratorOptions(
        conventions=vkconventions.VulkanConventions(), apiname="vulkan", versions=".*", emitversions=".*",
        defaultExtensions="vulkan", prefixText=["#ifndef VULKAN_CORE_H_", "#define VULKAN_CORE_H_ 1"],
        protectFile=False, protectFeature=False, protectProto="#ifndef", protectProtoStr="VK_NO_PROTOTYPES",
        apicall="VKAPI_ATTR ", apientry="VKAPI_CALL ", apientryp="VKAPI_PTR *")
    registry = reg.Registry(cgenerator.COutputGenerator(diagFile=None), options)
    load_into(registry)
    portable = [name for name, info in registry.extdict.items() if "platform" not in info.elem.attrib]
    options.emitExtensions = f"^({'|'.join(portable)})$"
    registry.apiGen()
    print("#endif")


if __name__ == "__main__":
    print_header()
