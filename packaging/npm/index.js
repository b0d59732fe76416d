// Lanewise, a Vulkan driver that runs on the CPU. index.d.ts describes these.
'use strict';
const { execFileSync } = require('node:child_process');
const { constants } = require('node:os');
const path = require('node:path');

const command = path.join(__dirname, 'prefix/bin/lanewise');

function environment() {
  const lines = execFileSync(command, ['environment'], { encoding: 'utf8' });
  return { ...process.env, ...Object.fromEntries([...lines.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1))) };
}

function select() {
  Object.assign(process.env, environment());
  // It is too late for LD_LIBRARY_PATH here, but a library that is loaded is found by its name. Node refuses one that
  // is no add-on, and this flag keeps it all the same.
  const RTLD_NODELETE = 0x1000;
  const loader = path.join(__dirname, 'prefix/lib/lanewise/loader/libvulkan.so.1');
  try {
    process.dlopen({ exports: {} }, loader, constants.dlopen.RTLD_NOW | RTLD_NODELETE);
  } catch (error) {
    if (error.code !== 'ERR_DLOPEN_FAILED') throw error;
  }
}

function chromiumOptions() {
  const args = ['--enable-gpu', '--use-angle=vulkan', '--enable-features=Vulkan', '--disable-gpu-sandbox'];
  return { env: environment(), args };
}

module.exports = { command, environment, select, chromiumOptions };
