// Zooms and searches the flame graphs. Only the boxes on show become elements. The code is that of html_flame.cpp.
function decodeFlames({ names, boxes, step }) {
  const codes = boxes.trim().split(" ");
  const count = codes.length;
  const tree = {
    count, names: names.split("\n"), tone: new Map(), name: new Uint32Array(count), parent: new Int32Array(count),
    end: new Uint32Array(count), value: new Float64Array(count), baseline: new Float64Array(count),
  };
  const tones = { "+": "bad", "-": "good", "~": "warning" };
  let caller = -1;
  codes.forEach((code, box) => {
    const [, name, value = "0", baseline = "0", tone, levels = "0"] = /^(\w+)(?:=(\w+))?(?:\/(\w+))?([-+~])?(?:\^(\w+))?/.exec(code);
    tree.name[box] = parseInt(name, 36);
    tree.value[box] = parseInt(value, 36) * step;
    tree.baseline[box] = parseInt(baseline, 36) * step;
    tree.parent[box] = caller;
    tree.end[box] = box + 1;
    if (tone) {
      tree.tone.set(box, tones[tone]);
    }
    caller = box;
    for (let up = parseInt(levels, 36); up > 0; --up) {
      caller = tree.parent[caller];
    }
  });
  for (let box = count - 1; box > 0; --box) {
    const above = tree.parent[box];
    tree.value[above] += tree.value[box];
    tree.baseline[above] += tree.baseline[box];
    tree.end[above] = Math.max(tree.end[above], tree.end[box]);
  }
  tree.width = (box) => tree.value[box] + tree.baseline[box];
  tree.callees = (box) => {
    const found = [];
    for (let callee = box + 1; callee < tree.end[box]; callee = tree.end[callee]) {
      found.push(callee);
    }
    return found;
  };
  return tree;
}

function flameQuantity(value, unit) {
  if (unit !== "seconds") {
    return value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
  }
  const [scale, name] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([least]) => value >= least) ?? [1e-9, "ns"];
  return value === 0 ? "0 s" : `${(value / scale).toPrecision(4)} ${name}`;
}

function flamePercent(fraction) {
  return `${Number((100 * fraction).toPrecision(3))}%`;
}

