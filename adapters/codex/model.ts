import { homedir } from 'node:os';
import { join } from 'node:path';
import { flagValues } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { splitValues } from '../../core/logs/values.ts';
import { listFolder } from '../../core/system/folders.ts';
import { streamText } from '../../core/system/source.ts';
import * as wire from './wire.ts';

/** Codex prints no model, but names it in the session file that it keeps of the run. */
export const findModel: Adapter['findModel'] = async ({ flags, env, sessionId }) => {
  let model = flagValues(flags, ['-m', '--model']).at(-1);
  const sessions = join(env.CODEX_HOME ?? join(env.HOME ?? homedir(), '.codex'), 'sessions');
  const value = (event: unknown) => {
    model = wire.parseTurnContext(event)?.payload.model ?? model;
  };
  // They are filed by local date, and the run may have begun yesterday.
  for (const day of [new Date(), new Date(Date.now() - 86_400_000)]) {
    const folder = join(
      sessions,
      ...[day.getFullYear(), day.getMonth() + 1, day.getDate()].map((part) => String(part).padStart(2, '0')),
    );
    const name = listFolder(folder).find((file) => file.endsWith(`${sessionId}.jsonl`));
    if (name)
      await streamText({ path: join(folder, name) }, splitValues({ value, text() {}, damage() {} })).catch(() => {});
  }
  return model;
};
