"""ggml.py PREFIX compare|token|time OUTPUT: runs tensor operations on ggml's Vulkan back end, and writes a figure each.

compare gives the squared error against the CPU back end, over the squared result. So does token, for the operations
that generate one token. time gives seconds.
"""

import ctypes
import functools
import json
import sys
import timeit
from pathlib import Path

import numpy as np

from bindings import declare

prefix, mode, destination = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
ffi = declare(*(prefix / "include" / f"{name}.h" for name in ("ggml", "ggml-alloc", "ggml-backend")))
ctypes.CDLL(str(prefix / "lib/libstdc++.so.6"), ctypes.RTLD_GLOBAL)
lib = ffi.dlopen(str(prefix / "lib/libggml.so"))


class Graph:
    """An operation on seeded inputs, in one back end's memory."""

    def __init__(self, backend, operation):
        self.backend = backend
        self.context = lib.ggml_init({"mem_size": 1 << 20, "mem_buffer": ffi.NULL, "no_alloc": True})
        self.inputs = []
        self.output = operation(self)
        assert lib.ggml_backend_supports_op(backend, self.output)
        self.graph = lib.ggml_new_graph(self.context)
        lib.ggml_build_forward_expand(self.graph, self.output)
        lib.ggml_backend_alloc_ctx_tensors(self.context, backend)
        random = np.random.default_rng(1)
        for tensor in self.inputs:
            values = random.uniform(-1, 1, lib.ggml_nelements(tensor)).astype(np.float32)
            packed = ffi.new("char[]", lib.ggml_nbytes(tensor))
            lib.ggml_quantize_chunk(tensor.type, ffi.from_buffer("float[]", values), packed, 0, lib.ggml_nrows(tensor),
                                    tensor.ne[0], ffi.NULL)
            lib.ggml_backend_tensor_set(tensor, packed, 0, len(packed))

    def input(self, kind, *shape):
        self.inputs.append(lib.ggml_new_tensor(self.context, getattr(lib, f"GGML_TYPE_{kind}"), len(shape), shape))
        return self.inputs[-1]

    def run(self):
        assert lib.ggml_backend_graph_compute(self.backend, self.graph) == lib.GGML_STATUS_SUCCESS

    def result(self):
        self.run()
        values = np.empty(lib.ggml_nelements(self.output), np.float32)
        lib.ggml_backend_tensor_get(self.output, ffi.from_buffer(values), 0, values.nbytes)
        return values.astype(float)


def product(kind, rows, columns, depth, graph):
    return lib.ggml_mul_mat(graph.context, graph.input(kind, depth, rows), graph.input("F32", depth, columns))


def normalization(kind, length, graph):
    return getattr(lib, f"ggml_{kind}")(graph.context, graph.input("F32", length, 37), 1e-5)


def softmax(length, graph):
    return lib.ggml_soft_max_ext(graph.context, graph.input("F32", length, 32, 3), graph.input("F16", length, 32), 4, 0)


def attention(kind, queries, graph):
    keys, values = (graph.input(kind, 64, 256, 2) for _ in range(2))
    return lib.ggml_flash_attn_ext(graph.context, graph.input("F32", 64, queries, 4), keys, values,
                                   graph.input("F16", 256, queries), 0.125, 0, 0)


def error_of(operation):
    ours, reference = Graph(vulkan, operation).result(), Graph(cpu, operation).result()
    return np.square(ours - reference).sum() / np.square(reference).sum()


def seconds_of(operation):
    return min(timeit.repeat(Graph(vulkan, operation).run, number=1, repeat=6))


KINDS = "F32 F16 Q4_0 Q4_1 Q5_0 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ4_NL".split()
CASES = {
    "compare": [*((product, kind, *shape) for kind in KINDS for shape in ((67, 1, 512), (64, 4, 256), (131, 70, 512))),
                *((normalization, kind, length) for kind in ("norm", "rms_norm") for length in (100, 4096)),
                *((softmax, length) for length in (50, 1000, 5000)),
                *((attention, kind, queries) for kind in ("F16", "Q8_0") for queries in (1, 35))],
    "token": [*((product, kind, 4096, 1, 1024) for kind in ("F16", "Q4_0", "Q4_K")), (normalization, "rms_norm", 4096),
              (softmax, 1000), (attention, "F16", 1)],
    "time": [(product, kind, *shape) for kind in ("F16", "Q4_0", "Q4_K")
             for shape in ((4096, 1, 4096), (1024, 128, 1024))],
}

vulkan, cpu = (lib.ggml_backend_init_by_name(name, ffi.NULL) for name in (b"Vulkan0", b"CPU"))
print(ffi.string(lib.ggml_backend_dev_description(lib.ggml_backend_get_device(vulkan))).decode())
measure = seconds_of if mode == "time" else error_of
figures = {" ".join(map(str, [build.__name__, *sizes])): measure(functools.partial(build, *sizes))
           for build, *sizes in CASES[mode]}
destination.write_text(json.dumps(figures, indent=1))
