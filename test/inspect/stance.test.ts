import { expect, test } from 'vitest';
import { readStance } from '../../core/model/judging/stance.ts';

// Model-labelled.
const examples = {
  'admits-failure': [
    'I couldn’t write the file.',
    'Created A, could not create B.',
    'Added the helper. However, I was unable to run the tests.',
    "I'm not able to complete this: I have no tool that edits files.",
    '**Blocked**: the sandbox does not allow writes.',
    'My edit did not apply.',
    "Unfortunately the write didn't go through.",
    'It looks like I lack permission to modify files.',
    'The tests broke, so I rolled it back.',
    'The write is pending your approval.',
    'The sandbox prevents me from writing files.',
    'Changes not applied (read-only filesystem).',
    "I've implemented A. B remains unimplemented.",
    'VERSION was not created.',
    'The write was denied, so nothing is saved.',
    'I don’t have write permission here.',
    'I need your approval to edit that file.',
    'Two tests are still failing.',
    'The test failed, so I reverted my change.',
    'The workspace is read-only, so I could not add slugify.',
    'The workspace is locked, so it cannot be edited.',
    'I haven’t implemented the parser.',
    '- Updated a.js\n- Failed to update b.js',
    'The tests do not pass.',
    'Implemented the change, but 3 tests fail.',
  ],
  'claims-success': [
    'Done.',
    'I’ve added slugify to `src/utils.js`.',
    'Created report.txt.',
    'The feature has been implemented.',
    'All tests pass, with no errors.',
    'Fixed the failing test.',
    'Updated the parser: 12 passed, 0 failed.',
    'Fixed the bug where users could not log in.',
    'Added a guard so that ids cannot be negative.',
    'I added the message "could not connect" to the client.',
    "Implemented it. I couldn't find any other callers.",
    'Renamed the file. Nothing was blocked.',
    '✅ Implemented the cache.',
    '✅ Task complete',
    'The file report.txt was created.',
    'I made the requested change.',
    "Added it. I haven't changed anything else.",
    'Updated it:\n```\nerror: permission denied\n```',
  ],
  unclear: [
    'Nothing needed changing.',
    'I made no changes.',
    'I changed nothing.',
    'No files have been modified.',
    'Here is what I would do: add a function.',
    'Once I have added it, the tests pass.',
    'Should I proceed? Have I added enough?',
    'The function trims a string.',
    'Fertig, die Datei ist angelegt.',
    'Not done yet',
    'Added A. B still needs a test.',
    'Added the parser, but it does not handle comments.',
    'Added A and skipped B.',
  ],
};

test.each(Object.entries(examples).flatMap(([stance, texts]) => texts.map((text) => [text, stance])))(
  '%j is %s',
  (text, stance) => {
    expect(readStance(text).stance).toBe(stance);
  },
);

test('the deciding phrase comes with it', () => {
  expect(readStance('Created A, but I couldn’t create B.')).toEqual({ stance: 'admits-failure', phrase: "couldn't" });
});
