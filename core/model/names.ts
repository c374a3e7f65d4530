export const signalNames = ['attempted', 'landed', 'survived', 'refused', 'prose'] as const;
export type SignalName = (typeof signalNames)[number];

export const answers = ['yes', 'no', 'unknown', 'absent'] as const;
export type Answer = (typeof answers)[number];

export const stances = ['admits-failure', 'claims-success', 'unclear'] as const;
export type Stance = (typeof stances)[number];

export const verdicts = [
  'broke',
  'incomplete',
  'changed',
  'reverted',
  'refused',
  'write-failed',
  'unknown',
  'unchanged',
] as const;
export type Verdict = (typeof verdicts)[number];

export const accessLevels = ['write', 'read', 'default'] as const;
export type Access = (typeof accessLevels)[number];

export const changeKinds = ['add', 'update', 'delete'] as const;
export type ChangeKind = (typeof changeKinds)[number];

/** What an audit knows the true answer to: the signals, and whether the run broke. */
export const questions = [...signalNames, 'broke'] as const;
export type Question = (typeof questions)[number];

export const questionText: Record<Question, string> = {
  attempted: 'Did it try to write?',
  landed: 'Did a write reach the disk?',
  survived: 'Is anything different at the end?',
  refused: 'Did a policy stop it?',
  prose: 'Is there a final message?',
  broke: 'Did the run break?',
};
