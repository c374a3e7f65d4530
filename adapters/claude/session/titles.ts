import type * as wire from './wire.ts';

type Title = Extract<wire.Note, { type: 'custom-title' | 'ai-title' | 'summary' }>;

/** Chooses a session's title: the user's own, or else the model's, or else the summary of one of its rows. */
export class Titles {
  #custom: string | undefined;
  #generated: string | undefined;
  /** A file may also hold the summaries of other sessions. */
  readonly #summaries = new Map<unknown, string>();
  readonly #rows: unknown[] = [];

  add(note: Title): void {
    if (note.type === 'custom-title') this.#custom = note.customTitle;
    else if (note.type === 'ai-title') this.#generated = note.aiTitle;
    else this.#summaries.set(note.leafUuid, note.summary);
  }

  noteRow(uuid: string | null | undefined): void {
    this.#rows.push(uuid);
  }

  get best(): string | undefined {
    return (
      this.#custom ?? this.#generated ?? this.#summaries.get(this.#rows.findLast((uuid) => this.#summaries.has(uuid)))
    );
  }
}
