/** A patch from git, a file at a time. Text without git's headers is drawn as one piece. */
export const Diff = ({ patch }: { patch: string }) => (
  <>{patch.split(/^(?=diff --git |# This change)/m).map(drawFile)}</>
);

function drawFile(text: string) {
  const lines = text.replace(/\n$/, '').split('\n');
  const name = /^diff --git .* "?b\/(.*?)"?$/.exec(lines[0] ?? '')?.[1];
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const body = name ? lines.slice(firstHunk === -1 ? 1 : firstHunk) : lines;
  const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length;
  return (
    <figure class="diff">
      {name && (
        <figcaption>
          {name} <ins>+{count('+')}</ins> <del>−{count('-')}</del>
        </figcaption>
      )}
      <pre>
        {body.map((line) => {
          const Line = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'span';
          return <Line class={line.startsWith('@@') ? 'hunk' : undefined}>{`${line}\n`}</Line>;
        })}
      </pre>
    </figure>
  );
}
