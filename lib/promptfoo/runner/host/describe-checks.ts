// All that a test's grade depends on, as fingerprints, so that two versions of a suite can be set side by side.
import { asObject, asObjects, asStrings, isObject, type JsonObject, leaves, mapValues } from '../../../core/json.ts';
import type { PlannedAssertion, PlannedChecks } from '../plan.ts';
import { filesNamedBy, isCode, readContents } from './named-files.ts';

/** These call a model, or need the run itself, so two gradings of one answer may differ. */
const UNSTEADY =
  /^(not-)?(llm-|g-eval|model-graded|factuality|answer-rel|context-|conversation-|search-|similar|classifier|moderation|pi$|select-best|max-score|trace-|trajectory:)/;
const OWN = /^package:promptfoo-avalai:/;
const WORD = /[\p{L}\p{N}_-]+(\.\w+)?/gu;

function withMembers(assertion: JsonObject): JsonObject[] {
  return [assertion, ...asObjects(assertion.assert).flatMap(withMembers)];
}

export class CheckDescriber {
  /** By fingerprint. */
  readonly assertions: Record<string, PlannedAssertion> = {};
  readonly #folder: string;
  readonly #fingerprint: (value: unknown) => string;
  readonly #known = new Map<string, { fingerprint: string; contents: Record<string, string> }>();

  constructor(folder: string, fingerprint: (value: unknown) => string) {
    this.#folder = folder;
    this.#fingerprint = fingerprint;
  }

  /** `test` is plain JSON, and `metadata` the part of its metadata that a check may read. */
  describe(test: JsonObject, metadata: JsonObject, hooks: unknown): PlannedChecks {
    const { transform, postprocess, rubricPrompt, provider } = asObject(test.options);
    const vars = asObject(test.vars);
    const fields = isObject(vars.item) ? { ...vars, ...vars.item, item: undefined } : vars;
    return {
      assertions: asObjects(test.assert).map((assertion) => this.#describeAssertion(assertion)),
      values: mapValues({ ...metadata, ...fields }, (value) =>
        String(value).startsWith('file://') ? this.#read(value).fingerprint : this.#fingerprint(value),
      ),
      transform: this.#read(transform ?? postprocess).fingerprint,
      scoring: this.#read([test.threshold, test.assertScoringFunction, rubricPrompt, provider, hooks]).fingerprint,
      isWeighed: (test.threshold ?? test.assertScoringFunction) !== undefined,
    };
  }

  /** A value with the files that it names, and the code that those import. */
  #read(value: unknown): { fingerprint: string; contents: Record<string, string> } {
    const key = JSON.stringify(value) ?? '';
    let known = this.#known.get(key);
    if (!known) {
      const contents = readContents(
        asStrings(leaves(value)).flatMap((text) => filesNamedBy(text, this.#folder)),
        this.#folder,
      );
      known = { fingerprint: this.#fingerprint([value, Object.values(contents)]), contents };
      this.#known.set(key, known);
    }
    return known;
  }

  #describeAssertion(assertion: JsonObject): string {
    const { fingerprint, contents } = this.#read(assertion);
    if (fingerprint in this.assertions) return fingerprint;
    const members = withMembers(assertion);
    const isJudge = members.some(({ value }) => value === 'package:promptfoo-avalai:judge');
    const inline = members.flatMap(({ type, value }) =>
      /javascript|python|ruby/.test(String(type)) && !OWN.test(String(value)) ? String(value) : [],
    );
    const code = [...inline, ...Object.entries(contents).flatMap(([path, text]) => (isCode(path) ? text : []))];
    const isSteady = !isJudge && !members.some(({ type }) => UNSTEADY.test(String(type)));
    const words = (texts: readonly string[]): string[] => [...new Set(texts.flatMap((text) => text.match(WORD) ?? []))];
    const shown = isJudge ? ['input reference reference_answer rubric', ...Object.values(contents)] : ['query context'];
    this.assertions[fingerprint] = {
      codeWords: words(code),
      reads: isSteady ? undefined : words([JSON.stringify(assertion).replaceAll('.', ' '), ...shown]),
    };
    return fingerprint;
  }
}
