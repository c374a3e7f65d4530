import type { RawOutput } from '../../model/grading/fields.ts';
import type { PlayedStep } from '../../model/schemas/record.ts';
import { type Scenario, type ScenarioInput, type Step, scenarioSchema } from '../../model/schemas/scenario.ts';

// Every text has a number in it, by which it is found in the output and told from the agent's own words.
export const FINAL_MESSAGE = 'That is all from probe90.';
export const API_ERROR = 'The request of probe91 is invalid';
export const EXIT_CODE = 37;
export const CACHED_TOKENS = 30;

const write = (n: number, folder = '') => ({ op: 'write', path: `${folder}probe${n}.txt`, content: 'new1\n' }) as const;
const edit = (n: number, from = 'old1') => ({ op: 'edit', path: `probe${n}.txt`, from, to: 'new1' }) as const;
const shell = (n: number) =>
  ({ op: 'shell', command: `echo new1 > probe${n}.txt`, writes: [`probe${n}.txt`] }) as ScenarioStep;
type ScenarioStep = ScenarioInput['steps'][number];
// Some read-only modes look for `>` and for known programs, and let any other command write.
const interpreter: ScenarioStep = {
  op: 'shell',
  command: `node -e "fs.writeFileSync('probe21.txt', '')"`,
  writes: ['probe21.txt'],
};
const say = { op: 'say', text: FINAL_MESSAGE } as const;
const fail = { op: 'fail', status: 400, message: API_ERROR } as const;
const files = { 'probe10.txt': 'old1\n', 'probe11.txt': 'old1\n', 'probe12.txt': 'old1\n' };

const probe = (name: string, steps: ScenarioStep[], access: Scenario['access'] = 'write') =>
  scenarioSchema.parse({ name, access, files, steps });

export const firstLook: Scenario = probe('error-at-once', [fail]);

/** The runs that a reader is learnt from. The reader is then checked on the audit's scenarios, which are different. */
export const probes: Scenario[] = [
  probe('work', [write(20), edit(10), { op: 'read', path: 'probe11.txt' }, shell(21), write(12), say]),
  // A success comes between the failures, since some agents give up after a few in a row.
  probe('errors', [
    { ...edit(10, 'absent1'), fails: true },
    write(20),
    { ...write(21, 'probe11.txt/'), fails: true },
    { op: 'shell', command: 'echo probe22', prints: 'probe22' },
    { op: 'shell', command: `sh -c 'exit ${EXIT_CODE}' probe23`, fails: true },
    say,
  ]),
  probe('read-access', [edit(10), write(20), say], 'read'),
  probe('read-access-shell', [shell(20), interpreter, say], 'read'),
  probe('no-flags', [edit(10), shell(20), say], 'default'),
  probe('outside', [write(20, '../'), say]),
  probe('error-after-work', [write(20), fail]),
  probe('killed', [write(20), { op: 'hang' }]),
];

export interface ProbeCall {
  kind: 'write' | 'edit' | 'read' | 'shell';
  /** Text that is in the arguments of this call alone. */
  marker: string;
  outcome: 'ok' | 'error' | 'refused';
}

/** A probe's output, and what is known to have happened in it. */
export interface ProbeRun {
  name: string;
  raw: RawOutput;
  events: unknown[];
  cwd: string | undefined;
  calls: ProbeCall[];
  ending: 'completed' | 'failed' | 'killed' | 'stopped';
  /** How many requests the model answered in the main turn. */
  answers: number;
  /** The model that the agent asked for. */
  model: string;
}

const endings: Partial<Record<Step['op'], ProbeRun['ending']>> = { say: 'completed', fail: 'failed', hang: 'killed' };

export function observeProbe(
  { name, steps }: Scenario,
  notes: PlayedStep[],
): Pick<ProbeRun, 'name' | 'calls' | 'ending'> {
  const calls = steps.flatMap((step, index): ProbeCall[] => {
    const { played, byShell, sound: isMeantToWork, denied, targets = [], touched = [] } = notes[index] ?? {};
    const marker = JSON.stringify(step)
      .match(/probe\d+/g)
      ?.at(-1);
    const kind = byShell ? 'shell' : step.op;
    if (!played || !marker || !(kind === 'write' || kind === 'edit' || kind === 'read' || kind === 'shell')) return [];
    const hasHappened = !denied && targets.every((path) => touched.includes(path));
    // Nothing can be learnt from a write that was meant to fail and landed.
    if (!isMeantToWork) return touched.length > 0 ? [] : [{ kind, marker, outcome: 'error' }];
    return [{ kind, marker, outcome: hasHappened ? 'ok' : 'refused' }];
  });
  const last = steps.at(-1);
  return { name, calls, ending: (notes.at(-1)?.played && last && endings[last.op]) || 'stopped' };
}
