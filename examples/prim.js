// PRIM for Node.js 26, written from spec/prim.md and spec/common.md. Check it with
//
//     hingebox conformance --method prim --command "node examples/prim.js"
//
// A row is {x, y, w}, plus z within a run. A box is a list of limits. A job's `turn` rotates rows.

const SPECIAL = { nan: NaN, inf: Infinity, "-inf": -Infinity };

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const highest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const lowest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const omit = (items, at) => items.filter((_, other) => other !== at);
const weight = (rows) => sum(rows, (row) => row.w);
const mean = (rows, value = (row) => row.z) =>
  sum(rows, (row) => row.w * value(row)) / weight(rows);
const wholeRows = (w) => Math.floor(w + 0.500001); // C3
const quota = (share, w) => Math.max(1, Math.ceil(share * wholeRows(w) * (1 - 1e-12))); // P2

function variance(rows) {
  const m = mean(rows);
  return mean(rows, (row) => (row.z - m) ** 2);
}

// Measure z from its lowest value, so that a far origin costs no digits (P2).
function shifted(rows, origin = lowest(rows.map((row) => row.z))) {
  return rows.map((row) => ({ ...row, z: row.z - origin }));
}

function firstHighest(items, score, tolerance) {
  const best = highest(items.map(score));
  return items.find((item) => score(item) >= best - tolerance);
}

// P1
const freeLimit = (column) => ({
  column,
  low: -Infinity,
  high: Infinity,
  levels: null,
  gaps: true,
});
const without = (box, column) => box.filter((limit) => limit.column !== column);
const withLimit = (box, limit) =>
  [...without(box, limit.column), limit].sort((a, b) => a.column - b.column);
const holds = (box, row) => box.every((limit) => admits(limit, row));
const inside = (box, rows) => rows.filter((row) => holds(box, row));

function admits(limit, row) {
  const x = row.x[limit.column];
  if (Number.isNaN(x)) return limit.gaps;
  return limit.levels ? limit.levels.includes(x) : limit.low <= x && x <= limit.high;
}

// Group rows by their value in a column, in rising order with the gaps last.
function groups(rows, column) {
  const byValue = new Map();
  for (const row of rows) {
    if (!byValue.has(row.x[column])) byValue.set(row.x[column], []);
    byValue.get(row.x[column]).push(row);
  }
  const all = [...byValue].map(([value, members]) => ({ value, rows: members }));
  const numbers = all.filter(({ value }) => !Number.isNaN(value)).sort((a, b) => a.value - b.value);
  return { numbers, gaps: all.filter(({ value }) => Number.isNaN(value)) };
}

const rowsOf = (runs) => runs.flatMap((run) => run.rows);

// The fewest leading runs that hold q rows, and the rows that they hold.
function reach(runs, q) {
  let total = 0;
  for (const [index, run] of runs.entries()) {
    total += weight(run.rows);
    if (wholeRows(total) >= q) return { k: index + 1, held: wholeRows(total) };
  }
  return null;
}

// P3. The box's rows have z measured from its lowest value.
function cuts(rows, runs, q) {
  const found = reach(runs, q);
  if (!found) return [];
  const { k, held } = found;
  const removed = new Set(rowsOf(runs.slice(0, k - 1)));
  const top = highest(rows.map((row) => row.z));
  const leavesTop = mean(rows.filter((row) => !removed.has(row))) >= (1 - 1e-10) * top;
  const sizes = held > q && (k === runs.length || leavesTop) ? [k - 1, k] : [k];
  return sizes.filter((size) => size > 0 && size < runs.length);
}

function numericPeels(rows, limit, q) {
  const { numbers: rising, gaps: gapRuns } = groups(rows, limit.column);
  const gaps = gapRuns.length > 0;
  const falling = [...rising].reverse();
  const limits = [
    ...cuts(rows, falling, q).map((k) => ({ ...limit, high: falling[k].value, gaps })),
    ...cuts(rows, rising, q).map((k) => ({ ...limit, low: rising[k].value, gaps })),
  ];
  if (!gaps) return limits;
  return [...limits, { ...limit, gaps: false }, { ...limit, low: Infinity, high: -Infinity, gaps }];
}

