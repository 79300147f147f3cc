import { cpus } from 'node:os';

const PARTS = [
  'verdict',
  'blame',
  'coverage',
  'backtest',
  'agreement',
  'rounds',
  'rank',
  'judge',
  'trajectory',
  'gateway',
  'recorder',
  'fixture',
  'scale',
  'datasets',
  'traces',
  'alarms',
  'history',
  'replay',
];
/** These need llama.cpp and a download, so they run only when they are named. `real` names them all. */
const REAL = ['real/routes', 'real/trials', 'real/checks', 'real/agent', 'real/search', 'real/backtest'];

const named = process.argv.slice(2).flatMap((part) => (part === 'real' ? [...REAL, 'replay'] : part));
const chosen = named.length > 0 ? named : PARTS;
const unknown = chosen.find((part) => ![...PARTS, ...REAL].includes(part));
if (unknown) {
  console.error(`"${unknown}" is not a benchmark. Choose from ${[...PARTS, 'real', ...REAL].join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. "real" and "replay" use a small local model, and the others a simulation.`,
);
for (const part of chosen) await import(`./${part}.mjs`);
