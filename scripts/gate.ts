import { createReadStream, existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { amount, commandLine, parse, withRuleOptions, withSideOptions } from '../lib/cli/arguments.ts';
import { writeArtifacts } from '../lib/cli/artifacts.ts';
import { progress } from '../lib/cli/output.ts';
import { printVerdict, type VerdictFlags, verdictOf } from '../lib/cli/verdict.ts';
import { companionPath } from '../lib/core/files.ts';
import { writeAtomic } from '../lib/core/write.ts';
import { EXIT_CODES, invalid } from '../lib/model/verdict.ts';
import { liesIn, RESULTS_FILE, resultsPath } from '../lib/promptfoo/results/results.ts';

/** Keeps the evidence beside the verdict. Several files are numbered, because shards all have one name. */
async function keepResults(paths: readonly string[], out: string): Promise<void> {
  for (const [index, path] of paths.map(resultsPath).entries()) {
    if (!existsSync(path) || liesIn(out, path)) continue;
    const name = paths.length > 1 ? `results-${index + 1}` : 'results';
    await writeAtomic(
      join(out, `${name}.${basename(path).endsWith('.jsonl') ? 'jsonl' : 'json'}`),
      createReadStream(path),
    );
  }
}

/** Results that an earlier run left in the folder would pass for this verdict's. They are moved aside, not lost. */
async function retireResults(paths: readonly string[], out: string): Promise<void> {
  const earlier = resolve(out, RESULTS_FILE);
  if (existsSync(earlier) && !paths.some((path) => liesIn(out, path)))
    await rename(earlier, companionPath(earlier, 'previous.json'));
}

export async function main(args: string[]): Promise<number> {
  const examples = ['run.json', 'baseline.json candidate.json --out eval-results', 'shard-1 shard-2 shard-3'];
  const command = commandLine(
    'gate',
    'Decide on a release. It exits 0 for pass, 1 for block, 2 for invalid and 3 for inconclusive.',
    examples,
  )
    .argument('<results...>', 'one file with two columns, a baseline and a candidate, or the folders that check wrote')
    .option('--out <folder>', 'write the verdict, the reports and the results there')
    .option('--allow-partial', 'accept a run that has only the first cases of its suite')
    .option('--max-age <minutes>', 'refuse a candidate run older than this as stale', amount);
  const { flags, operands } = parse<VerdictFlags & { out?: string }>(withRuleOptions(withSideOptions(command)), args);
  if (flags.out) {
    await writeArtifacts(invalid('The gate has not finished.'), flags.out);
    await retireResults(operands, flags.out);
  }
  const verdict = await verdictOf(operands, flags);
  if (flags.out) {
    await keepResults(operands, flags.out);
    await writeArtifacts(verdict, flags.out);
    progress(`Report: ${join(flags.out, 'report.html')}`);
  }
  await printVerdict(verdict, { json: flags.json, decide: true });
  return EXIT_CODES[verdict.verdict];
}
