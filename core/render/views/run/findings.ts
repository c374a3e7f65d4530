import type { Finding } from '../../../model/findings/index.ts';
import type { Run } from '../../../model/schemas/report.ts';
import type { Content, Medium } from '../../formats/document.ts';
import { list, section } from '../pieces.ts';
import { describeFinding, where } from '../words.ts';

// These findings keep their advice when they are merged into their cause. For other findings, the cause's advice is
// enough.
const stillAdvised = ['ambiguous-refusal', 'blocked-path', 'side-effect'];

/** One finding for each cause. The words and the evidence of the cause's effects are merged into that finding. */
export const mergeByCause = (findings: Finding[]): Finding[] =>
  findings
    .filter(({ followsFrom }) => !followsFrom)
    .map((cause) => {
      const all = [cause, ...findings.filter(({ followsFrom }) => followsFrom === cause.id)];
      const effects = all.slice(1).map(({ message }) => withStop(message.replace(', and nothing survived', '')));
      return {
        ...cause,
        message: effects.length > 0 ? [withStop(cause.message), ...effects].join(' ') : cause.message,
        advice: all.flatMap(({ id, advice }) => (id === cause.id || stillAdvised.includes(id) ? advice : [])).join(' '),
        evidence: all.flatMap(({ evidence }) => evidence),
      };
    });

const withStop = (text: string) => (/[.!?\u2026]$/.test(text) ? text : `${text}.`);

export function viewFindings({ findings, cited = [] }: Run, medium: Medium): Content {
  const items = mergeByCause(findings).map((finding) => ({
    text: describeFinding(finding),
    note: `Next: ${finding.advice}`,
  }));
  const log = cited.map((place) => ({ label: where(place), text: place.text }));
  return [
    section('Findings', list(items)),
    medium !== 'brief' && section('The lines that they cite', log[0] && { log }),
  ];
}
