import { allSteps, type RunTrajectory, type Step, type SubagentStep } from '../analysis/trajectory/index.ts';
import type { RunSummary } from '../reading/index.ts';
import { type AgentTurn, argumentsOf, resultOf, separateReply, type Turn, toTurns } from './turns.ts';

interface Context {
  run: RunSummary;
  usedIds: Set<string>;
}

const timestamp = (timeMs: number) => new Date(timeMs).toISOString();
const subagentId = ({ run }: Context, { ref }: SubagentStep) => `${run.run_id}:${ref}`;
const references = (context: Context, subagents: readonly SubagentStep[]) =>
  subagents.length > 0 ? subagents.map((step) => ({ trajectory_id: subagentId(context, step) })) : undefined;

/** Harbor's Agent Trajectory Interchange Format. It refuses unknown keys, so what it has no place for is in `extra`. */
export function toAtif(run: RunSummary, { instructions, steps }: RunTrajectory): object {
  const { bucket: _bucket, claim: _claim, start_time, ...extra } = run;
  const reply = separateReply(steps);
  return {
    ...trajectory({ run, usedIds: new Set() }, run.run_id, run.agent, steps, {
      before: instructions ? [{ source: 'system', message: instructions }] : [],
      after: reply ? [{ source: 'agent', message: reply }] : [],
    }),
    final_metrics: {
      total_prompt_tokens: run.input_tokens,
      total_completion_tokens: run.output_tokens,
      total_cached_tokens: allSteps(steps).reduce(
        (sum, step) => sum + (step.kind === 'model' ? step.cacheReadTokens : 0),
        0,
      ),
      total_cost_usd: run.cost_usd ?? undefined,
    },
    extra: { ...extra, start_time: timestamp(start_time) },
  };
}

function trajectory(
  context: Context,
  id: string,
  agent: string,
  steps: readonly Step[],
  { before = [], after = [] }: { before?: object[]; after?: object[] } = {},
): object {
  const turns = toTurns(steps, context.usedIds);
  const subagents = turns.flatMap((turn) => {
    if (turn.kind === 'agent') return turn.calls.flatMap((call) => call.subagents);
    return turn.kind === 'subagent' ? turn : [];
  });
  const written = [...before, ...turns.map((turn) => atifStep(context, turn)), ...after];
  // A trajectory must have a step, and a subagent may have recorded none.
  if (written.length === 0) written.push({ source: 'system', message: '' });
  return {
    schema_version: 'ATIF-v1.7',
    session_id: context.run.session_id,
    trajectory_id: id,
    agent: {
      name: agent || 'unknown',
      version: context.run.release || 'unknown',
      model_name: turns.flatMap((turn) => (turn.kind === 'agent' && turn.model?.model) || [])[0],
    },
    steps: written.map((step, index) => ({ step_id: index + 1, ...step })),
    subagent_trajectories:
      subagents.length > 0
        ? subagents.map((step) => trajectory(context, subagentId(context, step), step.agent, step.steps))
        : undefined,
  };
}

function atifStep(context: Context, turn: Turn): object {
  if (turn.kind === 'agent') return agentStep(context, turn);
  const common = { timestamp: timestamp(turn.startMs), extra: { step: turn.ref } };
  switch (turn.kind) {
    case 'user':
      return { source: 'user', message: turn.text, ...common };
    case 'compaction':
      return { source: 'system', message: 'The context was summarised.', ...common };
    case 'subagent': {
      const results = [{ subagent_trajectory_ref: references(context, [turn]) }];
      return { source: 'agent', message: '', llm_call_count: 0, observation: { results }, ...common };
    }
    case 'other': {
      const { ref, type, name, durationMs, error, retrieval, decision } = turn;
      const details = { error: error ?? undefined, retrieval: retrieval ?? undefined, decision: decision ?? undefined };
      const extra = { step: ref, type, duration_ms: durationMs, ...details };
      return { source: 'system', message: `${type}: ${name}`, ...common, extra };
    }
  }
}

function agentStep(context: Context, { first, model, calls }: AgentTurn): object {
  const results = calls.flatMap(({ id, tool, subagents }) =>
    tool
      ? {
          source_call_id: id,
          content: tool.status === 'pending' ? undefined : resultOf(tool),
          subagent_trajectory_ref: references(context, subagents),
          extra: { step: tool.ref, status: tool.status, duration_ms: tool.durationMs, error: tool.error ?? undefined },
        }
      : [],
  );
  return {
    source: 'agent',
    message: model?.text ?? '',
    timestamp: timestamp(first.startMs),
    model_name: model?.model || undefined,
    llm_call_count: model ? 1 : 0,
    tool_calls:
      calls.length > 0
        ? calls.map((call) => ({ tool_call_id: call.id, function_name: call.name, arguments: argumentsOf(call) }))
        : undefined,
    observation: results.length > 0 ? { results } : undefined,
    metrics: model && {
      prompt_tokens: model.inputTokens,
      completion_tokens: model.outputTokens,
      cached_tokens: model.cacheReadTokens,
      cost_usd: model.costUsd ?? undefined,
    },
    extra: model && {
      step: model.ref,
      duration_ms: model.durationMs,
      finish: model.finish ?? undefined,
      error: model.error ?? undefined,
    },
  };
}
