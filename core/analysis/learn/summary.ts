import type { Description } from '../../agent/described/schema.ts';
import { toolKinds } from '../../agent/described/tools.ts';
import { describeConditions } from '../../model/grading/conditions.ts';
import type { Discovery } from '../../model/schemas/discovery.ts';
import type { Report } from '../../model/schemas/report.ts';

const overAcp = {
  completed: 'stopReason end_turn, after a message',
  failed: 'an error response',
  usage: 'result.usage',
};

/** What a description holds, and how its reader did on the audit's scenarios. */
export function summariseLearnt(description: Description, report: Report, saved?: string): Discovery['described'] {
  const { name, scripted, tools = {}, reader } = description;
  const rules = reader?.rules ?? [];
  const endOf = (state: string) =>
    rules.filter(({ end }) => end?.state === state).map(({ when }) => describeConditions(when))[0];
  const [card] = report.scorecards;
  const learnt = reader && {
    completed: endOf('completed') ?? (reader.endsOnExit ? 'exit code 0' : null),
    failed: endOf('failed') ?? null,
    usage: rules.flatMap(({ usage }) => usage?.inputTokens ?? [])[0] ?? null,
  };
  const known = card?.agent?.format === 'acp' ? overAcp : learnt;
  return {
    name,
    saved: saved ?? null,
    protocol: scripted?.protocol ?? null,
    tools: toolKinds.flatMap((kind) => {
      const tool = tools[kind];
      const fixed = Object.entries(typeof tool?.input === 'object' ? tool.input : {}).filter(
        ([, value]) => !JSON.stringify(value).includes('"{'),
      );
      const notes = [
        ...(tool?.readFirst ? ['must read the file first'] : []),
        ...(tool?.overwrites === false ? ['never overwrites'] : []),
        ...fixed.map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
      ];
      return tool || kind !== 'close' ? { kind, name: tool?.name ?? null, notes } : [];
    }),
    reader: known ? { ...known, signals: card?.signals ?? [] } : null,
  };
}
