// The one use of a second YAML library. js-yaml, which Promptfoo reads with and is far faster, cannot keep comments.
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isSeq,
  type Node,
  parseAllDocuments,
  parseDocument,
  visit,
  type YAMLMap,
} from 'yaml';
import { InputError } from '../../core/errors.ts';
import { asObject, toList } from '../../core/json.ts';
import { parseList } from '../read/list.ts';
import { changesTo, edited, type FieldChange, type RowEdit } from './edit.ts';

/** Every scalar is kept as text, so 0912 and 1.10 are written back as they were typed. */
const AS_TEXT = { schema: 'failsafe', logLevel: 'silent' } as const;

/** The node and all that it holds. */
function nodesIn(node: Node): Node[] {
  const nodes: Node[] = [];
  visit(node, {
    Node: (_, inner) => {
      nodes.push(inner);
    },
  });
  return nodes;
}

/** A copy that stands by itself, with no anchors or comments of the original. */
function copyNode(node: Node): Node {
  const copy = node.clone() as Node;
  for (const inner of nodesIn(copy))
    Object.assign(inner, { anchor: undefined, comment: undefined, commentBefore: undefined });
  return copy;
}

/** Puts a copy in place of each alias of these anchors, so that a change to one row reaches no other. */
function writeOutAliases(document: Document, anchors: readonly string[]): void {
  if (anchors.length === 0) return;
  visit(document, {
    Alias: (_, alias) => {
      const target = anchors.includes(alias.source) ? alias.resolve(document) : undefined;
      return target && Object.assign(copyNode(target), { comment: alias.comment, commentBefore: alias.commentBefore });
    },
  });
}

/** The mapping that `get` finds, once it is neither an alias nor what an alias points to. */
function ownMap(document: Document, get: () => unknown): YAMLMap | undefined {
  const node = get();
  writeOutAliases(document, toList(isAlias(node) ? node.source : isMap(node) ? node.anchor : undefined));
  const own = get();
  return isMap(own) ? own : undefined;
}

function setValue(document: Document, map: YAMLMap, { key, value }: FieldChange): void {
  const node = parseDocument(dump(value ?? null, { lineWidth: -1, noRefs: true }), AS_TEXT).contents;
  const old: unknown = map.get(key, true);
  if (node && isNode(old)) {
    writeOutAliases(
      document,
      nodesIn(old).flatMap(({ anchor }) => toList(anchor)),
    );
    // The comments of the old value stay with the new one.
    const comments =
      nodesIn(old)
        .flatMap(({ commentBefore, comment }) => [commentBefore, comment])
        .filter(Boolean)
        .join('\n') || undefined;
    Object.assign(node, isMap(node) || isSeq(node) ? { commentBefore: comments } : { comment: comments });
  }
  if (value === undefined) map.delete(key);
  else map.set(key, node);
}

/** The YAML list with its edits made, and its comments, quotes and order of keys kept. */
export function editedYaml(path: string, source: string, edits: ReadonlyMap<number, RowEdit>): string {
  const records = parseList(path, source).map(({ value }) => asObject(value));
  const documents = parseAllDocuments(source, AS_TEXT);
  const document = documents.find(({ contents }) => isSeq(contents));
  const list = document?.contents;
  if (document && isSeq(list)) {
    // An empty entry of the list is no row.
    const places = [...list.items.keys()].filter((at) => isMap(list.items[at]) || isAlias(list.items[at]));
    for (const [index, edit] of edits) {
      for (const change of changesTo(records[index] ?? {}, edit)) {
        const row = ownMap(document, () => list.items[places[index] ?? -1]);
        const map = change.within === undefined ? row : ownMap(document, () => row?.get(change.within, true));
        if (map) setValue(document, map, change);
      }
    }
  }

  // Two parsers read this file, so the result is kept only if it reads back as exactly the edited rows.
  const readable = documents.every(({ errors }) => errors.length === 0);
  const text = readable ? documents.map((each) => each.toString({ lineWidth: 0 })).join('') : '';
  const wanted = records.map((record, index) => edited(record, edits.get(index)));
  if (
    isDeepStrictEqual(
      parseList(path, text).map(({ value }) => value),
      wanted,
    )
  )
    return text;
  throw new InputError(
    `${path} cannot be changed without changing other values in it, so nothing was imported. Write its rows without tags or complex keys, or save it as JSONL.`,
  );
}
