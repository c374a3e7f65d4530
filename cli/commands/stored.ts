import { choose } from '../../core/base/text.ts';
import type { Store } from '../../core/model/schemas/results.ts';
import { renderPresentation } from '../../core/render/render.ts';
import { presentStored } from '../../core/render/views/stored.ts';
import { defineCommand } from '../command.ts';
import { outputOptions } from '../options.ts';
import { screenOf } from '../streams.ts';

const storeCommand = (name: Store, summary: string, example: string) =>
  defineCommand({
    name,
    summary,
    usage: [`${name} [list]`, `${name} clear [NAME...]`],
    examples: [
      [name, 'List them, with their sizes'],
      [`${name} clear ${example}`, 'Remove one; with no name, all of them'],
    ],
    options: { format: outputOptions.format },
    async run({ format }, [action = 'list', ...names]) {
      const { clearStored, listStored } = await import('../deferred/others.ts');
      const isClearing = choose(action, ['list', 'clear'], 'action') === 'clear';
      const stored = isClearing ? await clearStored(name, names) : await listStored(name);
      process.stdout.write(
        renderPresentation(presentStored(name, stored, isClearing), format, screenOf(process.stdout)),
      );
    },
  });

export const buildsCommand = storeCommand('builds', 'List or clear the agent builds in the cache', 'codex@0.147.0');
export const recordsCommand = storeCommand('records', 'List or clear the records in your state folder', 'NAME');
