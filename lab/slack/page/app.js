// Keeps the page in step with the workspace. The address's fragment holds the channel and thread.
import { el, drawMessage, drawParts } from "./draw.js";

const $ = (selector) => document.querySelector(selector);
const HOME = "home";
let screen, watching, closedModal;
let user = sessionStorage.getItem("user") ?? "U0APPROVER";

function place() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  return { channel: fragment.get("channel") ?? screen.channels[0].id, thread: fragment.get("thread") };
}
const address = (fields) => "#" + new URLSearchParams(fields);
const directChannel = () => "D" + user.slice(1);

let noticeTimer;
function notice(text) {
  Object.assign($("#notice"), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("#notice").hidden = true), 6000);
}

async function act(action) {
  try {
    const response = await fetch("/act", { method: "POST", body: JSON.stringify({ user, ...action }) });
    if (!response.ok) notice(await response.text());
  } catch {
    notice("The local Slack has stopped.");
  }
}

function click(message, button) {
  const send = () => act({ channel: message.channel, ts: message.ts, button });
  const { confirm } = button;
  if (!confirm) return send();
  $("dialog h2").textContent = confirm.title;
  $("dialog p").textContent = confirm.text;
  $("#no").textContent = confirm.no;
  Object.assign($("#yes"), { textContent: confirm.yes, className: confirm.style ?? "primary", onclick: send });
  $("dialog").showModal();
}

// Replaces only the children whose key has changed, so that a redraw never swallows a click.
function reconcile(parent, entries) {
  const old = new Map([...parent.children].map((node) => [node.dataset.key, node]));
  const nodes = entries.map(([key, draw]) => {
    const node = old.get(key) ?? draw();
    node.dataset.key = key;
    return node;
  });
  for (const node of old.values()) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, i) => parent.children[i] === node || parent.insertBefore(node, parent.children[i]));
}

const repliesTo = (ts) => screen.messages.filter((m) => m.thread === ts);
const lasting = (messages) => messages.filter((m) => !m.ephemeral);
const count = (replies) => (replies.length === 1 ? "1 reply" : replies.length + " replies");
const note = (text, className = "empty") => [text, () => el("p", { className }, text)];

// The minute is in the key so that ages stay current.
function entry(message, replies = []) {
  const footer = () => el("a", { className: "replies", href: address({ channel: message.channel, thread: message.ts }) }, count(replies));
  return [[message.ts, message.edits, replies.length, Math.floor(screen.now / 60)].join(),
    () => drawMessage(message, screen, click, replies.length > 0 && footer())];
}

function channelEntries(channel) {
  if (channel === HOME) {
    const { home } = screen;
    return [home ? [home.ts, () => el("section", {}, ...drawParts(home, screen, click))] : note("Waiting for the app…")];
  }
  const messages = screen.messages.filter((m) => m.channel === channel && (!m.thread || m.broadcast));
  if (messages.length === 0) return [note(screen.connected ? `Nothing here yet. Try ${screen.command} help.` : "The app is not connected.")];
  return messages.map((m) => entry(m, lasting(repliesTo(m.ts))));
}

function drawChannel(channel) {
  const places = [...screen.channels.map((c) => [c.id, (c.private ? "🔒 " : "# ") + c.name]), [directChannel(), "Messages"]];
  places.splice(1, 0, [HOME, "Home"]);
  reconcile($("#places"), places.map(([id, name]) =>
    [id + (id === channel), () => el("a", { href: address({ channel: id }), className: id === channel ? "here" : "" }, name)]));
  $("#title").textContent = places.find(([id]) => id === channel)?.[1] ?? channel;
  $("#composer").hidden = !screen.channels.some((c) => c.id === channel);
  $("#line").placeholder = screen.command + " status";

  const list = $("#messages");
  const moved = list.dataset.channel !== channel;
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  list.dataset.channel = channel;
  reconcile(list, channelEntries(channel));
  if (channel === HOME) {
    if (moved) list.scrollTop = 0;
  } else if (moved || atEnd) {
    list.scrollTop = list.scrollHeight;
  }
}

function drawThread(channel, thread) {
  const asked = screen.messages.find((m) => m.ts === thread);
  const parent = screen.messages.find((m) => m.ts === asked?.thread) ?? asked;
  $("aside").hidden = !parent;
  $("#close").href = address({ channel });
  const replies = parent ? repliesTo(parent.ts) : [];
  const below = replies.length ? [note(count(lasting(replies)), "count"), ...replies.map((m) => entry(m))] : [];
  $("#heading").textContent = parent?.ephemeral ? "Answer" : "Thread";
  const list = $("#thread");
  reconcile(list, parent ? [entry(parent), ...below] : []);
  if (list.dataset.asked !== String(asked?.ts)) [...list.children].find((node) => node.dataset.key.startsWith(thread))?.scrollIntoView();
  list.dataset.asked = asked?.ts;
}

// A modal is a sheet beneath the messages. Slack's own covers them, and takes every click until it is closed.
function drawModal() {
  const { modal } = screen;
  $("#sheet").hidden = !modal || modal.id === closedModal;
  if ($("#sheet").hidden) return;
  $("#sheet h1 span").textContent = modal.title;
  $("#sheet h1 button").textContent = modal.close;
  reconcile($("#sheet .scroll"), [[[modal.id, modal.edits].join(), () => el("div", {}, ...drawParts(modal, screen, click))]]);
}

function closeModal() {
  if ($("#sheet").hidden) return;
  act({ close: (closedModal = screen.modal.id) });
  drawModal();
}

function draw() {
  const { channel, thread } = place();
  reconcile($("#user"), screen.users.filter((u) => !u.bot).map((u) =>
    [u.id, () => el("option", { value: u.id, selected: u.id === user }, u.name)]));
  drawThread(channel, thread);
  drawChannel(channel);
  drawModal();
}

function arrive() {
  draw();
  if (place().channel === HOME) act({});
}

async function watch() {
  watching?.abort();
  const { signal } = (watching = new AbortController());
  for (let version = ""; !signal.aborted; ) {
    try {
      const response = await fetch("/screen?" + new URLSearchParams({ user, version }), { signal });
      screen = await response.json();
    } catch {
      if (!signal.aborted) notice("The local Slack has stopped.");
      await new Promise((resume) => setTimeout(resume, 2000));
      continue;
    }
    (version === "" ? arrive : draw)();
    version = screen.version;
  }
}

document.onclick = ({ target }) => {
  if (!target.closest("#sheet .scroll")) closeModal();
};
$("#user").onchange = ({ target }) => {
  closeModal();
  sessionStorage.setItem("user", (user = target.value));
  watch();
};
$("#composer").onsubmit = (event) => {
  event.preventDefault();
  const text = $("#line").value.trim();
  $("#line").value = "";
  $("#messages").scrollTop = $("#messages").scrollHeight;
  if (text) act({ channel: place().channel, text });
};
window.onhashchange = () => screen && arrive();
watch();
