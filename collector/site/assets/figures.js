// Figures and dates as people read them, in the manner of pmubench's reports.
'use strict';

const prefixes = new Map(Object.entries({
  seconds: [[1e-9, ' ns'], [1e-6, ' µs'], [1e-3, ' ms'], [1, ' s']],
  bytes: [[1, ' B'], [2 ** 10, ' KiB'], [2 ** 20, ' MiB'], [2 ** 30, ' GiB'], [2 ** 40, ' TiB']],
  ratio: [[1, '']],
  percent: [[0.01, '%']],
  count: [[1, ''], [1e6, ' M'], [1e9, ' G'], [1e12, ' T'], [1e15, ' P']],
}));

// The size and the name of the multiple that suits a value. The name never holds a user's own unit.
function prefixOf(value, unit) {
  const known = prefixes.get(unit) ?? prefixes.get('count');
  return known.findLast(([size]) => Math.abs(value) >= size * 0.99995 || (value === 0 && size === 1)) ?? known[0];
}

function quantity(value, unit) {
  const [size, name] = prefixOf(value, unit), scaled = value / size;
  const whole = Math.abs(scaled) >= 1000 || (size === 1 && Number.isInteger(value) && unit !== 'seconds' && unit !== 'ratio');
  const digits = whole && Math.abs(scaled) < 1e7 ? Math.round(scaled).toLocaleString('en') : scaled.toPrecision(unit === 'percent' ? 3 : 4);
  return digits + name + (prefixes.has(unit) || !unit ? '' : ' ' + unit);
}

function percentChange(ratio) {
  const percent = 100 * (ratio - 1);
  if (ratio >= 10) {
    return ratio.toPrecision(3) + '×';
  }
  return Math.abs(percent) < 0.05 ? '0.0%' : (percent > 0 ? '+' : '') + percent.toFixed(percent >= 99.95 ? 0 : 1) + '%';
}

// A ratio where there is one, and else the difference.
function changeBetween(before, after, unit) {
  return before > 0 && after > 0 ? percentChange(after / before) : (after > before ? '+' : '') + quantity(after - before, unit);
}

const isoTime = stamp => new Date(stamp).toISOString().replace('.000Z', 'Z');
const dayOf = stamp => isoTime(stamp).split('T')[0];
const minuteOf = stamp => isoTime(stamp).replace('T', ' ').replace(/:\d\d(\.\d+)?Z$/, ' UTC');
const shortCommit = commit => /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 10) : commit;
const median = values => [...values].sort((a, b) => a - b)[values.length >> 1];

// The range of the values but for rare, single nights that lie far from their neighbours. `usual_range` draws the same
// line for the small charts.
function usualRange(values) {
  const sorted = [...values].sort((a, b) => a - b), rare = values.length < 6 ? 0 : Math.ceil(values.length / 10);
  const steady = [sorted[rare], sorted.at(-1 - rare), ...values.slice(2).map((_, i) => median(values.slice(i, i + 3)))];
  const bounds = list => [list.reduce((a, b) => Math.min(a, b)), list.reduce((a, b) => Math.max(a, b))];
  const [low, high] = bounds(steady), reach = 1.5 * Math.max(high - low, 0.05 * Math.abs(high));
  return bounds(values.filter(value => value >= low - reach && value <= high + reach));
}
