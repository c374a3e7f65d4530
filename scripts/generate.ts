import { writeFiles } from '../core/base/files.ts';
import { generateFiles } from './generated.ts';

await writeFiles('.', Object.fromEntries(await generateFiles()));
