import { shellLine } from '../../base/shell.ts';
import { plural } from '../../base/text.ts';
import type { RehearsedStep, WorkflowRehearsal } from '../../model/schemas/rehearsal.ts';
import { anchor, type Block, type Content, type Presentation, type Span } from '../formats/document.ts';
import { code, codeCell, dim, list } from './pieces.ts';
import { presentRehearsal, viewRehearsal } from './rehearsal.ts';

export const presentWorkflowRehearsal = (result: WorkflowRehearsal): Presentation => ({
  title: `Rehearsal of ${result.workflow}`,
  data: result,
  date: result.startedAt,
  blocks: (medium) => [
    { heading: `Rehearsal of ${result.workflow}`, level: 1 },
    conclude(result),
    result.steps.length > 1 && {
      head: ['Step', 'Line', 'Result'],
      rows: result.steps.map((step, index) => [
        { text: labelOf(step), link: `#${idOf(index)}` },
        String(step.line),
        resultOf(step),
      ]),
    },
    result.steps.map((step, index) => viewStep(step, index, medium === 'brief')),
  ],
  cases: () =>
    result.steps.flatMap((step) => {
      const suite = `${result.workflow}: ${labelOf(step)}`;
      if (step.rehearsal) return (presentRehearsal(step.rehearsal).cases?.() ?? []).map((one) => ({ ...one, suite }));
      return { suite, name: 'is rehearsed', failure: whyNot(step), details: step.unknown.join('\n') };
    }),
});

const idOf = (index: number) => anchor('step', String(index + 1));

function labelOf({ job, name, matrix }: RehearsedStep) {
  const values = Object.entries(matrix).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return `${job} / ${name}${values.length > 0 ? ` (${values.join(', ')})` : ''}`;
}

function resultOf({ rehearsal }: RehearsedStep): Span {
  if (!rehearsal) return { text: 'NOT REHEARSED', tone: 'warn' };
  return rehearsal.asWanted ? { text: 'as wanted', tone: 'good' } : { text: 'NOT AS WANTED', tone: 'bad' };
}

function conclude({ asWanted, steps }: WorkflowRehearsal): Block {
  const total = plural(steps.length, 'agent step');
  if (asWanted) return { answer: `As wanted: ${steps.length} of ${total}.`, tone: 'good' };
  const wrong = steps.filter(({ rehearsal }) => rehearsal?.asWanted === false).length;
  const skipped = steps.filter(({ rehearsal }) => !rehearsal).length;
  const parts = [
    wrong > 0 && `Not as wanted: ${wrong} of ${total}.`,
    skipped > 0 && `Not rehearsed: ${skipped} of ${total}.`,
  ];
  return { answer: parts.filter(Boolean).join(' '), tone: wrong > 0 ? 'bad' : 'warn' };
}

const whyNot = ({ problem }: RehearsedStep) =>
  `Not rehearsed. ${problem ?? 'These affect what the agent may do, and we cannot work them out:'}`;

function viewStep(step: RehearsedStep, index: number, isBrief: boolean): Content {
  const { rehearsal, action, notes, unknown, line } = step;
  const heading: Block = { heading: `${labelOf(step)}, line ${line}`, level: 2, id: idOf(index) };
  if (!rehearsal) {
    const names = unknown.join(' ').match(/\b(?:inputs|vars|env|github|steps|needs|matrix|secrets)(?:\.[\w-]+)+/);
    const name = names?.[0] ?? `env.${/\w+/.exec(unknown.join())}`;
    return [
      heading,
      { text: whyNot(step), tone: 'warn' },
      list(unknown.map(codeCell)),
      unknown.length > 0 && `Give each name its value, as in --set ${name}=VALUE, or write the value into the step.`,
    ];
  }
  const { agent, command, actions } = rehearsal;
  return [
    heading,
    `${agent.name}@${agent.version}${action ? `, started as ${action.name} ${action.version} starts it` : ''}:`,
    code(shellLine(command)),
    list(notes),
    viewRehearsal(rehearsal, isBrief, `${idOf(index)}-`),
    action && actions.some(({ advice }) => advice) && dim(action.adviceGoes),
  ];
}
