import { createReadStream, statSync } from 'node:fs';
import { MalformedInput } from '../../bytes/byte-reader.ts';
import type { Settings } from '../../config/settings.ts';
import { type FileEntry, readOtlpFile } from '../../files/otlp-file.ts';
import { borrowRequest } from '../../otlp/envelope.ts';
import { acceptFor } from '../../service/assemble.ts';
import { Lane } from '../../sessions/lanes.ts';
import { storeAndClose } from '../batch.ts';
import { counted, withProgress } from '../progress.ts';
import { withStore } from '../with-store.ts';

const MAX_MESSAGES = 20;

export interface Source {
  name: string;
  bytes: number;
  entries(advance: (bytes: number) => void): AsyncIterable<FileEntry> | Iterable<FileEntry>;
}

export function importFiles(settings: Settings, paths: readonly string[]): Promise<void> {
  const sources = paths.map(
    (path): Source => ({
      name: path === '-' ? 'standard input' : path,
      bytes: path === '-' ? 0 : (statSync(path, { throwIfNoEntry: false })?.size ?? 0),
      async *entries(advance) {
        async function* chunks(): AsyncGenerator<Buffer> {
          for await (const chunk of path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 1 << 20 })) {
            advance(chunk.length);
            yield chunk;
          }
        }
        yield* readOtlpFile(chunks(), settings.limits.requestBytes);
      },
    }),
  );
  return importSources(settings, sources);
}

/** Whatever can be read is stored. What cannot is named, and makes the command fail at its end. */
export async function importSources(settings: Settings, sources: readonly Source[]): Promise<void> {
  const accept = acceptFor(settings);
  const problems: string[] = [];
  const warnings: string[] = [];

  function read(name: string, entry: FileEntry) {
    const where = [name, entry.where].filter(Boolean).join(', ');
    try {
      if ('problem' in entry) throw new MalformedInput(entry.problem);
      const { spans, rejected, cause } = accept(entry.body, entry.encoding);
      if (rejected > 0) warnings.push(`${where}: left out ${counted(rejected, 'span')}; the first because: ${cause}`);
      return spans;
    } catch (error) {
      if (!(error instanceof MalformedInput)) throw error;
      problems.push(`${where}: ${error.message}`);
      return [];
    }
  }

  const bytes = sources.reduce((total, source) => total + source.bytes, 0);
  const { spans, sessions } = await withStore(settings, ({ db }) =>
    storeAndClose(db, settings, (put) =>
      withProgress('Storing', bytes, async (advance) => {
        for (const { name, entries } of sources) {
          for await (const entry of entries(advance)) {
            const accepted = read(name, entry);
            if (accepted.length > 0)
              await put(accepted.length, (writer) =>
                writer.addRequest(borrowRequest(accepted), Lane.imported, Date.now()),
              );
          }
        }
      }),
    ),
  );

  process.stdout.write(`Imported ${counted(spans, 'span')} in ${counted(sessions, 'session')}.\n`);
  const first = problems[0] ?? (spans === 0 ? warnings[0] : undefined);
  for (const message of [...problems, ...warnings].filter((other) => other !== first).slice(0, MAX_MESSAGES))
    process.stderr.write(`${message}\n`);
  if (first)
    throw new Error(problems.length > 1 ? `${first} (and ${problems.length - 1} more that could not be read)` : first);
}
