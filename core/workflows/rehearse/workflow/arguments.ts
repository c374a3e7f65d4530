import type { Adapter } from '../../../agent/types.ts';
import { isSecretName } from '../../../store/secrets/names.ts';
import { ruleFlags } from '../rules.ts';
import { Unknowns } from './expressions.ts';

/** The value of such a flag changes what the model is told or which model it is, and nothing that the agent may do. */
const harmlessFlags =
  /^(?:-m|--(?:(?:fallback-)?model|effort|max-turns|max-budget-usd|(?:append-)?system-prompt(?:-file)?|prompt|(?:json|output)-schema|session-id))$/;

/**
 * Sorts out the arguments that we cannot work out. A prompt may hold anything, and a flag that has no bearing on access
 * is left out. Any other such value could change the answer, and is given back as unknown.
 */
export function settleArguments(given: string[], adapter: Adapter, unknowns: Unknowns) {
  const args: string[] = [];
  const unknown: string[] = [];
  const isHarmless = (flag = '') =>
    harmlessFlags.test(flag) || isSecretName(flag) || adapter.outputFlags?.includes(flag);
  for (let index = 0; index < given.length; index++) {
    const word = given[index] ?? '';
    const found = unknowns.in(word);
    const flag = word.startsWith('-') ? word.replace(/=.*/s, '') : args.at(-1);
    if (found.length === 0) args.push(word);
    else if (flag?.startsWith('-') && flag !== '--prompt' && isHarmless(flag)) {
      if (!word.startsWith('-')) args.pop();
      // If the expression had no quotes, the shell split its mark, and the second half is the next word.
      if (Unknowns.isSplit(word) && Unknowns.isSplit(given[index + 1] ?? '')) index++;
    } else if (
      !Unknowns.isSplit(word) &&
      (flag === '--prompt' || (!word.startsWith('-') && isPlaceOfPrompt(args, adapter)))
    )
      args.push(unknowns.restore(word));
    else unknown.push(...found);
  }
  return { args, unknown };
}

/** Whether the word after these arguments belongs to no flag. */
function isPlaceOfPrompt(before: string[], { resumeFlags = {} }: Adapter) {
  const at = before.findLastIndex((word) => word.startsWith('-'));
  const flag = before[at];
  if (flag === undefined || before.includes('--') || flag.includes('=')) return true;
  const isSwitch = /^(?:-p|-y|--(?:print|json|yolo|auto|full-auto|ephemeral|dangerously-[\w-]+|allow-all[\w-]*))$/.test(
    flag,
  );
  const most = resumeFlags[flag] ?? (ruleFlags.test(flag) ? Number.POSITIVE_INFINITY : isSwitch ? 0 : 1);
  return before.length - at - 1 >= most;
}
