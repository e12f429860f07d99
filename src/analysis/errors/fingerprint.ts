import { hash } from 'node:crypto';
import type { Cause, GroupingMethod, SpanError } from '../../spans/span-error.ts';
import { maskMessage } from './mask.ts';
import { ownFrames } from './own-frames.ts';

/** Raise it with any change that gives a failure another fingerprint, here or in masking and frames. */
const VERSION = 'v1';

interface Failure {
  cause: Cause;
  type: string;
  message: string;
  stack: string;
  /** The name of a tool that failed with no exception, else `''`. */
  tool: string;
}

function identify({ cause, message, stack }: Failure, frameCount: number): [GroupingMethod, string] {
  const frames = ownFrames(stack, frameCount);
  if (frames.length > 0) return ['stack', frames.join('\n')];
  return message ? ['message', maskMessage(message)] : ['cause', cause];
}

export function withFingerprint(failure: Failure, frameCount: number): SpanError {
  const { cause, type, message, tool } = failure;
  const [method, identity] = identify(failure, frameCount);
  const digest = hash('sha256', JSON.stringify([method, type, tool, identity]));
  return { cause, type, message, fingerprint: `${VERSION}-${digest.slice(0, 16)}`, method };
}
