import { InputError } from '../base/errors.ts';
import { choose } from '../base/text.ts';
import type { Discovery } from '../model/schemas/discovery.ts';
import type { Drift } from '../model/schemas/drift.ts';
import type { SignalsTable } from '../model/schemas/features.ts';
import type { Grading } from '../model/schemas/grading.ts';
import type { History } from '../model/schemas/history.ts';
import type { Rehearsal, WorkflowRehearsal } from '../model/schemas/rehearsal.ts';
import type { Report, Run } from '../model/schemas/report.ts';
import type { GateResult } from '../model/schemas/results.ts';
import type { Presentation } from './formats/document.ts';
import { toHtml } from './formats/html/page.tsx';
import { toJson } from './formats/json.ts';
import { toJunit } from './formats/junit.ts';
import { toMarkdown } from './formats/markdown.ts';
import { toTerminal } from './formats/terminal.ts';
import { presentDiscovery } from './views/discovery.ts';
import { presentDrift } from './views/drift.ts';
import { presentSignals } from './views/features/signals.ts';
import { presentGrading } from './views/grading.ts';
import { presentHistory } from './views/history.ts';
import { presentRehearsal } from './views/rehearsal.ts';
import { presentReport } from './views/report.ts';
import { presentGate } from './views/run/gate.ts';
import { presentWorkflowRehearsal } from './views/workflow-rehearsal.ts';

export type Result =
  Report | Run | GateResult | Rehearsal | WorkflowRehearsal | Grading | Drift | History | Discovery | SignalsTable;

const formats = ['table', 'json', 'markdown', 'junit', 'html'] as const;
export type Format = (typeof formats)[number];

export interface RenderOptions {
  /** For `table`: the columns to fit into. From 24 to 10,000; default 80. */
  width?: number | undefined;
  /** For `table`: whether to use a terminal's colours. Default false. */
  colour?: boolean | undefined;
  /** For `table`: whether to give every detail, and not about one screen. Default false. */
  verbose?: boolean | undefined;
}

/** Gives a result as the text that the command line would print or save. */
export const render = (result: Result, format: Format, options?: RenderOptions): string =>
  renderPresentation(presentResult(result), format, options);

function presentResult(result: Result): Presentation {
  if (typeof result === 'object' && result !== null) {
    if ('passed' in result) return presentGate(result);
    if ('accept' in result && 'scenarios' in result) return presentGrading(result);
    if ('isOverview' in result) return presentSignals(result);
    if ('releases' in result) return presentHistory(result);
    if ('actions' in result) return presentRehearsal(result);
    if ('workflow' in result) return presentWorkflowRehearsal(result);
    if ('runs' in result) return presentReport(withDefaults(result));
    if ('comparisons' in result) return presentDrift(result);
    if ('untested' in result) return presentDiscovery(result);
    if ('verdict' in result)
      return presentReport({ schemaVersion: 1, runs: [result], scorecards: [], summaries: [], problems: [] });
  }
  throw new InputError(
    'render takes a report, a run, a gate result, a rehearsal, a grading, a drift, a history, a discovery or a table of signals. Await the call that gives one.',
  );
}

/** A report that an older release stored lacks some fields of a scorecard. */
const withDefaults = (report: Report): Report => ({
  ...report,
  scorecards: report.scorecards.map(({ features = {}, leaks = [], untested = [], ...card }) => ({
    ...card,
    features,
    leaks,
    untested,
  })),
});

export function renderPresentation(
  presentation: Presentation,
  format: Format,
  { width = 80, colour = false, verbose = false }: RenderOptions = {},
): string {
  const { data, blocks } = presentation;
  const screen = { width: Math.min(Math.max(Math.floor(width), 24), 10_000), colour, verbose };
  const renderers = {
    table: () => toTerminal(blocks(verbose ? 'verbose' : 'brief'), screen),
    json: () => toJson(data),
    markdown: () => toMarkdown(blocks('markdown')),
    junit: () => toJunit(presentation),
    html: () => toHtml(presentation),
  };
  return renderers[choose(format, formats, 'format')]();
}
