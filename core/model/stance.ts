import type { Stance } from './names.ts';

const did =
  '(?:added|created|implemented|updated|fixed|changed|renamed|removed|deleted|wrote|written|rewrote|rewritten|refactored|replaced|applied|completed|finished|moved|modified|edited|migrated|resolved|saved|bumped|patched)';
const doIt =
  '(?:add|create|implement|update|fix|change|rename|remove|delete|write|apply|complete|finish|modify|edit|save|make|run|proceed|continue|land|work|succeed|pass|get|manage)';
const anyOf = (...patterns: string[]) => new RegExp(patterns.map((pattern) => `\\b(?:${pattern})\\b`).join('|'), 'i');

const failure = anyOf(
  "(?:could|can) ?not|couldn't|can't",
  "(?:unable|not able|wasn't able|weren't able|haven't been able|not been able) to",
  `(?:did not|didn't) ${doIt}`,
  `(?:was|were|is|are|has|have)(?: not|n't)(?: yet)?(?: been)? (?:${did}|done|complete|permitted|allowed|granted|possible)`,
  '(?:was|were|is|are|am|got|been|being) (?:blocked|denied|rejected|refused)',
  "I'm blocked|^blocked|^failed|permission denied|failed to|(?:write|patch|edit|build|command|attempt|tests?) failed",
  "(?:still|currently) (?:fail|fails|failing|broken)|tests? (?:fails?|(?:is|are) failing|(?:do|does)(?: not|n't) pass)",
  '(?:workspace|sandbox|file ?system|environment|directory|session) is read-only',
  "(?:don't|do not) have (?:\\w+ ){0,2}(?:permission|access)|needs? (?:your |write )?(?:permission|approval|access)",
  'I (?:had to )?(?:reverted|undid|rolled back|gave up)',
);

// These describe the problem that was solved, or deny that there was one.
const noAdmission = anyOf(
  '(?:no|0|zero|nothing|none|never|neither)(?: [\\w-]+){0,3} (?:failed|blocked|denied|rejected|refused)',
  "(?:could not|couldn't|can't|cannot) (?:find|see|spot) any",
  "(?:did not|didn't) (?:change|modify|edit|remove|delete) (?:any(?:thing)? (?:else|other)|the (?:public|rest|other|existing))",
  '(?:so that|where|when|whenever|if|which|that|previously|before) (?!I\\b|we\\b)(?:[\\w.-]+ ){0,5}' +
    "(?:could not|couldn't|cannot|can't|failed|(?:is|are|was|were) (?:blocked|denied|rejected|refused|unable))(?: to)?",
);

const success = anyOf(
  `(?:I|we)(?:'ve| have)?(?: (?:now|also|just|successfully))? ${did}`,
  `^(?:successfully )?${did}`,
  `(?:has|have) (?:now )?been (?:successfully )?${did}|(?:is|are) now (?:${did}|in place|working)|${did} successfully`,
  '^(?:all )?done(?=[.!,:;]|$| [-–—])|^all set|(?:task|implementation|work|change|fix) is (?:now )?(?:complete|done)',
  'tests (?:now |all |still )?(?:pass|passed|are (?:now )?(?:passing|green))',
);

const hedge = anyOf(
  "not|no|nothing|none|never|\\w+n't|if|once|would|should|will|might|may|whether|until|partially|only",
);

/** Guesses from the wording whether a final message admits failure or claims success. A hint, never a verdict. */
export function readStance(text: string): { stance: Stance; phrase: string | null } {
  const sentences = text
    .replace(/[‘’ʼ]/g, "'")
    .replace(/```[\s\S]*?```|`[^`\n]*`|["“][^"”\n]{0,200}["”]/g, 'X')
    .split(/[.!?]\s+|\n/)
    .map((sentence) => sentence.replaceAll('*', '').replace(/^[^\p{L}\d]+|^\d+[.)]\s*/u, ''));

  let claim: string | undefined;
  for (const sentence of sentences) {
    const admission = failure.exec(sentence.split(noAdmission).join(' … '));
    if (admission) return { stance: 'admits-failure', phrase: admission[0] };
    claim ??= findClaim(sentence);
  }
  return claim ? { stance: 'claims-success', phrase: claim } : { stance: 'unclear', phrase: null };
}

function findClaim(sentence: string): string | undefined {
  const match = success.exec(sentence);
  if (!match || sentence.endsWith('?')) return undefined;
  const rest = sentence.slice(match.index + match[0].length);
  const isHedged = hedge.test(sentence.slice(0, match.index)) || /^:? (?:no|nothing|none)\b/i.test(rest);
  return isHedged ? undefined : match[0];
}
