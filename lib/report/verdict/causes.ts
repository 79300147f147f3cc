// What `--blame` found, as every format shows it.
import type { Cause } from '../../model/cause.ts';
import type { Verdict } from '../../model/verdict.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { type ShownChange, showChange } from './changes.ts';

export interface ShownCause {
  sentence: string;
  edits: ShownChange[];
}

function showCause(cause: Cause, language: Language): ShownCause {
  const { causes: words } = language.verdict;
  const edits = cause.edits.map(({ kind, file, line, ...edit }): ShownChange => {
    const place = file ? `${language.format.name(line ? `${file}:${line}` : file)}: ` : '';
    const { title, lines } =
      kind === 'commit'
        ? { title: words.commit(edit.commit, edit.name), lines: [] }
        : showChange({ kind, ...edit }, language);
    return { title: place + title, lines };
  });
  return { sentence: cause.status === 'confirmed' ? words.confirmed(cause) : words.notFound(cause), edits };
}

export function shownCauses({ suites }: Verdict, language = en): ShownCause[] {
  return suites.flatMap(({ causes = [] }) => causes.map((cause) => showCause(cause, language)));
}
