import type { Adapter } from '../../core/agent/types.ts';
import { jqLine } from '../../core/model/grading/fields.ts';
import { fields } from './fields.ts';
import { launching } from './launch.ts';
import { reading } from './read.ts';
import { rehearsal } from './rehearsal.ts';
import { script } from './script.ts';
import { session } from './session/read.ts';

export const codex: Adapter = {
  name: 'codex',
  title: 'Codex',
  bin: 'codex',
  formats: {
    jsonl: {
      signals: {
        attempted: 'file_change, stderr',
        landed: 'file_change status',
        survived: 'file_change kind',
        refused: 'stderr',
        prose: 'agent_message',
      },
      fields,
      messageLine: jqLine('[.[] | select(.item.type == "agent_message") | .item.text] | last | strings', '-rs'),
    },
    session,
  },
  // Its Linux sandbox mounts over these, and may leave an empty file where there was none.
  housekeeping: ['.codex', '.codex/**', '.agents', '.aws'],
  ...launching,
  rehearsal,
  script,
  reading,
};
