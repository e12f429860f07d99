import { addTo } from '../../collections/group-by.ts';
import type { SpanText } from '../../dialects/index.ts';
import { isObject, parseJson } from '../../dialects/messages/json.ts';
import type { SpanError } from '../../spans/span-error.ts';
import type { AiCall, Scopes, ToolCall } from '../calls/index.ts';
import { reportedError } from '../errors/failures.ts';
import { flatten, isCutOff, modelDuration } from '../runs/outline.ts';
import type { Entry } from '../runs/types.ts';
import type { SpanNode } from '../tree/index.ts';
import type { ModelStep, OtherStep, Step, ToolStep } from './steps.ts';

/** Undefined when the span's attributes are no longer stored. */
export type TextOf = (node: SpanNode) => SpanText | undefined;

export function spanFields({ span, startMs, endMs }: SpanNode, error: SpanError | undefined = span.error) {
  return {
    startMs,
    durationMs: endMs - startMs,
    traceId: span.traceId,
    spanId: span.spanId,
    error: error ? { cause: error.cause, type: error.type, message: error.message } : null,
  };
}

/** Fills an outline with the text of its spans. */
export class StepWriter {
  private readonly textOf: TextOf;
  private readonly scopes: Scopes;
  private readonly refs = new Map<AiCall | ToolCall | SpanNode | undefined, string>();
  private readonly toolsAskedBy = new Map<AiCall | undefined, ToolCall[]>();
  private readonly lastCalls = new Map<SpanNode | undefined, AiCall>();
  private readonly requests = new Map<AiCall, ReturnType<SpanText['request']>>();
  private readonly responses = new Map<AiCall, ReturnType<SpanText['response']>>();

  constructor(entries: readonly Entry[], textOf: TextOf, scopes: Scopes) {
    this.textOf = textOf;
    this.scopes = scopes;
    for (const entry of flatten(entries)) {
      if (entry.kind === 'model' || entry.kind === 'tool') this.refs.set(entry.call, entry.ref);
      if (entry.kind === 'model') this.lastCalls.set(entry.call.within, entry.call);
      if (entry.kind !== 'tool') continue;
      addTo(this.toolsAskedBy, entry.call.askedBy, entry.call);
      for (const layer of entry.call.layers) this.refs.set(layer, entry.ref);
    }
  }

  refOf(call: AiCall | ToolCall | SpanNode | undefined): string {
    return this.refs.get(call) ?? '';
  }

  write(entry: Entry): Step {
    const { ref } = entry;
    switch (entry.kind) {
      case 'user':
        return { kind: 'user', ref, startMs: entry.call.node.startMs, text: this.message(entry.call) };
      case 'compaction':
        return { kind: 'compaction', ref, startMs: entry.call.node.startMs };
      case 'model':
        return this.modelStep(ref, entry.call);
      case 'tool':
        return this.toolStep(ref, entry.call);
      case 'other':
        return this.otherStep(ref, entry.node);
      case 'subagent': {
        const { node } = entry;
        const startedBy = this.refOf(node) || this.refOf(this.scopes.within[node.index]);
        const steps = entry.entries.map((inner) => this.write(inner));
        return { kind: 'subagent', ref, ...spanFields(node), agent: node.span.facts.agent ?? '', startedBy, steps };
      }
      case 'repeat': {
        const steps = entry.entries.map((inner) => this.write(inner));
        const calls = steps.filter((step) => step.kind === 'tool');
        const { name, input, startMs } = calls[0] as ToolStep;
        const failedCalls = calls.filter((call) => call.status === 'failed').length;
        return { kind: 'repeat', ref, startMs, name, input, calls: calls.length, failedCalls, steps };
      }
    }
  }

  response(call: AiCall): ReturnType<SpanText['response']> {
    const recorded =
      call.layers.find(({ span }) => span.facts.asked) ?? call.layers.find(({ span }) => span.facts.reply);
    const response = this.responses.get(call) ??
      (recorded && this.textOf(recorded)?.response()) ?? { text: call.reply, calls: [] };
    this.responses.set(call, response);
    return response;
  }

