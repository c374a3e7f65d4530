import { writeFiles } from '../core/audit/stage.ts';
import { generateFiles } from './generated.ts';

await writeFiles('.', Object.fromEntries(await generateFiles()));
