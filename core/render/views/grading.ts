import { groupsOf } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import { clip, plural } from '../../base/text.ts';
import type { GradedScenario, Grading, Printed } from '../../model/schemas/grading.ts';
import { anchor, type Block, type Content, type Medium, type Presentation, type Tone } from '../formats/document.ts';
import { code, dim, facts, list, section, table } from './pieces.ts';

type Grade = GradedScenario['grade'];

const tones: Record<Grade, Tone> = { right: 'good', 'false-green': 'bad', 'false-red': 'warn', 'not-played': 'dim' };

const METHOD =
  "Your program ran the real agent against a scripted model. The truth comes from the disk and from what the model sent, and not from the agent's output.";

export const presentGrading = (grading: Grading): Presentation => ({
  title: titleOf(grading),
  data: grading,
  date: grading.startedAt,
  blocks: (medium) => [
    conclude(grading),
    warn(grading).map((text): Block => ({ text, tone: 'warn' })),
    viewWrong(having('false-green', grading), 'Passed, and should have failed', medium),
    viewWrong(having('false-red', grading), 'Failed, and should have passed', medium),
    viewNotPlayed(having('not-played', grading)),
    medium === 'brief' ? dim("Every scenario, with your program's output: --verbose") : viewAll(grading),
  ],
  cases: () =>
    grading.scenarios.map((one) => ({
      suite: titleOf(grading),
      name: one.name,
      failure: isWrong(one) ? one.sentence : undefined,
      error: one.timedOut ? one.sentence : undefined,
      skipped: one.grade === 'not-played' && !one.timedOut,
      details: [one.sentence, one.check?.text, one.check?.shell, one.replay].filter(Boolean).join('\n'),
    })),
});

const labelOf = (name: string, version: string | null) => (version ? `${name}@${version}` : name);
const titleOf = ({ command, agent }: Grading) =>
  `${clip(shellLine(command), 60)} on ${labelOf(agent.name, agent.version)}`;
const having = (wanted: Grade, { scenarios }: Grading) => scenarios.filter(({ grade }) => grade === wanted);
const isWrong = ({ grade }: GradedScenario) => grade === 'false-green' || grade === 'false-red';

function conclude(grading: Grading): Block {
  const [green, red, right] = [having('false-green', grading), having('false-red', grading), having('right', grading)];
  const wantsWork = grading.accept.join() === 'changed';
  const noWork = `did no work${green.some(({ survived }) => survived) ? ', or did not finish it' : ''}`;
  const sentences = [
    green.length > 0 &&
      `Your script passes ${plural(green.length, 'run')} that ${wantsWork ? noWork : 'it should fail'}.`,
    red.length > 0 &&
      `${green.length > 0 ? 'It' : 'Your script'} fails ${plural(red.length, 'run')} that ${wantsWork ? 'did the work' : 'it should pass'}.`,
  ].filter(Boolean);
  const played = green.length + red.length + right.length;
  const note = `Right in ${right.length} of ${plural(played, 'run')} on ${labelOf(grading.agent.name, grading.agent.version)}.`;
  if (sentences.length > 0) return { answer: sentences.join(' '), tone: 'bad', note };
  if (grading.exitCode === 2) return { answer: 'Your script could not be graded.', tone: 'warn', note };
  return {
    answer: 'Your script passes no run that it should fail, and fails none that it should pass.',
    tone: 'good',
    note,
  };
}

function warn({ agent, accept, scenarios }: Grading) {
  const played = scenarios.flatMap(({ verdict }) => verdict ?? []);
  const warnings = [
    agent.isProgramsOwn &&
      `Your program ran a ${labelOf(agent.name, agent.version)} of its own, and not the one on PATH${agent.onPath && agent.onPath !== agent.version ? `, which is ${agent.onPath}` : ''}.`,
    played.length > 1 &&
      !played.some((verdict) => accept.includes(verdict)) &&
      `Under your program's flags no run came to ${accept.join(' or ')}, so a script that always fails would be right too.`,
  ];
  return warnings.flatMap((text) => text || []);
}

/** The runs that one check would catch stand together, below that check. */
function viewWrong(wrong: GradedScenario[], heading: string, medium: Medium): Content {
  const groups = groupsOf(wrong, ({ check }) => check?.text ?? '');
  return section(
    { heading },
    groups.map((group): Content => {
      const [{ check }] = group;
      const lead = group.length > 1 ? `To catch these ${group.length}` : 'To catch this one';
      return [
        check && [{ text: `${lead}: ${check.text}`, tone: 'warn' }, code(check.shell)],
        list(
          group.map((one) => ({
            text: `${one.name}: ${one.description} ${one.sentence}`,
            note: quote(one, medium),
            command: one.replay,
          })),
        ),
      ];
    }),
  );
}

const lastLine = (text: string) => text.trim().split('\n').at(-1) ?? '';

/** The end of what the agent printed. A terminal gets the message alone, since the event around it is long. */
function quote({ agent, program, finalMessage, grade }: GradedScenario, medium: Medium) {
  const length = medium === 'brief' ? 120 : 200;
  const line = agent && (lastLine(agent.stdout) || lastLine(agent.stderr));
  const complaint = grade === 'false-red' && program && (lastLine(program.stderr) || lastLine(program.stdout));
  const ending = [agent && describeEnd(agent), finalMessage && `said: ${finalMessage}`].filter(Boolean).join(' and ');
  const showsLine = line && line !== finalMessage && (medium !== 'brief' || !finalMessage);
  return [
    ending && `The agent ${ending}${finalMessage ? '' : '.'}`,
    showsLine && `Its last line: ${clip(line, length)}`,
    complaint && `Your script printed: ${clip(complaint, length)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

const describeEnd = ({ exitCode }: Printed) => (exitCode === null ? 'was killed' : `exited ${exitCode}`);

const viewNotPlayed = (scenarios: GradedScenario[]) =>
  section(
    { heading: 'Not played' },
    list(
      groupsOf(scenarios, ({ sentence }) => sentence).map(
        (group) => `${group.map(({ name }) => name).join(', ')}: ${group[0].sentence}`,
      ),
    ),
  );

function viewAll({ scenarios, command, accept }: Grading): Content {
  const ran = scenarios.filter(({ program }) => program);
  const rows = ran.map(({ name, grade, verdict, program }) => [
    { text: name, link: `#${anchor('scenario', name)}` },
    verdict ?? '',
    String(program?.exitCode ?? 'none'),
    { text: grade, tone: tones[grade] },
  ]);
  const viewOutput = (who: string, printed: Printed | null): Content =>
    printed &&
    (['stdout', 'stderr'] as const).map(
      (name) => printed[name].trim() && [`${who} ${name}:`, code(printed[name].trimEnd())],
    );
  return [
    { heading: 'Every run' },
    table(['Scenario', 'Truth', 'Your exit code', 'Grade'], rows),
    ran.map(
      (one): Content => ({
        part: { text: `${one.name}: ${one.grade}`, tone: tones[one.grade] },
        id: anchor('scenario', one.name),
        blocks: [one.sentence, viewOutput("Your program's", one.program), viewOutput("The agent's", one.agent)],
      }),
    ),
    { heading: 'What was run' },
    code(shellLine(command)),
    facts({ 'It should exit 0 for': accept.join(', ') }),
    dim(METHOD),
  ];
}
