import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Downloads and builds. Git ignores it. */
export const CACHE = join(ROOT, '.cache');
