import { ALL_TIME, href } from '../links.ts';
import type { ScopedVisit } from '../visit.ts';

const PERIODS = { '24h': '24h', '7d': '7d', '30d': '30d', '90d': '90d', All: ALL_TIME };

/** Carries the rest of the query through a form. A new filter starts at the first page. */
export function Hidden({ query, except }: { query: Record<string, string>; except: readonly string[] }) {
  const kept = Object.entries(query).filter(([name]) => name !== 'offset' && !except.includes(name));
  return (
    <>
      {kept.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
    </>
  );
}

export function Options({
  values,
  chosen,
  any,
}: {
  values: readonly string[];
  chosen: string | undefined;
  any: string;
}) {
  return (
    <>
      <option value="">{any}</option>
      {[...new Set(chosen ? [...values, chosen] : values)].map((value) => (
        <option value={value} selected={value === chosen}>
          {value}
        </option>
      ))}
    </>
  );
}

/** The period, service and environment, which stay as they are from one section to the next. */
export function ScopeControls({ visit: { path, query, scope, names } }: { visit: ScopedVisit }) {
  const isPreset = !scope.to && Object.values(PERIODS).includes(scope.from ?? '');
  const choosable = (['service', 'environment'] as const).filter((name) => scope[name] || names[name].length > 1);
  return (
    <>
      <nav class="periods" aria-label="Period">
        {Object.entries(PERIODS).map(([name, from]) => (
          <a
            href={href(path, { ...query, from, to: undefined, offset: undefined })}
            aria-current={scope.from === from && !scope.to ? 'true' : undefined}
          >
            {name}
          </a>
        ))}
      </nav>
      <form class="row scope" action={path} aria-label="Scope">
        <Hidden query={query} except={Object.keys(scope)} />
        <details class="range">
          <summary class={isPreset ? 'button' : 'button set'}>
            {isPreset ? 'Range' : `${scope.from ?? 'the start'} to ${scope.to ?? 'now'}`}
          </summary>
          <div class="panel">
            <input name="from" aria-label="From" placeholder="From" value={scope.from} />
            <input name="to" aria-label="Before" placeholder="Before" value={scope.to} />
            <span class="quiet">A day (2026-03-01), a time in UTC (2026-03-01T12:00) or a time ago (90m, 7d)</span>
          </div>
        </details>
        {choosable.map((name) => (
          <select name={name} aria-label={name} class={scope[name] && 'set'}>
            <Options values={names[name]} chosen={scope[name]} any={`All ${name}s`} />
          </select>
        ))}
        <button type="submit">Show</button>
      </form>
    </>
  );
}

export function OldDataNotice({ visit: { path, query, isOld } }: { visit: ScopedVisit }) {
  if (!isOld) return null;
  return (
    <p class="notice">
      Nothing is from the last week, so this is the last week with data.{' '}
      <a href={href(path, { ...query, from: ALL_TIME })}>Show all of it</a>
    </p>
  );
}
