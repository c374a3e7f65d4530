/** How a long command reports its progress. */
export interface Progress {
  note(text: string): void;
  /** Shows a piece of work while it runs, and then how it went. */
  track<T>(label: string, work: () => Promise<T>, outcome?: (result: T) => string): Promise<T>;
  /** Counts off many small pieces of work. */
  count(done: number, total: number): void;
}

export const silent: Progress = { note() {}, count() {}, track: (_label, work) => work() };

/** Gives each note once. */
export function withoutRepeats(progress: Progress): Progress {
  const noted = new Set<string>();
  return {
    count: progress.count.bind(progress),
    track: progress.track.bind(progress),
    note(text) {
      if (!noted.has(text)) progress.note(text);
      noted.add(text);
    },
  };
}
