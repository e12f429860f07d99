export const ROLES = ['receiver', 'processor', 'web'] as const;

export type Role = (typeof ROLES)[number];
