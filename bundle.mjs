// Bundles the pages' scripts and styles into one module, so that writing a page reads no file.
import { writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { buildSync } from 'esbuild';

const pages = join(import.meta.dirname, 'lib/report/html');

function bundlesOf(pattern) {
  const { outputFiles } = buildSync({
    absWorkingDir: pages,
    entryPoints: [pattern],
    bundle: true,
    minify: true,
    write: false,
    outdir: 'unused',
  });
  return Object.fromEntries(outputFiles.map(({ path, text }) => [parse(path).name, text.trim()]));
}

const bundles = { scripts: bundlesOf('browser/entries/*.ts'), styles: bundlesOf('styles/*.css') };
writeFileSync(
  join(pages, 'bundles.generated.ts'),
  `// Written by bundle.mjs.\nexport const BUNDLES = ${JSON.stringify(bundles, null, 2)};\n`,
);
