import type { Random } from './random.ts';

export type AttributeValue = string | number | boolean | string[];
export type Attributes = Record<string, AttributeValue | undefined>;

export const INTERNAL = 1;
export const SERVER = 2;
export const CLIENT = 3;

export interface Failure {
  type: string;
  message: string;
  /** Innermost first, each as `function (file:line:column)`. */
  frames?: string[];
}

export interface SpanPlan {
  name: string;
  scope?: string;
  kind?: number;
  attributes?: Attributes;
  /** Time of its own, spent after its children. */
  ms?: number;
  failure?: Failure;
}

export interface RecordedSpan extends SpanPlan {
  resource: Attributes;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
}

/** Plays one session on a clock of its own, and keeps its spans in the order that an SDK would export them. */
export class Recorder {
  readonly spans: RecordedSpan[] = [];
  #current: RecordedSpan | undefined;

  constructor(
    readonly random: Random,
    public now: number,
    readonly resource: Attributes,
    /** Put on every span, as a span processor would. */
    readonly shared: Attributes = {},
  ) {}

  /** Records a span. Spans recorded by `children` are nested in it; with no span around it, it starts a trace. */
  span(plan: SpanPlan, children?: (span: RecordedSpan) => void): RecordedSpan {
    const parent = this.#current;
    this.now = Math.ceil(this.now);
    const span: RecordedSpan = {
      ...plan,
      attributes: { ...this.shared, ...plan.attributes },
      resource: this.resource,
      traceId: parent?.traceId ?? this.random.hex(16),
      spanId: this.random.hex(8),
      parentSpanId: parent?.spanId,
      start: this.now,
      end: this.now,
    };
    this.#current = span;
    children?.(span);
    this.#current = parent;
    this.now += this.random.around(plan.ms ?? 1);
    span.end = this.now;
    this.spans.push(span);
    return span;
  }

  pause(seconds: number): void {
    this.now += this.random.around(seconds * 1000);
  }
}
