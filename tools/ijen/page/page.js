// The page of `ijen watch`. All that comes from the VM goes in as text nodes, never as markup.
'use strict';

const SAMPLES_KEPT = 600;
const MOST_ALIKE = 100;
const SECONDS_BETWEEN_TREES = 5;
const MEGABYTE = 1024 * 1024;
const COLOURS = ['#2f7fd1', '#e8912d', '#3aa675', '#a26bd4', '#d1578a', '#7d8793'];

const byId = id => document.getElementById(id);
const millis = nanos => `${(nanos / 1e6).toFixed(1)} ms`;
const size = bytes => bytes < MEGABYTE ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / MEGABYTE).toFixed(1)} MB`;
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

async function ask(path, query = '') {
  const response = await fetch(`${path}?q=${encodeURIComponent(query)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Runs `work`, and shows its failure in the element of that id.
async function attempt(id, work) {
  try {
    await work();
  } catch (error) {
    byId(id).replaceChildren(
        element('span', 'alarm', error instanceof TypeError ? 'ijen watch has ended' : error.message));
  }
}

// The plots of memory and collections.

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = getComputedStyle(document.body).getPropertyValue('--faint');
Chart.defaults.borderColor = getComputedStyle(document.body).getPropertyValue('--line');
Chart.defaults.plugins.legend.position = 'bottom';
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 8, boxHeight: 8, padding: 6, font: {size: 11}});

function plotOverTime(id, unit) {
  return new Chart(byId(id), {
    type: 'line',
    options: {
      interaction: {mode: 'index', intersect: false},
      elements: {point: {radius: 0}, line: {borderWidth: 1.5}},
      plugins: {tooltip: {callbacks: {title: ([item]) => `${item.raw.x.toFixed(0)} s after the start`}}},
      scales: {
        x: {type: 'linear', ticks: {maxTicksLimit: 7, precision: 0, callback: at => `${at} s`}},
        y: {beginAtZero: true, suggestedMax: 1, title: {display: true, text: unit}, ticks: {maxTicksLimit: 6}},
      },
    },
  });
}

const heapPlot = plotOverTime('heap', 'MB');
const outsidePlot = plotOverTime('outside', 'MB');
const collectionsPlot = plotOverTime('collections', 'ms each second');
let samples = [];
let samplesSeen = 0;

// Each series is a label, and a function of a sample and the one before it.
function draw(plot, series) {
  series.forEach(([label, value], i) => {
    plot.data.datasets[i] ??= {label, borderColor: COLOURS[i], backgroundColor: COLOURS[i]};
    plot.data.datasets[i].data = samples.map((sample, n) => ({x: sample.at / 1e9, y: value(sample, samples[n - 1])}));
  });
  plot.update();
}

function showSamples(latest) {
  const area = (sample, id) => sample.areas.find(each => each.id === id);
  const used = id => [area(latest, id).name, sample => area(sample, id).used / MEGABYTE];
  draw(
      heapPlot, [...['eden', 'survivor', 'old'].map(used), ['Total', sample => area(sample, 'heap').total / MEGABYTE]]);
  draw(
      outsidePlot,
      [...['metaspace', 'code', 'direct', 'mapped'].map(used), ['Process', sample => sample.resident / MEGABYTE]]);
  draw(
      collectionsPlot,
      latest.collectors.map(
          ({name}, i) =>
              [name,
               (sample, before) => before ?
                   1000 * (sample.collectors[i].nanos - before.collectors[i].nanos) / (sample.at - before.at) :
                   null]));

  const heap = area(latest, 'heap');
  const sum = field => latest.collectors.reduce((total, collector) => total + collector[field], 0);
  byId('heap-now').textContent = `${size(heap.used)} used of at most ${size(heap.max)}`;
  byId('outside-now').textContent = `${size(latest.resident)} resident, ${area(latest, 'stacks').count} threads`;
  byId('collections-now').textContent = `${sum('count')} in ${millis(sum('nanos'))}`;
}

// The tree of loaders.

let tree = {classes: '', closed: '', at: -Infinity, loaders: []};
let leaks = new Map();
const opened = new Map();  // What the user has chosen, by id.

function pathText(path) {
  return path
      .map(
          ({link, object, times}, i) =>
              `${i > 0 ? '  ' : ''}${link}${times > 1 ? ` (${times} times)` : ''} → ${object}`)
      .join('\n');
}

