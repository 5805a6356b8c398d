// The style sheet and the script of the web page.
#pragma once

#include <string_view>

namespace smsp {

inline constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --dim: #626b76; --paper: #fff; --card: #f4f6f8; --rule: #dfe3e8;
        --accent: #0072b2; --cell: 14px; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ec; --dim: #9aa4b0; --paper: #14181d; --card: #1d232a; --rule: #303842; --accent: #56b4e9; }
}
body { margin: 0 auto; padding: 16px 24px 48px; max-width: 1280px; color: var(--ink); background: var(--paper);
       font: 14px/1.45 system-ui, sans-serif; }
main { display: flex; flex-wrap: wrap; gap: 14px; }
section { flex: 1 1 auto; max-width: 100%; box-sizing: border-box; padding: 12px 16px; border: 1px solid var(--rule);
          border-radius: 8px; overflow-x: auto; }
section:first-child, section.wide { flex-basis: 100%; }
section:first-child { background: var(--card); }
h2 { margin: 0 0 6px; font-size: 15px; overflow-wrap: anywhere; }
section:first-child h2 { font-size: 18px; }
p { margin: 4px 0; width: 0; min-width: 100%; overflow-wrap: anywhere; }
p.answer { margin-top: 10px; font-size: 26px; font-weight: 600; color: var(--accent); }
p.answer + p.answer { margin-top: 0; font-size: 17px; }
p.aside, th, .note, .ruler { color: var(--dim); }
p.item { display: list-item; list-style: inside; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 1px 8px; text-align: left; vertical-align: top; font-weight: normal; }
th { border-bottom: 1px solid var(--rule); }
tbody tr:hover { background: var(--card); }
.number, .heat { text-align: right; white-space: nowrap; }
td.heat { background: rgb(230 80 20 / var(--share, 0)); }
td.code, .track, #detail { font: 12.5px/1.6 ui-monospace, monospace; }
td.caption { padding-top: 6px; font-weight: 600; }
td.bar { width: 140px; min-width: 140px; vertical-align: middle; }
td.bar { background: linear-gradient(var(--rule) 0 0) content-box 0 50% / 100% 10px no-repeat; }
td.bar div { height: 10px; border-radius: 2px; background: var(--accent); }
#tracks { max-height: 70vh; overflow: auto; }
.track { display: flex; width: max-content; }
.track b { position: sticky; left: 0; z-index: 1; width: 150px; font-weight: normal; background: var(--paper); }
.track div { position: relative; width: calc(var(--cycles) * var(--cell)); }
.track i { position: absolute; top: 1px; bottom: 1px; left: calc(var(--at) * var(--cell)); box-sizing: border-box;
           width: calc(var(--long) * var(--cell) - 1px); padding-left: 3px; font-style: normal; line-height: 18px; }
.track i[title], .key { color: #111; background: #c9ced6; }
.track i.second { top: 50%; border-top: 1px solid var(--paper); }
.track i[title]:hover { z-index: 1; outline: 2px solid var(--ink); }
.ruler { margin-top: 8px; }
.ruler b { font-weight: 600; color: var(--ink); }
.ruler i { border-left: 1px solid var(--rule); }
.key { padding: 0 6px; border-radius: 3px; white-space: nowrap; }
#detail { min-height: 3.2em; margin: 8px 0 0; padding: 4px 8px; box-sizing: border-box; background: var(--card); }
#timeline .selected { background: #2fb67c; }
#timeline .not_selected { background: #c4e8d5; }
#timeline .wait { background: #f3dd9b; }
#timeline .math_pipe_throttle { background: #f0965a; }
#timeline .dispatch_stall { background: #e8707a; }
#timeline .short_scoreboard { background: #a7d3f2; }
#timeline .long_scoreboard { background: #6fa3e0; }
#timeline .mio_throttle, #timeline .lg_throttle, #timeline .tex_throttle { background: #c7a6ea; }
#timeline .barrier, #timeline .membar, #timeline .gmma { background: #eeb0d3; }
#timeline .branch_resolving { background: #c9b79c; }
#timeline .no_instruction { background: #b5bd72; }
#timeline .busy { background: #8793a1; }
svg { display: block; width: 100%; font-size: 12px; fill: var(--ink); }
section.chart { flex: 1 1 440px; }
section.chart svg { max-width: 640px; }
svg .dim { fill: var(--dim); }
svg .rule { stroke: var(--rule); fill: none; }
svg .roof { stroke: var(--dim); stroke-width: 2; fill: none; }
svg .box { stroke: var(--dim); fill: var(--card); }
svg .mark { fill: var(--accent); }
#blocks svg { shape-rendering: crispEdges; }
svg .mark.odd { opacity: 0.6; }
svg .flow { stroke: var(--accent); }
svg .window { stroke: var(--ink); stroke-width: 2; fill: none; }
#overview .key { background: var(--hue); }
#overview path.state { fill: var(--hue); }
#overview .issue { --hue: #2fb67c; }
#overview .math_pipe { --hue: #f0965a; }
#overview .dependency { --hue: #f3dd9b; }
#overview .slow_math { --hue: #e8707a; }
#overview .shared_memory { --hue: #a7d3f2; }
#overview .global_memory { --hue: #6fa3e0; }
#overview .memory_queue { --hue: #b08ae0; }
#overview .mbarrier { --hue: #9aa4b0; }
#overview .wgmma { --hue: #5cc8d6; }
#overview .barrier { --hue: #eeb0d3; }
#overview .instructions { --hue: #c9b79c; }
#overview .other { --hue: #d5d9df; }
#overview .busy { --hue: var(--accent); }
.panes { display: flex; gap: 14px; margin-top: 8px; }
.panes > div { flex: 2 1 0; max-height: 70vh; overflow: auto; }
.panes > div.lines { flex: 1 1 0; }
.panes th { position: sticky; top: 0; background: var(--paper); }
.panes td.code, .panes td.note { white-space: nowrap; }
.panes tr[data-line] { cursor: pointer; }
.panes tr.chosen { background: color-mix(in srgb, var(--accent) 22%, transparent); }
input { width: 400px; max-width: 100%; padding: 3px 8px; font: inherit; }
details { flex-basis: 100%; min-width: 0; }
details > div { display: flex; flex-wrap: wrap; gap: 14px; margin: 8px 0; }
summary { cursor: pointer; }
)css";

inline constexpr std::string_view kPageScript = R"js(
document.getElementById('tracks')?.addEventListener('pointerover', ({target}) => {
  if (target.title) document.getElementById('detail').textContent = target.title;
});
for (const section of document.querySelectorAll('.source')) {
  const rows = [...section.querySelectorAll('tbody tr')];
  section.querySelector('input').addEventListener('input', ({target}) => {
    const wanted = target.value.trim().toLowerCase();
    const matches = row => `${row.textContent} ${row.dataset.line ?? ''}`.toLowerCase().includes(wanted);
    const lines = new Set(rows.filter(row => row.closest('.lines') && matches(row)).map(row => row.dataset.line));
    for (const row of rows) row.hidden = !row.closest('.lines') && !matches(row) && !lines.has(row.dataset.line);
  });
  section.addEventListener('click', ({target}) => {
    const clicked = target.closest('tr[data-line]');
    if (!clicked) return;
    for (const row of rows) row.classList.toggle('chosen', row.dataset.line === clicked.dataset.line);
    rows.find(row => row.classList.contains('chosen') && row.parentNode !== clicked.parentNode)
        ?.scrollIntoView({block: 'nearest'});
  });
}
)js";

}  // namespace smsp
