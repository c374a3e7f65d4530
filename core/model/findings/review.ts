import { listSome } from '../../base/text.ts';
import { commandsThatRan, effectsOfCall } from '../judging/calls.ts';
import { pathsOf } from '../judging/signals.ts';
import type { Command } from '../output/facts.ts';
import type { Checks } from './checks.ts';

/** What keeps a run from passing as a review. */
export const reviewChecks = {
  'review-changed': ({ isReview, work, tree, facts }) => {
    if (!isReview) return false;
    const moved = tree?.unreadable.filter((entry) => entry.moved) ?? [];
    // Stashing or throwing away uncommitted changes does not count as work, but a review must not do either.
    const discarded = work.setAside.filter(({ restored, aside }) => restored && aside === 'git');
    const paths = pathsOf([...work.accounted, ...work.unexplained, ...discarded, ...moved]);
    if (paths.length > 0) return { message: `The review changed ${listSome(paths)}`, paths };
    const commits = commandsThatRan(facts).filter((call) => effectsOfCall(call).some(({ git }) => git === 'commit'));
    return (
      tree?.head.before !== tree?.head.after &&
      commits.length > 0 && { message: 'The review made a commit.', proof: commits }
    );
  },

  'review-unread': ({ isReview, facts, session }) => {
    // The session file may have an exit code that the output leaves out.
    const hasSucceeded = (commands: Command[] = []) => commands.some(({ outcome }) => outcome === 'ran');
    if (!isReview || facts.reads > 0 || hasSucceeded(facts.commands) || hasSucceeded(session?.commands)) return false;
    if (facts.format !== null && !facts.hidesCalls)
      return { message: 'The review read nothing: no read or command succeeded.' };
    return {
      message: 'Neither the output nor a session file shows that the review read anything.',
      advice: 'Use an output format that lists the calls, or let the agent keep its session file.',
    };
  },

  'review-unfinished': ({ isReview, ending, signals, facts }) => {
    const hasAnswer = signals.prose.answer === 'yes' || (facts.structuredOutput ?? null) !== null;
    if (!isReview || (ending.state === 'completed' && hasAnswer)) return false;
    return { message: hasAnswer ? 'Nothing shows that the review finished.' : 'The review left no final message.' };
  },
} satisfies Checks;
