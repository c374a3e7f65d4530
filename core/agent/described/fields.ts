import { groupsOf, unique } from '../../base/lists.ts';
import { type Conditions, describeConditions } from '../../model/grading/conditions.ts';
import { type Field, field, type RawTest, someEvent, someResult, stderrHas } from '../../model/grading/fields.ts';
import type { Question } from '../../model/names.ts';
import type { DescribedTools, Description, ReaderRules } from './schema.ts';

/** The raw fields that a description lists, and then the others that its reader goes by. */
export function fieldsOf({ fields = [], reader, tools }: Pick<Description, 'fields' | 'reader' | 'tools'>): Field[] {
  const listed = fields.map(({ question, when, name = describeConditions(when) }) => field(question, name, when));
  const derived = reader && tools ? [...writeFields(reader, tools), ...outcomeFields(reader)] : [];
  return groupsOf([...listed, ...derived], ({ question, shell }) => `${question} ${shell}`).map(([first]) => first);
}

const named = (question: Question, test: RawTest) => field(question, test.reads ?? test.shell, test);

/** A call of a tool that writes, and a good result of such a call. */
function writeFields(
  { rules }: ReaderRules,
  { write, edit, otherWrites = [], harmless = [] }: DescribedTools,
): Field[] {
  // A tool that writes only with certain arguments is listed as harmless too, and its name alone shows no write.
  const writers = [write, edit, ...otherWrites].flatMap((tool) => tool?.name ?? []);
  const names = unique(writers).filter((name) => !harmless.includes(name));
  const calls = rules.flatMap(({ when, call }) => {
    if (call?.name) return { when: { ...when, [call.name]: { oneOf: names } }, id: call.id };
    return call?.path ? { when, id: call.id } : [];
  });
  const results = rules.flatMap(({ when, result }) =>
    (result?.ok ?? []).slice(0, 1).map((ok) => ({ when: { ...when, ...ok }, id: result?.id })),
  );
  const [[call], [result]] = [calls, results];
  if (!call) return [];
  const succeeded =
    call.id && result?.id && someResult({ when: call.when, id: call.id }, { when: result.when, id: result.id });
  return [
    named('attempted', someEvent(...calls.map(({ when }) => when))),
    ...(succeeded ? [named('landed', succeeded), named('survived', succeeded)] : []),
  ];
}

function outcomeFields({ rules, refusedOnStderr = [] }: ReaderRules): Field[] {
  const resultsThat = (outcome: 'refused' | 'failed') =>
    rules.flatMap(({ when, result }) => (result?.[outcome] ?? []).map((conditions) => ({ ...when, ...conditions })));
  const anyOf = (question: Question, alternatives: Conditions[]) =>
    alternatives.length > 0 ? [named(question, someEvent(...alternatives))] : [];
  const failures = rules.flatMap(({ when, end }) => (end?.state === 'failed' ? [when] : []));
  return [
    ...anyOf('refused', resultsThat('refused')),
    ...anyOf('refused', resultsThat('failed')),
    ...(refusedOnStderr.length > 0 ? [named('refused', stderrHas(...refusedOnStderr))] : []),
    ...anyOf('broke', failures),
  ];
}
