// One chart over time. dygraphs draws its axes, lines and bands; the marks, the readout and the input are ours, so
// that a mouse, a finger and the keys all do the same, and no user's text passes through the library's markup.
'use strict';

Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];

class TimeChart {
  // Each line is {name, colour, points, marks}; a point is {x, value, low, high, ...} and a mark {x, kind, label, tone}.
  // A mark that is `confirmed` keeps its night on the scale.
  // `view` has the window [first, last] of x, the unit, the scale, dateAt(x) if x is no time, and what to do:
  // describe(line, point), pick(line, point) and zoom(window).
  constructor(title, lines, view) {
    this.lines = lines;
    this.view = view;
    this.stops = lines.flatMap(line => line.points.filter(point => this.shows(point.x)).map(point => ({line, point})))
      .sort((a, b) => a.point.x - b.point.x);
    this.plot = element('div', {className: 'drawing'});
    this.marks = element('div', {className: 'marks'});
    this.cursor = element('i', {className: 'cursor', hidden: true});
    this.selection = element('i', {className: 'selection', hidden: true});
    this.readout = element('div', {className: 'readout', role: 'status'});
    this.surface = element('div', {className: 'surface', tabIndex: 0, role: 'application',
                                   ariaLabel: `Chart of ${title}. Arrow keys read the nights, and Enter compares them.`},
                           this.plot, this.marks, this.selection, this.cursor);
    const keys = lines.map(line => element('span', {className: `swatch c${line.colour}`}, line.name));
    this.node = element('figure', {className: 'chart'}, element('figcaption', {}, ...keys), this.surface, this.readout);
  }

  shows(x) {
    return x >= this.view.window[0] && x <= this.view.window[1];
  }

