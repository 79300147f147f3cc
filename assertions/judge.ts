import { existsSync } from 'node:fs';
import { announceOnce } from '../lib/core/announce.ts';
import { inlineOrFile, refuseNewerFormat } from '../lib/core/document.ts';
import { InputError, messageOf } from '../lib/core/errors.ts';
import { companionPath, suitePath } from '../lib/core/files.ts';
import { asObject, asStrings, toList } from '../lib/core/json.ts';
import { NAME, parseAs } from '../lib/core/validate.ts';
import { callerFor } from '../lib/gateway/ask.ts';
import { type CalibrationRecord, CalibrationSchema, lackOfAuthority } from '../lib/judge/authority.ts';
import { cachingJudge } from '../lib/judge/cache.ts';
import type { Judgement } from '../lib/judge/judgement.ts';
import { judgeContext, judgeFingerprint, judgeInput, type Material } from '../lib/judge/prompt.ts';
import type { Rubric } from '../lib/judge/rubric.ts';
import { scaleScore } from '../lib/model/check.ts';
import { unreadFault } from '../lib/model/messages.ts';
import { type Assertion, defineAssertion, isRehearsal, type Subject } from '../lib/promptfoo/plugin/assertion.ts';
import { judgeAccount, loadJudgeRubric } from '../lib/promptfoo/plugin/judge-config.ts';
import { isCacheOn } from '../lib/promptfoo/plugin/library.ts';
import { isolate, oneLine, quote } from '../lib/text/display.ts';

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  required: ['rubric'],
  properties: {
    rubric: { ...NAME, description: 'The path of a rubric.' },
    calibration: {
      ...NAME,
      description: 'What `calibrate` wrote. By default `NAME.calibration.json`, beside the rubric.',
    },
    authority: {
      enum: ['calibrated', 'blocking', 'advisory'],
      default: 'calibrated',
      description: 'The last two override the calibration, and the verdict says so.',
    },
  },
} as const;

async function readCalibration(path: string): Promise<CalibrationRecord | undefined> {
  if (!existsSync(path)) return undefined;
  const document = await inlineOrFile(path, undefined);
  refuseNewerFormat(document, path);
  return parseAs(CalibrationSchema, document, path);
}

async function askJudge(
  rubric: Rubric,
  subject: Subject,
  shown: Pick<Material, 'input' | 'reference'>,
): Promise<Judgement> {
  const { output, context, row } = subject;
  try {
    const { account, env } = judgeAccount(context.provider);
    const caller = callerFor({ ...account, ...rubric }, env);
    const judge = cachingJudge(rubric, caller, await isCacheOn());
    const criteria = asStrings(toList(row.rubric));
    return await judge({
      ...shown,
      answers: [output],
      transcript: subject.transcript,
      criteria,
    });
  } catch (error) {
    return { reason: messageOf(error), calls: 0, usd: 0, requestIds: [] };
  }
}

/** Has a model grade the answer against a rubric. Its failure counts only once it is calibrated against people. */
export const judge: Assertion = defineAssertion(
  'judge',
  OptionsSchema,
  async (subject, { authority = 'calibrated', ...files }) => {
    const path = suitePath(subject.suiteFolder, files.rubric);
    const rubric = await loadJudgeRubric(path, files.rubric);
    if (rubric.transcript && !subject.transcript)
      throw new InputError(`${files.rubric} asks for the transcript, and this provider returns none.`);
    const unread = rubric.transcript && unreadFault(subject.transcript);
    if (unread) throw new InputError(unread);
    const record = await readCalibration(
      files.calibration ? suitePath(subject.suiteFolder, files.calibration) : companionPath(path, 'calibration.json'),
    );

    const { vars = {}, prompt = '' } = subject.context;
    // A test that the suite writes itself has its fields as plain variables.
    const item = asObject(vars.item ?? (rubric.input && vars));
    const input = judgeInput(item, rubric);
    if (rubric.input && input === undefined)
      throw new InputError(`${files.rubric} shows the judge "${rubric.input}", and this row has no such field.`);
    if (isRehearsal(subject.context)) return { outcome: 'pass', reason: '' };
    const shown = judgeContext(item, input ?? prompt, subject.laterTurns);

    const { score, reason, calls, usd, requestIds, cached, simulated = false } = await askJudge(rubric, subject, shown);
    const fingerprint = judgeFingerprint(rubric);
    const lack = lackOfAuthority(record, fingerprint, simulated || score === undefined, {
      hasInput: input !== undefined,
      hasReference: shown.reference !== undefined,
    });
    const why = { calibrated: lack, advisory: 'the suite says so', blocking: undefined }[authority];
    if (why)
      announceOnce(
        `ADVISORY: the judge of ${files.rubric} blocks nothing, because ${why}. See "avalai-eval calibrate --help".`,
      );
    const advisory = why === undefined ? undefined : true;
    const metadata = {
      judge: {
        model: rubric.model,
        fingerprint,
        errors: lack ? undefined : record?.errors,
        score,
        calls,
        cost: usd,
        request_ids: requestIds,
        cached,
      },
    };
    if (score === undefined)
      return {
        outcome: 'error',
        reason: calls > 0 ? `The judge's verdict was unreadable twice: ${quote(reason, 1000)}` : reason,
        advisory,
        metadata,
      };

    const passed = score >= (rubric.passMark ?? 1);
    const grade = rubric.passMark ? `${score} of 5 (pass mark ${rubric.passMark})` : passed ? 'pass' : 'fail';
    const said = `Judged ${grade}: ${isolate(oneLine(reason, 1000))}`;
    return {
      outcome: passed ? 'pass' : 'fail',
      score: rubric.kind === 'scale' ? scaleScore(score) : undefined,
      reason: why ? `ADVISORY, because ${why}. ${said}` : said,
      advisory,
      metadata,
    };
  },
);