function placed(row, depth, key, startsOpen) {
  row.style.marginLeft = `${Math.min(depth, 12) * 14}px`;
  row.open = opened.get(key) ?? startsOpen;
  row.firstChild.addEventListener('click', () => opened.set(key, !row.open));
  return row;
}

function loaderRow(loader) {
  const leak = leaks.get(loader.id);
  const state = leak ? element('span', 'alarm', `leaked: ${leak.held_by}`) :
                       element('span', 'faint', loader.closed ? 'closed' : '');
  const summary = element(
      'summary', '', element('span', '', loader.title), state,
      element('span', 'faint', `${counted(loader.classes, 'class', 'classes')}, ${size(loader.bytes)}`));
  const sources = loader.sources.map(({source, classes}) => `${source || 'generated'} (${classes})`);
  const row = element('details', leak ? 'leaked' : '', summary, element('pre', 'faint', sources.join('\n')));
  if (leak) row.append(element('pre', '', pathText(leak.path)));
  return placed(row, loader.depth, loader.id, leak !== undefined && leak === leaks.values().next().value);
}

// Loaders that are alike share a row, which opens to show them. A leaked one is never hidden.
function groupRow([first, ...rest]) {
  if (rest.length === 0) return loaderRow(first);
  const key = `like ${first.id}`;
  const summary = element('summary', 'faint', `${rest.length + 1} like ${first.title}`);
  const row = element(
      'details', '', summary, ...[first, ...rest].slice(0, MOST_ALIKE).map(loader => loaderRow({...loader, depth: 1})));
  return placed(row, first.depth, key, false);
}

function showLoaders() {
  const groups = [];
  for (const loader of tree.loaders) {
    const joins = loader.is_like_previous && !leaks.has(loader.id) && !leaks.has(groups.at(-1)[0].id);
    if (joins)
      groups.at(-1).push(loader);
    else
      groups.push([loader]);
  }
  byId('loaders').replaceChildren(...groups.map(groupRow));
  byId('loaders-now').textContent = `${tree.loaders.length}, of which ${leaks.size} leaked`;
}

// Searching for leaks stops the VM, so it is done unasked only when other loaders are closed than before.
async function refreshLoaders(searches) {
  tree.loaders = (await ask('loaders')).loaders;
  const closed = tree.loaders.filter(loader => loader.closed).map(loader => loader.id).join();
  if (searches || closed !== tree.closed) {
    leaks = new Map(closed || searches ? (await ask('leaks')).leaks.map(leak => [leak.loader.id, leak]) : []);
    tree.closed = closed;
  }
  showLoaders();
}

byId('find-leaks').addEventListener('click', async ({target}) => {
  target.disabled = true;
  await attempt('loaders-now', () => refreshLoaders(true));
  target.disabled = false;
});

// The search for a class.

function occasionView(label, {happened, work, during}) {
  if (!happened) return [];
  const lines = [...during.map(outer => `while ${outer}`), ...work.frames.map(frame => `at ${frame}`)];
  return [
    element('div', '', `${label} ${millis(work.start)} after the start, in thread "${work.thread}"`),
    element('pre', 'frames', lines.join('\n'))
  ];
}

function copyView(name, copy) {
  return element(
      'div', 'copy', element('h3', '', `${name}, of loader ${copy.loader_title}`),
      element('div', '', `From ${copy.from_image ? 'the boot image' : copy.source || 'no known file'}`),
      ...occasionView('Loaded', copy.loading),
      ...occasionView(copy.failed ? 'Failed to initialize' : 'Initialized', copy.initialization));
}

function suggestion(name) {
  const button = element('button', 'name', name);
  button.addEventListener('click', () => explain(byId('class').value = name));
  return button;
}

let latestQuestion = 0;

function explain(name) {
  const question = ++latestQuestion;
  byId('answer').replaceChildren(element('p', 'faint', 'Asking'));
  attempt('answer', async () => {
    const why = await ask('why', name);
    if (question !== latestQuestion) return;
    const absence = element('p', '', `${why.name} is not loaded.${why.near_names.length > 0 ? ' Did you mean:' : ''}`);
    byId('answer').replaceChildren(
        why.copies.length > 0 ? '' : absence, ...why.near_names.map(suggestion),
        ...why.copies.map(copy => copyView(why.name, copy)),
        ...why.faults.flatMap(
            ({fault,
              explanation}) => [element('h3', 'alarm', fault.error || fault.kind), element('pre', '', explanation)]));
  });
}

