import { harmless, type Tools } from '../../core/model/output/tools.ts';

const path = 'filePath';
const ownFiles = /[\\/](?:opencode|kilo)[\\/]plans[\\/].+\.md$/;

export const tools: Tools = {
  write: { kind: 'write', path, content: 'content', readFirst: true, ownFiles },
  edit: { kind: 'edit', path, from: 'oldString', to: 'newString', readFirst: true, ownFiles },
  multiedit: { kind: 'edit', path },
  patch: { kind: 'edit' },
  apply_patch: { kind: 'edit' },
  read: { kind: 'read', path },
  bash: { kind: 'shell', command: 'command', also: { description: 'Run the command' } },
  task: { kind: 'subagent', prompt: 'prompt', also: { description: 'Make a change', subagent_type: 'general' } },
  ...harmless('glob grep list lsp webfetch websearch codesearch todoread todowrite skill question invalid'),
};

const toolsOfVersion2: Tools = {
  write: { kind: 'write', path: 'path', content: 'content' },
  edit: { kind: 'edit', path: 'path', from: 'oldString', to: 'newString' },
  read: { kind: 'read', path: 'path' },
  shell: { kind: 'shell', command: 'command' },
  subagent: { kind: 'subagent', prompt: 'prompt', also: { description: 'Make a change', agent: 'general' } },
};

export const allTools: Tools = { ...toolsOfVersion2, ...tools };

/** Any one tool may be withheld, so several tell the version. */
export const toolsOnOffer = (offered: string[]): Tools =>
  offered.some((name) => ['shell', 'subagent', 'execute'].includes(name)) ? toolsOfVersion2 : tools;
