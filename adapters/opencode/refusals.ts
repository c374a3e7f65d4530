import { firstSentence } from '../../core/base/text.ts';
import { type FindRefusal, findRefuser, type Wording } from '../../core/model/output/refusals.ts';
import { canWrite } from '../../core/model/output/tools.ts';
import { allTools } from './tools.ts';

// A headless run turns every request down itself, in the words that it has for a user who does.
const wording: Wording = {
  rule: /^(?:Error: )?(?:The user has specified a rule|Blocked by configuration policy|Permission denied: \w+$)/,
  approval:
    /^(?:Error: )?(?:The user (?:rejected|declined)|This non-interactive run cannot ask the user for permission)/,
};

const missingTool =
  /^(?:The arguments provided to the tool are invalid: )?(?:Model tried to call unavailable tool|No tool named) \W?(\w+)/;

export const findRefusal: FindRefusal = (text) => {
  const missing = missingTool.exec(text)?.[1];
  if (canWrite(allTools, missing)) return { by: 'mode', reason: `The tool ${missing} is withheld` };
  const by = findRefuser(wording, text);
  return by && { by, reason: firstSentence(text) };
};

const usualDenial = /^do not |^(?:.*\s)?(?:blocked|denied by|forbidden|prohibited|not allowed)\b(?![/-]|\.\w)/i;

/**
 * A plug-in denies a call by throwing an error in its own words, so only the usual words can be told from a failure.
 * Ask this only of a tool that works on this machine: a web server's errors have the same words.
 */
export const findPlugInRefusal: FindRefusal = (text) =>
  usualDenial.test(text.slice(0, 300)) ? { by: 'hook', reason: firstSentence(text) } : undefined;
