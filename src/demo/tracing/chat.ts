import { type Agent, type Exchange, type Message, type ToolCall, type Turn, toolResult } from './agent.ts';
import type { RecordedSpan, Recorder } from './recorder.ts';

const CHARACTERS_PER_TOKEN = 4;
/** Tool definitions and the provider's own framing, which spans do not show. */
const UNSEEN_PROMPT_TOKENS = 420;

/** A conversation that sends its whole history with every request, as real ones do. */
export class Chat {
  readonly #history: Message[] = [];

  constructor(readonly recorder: Recorder) {}

  /** Records one run of `agent`, and returns the span of its last request to the model. */
  ask(agent: Agent, turn: Turn): RecordedSpan {
    const { recorder } = this;
    this.#history.push({ role: 'user', text: turn.message });
    const run: Exchange = { agent, input: [...this.#history], inputTokens: 0, outputTokens: 0 };
    const requests: RecordedSpan[] = [];
    const steps = (turn.calls ?? []).map((call) => () => requests.push(this.#callTool(run, call)));
    if (turn.failure) steps.push(() => requests.push(this.#request(run, undefined, turn)));
    else if (turn.reply) {
      const reply: Message = { role: 'assistant', text: turn.reply };
      steps.push(() => requests.push(this.#request(run, reply)));
    }

    recorder.span({ name: agent.name, failure: turn.failure }, (span) => {
      steps.forEach((step, index) => {
        if (agent.sdk.step) recorder.span(agent.sdk.step(index + 1), step);
        else step();
      });
      // A run's span carries its totals, so it can only be described once the run is over.
      const plan = agent.sdk.run(run);
      Object.assign(span, plan, { attributes: { ...span.attributes, ...plan.attributes } });
    });
    const last = requests.at(-1);
    if (!last) throw new Error('A turn needs a tool call, a reply or a failure');
    return last;
  }

  #callTool(run: Exchange, call: ToolCall): RecordedSpan {
    const callId = `call_${this.recorder.random.hex(12)}`;
    const request = this.#request(run, { role: 'assistant', text: call.narration, call, callId });
    const plan = run.agent.sdk.tool(run.agent, call, callId);
    this.recorder.span({ ...plan, ms: call.ms ?? 120, failure: call.failure }, call.inside);
    this.#history.push({ role: 'tool', call, callId });
    return request;
  }

  #request(run: Exchange, output: Message | undefined, turn?: Turn): RecordedSpan {
    const { agent } = run;
    const prompt = UNSEEN_PROMPT_TOKENS + Math.ceil(agent.instructions.length / CHARACTERS_PER_TOKEN);
    const exchange: Exchange = {
      agent,
      input: this.#history,
      output,
      responseId: output && `resp_${this.recorder.random.hex(12)}`,
      inputTokens: output ? this.#history.reduce((sum, message) => sum + tokens(message), prompt) : 0,
      outputTokens: output ? tokens(output) : 0,
    };
    const ms = 450 + 14 * exchange.outputTokens;
    const span = this.recorder.span({ ...agent.sdk.model(exchange), ms, failure: turn?.failure });
    if (output) this.#history.push(output);
    run.output = output;
    run.inputTokens += exchange.inputTokens;
    run.outputTokens += exchange.outputTokens;
    return span;
  }
}

function tokens({ role, text = '', call }: Message): number {
  const data = call ? JSON.stringify(role === 'tool' ? (toolResult(call) ?? null) : [call.name, call.input]) : '';
  return 4 + Math.ceil((text.length + data.length) / CHARACTERS_PER_TOKEN);
}
