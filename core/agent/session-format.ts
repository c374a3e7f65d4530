import type { Field } from '../model/grading/fields.ts';
import { sessionFile } from '../model/output/session-calls.ts';
import type { SessionFiles } from './sessions.ts';
import type { Adapter, OutputFormat } from './types.ts';

export const sessionFilesOf = (adapter: Adapter | null | undefined): SessionFiles | undefined =>
  adapter?.formats.session?.files;

/** Makes an adapter's `session` format. */
export function sessionFormat(files: SessionFiles, { signals, fields = [], messageLine }: OutputFormat): OutputFormat {
  const inRecord = (shell: string) => shell.replace(/ stdout$/, ` ${sessionFile()}`);
  return {
    signals,
    fields: fields.map((field): Field => ({ ...field, shell: inRecord(field.shell) })),
    messageLine: messageLine && inRecord(messageLine),
    files,
  };
}