byId('search').addEventListener('submit', event => {
  event.preventDefault();
  explain(byId('class').value.trim());
});

// The timeline of start-up: a row for the VM's phases, and one for each thread and depth of nesting.

const startupPlot = new Chart(byId('startup'), {
  type: 'bar',
  options: {
    indexAxis: 'y',
    datasets:
        {bar: {grouped: false, minBarLength: 1, borderSkipped: false, borderWidth: {right: 1}, categoryPercentage: 1}},
    scales: {
      x: {min: 0, ticks: {callback: at => `${+ at.toFixed(1)} ms`}},
      y: {grid: {display: false}, ticks: {autoSkip: false}}
    },
    plugins: {
      tooltip: {
        callbacks: {title: ([item]) => item.raw.name, label: item => `${item.dataset.label}, ${millis(item.raw.nanos)}`}
      }
    },
    onClick: (event, [bar]) => {
      if (bar?.datasetIndex > 0)
        explain(byId('class').value = startupPlot.data.datasets[bar.datasetIndex].data[bar.index].name);
    },
  },
});

async function showStartup() {
  const DEPTHS = 3;
  const report = await ask('startup');
  const spans = report.timeline.filter(span => span.depth < DEPTHS);
  const rowOf = (thread, depth) => `${thread || 'main'}${' ›'.repeat(depth)}`;
  const bar = (y, {name, start, nanos}) => ({x: [start / 1e6, (start + nanos) / 1e6], y, name, nanos});
  const used = new Set(spans.map(span => rowOf(span.thread, span.depth)));
  const rows = new Set(spans.flatMap(span => Array.from({length: DEPTHS}, (_, depth) => rowOf(span.thread, depth))));
  startupPlot.data.labels = ['Phases', ...[...rows].filter(row => used.has(row))];
  startupPlot.data.datasets = [
    {
      label: 'phase',
      backgroundColor: COLOURS[5],
      borderColor: Chart.defaults.borderColor,
      data: report.phases.map(phase => bar('Phases', phase))
    },
    ...['loading', 'linking', 'initializing'].map(
        (kind, i) => ({
          label: kind,
          backgroundColor: COLOURS[i],
          borderWidth: 0,
          data: spans.filter(span => span.kind === kind).map(span => bar(rowOf(span.thread, span.depth), span)),
        })),
  ];
  startupPlot.options.scales.x.max = report.nanos / 1e6;
  byId('startup').parentNode.style.height = `${70 + 18 * startupPlot.data.labels.length}px`;
  startupPlot.update();
  byId('startup-now').textContent = `${millis(report.nanos)}; ${report.total.classes} classes loaded, and ${
      report.image_classes} from the boot image`;
}

// The flame graph. The VM samples only while the page asks, and a page that nobody sees does not.

const flameGraph = new FlameGraph(byId('flame'));

async function showProfile() {
  const event = byId('event').value;
  if (event === '' || document.hidden) return;
  const graph = await ask('profile', event);
  if (event === byId('event').value) flameGraph.show(graph);
  byId('flame-now').textContent = 'of the last half minute';
}

byId('event').addEventListener('change', () => attempt('flame-now', showProfile));

async function tick() {
  const news = await ask('samples', samplesSeen);
  samplesSeen = news.count;
  samples = [...samples, ...news.samples].slice(-SAMPLES_KEPT);
  const latest = samples.at(-1);
  showSamples(latest);
  byId('status').textContent = `Live, ${(latest.at / 1e9).toFixed(0)} s after the start`;

  const classes = `${latest.classes_loaded} ${latest.classes_unloaded}`;
  if (classes === tree.classes || latest.at - tree.at < SECONDS_BETWEEN_TREES * 1e9) return;
  Object.assign(tree, {classes, at: latest.at});
  await attempt('loaders-now', () => refreshLoaders(false));
}

attempt('startup-now', showStartup);
attempt('status', async () => {
  const vm = await ask('vm');
  document.title = byId('vm').textContent = `${vm.pid} ${vm.command}`;
  for (;;) {
    await tick();
    await attempt('flame-now', showProfile);
    await new Promise(resolve => setTimeout(resolve, 1000));
  }
});
