/** The path of the `lanewise` command. */
export const command: string;

/** This process's variables, with those that give a child process Lanewise as its only Vulkan driver. */
export function environment(): Record<string, string>;

/** Makes Lanewise the only Vulkan driver of this process and its children. Call it before Dawn's `create`. */
export function select(): void;

/** The launch options of Playwright or Puppeteer with which Chromium runs WebGPU and WebGL on Lanewise. */
export function chromiumOptions(): { env: Record<string, string>; args: string[] };
