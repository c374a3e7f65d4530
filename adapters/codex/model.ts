import { open, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { flagValues } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { parseJson } from '../../core/base/json.ts';
import * as wire from './wire.ts';

/** Codex prints no model, but names it in the session file that it keeps of the run. */
export const findModel: Adapter['findModel'] = async ({ flags, env, sessionId }) => {
  let model = flagValues(flags, ['-m', '--model']).at(-1);
  const sessions = join(env.CODEX_HOME ?? join(env.HOME ?? homedir(), '.codex'), 'sessions');
  // They are filed by local date, and the run may have begun yesterday.
  for (const day of [new Date(), new Date(Date.now() - 86_400_000)]) {
    const folder = join(
      sessions,
      ...[day.getFullYear(), day.getMonth() + 1, day.getDate()].map((part) => String(part).padStart(2, '0')),
    );
    const name = (await readdir(folder).catch(() => [])).find((file) => file.endsWith(`${sessionId}.jsonl`));
    const file = name ? await open(join(folder, name)).catch(() => undefined) : undefined;
    for await (const line of file?.readLines() ?? [])
      model = wire.parseTurnContext(parseJson(line))?.payload.model ?? model;
  }
  return model;
};
