// SPDX-License-Identifier: BSD-3-Clause
// Draws the flame graph whose data flame_graph.c has written, with zoom and search.
// Names are untrusted, so they reach the page only through textContent.
'use strict';
{
	const ROW_PIXELS = 20;
	const HUES = [32, 205, 150, 265, 8, 55, 180, 95];
	const [flame, search, reset, reverse, found, detail] =
		['flame', 'search', 'reset', 'reverse', 'found', 'detail'].map(id => document.getElementById(id));
	const graph = JSON.parse(flame.dataset.graph);
	const hues = new Map();
	const functions = graph.functions.map(([name, object, inlined]) => {
		if (!hues.has(object))
			hues.set(object, HUES[hues.size % HUES.length]);
		return { name, object, inlined, hue: hues.get(object), matches: false };
	});
	const nodeOfBox = new WeakMap();

	const newNode = (parent, code) =>
		({ parent, code, depth: parent ? parent.depth + 1 : 0, children: new Map(), samples: 0, estimate: 0 });
	const newRoot = () => newNode(null, { name: 'all' });

	function childOf(parent, code) {
		if (!parent.children.has(code))
			parent.children.set(code, newNode(parent, code));
		return parent.children.get(code);
	}

	function add(node, samples, estimate) {
		node.samples += samples;
		node.estimate += estimate;
		return node;
	}

	const calls = [newRoot()];
	for (const [caller, code, samples, estimate] of graph.calls) {
		calls.push(add(childOf(calls[caller], functions[code]), samples, estimate));
		if (!caller)
			add(calls[0], samples, estimate);
	}

	// The same stacks, each from its innermost function outwards.
	function reversedTree() {
		const root = newRoot();

		for (const call of calls.slice(1)) {
			const self = add(newRoot(), call.samples, call.estimate);

			for (const callee of call.children.values())
				add(self, -callee.samples, -callee.estimate);
			if (!self.samples)
				continue;
			let node = add(root, self.samples, self.estimate);
			for (let frame = call; frame.parent; frame = frame.parent)
				node = add(childOf(node, frame.code), self.samples, self.estimate);
		}
		return root;
	}

	let root = calls[0], zoomed = root, reversed;
	const percent = estimate => (100 * estimate / root.estimate).toFixed(1) + '%';

	function describe(node) {
		const { name, object, inlined } = node.code;

		detail.textContent = `${percent(node.estimate)}, ${node.samples.toLocaleString('en')} samples: ` +
			name + (inlined ? ', inlined' : '') + (object ? `, in ${object}` : '');
	}

	function drawBox(node, left, width) {
		const box = document.createElement('div'), { code } = node;

		box.style.cssText = `left:${100 * left}%;width:${100 * width}%;top:${node.depth * ROW_PIXELS}px`;
		box.style.setProperty('--hue', code.hue);
		box.classList.toggle('plain', !node.parent);
		box.classList.toggle('cut', code.object === null);
		box.classList.toggle('inlined', !!code.inlined);
		box.classList.toggle('match', !!code.matches);
		box.classList.toggle('outer', node.depth < zoomed.depth);
		box.textContent = code.name;
		nodeOfBox.set(box, node);
		return box;
	}

	function draw() {
		const boxes = document.createDocumentFragment(), waiting = [[zoomed, 0]];
		const narrowest = 1 / flame.clientWidth;
		let depth = 0;

		for (let outer = zoomed.parent; outer; outer = outer.parent)
			boxes.append(drawBox(outer, 0, 1));
		while (waiting.length) {
			let [node, left] = waiting.pop();

			boxes.append(drawBox(node, left, node.estimate / zoomed.estimate));
			depth = Math.max(depth, node.depth);
			for (const child of [...node.children.values()].sort((a, b) => b.estimate - a.estimate)) {
				const width = child.estimate / zoomed.estimate;

				if (width >= narrowest)
					waiting.push([child, left]);
				left += width;
			}
		}
		flame.style.height = (depth + 1) * ROW_PIXELS + 'px';
		flame.replaceChildren(boxes);
		reset.disabled = zoomed === root;
		describe(zoomed);
	}

	function zoom(node) {
		zoomed = node;
		draw();
	}

	// A stack counts once, however many of its functions match.
	function findMatches() {
		const wanted = search.value.toLowerCase(), waiting = [calls[0]];
		let estimate = 0;

		for (const code of functions)
			code.matches = wanted !== '' && code.name.toLowerCase().includes(wanted);
		while (waiting.length) {
			const node = waiting.pop();

			if (node.code.matches)
				estimate += node.estimate;
			else
				node.children.forEach(child => waiting.push(child));
		}
		found.textContent = wanted ? `Found in ${percent(estimate)} of the stacks` : '';
		draw();
	}

	flame.addEventListener('click', event => zoom(nodeOfBox.get(event.target) || zoomed));
	flame.addEventListener('mouseover', event => describe(nodeOfBox.get(event.target) || zoomed));
	flame.addEventListener('mouseleave', () => describe(zoomed));
	search.addEventListener('input', findMatches);
	reset.addEventListener('click', () => zoom(root));
	reverse.addEventListener('change', () => {
		reversed = reversed || reversedTree();
		root = reverse.checked ? reversed : calls[0];
		zoom(root);
	});
	addEventListener('keydown', event => event.key === 'Escape' && zoom(root));
	addEventListener('resize', draw);
	// Firefox restores the controls' states on a reload.
	reverse.checked = false;
	findMatches();
}
