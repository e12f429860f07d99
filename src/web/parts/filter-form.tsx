import { z } from 'zod';
import { CATEGORIES, OTHER_CATEGORY } from '../../analysis/text/categories.ts';
import { TEXT_SIGNALS } from '../../analysis/text/conversation.ts';
import { type Entity, FILTERS } from '../../reading/index.ts';
import { href } from '../links.ts';
import { type ScopedVisit, scopeIn } from '../visit.ts';
import { Hidden, Options } from './scope-controls.tsx';

const LABELS: Record<string, string> = {
  min_duration_ms: 'Min duration (ms)',
  max_duration_ms: 'Max duration (ms)',
  min_cost_usd: 'Min cost ($)',
  min_failed_tool_calls: 'Min failed calls',
  fingerprint: 'Error group id',
};

const SUGGESTIONS: Record<string, readonly string[]> = {
  category: [...CATEGORIES, OTHER_CATEGORY],
  signal: [...TEXT_SIGNALS, 'result_used', 'feedback_positive', 'feedback_negative', 'correction'],
  finding: ['any'],
};

const labelOf = (name: string) =>
  LABELS[name] ?? name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());

/** A field for each of the list's filters. `main` are always shown, and the others once one is in use. */
export function FilterForm({ visit, entity, main }: { visit: ScopedVisit; entity: Entity; main: readonly string[] }) {
  const { path, query, scope } = visit;
  const { properties = {} } = z.toJSONSchema(FILTERS[entity]);
  const names = Object.keys(properties).filter((name) => !(name in scope));
  const others = names.filter((name) => !main.includes(name));
  const field = (name: string) => <Field visit={visit} name={name} schema={properties[name] as Schema} />;
  return (
    <form class="filters" action={path} aria-label="Filters">
      <Hidden query={query} except={names} />
      <div class="row">
        {main.map(field)}
        <button type="submit">Filter</button>
        {names.some((name) => query[name]) && (
          <a class="button" href={href(path, scopeIn(query))}>
            Clear
          </a>
        )}
      </div>
      {others.length > 0 && (
        <details open={others.some((name) => query[name])}>
          <summary>More filters</summary>
          <div class="row">{others.map(field)}</div>
        </details>
      )}
    </form>
  );
}

type Schema = z.core.JSONSchema.JSONSchema;

function Field({ visit, name, schema }: { visit: ScopedVisit; name: string; schema: Schema }) {
  const value = visit.query[name];
  const shared = { id: `filter-${name}`, name, class: value && 'set', title: schema.description };
  const isText = schema.type === 'string';
  const choices = schema.enum?.map(String) ?? (isText || schema.type === 'number' ? undefined : ['yes', 'no']);
  const suggestions = { ...SUGGESTIONS, ...visit.names }[name];
  return (
    <div class="field">
      <label for={shared.id}>{labelOf(name)}</label>
      {choices ? (
        <select {...shared}>
          <Options values={choices} chosen={value} any="" />
        </select>
      ) : isText ? (
        <input {...shared} value={value} list={suggestions && `known-${name}`} autocomplete="off" />
      ) : (
        <input {...shared} value={value} type="number" min="0" step="any" />
      )}
      {suggestions && (
        <datalist id={`known-${name}`}>
          {suggestions.map((suggestion) => (
            <option value={suggestion} />
          ))}
        </datalist>
      )}
    </div>
  );
}
