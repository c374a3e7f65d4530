export const style = `
:root { color-scheme: light dark; --page: #fff; --ink: #1b1f24; --dim: #555e68; --rule: #d3d9df; --well: #f4f6f8;
  --good: #d9f2df; --warn: #fdf0c4; --bad: #fbdcd9; --good-ink: #14602c; --warn-ink: #6b4c00; --bad-ink: #a01e16; --focus: #0b5fd0; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171b; --ink: #e8ecf0; --dim: #b2bbc5; --rule: #3a424b; --well: #1e2329;
    --good: #173d24; --warn: #453811; --bad: #521f1c; --good-ink: #7fdc9a; --warn-ink: #f0cd6b; --bad-ink: #ffa39b; --focus: #7db4ff; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.45 system-ui, sans-serif; }
main { max-width: 76rem; margin: auto; padding: 1rem 1rem 3rem; }
h1 { font-size: 1.7rem; margin: .5rem 0; }
h2 { font-size: 1.25rem; margin: 2rem 0 .5rem; }
h3, h4 { font-size: 1rem; margin: 1.25rem 0 .4rem; }
p, li, h2, blockquote { overflow-wrap: anywhere; }
p, li, blockquote, td, th { white-space: pre-line; }
p { margin: .5rem 0; max-width: 52rem; }
ul { padding-left: 1.2rem; }
small { display: block; font-size: .8rem; font-weight: normal; color: var(--dim); }
pre, .lines { font: .8rem/1.4 ui-monospace, monospace; background: var(--well); border-radius: 6px; }
pre, .lines li { white-space: pre-wrap; overflow-wrap: anywhere; }
pre { padding: .6rem; }
blockquote { margin: .5rem 0; padding-left: .8rem; border-left: 3px solid var(--rule); }
.good { color: var(--good-ink); } .warn { color: var(--warn-ink); } .bad { color: var(--bad-ink); } .dim { color: var(--dim); }
:focus-visible { outline: 3px solid var(--focus); outline-offset: -3px; }
button { font: inherit; color: inherit; cursor: pointer; }

.scroller { overflow-x: auto; margin: .75rem 0; }
table { border-collapse: collapse; }
th, td { padding: .4rem .7rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
.matrix { width: 100%; border-collapse: separate; border-spacing: 3px; }
.matrix :is(th, td) { border: 0; vertical-align: middle; }
.matrix tr > :first-child { position: sticky; left: 0; width: 16rem; padding-left: 0; background: var(--page); }
.matrix tbody td { padding: 0; min-width: 9.5rem; border-radius: 6px; }
.matrix button { width: 100%; min-height: 3.4rem; padding: .4rem .7rem; border: 0; border-radius: 6px; background: none; text-align: left; }
.matrix button:hover b { text-decoration: underline; }
.matrix em { display: block; font: bold .8rem/1.5 system-ui, sans-serif; }
:is(.matrix, .legend) :is(.good, .warn, .bad) { color: var(--ink); }
:is(.matrix, .legend) .good { background: var(--good); }
:is(.matrix, .legend) .warn { background: var(--warn); }
:is(.matrix, .legend) .bad { background: var(--bad); }
:is(.matrix, .legend) .none { background: var(--well); }
.legend, .chips { display: flex; flex-wrap: wrap; gap: .4rem; max-width: none; }
.legend span { padding: .15rem .6rem; border-radius: 6px; font-size: .85rem; }

dialog { position: fixed; inset: 0; width: min(72rem, 100% - 1rem); max-height: calc(100% - 2rem); margin: auto; padding: 0 1rem 1rem;
  overflow: auto; border: 1px solid var(--rule); border-radius: 10px; background: var(--page); color: inherit; }
dialog::backdrop { background: #0009; }
dialog header { position: sticky; top: 0; z-index: 1; display: flex; gap: 1rem; align-items: center; justify-content: space-between;
  padding: .7rem 0; background: var(--page); border-bottom: 1px solid var(--rule); }
dialog h2 { margin: 0; font-size: 1.1rem; }
dialog button { min-height: 2.5rem; padding: .3rem .8rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--well); }
.sides { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 0 2rem; }
.lines { margin: 0; padding: .4rem .5rem .4rem 2.8rem; color: var(--dim); }
.lines:empty { display: none; }
.lines li { padding: .15rem .3rem; }
.deciding { background: var(--warn); color: var(--ink); border-left: 3px solid var(--warn-ink); margin: 2px 0; }
.deciding b { display: block; font-family: system-ui, sans-serif; }
mark { background: none; color: inherit; }
@media (max-width: 48rem) {
  .sides { grid-template-columns: minmax(0, 1fr); }
  .matrix { font-size: .85rem; }
  .matrix tr > :first-child { width: 6.5rem; min-width: 6.5rem; padding-right: .2rem; overflow-wrap: anywhere; }
  .matrix tbody td { min-width: 7.6rem; }
  .matrix button, dialog :is(th, td) { padding: .4rem; }
}
`;
