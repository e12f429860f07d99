import type { Child } from 'hono/jsx';
import { type Entity, type Page, parseListQuery, SORTS, type Source } from '../../reading/index.ts';
import { counted } from '../format.ts';
import { ALL_TIME, href } from '../links.ts';
import { FilterForm } from '../parts/filter-form.tsx';
import { Layout, type Section } from '../parts/layout.tsx';
import { OldDataNotice, ScopeControls } from '../parts/scope-controls.tsx';
import { type Column, Pager, Table } from '../parts/table.tsx';
import { filtersIn, type ScopedVisit, type Visit, withScope } from '../visit.ts';

export interface List<Row> {
  entity: Entity;
  section: Section;
  title: string;
  noun: string;
  /** The filters that are always shown. */
  main: readonly string[];
  read(source: Source, filters: unknown): Promise<Page<Row>>;
  columns(visit: ScopedVisit): readonly Column<Row>[];
  actions?(visit: ScopedVisit): Child;
  /** Why it may be empty although spans have arrived. */
  whenEmpty?(visit: ScopedVisit): Child;
}

export async function listPage<Row>(list: List<Row>, unscoped: Visit) {
  const visit = await withScope(unscoped, list.entity === 'spans' ? 'span_rows' : 'stretches');
  const page = await list.read(visit.source, filtersIn({ ...visit.query, ...visit.scope }));
  return (
    <Layout
      visit={visit}
      section={list.section}
      title={list.title}
      about={page.total === null ? 'From open sessions too' : counted(page.total, list.noun)}
      controls={
        <>
          <ScopeControls visit={visit} />
          {page.rows.length > 0 && list.actions?.(visit)}
        </>
      }
    >
      <OldDataNotice visit={visit} />
      <FilterForm visit={visit} entity={list.entity} main={list.main} />
      <div class="panel">{page.rows.length > 0 ? rows(list, visit, page) : empty(list, visit)}</div>
    </Layout>
  );
}

function rows<Row>({ entity, columns }: List<Row>, visit: ScopedVisit, page: Page<Row>) {
  const { sort, order, offset, limit } = parseListQuery(entity, filtersIn({ ...visit.query, ...visit.scope }));
  const sorts: readonly (string | undefined)[] = SORTS[entity];
  const sorted = (by: string, towards: string) =>
    href(visit.path, { ...visit.query, sort: by, order: towards === 'asc' ? towards : undefined, offset: undefined });
  return (
    <>
      <Table
        columns={columns(visit).map((column) =>
          sorts.includes(column.sort) ? column : { ...column, sort: undefined },
        )}
        rows={page.rows}
        sorting={{ sort, order, href: sorted }}
      />
      <Pager
        {...{ visit, offset, limit }}
        shown={page.rows.length}
        total={page.total}
        hasNext={page.nextOffset !== null}
      />
    </>
  );
}

function empty<Row>({ noun, whenEmpty }: List<Row>, visit: ScopedVisit) {
  const { path, query, scope } = visit;
  const isAllTime = scope.from === ALL_TIME && !scope.to && !query.offset;
  return (
    <div class="empty">
      <p>
        No {noun}s match{isAllTime ? '' : ' in this period'}.{' '}
        {!isAllTime && (
          <a href={href(path, { ...query, from: ALL_TIME, to: undefined, offset: undefined })}>Look in all time</a>
        )}
      </p>
      <p>
        {whenEmpty?.(visit) ?? (
          <>
            They appear once their session has closed. <a href="/arrivals">See what is arriving</a>
          </>
        )}
      </p>
    </div>
  );
}
