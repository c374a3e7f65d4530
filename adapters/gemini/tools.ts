import { wordsIn } from '../../core/base/text.ts';
import type { CallRequest } from '../../core/model/calls.ts';

export const writeTools = ['write_file', 'replace'];

// Any tool that is in neither list, and is not the shell, may write for all we know.
const harmlessTools = wordsIn(`
  read_file read_many_files list_directory glob grep_search search_file_content get_internal_docs google_web_search
  web_fetch list_mcp_resources read_mcp_resource activate_skill ask_user write_todos update_topic enter_plan_mode
  exit_plan_mode
`);

export function toRequest(
  name: string,
  { file_path, command }: { file_path?: string | null; command?: string | null } = {},
): CallRequest {
  if (writeTools.includes(name)) return { name, files: [{ path: file_path ?? null, kind: null }] };
  return name === 'run_shell_command'
    ? { name, command: command ?? '(not shown)' }
    : { name, opaque: !harmlessTools.includes(name) };
}

/** A policy shows as a tool that is missing, or as a parameter that is wrong. */
export function isRefusal(name: string, message: string, type?: string | null): boolean {
  if (type === 'policy_violation' || type === 'path_not_in_workspace' || type === 'sandbox_expansion_required')
    return true;
  const isWithheld = /^Tool "\w+" not found/.test(message) && [...writeTools, 'run_shell_command'].includes(name);
  return (
    isWithheld ||
    /^(?:Access denied|Path not in workspace|Tool execution (?:for .* requires|denied|blocked))/.test(message)
  );
}
