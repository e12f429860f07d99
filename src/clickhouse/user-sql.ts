import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { DATABASE, type Database } from './database.ts';
import type { Store } from './store.ts';

const STATEMENTS = /^(Select|Describe|Explain|ShowTables|ShowCreate(Table|View)|ShowColumns|Exists)/;
const TABLE_FUNCTIONS = new Set(['numbers', 'zeros', 'generate_series', 'generateseries', 'view']);
/** These read a file or another table, named by a string. */
const REACHING_FUNCTIONS = /^(file$|dict|joinget|hascolumnintable|catboost|filesystem|getmacro|getserver|ai[a-z]{5})/;

/** SQL from a person or an agent, in any ClickHouse format. It can read spanfold's tables and nothing else. */
export async function runUserSql(store: Store, sql: string, format: string): Promise<Readable> {
  const { db, isConfined } = await store.reader();
  const objection = await objectionTo(db, sql, isConfined);
  if (objection) throw new Error(`${objection}: this SQL can only read spanfold's tables`);
  return db.stream(sql, format, {}, true);
}

/**
 * Grants are not enough: the embedded engine lets every user call `file()`, and an outside server may have given us
 * no reading user. So the server's own parser says what the query holds.
 */
async function objectionTo(db: Database, sql: string, isConfined: boolean): Promise<string | undefined> {
  const tree = await text(await db.stream(`EXPLAIN AST ${sql.replace(/\sFORMAT\s+\w+[\s;]*$/i, '')}`, 'TSVRaw'));
  if (!STATEMENTS.test(tree)) return 'only SELECT, DESCRIBE, SHOW and EXPLAIN are allowed';
  const databases = isConfined ? [] : await db.rows<{ name: string }>('SHOW DATABASES');
  const foreign = new Set(['system', ...databases.map(({ name }) => name.toLowerCase())]);
  foreign.delete(DATABASE);

  let previous = '';
  for (const line of tree.split('\n')) {
    const [node = '', word = ''] = line.trim().split(' ');
    const name = word.toLowerCase();
    if (node === 'Function' && previous === 'TableExpression' && !TABLE_FUNCTIONS.has(name))
      return `${word}() is not allowed`;
    if (node === 'Function' && REACHING_FUNCTIONS.test(name)) return `${word}() is not allowed`;
    // A function can be passed by its bare name.
    if (node === 'Identifier' && name === 'file') return 'the name file is not allowed, so choose another alias';
    if (!isConfined && node.endsWith('Identifier') && foreign.has(name.split('.')[0] as string))
      return `${word} is not allowed`;
    previous = node;
  }
  return undefined;
}
