// The decoder, as geometry/decoder.py has it, and the attractor, as plots/fractal.py draws it.
// They are here because what is in view is known only in the browser.

const LEFT = Float64Array.from(settings.maps.L),
  RIGHT = Float64Array.from(settings.maps.R);

const MOST_STEPS = 4e6; // applications of a map for one picture

const sigmoid = (z) => 1 / (1 + Math.exp(-z));
const logit = (p) => Math.log(p / (1 - p));

/** Where the node at `path` lies in the tree whose root is (x, y). */
function forward(path, x, y) {
  // This runs millions of times for one picture, so it makes no array until the end.
  for (let step = 0; step < path.length; step++) {
    const map = path[step] === "L" ? LEFT : RIGHT;
    const u = map[0] * x + map[1] * y + map[4];
    y = sigmoid(map[2] * x + map[3] * y + map[5]);
    x = sigmoid(u);
  }
  return [x, y];
}

/** The point that one map takes to (x, y). It may lie outside the square. */
function inverse(side, x, y) {
  const [a, b, c, d, e, f] = settings.inverses[side];
  const [u, v] = [logit(x), logit(y)];
  return [a * u + b * v + e, c * u + d * v + f];
}

/** Whether (x, y) is in the approximant: some chain of inverse maps keeps it in the square. */
function isTerminal(x, y, depth = settings.depth) {
  if (!(x >= 0 && x <= 1 && y >= 0 && y <= 1)) return false;
  if (depth === 0) return true;
  return ["L", "R"].some((side) => isTerminal(...inverse(side, x, y), depth - 1));
}

/** The rim of a disc's inverse image along `path`, cut off at the square's edges. */
function inverseImage(path, centerX, centerY, radius, vertices) {
  const inSquare = (z) => Math.min(Math.max(z, 1e-12), 1 - 1e-12);
  const xs = [],
    ys = [];
  for (let vertex = 0; vertex < vertices; vertex++) {
    const angle = (vertex / vertices) * 2 * Math.PI;
    let [x, y] = [centerX + radius * Math.cos(angle), centerY + radius * Math.sin(angle)];
    for (const side of [...path].reverse()) [x, y] = inverse(side, x, y).map(inSquare);
    xs.push(x);
    ys.push(y);
  }
  return { xs, ys, size: Math.max(spread(xs), spread(ys)) };
}

const spread = (values) => Math.max(...values) - Math.min(...values);

/** The side of a square with about the area that some points cover. A thin streak has little. */
function girth(xs, ys) {
  const mean = (zs) => zs.reduce((sum, z) => sum + z) / zs.length;
  const [us, vs] = [xs.map((x) => x - mean(xs)), ys.map((y) => y - mean(ys))];
  const moment = (as, bs) => mean(as.map((a, n) => a * bs[n]));
  return 3.5 * Math.abs(moment(us, us) * moment(vs, vs) - moment(us, vs) ** 2) ** 0.25;
}

/** The copies of the attractor that reach into a square `box`, each a small part of its side. */
function copiesIn(box) {
  const { x, y } = tables.sample.data;
  const copies = [],
    pending = [""];
  while (pending.length) {
    const path = pending.shift();
    const probes = Array.from(x.slice(0, 60), (_, n) => forward(path, x[n], y[n]));
    const [xs, ys] = [probes.map((probe) => probe[0]), probes.map((probe) => probe[1])];
    const size = Math.max(spread(xs), spread(ys));
    // The probes may miss a copy's extremities, hence the margin.
    const reaches = (zs, low) =>
      Math.max(...zs) + size / 4 > low && Math.min(...zs) - size / 4 < low + box.side;
    if (!reaches(xs, box.x) || !reaches(ys, box.y)) continue;
    if (size < box.side / 8 || copies.length + pending.length > 400 || path.length > 80) {
      copies.push({ path, size, girth: girth(xs, ys) });
    } else {
      pending.push("L" + path, "R" + path);
    }
  }
  return copies;
}

/** RGBA bytes of `box`, from the bottom row up: the attractor, on its approximant in grey. */
function attractorImage(box, pixels) {
  const image = new Uint8ClampedArray(4 * pixels * pixels).fill(255);
  paintApproximant(image, box, pixels);
  const { x, y, address } = tables.sample.data;
  const copies = copiesIn(box);
  // A copy lights a line of pixels if it is thin, and about n^1.6 if it is n pixels each way.
  const pixel = box.side / pixels;
  const counts = copies.map((copy) =>
    Math.min((10 * copy.size) / pixel + 10 * (copy.girth / pixel) ** 1.6, x.length),
  );
  const work = copies.reduce((sum, { path }, n) => sum + counts[n] * path.length, 0);
  const share = Math.min(1, MOST_STEPS / work);
  const tint = box.side < 0.1 ? 0.15 : 0.4; // close to, the fractal is a background to the discs
  copies.forEach(({ path }, number) => {
    // The copy's addresses all start with its path, last map first.
    const prefix = [...path].reduce((fraction, side) => (fraction + (side === "R")) / 2, 0);
    for (let n = 0; n < counts[number] * share; n++) {
      const [u, v] = forward(path, x[n], y[n]);
      const column = Math.floor(((u - box.x) / box.side) * pixels);
      const row = Math.floor(((v - box.y) / box.side) * pixels);
      if (column < 0 || column >= pixels || row < 0 || row >= pixels) continue;
      const fraction = prefix + address[n] / 2 ** path.length;
      const color = settings.palette[Math.min(Math.floor(fraction * 256), 255)];
      const at = 4 * (row * pixels + column);
      // Each point tints its pixel only partly, which smooths the edges.
      for (let channel = 0; channel < 3; channel++) {
        image[at + channel] += tint * (color[channel] - image[at + channel]);
      }
    }
  });
  return image;
}

/** A block of pixels whose corners agree is taken to be all alike, which saves most tests. */
function paintApproximant(image, box, pixels) {
  const block = 8,
    grey = [240, 241, 243, 255];
  const test = (column, row) =>
    isTerminal(box.x + (column / pixels) * box.side, box.y + (row / pixels) * box.side);
  for (let bottom = 0; bottom < pixels; bottom += block) {
    for (let left = 0; left < pixels; left += block) {
      const [right, top] = [Math.min(left + block, pixels), Math.min(bottom + block, pixels)];
      const corners = test(left, bottom) + test(right, bottom) + test(left, top) + test(right, top);
      if (corners === 0) continue;
      for (let row = bottom; row < top; row++) {
        for (let column = left; column < right; column++) {
          if (corners === 4 || test(column, row)) image.set(grey, 4 * (row * pixels + column));
        }
      }
    }
  }
}
