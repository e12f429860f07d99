import { createFactReader } from '../dialects/index.ts';
import type { AttributeSettings } from '../dialects/settings.ts';
import type { Attributes } from '../spans/attributes.ts';
import { durationNanos, type RawSpan } from '../spans/raw-span.ts';
import { type Span, spanTimes } from '../spans/span.ts';
import { classifyError } from './errors/index.ts';
import type { ErrorSettings } from './errors/settings.ts';

export type Normalise = (raw: RawSpan) => Span;

/** Reads from one span, alone, all that the analysis will need of it. */
export function createNormaliser(settings: { attributes: AttributeSettings; errors: ErrorSettings }): Normalise {
  const readFacts = createFactReader(settings.attributes);
  const origins = new WeakMap<Attributes, ReturnType<typeof readOrigin>>();

  function read(raw: RawSpan): Pick<Span, 'facts' | 'error'> {
    try {
      const facts = readFacts(raw);
      return { facts, error: classifyError(raw, facts, settings.errors) };
    } catch {
      // A dialect's fault must not cost the span, which `reprocess` can read again, or those that came with it.
      return { facts: { role: 'plumbing' }, error: undefined };
    }
  }

  return (raw) => {
    const { resource } = raw.source;
    let origin = origins.get(resource);
    if (origin === undefined) {
      origin = readOrigin(resource);
      origins.set(resource, origin);
    }
    const { facts, error } = read(raw);
    const { startMs, endMs } = spanTimes(raw.start, durationNanos(raw));
    return {
      traceId: raw.traceId,
      spanId: raw.spanId,
      parentSpanId: raw.parentSpanId,
      name: raw.name,
      startMs,
      endMs,
      service: origin.service,
      environment: origin.environment,
      release: origin.release,
      facts,
      error,
    };
  };
}

function readOrigin(resource: Attributes) {
  return {
    service: resource.first(['service.name']) ?? '',
    environment: resource.first(['deployment.environment.name', 'deployment.environment']) ?? '',
    release: resource.first(['service.version']) ?? '',
  };
}
