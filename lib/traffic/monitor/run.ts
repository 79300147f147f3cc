import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { refuseUsersFiles } from '../../check/own-files.ts';
import { writeAtomic, writeJson } from '../../core/write.ts';
import type { Monitoring } from '../../model/monitoring.ts';
import { LANGUAGES, type LanguageCode } from '../../report/languages/index.ts';
import { monitorJson } from '../../report/monitor-json.ts';
import { monitorPage } from '../../report/pages/monitor-page.ts';
import { type MonitorOptions, monitor } from './monitor.ts';

export const MONITOR_FILES = { json: 'monitor.json', page: 'monitor.html' };

export async function runMonitor(options: MonitorOptions & { out: string; lang: LanguageCode }): Promise<Monitoring> {
  const [json = '', page = ''] = [MONITOR_FILES.json, MONITOR_FILES.page].map((name) => join(options.out, name));
  await refuseUsersFiles({ [json]: 'monitor', [page]: 'page' });
  // A run that ends in an error must not leave the last one's "no alarm" in place. Writing tells of a bad folder.
  await Promise.allSettled([rm(json), rm(page)]);
  const report = await monitor(options);
  await writeJson(json, monitorJson(report));
  await writeAtomic(page, monitorPage(report, LANGUAGES[options.lang]));
  return report;
}
