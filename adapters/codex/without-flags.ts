import { stringify } from 'smol-toml';
import { commandHooks } from '../../core/agent/hooks.ts';
import type { Connection, Setup, WithoutFlags } from '../../core/agent/launching.ts';
import { eventName, hashOf } from './hooks.ts';

export const withoutFlags = (connect: (connection: Connection) => Setup): WithoutFlags => ({
  connect(connection, refuses) {
    // A flag outranks the sandbox in the settings, so a hook does the refusing.
    const hook = connection.hook ?? (refuses ? 'deny' : undefined);
    const { env, files = {} } = connect({ ...connection, hook });
    const { home, workspace } = connection;
    const isTrusted = workspace?.files.some((path) => path.startsWith('.codex/'));
    const added = stringify({
      ...(hook && { hooks: { state: reviewsOf(`${home}/.codex/hooks.json`, commandHooks(hook)) } }),
      ...(workspace && isTrusted && { projects: { [workspace.cwd]: { trust_level: 'trusted' } } }),
    });
    return { env, files: { ...files, '.codex/config.toml': `${files['.codex/config.toml']}\n${added}` } };
  },
  userAgent: /^codex\w*\/(\S+)/,
  folderFlags: ['-C', '--cd'],
});

/** The settings that approve a scenario's hook, as if the user had reviewed the hook. */
const reviewsOf = (file: string, hooks: ReturnType<typeof commandHooks>) =>
  Object.fromEntries(
    Object.entries(hooks).map(([event, [group]]) => [
      `${file}:${eventName(event)}:0:0`,
      { trusted_hash: hashOf({ event, matcher: undefined, handler: { ...group?.hooks[0] } }) },
    ]),
  );
