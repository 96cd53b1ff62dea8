// What every page uses. Text reaches a page as text nodes only, never as markup.
'use strict';

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child !== null && child !== undefined && child !== false));
  return made;
}
const byId = id => document.getElementById(id);

// The view lives in the address, so that a link or a reload shows the same.
const address = {
  get: name => new URLSearchParams(location.hash.slice(1)).get(name),
  all: name => new URLSearchParams(location.hash.slice(1)).getAll(name),
  // An empty value takes its name out; a list repeats it.
  set(changes) {
    const view = new URLSearchParams(location.hash.slice(1));
    for (const [name, values] of Object.entries(changes)) {
      view.delete(name);
      [values].flat().filter(Boolean).forEach(value => view.append(name, value));
    }
    const text = view.toString().replace(/%3A/g, ':').replace(/%40/g, '@');
    history.replaceState(null, '', text ? '#' + text : location.pathname + location.search);
  },
};

// Ages are worked out when a page is read, so that a site which is no longer written shows it.
addEventListener('DOMContentLoaded', () => {
  for (const time of document.querySelectorAll('time[data-overdue]')) {
    const hours = (Date.now() - Date.parse(time.dateTime)) / 3600e3;
    const overdue = Date.now() > Date.parse(time.dataset.overdue);
    const age = hours < 1 ? 'just now' : hours < 48 ? `${Math.floor(hours)} h ago` : `${Math.floor(hours / 24)} days ago`;
    time.after(element('span', {className: overdue ? 'age warning' : 'age faint'}, ` · ${age}${overdue ? ', overdue' : ''}`));
    if (overdue && time.closest('.lead')) {
      time.closest('.lead').after(element('p', {className: 'verdict warning'}, `This page is out of date: its newest night was ${age}`));
    }
  }
});
