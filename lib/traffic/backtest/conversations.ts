// Which requests of a log are one conversation. How they open does not tell: many share a greeting, or a prompt's examples.
import type { DatabaseSync } from 'node:sqlite';
import { fingerprint } from '../../core/hash.ts';
import { contentText } from '../../model/messages.ts';
import type { Request } from '../request.ts';

/** With no session's id, a request goes on from an earlier one that has its user's turns so far. Each is continued once. */
export function conversationFinder(database: DatabaseSync): (request: Request) => string {
  database.exec('CREATE TABLE ends (turns TEXT, conversation TEXT); CREATE INDEX by_turns ON ends (turns)');
  const add = database.prepare('INSERT INTO ends VALUES (?, ?)');
  const remove = database.prepare(
    'DELETE FROM ends WHERE rowid = (SELECT max(rowid) FROM ends WHERE turns = ?) RETURNING conversation',
  );
  const take = (turns: readonly string[]) => remove.get(fingerprint(turns))?.conversation;
  return ({ id, conversation, sent }) => {
    if (conversation !== undefined) return conversation;
    const turns = sent.filter(({ role }) => role === 'user').map(({ content }) => contentText(content));
    const inSameTurn = sent.at(-1)?.role === 'tool' ? take(turns) : undefined;
    const found = String(inSameTurn ?? take(turns.slice(0, -1)) ?? fingerprint([id, turns]));
    add.run(fingerprint(turns), found);
    return found;
  };
}
