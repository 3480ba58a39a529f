declare const self: ServiceWorkerGlobalScope;

interface Reminder {
  title: string;
  body: string;
  memory: number | null;
}

export function showReminder({ title, body, memory }: Reminder) {
  const place = memory ? `#/today?memory=${memory}` : "#/today";
  return self.registration.showNotification(title, { body, icon: "/icon-192.png", data: place });
}

export async function openItem(notification: Notification) {
  notification.close();
  const [open] = await self.clients.matchAll({ type: "window" });
  if (!open) return self.clients.openWindow(`/${notification.data}`);
  open.postMessage(notification.data);
  return open.focus();
}
