import { existsSync } from 'node:fs';
import { InputError } from '../base/errors.ts';
import { unique } from '../base/lists.ts';
import { choose } from '../base/text.ts';
import { type Scenario, scenarioSchema } from '../model/schemas/scenario.ts';
import { readList } from '../system/yaml/read.ts';
import { builtInScenarios } from './scenarios.ts';

/** The scenarios with these built-in names or in these files. With none, all the built-in ones. */
export function loadScenarios(wanted: readonly string[]): Scenario[] {
  const builtIn = builtInScenarios.map((scenario) => scenarioSchema.parse(scenario));
  const names = builtIn.map(({ name }) => name);
  const scenarios: Scenario[] = [];
  for (const text of unique(wanted)) {
    const isFile = !names.includes(text) && (existsSync(text) || /\/|\.(?:ya?ml|json)$/.test(text));
    const found = isFile
      ? readList(text, scenarioSchema, 'scenarios')
      : builtIn.filter(({ name }) => name === choose(text, names, 'scenario'));
    for (const scenario of found) {
      if (scenarios.some(({ name }) => name === scenario.name))
        throw new InputError(`Two scenarios are named "${scenario.name}". Rename one in ${text}.`);
      scenarios.push(scenario);
    }
  }
  return wanted.length > 0 ? scenarios : builtIn;
}
