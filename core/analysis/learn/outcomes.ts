import type { Rule } from '../../agent/described/schema.ts';
import { unique } from '../../base/lists.ts';
import { anyOf, type Conditions, matcher } from '../../model/grading/conditions.ts';
import { leavesOf } from '../audit/raw.ts';
import { isFieldWithin } from '../search/places.ts';
import { commonTo, cover } from '../search/search.ts';
import { absenceTests, outcomeTests, patternOf } from '../search/tests.ts';
import { EXIT_CODE, type ProbeCall } from './probes.ts';

/** The event that holds the result of a call whose real outcome is known. */
export type SeenResult = ProbeCall & { name: string; item: unknown };

const holdsWords = /(?:text|content|message|error|output|result|value|reason|response|stderr)(?:\[\])?$/i;
const itemsOf = (results: SeenResult[]) => results.map(({ item }) => item);

/**
 * How these results show success, refusal and error. Gives nothing unless the results tell a call that worked from a
 * call that failed. `input` is the path at which a result repeats the call's arguments, which prove nothing.
 */
export function learnOutcomes(
  results: SeenResult[],
  input?: string,
): Omit<NonNullable<Rule['result']>, 'id'> | undefined {
  const having = (outcome: SeenResult['outcome']) => results.filter((result) => result.outcome === outcome);
  const [worked, refused, errors] = [having('ok'), having('refused'), having('error')];
  const writes = results.filter(({ kind }) => kind === 'write' || kind === 'edit');
  const decisive = writes.length > 0 ? writes : results;
  const mustPass = decisive.filter(({ outcome }) => outcome === 'ok');
  const mustFail = unique([...decisive.filter(({ outcome }) => outcome !== 'ok'), ...refused]);
  if (mustPass.length === 0 || mustFail.length === 0) return undefined;

  const typed = (list: SeenResult[]) => itemsOf(list).flatMap((item) => outcomeTests(item, input));
  const textsIn = ({ item }: SeenResult) =>
    leavesOf(item).flatMap(({ path, value }) =>
      typeof value === 'string' && value.includes(' ') && !isFieldWithin(path, input) && holdsWords.test(path)
        ? { path, lines: value.split('\n') }
        : [],
    );
  const worded = (list: SeenResult[]) =>
    list.flatMap((result) =>
      textsIn(result).flatMap(({ path, lines }): Conditions[] => {
        // What a command printed comes before the words on how it ended.
        const isExit = result.kind === 'shell' && result.outcome === 'error';
        const pattern = patternOf(
          (isExit ? lines.findLast((line) => line.includes(String(EXIT_CODE))) : lines[0]) ?? '',
          result.name,
        );
        return pattern ? [{ [path]: { matches: isExit ? pattern : `^${pattern}` } }] : [];
      }),
    );

  // Every typed sign of success must hold at once, since a failure of a new kind may show in only one of them.
  const signs = (list: SeenResult[]) => {
    const tests = [...itemsOf(mustFail).flatMap((item) => absenceTests(item, input)), ...typed(list)];
    const all = commonTo(
      tests.filter((test) => !itemsOf(mustFail).every(matcher(test))),
      itemsOf(list),
    );
    return list.length > 0 && !itemsOf(mustFail).some(matcher(all)) ? [all] : [];
  };
  // A field that says yes is better than one that is missing.
  const saysYes = (all: Conditions) => Object.values(all).some((value) => typeof value !== 'object');
  const typedOk = signs(worked).some(saysYes) ? signs(worked) : signs(mustPass);
  const ok = typedOk.length > 0 ? typedOk : cover(worded(mustPass), itemsOf(mustPass), itemsOf(mustFail));
  if (!mustPass.every(({ item }) => anyOf(ok)(item))) return undefined;
  ok.push(...signs(worked.filter(({ item }) => !anyOf(ok)(item))));

  const failures = [...refused, ...errors];
  const failed = cover(typed(failures), itemsOf(failures), itemsOf(worked));
  // A file or a command may print the same words, so a typed field that shows the failure must hold too.
  const guarded = (list: SeenResult[]) =>
    list.flatMap((result) =>
      worded([result]).map((test) => ({ ...failed.find((sign) => matcher(sign)(result.item)), ...test })),
    );
  const namesRefusal = typed(refused).filter((test) =>
    /den(?:y|ied)|reject|declin|block|permi|polic|approv|regist/i.test(JSON.stringify(test)),
  );
  const [exit] = errors.flatMap(({ item }) =>
    leavesOf(item).filter(({ path, value }) => value === EXIT_CODE && /exit|code|status/i.test(path)),
  );
  const found = {
    text: unique(failures.flatMap(textsIn).map(({ path }) => path)).slice(0, 2),
    refused: cover([...namesRefusal, ...guarded(refused)], itemsOf(refused), itemsOf([...worked, ...errors])),
    // Only wording proves an ordinary error, since an unseen kind of refusal may have the same typed fields.
    error: cover(guarded(errors), itemsOf(errors), itemsOf([...worked, ...refused])),
    failed,
    ok,
  };
  return {
    ...(exit && { exitCode: exit.path }),
    ...Object.fromEntries(Object.entries(found).filter(([, list]) => list.length > 0)),
  };
}
