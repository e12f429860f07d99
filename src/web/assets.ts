import { readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { getMimeType } from 'hono/utils/mime';

const own = (name: string) => new URL(`../../assets/web/${name}`, import.meta.url);

const FILES: Record<string, URL[]> = {
  'style.css': ['base.css', 'parts.css', 'steps.css'].map(own),
  'page.js': [own('page.js')],
  'charts.js': [new URL('chart.umd.min.js', import.meta.resolve('chart.js')), own('charts.js')],
  'icon.svg': [own('icon.svg')],
};

export function assetsApp(): Hono {
  const app = new Hono().use(etag());
  for (const [name, files] of Object.entries(FILES)) {
    const body = files.map((file) => readFileSync(file, 'utf8')).join('\n');
    const headers = { 'content-type': getMimeType(name) as string, 'cache-control': 'no-cache' };
    app.get(`/${name}`, (c) => c.body(body, 200, headers));
  }
  return app;
}
