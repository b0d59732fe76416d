"""wgpu_native.py PREFIX OUTPUT: runs webgpu.wgsl on wgpu-native, and writes the numbers and then the picture."""

import re
import sys
from pathlib import Path

from bindings import declare

prefix, destination = map(Path, sys.argv[1:])
ffi = declare(prefix / "include/webgpu.h", prefix / "include/wgpu.h")
lib = ffi.dlopen(str(prefix / "lib/libwgpu_native.so"))
kept = []


def new(kind, **members):
    """A structure that lives to the end. A member that is not named is zero."""
    kept.append(ffi.new(f"WGPU{kind} *", members))
    return kept[-1]


def text(value):
    kept.append(ffi.new("char[]", value.encode()))
    return {"data": kept[-1], "length": len(kept[-1]) - 1}


def request(call, parent, kind):
    """wgpu-native answers before the call returns."""
    answers = []
    callback = ffi.callback(f"WGPURequest{kind}Callback", lambda status, made, *_: answers.append(made))
    call(parent, ffi.NULL, new(f"Request{kind}CallbackInfo", callback=callback)[0])
    assert answers[0] != ffi.NULL, f"no {kind}"
    return answers[0]


def flags(kind, names):
    return sum(getattr(lib, f"WGPU{kind}_{name}") for name in re.findall(r"\w+", names))


def buffer(size, usage):
    return lib.wgpuDeviceCreateBuffer(device, new("BufferDescriptor", size=size, usage=flags("BufferUsage", usage)))


def texture(samples, usage):
    return lib.wgpuDeviceCreateTexture(device, new(
        "TextureDescriptor", usage=flags("TextureUsage", usage), dimension=lib.WGPUTextureDimension_2D,
        size=(64, 64, 1), format=lib.WGPUTextureFormat_RGBA8Unorm, mipLevelCount=1, sampleCount=samples))


def bind(kind, encoder, pipeline):
    layout = getattr(lib, f"wgpu{kind}PipelineGetBindGroupLayout")(pipeline, 0)
    group = lib.wgpuDeviceCreateBindGroup(device, new(
        "BindGroupDescriptor", layout=layout, entryCount=1, entries=new("BindGroupEntry", buffer=numbers, size=1024)))
    getattr(lib, f"wgpu{kind}PassEncoderSetPipeline")(encoder, pipeline)
    getattr(lib, f"wgpu{kind}PassEncoderSetBindGroup")(encoder, 0, group, 0, ffi.NULL)


adapter = request(lib.wgpuInstanceRequestAdapter, lib.wgpuCreateInstance(ffi.NULL), "Adapter")
info = new("AdapterInfo")
lib.wgpuAdapterGetInfo(adapter, info)
assert info.backendType == lib.WGPUBackendType_Vulkan
print(ffi.unpack(info.device.data, info.device.length).decode())
device = request(lib.wgpuAdapterRequestDevice, adapter, "Device")
queue = lib.wgpuDeviceGetQueue(device)

source = new("ShaderSourceWGSL", chain={"sType": lib.WGPUSType_ShaderSourceWGSL},
             code=text(Path(__file__).with_name("webgpu.wgsl").read_text()))
module = lib.wgpuDeviceCreateShaderModule(
    device, new("ShaderModuleDescriptor", nextInChain=ffi.addressof(source.chain)))
numbers = buffer(1024, "Storage CopySrc CopyDst")
output_bytes = 1024 + 64 * 256
output = buffer(output_bytes, "MapRead CopyDst")
lib.wgpuQueueWriteBuffer(queue, numbers, 0, ffi.new("uint32_t[]", list(range(256))), 1024)
samples, picture = texture(4, "RenderAttachment"), texture(1, "RenderAttachment CopySrc")

encoder = lib.wgpuDeviceCreateCommandEncoder(device, ffi.NULL)
compute = lib.wgpuCommandEncoderBeginComputePass(encoder, ffi.NULL)
bind("Compute", compute, lib.wgpuDeviceCreateComputePipeline(
    device, new("ComputePipelineDescriptor", compute={"module": module, "entryPoint": text("scan")})))
lib.wgpuComputePassEncoderDispatchWorkgroups(compute, 4, 1, 1)
lib.wgpuComputePassEncoderEnd(compute)

render = lib.wgpuCommandEncoderBeginRenderPass(encoder, new(
    "RenderPassDescriptor", colorAttachmentCount=1, colorAttachments=new(
        "RenderPassColorAttachment", view=lib.wgpuTextureCreateView(samples, ffi.NULL), depthSlice=0xFFFFFFFF,
        resolveTarget=lib.wgpuTextureCreateView(picture, ffi.NULL), loadOp=lib.WGPULoadOp_Clear,
        storeOp=lib.WGPUStoreOp_Discard, clearValue=(0, 0, 1, 1))))
target = new("ColorTargetState", format=lib.WGPUTextureFormat_RGBA8Unorm, writeMask=15)
bind("Render", render, lib.wgpuDeviceCreateRenderPipeline(device, new(
    "RenderPipelineDescriptor", vertex={"module": module, "entryPoint": text("corner")},
    primitive={"topology": lib.WGPUPrimitiveTopology_TriangleList}, multisample={"count": 4, "mask": 15},
    fragment=new("FragmentState", module=module, entryPoint=text("shade"), targetCount=1, targets=target))))
lib.wgpuRenderPassEncoderDraw(render, 3, 1, 0, 0)
lib.wgpuRenderPassEncoderEnd(render)

lib.wgpuCommandEncoderCopyBufferToBuffer(encoder, numbers, 0, output, 0, 1024)
lib.wgpuCommandEncoderCopyTextureToBuffer(
    encoder, new("TexelCopyTextureInfo", texture=picture, aspect=lib.WGPUTextureAspect_All),
    new("TexelCopyBufferInfo", layout=(1024, 256, 64), buffer=output), new("Extent3D", width=64, height=64,
                                                                           depthOrArrayLayers=1))
lib.wgpuQueueSubmit(queue, 1, [lib.wgpuCommandEncoderFinish(encoder, ffi.NULL)])
on_mapped = ffi.callback("WGPUBufferMapCallback", lambda *_: None)
lib.wgpuBufferMapAsync(output, lib.WGPUMapMode_Read, 0, output_bytes,
                       new("BufferMapCallbackInfo", callback=on_mapped)[0])
lib.wgpuDevicePoll(device, True, ffi.NULL)
destination.write_bytes(ffi.buffer(lib.wgpuBufferGetConstMappedRange(output, 0, output_bytes), output_bytes))
