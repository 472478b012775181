// SPDX-License-Identifier: BSD-3-Clause
// Usage: node drive.js PAGE [SCREENSHOT_PREFIX]
// Uses the flame graph in headless Chromium with real clicks and keys, and prints what it then shows
// as JSON. It speaks the DevTools protocol through a pipe, and so needs no package.
'use strict';
const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');

const [page, screenshots] = process.argv.slice(2);
const browser = spawn('chromium', [
	'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
	'--disable-component-update', '--disable-sync', '--remote-debugging-pipe', '--window-size=1280,1000',
	'--user-data-dir=' + fs.mkdtempSync('chromium'), ...(process.getuid() ? [] : ['--no-sandbox']),
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
const waiting = new Map(), seen = { problems: [], requests: [] };
let unread = '', lastId = 0, sessionId;

browser.stdio[4].setEncoding('utf8').on('data', text => {
	const messages = (unread + text).split('\0');

	unread = messages.pop();
	for (const { id, method, params, result, error } of messages.map(JSON.parse)) {
		if (error || /exceptionThrown|javascriptDialogOpening|Log.entryAdded/.test(method))
			seen.problems.push(error || params);
		if (method === 'Network.requestWillBeSent')
			seen.requests.push(path.basename(params.request.url));
		waiting.get(id || method)?.(result);
	}
});

const next = key => new Promise(resolve => waiting.set(key, resolve));

function send(method, params) {
	browser.stdio[3].write(JSON.stringify({ id: ++lastId, method, params, sessionId }) + '\0');
	return next(lastId);
}

const evaluate = async expression => (await send('Runtime.evaluate', { expression, returnByValue: true })).result.value;

async function click(element) {
	const [x, y] = await evaluate(`{ const element = ${element}; element.scrollIntoView({ block: 'nearest' });
		const box = element.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }`);

	for (const type of ['mousePressed', 'mouseReleased'])
		await send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
}

async function look(step) {
	seen[step] = await evaluate(`({
		found: found.textContent,
		boxes: [...flame.children].map(box => ({ name: box.textContent, row: box.offsetTop / 20,
			width: box.offsetWidth / flame.offsetWidth, classes: [...box.classList] })),
	})`);
	if (screenshots)
		fs.writeFileSync(`${screenshots}${step}.png`, (await send('Page.captureScreenshot')).data, 'base64');
}

(async () => {
	const { targetId } = await send('Target.createTarget', { url: 'about:blank' });

	({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
	for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
		await send(domain + '.enable');
	await Promise.all([next('Page.loadEventFired'), send('Page.navigate', { url: 'file://' + path.resolve(page) })]);
	await look('loaded');
	await click('[...flame.children].find(box => box.textContent === "often")');
	await look('zoomed');
	await send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Escape' });
	await click('search');
	await send('Input.insertText', { text: 'DESCEND' });
	await look('searched');
	await click('reverse');
	await look('reversed');
	console.log(JSON.stringify(seen));
	sessionId = undefined;
	send('Browser.close');
})();
