import { cpus } from 'node:os';

const PARTS = [
  'verdict',
  'agreement',
  'rounds',
  'rank',
  'judge',
  'trajectory',
  'gateway',
  'recorder',
  'scale',
  'datasets',
  'traces',
  'alarms',
  'history',
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = chosen.find((part) => !PARTS.includes(part));
if (unknown) {
  console.error(`"${unknown}" is not a benchmark. Choose from ${PARTS.join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. Every model and gateway here is simulated.`,
);
for (const part of chosen) await import(`./${part}.mjs`);
