"""d3d11.py LIBRARIES OUTPUT: draws with DXVK's native Direct3D 11, and writes the 64 by 64 picture.

A tinted, textured triangle covers the part above the diagonal, with four samples. A second one lies behind it.
"""

import ctypes as c
import struct
import sys
from pathlib import Path

SIDE = 64
RGBA8, RGBA32F, D32F = 28, 2, 40  # DXGI_FORMAT
VERTICES, CONSTANTS, SAMPLED, COLOR, DEPTH = 1, 4, 8, 0x20, 0x40  # D3D11_BIND_FLAG
# The places of methods in their tables.
DEVICE = {"CreateBuffer": 3, "CreateTexture2D": 5, "CreateShaderResourceView": 7, "CreateRenderTargetView": 9,
          "CreateDepthStencilView": 10, "CreateInputLayout": 11, "CreateVertexShader": 12, "CreatePixelShader": 15,
          "CreateSamplerState": 23}
CONTEXT = {"PSSetShaderResources": 8, "PSSetShader": 9, "PSSetSamplers": 10, "VSSetShader": 11, "Draw": 13, "Map": 14,
           "PSSetConstantBuffers": 16, "IASetInputLayout": 17, "IASetVertexBuffers": 18, "IASetPrimitiveTopology": 24,
           "OMSetRenderTargets": 33, "RSSetViewports": 44, "CopyResource": 47, "ClearRenderTargetView": 50,
           "ClearDepthStencilView": 53, "ResolveSubresource": 57}


def words(*values):
    return b"".join(struct.pack("<f" if isinstance(value, float) else "<I", value) for value in values)


def checksum(body):
    """MD5's rounds, with the container's own last blocks."""
    bits, tail = 8 * len(body), len(body) % 64
    if tail < 56:
        padded = body[:len(body) - tail] + (words(bits) + body[len(body) - tail:] + b"\x80").ljust(60, b"\0")
    else:
        padded = body + b"\x80".ljust(64 - tail, b"\0") + words(bits).ljust(60, b"\0")
    crypto, state = c.CDLL("libcrypto.so.3"), c.create_string_buffer(128)
    crypto.MD5_Init(state)
    crypto.MD5_Update(state, padded + words(bits >> 2 | 1), len(padded) + 4)
    return state.raw[:16]


def signature(*elements):
    """Each element is a name and a system value, and has four floats in the next register."""
    names = [name.encode().ljust(12, b"\0") for name, _ in elements]
    rows = [words(8 + 24 * len(elements) + 12 * i, 0, value, 3, i, 15) for i, (_, value) in enumerate(elements)]
    return b"".join([words(len(elements), 8), *rows, *names])


