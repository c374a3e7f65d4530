// Compiled against the installed package. It passes if it compiles.
import type * as library from 'agent-envelope';
import { defineAdapter, harmless, readEvents, someEvent, stderrHas, stepsFrom } from 'agent-envelope';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type LastArgument<Call extends (...args: never[]) => unknown> =
  Required<Parameters<Call>> extends [...unknown[], infer Last] ? Last : never;
type Takes<Name extends keyof typeof library, Options> = (typeof library)[Name] extends (...args: never[]) => unknown
  ? Same<LastArgument<(typeof library)[Name]>, Options>
  : false;

export const eachFunctionTakesItsOptions: [
  Takes<'audit', library.AuditOptions>,
  Takes<'compare', library.CompareOptions>,
  Takes<'diff', library.DiffOptions>,
  Takes<'discover', library.DiscoverOptions>,
  Takes<'gate', library.GateOptions>,
  Takes<'gateSince', library.GateSinceOptions>,
  Takes<'history', library.HistoryOptions>,
  Takes<'inspect', library.InspectOptions>,
  Takes<'inspectLog', library.InspectOptions>,
  Takes<'rehearse', library.RehearseOptions>,
  Takes<'render', library.RenderOptions>,
  Takes<'snapshot', library.SnapshotOptions>,
][number] extends true
  ? 'yes'
  : 'no' = 'yes';

export const gateOptions: library.GateOptions = { checks: ['npm test'], failOn: ['action-refused'] };
// @ts-expect-error: the option is `logs`
export const mistyped: library.GateSinceOptions = { log: ['run.jsonl'] };

export const finding: library.Finding['id'] = 'action-refused';
// @ts-expect-error: a finding's id is one of a known set
export const unknownFinding: library.Finding['id'] = 'action-denied';
// @ts-expect-error: also within a run
export const unknownInRun: library.Run['findings'][number]['id'] = 'action-denied';

export type OnThePlugInPage = [
  library.Adapter,
  library.AgentEvent,
  library.Emit,
  library.Field,
  library.LogAdapter,
  library.LogPosition,
  library.OutputFormat,
  library.Reader,
  library.Reading,
  library.Rehearsing,
  library.SessionFiles,
  library.Tool,
];

const tools: library.Tools = { save: { kind: 'write', path: 'to' }, ...harmless('grep') };
export const steps: library.Steps = stepsFrom(tools);

export const adapter: library.Adapter = defineAdapter({
  name: 'diary',
  formats: {
    json: {
      signals: { attempted: 'call', landed: 'result', survived: null, refused: null, prose: null },
      fields: [
        { name: 'saved', question: 'landed', ...someEvent({ type: 'saved' }) },
        { name: 'denied', question: 'refused', ...stderrHas('denied') },
      ],
    },
  },
  reading: {
    jsonFlags: '--json',
    recognise: () => true,
    read: readEvents(tools, (emit) => ({
      event() {
        emit({ type: 'end', state: 'completed' });
        // @ts-expect-error: there is no such event
        emit({ type: 'finish' });
        return true;
      },
    })),
  },
});
