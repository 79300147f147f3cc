import { once } from 'node:events';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { amount, commandLine, count, parse, share, whole } from '../lib/cli/arguments.ts';
import { print, progress } from '../lib/cli/output.ts';
import { suggest } from '../lib/core/nearest.ts';
import { SANDBOX_WORDS } from '../lib/core/own-command.ts';
import { runInForeground } from '../lib/core/process/foreground.ts';
import { promptfooEntry } from '../lib/promptfoo/runner/installed.ts';
import { sandboxEnvironment } from '../lib/sandbox/environment.ts';
import { FAULTS, type Fault } from '../lib/sandbox/faults.ts';
import { type SandboxOptions, startSandbox } from '../lib/sandbox/server.ts';

const NOTICE =
  'SIMULATED: the sandbox stands in for AvalAI. Its models are rules with seeded noise, and say nothing about real ones.';

function fault(text: string, earlier: [Fault, number][] = []): [Fault, number][] {
  const [name = '', part = '1'] = text.split('=');
  const known = FAULTS.find((each) => each === name);
  if (!known) throw new InvalidArgumentError(`"${name}" is no fault. ${suggest(name, FAULTS)}`);
  return [...earlier, [known, share(part)]];
}

/** Gives each fault its share of the requests that it can apply to. `chance` is a request's number from 0 to 1. */
function chooser(faults: readonly [Fault, number][]): SandboxOptions['fault'] {
  return ({ path, chance }) => {
    let reach = 0;
    const fitting = faults.filter(
      ([name]) => name === 'bad-key' || name.startsWith('user-api') === path.startsWith('/user/'),
    );
    return fitting.find(([, part]) => {
      reach += part;
      return chance < reach;
    })?.[0];
  };
}

function runInside(url: string, [program = '', ...args]: string[], ownArgs: string[]): Promise<number> {
  // These two are started through Node, which needs neither PATH nor a shell.
  const script = program === 'promptfoo' ? promptfooEntry() : program === 'avalai-eval' ? process.argv[1] : undefined;
  const words = script ? [process.execPath, script] : [program];
  const env = { ...process.env, ...sandboxEnvironment(url), [SANDBOX_WORDS]: JSON.stringify(['sandbox', ...ownArgs]) };
  return runInForeground([...words, ...args], env);
}

export async function main(args: string[]): Promise<number> {
  const examples = ['--port 8080 --fault html-502=0.1', '-- avalai-eval check -c configs/support-tickets.yaml'];
  const command = commandLine(
    'sandbox',
    'Start a simulated AvalAI gateway on loopback. It needs no key and costs nothing.',
    examples,
  )
    .argument('[command...]', 'after --, a command to run against the sandbox, with every other connection refused')
    .option('--port <n>', 'the port (default: any free one)', whole)
    .option('--seed <n>', "the seed of the models' noise (default: 1)", whole)
    .option('--latency <ms>', 'how long each reply takes', amount)
    .option('--rpm <n>', 'requests a minute for each model', count)
    .option('--credit <usd>', 'the credit of the account (default: 100)', amount)
    .option('--fault <name[=share]>', `fail this share of requests; may be repeated: ${FAULTS.join(', ')}`, fault);
  const { flags, operands } = parse(command, args);
  const limit = flags.rpm ? { requests: flags.rpm, windowMs: 60_000 } : undefined;
  const sandbox = await startSandbox({
    port: flags.port,
    seed: flags.seed,
    latencyMs: flags.latency,
    creditUsd: flags.credit,
    limit,
    fault: chooser(flags.fault ?? []),
  });
  try {
    progress(NOTICE);
    if (operands.length > 0)
      return await runInside(sandbox.url, operands, args.slice(0, Math.max(0, args.indexOf('--'))));
    print(`AVALAI_BASE_URL=${sandbox.url}`, 'AVALAI_API_KEY=sandbox-key');
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    return 0;
  } finally {
    await sandbox.close();
  }
}
