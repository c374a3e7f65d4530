import { dirname } from 'node:path';
import type { Refused } from '../../core/agent/launching.ts';
import { commandsIn } from '../../core/base/shell.ts';
import { isFirstMajor } from './permissions.ts';

/** It has no flag for one rule, so this is an entry for its settings. The last rule that matches wins. */
export function narrowestRule({ kind, target, reason = '', version }: Refused): string | undefined {
  if (/\bhook\b/i.test(reason)) return undefined;
  const [action, resources] =
    kind === 'run'
      ? [isFirstMajor(version) ? 'bash' : 'shell', commandsIn(target)]
      : target.startsWith('/')
        ? ['external_directory', [`${dirname(target)}/*`]]
        : [kind === 'write' ? 'edit' : 'read', [target]];
  const settings = isFirstMajor(version)
    ? { permission: { [action]: Object.fromEntries(resources.map((resource) => [resource, 'allow'])) } }
    : { permissions: resources.map((resource) => ({ action, resource, effect: 'allow' })) };
  return `in opencode.json: ${JSON.stringify(settings)}`;
}
