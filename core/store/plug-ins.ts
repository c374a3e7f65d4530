import { access } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineAdapter, SEE_UPGRADE_STEPS } from '../agent/define.ts';
import { adapterFrom } from '../agent/described/adapter.ts';
import { descriptionSchema } from '../agent/described/schema.ts';
import type { Adapter } from '../agent/types.ts';
import { InputError, messageOf } from '../base/errors.ts';
import { readList } from '../system/yaml/read.ts';

/** Loads an agent: a description in YAML or JSON, or a module whose default export is an adapter. */
export async function loadAdapter(path: string): Promise<Adapter> {
  await access(path);
  if (!/\.[cm]?[jt]s$/.test(path)) {
    const [description, other] = readList(path, descriptionSchema, 'agents');
    if (!description || other) throw new InputError(`${path} must describe one agent. Give each a file of its own.`);
    return adapterFrom(description);
  }
  try {
    const module = await import(pathToFileURL(resolve(path)).href);
    if (!module.default) throw new Error('It has no default export. Add `export default defineAdapter({ … })`.');
    return defineAdapter(module.default as Adapter);
  } catch (error) {
    const lacksExport = error instanceof SyntaxError && error.message.includes('does not provide an export');
    const nextStep = lacksExport ? `. If it was written for an older release: ${SEE_UPGRADE_STEPS}.` : '';
    throw new InputError(`Could not load ${path}. ${messageOf(error)}${nextStep}`);
  }
}

/** Plug-ins have the first say on whose a log is, and one with a built-in name takes that agent's place. */
export function withPlugIns(builtIn: readonly Adapter[], loaded: readonly Adapter[]): Adapter[] {
  const plugIns = new Map(loaded.map((adapter) => [adapter.name, adapter]));
  return [...plugIns.values(), ...builtIn.filter(({ name }) => !plugIns.has(name))];
}
