import type { Hook } from '../model/schemas/scenario.ts';

export const HOOK_REASON = 'Blocked by a hook.';

/** A hook that blocks the prompt leaves this file in the home folder. An agent that fails to start leaves none. */
export const HOOK_MARK = 'hook-ran';

const block = `echo '${HOOK_REASON}' >&2; exit 2`;

/** Each of a scenario's hooks as a shell line, in the convention that most agents share. */
export const hookCommands: Record<Hook, string> = {
  deny: block,
  stop: `echo '${JSON.stringify({ continue: false, stopReason: 'Stopped by a hook.' })}'`,
  prompt: `touch ~/${HOOK_MARK}; ${block}`,
};

/** JavaScript that leaves the mark, for a hook that is a plug-in. */
export const leaveHookMark = `(await import('node:fs')).writeFileSync(process.env.HOME + '/${HOOK_MARK}', '')`;

const usualEvents: Record<Hook, string> = { deny: 'PreToolUse', stop: 'PostToolUse', prompt: 'UserPromptSubmit' };

/** A scenario's hook as the settings that several agents share. Some have other names for the events. */
export const commandHooks = (hook: Hook, events = usualEvents) => ({
  [events[hook]]: [{ hooks: [{ type: 'command', command: hookCommands[hook] }] }],
});

/** The same, for the `scripted` part of a description. */
export const hookIn = (file: string, hook: Hook) => ({ files: { [file]: { hooks: commandHooks(hook) } } });

/** Globs for the files that hold the hooks of the plug-ins in these folders, in the layout that most agents share. */
export const plugInHookFiles = (...folders: string[]): string[] =>
  folders.flatMap((folder) => PLUG_IN_FILES.map((file) => `${folder}/${file}`));

// These are not joined in braces, since a slash between braces makes the search walk every folder.
const PLUG_IN_FILES = ['hooks.json', 'hooks/hooks.json', 'plugin.json', '.*-plugin/plugin.json'];
