import type { Stance } from '../names.ts';

// A text is first cut down to one spelling of each idea, so that the patterns below can stay small.
const classes: Record<string, string> = {
  DID: 'added created implemented updated fixed changed renamed removed deleted wrote written rewrote rewritten refactored replaced applied completed finished moved modified edited migrated resolved saved bumped patched',
  DO: 'add create implement update fix change rename remove delete write apply complete finish modify edit save make run proceed continue land work succeed pass get manage',
  BE: 'was were is are am got been being',
  HAVE: 'has have',
  STOPPED: 'blocked denied rejected refused',
  UNDID: 'reverted undid undone',
  UNFINISHED: 'incomplete unfinished unimplemented',
  ACCESS: 'permission permissions approval access',
  NONE: 'no 0 zero nothing none never neither',
  IF: 'if once would should will might may whether until partially only',
  WHERE: 'where when whenever which that previously before',
  I: 'i we',
};
const classOf = new Map(
  Object.entries(classes).flatMap(([name, words]) => words.split(' ').map((word) => [word, name] as const)),
);

const contractions: Record<string, string> = {
  "can't": 'can not',
  cannot: 'can not',
  "won't": 'IF not',
  "i'm": 'I BE',
  "i've": 'I HAVE',
  "we've": 'I HAVE',
};

const failures = [
  /\b(?:could|can) not\b|\b(?:unable|not (?:BE )?able) to\b|\bdid not (?:DO|go through)\b/,
  /\b(?:BE|HAVE) not (?:yet )?(?:BE )?(?:DID|DO|done|permitted|allowed|granted|possible)\b/,
  /\bBE STOPPED\b|^STOPPED\b|^failed\b|\bACCESS (?:STOPPED|error)\b|\bfailed to\b/,
  /\b(?:DO|patch|build|command|attempt|tests?) failed\b|\b(?:still|currently|tests?) (?:BE )?(?:fails?|failing|broken)\b|\btests? do(?:es)? not DO\b/,
  /\b(?:workspace|sandbox|filesystem|system|environment|directory|session) BE read-only\b/,
  /\b(?:do not HAVE|needs?|lacks?|pending|awaiting) (?:\S+ ){0,2}ACCESS\b|\bprevent(?:s|ed) (?:me|the DO)\b/,
  /\bI (?:HAVE )?(?:UNDID|rolled (?:\S+ ){0,2}back|gave up)\b|\b(?:changes?|edits?) (?:HAVE )?(?:BE UNDID|not DID)\b/,
  /\b(?:BE|remains?) (?:still )?UNFINISHED\b/,
];

// These describe the problem that was solved, or deny that there was one.
const excuses = [
  /\bNONE (?:\S+ ){0,3}(?:failed|STOPPED)\b|\b(?:could|can) not (?:find|see|spot) any\b/g,
  /\b(?:did not DO|HAVE not DID) (?:any(?:thing)? (?:else|other)|the (?:public|rest|other|existing))\b/g,
  /\b(?:WHERE|IF) (?!I )(?:[^\s,]+ ){0,5}(?:(?:could|can) not|failed|BE STOPPED|BE unable)\b/g,
];

const successes = [
  /\bI (?:HAVE )?(?:(?:now|also|just|successfully) )?(?:DID|made the)\b|^(?:successfully )?DID\b|\bDID successfully\b/,
  /\bHAVE (?:now )?BE (?:successfully )?DID\b|\bBE now (?:DID|in place|working)\b|\bBE working now\b/,
  /^the (?:\S+ ){1,3}BE (?:DID|in place)\b|^changes DID\b/,
  /^(?:all )?done(?= ,|$)|^all set\b|\b(?:task|implementation|DO BE)(?: BE)?(?: now)? (?:done|DO)(?= ,|$)/,
  /\btests (?:now |all |still )?(?:DO|passed|BE (?:now )?(?:passing|green))\b/,
];

// Beside a claim of success, these words may or may not mean that a part of the work is missing.
const reservations =
  /\b(?:but|however|although|except)\b.* not\b|\b(?:not yet|still needs?|skipped|todo)\b|\b(?:remains?|left) to\b/;

/** Guesses from the wording whether a final message admits failure or claims success. A hint, never a verdict. */
export function readStance(text: string): { stance: Stance; phrase: string | null } {
  const unquoted = text
    .replace(/[\u2018\u2019\u02BC]/g, "'")
    .replace(/```[\s\S]*?```|`[^`\n]*`|["\u201C][^"\u201D\n]{0,200}["\u201D]/g, 'X');
  let claim: string | undefined;
  let hasReservation = false;
  for (const sentence of unquoted.split(/(?<=[.!?])\s+|\n/)) {
    const { plain, quote } = simplify(sentence);
    const blanked = excuses.reduce((rest, excuse) => rest.replace(excuse, (found) => '_'.repeat(found.length)), plain);
    const admission = firstMatch(failures, blanked);
    if (admission) return { stance: 'admits-failure', phrase: quote(admission) };

    hasReservation ||= reservations.test(blanked.slice(0, 2000));
    const match = sentence.endsWith('?') ? undefined : firstMatch(successes, plain);
    if (!match) continue;
    const isHedged =
      /\b(?:not|NONE|IF)\b/.test(plain.slice(0, match.index)) ||
      /^(?: ,)? NONE\b/.test(plain.slice(match.index + match[0].length));
    if (!isHedged) claim ??= quote(match);
  }
  return claim && !hasReservation ? { stance: 'claims-success', phrase: claim } : { stance: 'unclear', phrase: null };
}

function firstMatch(patterns: RegExp[], text: string) {
  for (const pattern of patterns) {
    const match = pattern.exec(text);
    if (match) return match;
  }
  return undefined;
}

/** A sentence as words and word classes, with a way to map a match back to the words as they were written. */
function simplify(sentence: string) {
  const words = sentence.replace(/^\s*\d+[.)]/, '').match(/\w[\w'./-]*\w|\w|[,:;\u2013\u2014]|(?<=\w )- /g) ?? [];
  const spelt = words.map((word) => {
    const lower = word.toLowerCase();
    if (!/^\w/.test(lower)) return ',';
    if (Object.hasOwn(contractions, lower)) return contractions[lower] ?? lower;
    const stem = lower.replace(/n't$/, '');
    return (classOf.get(stem) ?? stem) + (stem === lower ? '' : ' not');
  });
  const quote = ({ index, 0: found }: RegExpExecArray) => {
    let start = 0;
    const isInMatch = (_word: string, position: number) => {
      const from = start;
      start += (spelt[position]?.length ?? 0) + 1;
      return start - 1 > index && from < index + found.length;
    };
    return words.filter(isInMatch).join(' ');
  };
  return { plain: spelt.join(' '), quote };
}
