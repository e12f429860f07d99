/** What the server hands to `assets/web/charts.js`: stacked bars over time. */
export interface ChartData {
  unit: 'count' | 'cost' | 'share';
  /** A click on a bar opens its series' `href` with its slot's `range` as the period. */
  slots: { label: string; range: { from?: string; to?: string } }[];
  series: { label: string; fill: string; values: number[]; href: string }[];
}
