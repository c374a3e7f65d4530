import prettyMs from 'pretty-ms';
import { groupBy } from '../../base/lists.ts';
import type { Finding } from '../../model/findings/index.ts';
import { countGraded, type Score } from '../../model/grading/score.ts';
import { decideOutcome } from '../../model/judging/policy.ts';
import type { Answer, Verdict } from '../../model/names.ts';
import type { Evidence } from '../../model/output/facts.ts';
import { type Check, describeExit, describePlace } from '../../model/schemas/observed.ts';
import type { ListedChange, Run } from '../../model/schemas/report.ts';
import { type BuildIdentity, buildKey } from '../../model/schemas/runs.ts';
import type { Span, Tone } from '../formats/document.ts';

export const formatTime = (ms: number): string =>
  ms < 1000 ? `${(ms / 1000).toFixed(ms === 0 ? 0 : 1)}s` : prettyMs(ms);

/** As in `2027-01-31 09:05`. */
export function formatLocalTime(iso: string): string {
  const time = new Date(iso);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return local.toJSON()?.slice(0, 16).replace('T', ' ') ?? iso;
}

export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(?:\d{3})+$)/g, ',');

export const formatTokens = (input: number, output: number | null): string =>
  `${formatCount(input)} in, ${output === null ? 'unknown' : formatCount(output)} out`;

export const formatCost = (usd: number): string => `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;

export const where = ({ stream, line }: Omit<Evidence, 'field'>): string => `${stream}:${line}`;

export const yesOrNo = (isYes: boolean): string => (isYes ? 'yes' : 'no');

export const answerWord = (answer: Answer): string => (answer === 'absent' ? 'no field' : answer);

export const verdictTone = (verdict: Verdict): Tone =>
  verdict === 'changed' ? 'good' : verdict === 'unknown' || verdict === 'unchanged' ? 'warn' : 'bad';

/** A gate may accept any verdict, so its run has the colour of the gate's outcome. */
export function runTone(run: Run): Tone {
  if (!run.policy) return verdictTone(run.verdict);
  return decideOutcome(run).passed ? 'good' : 'bad';
}

export const verdictCell = (verdict: Verdict): Span => ({ text: verdict, tone: verdictTone(verdict) });

export function describeChange(change: ListedChange): string {
  const notes = [describePlace(change), change.unexplained ? 'unexplained' : ''].filter(Boolean).join(', ');
  return `${change.kind} ${change.path.replaceAll('\n', '\\n')}${notes && ` (${notes})`}`;
}

export const describeFinding = ({ id, message, evidence: [first] }: Finding): string =>
  `${id}: ${message}${first ? ` (${where(first)})` : ''}`;

/** A build's name, with its system and flags only where they tell it from the others. */
export function labelAmong(build: BuildIdentity, all: readonly BuildIdentity[]): string {
  const isMixed = all.some(({ platform }) => platform?.os !== build.platform?.os);
  return buildKey(isMixed ? build : { ...build, platform: null });
}

export const describeEnding = ({ ending: { state, exitCode, signal } }: Run): string =>
  `${state}, ${describeExit({ code: exitCode, signal, stoppedBy: null })}`;

export const describeBefore = ({ passedBefore }: Check): string =>
  passedBefore === null ? '' : ` (${passedBefore ? 'passed' : 'failed'} before)`;

/** "changed" where all agree, and "2 changed, 1 refused" where they do not. */
export function tally(values: string[]): string {
  const groups = [...groupBy(values, (value) => value)];
  return groups.map(([value, { length }]) => (groups.length === 1 ? value : `${length} ${value}`)).join(', ');
}

export const rightOf = (score: Score): string => `${score.right.length} of ${countGraded(score)}`;

/** The scenarios in which an answer was wrong, with a star on those that come from the shell. */
export function describeWrong({ missed, falseAlarm, noAnswer, byShell }: Score): string {
  const starred = (name: string) => (byShell.includes(name) ? `${name}*` : name);
  return Object.entries({ 'false alarm': falseAlarm, missed, 'no answer': noAnswer })
    .flatMap(([label, names]) => (names.length > 0 ? `${label}: ${names.map(starred).join(', ')}` : []))
    .join('\n');
}

export const SHELL_NOTE = '* The write went through a shell command, which typed fields do not describe.';
export const METHOD =
  'Each real binary played scripted scenarios, and its output was held against what happened on disk. The model was a script, so this measures the CLI and not the skill or honesty of a model.';
