import { createLogUpdate } from 'log-update';
import { clip } from '../core/base/text.ts';
import { oneLine } from '../core/render/formats/plain.ts';
import { formatTime } from '../core/render/views/words.ts';
import type { Progress } from '../core/system/progress.ts';
import { screenOf } from './streams.ts';

/** Live lines in a terminal, and plain ones elsewhere. */
export function createProgress(stream = process.stderr): Progress {
  return stream.isTTY && process.env.TERM !== 'dumb' ? liveProgress(stream) : plainProgress(stream);
}

function plainProgress(stream: NodeJS.WriteStream): Progress {
  const note = (text: string) => void stream.write(`${oneLine(text)}\n`);
  return {
    note,
    count(done, total) {
      if (done > 0 && done < total && done % 25 === 0) note(`${done} of ${total}`);
    },
    async track(label, work, outcome) {
      note(`${label} ...`);
      const result = await work();
      if (outcome) note(`${label}: ${outcome(result)}`);
      return result;
    },
  };
}

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

function liveProgress(stream: NodeJS.WriteStream): Progress {
  const update = createLogUpdate(stream, { showCursor: true });
  const running = new Map<object, { label: string; since: number }>();
  let timer: NodeJS.Timeout | undefined;

  const draw = () => {
    const frame = FRAMES[Math.floor(Date.now() / 100) % FRAMES.length];
    const lines = [...running.values()].map(({ label, since }) => {
      return `${frame} ${clip(oneLine(label), screenOf(stream).width - 12)} ${formatTime(Math.floor((Date.now() - since) / 1000) * 1000)}`;
    });
    clearTimeout(timer);
    if (lines.length === 0) return update.clear();
    update(lines.join('\n'));
    timer = setTimeout(draw, 100).unref();
  };
  const note = (text: string) => {
    update.clear();
    stream.write(`${oneLine(text)}\n`);
    draw();
  };
  return {
    note,
    count(done, total) {
      if (done === total) running.delete(running);
      else running.set(running, { label: `${done} of ${total}`, since: running.get(running)?.since ?? Date.now() });
      draw();
    },
    async track(label, work, outcome) {
      running.set(work, { label, since: Date.now() });
      draw();
      const result = await work().finally(() => {
        running.delete(work);
        draw();
      });
      note(`${label}: ${outcome?.(result) ?? 'done'}`);
      return result;
    },
  };
}
