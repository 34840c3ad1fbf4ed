/** No state is told by colour alone: each also has a word, a sign or a pattern. */
export const STYLE = `
:root { --page: #f6f7f9; --panel: #fff; --inset: #f1f3f6; --line: #d9dde3; --text: #1b1f26; --dim: #586170; --link: #0a58ca;
  --good: #17733a; --bad: #c1202c; --mixed: #855a00; --fill-good: #2b9a54; --fill-bad: #d92d3a; --fill-mixed: #d9a01e; --empty: #8b94a3; --worker: #7a3eb1;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1217; --panel: #181c23; --inset: #10141a; --line: #2f3641; --text: #e4e8ee; --dim: #9ba5b4; --link: #7db4ff;
    --good: #5fd086; --bad: #ff8a8f; --mixed: #e5b94e; --fill-good: #35a862; --fill-bad: #e5484d; --fill-mixed: #c99724; --empty: #697384; --worker: #c9a2f5 }
}
* { box-sizing: border-box }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
[hidden] { display: none !important }
body { max-width: 72rem; margin: 0 auto; padding: 1.25rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1, h2, h3, p, ul, ol, dl, dd, pre { margin: 0 }
h1 { font-size: 1.75rem; line-height: 1.25; color: var(--tone) }
h2 { font-size: 1.1rem; margin-bottom: .6rem }
h3 { font-size: .95rem; margin: 1rem 0 .25rem }
ul { list-style: none; padding: 0 }
main > section { margin-top: 1.75rem }
a { color: var(--link); text-underline-offset: .15em; text-decoration-color: color-mix(in srgb, currentColor 40%, transparent) }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
section:focus-visible { outline: none }
[id] { scroll-margin-top: 1rem }
tr:target, .claim:target { background: color-mix(in srgb, var(--link) 10%, transparent) }
code, pre, time, .id, .lines { font-family: var(--mono); font-size: .85rem }
small, .dim { color: var(--dim); font-weight: 400 }
small { font-size: .85rem }
td small { display: block }
pre { max-height: 24rem; margin: .4rem 0; padding: .5rem .7rem; overflow: auto; white-space: pre-wrap; background: var(--inset); border-radius: 6px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.25rem; align-items: baseline }
dt { color: var(--dim) }
.good { --tone: var(--good); --sign: "✓" } .bad { --tone: var(--bad); --sign: "✗" }
.mixed { --tone: var(--mixed); --sign: "–" } .plain { --tone: var(--dim); --sign: "○" }

.script { margin: .3rem 0; padding: .3rem .8rem } #coverage p.panel { padding: .4rem .8rem }
.listing { display: flex; overflow: auto; max-height: 80vh; background: var(--inset); border-radius: 6px }
.listing pre { flex: none; max-height: none; margin: 0; overflow: visible; white-space: pre; height: max-content } .listing pre.dim { text-align: right; user-select: none }
mark { color: var(--text); background: color-mix(in srgb, #e5484d 28%, transparent) } mark.unsure { background: none; text-decoration: underline dotted }
header, .panel, .card { background: var(--panel); border: 1px solid var(--line); border-radius: 10px }
header { padding: 1.1rem 1.4rem; border-top: 5px solid var(--tone); position: relative }
nav { position: absolute; top: 1.1rem; right: 1.4rem; display: flex; gap: 1rem; font-size: .9rem }
.eyebrow { color: var(--dim); font-weight: 600 }
.fraction { margin: .7rem 0 .3rem } .fraction .dim { margin-left: .6rem } .fraction b { font-size: 1.5rem }
.lines { margin-top: .7rem; color: var(--dim) } .lines > * { display: block } .lines b { color: var(--text) }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: .75rem; margin-top: .75rem }
.card { padding: .8rem 1rem; font-size: .9rem } .card h2 { font-size: 1rem; margin-bottom: .2rem; color: var(--tone) }
.cards li { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; padding: 0 3px; margin: .3rem -3px }
.badge { display: inline-block; padding: 0 .55rem; border-radius: 1rem; white-space: nowrap; font-size: .82rem; font-weight: 600;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent) }
.badge::before { content: var(--sign) " " }
span.held { color: var(--good); font-weight: 600 } .failed { color: var(--bad); font-weight: 600 }
.held::before { content: "✓ "; color: var(--good) } .failed::before { content: "✗ " }

.bar { display: flex; gap: 2px; height: 14px } .bar i { min-width: 5px; border-radius: 3px }
.proven { background: var(--fill-good) }
.stale { background: linear-gradient(135deg, var(--fill-good) 50%, var(--fill-mixed) 50%) }
.exercised { background: color-mix(in srgb, var(--link) 32%, transparent); box-shadow: inset 0 0 0 1px var(--link) }
.unproven { box-shadow: inset 0 0 0 1px var(--empty) }
.blocked-here { background: repeating-linear-gradient(135deg, var(--fill-mixed) 0 2px, transparent 2px 4px); box-shadow: inset 0 0 0 1px var(--fill-mixed) }
.broken { background: var(--fill-bad); color: #fff; font: 700 12px/16px system-ui; text-align: center; text-decoration: none }
.squares .broken::before, .legend .broken::before { content: "✗" }
#picture .panel { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem; padding: .8rem 1rem }
.source, .legend { grid-column: 1 / -1 }
.source { display: grid; grid-template-columns: subgrid; align-items: center; padding: .3rem 0 }
.source > a { display: flex; justify-content: space-between; align-self: start; gap: 1rem }
.source > a, .legend a { color: inherit; text-decoration: none } .source > a:hover, .legend a:hover { text-decoration: underline }
.squares { display: flex; flex-wrap: wrap; gap: 3px }
.squares a, .legend i { width: 16px; height: 16px; border-radius: 3px } .squares a:hover { outline: 2px solid var(--text) }
.legend { display: flex; flex-wrap: wrap; gap: .3rem 1.25rem; margin-top: .5rem; padding-top: .6rem; border-top: 1px solid var(--line); font-size: .9rem }
.legend a { display: flex; align-items: center; gap: .4rem }

.cards summary { padding: .1rem 0 }
summary { cursor: pointer } summary::marker { color: var(--dim); font-size: .8em }
.feature { margin-bottom: .4rem } .feature > summary { padding: .5rem 1rem } .feature > summary b { margin: 0 .3rem }
.feature > div { padding: .5rem 1rem .8rem; border-top: 1px solid var(--line) }
.feature dl { margin-top: .7rem; padding-top: .6rem; border-top: 1px solid var(--line); font-size: .9rem }
.claim { border-radius: 6px } .claim > summary { padding: .2rem 0 } .claim > div { padding: 0 0 .5rem 1.1rem }
.command { margin: .4rem 0; padding-left: .7rem; border-left: 2px solid var(--line) } .command code { white-space: pre-wrap }
.command p { padding-left: .9rem } .command .dim { font-size: .85rem; white-space: nowrap }
.note { margin: .4rem 0; padding: .35rem .7rem; border-left: 3px solid var(--tone); background: color-mix(in srgb, var(--tone) 9%, transparent) }
.files { font-size: .9rem } .files a { display: inline-block; margin-right: .6rem }
p.claim { padding: .1rem 0 .1rem 1.1rem }
dialog { width: min(70rem, 96vw); color: inherit; background: var(--panel); border: 1px solid var(--line); border-radius: 10px }
dialog form { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem } dialog pre { max-height: 78vh }

.step { margin-top: .5rem; border: 1px solid var(--line); border-radius: 8px } .step > summary, .earlier > summary { padding: .4rem .7rem }
.say { display: block; margin-left: 1.1rem } .step[open] > summary .say { display: none }
.timeline ol { list-style: none; padding: 0 .7rem }
.timeline ol > li { display: grid; grid-template-columns: 3.9rem 6.5rem minmax(0, 1fr); align-items: baseline; font-size: .9rem }
.timeline time { color: var(--dim) } .who { font-size: .82rem; color: var(--who) }
.timeline ol > li > div { padding: .15rem .7rem; border-left: 3px solid var(--who) }
.user { --who: var(--link) } .primary { --who: var(--text) } .worker { --who: var(--worker) } .harness { --who: var(--line) }
.timeline ol > .worker > div { margin-left: 1.5rem; border-left-style: double }
.user > div { background: color-mix(in srgb, var(--link) 9%, transparent); font-size: 1rem }
.said { white-space: pre-wrap } .tool { font-weight: 600 } .asides { padding: .3rem .7rem 0; color: var(--dim); font-size: .82rem }
ins, del { text-decoration: none } ins { color: var(--good) } del { color: var(--bad) }
.judgement { margin: .5rem .7rem .7rem; padding: .45rem .7rem; border-left: 3px solid var(--tone); background: color-mix(in srgb, var(--tone) 6%, transparent); font-size: .9rem }
.judgement li > span { display: inline-block; min-width: 12rem }

.controls { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center; margin-bottom: .6rem }
label { display: flex; align-items: center; gap: .4rem; white-space: nowrap } label:first-child { flex: 1 1 18rem }
input, select, button { padding: .4rem .6rem; font: inherit; color: inherit; background: var(--panel); border: 1px solid var(--empty); border-radius: 6px }
input::placeholder { color: var(--dim) }
input { flex: 1; min-width: 0 } button { margin-top: .6rem; cursor: pointer }
table { width: 100%; table-layout: fixed; border-spacing: 0; font-size: .9rem }
th, td { padding: .5rem 1rem; text-align: left; vertical-align: top } th { color: var(--dim); font-weight: 600 }
td, .pairs th { border-top: 1px solid var(--line) }
#behaviors th:first-child { width: 13rem } td .id { display: block }
.pairs th:first-child { width: 26% }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem 2rem; margin-top: .8rem } .sides .fraction { margin: 0 }
.differs { background: color-mix(in srgb, var(--link) 6%, transparent) }

@media (max-width: 44rem) {
  body { padding: .6rem .6rem 3rem } header { padding: .9rem 1rem } h1 { font-size: 1.4rem }
  nav { position: static; flex-wrap: wrap; margin-top: .7rem }
  #picture .panel, .sides, dl { grid-template-columns: 1fr } .source > a { justify-content: start }
  input, select { font-size: 16px }
  .feature > div { padding: .5rem } .timeline ol > li { grid-template-columns: 3.6rem minmax(0, 1fr) }
  .timeline ol > li > div { grid-column: 1 / -1 } .timeline ol > .worker > div { margin-left: .7rem } .harness time { display: none }
  thead { display: none } table, tbody, tr, td { display: block }
  tr { padding: .5rem 0 } tr + tr { border-top: 1px solid var(--line) } td { padding: .15rem 1rem; border: 0 }
  #rows td:first-child small { display: inline }
  td[data-side]::before { content: attr(data-side); display: block; color: var(--dim); font-size: .8rem }
}
`;