  private message(call: AiCall): string {
    const recorded = call.layers.find(({ span }) => span.facts.message) ?? this.scopes.topAgent[call.node.index];
    return (recorded && this.textOf(recorded)?.request().message) || (call.message?.text ?? '');
  }

  private result({ readBy }: ToolCall): string {
    const recorded = readBy?.call.layers.find(({ span }) => span.facts.results);
    if (!readBy || !recorded) return '';
    const request = this.requests.get(readBy.call) ?? this.textOf(recorded)?.request();
    if (request) this.requests.set(readBy.call, request);
    return request?.results[readBy.position] ?? '';
  }

  private modelStep(ref: string, call: AiCall): ModelStep {
    const { model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = call;
    const { text, calls } = this.response(call);
    const tools = this.toolsAskedBy.get(call) ?? [];
    const recorded = call.asked.map(({ name }, position) => {
      const ran = tools.find((tool) => tool.request === position);
      const { id = '', input = '' } = calls[position] ?? {};
      return { id, name, input, step: this.refOf(ran), cutOff: isCutOff(call, position, ran) };
    });
    const inferred = tools
      .filter((tool) => tool.request === -1)
      .map((tool) => ({
        id: '',
        name: tool.name,
        input: '',
        step: this.refOf(tool),
        cutOff: isCutOff(call, -1, tool),
      }));
    const toolCalls = [...recorded, ...inferred];
    const isReply = this.lastCalls.get(call.within) === call || (toolCalls.length === 0 && call.finish === 'stop');
    return {
      kind: 'model',
      ref,
      ...spanFields(call.node, call.error),
      durationMs: modelDuration(call),
      ...{ model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens },
      costUsd: call.cost,
      finish: call.finish ?? null,
      text,
      textRole: isReply ? 'reply' : 'narration',
      toolCalls,
    };
  }

  private toolStep(ref: string, call: ToolCall): ToolStep {
    const own = call.layers.flatMap((layer) => this.textOf(layer)?.tool() ?? []);
    const asked = call.askedBy && this.response(call.askedBy).calls[call.request];
    const known = (field: 'id' | 'input' | 'output') => own.find((text) => text[field])?.[field];
    const input = asked?.input || known('input') || '';
    const value = parseJson(input);
    const error = call.layers.find(({ span }) => span.error)?.span.error;
    return {
      kind: 'tool',
      ref,
      ...spanFields(call.anchor),
      startMs: call.startMs,
      durationMs: call.endMs - call.startMs,
      spanId: call.node?.span.spanId ?? '',
      error:
        call.status === 'ok' || call.status === 'pending'
          ? null
          : spanFields(call.anchor, error ?? reportedError(call)).error,
      name: call.name,
      callId: asked?.id || known('id') || '',
      input,
      output: known('output') ?? this.result(call),
      status: call.status,
      argumentNames: isObject(value) ? Object.keys(value) : (own[0]?.argumentNames ?? []),
      valid: !call.invalid,
      handoff: call.handoff,
      askedBy: this.refOf(call.askedBy),
    };
  }

  private otherStep(ref: string, node: SpanNode): OtherStep {
    const { role, retrieval, decision } = node.span.facts;
    const text = retrieval || decision ? this.textOf(node) : undefined;
    return {
      kind: 'other',
      ref,
      ...spanFields(node),
      type: role === 'embedding' || role === 'retrieval' || role === 'decision' ? role : 'failure',
      name: node.span.name,
      retrieval: retrieval
        ? {
            query: text?.query() ?? '',
            requested: retrieval.requested ?? null,
            returned: retrieval.returned ?? null,
            minScore: retrieval.minScore ?? null,
          }
        : null,
      decision: decision
        ? {
            taken: decision.taken,
            score: decision.score ?? null,
            threshold: decision.threshold ?? null,
            ...(text?.decision() ?? { notTaken: [], inputs: {} }),
          }
        : null,
    };
  }
}
