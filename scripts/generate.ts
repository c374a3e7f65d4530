import { writeFiles } from '../core/audit/script/stage.ts';
import { generateFiles } from './generated.ts';

await writeFiles('.', Object.fromEntries(await generateFiles()));
