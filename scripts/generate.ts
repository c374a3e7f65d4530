import { writeFiles } from '../core/scripted/stage.ts';
import { generateFiles } from './generated.ts';

await writeFiles('.', Object.fromEntries(await generateFiles()));
