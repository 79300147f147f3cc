// Eta templates. `<%= %>` escapes. `<%~ %>` is used only for the page's own style, script and parts.

export const TABLE = `<div class="scroll"><table>
<% it.rows.forEach((row, index) => { %><tr><% row.forEach((cell, at) => { %>
<% if (index === 0 || at === 0) { %><th><bdi><%= cell %></bdi></th><% } else { %><td><bdi><%= cell %></bdi></td><% } %>
<% }) %></tr><% }) %></table></div>`;

export const COLUMN = `<section><h2><%= it.title %></h2>
<% for (const side of it.sides) { %><span class="key <%= side.name %>"><%= side.name === 'baseline' ? '■' : '●' %> <bdi><%= side.title %></bdi></span><% } %>
<small>Pass rates with 95% intervals</small>
<div class="chart">
<% for (const metric of it.chart) { %><bdi><%= metric.title %></bdi><div>
<% for (const bar of metric.bars) { %><div class="bar <%= bar.side %>"><div class="track" role="img" aria-label="<%= bar.side %>: <%= bar.text %>">
<% if (bar.value) { %><span class="range" style="left:<%= bar.value.interval[0] * 100 %>%;right:<%= 100 - bar.value.interval[1] * 100 %>%"></span><span class="point" style="left:<%= bar.value.rate * 100 %>%"></span><% } %>
</div><span><%= bar.text %></span></div><% } %></div><% } %>
<span></span><div class="bar"><div class="axis"><span>0%</span><span>50%</span><span>100%</span></div></div></div>
<% for (const rows of it.tables) { %><%~ include('@table', { rows }) %><% } %></section>`;

export const CHANGES = `<section class="changes"><h2>What changed<% if (it.suite) { %> in <bdi><%= it.suite %></bdi><% } %></h2>
<% if (it.commits) { %><p class="soft"><%= it.commits %></p><% } %>
<% for (const change of it.changes) { %><p><%= change.title %></p>
<% for (const line of change.lines) { %><div class="line <%= { '+': 'plus', '-': 'minus' }[line.sign] ?? 'soft' %>"><span><%= line.sign %></span><span dir="auto"><%= line.text %></span></div><% } %><% } %></section>`;

export const CASE = `<details class="case <%= it.change %> <%= it.effect ?? '' %>"<%= it.open ? ' open' : '' %> data-groups="all <%= it.change %><%= it.failing ? ' failing' : '' %><%= it.risk === 'high' ? ' risky' : '' %>">
<summary><strong><bdi><%= it.title %></bdi></strong><% if (it.place) { %><bdi class="soft"><%= it.place %></bdi><% } %><span class="status"><%= it.status %></span><span><%= it.tallies %></span><bdi class="soft"><%= it.description ?? '' %></bdi></summary>
<% if (it.approval) { %><p>Accepted by <bdi><%= it.approval.by %></bdi>: <bdi><%= it.approval.reason %></bdi></p><% } %>
<% if (it.input) { %><h3>input</h3><dl><% for (const [name, value] of it.input) { %><dt><%= name %></dt><dd class="text" dir="auto"><%= value %></dd><% } %></dl><% } %>
<div class="sides"><% for (const side of it.sides) { %><div class="<%= side.name %>">
<h3><%= side.name %> <span class="dots"><% for (const trial of side.trials) { %><b class="<%= trial.outcome %><%= trial.fresh ? ' fresh' : '' %>" title="<%= trial.outcome %><%= trial.fresh ? ', re-run' : '' %>"><%= { pass: '✓', fail: '✗', error: '!' }[trial.outcome] %></b><% } %></span></h3>
<% if (side.ran) { %><div class="text" dir="auto"><% for (const piece of side.output) { %><% if (piece.changed) { %><mark><%= piece.text %></mark><% } else { %><%= piece.text %><% } %><% } %></div><% } else { %><p class="soft"><%= side.trials.length > 0 ? 'From the history, which keeps no answers.' : 'Not run.' %></p><% } %>
<% if (side.scores) { %><p class="soft">scores: <%= side.scores %></p><% } %>
<% for (const fault of side.faults) { %><p class="fault"><%= fault %></p><% } %>
<% if (side.timeline.steps.length > 0) { %><ol start="<%= side.timeline.start %>"><% for (const step of side.timeline.steps) { %><li class="<%= step.firstDifference ? 'first' : '' %>">
<% if (step.result === undefined) { %><span class="soft"><%= step.who %></span><% } else { %><strong><bdi><%= step.who %></bdi></strong><% } %><% if (step.firstDifference) { %> <em>first difference</em><% } %>
<div class="text" dir="auto"><%= step.text %></div><% if (step.result !== undefined) { %><div class="text<%= step.failed ? ' failed' : '' %>" dir="auto">→ <%= step.result %></div><% } %></li><% } %></ol>
<% if (side.timeline.more > 0) { %><p class="soft"><%= side.timeline.more %> more steps are in the results file.</p><% } %><% } %>
<% if (side.requestIds) { %><small>request ids: <%= side.requestIds %></small><% } %></div><% } %></div>
<small>case_id: <bdi><%= it.id %></bdi>, case_version: <%= it.version %></small></details>`;

export const PAGE = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-<%~ it.scriptHash %>'">
<title><%= it.headline %></title><style><%~ it.style %></style></head><body>
<header class="<%= it.verdict %>"><h1><%= it.headline %></h1>
<ul><% for (const reason of it.reasons) { %><li><%= reason %></li><% } %></ul>
<% if (it.suites) { %><%~ include('@table', { rows: it.suites }) %><% } %>
<ul class="soft"><% for (const note of it.notes) { %><li><%= note %></li><% } %></ul></header>
<main><% for (const changes of it.changes) { %><%~ include('@changes', changes) %><% } %>
<% for (const column of it.columns) { %><%~ include('@column', column) %><% } %>
<% if (it.cases.length > 0) { %><div class="filters"><h2>Cases</h2><select id="filter" aria-label="Filter the cases">
<% for (const [value, title] of it.filters) { %><option value="<%= value %>"><%= title %></option><% } %></select>
<input id="search" type="search" dir="auto" placeholder="Search ids, inputs and outputs" aria-label="Search the cases"><small id="count" aria-live="polite"><%= it.cases.length %> shown</small></div>
<p><small>Trials: ✓ pass, ✗ fail, ! error. Underlined ones are re-runs, which stay out of the totals.</small></p><% } %>
<% for (const entry of it.cases) { %><%~ include('@case', entry) %><% } %>
<% if (it.omitted > 0) { %><p class="soft">The <%= it.omitted %> least severe cases are only in verdict.json.</p><% } %>
</main><script><%~ it.script %></script></body></html>
`;
