import { extname } from 'node:path';

const PRELOAD = new URL(`./loopback-only${extname(import.meta.filename)}`, import.meta.url).href;

/** Variables that point a Node program at the sandbox and keep it from connecting to anything but loopback. */
export function sandboxEnvironment(url: string): Record<string, string> {
  return {
    AVALAI_BASE_URL: url,
    AVALAI_API_KEY: 'sandbox-key',
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    METADATA_SERVER_DETECTION: 'none',
    // A proxy on loopback would carry traffic out past the preload.
    NO_PROXY: '*',
    no_proxy: '*',
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import=${PRELOAD}`.trim(),
  };
}