function enhanceFlames(graph) {
  const mostRows = 48, mostOuterRows = 4, mostElements = 1000, fewestPixels = 3;
  const tree = decodeFlames(graph.dataset);
  const differential = graph.classList.contains("differential");
  const search = Object.assign(element("input", "filter"), { type: "search", placeholder: "Search functions" });
  const reset = Object.assign(element("button", "show-more"), { textContent: "Reset zoom" });
  const hint = element("span", "hint");
  const status = element("p", "status");
  const tools = element("div", "tools");
  let top = 0, chosen = 0, pixels = 0, shown = new Map(), matches = null, matchesBefore = null;

  function figures(box) {
    const { unit } = graph.dataset;
    const [before, after] = [tree.baseline[box], tree.value[box]];
    if (!differential) {
      return `${flameQuantity(after, unit)}, ${flamePercent(after / tree.value[0])}`;
    }
    const change = before > 0 ? `${after >= before ? "+" : ""}${flamePercent(after / before - 1)}` : "new";
    return `${flameQuantity(before, unit)} to ${flameQuantity(after, unit)}, ${change}${tree.tone.has(box) ? "" : ", within the noise"}`;
  }

  function describe(box) {
    status.replaceChildren(Object.assign(element("span", ""), { textContent: figures(box) }), tree.names[tree.name[box]]);
  }

  function boxElement(box, row, start, width) {
    const name = tree.names[tree.name[box]];
    let sum = 0;
    for (let at = 0; at < name.length; ++at) {
      sum += name.charCodeAt(at) < 127 ? name.charCodeAt(at) : 0;
    }
    const made = element("div", differential ? tree.tone.get(box) ?? "" : `h${sum % 5}`);
    made.style.cssText = `left:${100 * start}%;width:${100 * width}%;--row:${row}`;
    made.textContent = width * pixels > 24 ? name : "";
    made.title = name;
    made.box = box;
    made.classList.toggle("found", Boolean(matches?.[tree.name[box]]));
    shown.set(box, made);
    return made;
  }

  function draw() {
    const outer = [];
    for (let box = tree.parent[top]; box >= 0; box = tree.parent[box]) {
      outer.push(box);
    }
    outer.reverse().splice(1, Math.max(outer.length - mostOuterRows, 0));
    shown = new Map();
    pixels = graph.clientWidth || 1000;
    outer.forEach((box, row) => boxElement(box, row, 0, 1).classList.add("outer"));
    let row = outer.length;
    for (let level = [[top, 0]]; level.length > 0; ++row) {
      const next = [];
      const isLast = row + 1 >= mostRows;
      for (let [box, start] of level) {
        const made = boxElement(box, row, start, tree.width(box) / tree.width(top));
        for (const callee of tree.callees(box)) {
          const width = tree.width(callee) / tree.width(top);
          if (width * pixels >= fewestPixels && !isLast) {
            next.push([callee, start]);
          } else if (matches && matchesBefore[tree.end[callee]] > matchesBefore[callee]) {
            made.classList.add("holds");
          }
          start += width;
        }
      }
      // Where there are too many boxes, the widest go on.
      level = next.sort(([a], [b]) => tree.width(b) - tree.width(a)).slice(0, Math.max((mostElements - shown.size) / 4, 12));
    }
    graph.replaceChildren(...shown.values());
    graph.style.setProperty("--rows", row);
    reset.disabled = top === 0;
    shown.get(chosen)?.classList.add("chosen");
    describe(chosen);
  }

  function zoom(box) {
    top = chosen = box;
    draw();
  }

  // A box that is too narrow or too deep to be on show is zoomed to.
  function choose(box) {
    if (box === undefined || box < 0) {
      return;
    }
    if (!shown.has(box) || box < top) {
      zoom(box);
    } else {
      shown.get(chosen)?.classList.remove("chosen");
      shown.get(box).classList.add("chosen");
      describe(chosen = box);
    }
    shown.get(box).scrollIntoView({ block: "nearest" });
  }

  // The outermost boxes that match, so that recursion counts once.
  function matchingBoxes() {
    const found = [];
    for (let box = 1; matches && box < tree.count; box = matches[tree.name[box]] ? tree.end[box] : box + 1) {
      if (matches[tree.name[box]]) {
        found.push(box);
      }
    }
    return found;
  }

  function find() {
    const text = search.value.trim().toLowerCase();
    matches = text ? tree.names.map((name, index) => index > 0 && name.toLowerCase().includes(text)) : null;
    matchesBefore = new Uint32Array(tree.count + 1);
    for (let box = 0; matches && box < tree.count; ++box) {
      matchesBefore[box + 1] = matchesBefore[box] + matches[tree.name[box]];
    }
    const found = matchingBoxes();
    const shareIn = (costs) => flamePercent(found.reduce((sum, box) => sum + costs[box], 0) / (costs[0] || 1));
    const shares = differential ? `${shareIn(tree.baseline)} of the baseline, ${shareIn(tree.value)} of the candidate` : `${shareIn(tree.value)} of all`;
    hint.textContent = !matches ? "Click to zoom. Keys: arrows move, Enter zooms, Escape resets, / searches."
      : found.length > 0 ? `Matches: ${shares}. Enter zooms to each in turn.` : "No function matches.";
    draw();
  }

  function sibling(direction) {
    const all = chosen > 0 ? tree.callees(tree.parent[chosen]) : [];
    return all[all.indexOf(chosen) + direction];
  }

  const keys = {
    ArrowUp: () => choose(tree.parent[chosen]),
    ArrowDown: () => choose(tree.callees(chosen).sort((a, b) => tree.width(b) - tree.width(a))[0]),
    ArrowLeft: () => choose(sibling(-1)),
    ArrowRight: () => choose(sibling(1)),
    Enter: () => zoom(chosen),
    Escape: () => zoom(0),
    "/": () => search.focus(),
  };
  graph.addEventListener("keydown", (event) => {
    if (Object.hasOwn(keys, event.key) && !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  graph.addEventListener("click", (event) => event.target.box !== undefined && zoom(event.target.box));
  graph.addEventListener("mouseover", (event) => describe(event.target.box ?? chosen));
  graph.addEventListener("mouseleave", () => describe(chosen));
  reset.addEventListener("click", () => zoom(0));
  search.addEventListener("input", find);
  search.addEventListener("keydown", (event) => {
    const found = event.key === "Enter" ? matchingBoxes().sort((a, b) => tree.width(b) - tree.width(a)) : [];
    if (found.length > 0) {
      zoom(found[(found.indexOf(top) + 1) % found.length]);
    }
  });
  graph.tabIndex = 0;
  graph.setAttribute("role", "application");
  graph.setAttribute("aria-label", "Flame graph");
  search.setAttribute("aria-label", search.placeholder);
  status.setAttribute("aria-live", "polite");
  tools.append(search, reset, hint);
  graph.before(tools, status);
  find();
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".flames").forEach(enhanceFlames));
