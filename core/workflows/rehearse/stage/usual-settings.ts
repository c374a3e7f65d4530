import { dirname, join } from 'node:path';
import { findMovedFolders, topOf } from '../../../agent/moved-folders.ts';
import type { Rehearsing } from '../../../agent/rehearsing.ts';
import { homeOf } from '../../../agent/settings.ts';
import type { Adapter } from '../../../agent/types.ts';
import { unique } from '../../../base/lists.ts';

export const rehearsingOf = (adapter: Adapter): Rehearsing => adapter.rehearsal ?? usualRehearsing(adapter);

/**
 * For an adapter that does not say where its settings are: the folders that are named after the agent, or that its
 * scripted set-up writes in. It errs on the side of dropping and refusing, so that the only address which the agent
 * can find is ours.
 */
function usualRehearsing({ name, bin, script, launch, formats }: Adapter): Rehearsing {
  const { files = {}, args = [] } = script.connect({ url: 'http://127.0.0.1', home: '/', retries: 0 });
  const [first = '-'] = launch({ format: Object.keys(formats)[0] ?? '', prompt: '-', options: [] }).args;
  const names = unique([name, bin]);
  const written = Object.keys(files).filter((path) => /^\.\w/.test(path));
  const places = unique([
    ...names.flatMap((own) => [`.${own}`, `.config/${own}`]),
    ...written.flatMap((path) => foldersOf(path).filter((folder) => !/^\.(?:config|local|local\/share)$/.test(folder))),
  ]);
  const inProject = unique(places.map(topOf));
  // We cannot tell which of the places a variable such as AGENT_HOME stands for.
  const movedBy = (env: NodeJS.ProcessEnv) => findMovedFolders(places, env);
  const takeValues = args.filter((word, index) => word.startsWith('-') && /^[^-]/.test(args[index + 1] ?? ''));
  return {
    userSettings: (env) => ({
      // The deepest come first, so that each folder's own history is left out.
      ...Object.fromEntries(
        places.toSorted((a, b) => b.length - a.length).map((place) => [place, join(homeOf(env), place)]),
      ),
      ...Object.fromEntries(movedBy(env).map((folder, index) => [`.moved-${index}`, folder])),
    }),
    projectSettings: [...inProject, '.mcp.json', ...names.flatMap((own) => [`${own}.json`, `${own}.jsonc`])],
    dropKeys:
      /^(?:[^.]*(?:provider|model|helper|telemetry|endpoint)[^.]*|(?:security\.)?auth|env\.\w*(?:model|provider|_use_|auth)\w*|agents?\.[^.]+\.model)$/i,
    headless: first.startsWith('-') ? undefined : [first],
    flags: {
      dropped: ['-m', '--model', ...takeValues],
      writable: ['--add-dir', '--include-directories'],
      refused:
        /^(?:--?[\w-]+=)?\w+:\/\/\S*$|^--(?:[\w-]+-)?(?:provider|url|endpoint|proxy|host|remote|cloud|server|attach|config|settings|cwd|worktree|resume|continue|session|(?<!add-)dir)(?:=|$)/,
    },
    connect(connection) {
      const setup = script.connect(connection);
      const copies = movedBy(connection.env).flatMap((_folder, index) =>
        Object.entries(setup.files ?? {}).flatMap(([path, text]) =>
          ['', ...foldersOf(path)].map((folder) => [join(`.moved-${index}`, path.slice(folder.length)), text]),
        ),
      );
      return { ...setup, files: { ...setup.files, ...Object.fromEntries(copies) } };
    },
  };
}

const foldersOf = (path: string): string[] =>
  dirname(path) === '.' ? [] : [...foldersOf(dirname(path)), dirname(path)];
