import { CAUSES, isCause } from '../../analysis/errors/causes.ts';
import type { CauseCounts } from '../../analysis/rows.ts';
import { ending } from '../../analysis/trajectory/render-step.ts';
import { DASH, isoTime, number } from '../format.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'none';

export const OUTCOME_TONES = { success: 'good', struggled: 'bad', abandoned: 'warn', unknown: 'none' } as const;
export const RESULT_TONES = { completed: 'good', failed: 'bad', no_result: 'warn', unknown: 'none' } as const;

/** A cause is red only when it counts toward error rates. */
export const toneOfCause = (cause: string): Tone => (isCause(cause) && CAUSES[cause].counts ? 'bad' : 'none');

export function Label({ tone = 'none', children }: { tone?: Tone | undefined; children: string }) {
  return <span class={`label ${tone === 'none' ? 'quiet' : tone}`}>{children}</span>;
}

export const Cause = ({ cause }: { cause: string }) =>
  cause ? <Label tone={toneOfCause(cause)}>{cause}</Label> : null;

export const Outcome = ({ outcome }: { outcome: keyof typeof OUTCOME_TONES }) => (
  <Label tone={OUTCOME_TONES[outcome]}>{outcome}</Label>
);

export const Result = ({ run }: { run: { result: string; reason: string } }) => (
  <Label tone={RESULT_TONES[run.result as keyof typeof RESULT_TONES]}>{ending(run)}</Label>
);

export function Time({ ms }: { ms: number }) {
  const iso = isoTime(ms);
  return <time datetime={iso}>{iso.slice(0, -1).replace('T', ' ')}</time>;
}

/** A zero is quiet, so that the other numbers stand out, and has no rows to link to. */
export function Count({ value, href, tone }: { value: number | undefined; href?: string; tone?: Tone }) {
  if (!value) return <span class="quiet">{value === undefined ? DASH : 0}</span>;
  return href ? (
    <a class={tone} href={href}>
      {number(value)}
    </a>
  ) : (
    <span class={tone}>{number(value)}</span>
  );
}

export function CauseList({ causes, href }: { causes: CauseCounts; href(cause: string): string }) {
  const counts = Object.entries(causes).sort(([, a], [, b]) => b - a);
  return (
    <span class="row">
      {counts.length === 0 && 0}
      {counts.map(([cause, count]) => (
        <a href={href(cause)}>
          <Label tone={toneOfCause(cause)}>{`${cause} × ${number(count)}`}</Label>
        </a>
      ))}
    </span>
  );
}
