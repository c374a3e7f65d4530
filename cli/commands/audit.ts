import { defaultAgents } from '../../adapters/index.ts';
import { defineCommand } from '../command.ts';
import { text } from '../option-kinds.ts';
import { auditOptions } from '../options.ts';
import { present } from '../present.ts';

export const auditCommand = defineCommand({
  name: 'audit',
  summary: "Measure what a build's output tells you, with a free scripted model",
  usage: ['audit [NAME[@VERSION][:FORMAT]...]'],
  examples: [
    ['audit', `Audit ${defaultAgents.audit.join(', ')}`],
    ['audit codex@0.147.0 codex@latest --report audit.html', 'Two builds side by side, as a page'],
    [`audit codex --args 'codex=-c approval_policy=never'`, 'With the flags that you really use'],
    ['audit codex --scenario shell-write-blocked --repro repro', 'A reproduction that needs only Node and the agent'],
  ],
  options: { ...auditOptions, repro: text('Folder for a script and a report that show one run to the vendor') },
  onSignal: 'stop',
  async run(options, named) {
    const { requireAudited, audit } = await import('../deferred/others.ts');
    const report = await audit({ ...options, agents: named.length > 0 ? named : defaultAgents.audit });
    if (report.scorecards.length > 0) present(report, options);
    requireAudited(report);
  },
});
