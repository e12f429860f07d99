import type { Agent, Turn } from '../tracing/agent.ts';
import type { Visit } from './visit.ts';

/** Something that a user wants from an agent, and how the attempt goes. */
export interface Attempt {
  agent: Agent;
  turns: Turn[];
  wentWell: boolean;
  /** The product action that puts the result to use. */
  use?: string;
}

export type Goal = (visit: Visit) => Attempt;
