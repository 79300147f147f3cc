// Fetches the small real models, and serves them with llama.cpp on loopback. All that it fetches is kept in .tools/.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import '../../dist/lib/sandbox/loopback-only.js';
import { ROOT } from '../tools.mjs';

const TOOLS = join(ROOT, '.tools');
const SERVED = join(TOOLS, 'models/served');
const START_MS = 60_000;

/** Each model by the name that requests give, with its place on Hugging Face and its quantisation. */
const MODELS = {
  'granite-8bit': ['ibm-granite/granite-4.0-350m', 'Q8_0'],
  'granite-4bit': ['ibm-granite/granite-4.0-350m', 'Q4_0'],
  smollm2: ['HuggingFaceTB/SmolLM2-135M-Instruct', 'Q8_0'],
};

process.env.PATH += delimiter + join(TOOLS, 'llama/bin');

function need(program, args, how) {
  if (spawnSync(program, args, { stdio: 'ignore' }).status === 0) return;
  console.error(`The benchmark on a real model needs ${how}`);
  process.exit(2);
}

function run(what, program, ...args) {
  console.error(what);
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
  try {
    execFileSync(program, args, { env, stdio: 'pipe', maxBuffer: 2 ** 26 });
  } catch (error) {
    console.error(
      `That failed:\n${String(error.stderr ?? error.message)
        .trim()
        .split('\n')
        .slice(-3)
        .join('\n')}`,
    );
    process.exit(2);
  }
}

function fetchModel(name, [source, quantisation]) {
  const target = join(SERVED, `${name}.gguf`);
  if (existsSync(target)) return;
  const [venv, whole, part] = ['convert-python', 'models/whole.gguf', 'models/part.gguf'].map((at) => join(TOOLS, at));
  const [python, here] = [join(venv, 'bin/python'), (file) => join(import.meta.dirname, file)];
  need('python3', ['-c', 'import ensurepip'], 'Python 3.11 or later with venv. On Debian: apt install python3-venv');
  run('Making a Python environment.', 'python3', '-m', 'venv', venv);
  run('Installing the converter.', python, '-m', 'pip', 'install', '-r', here('requirements.txt'));
  mkdirSync(SERVED, { recursive: true });
  run(`Fetching ${source} from huggingface.co.`, python, here('convert.py'), source, whole);
  run(`Quantising it to ${quantisation}.`, 'llama-quantize', whole, part, quantisation);
  renameSync(part, target);
  rmSync(whole);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Calls `use` with the server's address. With more than one slot, calls that come together are batched. */
export async function withServer(use, { slots = 1, models = Object.keys(MODELS) } = {}) {
  need(
    'llama-server',
    ['--version'],
    'llama.cpp. Put it on the PATH, or run: micromamba create -p .tools/llama -c conda-forge "llama.cpp=*=cpu*"',
  );
  for (const name of models) fetchModel(name, MODELS[name]);
  const port = await freePort();
  const flags = {
    '--host': '127.0.0.1',
    '--port': port,
    '--models-dir': SERVED,
    '--parallel': slots,
    '--ctx-size': 4096 * slots,
    // So that each case finds its own prompt in the cache, and not that of the case before it.
    '--slot-prompt-similarity': 0,
    // The other core runs Promptfoo.
    '--threads': 1,
  };
  const server = spawn('llama-server', ['--offline', ...Object.entries(flags).flat().map(String)], { stdio: 'ignore' });
  const [closed, stop] = [once(server, 'close'), () => server.kill()];
  process.on('exit', stop);
  try {
    const isUp = () =>
      fetch(`http://127.0.0.1:${port}/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    for (const end = Date.now() + START_MS; !(await isUp()); await sleep(200))
      if (server.exitCode !== null || Date.now() > end)
        throw new Error('llama-server did not start. It must be new enough to know --models-dir.');
    return await use(`http://127.0.0.1:${port}/v1`);
  } finally {
    stop();
    await closed;
  }
}
