import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Takes what must be undone when a piece of work ends. */
export type Defer = (undo: () => unknown) => void;

/** Runs `work`, then undoes what it deferred, last first, whether or not it failed. */
export async function withCleanup<T>(work: (defer: Defer) => Promise<T>): Promise<T> {
  const undos: (() => unknown)[] = [];
  try {
    return await work((undo) => undos.unshift(undo));
  } finally {
    for (const undo of undos) await undo();
  }
}

export function scratchFolder(defer: Defer): string {
  const folder = mkdtempSync(join(tmpdir(), 'spanfold-'));
  defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export async function waitFor(what: string, done: () => Promise<boolean>, { seconds = 600, everyMs = 500 } = {}) {
  const deadline = Date.now() + seconds * 1000;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s in vain for ${what}`);
    await sleep(everyMs);
  }
}
