"""llama.cpp's tensor library."""

import json
import sys

from clients import PROGRAMS, conda


def test_ggml_agrees_with_its_cpu_back_end(under_exec, tmp_path):
    prefix = conda("ggml", "llama.cpp=9222")
    under_exec.run(sys.executable, "-B", PROGRAMS / "ggml.py", prefix, "compare", tmp_path / "errors")
    errors = json.loads((tmp_path / "errors").read_text())
    print(*(f"{error:.1e} {name}" for name, error in errors.items()), sep="\n")

    def bound(name):
        # Products may be summed in 16 bits, and the CPU back end quantizes the second factor too.
        return 5e-4 if name.startswith(("product", "attention")) else 1e-7

    assert len(errors) > 40
    assert {name: error for name, error in errors.items() if not error <= bound(name)} == {}
