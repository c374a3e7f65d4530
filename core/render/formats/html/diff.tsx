import { type FileDiff, filesIn } from '../patch.ts';
import { plain, verbatim } from '../plain.ts';

const MOST_OPEN_LINES = 120;

/** A patch, a file at a time. Files start open until the reader has a few screens of lines, and the others are one click away. */
export function Diff({ patch }: { patch: string }) {
  let room = MOST_OPEN_LINES;
  return (
    <>
      {filesIn(patch).map((file) => {
        const isOpen = file.lines.length <= room;
        if (isOpen) room -= file.lines.length;
        return drawFile(file, isOpen);
      })}
    </>
  );
}

function drawFile({ title, lines, added, removed }: FileDiff, isOpen: boolean) {
  const body = <pre>{lines.map(drawLine)}</pre>;
  if (!title) return <div class="diff">{body}</div>;
  if (lines.length === 0)
    return (
      <div class="diff">
        <p>{plain(title)}</p>
      </div>
    );
  return (
    <details class="diff" open={isOpen}>
      <summary>
        {plain(title)} <ins>+{added}</ins> <del>−{removed}</del>
      </summary>
      {body}
    </details>
  );
}

function drawLine(line: string) {
  const Line = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'span';
  return <Line class={line.startsWith('@@') ? 'hunk' : undefined}>{`${verbatim(line)}\n`}</Line>;
}
