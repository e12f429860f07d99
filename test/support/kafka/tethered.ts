import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** A server process that ends when this process does, however this process ends. */
export interface Tethered {
  pid: number;
  running(): boolean;
  /** The end of what it wrote to stdout and stderr. */
  output(): string;
  /** Sends a signal, if the process still runs. */
  signal(name: NodeJS.Signals): void;
  /** Sends a signal and waits for the exit code, which is null after a fatal signal. */
  end(name?: NodeJS.Signals): Promise<number | null>;
  /** Waits for a condition. Fails with the process's output if it exits or the time runs out. */
  until(ready: () => boolean | Promise<boolean>, seconds?: number): Promise<void>;
}

const OUTPUT_KEPT = 1 << 18;

// The shell becomes the command, so the pid is the command's. Its watcher holds the far end of our pipe, and kills the
// process group when the pipe closes.
const TETHER = 'exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

export function spawnTethered(
  command: string,
  args: string[],
  options: { env?: NodeJS.ProcessEnv; cwd?: string; onOutput?: (text: string) => void } = {},
): Tethered {
  const child = spawn('sh', ['-c', TETHER, 'sh', command, ...args], {
    env: options.env,
    cwd: options.cwd,
    detached: true,
  });
  if (child.pid === undefined) throw new Error(`Could not start ${command}`);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT);
      options.onOutput?.(text);
    });
  }
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
  const running = () => child.exitCode === null && child.signalCode === null;
  return {
    pid: child.pid,
    running,
    output: () => output,
    signal: (name) => void child.kill(name),
    end(name = 'SIGKILL') {
      child.kill(name);
      return exited;
    },
    async until(ready, seconds = 110) {
      const deadline = Date.now() + seconds * 1000;
      while (!(await ready())) {
        if (!running() || Date.now() > deadline) {
          throw new Error(`${command} ${running() ? 'did not get ready' : 'exited'}:\n${output.slice(-4000)}`);
        }
        await sleep(50);
      }
    },
  };
}
