import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { InputError, messageOf } from '../core/errors.ts';
import { openDatabase } from '../core/lock.ts';
import type { Span } from './span.ts';

/** In characters. Far more than an agent's longest run, and little enough to hold in memory. */
const MAX_TRACE = 64 * 2 ** 20;

/**
 * Holds spans until every file has been read, because a trace may go on in any later batch or file. SQLite keeps them
 * in a temporary file that has no name, so memory stays small and nothing is left behind.
 */
export class Spool {
  readonly #database: DatabaseSync = openDatabase('');
  readonly #insert: StatementSync;

  constructor() {
    this.#database.exec('PRAGMA journal_mode = OFF; CREATE TABLE spans (trace TEXT, place TEXT, span TEXT); BEGIN');
    this.#insert = this.#database.prepare('INSERT INTO spans VALUES (?, ?, ?)');
  }

  add(trace: string, place: string, span: Span): void {
    try {
      this.#insert.run(trace, place, JSON.stringify(span));
    } catch (error) {
      throw new InputError(
        `The traces do not fit in the temporary folder: ${messageOf(error)}. Set TMPDIR to a larger one.`,
      );
    }
  }

  /** Each trace, in the order in which they were first seen. A span that was exported twice comes once. */
  *traces(): Generator<{ spans: Span[]; place: string }> {
    this.#database.exec('CREATE INDEX by_trace ON spans (trace)');
    const spansOf = this.#database.prepare('SELECT place, span FROM spans WHERE trace = ? ORDER BY rowid');
    const ids = this.#database.prepare('SELECT trace FROM spans GROUP BY trace ORDER BY min(rowid)');
    for (const { trace = '' } of ids.iterate()) {
      const spans = new Map<unknown, Span>();
      let [size, place] = [0, ''];
      for (const row of spansOf.iterate(trace)) {
        const text = String(row.span);
        place ||= String(row.place);
        size += text.length;
        if (size > MAX_TRACE)
          throw new InputError(
            `${place}: the trace ${trace} is over the limit of 64 MB. Give each request its own trace id.`,
          );
        const span: Span = JSON.parse(text);
        spans.set(span.id === undefined || span.kind === 'event' ? text : `${span.id} ${span.start}`, span);
      }
      yield { spans: [...spans.values()], place };
    }
  }

  close(): void {
    this.#database.close();
  }
}
