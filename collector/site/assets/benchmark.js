// The page of one benchmark. All that it shows follows from its data and from the address.
'use strict';

addEventListener('DOMContentLoaded', () => {
  const {commitUrl, metrics, machines} = JSON.parse(byId('data').textContent);
  const tones = {regressed: 'bad', improved: 'good', suspect: 'warning', failed: 'bad'};
  const symbols = {annotation: '◆', culprit: '●', accepted: '✓', context: '■', failed: '✕'};

  // A night is known by its stamp: its time in milliseconds, moved on a little where several share one.
  for (const machine of machines) {
    let last = -Infinity;
    machine.stamps = machine.times.map(time => last = Math.max(last + 1, 1000 * time));
    machine.of = metric => machine.traces.find(trace => metrics[trace.metric] === metric);
  }
  const stamps = [...new Set(machines.flatMap(machine => machine.stamps))].sort((a, b) => a - b);
  const ranks = new Map(stamps.map((stamp, rank) => [stamp, rank]));
  // Commits that were all measured on one day would be a single line on an axis of dates.
  const usualAxis = machines.some(({times}) => 2 * new Set(times).size <= times.length) ? 'nights' : 'dates';
  const nameOf = ({machine, night}) => isoTime(machine.stamps[night]) + (machines.length > 1 ? '@' + machine.name : '');
  let view, charts = [];

  function nightNamed(name) {
    const [, time, machineName] = /^([^@]*)@?(.*)$/s.exec(name ?? '');
    const machine = machineName ? machines.find(own => own.name === machineName) : machines[0];
    const night = machine?.stamps.indexOf(Date.parse(time)) ?? -1;
    return night < 0 ? null : {machine, night};
  }

  function readView() {
    const oneOf = (name, choices) => choices.includes(address.get(name)) ? address.get(name) : choices[0];
    const metric = metrics.find(own => own.name === address.get('metric')) ?? metrics[0];
    const measuring = machines.filter(machine => machine.of(metric));
    const wanted = measuring.filter(machine => !address.all('hide').includes(machine.name));
    const shown = wanted.length > 0 ? wanted : measuring;
    const within = stamps.filter(stamp => !(stamp < Date.parse(address.get('from')) || stamp > Date.parse(address.get('to'))));
    const span = within.length > 0 ? within : stamps;
    const hasPairs = shown.some(machine => machine.of(metric).paired);
    return {
      metric, measuring, shown, hasPairs, from: span[0], to: span.at(-1),
      show: oneOf('show', hasPairs ? ['values', 'paired'] : ['values']),
      layout: oneOf('layout', ['apart', 'together']),
      scale: oneOf('scale', ['fit', 'all', 'zero']),
      axis: oneOf('axis', [usualAxis, 'dates', 'nights']),
      a: nightNamed(address.get('a')), b: nightNamed(address.get('b')),
    };
  }

  function change(changes) {
    address.set(changes);
    render();
  }

  function commitOf({machine, night}) {
    const commit = machine.commits[night], text = shortCommit(commit);
    return commit && commitUrl ? element('a', {className: 'hash', href: commitUrl.split('{commit}').join(encodeURIComponent(commit))}, text)
                               : element('span', {className: 'hash'}, text);
  }

  function figureAt(trace, night, unit) {
    const value = trace?.values[night] ?? null, spread = trace?.spreads[night] ?? null;
    if (value === null) {
      return [element('span', {className: 'faint'}, 'no value')];
    }
    const deviation = spread === null ? '' : value === 0 ? quantity(spread, unit) : (100 * spread / Math.abs(value)).toFixed(1) + '%';
    return [quantity(value, unit), deviation && element('span', {className: 'faint'}, ' ±' + deviation)];
  }

  // What happened on a machine: the changes of the metric in view, and what concerns every metric.
  function eventsOn(machine) {
    const {unit} = view.metric;
    const changes = machine.of(view.metric).changes.map(({night, before, after, verdict, remark}) => ({
      night, kind: 'change', confirmed: verdict === 'regressed', tone: tones[verdict], label: changeBetween(before, after, unit),
      text: `${verdict}: ${quantity(before, unit)} → ${quantity(after, unit)}${remark ? '; ' + remark : ''}`,
    }));
    const others = machine.events.map(event => ({...event, tone: tones[event.kind], label: symbols[event.kind]}));
    return [...changes, ...others].map(event => ({...event, machine}));
  }

  function lineOf(machine, xOf) {
    const trace = machine.of(view.metric), events = eventsOn(machine), eventful = new Set(events.map(event => event.night));
    const points = machine.stamps.map((stamp, night) => {
      const value = trace.values[night], spread = trace.spreads[night] ?? 0, pair = trace.paired?.[night];
      return view.show === 'paired' ? {x: xOf(stamp), night, value: pair?.[0] ?? null, low: pair?.[1] ?? pair?.[0], high: pair?.[2] ?? pair?.[0]}
                                    : {x: xOf(stamp), night, value, low: value - spread, high: value + spread};
    }).filter(point => point.value !== null || eventful.has(point.night));
    const picks = [['A', view.a], ['B', view.b]].filter(([, pick]) => pick?.machine === machine)
      .map(([label, {night}]) => ({night, kind: 'pick', label}));
    const marks = [...events, ...picks].map(mark => ({...mark, x: xOf(machine.stamps[mark.night])}));
    return {name: machine.name, colour: machine.colour, machine, trace, events, points, marks};
  }

  function describe({machine, trace, events}, {night}) {
    const {unit} = view.metric, value = trace.values[night], pair = trace.paired?.[night];
    const earlier = trace.values.slice(0, night).findLast(own => own !== null);
    const line = (className, ...parts) => element('div', {className}, ...parts);
    const interval = pair && pair[1] !== null ? ` [${percentChange(pair[1])}, ${percentChange(pair[2])}]` : '';
    return [
      line('figure', ...figureAt(trace, night, unit)),
      value !== null && earlier !== undefined && line('faint', `${changeBetween(earlier, value, unit)} on the night before`),
      pair && line('faint', `${percentChange(pair[0])}${interval} on its reference`),
      line('', minuteOf(machine.stamps[night]), ' ', element('span', {className: 'hash'}, shortCommit(machine.commits[night]))),
      machine.subjects[night] && line('', machine.subjects[night]),
      machines.length > 1 && line('faint', machine.name),
      ...events.filter(event => event.night === night).map(event => line(event.tone ?? '', `${event.label} ${event.text}`)),
    ].filter(Boolean);
  }

  // The first night picked is compared with the newest, until a second is.
  function pick({machine}, {night}) {
    const picked = {machine, night}, stampOf = own => own.machine.stamps[own.night];
    const [a, b] = view.a && !view.b ? [view.a, picked].sort((x, y) => stampOf(x) - stampOf(y)) : [picked];
    change({a: nameOf(a), b: b && nameOf(b)});
  }

  function drawCharts() {
    const xOf = stamp => view.axis === 'nights' ? ranks.get(stamp) : stamp;
    const zoom = window => {
      const inside = stamps.filter(stamp => !window || (xOf(stamp) >= window[0] && xOf(stamp) <= window[1]));
      if (inside.length > 1) {
        change({from: inside[0] > stamps[0] && isoTime(inside[0]), to: inside.at(-1) < stamps.at(-1) && isoTime(inside.at(-1))});
      }
    };
    const common = {
      window: [xOf(view.from), xOf(view.to)], unit: view.show === 'paired' ? 'change' : view.metric.unit, scale: view.scale,
      dateAt: view.axis === 'nights' && (x => x in stamps ? dayOf(stamps[x]) : ''), describe, pick, zoom,
    };
    const lines = view.shown.map(machine => lineOf(machine, xOf));
    const focused = charts.findIndex(chart => chart.surface === document.activeElement);
    const reading = charts[focused]?.stops[charts[focused].place];
    charts.forEach(chart => chart.destroy());
    charts = (view.layout === 'together' ? [lines] : lines.map(line => [line])).map(own => new TimeChart(view.metric.name, own, common));
    byId('charts').replaceChildren(...charts.map(chart => chart.node));
    charts.forEach(chart => chart.draw());
    charts[focused]?.surface.focus({preventScroll: true});
    charts[focused]?.read(charts[focused].stops.findIndex(({line, point}) => line.machine === reading?.line.machine && point.night === reading.point.night));
  }

  function button(id, pressed, changes, ...content) {
    return element('button', {id, ariaPressed: pressed, onclick: () => change(changes)}, ...content);
  }

  function showMetrics() {
    byId('metrics').replaceChildren(...metrics.map((metric, place) => {
      const trace = (view.shown.find(machine => machine.of(metric)) ?? machines.find(machine => machine.of(metric))).of(metric);
      const newest = trace.values.findLast(value => value !== null);
      const verdict = machines.map(machine => machine.of(metric)?.verdict).find(own => own in tones);
      return button('metric-' + place, metric === view.metric, {metric: metric.name}, element('span', {className: 'faint'}, metric.name),
                    element('b', {}, newest === undefined ? 'no value' : quantity(newest, metric.unit),
                            verdict && element('small', {className: tones[verdict]}, ' ' + verdict)));
    }));
  }

  function showControls() {
    const group = (ariaLabel, buttons) => element('div', {className: 'choices', role: 'group', ariaLabel}, ...buttons);
    const choice = (name, title, options) => group(title, Object.entries(options).map(([value, text]) =>
      button(`${name}-${value}`, view[name] === value, {[name]: value}, text)));
    const periods = Object.entries({'30 days': 30, '90 days': 90, '1 year': 365, 'All': Infinity}).flatMap(([text, days]) => {
      const from = stamps.find(stamp => stamp >= stamps.at(-1) - days * 86400e3), whole = from === stamps[0];
      return whole && days < Infinity ? [] : button('period-' + days, view.from === from && view.to === stamps.at(-1), {from: !whole && isoTime(from), to: ''}, text);
    });
    const toggles = view.measuring.map(machine => {
      const hide = view.measuring.filter(own => view.shown.includes(own) === (own === machine)).map(own => own.name);
      return button('machine-' + machines.indexOf(machine), view.shown.includes(machine), {hide},
                    element('span', {className: `swatch c${machine.colour}`}, machine.name));
    });
    byId('controls').replaceChildren(...[
      group('Period', periods),
      view.hasPairs && choice('show', 'Figures', {values: 'Values', paired: 'Against the reference'}),
      choice('scale', 'Scale', {fit: 'Usual range', all: 'Every night', zero: 'From zero'}),
      choice('axis', 'Spacing', {dates: 'By date', nights: 'Evenly'}),
      toggles.length > 1 && group('Machines', toggles),
      toggles.length > 1 && choice('layout', 'Layout', {apart: 'Side by side', together: 'Overlaid'}),
    ].filter(Boolean));
  }

  const cell = (className, ...content) => element('td', {className}, ...content);

  // Two nights differ by chance too, and by more than the runs within each suggest.
  function judge(metric, trace, before, after) {
    const scaled = before > 0 && after > 0, difference = scaled ? Math.log(after / before) : after - before;
    if (difference === 0) {
      return ['faint', 'the same'];
    }
    if (!scaled || trace.noise === null) {
      return ['faint', 'the noise is not known'];
    }
    if (Math.abs(difference) <= 3 * Math.SQRT2 * trace.noise) {
      return ['faint', 'within the noise'];
    }
    if (Math.abs(difference) <= Math.log1p(trace.threshold) || Math.abs(after - before) < trace.minChange) {
      return ['faint', 'within the threshold'];
    }
    const worse = (difference > 0) === (metric.better === 'lower');
    return metric.better === 'neither' ? ['', 'beyond the noise'] : worse ? ['bad', 'worse, beyond the noise'] : ['good', 'better, beyond the noise'];
  }

  function showComparison() {
    const machine = (view.a ?? view.b)?.machine ?? view.shown[0], values = machine.of(view.metric)?.values ?? [];
    const measuredBefore = end => Math.max(0, values.slice(0, end).findLastIndex(value => value !== null));
    const b = view.b ?? {machine, night: measuredBefore(Infinity)}, a = view.a ?? {machine, night: measuredBefore(b.night)};
    for (const [side, night] of Object.entries({a, b})) {
      byId('night-' + side).value = nameOf(night);
      byId('night-' + side).onchange = event => change({a: nameOf(a), b: nameOf(b), [side]: event.target.value});
      byId('commit-' + side).replaceChildren(commitOf(night));
    }
    byId('differences').replaceChildren(...metrics.filter(metric => a.machine.of(metric) || b.machine.of(metric)).map(metric => {
      const [before, after] = [a, b].map(side => side.machine.of(metric)?.values[side.night] ?? null);
      const both = before !== null && after !== null;
      const [tone, remark] = !both ? ['', ''] : a.machine !== b.machine ? ['', 'different machines'] : judge(metric, a.machine.of(metric), before, after);
      return element('tr', {}, cell('t', metric.name), ...[a, b].map(side => cell('n', ...figureAt(side.machine.of(metric), side.night, metric.unit))),
                     cell('n ' + tone, both ? changeBetween(before, after, metric.unit) : ''), cell('judged faint', remark));
    }));
  }

  function showEvents() {
    const events = view.shown.flatMap(eventsOn).map(event => ({...event, stamp: event.machine.stamps[event.night]}))
      .filter(event => event.stamp >= view.from && event.stamp <= view.to && !event.repeated).sort((a, b) => b.stamp - a.stamp);
    byId('events').replaceChildren(...events.map((event, place) => {
      const {machine, night} = event;
      const earlier = machine.of(view.metric).values.slice(0, night).findLastIndex(value => value !== null);
      return element('li', {}, element('b', {className: event.tone ?? 'faint'}, event.label),
        element('div', {}, event.text, element('div', {className: 'faint'}, dayOf(event.stamp), ' ', commitOf(event), machines.length > 1 && ` on ${machine.name}`)),
        earlier >= 0 && element('button', {id: 'event-' + place, onclick: () => change({a: nameOf({machine, night: earlier}), b: nameOf(event)})}, 'Compare'));
    }));
    byId('no-events').hidden = events.length > 0;
  }

  function render() {
    const focused = document.activeElement.id;
    view = readView();
    showMetrics();
    showControls();
    drawCharts();
    showComparison();
    showEvents();
    byId('band').textContent = view.show === 'paired' ? 'its interval' : 'one standard deviation of its runs';
    byId(focused)?.focus({preventScroll: true});
  }

  if (metrics.length === 0) {
    return;
  }
  for (const side of ['a', 'b']) {
    byId('night-' + side).append(...machines.map(machine => element('optgroup', {label: machine.name},
      ...machine.stamps.map((stamp, night) => new Option(
        [dayOf(stamp), shortCommit(machine.commits[night]), machines.length > 1 ? machine.name : ''].join(' '), nameOf({machine, night}))).reverse())));
  }
  byId('interactive').hidden = false;
  addEventListener('hashchange', render);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', render);
  render();
});
