import type { ToolCall } from '../tracing/agent.ts';
import { SERVER } from '../tracing/recorder.ts';
import { unknownInvoice } from './failures.ts';
import { particulars, type Visit } from './visit.ts';

/** The user's own agent calls the product's MCP server, saying with each call what it is after. */
export function callMcpServer(visit: Visit): void {
  const { recorder } = visit;
  const { random } = recorder;
  const { invoice, number, month, amount, count } = particulars(visit);
  const mistaken = { name: 'get_invoice', input: { id: `${number}` }, failure: unknownInvoice(visit, `${number}`) };
  const errands: Record<string, ToolCall[]> = {
    'Find the overdue invoices': [
      { name: 'list_invoices', input: { status: 'overdue' }, output: { ids: [invoice] } },
      ...(random.chance(0.2) ? [mistaken] : []),
      { name: 'get_invoice', input: { id: invoice }, output: { id: invoice, amount } },
      { name: 'list_payments', input: { invoice }, output: { payments: [] } },
    ],
    [`Export the ${month} expenses to a spreadsheet`]: [
      { name: 'list_expenses', input: { month, page: 1 }, output: { rows: 50 } },
      { name: 'list_expenses', input: { month, page: 2 }, output: { rows: count } },
      { name: 'export_csv', input: { month }, output: { file: `expenses-${month.toLowerCase()}.csv` }, ms: 700 },
    ],
  };
  const all = Object.entries(errands);
  for (const [intent, calls] of random.chance(0.3) ? all : [random.pick(all)]) {
    for (const { name, input, output, failure, ms = 110 } of calls) {
      const attributes = {
        'mcp.method.name': 'tools/call',
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': name,
        'gen_ai.tool.call.arguments': JSON.stringify(input),
        'gen_ai.tool.call.result': failure ? undefined : JSON.stringify(output),
        'error.type': failure && 'tool_error',
        'spanfold.intent': intent,
      };
      recorder.span({ name: `tools/call ${name}`, kind: SERVER, attributes, failure, ms });
      recorder.pause(4);
    }
  }
}
