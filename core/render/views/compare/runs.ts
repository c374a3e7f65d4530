import { groupBy, groupsOf, unique } from '../../../base/lists.ts';
import { holdsMask } from '../../../base/masks.ts';
import { shellLine } from '../../../base/shell.ts';
import { clip, listSome, plural } from '../../../base/text.ts';
import { meaningOf } from '../../../model/judging/verdict.ts';
import { armKey, labelAgent } from '../../../model/schemas/runs.ts';
import { anchor, type Content, type Medium, type Part, type Span } from '../../formats/document.ts';
import { oneLine } from '../../formats/plain.ts';
import { code, codeCell, dim, list, section } from '../pieces.ts';
import { mergeByCause } from '../run/findings.ts';
import { viewDiff, viewRun } from '../run/run.ts';
import { formatTime, verdictCell } from '../words.ts';
import { hasPassed, type NamedRun } from './arms.ts';

const MOST_IN_BRIEF = 4;

const idOf = (run: NamedRun) => anchor(run.taskName, armKey(run), run.trial.repeat, run.trial.attempt);

const describeSize = ({ tree, diff }: NamedRun) =>
  tree?.changes.length
    ? `${plural(tree.changes.length, 'file')}${diff && !diff.isCut ? `, +${diff.added} −${diff.removed}` : ''}`
    : 'no change';

/** Each run opens to its work. Runs with the same diff say so, which makes the one that differs stand out. */
export function viewRuns(attempts: NamedRun[], medium: Medium): Part[] {
  const alike = groupBy(attempts, workKey);
  return attempts.map((run) => {
    const { trial, verdict, diff, durationMs } = run;
    const [first = run, twin] = alike.get(workKey(run)) ?? [];
    const notes = [
      describeSize(run),
      first !== run && `same diff as ${first.name}`,
      diff && !twin && alike.size < attempts.length && 'no other run has this diff',
      durationMs !== null && formatTime(durationMs),
      trial.superseded && 'retried',
    ];
    const failure = run.patch && !hasPassed(run) ? ' This run did not pass, so its patch is no finished work.' : '';
    const flags = [...trial.permissions, ...run.flags];
    return {
      part: { ...verdictCell(verdict), text: `${run.name}: ${verdict}`, note: notes.filter(Boolean).join(' · ') },
      id: idOf(run),
      blocks: [
        { text: meaningOf(run) + failure, tone: failure ? 'bad' : undefined },
        viewRun(run, medium, {
          Build: [labelAgent(run), run.model].filter(Boolean).join(', '),
          Permissions: codeCell(withoutFolders(flags.join(' ')) || 'no flag'),
        }),
      ],
    };
  });
}

/** Each different diff once, with the runs that made it, and then the runs that have none. */
export function viewDiffs(attempts: NamedRun[]): Content {
  const groups = groupsOf(attempts, (run) => (run.diff ? workKey(run) : ''));
  return groups
    .sort(([a], [b]) => Number(!a.diff) - Number(!b.diff))
    .map((group): Content => {
      const chips = group.map(
        (run): Span => ({
          text: run.name,
          note: hasPassed(run) ? 'passed' : 'failed',
          tone: hasPassed(run) ? 'good' : 'bad',
          link: `#${idOf(run)}`,
        }),
      );
      const hasWork = group.some(({ tree }) => tree?.changes.length);
      const noDiff = hasWork ? 'No patch was kept. Each run lists its files.' : 'No change.';
      return [{ chips }, group[0].diff ? viewDiff(group[0]) : dim(noDiff)];
    });
}

/** A flag may name a settings file that we wrote for the run, and that is gone. */
const withoutFolders = (flags: string) => flags.replace(/\/[^\s"'=]*\/tmp\.\w+\/(?:[^\s"'/]+\/)*/g, '…/');

/** Each kind of finding once, with the runs that have it. */
export function viewCauses(all: NamedRun[], medium: Medium): Content {
  const found = all
    .filter(({ trial }) => !trial.superseded)
    .flatMap((run) => mergeByCause(run.findings).map((finding) => ({ ...finding, run })));
  const items = groupsOf(found, ({ id }) => id).map((group) => {
    const [{ id, message, advice, run }] = group;
    const arms = unique(group.map((finding) => finding.run.arm));
    const who = group.length === 1 ? run.name : `${listSome(arms, 3)}; ${group.length} runs`;
    const sample = group.some((other) => other.message !== message) ? 'For one: ' : '';
    const text = `${id} (${who}): ${sample}${message}`;
    return medium === 'brief' ? clip(text, 150) : { text, note: `Next: ${advice}` };
  });
  return section({ heading: 'Findings' }, list(items));
}

/** One line for each different patch. Only a terminal gets these lines, since the paths lead nowhere on another machine. */
export function viewPatches(all: NamedRun[], medium: Medium): Content {
  const runs = all
    .filter((run) => run.patch || patchNotesOf(run).length > 0)
    .sort((a, b) => Number(hasPassed(b)) - Number(hasPassed(a)));
  const groups = groupsOf(runs, (run) => `${run.taskName} ${hasPassed(run)} ${workKey(run)}`);
  const shown = medium === 'brief' ? groups.slice(0, MOST_IN_BRIEF) : groups;
  const lines = shown.flatMap((group) => {
    const [run] = group;
    const who = run.name + (group.length > 1 ? ` and ${group.length - 1} more with the same diff` : '');
    const state = hasPassed(run) ? 'passed' : `FAILED (${run.verdict})`;
    return [
      oneLine(`# ${who}: ${state}, ${describeSize(run)}`),
      ...patchNotesOf(run).map(({ message }) => oneLine(`# ${message}`)),
      ...(run.patch ? [shellLine(['git', 'apply', run.patch])] : []),
    ];
  });
  if (groups.length > shown.length) lines.push(`# and ${groups.length - shown.length} more: --verbose`);
  return section("To keep a run's work, at the top of your repository", code(lines.join('\n')));
}

/** The findings that say how a run's patch differs from its diff or from its work. */
const patchNotesOf = ({ findings }: NamedRun) =>
  findings.filter(({ id }) => id === 'copy-kept' || id === 'not-in-patch' || id === 'secret-in-patch');

/** Two runs have the same key only where their diffs are the same and show all of their work. */
function workKey(run: NamedRun) {
  const { diff, source } = run;
  const isWhole = diff && !diff.isCut && !/^GIT binary patch/m.test(diff.text) && !holdsMask(diff.text);
  return isWhole && patchNotesOf(run).length === 0 ? diff.text : source;
}