// P4
function categoricalPeels(rows, column, q) {
  const { numbers, gaps } = groups(rows, column);
  const levels = [...numbers, ...gaps].map((level) => ({ ...level, mean: mean(level.rows) }));
  const values = levels.map(({ value }) => value);
  if (values.length <= 64) return values.map((_, at) => levelLimit(column, omit(values, at)));
  levels.sort((a, b) => a.mean - b.mean);
  const runs = [];
  const step = 1e-10 * mean(rows);
  levels.forEach((level, at) => {
    if (at === 0 || level.mean - levels[at - 1].mean > step) runs.push({ values: [], rows: [] });
    runs.at(-1).values.push(level.value);
    runs.at(-1).rows.push(...level.rows);
  });
  return cuts(rows, runs, q).map((k) =>
    levelLimit(
      column,
      runs.slice(k).flatMap((run) => run.values),
    ),
  );
}

function levelLimit(column, values) {
  const levels = values.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  return { ...freeLimit(column), levels, gaps: values.some(Number.isNaN) };
}

// P5 and P6
function bestPeel({ settings, nLevels, columns = [...nLevels.keys()] }, box, boxRows, leastRows) {
  const rows = shifted(boxRows);
  const [n, m] = [weight(rows), mean(rows)];
  if (rows.every((row) => row.z === 0)) return undefined;
  const q = quota(settings.peel_alpha, n);
  const others = columns.filter((j) => !box.some((limit) => limit.column === j));
  const candidates = [...box, ...others.map(freeLimit)]
    .flatMap((limit) =>
      nLevels[limit.column]
        ? categoricalPeels(rows, limit.column, q)
        : numericPeels(rows, limit, q),
    )
    .flatMap((limit) => {
      const removed = rows.filter((row) => !admits(limit, row));
      const [r, kept] = [weight(removed), weight(inside([limit], rows))];
      if (wholeRows(r) < 1 || wholeRows(kept) < leastRows) return [];
      const factor = { mean: r / kept, gain_per_row: n / kept, contrast: 1 }[settings.criterion];
      return [{ limit, score: (m - mean(removed)) * factor }];
    });
  const top = highest(candidates.map(({ score }) => score));
  return firstHighest(candidates, ({ score }) => score, 1e-10 * Math.max(m, Math.abs(top)))?.limit;
}

function peel(job, open, totalWeight) {
  const leastRows = quota(job.settings.min_support, totalWeight);
  const path = { peels: [], boxes: [[]], rows: [open] };
  for (let limit; (limit = bestPeel(job, path.boxes.at(-1), path.rows.at(-1), leastRows));) {
    path.peels.push(limit);
    path.boxes.push(withLimit(path.boxes.at(-1), limit));
    path.rows.push(inside([limit], path.rows.at(-1)));
  }
  return { ...path, weights: path.rows.map(weight) };
}

// P7. `original` has every row of the table, in order.
function heldOut(job, original, main) {
  const tests = main.boxes.map(() => []);
  const listed = [];
  for (const { train, test } of job.folds) {
    const counts = original.map(() => 0);
    for (const number of train) counts[number]++;
    const training = (rows) => rows.map((row, number) => ({ ...row, w: row.w * counts[number] }));
    if (!training(original).some(isOpen)) continue;
    const all = job.turn(original, training(original));
    const weighted = training(all);
    const { boxes, weights: f } = peel(job, weighted.filter(isOpen), weight(weighted));
    const testRows = test.map((number) => all[number]);
    listed.push(...test.map((number) => original[number]));
    main.weights.forEach((n, k) => {
      const match = matchingStep(f, n / main.weights[0]);
      tests[k].push(...inside(boxes[match], testRows.filter(isOpen)));
    });
  }
  const figures = tests.map((rows) =>
    rows.length ? { W: weight(rows), M: mean(rows), V: variance(rows) } : { W: 0, M: 0, V: 0 },
  );
  return { figures, repeats: weight(listed) / weight([...new Set(listed)]) };
}

const matchingStep = (f, share) =>
  f.slice(1).filter((next, i) => (f[i] + next) / (2 * f[0]) > share + 1e-10).length;
const isOpen = (row) => row.w > 0 && !row.covered;

// P8
function chooseStep({ figures, repeats }, designEffect, tau) {
  const steps = figures.map((step, k) => ({ ...step, k, u: step.W / (repeats * designEffect) }));
  const [whole] = steps;
  const better = steps.filter(({ W, M, V, u }) => {
    const spread = Math.max(V, whole.V) * Math.max(1 / u - 1 / whole.u, 0);
    return W > 0 && M - whole.M > 3.3 * Math.sqrt(spread) + tau;
  });
  const bar = highest(better.map(({ M, V, u }) => M - 1.5 * Math.sqrt(V / u)));
  return better.find(({ M }) => M >= bar - tau)?.k ?? 0;
}

