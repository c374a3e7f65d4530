import { wordsIn } from '../../core/base/text.ts';
import { beginCall, type CallRequest, refuseCall, settleCall } from '../../core/model/calls.ts';
import { cite, type Facts, type LogPosition } from '../../core/model/facts.ts';
import type { ToolPart } from './wire.ts';

const writeTools = ['write', 'edit', 'multiedit', 'patch', 'apply_patch'];

// Any tool that is in neither list, and is not the shell, may write for all we know. A subagent's events are not printed.
const harmlessTools = wordsIn(`
  read glob grep list lsp webfetch websearch codesearch todoread todowrite skill question invalid
`);

const refusal = /^(?:Error: )?The user (?:rejected permission|has specified a rule)/;

/** A tool is printed once, when it has ended. */
export function readTool(facts: Facts, { tool, state }: ToolPart, at: LogPosition): void {
  const { status, input, metadata, error } = state;
  // A call to a tool that was withheld shows as a completed call of `invalid`.
  const isWithheld =
    tool === 'invalid' &&
    /unavailable tool/.test(input.error ?? '') &&
    [...writeTools, 'bash'].includes(input.tool ?? '');
  const call = beginCall(facts, toRequest(isWithheld ? String(input.tool) : tool, state), at, 'tool_use');
  const evidence = cite(at, 'tool_use');
  if (isWithheld) refuseCall(facts, call, `The tool ${input.tool} is withheld`, evidence);
  else if (error && refusal.test(error)) refuseCall(facts, call, error.split(/(?<=\.) /)[0] ?? error, evidence);
  else settleCall(call, status === 'completed' && !metadata?.exit ? 'done' : 'failed', evidence);
  if (call.command) call.command.exitCode = metadata?.exit ?? null;
}

function toRequest(name: string, { input, metadata }: ToolPart['state']): CallRequest {
  if (name === 'bash') return { name, command: input.command ?? '(not shown)' };
  if (!writeTools.includes(name)) return { name, opaque: !harmlessTools.includes(name) };
  if (metadata?.files) {
    const files = metadata.files.flatMap(
      ({ filePath: path, type, movePath }): NonNullable<CallRequest['files']> =>
        type === 'move'
          ? [
              { path, kind: 'delete' },
              { path: movePath ?? null, kind: 'add' },
            ]
          : [{ path, kind: type }],
    );
    return { name, files };
  }
  const patched = [...(input.patchText ?? '').matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)];
  if (patched.length > 0) return { name, files: patched.map(([, path = null]) => ({ path, kind: null })) };
  const kind = typeof metadata?.exists === 'boolean' ? (metadata.exists ? 'update' : 'add') : null;
  return { name, files: [{ path: input.filePath ?? null, kind }] };
}
