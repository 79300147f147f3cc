// A change of a prompt's file, made in recorded requests, which have the values that its template was filled with.
import { InputError, problemList } from '../../core/errors.ts';
import { asObjects, type JsonObject, withoutUndefined } from '../../core/json.ts';
import { contentText } from '../../model/messages.ts';
import { VARIES } from '../../model/rewrite.ts';
import { textSwaps } from '../../search/edits.ts';
import { quote } from '../../text/display.ts';
import { splitPieces } from '../../text/pieces.ts';
import { isInstruction } from '../../wire/native.ts';
import { rewriteRequest } from '../../wire/rewrite.ts';
import { ROUTES } from '../../wire/table.ts';
import type { Resendable, WireRequest } from './resend.ts';

/** As Jinja, Mustache, JavaScript and Python write one. */
const VARIABLE = /\{\{[^{}]*\}\}|\{%[^{}]*%\}|\$\{[^{}]*\}|\{[A-Za-z_][\w.]*\}|%\(\w+\)s/g;

export interface PromptChange {
  /** Equal for equal changes. */
  identity: unknown;
  touches(request: Resendable): boolean;
  apply(request: WireRequest): WireRequest;
  /** Throws when some part of the change has touched no request. */
  refuseUnused(): void;
}

const variablesIn = (text: string): string[] => text.match(VARIABLE) ?? [];
const masked = (text: string): string => text.replace(VARIABLE, VARIES);

export function editedPrompt(file: string, before: string, after: string): PromptChange {
  // Undoing the way back is making the change.
  const swapsBetween = (write: (text: string) => string) =>
    textSwaps(splitPieces(write(after)), splitPieces(write(before)), VARIES);
  for (const { before: now = '', after: old = '' } of swapsBetween((text) => text)) {
    const isDeleted = now === '' && !masked(old).startsWith(VARIES) && !masked(old).endsWith(VARIES);
    if (!isDeleted && variablesIn(now).join() !== variablesIn(old).join())
      throw new InputError(
        `${file}: the edit ${quote(now || old, 100)} adds, moves or drops a variable, whose value a recorded request does not give. Leave it out here, and test it with "check".`,
      );
  }
  const edits = swapsBetween(masked);
  if (edits.length === 0)
    throw new InputError(`${file} has no edit of a sentence or a list item, so there is nothing to try.`);
  const rewrite = { texts: edits.map(({ swap }) => swap) };
  const used = new Set<number>();
  return {
    identity: rewrite,
    touches({ original: { route, request } }) {
      const { matched } = rewriteRequest(ROUTES[route], request, rewrite);
      for (const place of matched) used.add(place);
      return matched.length > 0;
    },
    apply: ({ route, request }) => ({
      route,
      request: { ...request, ...rewriteRequest(ROUTES[route], request, rewrite).fields },
    }),
    refuseUnused() {
      const unused = edits.flatMap(({ before: now, after: old }, place) =>
        used.has(place) ? [] : quote(old ?? now, 100),
      );
      if (unused.length > 0)
        throw problemList(
          `These edits of ${file} fit no recorded request. Give --against the version that made the logs`,
          unused,
        );
    },
  };
}

function withInstructions({ route, request }: WireRequest, text: string): JsonObject {
  const replaced = (turns: unknown): JsonObject[] => {
    const all = asObjects(turns);
    return [
      { role: all.find(isInstruction)?.role ?? 'system', content: text },
      ...all.filter((turn) => !isInstruction(turn)),
    ];
  };
  if (route === 'gemini') return { system_instruction: undefined, systemInstruction: { parts: [{ text }] } };
  if (route === 'messages') return { system: text };
  if (route === 'chat') return { messages: replaced(request.messages) };
  return { instructions: text, input: Array.isArray(request.input) ? replaced(request.input).slice(1) : request.input };
}

/** The file takes the place of the instructions that share a sentence with it, so a program's other prompts stay. */
export function wholePrompt(file: string, text: string): PromptChange {
  const [variable] = variablesIn(text);
  if (variable)
    throw new InputError(
      `${file} has the variable ${variable}. Add --against REF, so that only its edits are made in the recorded prompts.`,
    );
  const sentences = splitPieces(text)
    .filter(({ isHeading }) => !isHeading)
    .map((piece) => piece.text);
  const fits = (instructions: string): boolean => sentences.some((sentence) => instructions.includes(sentence));
  let isUsed = false;
  return {
    identity: text,
    touches({ sent }) {
      const isTouched = fits(
        sent
          .filter(isInstruction)
          .map(({ content }) => contentText(content))
          .join('\n'),
      );
      isUsed ||= isTouched;
      return isTouched;
    },
    apply: (wire) => ({
      route: wire.route,
      request: withoutUndefined({ ...wire.request, ...withInstructions(wire, text.trim()) }),
    }),
    refuseUnused() {
      if (!isUsed)
        throw new InputError(
          `${file} shares no sentence with the instructions of any recorded request. Add --against REF, with the version that made the logs.`,
        );
    },
  };
}
