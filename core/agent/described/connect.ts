import merge from 'deepmerge';
import { InputError } from '../../base/errors.ts';
import { splitWords } from '../../base/shell.ts';
import { hookCommands } from '../hooks.ts';
import type { Connecting, Setup } from '../launching.ts';
import type { DescribedSetup, Description } from './schema.ts';
import { fill } from './template.ts';

/** Points a described agent at the scripted model, and adds what the scenario needs. */
export function connectingOf({ name, resume, tools, acp, scripted = {} }: Description): Connecting {
  const { protocol, fatalStatuses = [400], lacks } = scripted;
  const arranged = (['denyHook', 'stopHook', 'promptHook', 'maxTurns'] as const).filter((key) => scripted[key]);
  return {
    protocol,
    fatalStatuses,
    lacks,
    features: resume ? [...arranged, 'resume'] : arranged,
    connect({ url, home, hook, maxTurns, delegates, asks }) {
      if (!JSON.stringify(scripted).includes('{url}'))
        throw new InputError(
          `Nothing points ${name} at the scripted model. Put {url} in \`scripted\` in its description.`,
        );
      if (!tools)
        throw new InputError(
          `The description of ${name} has no \`tools\` yet. Run discover with --save, and use the file that it saves.`,
        );
      const parts = [
        scripted,
        hook && scripted[`${hook}Hook`],
        maxTurns ? scripted.maxTurns : undefined,
        asks && typeof acp === 'object' ? acp.asking : undefined,
        delegates ? scripted.subagent : undefined,
      ];
      return toSetup(parts, { url, home, hook: hook && hookCommands[hook], turns: maxTurns?.toString() });
    },
  };
}

/** Fills in parts of a description, and joins them. Where two parts name one file, maps merge and texts are appended. */
export function toSetup(
  parts: (DescribedSetup | string | undefined)[],
  values: Record<string, string | undefined>,
): Setup {
  const setups = parts.map((part = {}) => (typeof part === 'string' ? { args: part } : part));
  const files: NonNullable<DescribedSetup['files']> = {};
  for (const [path, added] of setups.flatMap((setup) => Object.entries(fill(setup.files ?? {}, values)))) {
    const held = files[path] ?? '';
    if (typeof held === 'string') files[path] = typeof added === 'string' ? held + added : added;
    else files[path] = typeof added === 'string' ? added : merge(held, added);
  }
  const texts = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  return {
    args: setups.flatMap(({ args = '' }) => fill(splitWords(args), values)),
    env: Object.fromEntries(setups.flatMap(({ env = {} }) => Object.entries(fill(env, values)))),
    files: Object.fromEntries(texts),
  };
}
