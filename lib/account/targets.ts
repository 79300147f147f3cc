// The models that `doctor` probes, each with the options that the suite sends it.
import { InputError } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { responseFormat } from '../judge/prompt.ts';
import type { Rubric } from '../judge/rubric.ts';
import type { EmbeddingOptions } from '../promptfoo/plugin/embedding-config.ts';
import { loadJudgeRubric } from '../promptfoo/plugin/judge-config.ts';
import { loadSettings } from '../promptfoo/plugin/model-provider.ts';
import type { Config } from '../promptfoo/plugin/provider-config.ts';
import type { PlannedModel } from '../promptfoo/runner/plan.ts';
import type { ModelOptions } from '../wire/options.ts';
import type { Settings } from '../wire/route.ts';
import { ROUTES, type RouteName } from '../wire/table.ts';
import type { Section } from './checkup.ts';

type Model =
  | { kind: 'provider' | 'grader'; route: RouteName; settings: Settings }
  | { kind: 'judge'; route: RouteName; settings: Settings; rubric: Rubric }
  | { kind: 'embedding'; route: 'embeddings'; settings: EmbeddingOptions & { model: string } };

export type ModelToProbe = Model & { title: string; uses: PlannedModel[] };
export type TextTarget = Exclude<ModelToProbe, { kind: 'embedding' }>;

function targetLabel({ label, rubric }: PlannedModel): string {
  return rubric ? `judge of ${label}` : label;
}

async function load({ label, role, route, config, rubric: path, fault }: PlannedModel): Promise<Model> {
  if (fault) throw new InputError(fault);
  if (path) {
    const rubric = await loadJudgeRubric(path, label);
    const settings = { ...config, ...rubric, response_format: responseFormat(rubric) };
    return { kind: 'judge', route: rubric.route ?? 'chat', settings, rubric };
  }
  const model = String(config.model);
  if (route === 'embedding') return { kind: route, route: 'embeddings', settings: { ...config, model } };
  return { kind: role, route: route as RouteName, settings: await loadSettings(config as Config<ModelOptions>, model) };
}

/** `broken` has a section for each model that no call would reach, because its options or its files are wrong. */
export async function loadTargets(
  uses: readonly PlannedModel[],
): Promise<{ targets: ModelToProbe[]; broken: Section[] }> {
  const found = new Map<string, Model & { uses: PlannedModel[] }>();
  const broken = new Map<string, Section>();
  for (const use of uses.toSorted((a, b) => Number(a.role === 'grader') - Number(b.role === 'grader'))) {
    try {
      const model = await load(use);
      if (model.kind !== 'embedding') ROUTES[model.route].checkOptions?.(model.settings);
      // Each provider has a section of its own, while assertions that share a grader share one.
      const key = canonicalJson([model, use.role === 'provider' && use.label]);
      if (!found.has(key)) found.set(key, { ...model, uses: [] });
      found.get(key)?.uses.push(use);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const findings = [{ name: 'config', ok: false, needed: true, detail: error.message }];
      broken.set(targetLabel(use) + error.message, { title: targetLabel(use), findings, departures: [] });
    }
  }
  const targets = [...found.values()].map((model) => ({
    ...model,
    title: `${[...new Set(model.uses.map(targetLabel))].join(', ')}: ${model.settings.model} on ${model.route}`,
  }));
  return { targets, broken: [...broken.values()] };
}
