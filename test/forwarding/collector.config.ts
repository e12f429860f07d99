import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['test/forwarding/*.interop.ts'], testTimeout: 180_000 } });
