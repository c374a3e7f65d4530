import { PassThrough } from 'node:stream';
import type { Client, ClientTurn } from '../agent/client.ts';
import { type Exit, exitWith } from '../model/schemas/observed.ts';
import { CLIENT_FILE } from '../model/schemas/record.ts';
import type { ActiveRun } from './run.ts';

const EXIT_GRACE_MS = 10_000;

/** Makes `start` hold one turn with the process as its client. Our side is recorded beside the agent's. */
export function asClient({ start, record }: ActiveRun, client: Client, turn: ClientTurn): ActiveRun {
  const converse: ActiveRun['start'] = async ({ output = record, kill, ...request }): Promise<Exit> => {
    const [toAgent, fromAgent, stdin] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const sent = record.open(CLIENT_FILE);
    toAgent.on('data', sent.write).pipe(stdin);
    const lingering = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const conversation = client
      .converse({ toAgent, fromAgent }, turn)
      // An error from the agent, or its exit, is in the traffic for the reader to find.
      .catch(() => {})
      .finally(() => {
        toAgent.end();
        fromAgent.destroy();
        grace = setTimeout(() => lingering.abort(), EXIT_GRACE_MS);
      });
    const write = (chunk: Buffer) => {
      output.stdout.write(chunk);
      if (fromAgent.writable) fromAgent.write(chunk);
    };
    try {
      const exit = await start({
        ...request,
        stdin,
        output: { stdout: { write }, stderr: output.stderr },
        kill: AbortSignal.any(kill ? [kill, lingering.signal] : [lingering.signal]),
      });
      // A server need not exit when its client leaves. If we had to kill the server for staying, the run has not
      // failed.
      return lingering.signal.aborted && exit.signal && !exit.stoppedBy ? exitWith() : exit;
    } finally {
      fromAgent.end();
      await conversation;
      clearTimeout(grace);
      sent.close();
    }
  };
  return { record, start: converse };
}
