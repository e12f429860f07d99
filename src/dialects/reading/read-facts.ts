import type { SpanFacts, SpanRole } from '../../spans/facts.ts';
import { raisedFinish } from './finish.ts';
import { readConversation, readUsage } from './model-facts.ts';
import type { SpanView } from './span-view.ts';
import { newFacts, readRetrieval, readStated, statedRole } from './stated-facts.ts';
import { readTool } from './tool-facts.ts';

export function readFacts(span: SpanView): SpanFacts {
  const { dialects } = span.plan;
  const facts = newFacts(span, roleOf(span));
  const http = span.number('httpStatus');
  if (http) facts.http = http;
  if (span.plan.statesMore || span.resource.statesMore) readStated(span, facts);

  if (facts.role === 'model') {
    if (span.text('operation') === 'decide') facts.decides = true;
    readUsage(span, facts);
    readConversation(span, facts);
  } else if (facts.role === 'agent') {
    facts.kind ??= dialects.find((dialect) => dialect.kind)?.kind ?? 'genai';
    readUsage(span, facts);
    // An AI SDK call that reports usage has model spans, which hold the same messages.
    if (facts.kind !== 'ai_sdk' || !facts.tokens) readConversation(span, facts);
  } else if (facts.role === 'embedding') {
    readUsage(span, facts);
  } else if (facts.role === 'tool') {
    readTool(span, facts);
  }
  if (facts.role === 'retrieval' || span.has('chunksReturned')) readRetrieval(span, facts);

  const raised = raisedFinish(span.raw);
  if (raised) facts.finish = raised;
  for (const dialect of dialects) dialect.amend?.(span, facts);
  return facts;
}

function roleOf(span: SpanView): SpanRole {
  let role: SpanRole | undefined;
  for (const dialect of span.plan.dialects) role ??= dialect.role?.(span);
  if (role && role !== 'plumbing' && role !== 'app') return role;
  const stated = span.plan.statesMore ? statedRole(span) : undefined;
  return stated ?? role ?? (span.plan.plumbing ? 'plumbing' : 'app');
}
