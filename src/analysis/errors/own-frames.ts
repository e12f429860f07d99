import { parse } from 'stacktrace-parser';

const MAX_LINES = 60;
/** The parser's patterns backtrack, so what they see is bounded. Longer lines are minified code, not frames. */
const MAX_FRAME_LENGTH = 400;

const FRAME = /^\s*at |^[^\s@]*@\w+:\/\//;
const NOT_OWN =
  /node_modules|\bnode:|[( ]internal\/|\b(?:ext|bun|deno):|-extension:|[/\\](?:vendors?|framework|polyfills)[-.~/]/;
const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const SOURCE_ROOT = /^(?:src|dist|\.next)$/;
const BUNDLE_HASH = /(?:^|[.-])(?:(?=[A-Za-z_]*\d)\w{6,}|(?=(?:[a-z_]*[A-Z]){2})\w{8}|[a-f]{8,})(?=\.|$)/g;

/** A script's name and its folder inside the source tree: the same wherever and whenever it was deployed. */
function stableFile(path: string): string {
  const folders = path.split(/[/\\]/);
  const name = (folders.pop() ?? '').replace(SCRIPT, '').replace(BUNDLE_HASH, '');
  const folder = folders.pop() ?? '';
  const inSourceTree = folders.some((above) => SOURCE_ROOT.test(above));
  return inSourceTree && !SOURCE_ROOT.test(folder) && !/\d|^app$/.test(folder) ? `${folder}/${name}` : name;
}

const stableFunction = (name: string) =>
  name.replace(/^(?:async\b[ *]?)?(?:Object\.|Module\.)?/, '').replace(/ \[as .*|<(?:unknown|anonymous)>/, '');

/** The top frames of the app's own code in a JavaScript stack trace, without line numbers. */
export function ownFrames(stack: string, limit: number): string[] {
  const frames: string[] = [];
  for (const line of stack.split('\n', MAX_LINES)) {
    if (line.length > MAX_FRAME_LENGTH || !FRAME.test(line) || NOT_OWN.test(line)) continue;
    const [frame] = parse(line);
    const path = frame?.file?.replace(/[?#].*/, '');
    if (!frame || !path || !SCRIPT.test(path)) continue;
    if (frames.push(`${stableFunction(frame.methodName)} ${stableFile(path)}`) === limit) break;
  }
  return frames;
}
