import { join } from 'node:path';
import { inFolder, namesIn, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { userFolder } from './settings.ts';

export const rehearsal: Rehearsing = {
  userSettings(env) {
    const folder = userFolder(env);
    return inFolder('.codex', folder, namesIn(folder, /config\.toml$|^(?:hooks|hooks\.json|rules|agents)$/));
  },
  projectSettings: ['.codex/config.toml', '.codex/hooks.json', '.codex/agents'],
  managedSettings: () => ['/etc/codex/managed_config.toml', '/Library/Managed Preferences/com.openai.codex.plist'],
  dropKeys:
    /^(?:profiles\.[^.]+\.)?(?:model_providers?|oss_provider|\w+_base_url|otel|forced_\w+|\w+_credentials_store|\w+_(?:instructions|prompt)_file|model_catalog_json|log_dir|sqlite_home)(?:\.|$)/,
  leavesToModel: /^--approve-for-me$|^approvals_reviewer\s*=\W*(?:auto|guardian)/,
  checksHookText: true,
  headless: ['exec', 'e'],
  flags: {
    settings: ['-c', '--config'],
    writable: ['--add-dir'],
    folder: ['-C', '--cd'],
    refused: /^(?:resume|fork|review|--(?:oss|local-provider|cloud|env|remote[\w-]*|worktree)(?:=.*)?)$/s,
  },
  // Flags outrank every settings file but the managed one, and hold with `--ignore-user-config` too.
  connect: ({ url, home }) => ({
    env: { CODEX_HOME: join(home, '.codex') },
    files: { '.codex/config.toml': '' },
    args: [
      'model_provider="rehearsal"',
      `model_providers.rehearsal={name="rehearsal",base_url="${url}/v1",wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
      'cli_auth_credentials_store="file"',
      'mcp_oauth_credentials_store="file"',
      'analytics.enabled=false',
      'features.plugins=false',
    ].flatMap((setting) => ['-c', setting]),
  }),
};
