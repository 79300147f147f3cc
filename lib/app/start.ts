import { mapValues } from '../core/json.ts';
import { Child } from '../core/process/child.ts';
import { replaceKey } from '../gateway/secrecy.ts';
import { type AppConfig, commandWords, programFolder } from '../promptfoo/plugin/app-config.ts';
import { providerEnvironment } from '../promptfoo/plugin/provider-config.ts';
import type { TrialState } from '../promptfoo/plugin/trial-state.ts';
import { behindRecorder } from './recorder/environment.ts';
import type { Recorder, RecorderAccess } from './recorder/recorder.ts';

/** Starts the user's program behind the recorder. */
export function startProgram(
  config: AppConfig,
  { connection }: Recorder,
  access: RecorderAccess,
  { variables, place }: Pick<TrialState, 'variables' | 'place'>,
): Promise<Child> {
  const own = mapValues(config.env ?? {}, (value) => place(String(value)));
  const env = behindRecorder({ ...providerEnvironment(config), ...own, ...variables }, connection, access);
  const launch = { words: commandWords(config).map(place), cwd: place(programFolder(config)), env };
  return Child.start('App', launch, (text) => replaceKey(text, connection.apiKey));
}