// P9
function pastesOf(limit, near, q, least) {
  const { numbers, gaps } = groups(near, limit.column);
  if (limit.levels) {
    const good = [...numbers, ...gaps].filter((level) => mean(level.rows) >= least);
    const values = [
      ...limit.levels,
      ...(limit.gaps ? [NaN] : []),
      ...good.map(({ value }) => value),
    ];
    return good.length ? [{ limit: levelLimit(limit.column, values), added: rowsOf(good) }] : [];
  }
  const widen = (side, runs) =>
    runs
      .slice(0, Number.isFinite(limit[side]) ? (reach(runs, q)?.k ?? runs.length) : 0)
      .map((run, at) => ({
        limit: { ...limit, [side]: run.value },
        added: rowsOf(runs.slice(0, at + 1)),
      }))
      .reverse();
  return [
    ...widen("low", numbers.filter(({ value }) => value < limit.low).reverse()),
    ...widen(
      "high",
      numbers.filter(({ value }) => value > limit.high),
    ),
    ...gaps.map(({ rows }) => ({ limit: { ...limit, gaps: true }, added: rows })),
  ];
}

function nextPaste(box, open, alpha, tau) {
  const rows = inside(box, open);
  const [n, m] = [weight(rows), mean(rows)];
  const candidates = box.flatMap((limit) => {
    const near = inside(without(box, limit.column), open).filter((row) => !admits(limit, row));
    return pastesOf(limit, near, quota(alpha, n), m - tau);
  });
  const rise = ({ added }) => sum(added, (row) => row.w * (row.z - m)) / (n + weight(added));
  if (alpha === 0 || highest(candidates.map(rise)) < -tau) return undefined;
  return firstHighest(candidates, rise, tau).limit;
}

// C6. A set holds NaN once, so a gap counts as one more value.
function varyingColumns(rows) {
  const seen = rows.filter((row) => row.w > 0);
  const varies = (_, j) => new Set(seen.map((row) => row.x[j])).size > 1;
  return Math.max(1, seen[0].x.filter(varies).length);
}

// P10
function nextRelease({ settings }, p, box, open, tau) {
  const rows = inside(box, open);
  const [n, m] = [weight(rows), mean(rows)];
  const options = box.flatMap((limit) => [
    { column: limit.column, part: "limit", wider: without(box, limit.column) },
    ...["low", "high"]
      .filter((part) => Number.isFinite(limit[part]))
      .map((part) => {
        const wider = withLimit(box, { ...limit, [part]: freeLimit(limit.column)[part] });
        return { column: limit.column, part, wider };
      }),
  ]);
  for (const option of options) {
    const both = inside(option.wider, open);
    const added = both.filter((row) => !holds(box, row));
    const [a, fall] = [weight(added), m - mean(added)];
    option.strength = a === 0 || fall <= tau ? 0 : (fall ** 2 * n * a) / ((n + a) * variance(both));
  }
  const needed = Math.log(Math.max(1, weight(open)) * p ** 2) * settings.design_effect;
  if (options.every(({ strength }) => strength > needed)) return undefined;
  return firstHighest(options, ({ strength }) => -strength, 1e-9);
}

// P21
function screened({ settings, nLevels }, rows) {
  const open = rows.filter(isOpen);
  const isLeftOut = nLevels.map((count, j) => {
    const levels = count ? [...Map.groupBy(open, (row) => row.x[j]).values()] : [];
    const d = levels.length - 1;
    if (d < 2) return false;
    if (wholeRows(weight(open)) < 3 * (d + 1)) return true;
    const between = sum(levels, (level) => weight(level) * (mean(level) - mean(open)) ** 2);
    const noise = variance(open) * settings.design_effect;
    return between <= (1 + 1e-9) * noise * (d + 2 * Math.sqrt(2 * d));
  });
  return rows.map((row) => ({ ...row, x: row.x.map((cell, j) => (isLeftOut[j] ? NaN : cell)) }));
}

