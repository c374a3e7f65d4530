const pathLike = /[\p{L}\p{N}_.@+~/-]+/gu;

const endingsOf = (path: string) => path.split('/').map((_, index, names) => names.slice(index).join('/'));

/**
 * Makes a test of whether some text names a path: in full, or by its last parts, as `utils.js` names `src/utils.js`.
 * A mention of `lib/utils.js` does not.
 */
export function findMentions(texts: readonly string[], isName = (_word: string) => true): (path: string) => boolean {
  // A long log has many commands, so their words are not gathered until a path is asked about.
  let text: string | undefined;
  let words: Set<string> | undefined;
  return (path) =>
    endingsOf(path).some((name) => {
      if (!isName(name)) return false;
      text ??= texts.join('\n');
      words ??= pathsIn(text);
      return name.match(pathLike)?.[0] === name ? words.has(name) : text.includes(name);
    });
}

function pathsIn(text: string) {
  return new Set(
    (text.replace(/\$\w+(?=\/)/g, '').match(pathLike) ?? []).flatMap((match) => {
      const word = match
        .replace(/^(?:\.\.?\/)+/, '')
        .slice(0, 1000)
        .replace(/[./]+$/, '');
      return word.startsWith('/') ? endingsOf(word) : word;
    }),
  );
}
