/** A status code alone is not among these: an app may put one on its own action. */
const PLUMBING_KEY =
  /^(?:http\.(?:request\.method|method|route|url|target)$|url\.full$|db\.(?:system|statement|query|operation)|rpc\.(?:system|method)|messaging\.(?:system|operation)|graphql\.|express\.|koa\.|fastify\.|hono\.|nestjs\.|next\.span_type$|asgi\.|faas\.trigger$)/;

const LIBRARY_SCOPE =
  /instrumentation|^io\.opentelemetry\.|^(?:next\.js|prisma|@fastify\/otel|a2a-python-sdk|crewai\.telemetry|ai\.koog|autogen|agent_framework|livekit-agents|System\.Net\.|Microsoft\.AspNetCore)/i;

/** Whether a library made this span, as opposed to the app's own code. */
export const isPlumbing = (keys: readonly string[], scope: string): boolean =>
  LIBRARY_SCOPE.test(scope) || keys.some((key) => PLUMBING_KEY.test(key));