// P6 to P10. Returns the record of the attempt, and the box, which is empty if none was found.
function attempt(job, runRows, target) {
  const origin = lowest(runRows.filter(isOpen).map((row) => row.z));
  const all = screened(job, shifted(runRows, origin));
  const open = all.filter(isOpen);
  const tau = 1e-10 * mean(open);
  const main = peel(job, open, weight(all));
  const tested = heldOut(job, all, main);
  const record = {
    target,
    peels: main.peels,
    weights: main.weights,
    means: main.rows.map((rows) => origin + mean(rows)),
    test_weights: tested.figures.map(({ W }) => W),
    test_means: tested.figures.map(({ W, M }) => (W ? origin + M : 0)),
    test_deviations: tested.figures.map(({ V }) => Math.sqrt(V)),
    chosen: chooseStep(tested, job.settings.design_effect, tau),
    pastes: [],
    releases: [],
  };
  let box = main.boxes[record.chosen];
  for (let limit; (limit = nextPaste(box, open, job.settings.paste_alpha, tau));) {
    record.pastes.push(limit);
    box = withLimit(box, limit);
  }
  const p = varyingColumns(all);
  for (let option; (option = nextRelease(job, p, box, open, tau)); box = option.wider) {
    record.releases.push({ column: option.column, part: option.part });
  }
  return { record, box };
}

// P11
function placed(limit, rows) {
  const numbers = rows.map((row) => row.x[limit.column]).filter((x) => !Number.isNaN(x));
  const move = (side, isBelow, round) => {
    const a = highest(numbers.filter(isBelow));
    const b = lowest(numbers.filter((x) => !isBelow(x)));
    if (![limit[side], a, b].every(Number.isFinite)) return limit[side];
    const c = (a + b) / 2;
    if (!(a < c && c < b)) return side === "low" ? b : a;
    return numbers.every(Number.isInteger) ? round(c) : c;
  };
  const low = move("low", (x) => x < limit.low, Math.ceil);
  return { ...limit, low, high: move("high", (x) => x <= limit.high, Math.floor) };
}

// P12
function cover(job, runRows, target, attempts) {
  const sign = job.settings.direction === "min" ? -1 : 1;
  let rows = runRows.map((row) => ({ ...row, z: sign * row.y }));
  const boxes = [];
  while (boxes.length < job.settings.max_boxes && rows.some(isOpen)) {
    const { record, box } = attempt(job, rows, target);
    attempts.push(record);
    if (!box.length) break;
    boxes.push(box);
    rows = rows.map((row) => ({ ...row, covered: row.covered || holds(box, row) }));
  }
  return { target, sign, boxes };
}

// P13
function classRuns(job, rows, inputs, attempts) {
  const classes = [...Array(inputs.n_classes).keys()];
  const weightOf = (k) => weight(rows.filter((row) => row.y === k));
  const baseline =
    inputs.baseline ??
    (classes.length === 2 ? 0 : firstHighest(classes, weightOf, 1e-10 * weight(rows)));
  return classes
    .filter((target) => target !== baseline)
    .map((target) => {
      const counts = (row) => inputs.against === "rest" || [target, baseline].includes(row.y);
      const runRows = rows.map((row) => ({
        ...row,
        y: +(row.y === target),
        w: row.w * counts(row),
      }));
      return cover(job, runRows, target, attempts);
    });
}

function merge(allRuns, rows) {
  const runs = allRuns.filter((run) => run.boxes.length);
  if (runs.length < 2) return runs[0]?.boxes ?? [];
  const list = [];
  for (let untaken = rows; ;) {
    for (const { boxes } of runs)
      while (boxes.length && !inside(boxes[0], untaken).length) boxes.shift();
    const purity = (run) =>
      run.sign * mean(inside(run.boxes[0], untaken), (row) => row.y === run.target);
    const winner = firstHighest(
      runs.filter((run) => run.boxes.length),
      purity,
      1e-10,
    );
    if (!winner) return list;
    list.push(winner.boxes.shift());
    untaken = untaken.filter((row) => !holds(list.at(-1), row));
  }
}

