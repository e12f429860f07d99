import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Creates the folder if need be, private to its owner, and returns its absolute path. */
export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  try {
    chmodSync(path, 0o700);
  } catch (error) {
    // A mounted volume belongs to someone else. What is kept in it is private all the same.
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
  }
  return resolve(path);
}

/** A random secret that is made once in the data directory, also when several processes ask at once. */
export function storedSecret(dataDir: string, name: string): string {
  const path = join(privateFolder(dataDir), name);
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path, 'utf8').trim();
}
