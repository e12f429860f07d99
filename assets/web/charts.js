/** @import { ChartData } from '../../src/web/parts/chart-data.ts' */

/** @type {typeof import('chart.js').Chart} */
const Chart = Reflect.get(window, 'Chart');

/** @type {Record<ChartData['unit'], Intl.NumberFormatOptions>} */
const FORMATS = {
  count: { notation: 'compact', maximumFractionDigits: 1 },
  cost: { style: 'currency', currency: 'USD', maximumSignificantDigits: 3 },
  share: { style: 'percent', maximumSignificantDigits: 2 },
};

/** @param {string} name */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {HTMLCanvasElement} canvas */
function draw(canvas) {
  /** @type {ChartData} */
  const { unit, slots, series } = JSON.parse(canvas.dataset.chart ?? '');
  const format = new Intl.NumberFormat('en-US', FORMATS[unit]).format;
  /** @param {import('chart.js').ChartEvent} event */
  const barAt = ({ native }) =>
    native && chart.getElementsAtEventForMode(native, 'nearest', { intersect: true }, false)[0];
  Chart.getChart(canvas)?.destroy();
  /** @type {import('chart.js').Chart<'bar'>} */
  const chart = new Chart(canvas, {
    type: 'bar',
    data: {
      labels: slots.map(({ label }) => label),
      datasets: series.map(({ label, fill, values }) => ({
        label,
        data: values,
        backgroundColor: colour(`fill-${fill}`),
        categoryPercentage: 0.9,
        maxBarThickness: 48,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      onHover(event) {
        canvas.style.cursor = barAt(event) ? 'pointer' : '';
      },
      onClick(event) {
        const bar = barAt(event);
        if (!bar) return;
        const target = new URL(series[bar.datasetIndex]?.href ?? '', location.href);
        for (const [name, time] of Object.entries(slots[bar.index]?.range ?? {})) target.searchParams.set(name, time);
        location.assign(target);
      },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
        y: {
          stacked: true,
          border: { display: false },
          ticks: {
            maxTicksLimit: 5,
            callback: (value) => format(Number(value)),
            ...(unit === 'count' && { precision: 0 }),
          },
        },
      },
      plugins: {
        legend: { position: 'bottom', labels: { boxWidth: 9, boxHeight: 9 } },
        tooltip: {
          filter: ({ raw }) => raw !== 0,
          callbacks: { label: ({ dataset, raw }) => ` ${dataset.label}: ${format(Number(raw))}` },
        },
      },
    },
  });
}

function drawAll() {
  Chart.defaults.color = colour('quiet');
  Chart.defaults.borderColor = colour('line');
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.font.size = 11;
  for (const canvas of document.querySelectorAll('canvas')) draw(canvas);
}

drawAll();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawAll);
