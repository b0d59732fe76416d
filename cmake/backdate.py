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


def main() -> None:
    binary, copy = map(Path, sys.argv[1:])
    image = bytearray(binary.read_bytes())
    table, count = struct.unpack_from("<40xQ12xH", image)  # e_shoff and e_shnum
    sections = list(SECTION.iter_unpack(image[table:table + count * SECTION.size]))
    found = {kind: (offset, size, link) for kind, offset, size, link in sections}
    symbols, size, link = found[SHT_DYNSYM]
    strings = sections[link][1]

    for index, (name,) in enumerate(SYMBOL.iter_unpack(image[symbols:symbols + size])):
        if image.startswith(PREFIX, strings + name):
            struct.pack_into("<I", image, symbols + index * SYMBOL.size, name + len(PREFIX))
            struct.pack_into("<H", image, found[SHT_VERSYM][0] + 2 * index, 1)  # No version.

    # No symbol has the later version now. Its record becomes a second copy of an earlier one's.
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
        if 38 in records:
            later, earlier = records[38], records[min(records)]
            for field in (0, 8):  # vna_hash and vna_name
                image[later + field:later + field + 4] = image[earlier + field:earlier + field + 4]
        if not following:
            break
        need += following
    copy.write_bytes(image)
    shutil.copymode(binary, copy)


if __name__ == "__main__":
    main()
