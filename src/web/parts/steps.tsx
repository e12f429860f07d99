import type { Finding } from '../../analysis/findings/index.ts';
import { allSteps, formatDuration, type Step } from '../../analysis/trajectory/index.ts';
import { shorten } from '../../dialects/shorten.ts';
import { number } from '../format.ts';
import { href, traceHref } from '../links.ts';
import type { Visit } from '../visit.ts';
import { type Extent, extentOf, Timing } from './chart.tsx';
import { Label, toneOfCause } from './labels.tsx';
import { contentOf, errorOf } from './step-content.tsx';

const PREVIEW_LENGTH = 240;
const TEXT_LENGTH = 4000;

const FILLS: Partial<Record<Step['kind'], string>> = { model: '1', tool: '2', repeat: '2', subagent: '3' };

interface Timeline {
  visit: Visit;
  whole: Extent;
  /** In front of each step's reference: `A2:` within a task. */
  prefix: string;
  findings: readonly Finding[];
  /** The step at which the run parts from another. */
  parted: string | undefined;
}

export function extentOfStep(step: Step): Extent {
  if ('durationMs' in step) return step;
  return step.kind === 'repeat' ? extentOf(step.steps.map(extentOfStep)) : { startMs: step.startMs, durationMs: 0 };
}

export function Steps({ steps, timeline }: { steps: readonly Step[]; timeline: Timeline }) {
  return <ol class="steps">{steps.map((step) => stepItem(step, timeline))}</ol>;
}

function stepItem(step: Step, timeline: Timeline) {
  const { visit, whole, prefix, parted } = timeline;
  const id = prefix + step.ref;
  const { title, details, preview, texts } = contentOf(step, prefix);
  const extent = extentOfStep(step);
  const cause = errorOf(step)?.cause;
  const held = 'steps' in step ? allSteps(step.steps) : [];
  const within = timeline.findings.filter((finding) => `${finding.step}.`.startsWith(`${step.ref}.`));
  const findings = [...new Set(within.map((finding) => finding.kind))];
  return (
    <li id={id} class={step.ref === parted ? 'parted' : undefined}>
      <details open={held.some((inner) => inner.ref === parted)}>
        <summary>
          <span class="ref">{step.ref}</span>
          <span class="step-title">
            <span class="quiet">{step.kind === 'other' ? step.type : step.kind}</span> {title}{' '}
            {findings.map((kind) => (
              <Label tone="warn">{kind}</Label>
            ))}
          </span>
          <Timing part={extent} whole={whole} fill={cause ? toneOfCause(cause) : (FILLS[step.kind] ?? 'none')} />
          <span class="quiet number">{extent.durationMs > 0 && formatDuration(extent.durationMs)}</span>
          {preview && <span class="preview">{shorten(preview, PREVIEW_LENGTH)}</span>}
        </summary>
        <div class="step-body">
          {texts.map(([name, text]) => text && fullText(visit, id, name, text))}
          <p class="quiet">
            {details}{' '}
            {'spanId' in step && step.spanId && <a href={traceHref(step.traceId, step.spanId)}>Open its span</a>}
          </p>
        </div>
        {'steps' in step && <Steps steps={step.steps} timeline={timeline} />}
      </details>
    </li>
  );
}

function fullText({ path, query }: Visit, id: string, name: string, text: string) {
  const isCut = text.length > TEXT_LENGTH && query.full !== id;
  return (
    <div>
      <h3>
        {name}{' '}
        {isCut && <a href={`${href(path, { ...query, full: id })}#${id}`}>Show all {number(text.length)} characters</a>}
      </h3>
      <pre>{isCut ? shorten(text, TEXT_LENGTH) : text}</pre>
    </div>
  );
}
