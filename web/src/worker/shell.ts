/** The app's own files. They come from the cache first, since a server that hangs never says so. */

declare const BUILD: string;
declare const FILES: string[];

export const isOwnFile = (path: string) => FILES.includes(path);

export async function keepFiles() {
  await (await caches.open(BUILD)).addAll(FILES);
}

export async function dropOlder() {
  for (const name of await caches.keys()) if (name !== BUILD) await caches.delete(name);
}

export async function fromCache(path: string) {
  return (await caches.match(path, { cacheName: BUILD, ignoreVary: true })) ?? fetch(path);
}
