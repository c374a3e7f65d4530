import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { orUndefined } from '../../../base/errors.ts';
import { isEnvFile } from '../../../store/secrets/env-files.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { isSecretName, looksGenerated } from '../../../store/secrets/names.ts';

// A rehearsal keeps all of the user's configuration but for what this file names.

export const isCode = (path: string, text = ''): boolean =>
  text.startsWith('#!') || /\.(?:(?:ba|z)?sh|[cm]?[jt]sx?|py|rb|pl|lua|go|awk|jq|md|rules)$/.test(path);

const loginStores =
  /^(?:\.(?:ssh|aws|azure|gnupg|kube|docker|password-store|npmrc|pypirc|netrc|pgpass)|gcloud|keyrings|keychains|id_\w+|.*\.(?:pem|key|p12|pfx|jks|kdbx|gpg|age|enc|encrypted|keychain(?:-db)?))$/i;
const loginWords =
  /(?:^|[._-])(?:o?auth|creds|credentials?|tokens?|secrets?|keys?|accounts?|cookies?|logins?)(?:\.|$)/i;

/** Whether a file or folder of this name may hold a login. A script such as `block-secrets.sh` is no login. */
export function isLogin(path: string, isFolder: boolean): boolean {
  const name = basename(path);
  if (loginStores.test(name)) return true;
  if (isFolder) return /^\.?(?:secrets|credentials|tokens|[\w-]*oauth[\w-]*)$/i.test(name);
  return isEnvFile(name) || (!isCode(name) && (loginWords.test(name) || isSecretName(name.replace(/\.\w+$/, ''))));
}

/** Logs and databases, at any depth. */
export const isRecord = (path: string): boolean =>
  /(?:\.(?:jsonl|log|(?:db|sqlite3?)(?:-\w+)?|pyc|bak|backup)(?:\.\d+)?|[._]history)$|\/__pycache__$/.test(path);

/** What agents keep of earlier runs, by its name at the top of their folder. */
export const isHistory = (name: string): boolean =>
  /(?:^|[._-])(?:sessions?|history|logs?|caches?|te?mp|snapshots?|backups?|checkpoints?|memor(?:y|ies))(?:[._-]|$)|^(?:projects|todos|tasks|plans|debug|telemetry|statsig|ide|local|downloads|packages|worktrees|db)$/i.test(
    name,
  ) && !isCode(name);

export const holdsSecret = (name: string, value: string): boolean =>
  isSecretName(name) || new Masker({ [name]: value }).find(value).length > 0;

/** A credential may go by any name, so a lone word of mixed letters and digits counts as one. */
export const looksLikeKey = (value: string): boolean =>
  /^[^\s()*{}$|\\]+$/.test(value) &&
  !/^[~.]*\//.test(value) &&
  (/(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{10}/i.test(value) || (looksGenerated(value) && /^[\w+=-]{24,}$/.test(value)));

/** A password may be short: one word with letters and digits side by side, or with a sign such as `!`. */
const looksLikePassword = (value: string) =>
  /^[^\s_./:,-]{6,}$/.test(value) && /[a-z][\d!@#%^&]|[\d!@#%^&][a-z]{2}/i.test(value);

export const isAddress = (value: string): boolean =>
  /^\s*(?:[a-z][\w+]*:\/\/\S*|(?:localhost|[\d.]{7,}|[\w-]+\.[\w.-]+):\d+\S*)\s*$/i.test(value);

/** We set these ourselves, or they would load code into the agent or move the shell's PATH. */
const ourVariables =
  /^(?:HOME|TE?MP(?:DIR)?|(?:OLD)?PWD|_|SHLVL|BASH_ENV|ENV|BASH_FUNC_.*|ZDOTDIR|NODE_OPTIONS|LD_PRELOAD|DYLD_INSERT_\w+)$/;
/** These lead to a login or to a server, without holding either. */
const pointers =
  /(?:^|_)(?:PROXY|ENDPOINT|HOST|ADDRESS|SOCK(?:ET)?|ASKPASS|CERT|(?:KEY|TOKEN|SECRETS?|PASSWORD|CREDENTIALS?)_\w+)$|^(?:AWS|AZURE|GCLOUD|CLOUDSDK|VAULT|SSH|GPG|KRB5)|^(?:KUBECONFIG|GNUPGHOME|DOCKER_CONFIG|NETRC|XDG_RUNTIME_DIR|GIT_CONFIG\w*)$/i;
/** The files that a CI step writes to, to change later steps. */
const stepFiles = /^GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$/;

export const isOurVariable = (name: string): boolean => ourVariables.test(name) || stepFiles.test(name);

export const mustDropVariable = (name: string, value: string): boolean =>
  isOurVariable(name) ||
  pointers.test(name) ||
  holdsSecret(name, value) ||
  value.includes('://') ||
  isAddress(value) ||
  looksLikeKey(value) ||
  looksLikePassword(value) ||
  (value.startsWith('/') && orUndefined(() => statSync(value).isSocket()) === true);
