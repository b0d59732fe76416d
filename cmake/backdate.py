"""Usage: backdate.py BINARY COPY. Makes a binary from a later Debian run on the glibc of Debian 12.

All that Khronos' programs take from a later glibc is C23's strtol and its kin, which differ from the old functions in
reading the prefix 0b. The copy asks for the old ones.
"""

import re
import shutil
import struct
import sys
from pathlib import Path

SHT_DYNSYM, SHT_VERNEED, SHT_VERSYM = 11, 0x6FFFFFFE, 0x6FFFFFFF
SECTION = struct.Struct("<4xI16xQQI20x")  # The type, offset, size and link of an Elf64_Shdr.
SYMBOL = struct.Struct("<I20x")  # The name of an Elf64_Sym.
PREFIX = b"__isoc23_"
GLIBC_MINOR = 36


def main() -> None:
    binary, copy = map(Path, sys.argv[1:])
    image = bytearray(binary.read_bytes())
    table, count = struct.unpack_from("<40xQ12xH", image)  # e_shoff and e_shnum
    sections = list(SECTION.iter_unpack(image[table:table + count * SECTION.size]))
    found = {kind: (offset, size, link) for kind, offset, size, link in sections}
    symbols, size, link = found[SHT_DYNSYM]
    strings = sections[link][1]

    used = {}  # A symbol for each version that one still has.
    for index, (name,) in enumerate(SYMBOL.iter_unpack(image[symbols:symbols + size])):
        version_at = found[SHT_VERSYM][0] + 2 * index
        if image.startswith(PREFIX, strings + name):
            struct.pack_into("<I", image, symbols + index * SYMBOL.size, name + len(PREFIX))
            struct.pack_into("<H", image, version_at, 1)  # No version.
        end = image.index(0, strings + name)
        used[struct.unpack_from("<H", image, version_at)[0]] = image[strings + name:end].decode()

    # The record of a later version becomes a second copy of an earlier one's.
    need = found[SHT_VERNEED][0]
    while True:
        count, first, following = struct.unpack_from("<2xH4xII", image, need)
        records = {}
        at = need + first
        for _ in range(count):
            name, distance = struct.unpack_from("<8xII", image, at)
            if version := re.match(rb"GLIBC_2\.(\d+)", image[strings + name:strings + name + 16]):
                records[int(version[1])] = at
            at += distance
        for minor, later in records.items():
            if minor <= GLIBC_MINOR:
                continue
            index = struct.unpack_from("<H", image, later + 6)[0]  # vna_other
            if index in used:
                sys.exit(f"{binary} needs {used[index]} of glibc 2.{minor}, which Debian 12 lacks")
            earlier = records[min(records)]
            for field in (0, 8):  # vna_hash and vna_name
                image[later + field:later + field + 4] = image[earlier + field:earlier + field + 4]
        if not following:
            break
        need += following
    copy.write_bytes(image)
    shutil.copymode(binary, copy)


if __name__ == "__main__":
    main()
