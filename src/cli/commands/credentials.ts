import { DATABASE } from '../../clickhouse/database.ts';
import type { Settings } from '../../config/settings.ts';
import { withStore } from '../with-store.ts';

/** Prints the variables that Grafana's provisioning in `deploy/grafana` reads. */
export function credentials(settings: Settings): Promise<void> {
  if (settings.clickhouse.url)
    throw new Error('the embedded ClickHouse is not in use: ask your own server for a user that can read it');
  return withStore(settings, async ({ embedded }) => {
    const { httpPort, nativePort, user, password } = embedded as NonNullable<typeof embedded>;
    const values = {
      HOST: '127.0.0.1',
      HTTP_PORT: httpPort,
      NATIVE_PORT: nativePort,
      DATABASE,
      USER: user,
      PASSWORD: password,
    };
    for (const [name, value] of Object.entries(values)) process.stdout.write(`CLICKHOUSE_${name}=${value}\n`);
    if (!settings.clickhouse.httpPort && !settings.clickhouse.nativePort)
      process.stderr.write(
        'These ports may change at a restart: fix one with clickhouse.http_port or clickhouse.native_port.\n',
      );
  });
}
