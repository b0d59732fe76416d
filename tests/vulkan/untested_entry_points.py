"""Fails if the driver has an entry point that no C++ test names outside a comment. Aliases count as one.

Usage: untested_entry_points.py GENERATED_ENTRY_POINTS TESTS_FOLDER
"""

import re
import sys
from pathlib import Path


def main(generated: Path, tests: Path) -> int:
    function_of = dict(re.findall(r'\{"(vk\w+)",.*?&(?:\w+::)*(vk\w+)', generated.read_text()))
    if "vkCreateInstance" not in function_of:
        sys.exit(f"{generated} has no table of entry points")
    code = "\n".join(re.sub("//.*", "", path.read_text()) for path in tests.rglob("*") if path.suffix in (".cpp", ".h"))
    functions = set(function_of.values())
    untested = functions - {function_of.get(name) for name in re.findall(r"\bvk\w+", code)}
    print(f"{len(untested)} of {len(functions)} entry points appear in no test", *sorted(untested), sep="\n")
    return 1 if untested else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
