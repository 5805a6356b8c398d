// Links, sorted tables and listings. A user's text reaches the page only as text.
'use strict';

/** Opens what a link names, and in a listing marks its source line on both sides. */
function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  const folded = target.closest('details');
  if (folded) folded.open = true;
  const listing = target.closest('.source');
  (listing ?? target).scrollIntoView();
  if (!listing) return target.querySelector('summary')?.focus({preventScroll: true});
  if (target.hidden) search(listing, listing.querySelector('input').value = '');
  choose(listing, target);
  scrollPaneTo(target);
  focusRow(target);
}

function follow(id) {
  if (location.hash === `#${id}`) reveal(id);
  else location.hash = id;
}

function scrollPaneTo(row) {
  const pane = row.closest('.panes > div');
  pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

/** Only one row of a pane is a stop for the Tab key, and the arrows move among the rest. */
function focusRow(row) {
  row.parentNode.querySelector('[tabindex]')?.removeAttribute('tabindex');
  row.tabIndex = 0;
  row.focus({preventScroll: true});
}

/** A source line leads to its hottest instruction, and an instruction to its line. */
function choose(listing, chosen) {
  const {line, hottest} = chosen.dataset;
  const rows = [...listing.querySelectorAll('tbody tr')];
  for (const row of rows) row.classList.toggle('chosen', row === chosen || (!!line && row.dataset.line === line));
  const other = hottest ? rows.find(row => row.id.endsWith(hottest)) : listing.querySelector('.lines .chosen');
  if (other) scrollPaneTo(other);
  for (const row of rows) row.ariaCurrent = row === chosen || row === other ? 'true' : null;
}

/** An instruction stays if each word is in its row, its source line or its findings. */
function search(listing, text) {
  const words = text.toLowerCase().split(/\s+/);
  const textOf = row => [...row.cells].map(cell => cell.textContent).join(' ');
  const sources = new Map([...listing.querySelectorAll('.lines tbody tr')].map(row => [row.dataset.line, textOf(row)]));
  for (const row of listing.querySelectorAll('.instructions tbody tr')) {
    const whole = `${textOf(row)} ${sources.get(row.dataset.line) ?? ''} ${row.title}`.toLowerCase();
    row.hidden = !words.every(word => whole.includes(word));
  }
}

function setUpListing(listing) {
  listing.querySelector('input').addEventListener('input', ({target}) => search(listing, target.value));
  for (const body of listing.querySelectorAll('tbody')) {
    if (body.rows.length > 0) body.rows[0].tabIndex = 0;
    body.addEventListener('click', ({target}) => {
      focusRow(target.closest('tr'));
      choose(listing, target.closest('tr'));
    });
    body.addEventListener('keydown', event => {
      if (event.key === 'Enter') return choose(listing, event.target);
      const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20}[event.key];
      if (!step) return;
      event.preventDefault();
      const shown = [...body.rows].filter(row => !row.hidden);
      const next = shown[clamp(shown.indexOf(event.target) + step, 0, shown.length - 1)];
      focusRow(next);
      next.scrollIntoView({block: 'nearest'});
    });
  }
}

/** Numbers start with the largest, and words from A. */
function sortBy(heading) {
  const isNumber = heading.matches('.number, .heat');
  const ascends = heading.ariaSort ? heading.ariaSort === 'descending' : !isNumber;
  for (const each of heading.parentNode.cells) each.ariaSort = null;
  heading.ariaSort = ascends ? 'ascending' : 'descending';
  const textOf = row => row.cells[heading.cellIndex].textContent;
  const numberOf = row => parseFloat(textOf(row).replaceAll(',', '')) || 0;
  const order = (a, b) => isNumber ? numberOf(a) - numberOf(b) : textOf(a).localeCompare(textOf(b));
  const body = heading.closest('table').tBodies[0];
  body.append(...[...body.rows].sort((a, b) => ascends ? order(a, b) : order(b, a)));
}

document.querySelectorAll('.source').forEach(setUpListing);
for (const element of document.querySelectorAll('.tracks')) element.tracks = new Tracks(element, follow);
document.addEventListener('click', event => {
  const heading = event.target.closest('th:has(button)');
  if (heading) sortBy(heading);
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  follow(link.getAttribute('href').slice(1));
});
addEventListener('hashchange', () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));
