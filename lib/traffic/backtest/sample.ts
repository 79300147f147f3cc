// One call of each conversation in the logs, in a seeded order. The requests wait on disk, so memory stays small.
import type { DatabaseSync } from 'node:sqlite';
import { InputError } from '../../core/errors.ts';
import { unitHash } from '../../core/hash.ts';
import { asText, parseVerbatim, toList } from '../../core/json.ts';
import { openDatabase } from '../../core/lock.ts';
import type { Backtest, Obstacle } from '../../model/backtest.ts';
import { oneLine } from '../../text/display.ts';
import { detectLanguage } from '../../text/language.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { lastQuestion } from '../formats/bodies.ts';
import type { Mapping } from '../formats/call-log.ts';
import { countSkip, requestsIn } from '../read.ts';
import { type Request, readLabel } from '../request.ts';
import { type Answer, calledTools, readShortAnswer } from './aspects.ts';
import { conversationFinder } from './conversations.ts';
import { type Resendable, toResendable } from './resend.ts';

/** More than any verdict needs, also on a rare category. */
const MOST_REQUESTS = 5000;
/** With fewer requests a category could never be called the same. Those of smaller ones count as one. */
const LEAST_IN_CATEGORY = 40;
const MOST_CATEGORIES = 12;

export interface Sampled {
  /** What `mine --request-id` takes. */
  id: string;
  model: string;
  recorded: Answer;
  categories: string[];
  load(): Resendable;
}

export interface SampleOptions {
  logs: readonly string[];
  map?: Mapping;
  by?: string;
  baseline?: string;
  /** Whether the change does anything to this request. */
  touches(request: Resendable): boolean;
}

/** By default: what production did, and the user's language. */
function readCategories(request: Request, { recorded, sent }: Resendable, by: string | undefined): string[] {
  if (by) return [`${by}=${asText(toList(readLabel(request, by) ?? [])[0] ?? '')}`];
  return [
    `answer=${oneLine(readShortAnswer(recorded) ?? calledTools(recorded), 60)}`,
    `language=${detectLanguage(lastQuestion(sent))}`,
  ];
}

export class Sample {
  calls = 0;
  readonly skipped: Backtest['skipped'] = {};
  readonly unread: Backtest['unread'] = {};
  readonly #database: DatabaseSync = openDatabase('');

  skip(obstacle: Obstacle): void {
    this.skipped[obstacle] = (this.skipped[obstacle] ?? 0) + 1;
  }

  /** The conversations with the lowest hashes are kept, which is a fair draw that needs no second pass. */
  async read({ logs, map, by, baseline, touches }: SampleOptions): Promise<Sampled[]> {
    const database = this.#database;
    database.exec(
      'PRAGMA journal_mode = OFF; CREATE TABLE kept (place REAL PRIMARY KEY, pick REAL, outline TEXT, request TEXT); BEGIN',
    );
    const keep = database.prepare(
      'INSERT INTO kept VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET pick = excluded.pick, outline = excluded.outline, request = excluded.request WHERE excluded.pick < pick',
    );
    const lastPlace = database.prepare(`SELECT place FROM kept ORDER BY place LIMIT 1 OFFSET ${MOST_REQUESTS - 1}`);
    const findConversation = conversationFinder(database);
    let [limit, added] = [1, 0];
    const reading = { fields: toList(by), map, resends: true };
    for await (const request of requestsIn(logs, { ...reading, onSkip: (skip) => countSkip(this.unread, skip) })) {
      const place = unitHash(findConversation(request));
      for (const [index, call] of request.spans?.entries() ?? []) {
        this.calls++;
        const found = toResendable(call, baseline);
        if (typeof found === 'string') this.skip(found);
        else if (!touches(found)) this.skip('untouched');
        else if (place <= limit) {
          const { model, recorded } = found;
          const outline = { id: request.id, model, recorded, categories: readCategories(request, found, by) };
          keep.run(place, unitHash([request.id, index]), JSON.stringify(outline), JSON.stringify(found));
          if (++added % (MOST_REQUESTS / 5) > 0) continue;
          limit = Number(lastPlace.get()?.place ?? 1);
          database.prepare('DELETE FROM kept WHERE place > ?').run(limit);
        }
      }
    }
    const load = database.prepare('SELECT request FROM kept WHERE place = ?');
    const rows = database.prepare(`SELECT place, outline FROM kept ORDER BY place LIMIT ${MOST_REQUESTS}`).iterate();
    const requests: Sampled[] = Array.from(rows, ({ place = 0, outline }) => ({
      ...JSON.parse(String(outline)),
      load: () => parseVerbatim(String(load.get(place)?.request)),
    }));
    if (by && requests.length > 0 && requests.every(({ categories }) => categories[0] === `${by}=`))
      throw new InputError(
        `--by ${by}: no request has this field. Give model, language, or the name of a label in the logs.`,
      );
    return requests;
  }

  close(): void {
    this.#database.close();
  }
}

/** Leaves each request the categories that are worth a question, and returns those. */
export function fixCategories(requests: readonly Pick<Sampled, 'categories'>[]): string[] {
  const large = (): string[] =>
    [
      ...Map.groupBy(
        requests.flatMap(({ categories }) => categories),
        (name) => name,
      ),
    ]
      .filter(([, all]) => all.length >= LEAST_IN_CATEGORY)
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([name]) => name);
  const kept = large().slice(0, MOST_CATEGORIES);
  const shown = new Map(kept.map((name) => [name, scrub(name)]));
  for (const request of requests)
    request.categories = request.categories.map((name) => shown.get(name) ?? `${name.split('=')[0]}=(others)`);
  return large().filter((name) => !requests.every(({ categories }) => categories.includes(name)));
}
