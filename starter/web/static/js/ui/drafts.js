// What the user has typed or chosen and not yet sent. It belongs to the browser, not to a tab:
// it outlives a reload, every tab sees the same draft, and signing out erases it.

import { useEffect, useLayoutEffect, useState } from "./html.js";

const PREFIX = "masthead.draft.";
const values = new Map(); // Also holds what the browser had no room to store.
const fileLists = new Map();
const watchers = new Set();
const otherTabs = new BroadcastChannel("masthead.files");

const announce = () => watchers.forEach((watcher) => watcher());

function useChanges() {
  const [, redraw] = useState();
  useLayoutEffect(() => {
    const watcher = () => redraw({});
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  }, []);
}

export function readDraft(key) {
  if (!values.has(key)) values.set(key, JSON.parse(localStorage.getItem(PREFIX + key)));
  return values.get(key);
}

export function writeDraft(key, value) {
  values.set(key, value);
  try {
    if (value == null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    localStorage.removeItem(PREFIX + key); // An older draft would come back after a reload.
  }
  announce();
}

/** Like `useState`, for anything that JSON can hold. The third item forgets the draft. */
export function useDraft(key, initial = "") {
  useChanges();
  const current = () => readDraft(key) ?? initial;
  const set = (value) => writeDraft(key, typeof value === "function" ? value(current()) : value);
  return [current(), set, () => writeDraft(key, null)];
}

addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(PREFIX)) return;
  values.delete(key.slice(PREFIX.length));
  announce();
});

let database;

/** Does one thing in IndexedDB. Where that is refused or full, files last until the page closes. */
async function inFileStore(mode, act) {
  database ??= new Promise((done, fail) => {
    const opening = indexedDB.open("masthead");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onsuccess = () => done(opening.result);
    opening.onerror = fail;
  });
  try {
    const transaction = (await database).transaction("files", mode);
    const request = act(transaction.objectStore("files"));
    await new Promise((done, fail) =>
      Object.assign(transaction, { oncomplete: done, onabort: fail }),
    );
    return request.result;
  } catch {
    return undefined;
  }
}

const storedFiles = async (key) => (await inFileStore("readonly", (all) => all.get(key))) ?? [];

export async function writeFiles(key, files) {
  fileLists.set(key, files);
  announce();
  await inFileStore("readwrite", (all) => all.delete(key)); // Even if the new list has no room.
  if (files.length) await inFileStore("readwrite", (all) => all.put(fileLists.get(key), key));
  otherTabs.postMessage(key);
}

otherTabs.onmessage = async ({ data: key }) => {
  if (!fileLists.has(key)) return;
  fileLists.set(key, await storedFiles(key));
  announce();
};

const NO_FILES = [];

/** A draft that is a list of files. The third item says whether the stored ones have been read. */
export function useFiles(key) {
  useChanges();
  async function restore() {
    const stored = await storedFiles(key);
    if (!fileLists.has(key)) fileLists.set(key, stored);
    announce();
  }
  async function set(files) {
    if (!fileLists.has(key)) await restore();
    await writeFiles(key, typeof files === "function" ? files(fileLists.get(key)) : files);
  }
  useEffect(() => void (fileLists.has(key) || restore()), [key]);
  return [fileLists.get(key) ?? NO_FILES, set, fileLists.has(key)];
}

/** Forgets every draft whose key begins with `prefix`, files included. */
export async function dropDrafts(prefix = "") {
  const stored = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const keys = [...values.keys(), ...stored.map((key) => key.slice(PREFIX.length))];
  const isMeant = (key) => key.startsWith(prefix);
  for (const key of keys.filter(isMeant)) writeDraft(key, null);
  const lists = (await inFileStore("readonly", (all) => all.getAllKeys())) ?? [];
  await Promise.all(
    [...fileLists.keys(), ...lists].filter(isMeant).map((key) => writeFiles(key, [])),
  );
}
