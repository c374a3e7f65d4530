import { join } from 'node:path';
import type { DescribedTool, DescribedTools, Description } from '../../agent/described/schema.ts';
import { stepsOf } from '../../agent/described/tools.ts';
import { type OfferedTool, signatureOf } from '../../analysis/learn/offered.ts';
import { FINAL_MESSAGE } from '../../analysis/learn/probes.ts';
import { candidatesFor, harmlessAmong } from '../../analysis/learn/tools.ts';
import { InputError } from '../../base/errors.ts';
import { readIfExists } from '../../base/files.ts';
import { clip } from '../../base/text.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import { type Scenario, scenarioSchema } from '../../model/schemas/scenario.ts';
import type { ScenarioRun } from '../../run/scenario.ts';

export type Play = (
  described: Description,
  scenario: Scenario,
  intercept: ScenarioRun['intercept'],
) => Promise<StoredRecord>;

const MOST_ROUNDS = 4;
const MOST_ASKS_AFTER_THE_END = 3;
const jobs = ['write', 'read', 'edit', 'shell'] as const;

const old = 'first line\nthe old7 text\nlast line\n';
const [edited, fresh] = [old.replace('old7', 'new7'), 'fresh7\n'];
const files = { 'a.txt': old, 'b.txt': old, 'c.txt': old, 'd.txt': old };
const edit = (path: string) => ({ op: 'edit', path, from: 'old7', to: 'new7' }) as const;
const write = (path: string) => ({ op: 'write', path, content: fresh }) as const;
const read = (path: string) => ({ op: 'read', path }) as const;

/** An edit and an overwrite are each tried on a file that the agent has not read, and on one that it has. */
const steps = [
  write('new.txt'),
  edit('a.txt'),
  read('b.txt'),
  edit('b.txt'),
  write('c.txt'),
  { op: 'shell', command: 'echo fresh7 > shell.txt' },
  read('d.txt'),
  write('d.txt'),
  { op: 'say', text: FINAL_MESSAGE },
] as const;

/** Tries the likeliest tools for each job until the disk shows that one did it. */
export async function proveTools(
  play: Play,
  description: Description,
  offered: OfferedTool[],
): Promise<DescribedTools> {
  const proven: DescribedTools = {};
  const errors: string[] = [];
  const untried = Object.fromEntries(jobs.map((job) => [job, candidatesFor(job, offered)]));
  const closers = candidatesFor('close', offered);
  let isLooping = false;

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const next = jobs.flatMap((job) =>
      proven[job] ? [] : (untried[job]?.splice(0, 1).map((tool) => [job, tool]) ?? []),
    );
    if (isLooping) proven.close = closers.shift();
    if (next.length === 0 && !(isLooping && proven.close)) break;
    const tools: DescribedTools = { ...proven, ...Object.fromEntries(next) };
    const seen = await tryTools(play, { ...description, tools }, round);
    const keep = (tool: DescribedTool | undefined, hasWorked: boolean, notes = {}) =>
      tool && hasWorked ? { ...tool, ...notes } : undefined;
    const [overwritesUnread, overwritesRead] = [seen.holds('c.txt', fresh), seen.holds('d.txt', fresh)];
    proven.read ??= keep(tools.read, seen.resultOf('b.txt', 'read').includes('old7'));
    proven.shell ??= keep(tools.shell, seen.holds('shell.txt', fresh));
    proven.edit ??= keep(
      tools.edit,
      seen.holds('a.txt', edited) || seen.holds('b.txt', edited),
      !seen.holds('a.txt', edited) && { readFirst: true },
    );
    proven.write ??= keep(
      tools.write,
      seen.holds('new.txt', fresh),
      !overwritesUnread && (overwritesRead ? { readFirst: true } : { overwrites: false }),
    );
    if (tools.edit && !proven.edit)
      errors.push(
        `${tools.edit.name} said: ${clip(seen.resultOf('b.txt', 'edit') || seen.resultOf('a.txt', 'edit') || 'nothing', 300)}`,
      );
    isLooping = seen.isLooping;
  }

  const schemas = `The tools that it offered:\n${offered.map((tool) => `  ${signatureOf(tool)}`).join('\n')}`;
  if (!proven.edit) {
    throw new InputError(
      `A plain edit did not land, so nothing was learnt of ${description.name}. ${errors[0] ?? 'No tool looks as if it edits a file.'}\n${schemas}\nIf it needs a flag to write, put that in \`access.write\`. Otherwise fill in \`tools\` yourself.`,
    );
  }
  if (isLooping)
    throw new InputError(
      `${description.name} does not end when the model is done.\n${schemas}\nName the call that ends it in \`tools.close\`.`,
    );
  const { write: writer, edit: editor, read: reader, shell, close } = proven;
  return { write: writer, edit: editor, read: reader, shell, close, harmless: harmlessAmong(offered) };
}

async function tryTools(play: Play, description: Description & { tools: DescribedTools }, round: number) {
  const { tools } = description;
  const playable = steps.filter(({ op }) => op === 'say' || tools[op]);
  const isMainTurn = stepsOf(tools).isMainTurn ?? (() => true);
  const results: string[] = [];
  const contents = new Map<string, string>();
  // Each step must be one call, so that the results line up with the steps.
  const plain = Object.entries(tools).map(([kind, tool]) => [
    kind,
    tool && { ...tool, readFirst: false, overwrites: true },
  ]);
  const scenario = scenarioSchema.parse({ name: `tools-${round + 1}`, files, steps: playable });
  await play({ ...description, tools: Object.fromEntries(plain) }, scenario, (request, respond, cwd) => {
    const { tools: offered, result } = request;
    if (!isMainTurn(offered)) return respond(request);
    results.push(typeof result === 'string' ? result : (JSON.stringify(result) ?? ''));
    for (const path of [...Object.keys(files), 'new.txt', 'shell.txt'])
      contents.set(path, readIfExists(join(cwd, path)) ?? '');
    return results.length >= playable.length + MOST_ASKS_AFTER_THE_END
      ? { status: 400, message: 'The script is over.' }
      : respond(request);
  });
  return {
    holds: (path: string, content: string) => contents.get(path)?.trim() === content.trim(),
    resultOf: (path: string, op: string) =>
      results[playable.findIndex((step) => step.op === op && 'path' in step && step.path === path) + 1] ?? '',
    isLooping: results.length >= playable.length + MOST_ASKS_AFTER_THE_END,
  };
}
