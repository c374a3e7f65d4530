import { groupBy, unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import type { LogPosition } from '../../../model/facts.ts';
import { questionText, signalNames } from '../../../model/names.ts';
import type { AuditRun } from '../../../model/runs.ts';
import { type Grade, grade } from '../../../model/score.ts';
import { answerWord, describeChange, describeFinding } from '../../views/words.ts';
import { section } from '../document.ts';
import { plain } from '../plain.ts';
import { Blocks } from './blocks.tsx';
import { type Entry, gradeWords } from './matrix.tsx';

const marks: Record<Grade, string> = { falseAlarm: '✕', missed: '✕', noAnswer: '?', right: '✓' };

/** A dialog that the browser opens, closes and gives the focus to, with no script. */
const Panel = ({ id, title, children }: { id: string; title: string; children: preact.ComponentChildren }) => (
  <dialog id={id} closedby="any" aria-labelledby={`${id}-title`}>
    <header>
      <h2 id={`${id}-title`}>{plain(title)}</h2>
      <button type="button" commandfor={id} command="close" autofocus>
        Close
      </button>
    </header>
    {children}
  </dialog>
);

export function EntryPanel({ entry, idOf }: { entry: Entry; idOf(scenario: string): string }) {
  const { id, card, question, field, score } = entry;
  return (
    <Panel id={id} title={`${field?.name ?? question} in ${card.key}`}>
      <p>{questionText[question]} Open a scenario to see its output beside the tree.</p>
      {field && <pre>{plain(field.shell)}</pre>}
      {(['falseAlarm', 'missed', 'noAnswer', 'right'] as const)
        .filter((name) => score[name].length > 0)
        .map((name) => (
          <>
            <h3>
              {marks[name]} {gradeWords[name]} ({score[name].length})
            </h3>
            <p class="chips">
              {score[name].map((scenario) => (
                <button type="button" commandfor={idOf(scenario)} command="show-modal">
                  {plain(scenario)}
                  {score.byShell.includes(scenario) && <small>through the shell</small>}
                </button>
              ))}
            </p>
          </>
        ))}
    </Panel>
  );
}

export function RunPanel({ id, title, run }: { id: string; title: string; run: AuditRun }) {
  const { audit, signals, ending, tree, findings } = run;
  const reasons = [
    ...signalNames.flatMap((name) => signals[name].evidence.map((place) => ({ place, label: name }))),
    ...(ending.evidence ? [{ place: ending.evidence, label: 'ending' }] : []),
    ...audit.fields.flatMap(({ name, places }) => places.map((place) => ({ place, label: name }))),
  ];
  const labels = groupBy(reasons, ({ place }) => `${place.stream}${place.line}`);
  const truthRows = signalNames.map((name) => {
    const found = grade(signals[name].answer, audit.truth[name]);
    const tone = ({ right: 'good', noAnswer: 'dim', missed: 'bad', falseAlarm: 'bad' } as const)[found];
    return [
      name,
      answerWord(signals[name].answer),
      audit.truth[name] ? 'yes' : 'no',
      { text: `${marks[found]} ${gradeWords[found]}`, tone },
    ];
  });
  const misleading = audit.fields
    .filter(({ holds, question }) => holds !== audit.truth[question])
    .map(({ name, holds, question }) => `${name}: says ${holds ? 'yes' : 'no'} to "${questionText[question]}"`);
  const Stream = ({ stream }: { stream: LogPosition['stream'] }) => (
    <>
      <h4>{stream}</h4>
      {audit.output[stream].length === 0 && <p class="dim">Empty.</p>}
      <ol class="lines">
        {audit.output[stream].map((line, index) => {
          const decided = labels.get(`${stream}${index + 1}`);
          return (
            <Line text={plain(line)} decides={decided && plain(unique(decided.map(({ label }) => label)).join(', '))} />
          );
        })}
      </ol>
    </>
  );
  return (
    <Panel id={id} title={`${run.scenario} on ${title}`}>
      <p>{plain(audit.description)}</p>
      <div class="sides">
        <section>
          <h3>What happened</h3>
          <Blocks
            blocks={[
              { text: `Verdict by the tree: ${run.verdict}. By the output alone: ${run.claimed}.` },
              { list: tree?.changes.length ? tree.changes.map(describeChange) : ['No file changed.'] },
              { head: ['Signal', 'Output', 'Truth', 'Grade'], rows: truthRows },
              ...section('Raw fields that mislead here', misleading, { list: misleading }),
              ...section('Findings', findings, { list: findings.map(describeFinding) }),
            ]}
          />
        </section>
        <section>
          <h3>What the agent printed ({ending.signal ?? `exit ${ending.exitCode}`})</h3>
          <pre>{plain(shellLine(run.command))}</pre>
          <Stream stream="stdout" />
          <Stream stream="stderr" />
        </section>
      </div>
    </Panel>
  );
}

const LONG_LINE = 400;

function Line({ text, decides }: { text: string; decides: string | undefined }) {
  if (decides) {
    return (
      <li class="deciding">
        <b>▶ {decides}</b>
        <mark>{text}</mark>
      </li>
    );
  }
  if (text.length <= LONG_LINE) return <li>{text}</li>;
  return (
    <li>
      <details>
        <summary>{text.slice(0, 120)}…</summary>…{text.slice(120)}
      </details>
    </li>
  );
}
