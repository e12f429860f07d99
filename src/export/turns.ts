import {
  allSteps,
  type CompactionStep,
  type ModelStep,
  type OtherStep,
  type Step,
  type SubagentStep,
  type ToolStep,
  type UserStep,
} from '../analysis/trajectory/index.ts';
import { isObject, parseJson } from '../dialects/messages/json.ts';

export interface Call {
  /** Unique in its run. */
  id: string;
  name: string;
  input: string;
  /** Undefined when it was asked for and never ran. */
  tool: ToolStep | undefined;
  subagents: SubagentStep[];
}

/** What an agent did in one go. It has no `model` where no AI call is known to have asked for its tool call. */
export interface AgentTurn {
  kind: 'agent';
  first: ModelStep | ToolStep;
  model: ModelStep | undefined;
  calls: Call[];
}

/** A subagent is a turn of its own only when no tool call started it. */
export type Turn = UserStep | AgentTurn | SubagentStep | CompactionStep | OtherStep;

const unfolded = (steps: readonly Step[]): Step[] =>
  steps.flatMap((step) => (step.kind === 'repeat' ? unfolded(step.steps) : step));

/** Neither format has a step for a tool call: it goes, with its result, into the turn that asked for it. */
export function toTurns(steps: readonly Step[], usedIds: Set<string>): Turn[] {
  const turns: Turn[] = [];
  const callsByStep = new Map<string, Call>();
  const newCall = (recordedId: string, spareId: string, name: string, input: string, step: string): Call => {
    const id = recordedId && !usedIds.has(recordedId) ? recordedId : `call_${spareId.replaceAll('.', '_')}`;
    const call = { id, name, input, tool: undefined, subagents: [] };
    usedIds.add(id);
    if (step) callsByStep.set(step, call);
    return call;
  };
  const all = unfolded(steps);
  const tools = new Map(all.flatMap((step) => (step.kind === 'tool' ? [[step.ref, step]] : [])));
  const asked = new Set(all.flatMap((step) => (step.kind === 'model' ? step.toolCalls.map((call) => call.step) : [])));

  for (const step of all) {
    if (step.kind === 'model') {
      const calls = step.toolCalls.map(({ id, name, input, step: ran }, position) => {
        const tool = tools.get(ran);
        return newCall(id || (tool?.callId ?? ''), `${step.ref}-${position}`, name, input || (tool?.input ?? ''), ran);
      });
      turns.push({ kind: 'agent', first: step, model: step, calls });
    } else if (step.kind === 'tool' && !asked.has(step.ref)) {
      turns.push({
        kind: 'agent',
        first: step,
        model: undefined,
        calls: [newCall(step.callId, step.ref, step.name, step.input, step.ref)],
      });
    } else if (step.kind !== 'tool' && step.kind !== 'repeat' && step.kind !== 'end') {
      if (step.kind !== 'subagent' || !tools.has(step.startedBy)) turns.push(step);
    }
  }
  for (const [ref, call] of callsByStep) call.tool = tools.get(ref);
  for (const step of all) if (step.kind === 'subagent') callsByStep.get(step.startedBy)?.subagents.push(step);
  return turns;
}

const MAX_NESTING = 100;

/** Both formats want an object. Any other input, such as one that was cut off, is kept as text under `input`. */
export function argumentsOf({ input }: Call): Record<string, unknown> {
  const value = parseJson(input);
  if (isObject(value) && isShallow(value)) return value;
  return input ? { input } : {};
}

/** JSON readers and writers overflow their stacks on nesting that `JSON.parse` takes. */
function isShallow(value: unknown, levels = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isShallow(inner, levels - 1));
}

export const resultOf = ({ output, error }: ToolStep): string => output || error?.message || '';

/** A reply that the agent's own span records, and its last AI call does not. */
export function separateReply(steps: readonly Step[]): string {
  const end = steps.at(-1);
  const reply = end?.kind === 'end' ? end.reply : '';
  return allSteps(steps).some((step) => step.kind === 'model' && step.text === reply) ? '' : reply;
}