  valueRange() {
    const ends = this.lines.flatMap(line => {
      const points = line.points.filter(point => this.shows(point.x) && point.value !== null);
      if (points.length === 0) {
        return [];
      }
      const values = points.map(point => point.value), spread = median(points.map(point => point.high - point.low)) / 2;
      const [low, high] = this.view.scale === 'fit' ? usualRange(values) : [Math.min(...values), Math.max(...values)];
      const confirmed = points.filter(point => line.marks.some(mark => mark.confirmed && mark.x === point.x));
      return [Math.max(low - spread, low < 0 ? -Infinity : 0), high + spread, ...confirmed.map(point => point.value)];
    });
    ends.push(...this.view.unit === 'change' ? [1] : this.view.scale === 'zero' || ends.length === 0 ? [0] : []);
    const low = Math.min(...ends), high = Math.max(...ends);
    // A steady figure is drawn as steady, not magnified until its last digit fills the chart.
    const margin = Math.max(0.08 * (high - low), (0.02 * Math.abs(high) - (high - low)) / 2) || 1;
    return [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
  }

  // Once the node is in the page.
  draw() {
    const {unit, window: [first, last], dateAt} = this.view;
    this.range = this.valueRange();
    const [size, suffix] = unit === 'change' ? [0.01, '%'] : prefixOf(Math.max(...this.range.map(Math.abs)), unit);
    this.scaled = value => (unit === 'change' ? value - 1 : value) / size;
    const rows = new Map([first, last].map(x => [x, this.lines.map(() => null)]));
    // A canvas gives up on coordinates that are far outside it.
    const height = this.range[1] - this.range[0];
    const near = value => this.scaled(Math.min(Math.max(value, this.range[0] - 50 * height), this.range[1] + 50 * height));
    this.lines.forEach((line, column) => {
      for (const {x, low, value, high} of line.points.filter(point => point.value !== null)) {
        rows.set(x, rows.get(x) ?? this.lines.map(() => null));
        rows.get(x)[column] = [low, value, high].map(near);
      }
    });
    const style = getComputedStyle(this.node), colour = name => style.getPropertyValue('--' + name).trim();
    const margin = 0.015 * (last - first) || (dateAt ? 1 : 86400e3);
    const yLabel = tick => {
      const y = Math.abs(tick) < 1e-9 * height / size ? 0 : tick, ordinary = y === 0 || (Math.abs(y) > 1e-5 && Math.abs(y) < 1e7);
      const digits = y.toLocaleString('en', {maximumSignificantDigits: 8, notation: ordinary ? 'standard' : 'scientific'});
      return (unit === 'change' && y > 0 ? '+' : '') + digits + suffix;
    };
    const data = [...rows].sort((a, b) => a[0] - b[0]).map(([x, cells]) => [dateAt ? x : new Date(x), ...cells]);
    this.graph = new Dygraph(this.plot, data, {
      labels: ['x', ...this.lines.map((_, column) => 'line' + column)],
      colors: this.lines.map(line => colour('c' + line.colour)),
      customBars: true, connectSeparatedPoints: true, fillAlpha: 0.16, strokeWidth: 1.6,
      drawPoints: this.stops.length <= 100 * this.lines.length, pointSize: 2.2, highlightCircleSize: 0,
      interactionModel: {}, labelsUTC: true,
      dateWindow: [first - margin, last + margin], valueRange: this.range.map(this.scaled),
      gridLineColor: colour('line'), gridLineWidth: 1, axisLineColor: colour('line'), axisLabelFontSize: 11,
      axes: {
        x: {drawGrid: false, pixelsPerLabel: dateAt ? 90 : 62, axisLabelWidth: 76, ...dateAt && {axisLabelFormatter: dateAt}},
        y: {axisLabelWidth: 62, pixelsPerLabel: 44, axisLabelFormatter: yLabel},
      },
      drawCallback: graph => this.placeMarks(graph),
    });
    this.listen();
  }

  destroy() {
    this.graph.destroy();
  }

  placeMarks(graph) {
    const place = (className, x, text) => {
      const mark = element('i', {className}, text && element('b', {}, text));
      mark.style.left = graph.toDomXCoord(x) + 'px';
      return mark;
    };
    const placed = [];
    let room = Infinity; // labels that would overlap give way to the newer one
    for (const mark of this.lines.flatMap(line => line.marks).filter(own => this.shows(own.x)).sort((a, b) => b.x - a.x)) {
      const left = graph.toDomXCoord(mark.x), crowded = mark.kind === 'change' && left > room;
      room = mark.kind === 'change' && !crowded ? left - 56 : room;
      placed.push(place(`${mark.kind} ${mark.tone ?? ''}`, mark.x, crowded ? null : mark.label));
    }
    for (const {line, point} of this.stops.filter(stop => stop.point.value !== null)) {
      if (point.value > this.range[1] || point.value < this.range[0]) {
        const above = point.value > this.range[1];
        placed.push(place(`${above ? 'above' : 'below'} c${line.colour}`, point.x, above ? '▲' : '▼'));
      }
    }
    this.marks.replaceChildren(...placed);
  }

  // The stop nearest to a place on the surface: in time first, and between machines by height.
  stopAt(left, top) {
    const across = stop => Math.abs(this.graph.toDomXCoord(stop.point.x) - left);
    const down = stop => stop.point.value === null ? 1e9 : Math.abs(this.graph.toDomYCoord(this.scaled(stop.point.value)) - top);
    const nearest = (stops, distance) => stops.reduce((best, stop) => distance(stop) < distance(best) ? stop : best, stops[0]);
    const each = this.lines.map(line => nearest(this.stops.filter(stop => stop.line === line), across)).filter(Boolean);
    const least = Math.min(...each.map(across));
    return this.stops.indexOf(nearest(each.filter(stop => across(stop) <= least + 8), down));
  }

  read(place) {
    this.place = place;
    const stop = this.stops[place];
    this.cursor.hidden = !stop;
    this.readout.replaceChildren(...stop ? this.view.describe(stop.line, stop.point) : []);
    if (!stop) {
      return;
    }
    const left = this.graph.toDomXCoord(stop.point.x), area = this.graph.getArea();
    const top = stop.point.value === null ? area.h : this.graph.toDomYCoord(this.scaled(stop.point.value));
    this.cursor.className = `cursor c${stop.line.colour}`;
    this.cursor.style.left = left + 'px';
    this.cursor.style.setProperty('--top', Math.min(Math.max(top, 0), area.h) + 'px');
    const width = this.readout.offsetWidth;
    this.readout.style.left = Math.max(0, left + 14 + width > this.node.clientWidth ? left - 14 - width : left + 14) + 'px';
  }

  pick() {
    const stop = this.stops[this.place];
    if (stop) {
      this.view.pick(stop.line, stop.point);
    }
  }

  listen() {
    const spot = event => {
      const box = this.surface.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    let start = null;
    const isDrag = left => start !== null && Math.abs(left - start) > 6;
    const rest = () => {
      start = null;
      this.selection.hidden = true;
    };
    this.surface.onpointerdown = event => {
      if (event.button === 0) {
        start = spot(event)[0];
        this.surface.setPointerCapture(event.pointerId);
        this.surface.focus({preventScroll: true});
      }
    };
    this.surface.onpointermove = event => {
      const [left, top] = spot(event);
      this.selection.hidden = !isDrag(left);
      Object.assign(this.selection.style, {left: Math.min(left, start) + 'px', width: Math.abs(left - start) + 'px'});
      this.read(this.stopAt(left, top));
    };
    this.surface.onpointerup = event => {
      const [left, top] = spot(event), from = start, dragged = isDrag(left);
      rest();
      if (dragged) {
        this.view.zoom([Math.min(from, left), Math.max(from, left)].map(x => this.graph.toDataXCoord(x)));
      } else if (from !== null) {
        this.read(this.stopAt(left, top));
        this.pick();
      }
    };
    this.surface.onpointercancel = rest;
    this.surface.onpointerleave = event => event.pointerType === 'mouse' && this.read(-1);
    this.surface.onblur = () => this.read(-1);
    this.surface.onkeydown = event => this.press(event);
  }

  press(event) {
    const last = this.stops.length - 1, [first, end] = this.view.window;
    const step = by => this.read(this.stops[this.place] ? Math.min(Math.max(this.place + by, 0), last) : last);
    const centre = this.stops[this.place]?.point.x ?? end;
    const zoom = factor => this.view.zoom([centre - factor * (centre - first), centre + factor * (end - centre)]);
    const action = new Map(Object.entries({
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), PageUp: () => step(-10), PageDown: () => step(10),
      Home: () => this.read(0), End: () => this.read(last), Enter: () => this.pick(), ' ': () => this.pick(),
      '+': () => zoom(0.5), '=': () => zoom(0.5), '-': () => this.view.zoom([1.5 * first - 0.5 * end, 1.5 * end - 0.5 * first]),
      0: () => this.view.zoom(null), Escape: () => this.view.zoom(null),
    })).get(event.key);
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
