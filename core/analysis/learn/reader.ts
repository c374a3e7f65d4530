import { eachItem } from '../../agent/described/reader.ts';
import type { DescribedTools, ReaderRules, Rule } from '../../agent/described/schema.ts';
import { groupsOf, unique } from '../../base/lists.ts';
import { anyOf, type Conditions, matcher } from '../../model/grading/conditions.ts';
import { leavesOf } from '../audit/raw.ts';
import { kindAround, kindOfEvent } from '../search/places.ts';
import { phrasesOf } from '../search/tests.ts';
import { learnCalls } from './calls.ts';
import type { ProbeRun } from './probes.ts';
import { learnEndings, learnMessage, learnSession, learnStart } from './turns.ts';
import { learnUsage } from './usage.ts';

/** Writes the rules that fit the probes' output. There are none for an agent that printed no JSON. */
export function learnReader(probed: ProbeRun[], tools: DescribedTools): ReaderRules | undefined {
  const runs = probed.filter(({ events }) => events.length > 0);
  if (!runs.some(({ ending }) => ending === 'completed')) return undefined;
  const start = learnStart(runs);
  const calls = learnCalls(runs, tools);
  const { rules: refusals, ...onStderr } = learnRefusals(probed, calls);
  const { rules: endings, ...onExit } = learnEndings(probed);
  const all = [start.rules, learnSession(runs), calls, refusals, learnMessage(runs), learnUsage(runs), endings].flat();
  const rules = all.reduce(addRule, []);
  return { recognise: start.recognise, rules, ignore: learnIgnored(runs, rules), ...onStderr, ...onExit };
}

/** Adds a rule. If the previous rule has the same conditions, the two are merged. */
function addRule(rules: Rule[], rule: Rule): Rule[] {
  const last = rules.at(-1);
  const isSame = last && JSON.stringify(last.when) === JSON.stringify(rule.when);
  return isSame ? [...rules.slice(0, -1), { ...last, ...rule }] : [...rules, rule];
}

const speaksOfRefusal = /den(?:y|ied|ial)|reject|declin|block|permi|approv|refus|invalid/i;

/** Refusals that no call's result shows may still have an event of their own, or a line on stderr. Some have neither. */
function learnRefusals(runs: ProbeRun[], rules: Rule[]): Pick<ReaderRules, 'rules' | 'refusedOnStderr' | 'unsure'> {
  const isShown = ({ events }: ProbeRun) =>
    rules.some(({ when, result }) =>
      events
        .flatMap((event) => eachItem(event, result?.id))
        .some((item) => matcher(when)(item) && anyOf(result?.refused)(item)),
    );
  const clean = runs.filter(({ calls }) => calls.every(({ outcome }) => outcome !== 'refused'));
  const found: Required<ReturnType<typeof learnRefusals>> = { rules: [], refusedOnStderr: [], unsure: [] };
  for (const run of runs.filter((candidate) => !clean.includes(candidate) && !isShown(candidate))) {
    const when = run.events
      .flatMap(signsOfRefusal)
      .find((test) => !clean.some(({ events }) => events.some(matcher(test))));
    const phrase = run.raw.stderr
      .flatMap(phrasesOf)
      .find((text) => speaksOfRefusal.test(text) && !clean.some(({ raw }) => raw.stderr.join().includes(text)));
    if (when) found.rules.push({ when, refusal: {} });
    else if (phrase) found.refusedOnStderr.push(phrase);
    else found.unsure = ['refused'];
  }
  return {
    unsure: found.unsure,
    rules: groupsOf(found.rules, (rule) => JSON.stringify(rule)).map(([rule]) => rule),
    ...(found.refusedOnStderr.length > 0 && { refusedOnStderr: unique(found.refusedOnStderr) }),
  };
}

const signsOfRefusal = (event: unknown): Conditions[] =>
  leavesOf(event).flatMap(({ path, value }): Conditions[] => {
    const kind = kindAround(event, path);
    // A field that names the mode of the run is there whether or not anything is refused.
    if (/mode|policy|\[/i.test(path)) return [];
    if (typeof value === 'string')
      return /^[a-z_.-]+$/i.test(value) && speaksOfRefusal.test(value) ? [{ ...kind, [path]: value }] : [];
    if (!speaksOfRefusal.test(path)) return [];
    if (Array.isArray(value)) return value.length > 0 ? [{ ...kind, [path]: { is: 'non-empty' } }] : [];
    return typeof value === 'number' && value > 0 ? [{ ...kind, [path]: { is: 'above zero' } }] : [];
  });

/** The kinds of event that were seen and that no rule needs. Where such events may hold a call, the whole kind is named. */
function learnIgnored(runs: ProbeRun[], rules: Rule[]): Conditions[] {
  const taken = rules.map(({ when }) => when);
  const unread = runs.flatMap(({ events }) => events).filter((event) => !anyOf(taken)(event));
  const kinds = unread.map((event) => {
    const whole = Object.entries(kindOfEvent(event)).sort(([a], [b]) => a.length - b.length);
    const outer = whole.filter(([path]) => !path.includes('.'));
    const mayHoldCall = rules.some(
      ({ when, call, result }) => (call ?? result) && outer.every(([path, value]) => when[path] === value),
    );
    const named = mayHoldCall ? whole : outer;
    return named.length > 0 ? named : Object.keys(Object(event)).map((key) => [key, { is: 'present' }] as const);
  });
  // Kinds that differ only in their last field share a line.
  return groupsOf(kinds, (kind) => JSON.stringify([kind.slice(0, -1), kind.at(-1)?.[0]])).map((group) => {
    const values = unique(group.map((kind) => kind.at(-1)?.[1])).filter((value) => typeof value === 'string');
    const [path = ''] = group[0].at(-1) ?? [];
    return { ...Object.fromEntries(group[0]), ...(values.length > 1 && { [path]: { oneOf: values } }) };
  });
}
