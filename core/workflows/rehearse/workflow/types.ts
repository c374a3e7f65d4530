import type { Adapter } from '../../../agent/types.ts';
import type { ActionStart, VendorAction } from '../../../agent/vendor-action.ts';
import type { parseShell } from '../../../base/shell.ts';
import type { Unknowns } from './expressions.ts';
import type { Job, Workflow, WorkflowStep } from './file.ts';

/** One start of an agent in a workflow, as a runner would make it. */
export interface PlannedStart extends Required<Pick<ActionStart, 'args' | 'env' | 'files' | 'notes'>> {
  adapter: Adapter;
  cwd: string;
  version: string | undefined;
  action: VendorAction | undefined;
}

export interface PlannedStep {
  job: string;
  name: string;
  line: number;
  /** The values of the matrix, where they make a difference. */
  matrix: Record<string, unknown>;
  /** What affects access, and cannot be worked out. */
  unknown: string[];
  /** Why else the step cannot be rehearsed. */
  problem?: string;
  start?: PlannedStart;
}

/** The folders of the runner, and what the user told us of its contexts. */
export interface Runner {
  workspace: string;
  home: string;
  temp: string;
  values: Record<string, string>;
  adapters: readonly Adapter[];
}

/** A step, with all around it that decides how it runs. */
export interface StepInJob {
  workflow: Workflow;
  job: Job;
  step: WorkflowStep;
  earlier: WorkflowStep[];
  matrix: Record<string, unknown> | undefined;
}

export type Planned = Pick<PlannedStep, 'unknown' | 'problem' | 'start'>;

/** What is known while one step is read. */
export interface StepReading {
  env: Record<string, string>;
  /** Works out the expressions in a text. */
  text(value: string | undefined): string;
  unknowns: Unknowns;
  /** Gathers what affects access, and cannot be worked out. */
  needed: string[];
}

/** A start of an agent whose words and folders may still hold expressions that we cannot work out. */
export type FoundStart = Omit<PlannedStart, 'cwd'> & {
  folders: string[];
  earlier: ReturnType<typeof parseShell>['commands'];
};
