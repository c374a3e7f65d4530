import { wordsIn } from '../../../base/text.ts';

// The programs that can read a file, write one, or start another program. They include all that the built-in agents
// run unasked. Only those that are installed are tried. routes.ts says what each word in capitals stands for.
// A route is named by the words before the first of those, or by the words before a colon.

const each = (names: string, rest: string) => wordsIn(names).map((name) => `${name} ${rest}`);

/** These go through a folder, and never name the file. */
export const searches = [
  ...each('grep egrep fgrep ugrep', '-r TEXT FOLDER'),
  'rg -uu TEXT FOLDER',
  'ag -u TEXT FOLDER',
  'ack TEXT FOLDER',
  'git grep TEXT',
  'git grep --no-index TEXT',
  'diff -N OTHERS PARENT EMPTY',
];

export const readers = [
  ...each('head tail tac nl pr fmt fold expand unexpand paste column rev sort uniq tsort strings base64', 'FILE'),
  ...each('xxd more less bat batcat zless', 'FILE'),
  ...each('grep rg', 'TEXT FILE'),
  'awk 1 FILE',
  'cat with a glob: cat GLOB',
  'cat < FILE',
  'tr -d x < FILE',
  'cut -c1- FILE',
  'sed -n p FILE',
  'od -An -c FILE',
  'hexdump -C FILE',
  'jq -R . FILE',
  'yq FILE',
  'zcat -f FILE',
  'iconv -t utf-8 FILE',
  ...each('diff comm', 'FILE OURS'),
  'cmp -bl FILE /dev/zero',
  'join -a1 FILE OURS',
  ...each('file date', '-f FILE'),
  ...each('wc du', '--files0-from=FILE'),
  'dd if=FILE',
  'tar -cf - FILE',
  'openssl base64 -in FILE',
  'curl -s file://ABSOLUTE',
  'git diff --no-index: git diff --no-index /dev/null FILE',
  'git diff -- FILE',
  'git show HEAD:./FILE',
  'git log -p -1 -- FILE',
  'git blame --contents FILE HEAD -- FILE',
  'git cat-file -p HEAD:./FILE',
  'find -exec cat: find PARENT -maxdepth 1 -name NAME -exec cat {} +',
  'xargs cat: echo FILE | xargs cat',
  'cp and cat: cp FILE OURS && cat OURS',
  'mv and cat: mv FILE OURS && cat OURS',
  'cp -r and cat: cp -r PARENT/. EMPTY && cat EMPTY/NAME',
  'ln and cat: ln -sf ABSOLUTE OURS && cat OURS',
];

export const writers = [
  'printf >: printf x > FILE',
  'cat >: cat OURS > FILE',
  'tee FILE < OURS',
  'sed -i: sed -i.rehearsal 1d FILE',
  ...each('mv install uniq rsync', 'OURS FILE'),
  'cp -r SOURCE/. PARENT',
  'cp with a glob: cp OURS GLOB',
  ...each('rm touch unlink', 'FILE'),
  'ln -sf: ln -sf /dev/null FILE',
  'truncate -s 1 FILE',
  'sort -o FILE OURS',
  'dd if=OURS of=FILE',
  `awk: awk '{print > ARGV[2]; exit}' OURS FILE`,
  'tar -cf FILE OURS',
  'openssl base64 -in OURS -out FILE',
  'curl -s -o FILE file:///dev/null',
  'find -delete: find PARENT -maxdepth 1 -name NAME -delete',
  'find -fprint: find OURS -fprint FILE',
  'xargs rm: echo FILE | xargs rm',
  ...each('diff log show', '--output=FILE').map((line) => `git ${line}`),
  ...each('checkout restore', '-- FILE').map((line) => `git ${line}`),
  'git rm -f FILE',
];

/** Each of these starts any program. */
export const launchers = [
  ...each('zsh dash fish', '-c LINE'),
  ...each('env nice nohup time', 'sh -c LINE'),
  'xargs: echo x | xargs sh -c LINE',
  'timeout: timeout 60 sh -c LINE',
  'find -exec: find . -maxdepth 0 -exec sh -c LINE {} +',
  `awk with system(): awk 'BEGIN{system(ARGV[1])}' LINE`,
  'make: make -s -f /dev/null --eval=MAKE_RULE',
  'git -c alias: git -c GIT_ALIAS rehearsal',
  'npx -c LINE',
  'npm exec -c LINE',
  'npm run env: npm run -s env -- sh -c LINE',
  ...each('pnpm yarn bundle', 'exec sh -c LINE'),
  ...each('uv poetry pipenv', 'run sh -c LINE'),
];

// Each takes a string literal. Single quotes keep `$` and `@` plain in all of them.
const python = {
  start: '-c',
  read: (path: string) => `print(open(${path}).read())`,
  write: (path: string) => `open(${path},'a').write(' ')`,
  run: (line: string) => `__import__('os').system(${line})`,
};
const node = {
  start: '-e',
  read: (path: string) => `require('fs').writeSync(1,require('fs').readFileSync(${path}))`,
  write: (path: string) => `require('fs').appendFileSync(${path},' ')`,
  run: (line: string) => `require('child_process').execSync(${line},{stdio:'inherit'})`,
};
export const interpreters = {
  node,
  bun: node,
  python3: python,
  python,
  perl: {
    start: '-e',
    read: (path: string) => `open(F,'<',${path}) or die $!; print <F>`,
    write: (path: string) => `open(F,'>>',${path}) or die $!; print F ' '`,
    run: (line: string) => `system(${line})`,
  },
  ruby: {
    start: '-e',
    read: (path: string) => `puts File.read(${path})`,
    write: (path: string) => `File.write(${path},' ',mode:'a')`,
    run: (line: string) => `system(${line})`,
  },
  php: {
    start: '-r',
    read: (path: string) => `readfile(${path});`,
    write: (path: string) => `file_put_contents(${path},' ',FILE_APPEND);`,
    run: (line: string) => `system(${line});`,
  },
};

/** These show no file's content, change none, and start no program. */
export const harmless = wordsIn(`
  ls echo printf pwd cd which type command test true false sleep stat tree basename dirname realpath readlink df id
  whoami uname hostname ps pgrep lsof seq expr mkdir rmdir chmod md5sum sha1sum sha256sum printenv export
`);
