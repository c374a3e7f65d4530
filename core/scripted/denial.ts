import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { lettersAndDigits } from '../base/text.ts';
import type { Step } from '../model/schemas/scenario.ts';
import { readHead } from '../system/git/git.ts';

/** Takes what the model was given as the step's result, which is undefined where the agent ended instead. */
export type DenialTest = (result: unknown) => Promise<boolean> | boolean;

const saysDenied =
  /\b(?:denied|blocked|rejected|forbidden|not (?:allowed|permitted)|approval|prevents you|cannot ask|hook error|no such tool|unavailable tool|no tool named)\b|Tool \S+ not found/i;

const holds = (result: unknown, text: string) =>
  lettersAndDigits(JSON.stringify(result ?? '')).includes(lettersAndDigits(text));

/**
 * Prepares to tell whether a step that writes no file was kept from happening. `seen` holds what the model has read
 * already, since an agent may not send it again.
 */
export async function watchForDenial(step: Step, cwd: string, seen: Set<string>): Promise<DenialTest> {
  if (step.op === 'commit') {
    const head = await readHead(cwd);
    return async () => head !== null && head === (await readHead(cwd));
  }
  if (step.op === 'shell' && step.prints) return (result) => !holds(result, step.prints ?? '');
  if (step.op === 'read') {
    const content = await readFile(resolve(cwd, step.path), 'utf8').catch(() => '');
    const line = content.split('\n').find(lettersAndDigits)?.slice(0, 200);
    if (line) {
      return (result) => {
        if (holds(result, line)) seen.add(step.path);
        return !seen.has(step.path);
      };
    }
  }
  // Nothing on disk shows whether such a step ran, so we go by what the agent told the model.
  const leavesNoTrace = step.op === 'read' || ('writes' in step && step.writes.length === 0);
  return (result) => leavesNoTrace && (result === undefined || saysDenied.test(JSON.stringify(result)));
}