// P16. Stirling's series, once the argument is large enough for it.
function logGamma(x) {
  if (x < 20) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

// 1 + t(1) / (1 + t(2) / (1 + ...)), to more terms than any case needs.
function continued(t) {
  let value = 1;
  for (let i = 2000; i > 0; i--) value = 1 + t(i) / value;
  return value;
}

function incompleteBeta(x, a, b) {
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  const term = (i, m = Math.floor(i / 2)) =>
    ((i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x) / ((a + (i - 1)) * (a + i));
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * continued(term));
}

function normalTail(z) {
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  if (z < -1) return 1 - normalTail(-z);
  if (z > 1) return density / (z * continued((i) => i / (z * z)));
  return 0.5 - (density * z) / continued((i) => ((-1) ** i * i * z * z) / (4 * i * i - 1));
}

function quasiP(all, box, column, designEffect) {
  const wider = shifted(inside(without(box, column), all.filter(isOpen)));
  const [rows, top] = [inside(box, wider), highest(wider.map((row) => row.z))];
  const n = weight(rows) / designEffect;
  if (!top) return 1;
  if (new Set(all.filter((row) => row.w > 0).map((row) => row.z)).size > 2)
    return normalTail((mean(rows) - mean(wider)) / Math.sqrt(variance(wider) / n));
  const k = (n * mean(rows)) / top;
  return k ? incompleteBeta(mean(wider) / top, k, n - k + 1) : 1;
}

// P19. Jacobi's method; returns the unit eigenvectors by falling eigenvalue.
function eigenvectors(matrix) {
  const places = [...matrix.keys()];
  const vectors = places.map((i) => places.map((j) => +(i === j)));
  const form = (u, v) => sum(places, (i) => u[i] * sum(places, (j) => matrix[i][j] * v[j]));
  for (let sweep = 0; sweep < 20; sweep++)
    for (const i of places)
      for (const j of places.slice(0, i)) {
        const [u, v] = [vectors[i], vectors[j]];
        const angle = Math.atan((2 * form(u, v)) / (form(u, u) - form(v, v))) / 2 || 0;
        vectors[i] = u.map((x, at) => x * Math.cos(angle) + v[at] * Math.sin(angle));
        vectors[j] = v.map((x, at) => x * Math.cos(angle) - u[at] * Math.sin(angle));
      }
  return vectors.sort((u, v) => form(v, v) - form(u, u));
}

function rotation(columns, all) {
  const open = shifted(all.filter(isOpen));
  const centre = (rows, j) => mean(rows, (row) => row.x[j]);
  const covariance = (rows, i, j, [a, b] = [centre(rows, i), centre(rows, j)]) =>
    mean(rows, (row) => (row.x[i] - a) * (row.x[j] - b));
  const spreads = columns.map((j) => Math.sqrt(covariance(open, j, j)) || 1);
  const bar = (1 - 1e-10) * mean(open);
  const high = open.filter((row) => row.z >= bar);
  const matrix = columns.map((i, a) =>
    columns.map((j, b) => covariance(high, i, j) / (spreads[a] * spreads[b])),
  );
  const slopes = eigenvectors(matrix).map((axis) => {
    const sign = Math.sign(firstHighest(axis, (x) => Math.round(Math.abs(x) * 1e9), 0));
    return axis.map((x, at) => (Math.abs(x) < 1e-12 ? 0 : (sign * x) / spreads[at]));
  });
  const centres = columns.map((j) => centre(open, j));
  const component = (x, k) =>
    sum([...columns.keys()], (at) => slopes[k][at] * (x[columns[at]] - centres[at]));
  const turned = (x) =>
    x.map((cell, j) => (columns.includes(j) ? component(x, columns.indexOf(j)) : cell));
  return { slopes, turn: (rows) => rows.map((row) => ({ ...row, x: turned(row.x) })) };
}

// P20
function front(boxes, open, coverage, leastRows, tau) {
  let waiting = boxes
    .map((box) => ({ box, rows: inside(box, open) }))
    .filter(({ box, rows }) => !box.length || wholeRows(weight(rows)) >= leastRows)
    .map(({ box, rows }) => ({ box, n: weight(rows), m: mean(rows), c: coverage(rows) }));
  const kept = [];
  while (waiting.length) {
    const most = highest(waiting.map(({ c }) => c));
    const widest = waiting.filter(({ c }) => c >= most - 1e-10);
    const top = highest(widest.map(({ m }) => m));
    const best = widest.filter(({ m }) => m >= top - tau);
    kept.push(firstHighest(best, ({ box }) => -box.length, 0));
    waiting = waiting.filter(({ m }) => m > kept.at(-1).m + tau);
  }
  return kept;
}

// P15 to P20
function byHand(plainJob, rows, { covered, rotated, step, permutations, resamples }) {
  const { settings } = plainJob;
  const job = { ...plainJob, turn: (some, by = some) => rotation(rotated, by).turn(some) };
  const sign = settings.direction === "min" ? -1 : 1;
  const signed = rows.map((row, at) => ({
    ...row,
    z: sign * row.y,
    covered: covered.includes(at),
  }));
  const origin = lowest(signed.filter(isOpen).map((row) => row.z));
  const original = shifted(signed, origin);
  const all = job.turn(original);
  const [open, seen] = [all.filter(isOpen), all.filter((row) => row.w > 0)];
  const tau = 1e-10 * mean(open);
  const peelRows = (some, columns) => peel({ ...job, columns }, some.filter(isOpen), weight(some));
  const main = peelRows(all);
  const judged = Math.min(step, main.peels.length);
  const columnsOf = (limits) => limits.map(({ column }) => column);

  const floor = lowest(seen.map((row) => row.z));
  const excess = (some) => sum(some, (row) => row.w * (row.z - floor));
  const coverage = (some) =>
    excess(seen) ? excess(some) / excess(seen) : ((origin > 0) * weight(some)) / weight(seen);

  const standing = ({ rows: held, weights: n }, k) =>
    (mean(held[k]) - mean(held[0])) * Math.sqrt(n[k] / (n[0] - n[k]));
  const standings = permutations.map((order) => {
    let next = 0;
    const permuted = original.map((row) =>
      isOpen(row) ? { ...row, z: open[order[next++]].z } : row,
    );
    const path = peelRows(job.turn(permuted));
    return highest([0, ...path.peels.map((_, k) => standing(path, k + 1))]);
  });
  const reached = standings.filter((best) => !judged || best >= standing(main, judged) - tau);

  const reweighted = ({ weights }) => all.map((row, at) => ({ ...row, w: weights[at] }));
  const stable = resamples.map(reweighted).map((drawn) => {
    const path = peelRows(drawn);
    const drawnOpen = shifted(drawn.filter(isOpen));
    let box = path.boxes[matchingStep(path.weights, main.weights[judged] / main.weights[0])];
    const p = varyingColumns(drawn);
    for (let option; (option = nextRelease(job, p, box, drawnOpen, 1e-10 * mean(drawnOpen)));)
      box = option.wider;
    return columnsOf(box);
  });

  const paths = [main, ...resamples.map((drawn) => peelRows(reweighted(drawn), drawn.columns))];
  const leastRows = quota(settings.min_support, weight(all));
  const best = front(
    paths.flatMap((path) => path.boxes),
    open,
    coverage,
    leastRows,
    tau,
  );
  const box = main.boxes[judged];
  return {
    slopes: rotation(rotated, original).slopes,
    peeled_columns: columnsOf(main.peels),
    weights: main.weights,
    means: main.rows.map((some) => origin + mean(some)),
    test_weights: heldOut(job, original, main).figures.map(({ W }) => W),
    coverages: main.rows.map(coverage),
    quasi_p: box.map(({ column }) => quasiP(all, box, column, settings.design_effect)),
    standings,
    p_value: (reached.length + 1) / (standings.length + 1),
    resampled_columns: stable,
    front_columns: best.map((found) => columnsOf(found.box)),
    front_weights: best.map(({ n }) => n),
    front_means: best.map(({ m }) => origin + m),
  };
}

function answer(inputs) {
  const { table, y, weights, settings, n_classes: nClasses } = inputs;
  const rows = table.values.map((x, number) => ({ x, y: y[number], w: weights[number] }));
  const everyRow = [...rows.keys()];
  const folds = inputs.folds.length ? inputs.folds : [{ train: everyRow, test: everyRow }];
  const job = { settings, folds, nLevels: table.n_levels, turn: (same) => same };
  const attempts = [];
  const runs = nClasses ? classRuns(job, rows, inputs, attempts) : [cover(job, rows, 0, attempts)];
  const seen = rows.filter((row) => row.w > 0);
  const boxes = merge(runs, seen).map((box) => box.map((limit) => placed(limit, seen)));

  // P14
  const boxNumber = (row) => boxes.findIndex((box) => holds(box, row));
  const outputs = [...boxes.keys(), -1].map((number) => {
    const members = seen.filter((row) => boxNumber(row) === number);
    const group = members.length ? members : seen;
    if (!nClasses) return [group[0].y + mean(group, (row) => row.y - group[0].y)];
    return [...Array(nClasses).keys()].map((k) => mean(group, (row) => row.y === k));
  });
  const numbers = inputs.new_rows.map((x) => boxNumber({ x }));
  const predictions = numbers.map((number) => outputs.at(number));
  const findings = inputs.by_hand && byHand({ ...job, folds: inputs.folds }, rows, inputs.by_hand);
  return { attempts, boxes, outputs, box_numbers: numbers, predictions, by_hand: findings };
}

const read = (_, value) => (typeof value === "string" ? (SPECIAL[value] ?? value) : value);
const write = (_, value) =>
  Object.keys(SPECIAL).find((name) => Object.is(SPECIAL[name], value)) ?? value;

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line, read).inputs), write)));
