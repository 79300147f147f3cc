// Asks one target what the suite will ask of it. Only the suite's own options, sent together, can fail it.
import { asObject, type JsonObject } from '../core/json.ts';
import type { Finished } from '../gateway/agent/loop.ts';
import { GatewayFault } from '../gateway/fault.ts';
import { readVerdict } from '../judge/judgement.ts';
import { judgeMessages } from '../judge/prompt.ts';
import { type EmbeddingOptions, embeddingRequest } from '../promptfoo/plugin/embedding-config.ts';
import { quote } from '../text/display.ts';
import { embeddings } from '../wire/embeddings.ts';
import type { Settings } from '../wire/route.ts';
import { ROUTES } from '../wire/table.ts';
import { CAPABILITIES, type Capability, lacksAnswer, SAY_OK } from './capabilities.ts';
import type { ProbeResult } from './checkup.ts';
import type { ProbeRequest, Prober } from './prober.ts';
import { findRefusedOption, without } from './refusal.ts';
import type { ModelToProbe, TextTarget } from './targets.ts';

/** It leaves a reasoning model room to think, and still bounds the bill of a call that is not the suite's own. */
const STAND_IN_OUTPUT_TOKENS = 1000;
/** OpenAI refuses `json_object` unless a message has the word JSON in it. */
const SAY_OK_IN_JSON = 'Reply with: {"JSON": "ok"}';

interface Probe extends ProbeRequest {
  fault(run: Finished): string | false;
}

function probedOptions(settings: Settings): JsonObject {
  return { ...settings, ...settings.passthrough };
}

function userSays(content: string): JsonObject[] {
  return [{ role: 'user', content }];
}

function toProbeResult({ name, fault }: Pick<Probe, 'name' | 'fault'>, run: Finished, needed: boolean): ProbeResult {
  const problem = run.fault?.message ?? (lacksAnswer(run) || fault(run));
  return { name, ok: !problem, needed, detail: problem || `${run.exchanges[0]?.latencyMs} ms` };
}

/** One odd reply of a model should not fail a suite, so it is asked once more, as a judge is in a run. */
async function askTwice(prober: Prober, target: TextTarget, settings: Settings, probe: Probe): Promise<Finished> {
  const run = await prober.converse(ROUTES[target.route], settings, probe);
  return run.fault || toProbeResult(probe, run, true).ok ? run : prober.converse(ROUTES[target.route], settings, probe);
}

function openingProbe(target: TextTarget): Probe {
  if (target.kind === 'judge')
    return {
      name: 'verdict',
      messages: judgeMessages(target.rubric, { input: SAY_OK, answers: ['ok'] }),
      fault: ({ text }) =>
        !readVerdict(text, target.rubric, []) &&
        `it cannot be read: ${quote(text)}. Give the rubric another model, or a higher "max_output_tokens".`,
    };
  const wantsJson = asObject(probedOptions(target.settings).response_format).type === 'json_object';
  const prompt = wantsJson ? SAY_OK_IN_JSON : SAY_OK;
  const followUps = target.uses.some((use) => use.followUps) ? [prompt] : [];
  return { name: 'text', messages: userSays(prompt), followUps, fault: () => false };
}

function refusedOption({ kind, settings }: TextTarget, option: string | undefined, { message }: Error): ProbeResult {
  if (!option) return { name: 'options', ok: false, needed: true, detail: `${message} Several options are refused.` };
  const written = option in (settings.passthrough ?? {}) ? `passthrough.${option}` : option;
  const fix =
    kind === 'judge' && option === 'response_format'
      ? 'A judge needs a JSON schema, so give the rubric another model.'
      : `It is accepted without "${written}".`;
  const name = CAPABILITIES.find((capability) => capability.option === option)?.name ?? written;
  return { name, ok: false, needed: true, detail: `${message} ${fix}` };
}

async function probeUsed(
  prober: Prober,
  target: TextTarget,
  accepted: Settings,
  run: Finished,
): Promise<ProbeResult[]> {
  const results: ProbeResult[] = [];
  for (const capability of CAPABILITIES.filter(({ isUsed }) => isUsed(probedOptions(accepted)))) {
    const { name, option, prompt, standIn, fault, isShown = () => true } = capability;
    // The suite's instructions, format or cap could keep the model from doing what the stand-in asks.
    const settings = {
      ...without(accepted, [option, 'instructions', 'response_format', 'max_output_tokens']),
      ...standIn,
    };
    const probe = { name, messages: userSays(prompt), fault };
    results.push(toProbeResult(probe, isShown(run) ? run : await askTwice(prober, target, settings, probe), true));
  }
  return results;
}

async function probeText(prober: Prober, target: TextTarget): Promise<ProbeResult[]> {
  const probe = openingProbe(target);
  const run = await askTwice(prober, target, target.settings, probe);
  const narrowed =
    run.fault?.kind === 'request'
      ? await findRefusedOption(target.settings, (settings) => prober.converse(ROUTES[target.route], settings, probe))
      : undefined;
  const refusals = run.fault && narrowed ? [refusedOption(target, narrowed.option, run.fault)] : [];
  const accepted = narrowed ?? { settings: target.settings, run };
  const opening = toProbeResult(probe, accepted.run, true);
  const used =
    opening.ok && target.kind === 'provider' ? await probeUsed(prober, target, accepted.settings, accepted.run) : [];
  return [opening, ...(prober.first?.findings ?? []), ...refusals, ...used];
}

async function probeEmbedding(prober: Prober, options: EmbeddingOptions): Promise<ProbeResult[]> {
  const name = 'embedding';
  try {
    const { latencyMs } = await prober.send(name, embeddings, embeddingRequest(options, 'ok'));
    return [{ name, ok: true, needed: true, detail: `${latencyMs} ms` }, ...(prober.first?.findings ?? [])];
  } catch (error) {
    if (!(error instanceof GatewayFault)) throw error;
    return [{ name, ok: false, needed: true, detail: error.message }];
  }
}

/** What the suite needs of the target. The first result says whether it answers at all. */
export function probeNeeds(prober: Prober, target: ModelToProbe): Promise<ProbeResult[]> {
  return target.kind === 'embedding' ? probeEmbedding(prober, target.settings) : probeText(prober, target);
}

async function probeAlone(prober: Prober, target: TextTarget, capability: Capability): Promise<ProbeResult> {
  const { name, prompt, standIn, fault } = capability;
  const { model, reasoning_effort } = target.settings;
  const settings = { model, reasoning_effort, max_output_tokens: STAND_IN_OUTPUT_TOKENS, maxSteps: 1, ...standIn };
  const probe = { name, messages: userSays(prompt), fault };
  const run = await prober.converse(ROUTES[target.route], settings, probe);
  const result = toProbeResult(probe, run, false);
  // A fault's advice comes before the gateway's own words, and there is nothing to fix here.
  const said = run.fault ? result.detail.replace(/^.*?(?=\(HTTP \d)/, 'refused ') : result.detail;
  return result.ok ? result : { ...result, detail: `not used by this suite; ${said}` };
}

/** What else a provider's model can do, one call for each capability that the suite does not use. */
export async function probeSpare(prober: Prober, target: ModelToProbe): Promise<ProbeResult[]> {
  if (target.kind !== 'provider') return [];
  const options = probedOptions(target.settings);
  const results: ProbeResult[] = [];
  for (const capability of CAPABILITIES.filter(({ isUsed }) => !isUsed(options)))
    results.push(await probeAlone(prober, target, capability));
  return results;
}
