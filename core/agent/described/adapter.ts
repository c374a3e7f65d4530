import { basename } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { shellLine, splitWords } from '../../base/shell.ts';
import { lastTextAt } from '../../model/grading/conditions.ts';
import { jqLine } from '../../model/grading/fields.ts';
import { withAcp } from '../acp/format.ts';
import { hasFlag } from '../flags.ts';
import type { Adapter, Launching, OutputFormat, PermissionRequest, Setup } from '../types.ts';
import { connectingOf, toSetup } from './connect.ts';
import { fieldsOf } from './fields.ts';
import { readingOf } from './reader.ts';
import type { Description, ReaderRules } from './schema.ts';
import { fill, fillText } from './template.ts';
import { stepsOf } from './tools.ts';

/** Turns a description into an adapter. */
export function adapterFrom(description: Description): Adapter {
  const acp = typeof description.acp === 'string' ? { command: description.acp } : description.acp;
  const command = description.command ?? acp?.command;
  if (!command)
    throw new InputError(`Nothing starts ${description.name}. Give its description \`command\`, \`acp\` or both.`);
  const adapter = commandLineAdapter(description, command);
  if (!acp) return adapter;
  const [bin = '', ...args] = splitWords(acp.command);
  return withAcp(description.command ? adapter : { ...adapter, formats: {} }, {
    ...acp,
    args,
    bridge: [bin, basename(bin)].includes(adapter.bin) ? undefined : { bin },
    // The description's own `connect` adds the setup for asking, which may belong in the same file as other settings.
    asking: acp.asking === undefined ? undefined : {},
  });
}

function commandLineAdapter(description: Description, command: string): Adapter {
  const { name, title, resume, access, leaks, unconfined, unavailable, housekeeping, tools = {}, reader } = description;
  const [bin = name, ...words] = splitWords(command);
  const [, npmPackage, verified = 'latest'] = /^(.[^@]*)(?:@(.+))?$/.exec(description.npm ?? '') ?? [];
  return {
    name,
    title,
    bin: npmPackage ? basename(bin) : bin,
    description,
    npm: npmPackage ? { package: npmPackage, verified, node: description.node } : undefined,
    formats: { json: formatOf(description) },
    launch: launcherOf(words, resume),
    permissions: (request) => permissionsOf(description, request),
    lacksReadAccess: access?.read === undefined,
    leaks,
    unconfined,
    unavailable,
    housekeeping,
    hookFiles: description.hookFiles,
    script: { ...connectingOf(description), ...stepsOf(tools) },
    reading:
      reader &&
      readingOf(
        reader,
        tools,
        shellLine(words)
          .replace(/'?\{prompt\}'?/, 'PROMPT')
          .replace(/ ?'\{flags\}'/, ''),
      ),
  };
}

/** Flags go at `{flags}`, or else before a `--`, or else last. */
function launcherOf(words: string[], resume = ''): Launching['launch'] {
  const place = [words.indexOf('{flags}'), words.indexOf('--'), words.length].find((index) => index >= 0);
  const takesPrompt = words.some((word) => word.includes('{prompt}'));
  return ({ prompt, options, sessionId }) => {
    // A prompt that starts with a hyphen would be read as a flag.
    const filled = (part: string[]) =>
      fill(
        part.filter((word) => word !== '{flags}'),
        { prompt: prompt.replace(/^-/, ' -') },
      );
    const flags = [...options, ...(sessionId ? fill(splitWords(resume), { session: sessionId }) : [])];
    return {
      args: [...filled(words.slice(0, place)), ...flags, ...filled(words.slice(place))],
      ...(!takesPrompt && { stdin: prompt }),
    };
  };
}

function permissionsOf({ access: levels = {}, scripted }: Description, request: PermissionRequest): Setup {
  const { access, commands, flags, run } = request;
  if (access === 'default') return {};
  const level =
    (request.scripted && access === 'write' ? scripted?.write : undefined) ??
    (commands.length > 0 ? levels[`${access} with commands`] : undefined) ??
    levels[access];
  const { args = [], ...rest } = toSetup([level], {
    folder: run?.folder,
    commands: JSON.stringify(commands),
  });
  const repeated = (word: string) =>
    /\{(?:command|program)\}/.test(word)
      ? unique(
          commands.map((command) => fillText(word, { command, program: /^(?:\w+=\S* +)*(\S*)/.exec(command)?.[1] })),
        )
      : word;
  // Where the user gives one of our flags a value, our flag and our value are left out.
  const isGiven = (index: number) =>
    /^-[\w-]+$/.test(args[index] ?? '') && /^[^-]/.test(args[index + 1] ?? '') && hasFlag(flags, args[index] ?? '');
  return { ...rest, args: args.filter((_word, index) => !isGiven(index) && !isGiven(index - 1)).flatMap(repeated) };
}

export function formatOf(description: Pick<Description, 'reader' | 'fields' | 'tools'>): OutputFormat {
  const { reader } = description;
  const spoken = (reader?.rules ?? []).flatMap(
    ({ when, message }): Parameters<typeof lastTextAt> => (message && !message.isDelta ? [[when, message.text]] : []),
  );
  return {
    signals: reader && signalsOf(reader),
    fields: fieldsOf(description),
    messageLine: spoken.length > 0 ? jqLine(lastTextAt(...spoken), '-rs') : undefined,
  };
}

/** The field that answers each signal, or null where no rule gives it. */
function signalsOf({ rules, refusals, refusedOnStderr }: ReaderRules): OutputFormat['signals'] {
  const first = (fields: (string | undefined)[]) => fields.find(Boolean) ?? null;
  const tested = (outcome: 'ok' | 'refused') => rules.map(({ result }) => Object.keys(result?.[outcome]?.[0] ?? {})[0]);
  const landed = first(tested('ok'));
  const worded = refusals ? rules.flatMap(({ result }) => result?.text) : [];
  const standalone = rules.map(({ refusal, when }) => refusal && Object.keys(when).at(-1));
  return {
    attempted: first(rules.map(({ call }) => call?.name ?? call?.path)),
    landed,
    survived: landed,
    refused: first([...tested('refused'), ...worded, ...standalone, refusedOnStderr && 'stderr', landed ?? undefined]),
    prose: first(rules.map(({ message }) => message?.text)),
  };
}
