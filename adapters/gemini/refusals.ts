import { type FindRefusal, findRefuser, type Wording } from '../../core/model/output/refusals.ts';
import { canWrite } from '../../core/model/output/tools.ts';
import { tools } from './tools.ts';

const wording: Wording = {
  user: /^(?:\[Operation Cancelled\] )?(?:Reason: )?User (?:did not allow|denied)|^Tool \S+ was canceled by the user/,
  hook: /^(?:Tool|Agent) execution blocked/,
  rule: /^Tool execution (?:for .* )?denied by policy|^File path .* is ignored by .*ignore pattern/,
  approval: /^(?:Path not in workspace|Tool execution (?:for .* requires|denied)|Access denied(?!: plan))/,
  mode: /^Access denied: plan/,
};

/** A policy may also show as a tool that is missing. */
export const findRefusal: FindRefusal = (reason) => {
  const by = canWrite(tools, /^Tool "(\w+)" not found/.exec(reason)?.[1]) ? 'mode' : findRefuser(wording, reason);
  return by && { by, reason };
};
