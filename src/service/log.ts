import { destination, type Logger, pino } from 'pino';

/** JSON lines on standard error. */
export function createLog(level: string): Logger {
  return pino({ level, formatters: { level: (label) => ({ level: label }) } }, destination({ dest: 2, sync: true }));
}

/** An error's message without the data that ClickHouse may quote after its first line. */
export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return (message || code || String(error)).split('\n')[0]?.slice(0, 500) ?? '';
}
