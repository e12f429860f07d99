import type { AlignedStep } from '../../analysis/findings/align.ts';
import type { Explanation } from '../../analysis/findings/index.ts';
import type { ShapeStep } from '../../analysis/runs/shape.ts';
import { formatDuration, joined } from '../../analysis/trajectory/format.ts';
import { counted, shortId } from '../format.ts';
import { runHref } from '../links.ts';
import { Result } from '../parts/labels.tsx';
import { Panel } from '../parts/panel.tsx';
import type { Visit } from '../visit.ts';

const ROWS_BEFORE = 20;
const ROWS = 200;

function doing({ kind, name, state, size }: ShapeStep): string {
  const result = joined(
    ', ',
    kind === 'decision' ? `took ${state}` : state,
    kind === 'retrieval' && size !== null && counted(size, 'chunk'),
  );
  return joined(' ', !name.startsWith(`${kind} `) && kind, name, result && `(${result})`);
}

/** One sentence on where two runs first differ. */
export function Parting({ explanation: { run, comparison } }: { explanation: Explanation }) {
  if (!comparison) return null;
  const otherRun = (
    <a href={runHref(comparison.run.run_id)}>{comparison.isTypical ? 'a typical good run' : 'the other run'}</a>
  );
  if (!comparison.firstDifference) return <p class="notice">It takes the same steps as {otherRun}.</p>;
  const { step, other } = comparison.firstDifference;
  return (
    <p class={run.result === 'failed' || run.result === 'no_result' ? 'notice parting' : 'notice'}>
      It parts from {otherRun}{' '}
      {step ? (
        <>
          at <a href={`#${step.ref}`}>{step.ref}</a>: <b>{doing(step)}</b>.
        </>
      ) : (
        'by ending early.'
      )}{' '}
      {other ? (
        <>
          There, that run has <b>{doing(other)}</b>.
        </>
      ) : (
        'That run had ended by then.'
      )}
    </p>
  );
}

export function Comparison({
  visit,
  explanation: { comparison, baselineRuns },
}: {
  visit: Visit;
  explanation: Explanation;
}) {
  const isChosen = comparison?.isTypical === false;
  return (
    <Panel
      title={isChosen ? 'Beside another run' : 'Beside a typical good run'}
      note={
        isChosen ? (
          <a href={visit.path}>Use a typical good run</a>
        ) : (
          comparison && `Of the latest ${counted(baselineRuns, 'good run')}`
        )
      }
    >
      {comparison ? (
        <Aligned comparison={comparison} />
      ) : (
        <p class="quiet">This agent has no other good run to compare it with.</p>
      )}
      <footer>
        <form class="row" action={visit.path}>
          <input
            name="compare"
            aria-label="Id of another run"
            placeholder="Id of another run"
            value={visit.query.compare}
          />
          <button type="submit">Compare</button>
        </form>
      </footer>
    </Panel>
  );
}

/** Between two matches, what one run did stands beside what the other did instead. */
function sideBySide(aligned: readonly AlignedStep[]): (AlignedStep & { differs: boolean })[] {
  const rows: ReturnType<typeof sideBySide> = [];
  const next = { step: 0, other: 0 };
  for (const { step, other } of aligned) {
    if (step && other) {
      next.step = next.other = rows.push({ step, other, differs: false });
      continue;
    }
    const side = step ? 'step' : 'other';
    const at = next[side]++;
    rows[at] = { step: null, other: null, differs: true, ...rows[at], [side]: step ?? other };
  }
  return rows;
}

function Aligned({ comparison }: { comparison: NonNullable<Explanation['comparison']> }) {
  const { run } = comparison;
  const steps = sideBySide(comparison.steps);
  const first = steps.findIndex((row) => row.differs);
  const from = Math.max(first - ROWS_BEFORE, 0);
  const shown = steps.slice(from, from + ROWS);
  const cell = (step: AlignedStep['step'], path: string, alone: string | undefined) => (
    <td class={step ? alone : undefined}>
      {step && (
        <>
          <a class="ref" href={`${path}#${step.ref}`}>
            {step.ref}
          </a>{' '}
          {doing(step)} {step.durationMs !== null && <span class="quiet">{formatDuration(step.durationMs)}</span>}
        </>
      )}
    </td>
  );
  return (
    <>
      <table class="aligned">
        <thead>
          <tr>
            <th scope="col">This run</th>
            <th scope="col">
              <a href={runHref(run.run_id)}>
                <code>{shortId(run.run_id)}</code>
              </a>{' '}
              <Result run={run} />
            </th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ step, other, differs }, at) => (
            <tr class={from + at === first ? 'parted' : undefined}>
              {cell(step, '', differs ? 'only-here' : undefined)}
              {cell(other, runHref(run.run_id), differs ? 'only-there' : undefined)}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < steps.length && <p class="quiet">{counted(steps.length - shown.length, 'step')} left out.</p>}
    </>
  );
}