def container(inputs, outputs, version, *instructions):
    """Debian has no compiler of HLSL for shader model 4, so an instruction is its opcode and its operands' words."""
    code = b"".join(words(first | len(rest) + 1 << 24, *rest) for first, *rest in instructions)
    chunks = [tag + words(len(data)) + data for tag, data in
              ((b"ISGN", inputs), (b"OSGN", outputs), (b"SHDR", words(version, len(code) // 4 + 2) + code))]
    starts = [44 + sum(map(len, chunks[:i])) for i in range(4)]
    body = words(1, starts[3], 3, *starts[:3]) + b"".join(chunks)
    return b"DXBC" + checksum(body) + body


TO_TEMP, TO_INPUT, TO_OUTPUT, TEMP, INPUT, CONSTANT, LITERAL = (
    0x1000F2, 0x1010F2, 0x1020F2, 0x100E46, 0x101E46, 0x208E46, 0x4002)
VARYINGS = signature(("SV_Position", 1), ("TEXCOORD", 0))
VERTEX_SHADER = container(
    signature(("POSITION", 0)), VARYINGS, 0x10040,
    (0x5F, TO_INPUT, 0), (0x67, TO_OUTPUT, 0, 1), (0x65, TO_OUTPUT, 1),
    (0x36, TO_OUTPUT, 0, INPUT, 0),  # mov o0, v0
    (0x32, TO_OUTPUT, 1, INPUT, 0, LITERAL, 0.5, -0.5, 0, 0, LITERAL, 0.5, 0.5, 0, 0),  # mad o1, v0, l(), l()
    (0x3E,))
PIXEL_SHADER = container(
    VARYINGS, signature(("SV_Target", 0)), 0x40,
    (0x59, CONSTANT, 0, 1), (0x5A, 0x106000, 0), (0x1858, 0x107000, 0, 0x5555), (0x1062, TO_INPUT, 1),
    (0x65, TO_OUTPUT, 0), (0x68, 1),
    (0x45, TO_TEMP, 0, INPUT, 1, 0x107E46, 0, 0x106000, 0),  # sample r0, v1, t0, s0
    (0x38, TO_OUTPUT, 0, TEMP, 0, CONSTANT, 0, 0),  # mul o0, r0, cb0[0]
    (0x3E,))


def call(interface, place, *arguments):
    table = c.cast(interface, c.POINTER(c.POINTER(c.c_void_p)))[0]
    kinds = [c.c_float if isinstance(argument, float) else c.c_void_p for argument in arguments]
    return c.CFUNCTYPE(c.c_int, c.c_void_p, *kinds)(table[place])(interface, *arguments)


def address(data):
    return c.cast(c.c_char_p(data), c.c_void_p).value


def main(libraries, output):
    assert c.CDLL("libSDL2-2.0.so.0").SDL_Init(0x20) == 0  # Its video, which DXVK asks for extensions.
    c.CDLL(f"{libraries}/libdxvk_dxgi.so")
    device, context = c.c_void_p(), c.c_void_p()
    assert c.CDLL(f"{libraries}/libdxvk_d3d11.so").D3D11CreateDevice(
        None, 1, None, 0, None, 0, 7, c.byref(device), None, c.byref(context)) == 0

    def create(name, *arguments):
        made = c.c_void_p()
        assert call(device, DEVICE["Create" + name], *arguments, c.byref(made)) == 0, name
        return made

    def do(name, *arguments):
        return call(context, CONTEXT[name], *arguments)

    def buffer(use, data):
        return create("Buffer", words(len(data), 0, use, 0, 0, 0), struct.pack("<QII", address(data), 0, 0))

    def texture(side, kind, samples, use, data=None, readable=False):
        return create("Texture2D", words(side, side, 1, 1, kind, samples, 0, 3 * readable, use, 0x20000 * readable, 0),
                      data and struct.pack("<QII", address(data), 4 * side, 0))

    samples, resolved = texture(SIDE, RGBA8, 4, COLOR), texture(SIDE, RGBA8, 1, COLOR)
    color = create("RenderTargetView", samples, None)
    depth = create("DepthStencilView", texture(SIDE, D32F, 4, DEPTH), None)
    texels = texture(2, RGBA8, 1, SAMPLED, words(0xFF0000C8, 0xFF00C800, 0xFF00C8C8, 0xFFFFFFFF))
    corners = words(-1., 1., .5, 1., 1., 1., .5, 1., 1., -1., .5, 1., -1., 1., .7, 1., 3., 1., .7, 1., 1., -1., .7, 1.)
    semantic = b"POSITION"
    element = struct.pack("<Q", address(semantic)) + words(0, RGBA32F, 0, 0, 0, 0)

    do("ClearRenderTargetView", color, words(0., 0., 1., 1.))
    do("ClearDepthStencilView", depth, 1, 1., 0)
    do("OMSetRenderTargets", 1, c.byref(color), depth)
    do("RSSetViewports", 1, words(0., 0., float(SIDE), float(SIDE), 0., 1.))
    do("IASetInputLayout", create("InputLayout", element, 1, VERTEX_SHADER, len(VERTEX_SHADER)))
    do("IASetVertexBuffers", 0, 1, c.byref(buffer(VERTICES, corners)), words(16), words(0))
    do("IASetPrimitiveTopology", 4)
    do("VSSetShader", create("VertexShader", VERTEX_SHADER, len(VERTEX_SHADER), None), None, 0)
    do("PSSetShader", create("PixelShader", PIXEL_SHADER, len(PIXEL_SHADER), None), None, 0)
    do("PSSetShaderResources", 0, 1, c.byref(create("ShaderResourceView", texels, None)))
    do("PSSetSamplers", 0, 1, c.byref(create("SamplerState", words(0, 3, 3, 3, 0, 1, 1, 0, 0, 0, 0, 0, 0))))
    for first, tint in ((0, words(.5, 1., 1., 1.)), (3, words(0., 0., 0., 0.))):
        do("PSSetConstantBuffers", 0, 1, c.byref(buffer(CONSTANTS, tint)))
        do("Draw", 3, first)

    staging, mapped = texture(SIDE, RGBA8, 1, 0, readable=True), c.create_string_buffer(16)
    do("ResolveSubresource", resolved, 0, samples, 0, RGBA8)
    do("CopyResource", staging, resolved)
    assert do("Map", staging, 0, 1, 0, mapped) == 0
    start, pitch, _ = struct.unpack("<QII", mapped)
    Path(output).write_bytes(b"".join(c.string_at(start + y * pitch, 4 * SIDE) for y in range(SIDE)))
    for interface in (context, device):
        call(interface, 2)  # Release


if __name__ == "__main__":
    main(*sys.argv[1:])
