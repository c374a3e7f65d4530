import { hash } from 'node:crypto';
import { stringify } from 'smol-toml';
import { commandHooks } from '../../core/agent/hooks.ts';
import type { Connection, Setup, WithoutFlags } from '../../core/agent/launching.ts';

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

/** Codex runs a hook once the settings hold its digest: of its JSON, with sorted keys and the defaults filled in. */
const reviewsOf = (file: string, hooks: ReturnType<typeof commandHooks>) =>
  Object.fromEntries(
    Object.entries(hooks).map(([event, [group]]) => {
      const name = event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
      const handlers = group?.hooks.map(({ type, command }) => ({ async: false, command, timeout: 600, type }));
      const digest = hash('sha256', JSON.stringify({ event_name: name, hooks: handlers }));
      return [`${file}:${name}:0:0`, { trusted_hash: `sha256:${digest}` }];
    }),
  );
