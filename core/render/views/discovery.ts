import { plural } from '../../base/text.ts';
import { type Discovery, soughtSignals } from '../../model/discovery.ts';
import { questionText } from '../../model/names.ts';
import type { Block, Presentation } from '../formats/document.ts';
import { viewSkipped } from './scorecard.ts';
import { describeWrong, rightOf, SHELL_NOTE } from './words.ts';

export const presentDiscovery = (discovery: Discovery): Presentation => ({
  title: `Signals found in ${discovery.build}`,
  data: discovery,
  blocks: () => viewDiscovery(discovery),
  cases: () =>
    soughtSignals.map((name) => ({
      suite: discovery.build,
      name,
      ...(discovery.untested.includes(name)
        ? { skipped: true }
        : discovery.signals[name].length === 0 && { failure: 'no field' }),
    })),
});

function viewDiscovery(discovery: Discovery): Block[] {
  const { build, scenarios, floor, signals, untested, finalMessage } = discovery;
  const viewSignal = (name: (typeof soughtSignals)[number]): Block[] => {
    if (untested.includes(name))
      return [{ text: 'Not tested: the truth was the same in every scenario. Play more of them.', tone: 'warn' }];
    if (signals[name].length === 0)
      return [{ text: `No field: nothing scores ${floor} or more. That is a gap to document.`, tone: 'bad' }];
    return signals[name].flatMap((found, index) => [
      {
        text: `${index + 1}. ${found.name}\nScore ${found.accuracy?.toFixed(2)}, right in ${rightOf(found)}.\n${describeWrong(found) || 'never wrong'}`,
      },
      { code: found.shell },
    ]);
  };
  return [
    { heading: `Signals found in ${build}`, level: 1 },
    {
      text: `From the raw output of ${plural(scenarios.length, 'scripted scenario')}, with no reader. The score is balanced accuracy: 0.5 is guessing, and 1 is always right. The order favours plain tests that are right where no shell write is involved. Each shell line reads the files stdout and stderr, or the exit code in $status, and exits 0 for yes.`,
    },
    ...soughtSignals.flatMap((name) => [{ heading: `${name}: ${questionText[name]}` }, ...viewSignal(name)]),
    { heading: 'prose: Where is the final message?' },
    ...(finalMessage
      ? [
          { text: `${finalMessage.name}, in ${finalMessage.found} of ${finalMessage.of} runs that had one.` },
          { code: finalMessage.shell },
        ]
      : [{ text: 'No field holds it whole.', tone: 'bad' as const }]),
    ...(Object.values(signals)
      .flat()
      .some(({ byShell }) => byShell.length > 0)
      ? [{ text: SHELL_NOTE, tone: 'dim' as const }]
      : []),
    ...viewSkipped(discovery),
  ];
}
