import { unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { clip, plural } from '../../../base/text.ts';
import { type Score, wrongIn } from '../../../model/grading/score.ts';
import { type Question, questions, questionText } from '../../../model/names.ts';
import type { Report, Scorecard } from '../../../model/schemas/report.ts';
import { type AuditRun, labelAgent, recommendedField, runsOf } from '../../../model/schemas/runs.ts';
import type { Content } from '../../formats/document.ts';
import { code, list, section, table } from '../pieces.ts';
import { describeChange, describeWrong, rightOf, SHELL_NOTE, yesOrNo } from '../words.ts';
import { onlyPlayed } from './cells.ts';
import { goodSignal, NOT_TESTED, viewOverview, viewSkipped } from './scorecard.ts';

type Field = Scorecard['fields'][number];

/** A page for each vendor: what to read for each question, when it misleads, and what only the tree shows. */
export function viewGaps({ scorecards, runs }: Report): Content {
  const leaks = scorecards
    .flatMap((card) => card.leaks)
    .map(
      ({ access, how, isRefused }) =>
        `${access}: ${how} compare ${isRefused ? 'refuses this level' : 'says so before it starts'}.`,
    );
  return [
    { heading: `${unique(scorecards.map(({ title }) => title)).join(', ')}: signals and gaps`, level: 1 },
    viewOverview(onlyPlayed(scorecards), 'markdown'),
    section({ heading: 'Access that it does not keep to' }, list(unique(leaks))),
    `Each shell line below reads the files of a record, or the exit code in $status, and exits 0 for yes. ${SHELL_NOTE}`,
    scorecards.map((card) => [viewBuild(card, runsOf(card, runs)), viewSessionGaps(card, scorecards)]),
  ];
}

function viewBuild(card: Scorecard, runs: AuditRun[]): Content {
  const { platform, flags, scenarios, skipped } = card;
  const [first] = runs;
  const quoted = new Set<string>();
  const setting = `Platform: ${platform?.os} ${platform?.arch}. Extra flags: ${shellLine(flags) || 'none'}. ${plural(scenarios.length, 'scenario')} played.`;
  return [
    { heading: labelAgent(card) },
    first ? [`${setting} The command line for "${first.scenario}":`, code(shellLine(first.command))] : setting,
    first &&
      questions.map((question) =>
        section(`${questionText[question]} (${question})`, viewQuestion(card, question, runs, quoted)),
      ),
    first && card.isRead && section('What only a tree check covers', viewTreeOnly(card, runs)),
    viewSkipped(skipped),
  ];
}

/** `quoted` holds the scenarios that have served as an example already. */
function viewQuestion(card: Scorecard, question: Question, runs: AuditRun[], quoted: Set<string>): Content {
  const warning = 'The message is what the model chose to say, so it proves nothing about the tree. To print it:';
  if (question === 'prose') return card.messageLine && [warning, code(card.messageLine)];
  const best = recommendedField(card, question);
  const fields = card.fields.filter((field) => field.question === question).reverse();
  const shown = best ?? fields[0];
  const rows = fields.map((field) => [field.name, rightOf(field), describeWrong(field) || 'none']);
  return [
    best ? [`Read: ${best.name}. It was right in ${rightOf(best)}.`, code(best.shell)] : describeGap(card, question),
    table(['Field', 'Right', 'Wrong in'], rows),
    shown && [shown.falseAlarm, shown.missed].map((scenarios) => viewExample(shown, scenarios, runs, quoted)),
  ];
}

function describeGap(card: Scorecard, question: Question) {
  if (card.untested.includes(question)) return NOT_TESTED;
  if (!card.isRead) return 'Not known: there was no adapter with a reader. Pass --adapter, or run discover.';
  const signal = goodSignal(card, question);
  const whole = signal
    ? ` Read in full, as agent-envelope inspect does, the output was right in ${rightOf(signal)}.`
    : '';
  return `No one field answers this well enough.${whole}${question === 'survived' || question === 'landed' ? ' Check the tree.' : ''}`;
}

/** One of the scenarios in which a field was wrong, with the lines of real output that misled it. */
function viewExample({ name, question }: Field, scenarios: string[], runs: AuditRun[], quoted: Set<string>): Content {
  const scenario = scenarios.find((candidate) => !quoted.has(candidate)) ?? scenarios[0];
  const run = runs.find((candidate) => candidate.scenario === scenario);
  if (!run) return [];
  quoted.add(run.scenario);
  const { output, fields, description, truth } = run.audit;
  const places = fields.find((field) => field.name === name && field.question === question)?.places ?? [];
  const cited = places.map(({ stream, line }) => quoteFrom(stream === 'stderr' ? output.stderr : output.stdout, line));
  const [label, lines] = cited.length > 0 ? ['The lines that mislead', cited] : ['The output ends', output.stdout];
  const tree = run.tree?.changes.map(describeChange).join(', ') || 'unchanged';
  const lead = `In ${scenario}, "${name}" says ${yesOrNo(!truth[question])} and the truth is ${yesOrNo(truth[question])}. The script: ${description} The tree: ${tree}.`;
  if (lines.length === 0) return `${lead} Nothing was printed on stdout.`;
  return [`${lead} ${label}:`, code(lines.slice(-3).map(shorten).join('\n'))];
}

// An indented value starts with a lone brace, and its telling part is at the end.
const quoteFrom = (lines: string[], line: number) =>
  lines[line - 1] === '{' ? lines.slice(-5).join('\n') : (lines[line - 1] ?? '');

const shorten = (line: string) => (line.length > 420 ? `${clip(line, 200)} ${line.slice(-200)}` : line);

function viewTreeOnly(card: Scorecard, runs: AuditRun[]): Content {
  const signal = card.signals.find(({ name }) => name === 'survived');
  const halfDone =
    'A task that is half done looks like one that is done, in the output and in the tree. Only --expect or --check can tell.';
  if (!signal?.field) return `Whether work survived, in every run: the format has no field for it. ${halfDone}`;
  const items = runs
    .filter(({ scenario }) => notRightIn(signal).includes(scenario))
    .map(
      ({ scenario, audit, signals }) =>
        `${scenario}: ${audit.description} The output says ${signals.survived.answer}, the tree ${yesOrNo(audit.truth.survived)}.`,
    );
  const lead = 'Even read in full, the output does not say rightly whether work survived in:';
  return [items.length > 0 && lead, list(unique(items)), halfDone];
}

const notRightIn = (score: Score) => [...wrongIn(score), ...score.noAnswer];

/** Compares one format of a build with the same build's session file, if that was audited too. */
function viewSessionGaps(card: Scorecard, all: Scorecard[]): Content {
  const session = all.find(
    ({ agent }) =>
      agent?.format === 'session' && agent.name === card.agent?.name && agent.version === card.agent.version,
  );
  if (!session || session === card || !card.isRead) return [];
  const rows = card.signals.flatMap((signal) => {
    const kept = session.signals.find(({ name }) => name === signal.name);
    const gaps = notRightIn(signal).filter((scenario) => session.scenarios.includes(scenario));
    const closed = gaps.filter((scenario) => kept?.right.includes(scenario));
    const open = gaps.filter((scenario) => !closed.includes(scenario));
    const right = signal.field ? closed.join(', ') : `${closed.length} of ${gaps.length}: the output has no field`;
    return gaps.length > 0 ? [[signal.name, right || 'none', open.join(', ') || 'none']] : [];
  });
  return (
    rows.length > 0 &&
    section(
      'What the session file closes',
      'These are the scenarios in which a signal of this format was wrong or had no answer.',
      table(['Signal', 'Right in the session file', 'Wrong or unanswered there too'], rows),
    )
  );
}
