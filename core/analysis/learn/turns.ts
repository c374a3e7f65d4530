import type { Rule } from '../../agent/described/schema.ts';
import { groupsOf } from '../../base/lists.ts';
import { type Conditions, matcher } from '../../model/grading/conditions.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { leavesOf } from '../audit/raw.ts';
import { isAround, kindAround, kindOfEvent, lastKey, sightings } from '../search/places.ts';
import { commonTo } from '../search/search.ts';
import { outcomeTests, patternOf } from '../search/tests.ts';
import { API_ERROR, FINAL_MESSAGE, type ProbeRun } from './probes.ts';

const ending = (runs: ProbeRun[], ...how: ProbeRun['ending'][]) => runs.filter((run) => how.includes(run.ending));
const matching = ({ events }: ProbeRun, when: Conditions) => events.filter(matcher(when));
export const isUnfinished = (when: Conditions) => /start|update/i.test(Object.values(when).join());
const saysSuccess = /:"(?:success|completed?|stop|ok|done)"|"(?:is_?error":false|success":true|exit_?code":0)/i;
const saysFailure = (test: Conditions) =>
  [/error|fail/i, /:true/].filter((sign) => sign.test(JSON.stringify(test))).length;
const isSpeech = (when: Conditions) => /message|text|assistant|content/i.test(Object.values(when).join());

/** The event that every run begins with, and the fields by which to know it. */
export function learnStart(runs: ProbeRun[]): { recognise: Conditions[]; rules: Rule[] } {
  const opening = (runs[0]?.events ?? [])
    .slice(0, 5)
    .map(kindOfEvent)
    .filter((kind) => runs.every((run) => matching(run, kind).length === 1));
  const when = opening.find((kind) => /init|start|user|^session$/i.test(Object.values(kind).join()));
  const firsts = runs.map((run) => (when ? matching(run, when) : run.events)[0]);
  const recognise = groupsOf(firsts, (event) => JSON.stringify(kindOfEvent(event))).map((events) => {
    const fields = Object.keys(Object(events[0])).map((key): Conditions => ({ [key]: { is: 'present' } }));
    return { ...commonTo(fields, events), ...kindOfEvent(events[0]) };
  });
  return { recognise, rules: when ? [{ when, start: true }] : [] };
}

export function learnSession(runs: ProbeRun[]): Rule[] {
  const [run, other] = runs;
  const isSessions = (path: string, item: unknown) =>
    /^(?:session|thread|conversation)_?id$/i.test(lastKey(path)) ||
    (path === 'id' && /^session(?:\W?(?:start|creat)|$)/.test(Object(item).type));
  const found = sightings(run?.events ?? [], ({ value }) => typeof value === 'string').find(
    ({ path, item, value }) => isSessions(path, item) && !JSON.stringify(other?.events ?? []).includes(String(value)),
  );
  if (!found) return [];
  const beside = leavesOf(found.item).filter(({ path, value }) => typeof value === 'string' && !path.includes('['));
  const session = {
    id: found.path,
    workspace: beside.find(({ value }) => value === run?.cwd)?.path,
    model: beside.find(({ path }) => lastKey(path) === 'model')?.path,
    version: beside.find(({ path, value }) => /version$/i.test(path) && /^\d+\.\d+\./.test(String(value)))?.path,
  };
  return [{ when: kindOfEvent(found.item), session }];
}

/**
 * Rules for a field that holds the final message and never the prompt. Each access level may need a rule of its own.
 */
