import type { Finish } from '../../spans/facts.ts';
import type { RunRow, TaskRow } from '../rows.ts';

/** Plain JSON. A text that was not recorded is `''`. Every text is untrusted, names included. */
export type Step = UserStep | ModelStep | ToolStep | RepeatStep | SubagentStep | CompactionStep | OtherStep | EndStep;

interface StepBase {
  /** The step reference within its run, such as `S3` or `S9.1`. */
  ref: string;
  /** Milliseconds since 1970. */
  startMs: number;
}

interface SpanStep extends StepBase {
  durationMs: number;
  traceId: string;
  /** `''` for a tool call that shows only in the messages. */
  spanId: string;
  error: StepError | null;
}

export interface StepError {
  cause: string;
  type: string;
  message: string;
}

export interface UserStep extends StepBase {
  kind: 'user';
  text: string;
}

export interface ModelStep extends SpanStep {
  kind: 'model';
  model: string;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  costUsd: number | null;
  finish: Finish | null;
  text: string;
  /** The text of an agent's last AI call is its reply; that of an earlier one is narration. */
  textRole: 'reply' | 'narration';
  toolCalls: AskedCall[];
}

export interface AskedCall {
  id: string;
  name: string;
  input: string;
  /** The tool step that ran it; `''` when it never ran. */
  step: string;
  /** The model stopped in the middle of its arguments. */
  cutOff: boolean;
}

export interface ToolStep extends SpanStep {
  kind: 'tool';
  name: string;
  callId: string;
  input: string;
  output: string;
  status: 'ok' | 'failed' | 'cancelled' | 'pending';
  argumentNames: string[];
  /** False when its arguments failed validation. */
  valid: boolean;
  handoff: boolean;
  /** The model step that asked for it, or `''`. */
  askedBy: string;
}

/** Calls to one tool with the same input, with the steps between them. */
export interface RepeatStep extends StepBase {
  kind: 'repeat';
  name: string;
  input: string;
  calls: number;
  failedCalls: number;
  steps: Step[];
}

export interface SubagentStep extends SpanStep {
  kind: 'subagent';
  agent: string;
  /** The tool step that started it, or `''`. */
  startedBy: string;
  steps: Step[];
}

export interface CompactionStep extends StepBase {
  kind: 'compaction';
}

export interface OtherStep extends SpanStep {
  kind: 'other';
  /** `action` is one of an activity task's spans. */
  type: 'embedding' | 'retrieval' | 'decision' | 'failure' | 'action';
  name: string;
  retrieval: { query: string; requested: number | null; returned: number | null; minScore: number | null } | null;
  decision: {
    taken: string;
    notTaken: string[];
    score: number | null;
    threshold: number | null;
    inputs: Record<string, string>;
  } | null;
}

export interface EndStep extends StepBase {
  kind: 'end';
  result: string;
  reason: string;
  /** The step of the run's last tool call, and that tool. */
  lastTool: { step: string; name: string } | null;
  reply: string;
}

export interface RunTrajectory {
  type: 'run';
  run: Omit<RunRow, 'task_id' | 'shape'>;
  /** The system prompt of its first AI call. */
  instructions: string;
  steps: Step[];
}

/** A stretch of a task's own turns, or an activity task's spans. */
export interface Turns {
  type: 'turns';
  steps: Step[];
}

export interface TaskTrajectory {
  type: 'task';
  task: TaskRow;
  /** Labelled `A1`, `A2` and so on. */
  parts: ((RunTrajectory | Turns) & { label: string })[];
  /** The runs of earlier tasks whose work continues past this task's start. */
  continuingRuns: string[];
}

export type Trajectory = RunTrajectory | TaskTrajectory;

/** The steps and all that they hold, in reading order. */
export function allSteps(steps: readonly Step[], into: Step[] = []): Step[] {
  for (const step of steps) {
    into.push(step);
    if ('steps' in step) allSteps(step.steps, into);
  }
  return into;
}

/** The step with a reference such as `S9.1` or, in a task, `A2:S3`. A task with one part needs no label. */
export function findStep(trajectory: Trajectory, reference: string): Step | undefined {
  const [, label, ref] = /^(?:(A\d+):)?(S[\d.]+)$/.exec(reference.trim().toUpperCase()) ?? [];
  const parts = trajectory.type === 'run' ? [{ ...trajectory, label: undefined }] : trajectory.parts;
  const part = label === undefined && parts.length === 1 ? parts[0] : parts.find((other) => other.label === label);
  return part && allSteps(part.steps).find((step) => step.ref === ref);
}
