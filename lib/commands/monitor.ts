import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomic, writeJson } from '../core/write.ts';
import type { Monitoring } from '../model/monitoring.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { monitorJson } from '../report/monitor/json.ts';
import { monitorPage } from '../report/monitor/page.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { type MonitorOptions, monitor } from '../traffic/monitor/monitor.ts';

export const MONITOR_FILES = { json: 'monitor.json', page: 'monitor.html' };
const HOUR_MS = 3_600_000;
/** The Persian page shows Tehran's time, so its days begin at midnight there. */
const TEHRAN_MS = 3.5 * HOUR_MS;

export async function runMonitor(options: MonitorOptions & { out: string; lang: LanguageCode }): Promise<Monitoring> {
  const [json = '', page = ''] = [MONITOR_FILES.json, MONITOR_FILES.page].map((name) => join(options.out, name));
  await refuseUsersFiles({ [json]: OPENINGS.monitor, [page]: OPENINGS.page });
  // A run that ends in an error must not leave the last one's "no alarm" in place. Writing tells of a bad folder.
  await Promise.allSettled([rm(json), rm(page)]);
  const report = await monitor({
    ...options,
    zoneMs: options.lang === 'fa' && options.window > HOUR_MS ? TEHRAN_MS : 0,
  });
  await writeJson(json, monitorJson(report));
  await writeAtomic(page, monitorPage(report, LANGUAGES[options.lang]));
  return report;
}
