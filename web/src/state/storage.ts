/** IndexedDB, which the page and the service worker share. A write is on the disk when it resolves. */

type Shelf = "outbox" | "kept";

export interface Draft {
  text: string;
  files: File[];
}

let opened: Promise<IDBDatabase> | undefined;

function open() {
  return new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open("assistant", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("outbox", { keyPath: "id", autoIncrement: true });
      request.result.createObjectStore("kept");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function run<T>(shelf: Shelf, mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest) {
  opened ??= open();
  try {
    const transaction = (await opened).transaction(shelf, mode, { durability: "strict" });
    const request = act(transaction.objectStore(shelf));
    return await new Promise<T>((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    opened = undefined; // A phone may close the database while the app sleeps.
    throw error;
  }
}

export const read = <T>(shelf: Shelf, key: IDBValidKey) =>
  run<T | undefined>(shelf, "readonly", (store) => store.get(key));
export const readAll = <T>(shelf: Shelf) => run<T[]>(shelf, "readonly", (store) => store.getAll());
export const write = <T>(shelf: Shelf, value: T, key?: string) =>
  run<IDBValidKey>(shelf, "readwrite", (store) => store.put(value, key));
export const remove = (shelf: Shelf, key: IDBValidKey) =>
  run(shelf, "readwrite", (store) => store.delete(key));
export const clear = (shelf: Shelf) => run(shelf, "readwrite", (store) => store.clear());