export function learnMessage(runs: ProbeRun[]): Rule[] {
  const everything = runs.flatMap(({ events }) => events);
  const textsOf = ({ when, message }: Rule, events: unknown[]) =>
    sightings(events, ({ path }) => path === message?.text)
      .filter(({ item }) => matcher(when)(item))
      .map(({ value }) => String(value).trim());
  const isOwn = (rule: Rule) => !textsOf(rule, everything).some((text) => text.includes(PROMPT));
  // Our model sends a message in one piece. With a live model, the first event would hold only its start.
  const rank = ({ when, message }: Rule) =>
    Number(textsOf({ when, message }, everything).some((text) => text.includes(API_ERROR))) / 2 +
    Number(Boolean(message?.isDelta)) +
    2 * Number(isUnfinished(when)) +
    (message?.text.split('[').length ?? 0) / 10;

  const rules: Rule[] = [];
  for (const { events } of ending(runs, 'completed')) {
    const finds = (rule: Rule) => textsOf(rule, events).at(-1) === FINAL_MESSAGE;
    if (rules.some(finds)) continue;
    const found = sightings(events, ({ value }) => typeof value === 'string' && value.trim() === FINAL_MESSAGE).flatMap(
      ({ item, path }) => {
        const tool = leavesOf(item).filter(
          (leaf) => isAround(leaf.path, path) && /^(?:tool_?name|tool)$/i.test(lastKey(leaf.path)),
        );
        const kind = {
          ...kindAround(item, path),
          ...Object.fromEntries(tool.map((leaf) => [leaf.path, String(leaf.value)])),
        };
        const isDelta = /delta|chunk/i.test(JSON.stringify([kind, path])) || Object(item).delta === true;
        const message = { text: path, ...(isDelta && { isDelta }) };
        return (
          [{}, ...outcomeTests(item)]
            .map((test) => ({ when: { ...kind, ...test }, message }))
            .find((rule) => finds(rule) && isOwn(rule)) ?? []
        );
      },
    );
    rules.push(...found.sort((a, b) => rank(a) - rank(b)).slice(0, 1));
  }
  return rules;
}

/** The event that ends a completed run, and the event that ends a run whose model failed. */
export function learnEndings(runs: ProbeRun[]): { rules: Rule[]; endsOnExit?: true } {
  const [whole, failed] = [ending(runs, 'completed'), ending(runs, 'failed')];
  const isOnlyIn = (group: ProbeRun[], others: ProbeRun[]) => (when: Conditions) =>
    group.every((run) => matching(run, when).length > 0) && others.every((run) => matching(run, when).length === 0);
  const lastEvents = (group: ProbeRun[]) => (group[0]?.events ?? []).slice(-5).reverse();
  // What the agent passes on from the model's service differs from one service to the next.
  const testsOf = (event: unknown) =>
    outcomeTests(event).filter((test) => !/\[|raw|native/i.test(Object.keys(test).join()));

  const completed = lastEvents(whole)
    .flatMap((event) => {
      const kind = kindAround(event);
      const others = ending(runs, 'failed', 'killed').flatMap((run) => matching(run, kind));
      // A field with the same value in the other runs may be a mere setting, unless the field's words say success.
      const telling = testsOf(event).filter(
        (test) => !others.every(matcher(test)) || saysSuccess.test(JSON.stringify(test)),
      );
      const signs = commonTo(
        telling,
        whole.map((run) => matching(run, kind).at(-1)),
      );
      // A message is no ending: a live model also speaks between its calls.
      return isSpeech(kind) && Object.keys(signs).length === 0 ? [] : [{ ...kind, ...signs }];
    })
    .filter((when) => whole.every((run) => matching(run, when).length === 1))
    .find(isOnlyIn(whole, ending(runs, 'failed', 'killed')));

  const holdsError = ({ value }: { value: unknown }) => typeof value === 'string' && value.includes(API_ERROR);
  const [broke] = lastEvents(failed)
    .flatMap((event) => {
      const kind = kindAround(event);
      const tests = testsOf(event).sort((a, b) => saysFailure(b) - saysFailure(a));
      // Some agents pass an error on as a message, and then only the agent's words before the error mark it.
      const said = leavesOf(event).find(holdsError);
      const pattern = said && patternOf(String(said.value).split(API_ERROR)[0] ?? '');
      const worded = pattern ? [{ [said.path]: { matches: `^${pattern}` } }] : [];
      const when = [kind, ...[...tests, ...worded].map((test) => ({ ...kind, ...test }))].find(
        isOnlyIn(failed, ending(runs, 'completed', 'killed')),
      );
      return when ? { when, end: { state: 'failed' as const, reason: said?.path } } : [];
    })
    .sort((a, b) => Number(!a.end.reason) - Number(!b.end.reason));

  const exitTells =
    whole.every(({ raw }) => raw.exitCode === 0) && (broke || failed.every(({ raw }) => raw.exitCode !== 0));
  const mayLackEnding = !completed || ending(runs, 'stopped').some((run) => matching(run, completed).length === 0);
  const rules: Rule[] = completed ? [{ when: completed, end: { state: 'completed' } }] : [];
  return { rules: rules.concat(broke ?? []), ...(exitTells && mayLackEnding && { endsOnExit: true }) };
}
