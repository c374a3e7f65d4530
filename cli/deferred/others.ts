// These are loaded only when a command needs one, so that `inspect` and `gate` start sooner.
export { requireAudited } from '../../core/analysis/audit/scorecard.ts';
export { loadAdapter, withPlugIns } from '../../core/store/plug-ins.ts';
export { clearStored, listStored } from '../../core/store/stored.ts';
export { audit } from '../../core/workflows/audit.ts';
export { compare } from '../../core/workflows/compare/compare.ts';
export { readTasks, withRules } from '../../core/workflows/compare/tasks.ts';
export { diff } from '../../core/workflows/diff.ts';
export { discover } from '../../core/workflows/discover.ts';
export { grade } from '../../core/workflows/grade/grade.ts';
export { history, requireCompared } from '../../core/workflows/history/history.ts';
export { readPolicy } from '../../core/workflows/rehearse/policy.ts';
export { rehearse } from '../../core/workflows/rehearse/rehearse.ts';
export { rehearseWorkflow } from '../../core/workflows/rehearse/workflow/rehearse-workflow.ts';
