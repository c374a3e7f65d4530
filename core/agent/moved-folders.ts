import { delimiter } from 'node:path';
import { isFolder } from '../base/files.ts';

/** The folders in variables such as AGENT_HOME and AGENT_CONFIG_DIR, for an agent whose settings are in `.agent`. */
export function findMovedFolders(places: string[], env: NodeJS.ProcessEnv): string[] {
  const prefixes = places.map((place) => `${topOf(place).slice(1).toUpperCase().replace(/\W/g, '_')}_`);
  return Object.entries(env)
    .filter(([name]) => prefixes.some((prefix) => name.startsWith(prefix)) && /_(?:HOME|DIRS?)(?:_|$)/.test(name))
    .flatMap(([name, value = '']) => (name.endsWith('_DIRS') ? value.split(delimiter) : value))
    .filter(isFolder);
}

/** The folder that a place in a home stands for in a project: `.agent` for `.config/agent/plugins`. */
export const topOf = (place: string): string => place.replace(/^\.config\//, '.').replace(/\/.*/, '');
