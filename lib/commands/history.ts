import { join } from 'node:path';
import { askGit, filesChanged, findTop } from '../checkout/git.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import type { History } from '../model/history.ts';
import { historyJson } from '../report/history/json.ts';
import { historyPage } from '../report/history/page.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { readHistory } from '../store/history-runs.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';

/** Git is asked only about the runs that a reader is pointed to. A commit that it does not have is left as it is. */
async function addReleases({ runs, tracks }: History): Promise<void> {
  const top = await findTop('.');
  const turns = tracks.flatMap(({ cases, falls }) => [
    ...cases.map(({ since }) => since),
    ...falls.map(({ from }) => from),
  ]);
  for (const place of new Set(turns)) {
    const [run, before] = [runs[place ?? -1], runs[(place ?? 0) - 1]?.commit];
    if (!top || !run?.commit || !/^[\da-f]+$/.test(run.commit + (before ?? ''))) continue;
    run.release = (await askGit(top, 'describe', '--contains', run.commit))?.replace(/[~^].*/, '');
    run.changedFiles = before ? await filesChanged(top, before, run.commit).catch(() => undefined) : undefined;
  }
}

export async function runHistory(
  paths: readonly string[],
  options: { candidate?: string; out: string; lang: LanguageCode },
): Promise<{ history: History; page: string }> {
  const history = await readHistory(paths, options.candidate);
  await addReleases(history);
  const [json, page] = [historyJson(history), join(options.out, 'history.html')];
  await refuseUsersFiles({ [join(options.out, 'history.json')]: OPENINGS.history, [page]: OPENINGS.page });
  await writeJson(join(options.out, 'history.json'), json);
  await writeAtomic(page, historyPage(history, LANGUAGES[options.lang]));
  return { history, page };
}
