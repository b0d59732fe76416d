"""Usage: make_private.py LIBRARY COPY. Makes the copies of SPIRV-Tools and of libstdc++ that validator.cpp embeds.

The process that loads them may hold other versions of both. So the C++ runtime and its symbol versions get other names,
which only these two copies know. SPIRV-Tools has no versions: it binds to its own symbols first, as if it had been
linked with -Bsymbolic, and it has no name under which the dynamic linker could hand it to others.
"""

import struct
import sys
from pathlib import Path
from typing import Iterator

# Each new name is as long as the old one.
NAMES = {b"libstdc++.so.6\0": b"liblwcxx_.so.6\0", b"GLIBCXX_": b"LWCXXRT_", b"CXXABI_": b"LWCABI_"}
SHT_DYNAMIC, SHT_DYNSYM, SHT_VERDEF, SHT_VERNEED = 6, 11, 0x6FFFFFFD, 0x6FFFFFFE
DT_SONAME, DT_RPATH, DT_SYMBOLIC = 14, 15, 16
STB_GLOBAL, STB_GNU_UNIQUE = 1, 10
SECTION = struct.Struct("<4xI16xQQI20x")  # The type, offset, size and link of an Elf64_Shdr.
ENTRY = struct.Struct("<qQ")  # Elf64_Dyn
SYMBOL_BYTES = 24


def word(image: bytearray, at: int) -> int:
    return int.from_bytes(image[at:at + 4], "little")


def linked(image: bytearray, at: int, next_field: int) -> Iterator[int]:
    """The places of a list of records, each of which holds the distance to the next."""
    yield at
    while distance := word(image, at + next_field):
        yield (at := at + distance)


def rehash(image: bytearray, hash_at: int, name_at: int) -> None:
    value = 0
    for byte in image[name_at:image.index(0, name_at)]:
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    struct.pack_into("<I", image, hash_at, value)


def main() -> None:
    library, copy = map(Path, sys.argv[1:])
    image = bytearray(library.read_bytes())
    table, count = struct.unpack_from("<40xQ12xH", image)  # e_shoff and e_shnum
    sections = list(SECTION.iter_unpack(image[table:table + count * SECTION.size]))
    places = {kind: slice(offset, offset + size) for kind, offset, size, _ in sections}
    _, strings, size, _ = sections[next(link for kind, _, _, link in sections if kind == SHT_DYNSYM)]
    for old, new in NAMES.items():
        image[strings:strings + size] = image[strings:strings + size].replace(old, new)

    for need in linked(image, places[SHT_VERNEED].start, 12):
        for version in linked(image, need + word(image, need + 8), 12):
            rehash(image, version, strings + word(image, version + 8))
    for version in linked(image, places[SHT_VERDEF].start, 16) if SHT_VERDEF in places else ():
        rehash(image, version + 8, strings + word(image, version + word(image, version + 12)))
    # The dynamic linker shares a unique symbol among all libraries, whatever its version.
    for info in range(places[SHT_DYNSYM].start + 4, places[SHT_DYNSYM].stop, SYMBOL_BYTES):
        if image[info] >> 4 == STB_GNU_UNIQUE:
            image[info] = STB_GLOBAL << 4 | image[info] & 15

    dynamic = places[SHT_DYNAMIC]
    entries = [entry for entry in ENTRY.iter_unpack(image[dynamic]) if entry[0] != DT_RPATH]
    if SHT_VERDEF not in places:
        entries = [(DT_SYMBOLIC, 0) if entry[0] == DT_SONAME else entry for entry in entries]
    image[dynamic] = b"".join(ENTRY.pack(*entry) for entry in entries).ljust(dynamic.stop - dynamic.start, b"\0")
    copy.write_bytes(image)


if __name__ == "__main__":
    main()
