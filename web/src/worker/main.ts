/** The service worker: it opens the app with no server, takes what is shared, and shows reminders. */

import { openItem, showReminder } from "./reminders";
import { takeShared } from "./sharing";
import { dropOlder, fromCache, isOwnFile, keepFiles } from "./shell";

declare const self: ServiceWorkerGlobalScope;

self.addEventListener("install", (event) => event.waitUntil(keepFiles().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(dropOlder().then(() => self.clients.claim())));
self.addEventListener("push", (event) => event.waitUntil(showReminder(event.data?.json())));
self.addEventListener("notificationclick", (event) => event.waitUntil(openItem(event.notification)));

// The API never passes through here, so no answer of the server's can end up in the cache.
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (origin !== self.location.origin) return;
  if (request.method === "POST" && pathname === "/share") event.respondWith(takeShared(request));
  else if (request.method === "GET" && isOwnFile(pathname)) event.respondWith(fromCache(pathname));
});
