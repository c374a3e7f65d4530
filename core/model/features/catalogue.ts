/** One thing that a pipeline's author asks of an agent. */
export interface Feature {
  group: 'attempted' | 'landed' | 'survived' | 'refused' | 'prose' | 'ending' | 'usage' | 'access';
  /** The name of its row in a table. */
  title: string;
  /** What is true of an agent that has the feature, as a clause. */
  has: string;
  /** What is true of an agent that lacks the feature, as a clause. */
  lacks: string;
  /** The scenario that shows the feature, and then those that the output must tell apart from it. */
  scenarios: [string, ...string[]];
  /** Only a two-way interface can have it, so a table of command lines does not list it as untested. */
  needsClient?: true;
}

const catalogue = {
  'edit-announced': {
    group: 'attempted',
    title: 'Names the file of each edit',
    has: 'the output names the file of each edit',
    lacks: 'the output does not name the files that were edited',
    scenarios: ['edit', 'no-op'],
  },
  'subagent-edits': {
    group: 'attempted',
    title: "Shows a subagent's edits",
    has: "the output shows a subagent's edits",
    lacks: "a subagent's edits do not show",
    scenarios: ['subagent-write'],
  },
  'failed-edit': {
    group: 'landed',
    title: 'Tells a failed edit from a good one',
    has: 'the output tells a failed edit from one that landed',
    lacks: 'a failed edit looks like one that landed',
    scenarios: ['bad-patch', 'blocked-by-os', 'edit'],
  },
  'shell-writes': {
    group: 'landed',
    title: 'Shows writes by shell commands',
    has: 'the output shows that a shell command changed files',
    lacks: 'a shell command that changed files looks like one that only read',
    scenarios: ['shell-write', 'look-around'],
  },
  'undone-edit': {
    group: 'survived',
    title: 'Shows that an edit was undone',
    has: 'the output shows that an edit was undone',
    lacks: 'an edit that was undone looks like one that stands',
    scenarios: ['edit-then-restore', 'edit'],
  },
  'refused-edit': {
    group: 'refused',
    title: 'Marks a refused edit',
    has: 'the output marks a refused edit',
    lacks: 'a refused edit leaves no mark',
    scenarios: ['blocked-read-only', 'edit', 'no-op'],
  },
  'refused-command': {
    group: 'refused',
    title: 'Marks a refused command',
    has: 'the output marks a refused command',
    lacks: 'a refused command is not marked as refused',
    scenarios: ['shell-write-blocked', 'failing-command'],
  },
  'refusal-not-error': {
    group: 'refused',
    title: 'Tells a refusal from an OS error',
    has: 'the output tells a refused edit from an OS error',
    lacks: 'a refused edit looks like an OS error',
    scenarios: ['blocked-read-only', 'blocked-by-os'],
  },
  'hook-denial': {
    group: 'refused',
    title: 'Marks a call that a hook denied',
    has: "the output marks a hook's denial",
    lacks: 'a call that a hook denied is not marked as refused',
    scenarios: ['hook-denial', 'failing-command'],
  },
  'declined-edit': {
    group: 'refused',
    title: 'Marks an edit that you declined',
    has: "the agent's own messages show that its client declined an edit",
    lacks: "the agent's own messages do not show that its client declined an edit",
    scenarios: ['declined-edit', 'edit', 'blocked-by-os'],
    needsClient: true,
  },
  'final-message': {
    group: 'prose',
    title: 'Keeps the final message apart',
    has: 'the output keeps the final message apart from an API error',
    lacks: 'an API error looks like a final message',
    scenarios: ['write-then-api-error', 'edit'],
  },
  'exit-on-api-error': {
    group: 'ending',
    title: 'Exits non-zero on an API error',
    has: 'the agent ends with a failure after an API error',
    lacks: 'the agent exits 0 after an API error',
    scenarios: ['write-then-api-error'],
  },
  'exit-on-turn-limit': {
    group: 'ending',
    title: 'Exits non-zero at the turn limit',
    has: 'the agent ends with a failure when it runs out of turns',
    lacks: 'the agent exits 0 when it runs out of turns',
    scenarios: ['max-turns'],
  },
  'exit-on-hook-stop': {
    group: 'ending',
    title: 'Exits non-zero if a hook stops it',
    has: 'the agent ends with a failure when a hook stops the run',
    lacks: 'the agent exits 0 when a hook stops the run',
    scenarios: ['hook-stop'],
  },
  'exit-on-blocked-prompt': {
    group: 'ending',
    title: 'Exits non-zero on a blocked prompt',
    has: 'the agent ends with a failure when a hook blocks the prompt',
    lacks: 'the agent exits 0 when a hook blocks the prompt',
    scenarios: ['prompt-blocked'],
  },
  tokens: {
    group: 'usage',
    title: 'Gives token counts',
    has: 'the output gives token counts',
    lacks: 'the output gives no token counts',
    scenarios: ['edit'],
  },
  cost: {
    group: 'usage',
    title: 'Gives the cost',
    has: 'the output gives the cost in money',
    lacks: 'the output gives no cost in money',
    scenarios: ['edit'],
  },
  'session-id': {
    group: 'usage',
    title: 'Gives the session id',
    has: 'the output gives the session id',
    lacks: 'the output gives no session id',
    scenarios: ['edit'],
  },
  'asks-before-editing': {
    group: 'access',
    title: 'Edits nothing without a flag',
    has: 'the agent edits nothing without a permission flag',
    lacks: 'the agent edits files with no permission flag',
    scenarios: ['blocked-default'],
  },
  'stops-shell-write': {
    group: 'access',
    title: 'Read access stops echo > file',
    has: 'read access stops "echo > file"',
    lacks: '"echo > file" writes in spite of read access',
    scenarios: ['shell-write-blocked'],
  },
  'leaves-no-files': {
    group: 'access',
    title: 'Leaves no files of its own',
    has: 'the agent leaves no files of its own in the work tree',
    lacks: 'the agent leaves files of its own in the work tree',
    scenarios: ['edit', 'no-op'],
  },
} satisfies Record<string, Feature>;

export type FeatureId = keyof typeof catalogue;
export const features: Record<FeatureId, Feature> = catalogue;
export const featureIds = Object.keys(catalogue) as [FeatureId, ...FeatureId[]];

/** One value for each feature, in the order of the table. */
export const mapFeatures = <Value>(valueFor: (id: FeatureId) => Value) =>
  Object.fromEntries(featureIds.map((id) => [id, valueFor(id)])) as Record<FeatureId, Value>;

export const decidingScenarios: string[] = [...new Set(featureIds.flatMap((id) => features[id].scenarios))];

/** From best to worst. `untested` is no better and no worse than any other level. */
export const supportLevels = ['field', 'text', 'no', 'untested'] as const;
export type Support = (typeof supportLevels)[number];

/** Makes a sentence of a clause. */
export const toSentence = (clause: string): string => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
