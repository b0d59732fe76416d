"""Binds a C library by its own headers, so that a client needs no build."""

import re
import subprocess

import cffi


def declare(*headers):
    """The headers are read in order, and nothing that they include."""
    text = re.sub(r"#\s*(include|pragma).*", "", "\n".join(header.read_text() for header in headers))
    text = subprocess.check_output(["cpp", "-P", "-D__attribute__(x)="], input=text, text=True)
    ffi = cffi.FFI()
    # cffi cannot evaluate sizeof.
    text = re.sub(r"static const .*sizeof.*", "", text).replace("sizeof(int32_t)", "4")
    ffi.cdef(text, override=True)
    return ffi
