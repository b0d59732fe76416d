// node dawn.mjs PACKAGE OUTPUT: runs webgpu.wgsl on Dawn, and writes the numbers and then the picture.
import { readFileSync, writeFileSync } from 'node:fs';

const { create, globals } = await import(process.argv[2]);
const { GPUBufferUsage: Buffers, GPUTextureUsage: Textures, GPUMapMode } = globals;
const gpu = create(['backend=vulkan']);
const adapter = await gpu.requestAdapter({ featureLevel: 'core' });
console.log(adapter.info.description, [...adapter.features].join(' '));
const device = await adapter.requestDevice();
device.pushErrorScope('validation');

const module = device.createShaderModule({ code: readFileSync(new URL('webgpu.wgsl', import.meta.url), 'utf8') });
const numbers = device.createBuffer({ size: 1024, usage: Buffers.STORAGE | Buffers.COPY_SRC | Buffers.COPY_DST });
const output = device.createBuffer({ size: 1024 + 64 * 256, usage: Buffers.MAP_READ | Buffers.COPY_DST });
device.queue.writeBuffer(numbers, 0, Uint32Array.from({ length: 256 }, (_, i) => i));
const format = 'rgba8unorm';
const samples = device.createTexture({ size: [64, 64], format, sampleCount: 4, usage: Textures.RENDER_ATTACHMENT });
const picture = device.createTexture({ size: [64, 64], format, usage: Textures.RENDER_ATTACHMENT | Textures.COPY_SRC });

function bind(pass, pipeline) {
  const entries = [{ binding: 0, resource: { buffer: numbers } }];
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
}

const encoder = device.createCommandEncoder();
const compute = encoder.beginComputePass();
bind(compute, device.createComputePipeline({ layout: 'auto', compute: { module } }));
compute.dispatchWorkgroups(4);
compute.end();

const render = encoder.beginRenderPass({
  colorAttachments: [{
    view: samples.createView(), resolveTarget: picture.createView(),
    loadOp: 'clear', clearValue: [0, 0, 1, 1], storeOp: 'discard',
  }],
});
bind(render, device.createRenderPipeline({
  layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format }] }, multisample: { count: 4 },
}));
render.draw(3);
render.end();

encoder.copyBufferToBuffer(numbers, 0, output, 0, 1024);
encoder.copyTextureToBuffer({ texture: picture }, { buffer: output, offset: 1024, bytesPerRow: 256 }, [64, 64]);
device.queue.submit([encoder.finish()]);
const error = await device.popErrorScope();
if (error) throw new Error(error.message);
await output.mapAsync(GPUMapMode.READ);
writeFileSync(process.argv[3], new Uint8Array(output.getMappedRange()));
device.destroy();
process.exit(0);  // Dawn keeps Node's event loop alive for as long as `gpu` is.
