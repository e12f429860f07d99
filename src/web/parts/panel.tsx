import type { Child, PropsWithChildren } from 'hono/jsx';

export function Panel({ title, note, id, children }: PropsWithChildren<{ title: string; note?: Child; id?: string }>) {
  return (
    <section class="panel" id={id} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {note && <span class="quiet">{note}</span>}
      </header>
      {children}
    </section>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, Child> }) {
  return (
    <dl class="panel facts">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Figure({ name, value, note, href }: { name: string; value: string; note?: string; href: string }) {
  return (
    <a class="panel" href={href}>
      {name} <strong>{value}</strong> {note}
    </a>
  );
}
