import { ownCommand } from '../core/own-command.ts';
import type { Mapping } from './formats/call-log.ts';

const MINED = 'datasets/mined.jsonl';

/** The words of the command that makes cases of these requests. */
export function mineWords(
  { logs, map = {} }: { logs: readonly string[]; map?: Mapping },
  ids: readonly string[],
): string[] {
  const mapping = Object.entries(map).flatMap(([field, path]) => ['--map', `${field}=${path}`]);
  const paths = logs.map((path) => (path.startsWith('-') ? `./${path}` : path));
  return ownCommand('mine', ...paths, ...mapping, '--into', MINED, '--request-id', ids.join(','));
}
