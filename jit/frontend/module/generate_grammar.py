"""Writes the opcode table of instruction.cpp from SPIR-V's grammar: generate_grammar.py GRAMMAR OUTPUT"""

import json
import sys
from pathlib import Path


def opcode_rows(grammar: Path) -> str:
    rows: dict[int, str] = {}
    for instruction in json.loads(grammar.read_text())["instructions"]:
        kinds = [operand["kind"] for operand in instruction.get("operands", [])]
        flags = ", ".join(str(kind in kinds).lower() for kind in ("IdResultType", "IdResult"))
        # An alias comes after the name that the specification uses.
        rows.setdefault(instruction["opcode"], f'{{{instruction["opcode"]}, "{instruction["opname"]}", {flags}}},\n')
    return "".join(rows[opcode] for opcode in sorted(rows))


def main() -> None:
    grammar, output = map(Path, sys.argv[1:])
    output.write_text(f"constexpr Opcode kOpcodes[] = {{\n{opcode_rows(grammar)}}};\n")


if __name__ == "__main__":
    main()
