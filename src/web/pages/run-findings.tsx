import { describeFinding, type Finding } from '../../analysis/findings/index.ts';
import { groupBy } from '../../collections/group-by.ts';
import { Label } from '../parts/labels.tsx';
import { Panel } from '../parts/panel.tsx';

const STEPS_NAMED = 12;

/** Without its subject, which the text form marks as data for a model. */
const predicate = (finding: Finding) => describeFinding({ ...finding, step: '' }).replace('The run', '');

/** A loop repeats its findings, so those alike are told once, by the first. */
export function Findings({ findings }: { findings: readonly Finding[] }) {
  const groups = [...groupBy(findings, ({ kind, subject }) => `${kind} ${subject}`).values()];
  return (
    <Panel title="Findings" note="Against this agent's good runs">
      {groups.length === 0 && <p class="quiet">Nothing in its counts, timings or retrievals stands out.</p>}
      {groups.map((alike) => {
        const first = alike[0] as Finding;
        return (
          <p class="finding">
            <Label tone="warn">{first.kind}</Label> {first.step ? <b>{first.subject}</b> : 'The run'}
            {predicate(first)}.{' '}
            {alike.slice(0, STEPS_NAMED).map(
              ({ step }) =>
                step && (
                  <>
                    <a class="ref" href={`#${step}`}>
                      {step}
                    </a>{' '}
                  </>
                ),
            )}
            {alike.length > STEPS_NAMED && `and ${alike.length - STEPS_NAMED} more`}
          </p>
        );
      })}
    </Panel>
  );
}
