// Searches and sorts the tiles of all benchmarks.
'use strict';

addEventListener('DOMContentLoaded', () => {
  const list = byId('tiles'), search = byId('search'), sort = byId('sort'), reverse = byId('reverse');
  const filters = [...byId('filters').children];
  const tiles = [...list.children].map((node, place) => ({node, place, text: node.dataset.name.toLowerCase()}));
  const names = new Intl.Collator('en', {numeric: true});
  const largestFirst = field => (a, b) => (b.node.dataset[field] ?? -1e300) - (a.node.dataset[field] ?? -1e300);
  const orders = new Map(Object.entries({
    attention: (a, b) => a.place - b.place,
    name: (a, b) => names.compare(a.text, b.text),
    change: largestFirst('change'),
    changed: largestFirst('changed'),
    noise: largestFirst('noise'),
    value: largestFirst('value'),
  }));

  function show() {
    const order = orders.has(address.get('sort')) ? address.get('sort') : 'attention';
    const reversed = address.get('order') === 'reversed', status = address.get('status') ?? '';
    const query = address.get('q') ?? '', words = query.toLowerCase().split(/\s+/);
    if (search.value !== query) {
      search.value = query;
    }
    sort.value = order;
    reverse.ariaPressed = reversed;
    filters.forEach(button => button.ariaPressed = button.value === status);
    const shown = tiles
      .filter(tile => words.every(word => tile.text.includes(word)) && (!status || tile.node.dataset.status === status))
      .sort((a, b) => (reversed ? -1 : 1) * (orders.get(order)(a, b) || a.place - b.place));
    const fragment = document.createDocumentFragment();
    shown.forEach(tile => fragment.append(tile.node));
    list.replaceChildren(fragment);
    byId('count').textContent = shown.length === 0 ? 'No benchmark matches.' : `${shown.length} of ${tiles.length}`;
  }
  const change = changes => {
    address.set(changes);
    show();
  };

  search.oninput = () => change({q: search.value});
  search.addEventListener('keydown', event => event.key === 'Enter' && list.querySelector('a')?.click());
  sort.onchange = () => change({sort: sort.value === 'attention' ? '' : sort.value});
  reverse.onclick = () => change({order: address.get('order') ? '' : 'reversed'});
  filters.forEach(button => button.onclick = () => change({status: button.value}));
  addEventListener('keydown', event => {
    if (event.key === '/' && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
  addEventListener('hashchange', show);
  byId('tools').hidden = false;
  show();
});
