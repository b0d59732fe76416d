"""Writes the rows of the format table of format.h from vk.xml.

Channels are read from each format's name, as the specification defines it. The registry's <component> elements do
not tell of padding, or of what a compressed format decodes to.
"""
import argparse
import re
from pathlib import Path

from vk_registry import Registry

# The start of a compressed format's name: its compression, its channels, and the layout that it decodes to.
COMPRESSED = {
    "BC1_RGB": ("Bc1", "RGB", "R8G8B8A8"),
    "BC1_RGBA": ("Bc1Alpha", "RGBA", "R8G8B8A8"),
    "BC2": ("Bc2", "RGBA", "R8G8B8A8"),
    "BC3": ("Bc3", "RGBA", "R8G8B8A8"),
    "BC4": ("Bc4", "R", "R16"),
    "BC5": ("Bc5", "RG", "R16G16"),
    "BC6H": ("Bc6h", "RGB", "R16G16B16A16"),
    "BC7": ("Bc7", "RGBA", "R8G8B8A8"),
    "ETC2_R8G8B8": ("Etc2", "RGB", "R8G8B8A8"),
    "ETC2_R8G8B8A1": ("Etc2Punchthrough", "RGBA", "R8G8B8A8"),
    "ETC2_R8G8B8A8": ("Etc2Alpha", "RGBA", "R8G8B8A8"),
    "EAC_R11": ("EacR", "R", "R16"),
    "EAC_R11G11": ("EacRg", "RG", "R16G16"),
}
DEPTH_PLANES = {"D16": "D16_UNORM", "D24": "X8_D24_UNORM_PACK32", "D32": "D32_SFLOAT"}
CHROMA_SHIFTS = {"420": "{1, 1}", "422": "{1, 0}", "444": "{0, 0}"}
NUMERIC = "UNORM|SNORM|USCALED|SSCALED|UINT|SINT|UFLOAT|SFLOAT|SRGB"

Fields = dict[str, str]


def channel_list(channels: dict[str, tuple[int, int]]) -> str:
    return "{{" + ", ".join("{%d, %d}" % channels.get(letter, (0, 0)) for letter in "RGBA") + "}}"


def plain_fields(layout: str, packed: bool) -> Fields:
    """A packed format names its channels from the highest bit down, any other from the lowest address up."""
    parts = re.findall(r"([A-Z])(\d+)", layout)
    channels = {}
    offset = 0
    for letter, bits in reversed(parts) if packed else parts:
        channels["R" if letter in "DS" else letter] = (offset, int(bits))
        offset += int(bits)
    return {"channels": channel_list(channels), "sharedExponent": str("E" in channels).lower()}


def compressed_fields(family: str, numeric: str) -> Fields:
    compression, letters, decoded = COMPRESSED[family]
    bits = 8 if decoded == "R8G8B8A8" else 16
    return {
        "channels": channel_list({letter: (i * bits, bits) for i, letter in enumerate(letters)}),
        "compression": f"Compression::{compression}",
        "decodedFormat": f"VK_FORMAT_{decoded}_{numeric.replace('UFLOAT', 'SFLOAT')}",
    }


def padded_fields(layout: str) -> Fields:
    """Each channel is at the top of a 16-bit word of its own."""
    parts = re.findall(r"([RG])(\d+)X(\d)", layout)
    return {"channels": channel_list({letter: (16 * i + int(padding), int(bits))
                                      for i, (letter, bits, padding) in enumerate(parts)})}


def planar_fields(size: str, planes: str, subsampling: str) -> Fields:
    """The size is that of each channel, such as 8 or 10X6."""
    bits = int(size.partition("X")[0])
    single = f"VK_FORMAT_R{size}_UNORM" + ("_PACK16" if "X" in size else "")
    double = f"VK_FORMAT_R{size}G{size}_UNORM" + ("_2PACK16" if "X" in size else "")
    return {"channels": channel_list(dict.fromkeys("RGB", (0, bits))), "planes": planes,
            "chromaShift": CHROMA_SHIFTS[subsampling], "lumaFormat": single,
            "chromaFormat": single if planes == "3" else double}


def describe(name: str) -> Fields | None:
    """The fields that follow from a name, or None for a format that the driver does not have."""
    match = re.fullmatch(rf"(\w+?)_({NUMERIC})(_S8_UINT)?(_\d?PACK\d+|_BLOCK)?", name)
    if not match:
        return None
    layout, numeric, stencil, suffix = match.groups()
    fields = {"numeric": f"Numeric::{numeric.capitalize()}"}
    if suffix == "_BLOCK":
        return fields | compressed_fields(layout, numeric) if layout in COMPRESSED else None
    if planar := re.fullmatch(r"G([\dX]+)_\w+_(\d)PLANE_(\d+)", layout):
        return fields | planar_fields(*planar.groups())
    if re.fullmatch(r"([RG]\d\dX\d){1,2}", layout):
        return fields | padded_fields(layout)
    layout = layout.removeprefix("X8_")
    if not re.fullmatch(r"([RGBAE]\d\d?)+|[DS]\d\d?", layout):
        return None
    if "64" in layout and not re.fullmatch("R64(G64)?_[US]INT", name):
        return None
    fields |= plain_fields(layout, suffix is not None)
    if layout in DEPTH_PLANES:
        fields["depthFormat"] = "VK_FORMAT_" + DEPTH_PLANES[layout]
    if stencil or layout == "S8":
        fields["stencilFormat"] = "VK_FORMAT_S8_UINT"
    return fields


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    rows: list[str] = []
    for item in Registry().core_formats:
        name = item.name.removeprefix("VK_FORMAT_")
        if fields := describe(name):
            head = {"name": f'"{name}"', "number": item.name, "index": str(len(rows) + 1),
                    "bytes": str(item.block_bytes)}
            rows.append("{" + ", ".join(f".{key} = {value}" for key, value in (head | fields).items()) + "},\n")
    arguments.output.write_text("".join(rows))


if __name__ == "__main__":
    main()
