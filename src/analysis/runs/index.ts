import type { Calls } from '../calls/index.ts';
import type { SpanTree } from '../tree/index.ts';
import type { Run } from './types.ts';

export type { Run } from './types.ts';

/** The agent runs in a tree, in the order they started. A pause of `toolPauseMs` ends a run of MCP or CLI calls. */
export declare function findRuns(tree: SpanTree, calls: Calls, toolPauseMs: number): Run[];
