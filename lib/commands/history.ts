import { join } from 'node:path';
import { writeAtomic, writeJson } from '../core/write.ts';
import type { History } from '../model/history.ts';
import { historyJson } from '../report/history/json.ts';
import { historyPage } from '../report/history/page.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { readHistory } from '../store/history-runs.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';

export async function runHistory(
  paths: readonly string[],
  options: { candidate?: string; out: string; lang: LanguageCode },
): Promise<{ history: History; page: string }> {
  const history = await readHistory(paths, options.candidate);
  const [json, page] = [historyJson(history), join(options.out, 'history.html')];
  await refuseUsersFiles({ [join(options.out, 'history.json')]: OPENINGS.history, [page]: OPENINGS.page });
  await writeJson(join(options.out, 'history.json'), json);
  await writeAtomic(page, historyPage(history, LANGUAGES[options.lang]));
  return { history, page };
}
