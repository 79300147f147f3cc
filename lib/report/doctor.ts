import type { Checkup, FirstReply, Forecast, ProbeResult, Section } from '../account/checkup.ts';
import { sum, sumKnown } from '../stats/summary.ts';
import { dollars, listSome, oneLine, plural } from '../text/display.ts';

/** Room for a fix, the gateway's own words, and the option at fault. */
const DETAIL_LENGTH = 800;
/** The longest of the usual names, so that the sections line up. */
const NAME_WIDTH = 'service tier'.length;

function resultLine({ name, ok, needed, detail }: ProbeResult): string {
  const mark = ok ? 'ok  ' : needed ? 'FAIL' : 'no  ';
  return `  ${mark}  ${name.padEnd(NAME_WIDTH)} ${oneLine(detail, DETAIL_LENGTH)}`;
}

function forecastLine({ calls, usd, minutes, tokensPerCall }: Forecast, sample: FirstReply | undefined): string {
  const cost = `${dollars(usd)}${sample?.serviceTier === 'flex' ? ' on flex' : ''}`;
  const limit = sample?.requestsPerMinute ? ` at ${sample.requestsPerMinute} requests a minute` : '';
  return `  Estimate for a check's first pass: ${plural(calls, 'call')}, ${cost}, ${Math.ceil(minutes)} min${limit} (assuming ${tokensPerCall.input} tokens in and ${tokensPerCall.output} out a call)`;
}

function sectionLines({ title, findings, departures, sample, forecast }: Section): string[] {
  return [
    title,
    ...findings.map(resultLine),
    ...departures.map((departure) => `  Not as documented: ${departure}`),
    ...(forecast ? [forecastLine(forecast, sample)] : []),
    '',
  ];
}

function conclusion({ ok, sections, notProbed }: Checkup): string {
  if (!ok) return 'This suite cannot run as it is: see FAIL above.';
  if (sections.length === 0) return 'This suite calls no model through this pack, so there was nothing to probe.';
  if (sections.every(({ title }) => title === 'Account'))
    return 'The account works, but no model was probed: only a run shows what a program calls. Try one case with "check --case".';
  return notProbed.length > 0 ? 'Everything that was probed works.' : 'Everything that this suite needs works.';
}

/** What `doctor` prints. */
export function checkupLines(checkup: Checkup): string[] {
  const { ok, sections, notProbed, simulated } = checkup;
  const forecasts = sections.flatMap(({ forecast }) => forecast ?? []);
  const [calls, usd] = [sum(forecasts.map((each) => each.calls)), sumKnown(forecasts.map((each) => each.usd))];
  const closing = [
    ok && forecasts.length > 1 && `Estimate for the whole first pass: ${plural(calls, 'call')}, ${dollars(usd)}`,
    notProbed.length > 0 && `Not probed: ${listSome(notProbed)}.`,
    conclusion(checkup),
    simulated && 'SIMULATED: this probed the sandbox, not AvalAI.',
  ];
  return [...sections.flatMap(sectionLines), ...closing.filter((line) => line !== false)];
}
