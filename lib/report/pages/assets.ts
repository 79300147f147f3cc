export const STYLE = `
:root { color-scheme: light dark; --page: light-dark(#f6f7f9, #111418); --card: light-dark(#fff, #1b2027); --ink: light-dark(#1b2027, #e6e9ee);
  --soft: light-dark(#59636f, #9ba6b4); --line: light-dark(#dde1e6, #333b46); --good: light-dark(#17753a, #56c982); --bad: light-dark(#c1262d, #ff8080);
  --warn: light-dark(#8f5c00, #e9b44c); --baseline: light-dark(#6b7685, #98a3b3); --candidate: light-dark(#1f5fd0, #79abff); }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 1rem; max-width: 68rem; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, Vazirmatn, Tahoma, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; color: var(--tone); } h2 { margin: 0 0 .6rem; font-size: 1.1rem; } h3 { margin: .5rem 0 .3rem; font-size: .85rem; color: var(--soft); }
header, section, .case { margin-bottom: .8rem; padding: 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
header { border-top: 6px solid var(--tone); } ul { margin: .5rem 0 0; padding-left: 1.2rem; }
.pass, .better { --tone: var(--good); } .block, .fail, .worse { --tone: var(--bad); } .inconclusive, .invalid, .error, .errored, .removed, .edited { --tone: var(--warn); } .same, .added { --tone: var(--soft); }
.soft, small { color: var(--soft); } .scroll { overflow-x: auto; margin-top: .8rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; } th, td { padding: .25rem 1.2rem .25rem 0; text-align: start; vertical-align: top; border-bottom: 1px solid var(--line); white-space: nowrap; }
th { color: var(--soft); font-weight: 500; }
.changes p { margin: .4rem 0 .2rem; } .line { display: grid; grid-template-columns: 1.2rem 1fr; padding: .1rem .5rem; }
.plus { background: color-mix(in srgb, var(--good) 16%, transparent); } .minus { background: color-mix(in srgb, var(--bad) 16%, transparent); }
.baseline { --side: var(--baseline); } .candidate { --side: var(--candidate); } .key { color: var(--side); margin-right: 1rem; }
.chart { display: grid; grid-template-columns: minmax(6rem, 12rem) 1fr; gap: .6rem 1rem; align-items: center; margin-top: .6rem; }
.bar { display: grid; grid-template-columns: 1fr 8rem; gap: .8rem; align-items: center; font-size: .85rem; color: var(--side); font-variant-numeric: tabular-nums; }
.track { position: relative; height: 14px; background: repeating-linear-gradient(90deg, var(--line) 0 1px, transparent 1px 25%); border-right: 1px solid var(--line); }
.range { position: absolute; top: 5px; height: 4px; background: var(--side); opacity: .5; } .point { position: absolute; top: 1px; width: 12px; height: 12px; margin-left: -6px; border-radius: 50%; background: var(--side); }
.baseline .point { border-radius: 2px; } .axis { display: flex; justify-content: space-between; color: var(--soft); }
.filters { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin: 1.4rem 0 .7rem; } .filters h2 { margin: 0 .5rem 0 0; }
input, select { padding: .4rem .6rem; font: inherit; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 6px; } input { flex: 1 1 10rem; min-width: 0; }
.case { margin-bottom: .35rem; padding: .5rem .8rem; border-left: 4px solid var(--tone); content-visibility: auto; contain-intrinsic-size: auto 2.6rem; }
summary { cursor: pointer; } summary > * { margin-right: .6rem; } .status { color: var(--tone); }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; } .sides > div { min-width: 0; }
.text { margin: .3rem 0; padding: .5rem .7rem; min-height: 2.4em; max-height: 20rem; overflow: auto; background: var(--page); border-radius: 6px; white-space: pre-wrap; unicode-bidi: plaintext; }
dl { margin: 0; } dt { color: var(--soft); font-size: .85rem; } dd { margin: 0; }
mark { color: inherit; border-radius: 2px; background: color-mix(in srgb, var(--candidate) 28%, transparent); } .baseline mark { background: color-mix(in srgb, var(--warn) 30%, transparent); }
.fault { margin: .3rem 0; color: var(--bad); } .dots b { color: var(--tone); margin-right: 2px; } .dots .fresh { border-bottom: 2px dotted var(--soft); }
ol { margin: .4rem 0; padding-left: 1.8rem; font-size: .9rem; } ol li { padding: .15rem .4rem; } ol .text { margin: .1rem 0; min-height: 0; padding: .2rem .5rem; } ol .failed { color: var(--bad); }
.first { outline: 2px solid var(--warn); border-radius: 4px; } .first em { color: var(--warn); }
@media (max-width: 40rem) { body { padding: .5rem; } .sides, .chart { grid-template-columns: 1fr; } .chart { gap: .1rem; } }
`;

export const SCRIPT = `
const cases = [...document.querySelectorAll('.case')];
const [search, filter, count] = ['search', 'filter', 'count'].map((id) => document.getElementById(id));
const plain = (text) => text.normalize('NFKC').toLowerCase().replace(/[يى]/g, 'ی').replace(/ك/g, 'ک')
  .replace(/[\\u0660-\\u0669\\u06F0-\\u06F9]/g, (digit) => digit.charCodeAt(0) % 16).replace(/[\\s\\u0640\\u064B-\\u0652\\p{Cf}]/gu, '');
let texts;
function apply() {
  const query = plain(search.value);
  if (query) texts ??= cases.map((entry) => plain(entry.textContent));
  cases.forEach((entry, index) => {
    entry.hidden = !entry.dataset.groups.split(' ').includes(filter.value) || (query !== '' && !texts[index].includes(query));
  });
  count.textContent = cases.filter((entry) => !entry.hidden).length + ' shown';
}
search?.addEventListener('input', apply);
filter?.addEventListener('change', apply);
`;
