import { dirname, join } from 'node:path';
import { inFolder, namesIn, type Rehearsing } from '../../../agent/rehearsing.ts';
import { homeOf } from '../../../agent/settings.ts';
import type { Adapter } from '../../../agent/types.ts';
import { unique } from '../../../base/lists.ts';

export const rehearsingOf = (adapter: Adapter): Rehearsing => adapter.rehearsal ?? usualRehearsing(adapter);

/**
 * For an adapter that does not say where its settings are: the usual names, in the agent's own folders. It errs on the
 * side of dropping and refusing, so that the only address which the agent can find is ours.
 */
function usualRehearsing({ name, bin, script, launch, formats }: Adapter): Rehearsing {
  const { files = {}, args = [] } = script.connect({ url: 'http://127.0.0.1', home: '/', retries: 0 });
  const [first = '-'] = launch({ format: Object.keys(formats)[0] ?? '', prompt: '-', options: [] }).args;
  const names = unique([name, bin]);
  const folders = unique([
    ...names.flatMap((own) => [`.${own}`, `.config/${own}`]),
    ...Object.keys(files).map((path) => dirname(path)),
  ]).filter((folder) => /^\.\w/.test(folder));
  const ownFiles = names.flatMap((own) => [`${own}.json`, `${own}.jsonc`]);
  const isSettings = new RegExp(
    `^(?:(?:settings|config|permissions|hooks|${names.join('|')})[\\w.-]*\\.(?:jsonc?|toml)|hooks|policies|rules|extensions)$`,
  );
  const inProject = unique(folders.map((folder) => folder.replace(/^\.config\//, '.').replace(/\/.*/, '')));
  const settingsIn = (place: string, folder: string) => inFolder(place, folder, namesIn(folder, isSettings));
  const takeValues = args.filter((word, index) => word.startsWith('-') && /^[^-]/.test(args[index + 1] ?? ''));
  return {
    userSettings: (env) => Object.assign({}, ...folders.map((place) => settingsIn(place, join(homeOf(env), place)))),
    projectSettings: [...inProject, ...ownFiles],
    dropKeys:
      /^(?:[^.]*(?:provider|model|helper|telemetry|endpoint)[^.]*|(?:security\.)?auth|env\.\w*(?:model|provider|_use_)\w*|agents?\.[^.]+\.model)$/i,
    headless: first.startsWith('-') ? undefined : [first],
    flags: {
      dropped: ['-m', '--model', ...takeValues],
      refused:
        /^(?:--?[\w-]+=)?\w+:\/\/\S*$|^--(?:[\w-]+-)?(?:provider|url|endpoint|proxy|host|remote|cloud|server|attach|config|settings|cwd|worktree|resume|continue|session|(?<!add-)dir)(?:=|$)/,
    },
  };
}
