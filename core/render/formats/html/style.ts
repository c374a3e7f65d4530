export const style = `
:root { color-scheme: light; --page: #fff; --ink: #1c2128; --dim: #59636e; --rule: #d8dee4; --well: #f5f7f9; --link: #0a58c2;
  --good: #e0f5e6; --warn: #fdf2cc; --bad: #fde4e1; --good-ink: #136230; --warn-ink: #735000; --bad-ink: #a81f18;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; --margin: max(1rem, 50% - 37rem); }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #101419; --ink: #e6ebf0; --dim: #a7b1bc; --rule: #323a44; --well: #1a2027; --link: #80b6ff;
    --good: #14321f; --warn: #3a2f10; --bad: #451c1a; --good-ink: #7fdc9a; --warn-ink: #f0cd6b; --bad-ink: #ffa8a0; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; tab-size: 4; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
header { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; padding: .7rem var(--margin); background: var(--well); border-bottom: 1px solid var(--rule); }
header b { font-family: var(--mono); }
header p { margin: 0 0 0 auto; color: var(--dim); }
main { padding: 1.5rem var(--margin) 4rem; }
h1 { margin: 0 0 .6rem; font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 2.5rem 0 .6rem; font-size: 1.25rem; line-height: 1.3; letter-spacing: -.01em; }
h3 { margin: 1.4rem 0 .4rem; font-size: .95rem; }
[id] { scroll-margin-top: 1rem; }
tbody a { scroll-margin-top: 5rem; }
a { color: var(--link); text-decoration: none; }
a:hover > :first-child, a:hover:not(:has(*)), p a { text-decoration: underline; }
:is(h2, h3) a { color: inherit; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px; }
h1:focus-visible { outline: none; }
p { margin: .6rem 0; max-width: 52rem; }
p.dim { max-width: 64rem; font-size: .87rem; }
ul { margin: .4rem 0; padding-left: 1.2rem; }
li + li { margin-top: .25rem; }
span, small, .answer { white-space: pre-line; }
small { display: block; color: var(--dim); font-size: .8rem; font-weight: normal; line-height: 1.35; }
code, kbd { font: .85em var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
kbd { display: block; width: fit-content; margin-top: .25rem; padding: .1rem .4rem; border-radius: 4px; background: var(--well); color: var(--ink); font-size: .75rem; user-select: all; }
dl { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: .3rem 1.2rem; margin: .8rem 0; align-items: baseline; }
dt { color: var(--dim); }
dd { margin: 0; }
nav ul, .chips { display: flex; flex-wrap: wrap; gap: .3rem 1.3rem; margin: 0; padding: 0; list-style: none; }
nav li + li, .chips li + li { margin: 0; }

.good { --fill: var(--good); --tone: var(--good-ink); --mark: '✓'; }
.warn { --fill: var(--warn); --tone: var(--warn-ink); --mark: '◐'; }
.bad { --fill: var(--bad); --tone: var(--bad-ink); --mark: '✕'; }
.dim { --fill: var(--well); --tone: var(--dim); }
.good, .warn, .bad, .dim, :is(.good, .warn, .bad, .dim) > a { color: var(--tone); }
:is(td, summary, dd):is(.good, .warn, .bad) span { font-weight: 600; }
:is(.matrix td, .chips li):is(.good, .warn, .bad) span::before { content: var(--mark) ' '; }
.answer { margin: 1.2rem 0; padding: .9rem 1.1rem; border-left: 4px solid var(--tone, var(--link)); border-radius: 6px; background: var(--fill, var(--well)); }
.answer strong { font-size: 1.1rem; }
.answer:has(+ pre) { margin-bottom: 0; padding-bottom: .4rem; border-radius: 6px 6px 0 0; }
.answer + pre { margin-top: 0; padding: 0 1.1rem .9rem; border: 0; border-left: 4px solid var(--link); border-radius: 0 0 6px 6px; font-size: .9rem; }
.answer p { margin: .2rem 0 0; max-width: 62rem; color: var(--ink); }
.chips { gap: .4rem; margin: .6rem 0; }
.chips li { padding: .2rem .7rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--fill, var(--page)); font-size: .85rem; }
.chips small { display: inline; margin-left: .4em; }
.sides { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 2rem; }

pre, blockquote, .log, .diff { margin: .5rem 0; border: 1px solid var(--rule); border-radius: 6px; background: var(--well); font: .8rem/1.5 var(--mono); }
pre, blockquote { padding: .6rem .8rem; }
pre, pre *, blockquote, .log * { white-space: pre-wrap; overflow-wrap: anywhere; }
.diff + .chips { margin-top: 1.5rem; }
.diff > :is(summary, p) { max-width: none; margin: 0; padding: .4rem .8rem; font-weight: 600; overflow-wrap: anywhere; }
.diff[open] > summary { border-bottom: 1px solid var(--rule); }
.diff pre { margin: 0; padding: 0; border: 0; background: var(--page); }
.diff pre > * { display: block; padding: 0 .8rem 0 calc(.8rem + 2ch); text-indent: -2ch; }
ins { color: var(--good-ink); text-decoration: none; } pre ins { background: var(--good); }
del { color: var(--bad-ink); text-decoration: none; } pre del { background: var(--bad); }
.hunk { color: var(--dim); background: var(--well); }
.log > div { display: flex; gap: .8rem; padding: .2rem .6rem; }
.log i { flex: none; min-width: 2ch; color: var(--dim); font-style: normal; text-align: right; user-select: none; }
.log b { display: block; color: var(--warn-ink); font-family: system-ui, sans-serif; }
.log .marked { background: var(--warn); }
.log :is(details, summary) { display: inline; }
.log [open]::details-content { display: inline; }
.log :not([open]) > summary::after { content: ' … show all'; color: var(--link); }

summary { cursor: pointer; }
.part { margin: .5rem 0; border: 1px solid var(--rule); border-radius: 6px; }
.edge-good { border-left: 4px solid var(--good-ink); } .edge-warn { border-left: 4px solid var(--warn-ink); } .edge-bad { border-left: 4px solid var(--bad-ink); }
.part > summary { padding: .55rem .9rem; font-weight: 600; }
.part > summary:hover, .part:target > summary { background: var(--well); }
.part > summary span { margin-right: .7em; }
.part > summary small { display: inline; }
.part .part { margin: 1.2rem 0 .5rem; }
.part > div { padding: 0 1rem .6rem; border-top: 1px solid var(--rule); }

.panel { display: none; scroll-margin-top: 100vh; }
.panel:is(:target, .unpacked) { display: block; }
.panel h1 { margin-top: .6rem; font-size: 1.4rem; }
main:has(> .panel:is(:target, .unpacked)) .overview { display: none; }

.table { margin: .7rem 0; }
.table + .table { margin-top: 1.5rem; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .5rem .7rem; border: 1px solid var(--rule); border-width: 1px 0; text-align: left; vertical-align: top; }
thead tr > * { position: sticky; top: 0; background: var(--well); font-size: .85rem; }
tbody th { font-weight: 600; }
tbody :is(th, td) { max-width: 32rem; }
.matrix { table-layout: fixed; }
.matrix :is(th, td) { border-width: 1px; }
.matrix thead tr > :first-child { width: 22%; }
.matrix thead tr > :first-child:nth-last-child(-n + 5) { width: 32%; }
@media (min-width: 52rem) {
  .dense :is(th, td) { padding-inline: .3rem; font-size: min(.85rem, 1.05vw); overflow-wrap: anywhere; }
  .dense.matrix td a { margin-inline: -.3rem; padding-inline: .3rem; font-size: inherit; }
  .dense thead tr > * { font-size: min(.8rem, 1vw); }
}
.matrix tbody td { background: var(--fill, none); }
.matrix td a { display: block; color: var(--tone, var(--ink)); font-size: .92rem; margin: -.5rem -.7rem; padding: .5rem .7rem; }
.matrix tbody td:has(a):hover { box-shadow: inset 0 0 0 2px var(--link); }
@media (min-width: 52rem) {
  .filters + table tbody > tr > * { overflow-wrap: anywhere; }
  .filters + table tbody > tr > [class] { overflow-wrap: normal; }
  .filters + table tbody th { width: 28%; }
  .filters + table td { min-width: min(7rem, 9vw); }
}
.filters { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin-bottom: .7rem; }
:is(input, select, button) { max-width: 100%; padding: .4rem .6rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--page); color: inherit; font: inherit; }
.filters input { flex: 1 1 12rem; }
output { color: var(--dim); }
button { color: var(--link); cursor: pointer; }
.box, .box label { display: flex; flex-wrap: wrap; gap: .5rem .8rem; align-items: center; }
.box { margin: 1rem 0; }
.box label { font-weight: 600; }
.box input { width: 18rem; font-weight: normal; }
.table > button { margin-top: .7rem; }
.in-print { display: none; }

@media screen and (max-width: 52rem) {
  h1 { font-size: 1.4rem; }
  .sides, table, tbody, .part > summary small { display: block; }
  thead { display: none; }
  tbody tr { display: flex; flex-wrap: wrap; margin: .6rem 0; border: 1px solid var(--rule); border-radius: 6px; overflow: hidden; }
  tbody :is(th, td), .matrix :is(th, td) { flex: 1 1 auto; min-width: 0; max-width: 100%; padding: .4rem .6rem; border: 0; }
  tbody th, .matrix th { flex-basis: 100%; background: var(--well); }
  .matrix tbody td { flex-basis: 45%; outline: 1px solid var(--page); }
  .matrix td a { margin: 0; padding: 0; }
  td:empty { display: none; }
  td[data-column]::before { content: attr(data-column); display: block; color: var(--dim); font-size: .75rem; }
  .part > div { padding-inline: .6rem; }
}
@media print {
  :root { --margin: 0; font-size: 12px; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  body { font-size: 1rem; }
  header { background: none; }
  main { padding-bottom: 0; }
  nav, button, .box, .panel > a { display: none; }
  .in-print { display: block; }
  thead tr > * { position: static; }
  tr, .answer { break-inside: avoid; }
  .log > div { display: block; }
  .log i { margin-right: .8rem; }
  h2, h3, summary { break-after: avoid; }
  ::details-content { content-visibility: visible; }
  .log :not([open]) > summary::after { content: none; }
}
`;
