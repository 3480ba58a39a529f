/** Subscribes this browser to the server's reminders. */

import { call } from "../api/client";
import { say } from "../text/say";
import { remembered } from "./remembered";
import { device } from "./session";
import { sync } from "./sync";

const isWanted = remembered("push", false);

async function subscribe() {
  const { pushManager } = await navigator.serviceWorker.ready;
  const { key } = await call("get", "/v1/device/push");
  await (await pushManager.getSubscription())?.unsubscribe(); // It may have lapsed, or be for another key.
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }).catch(() => {
    throw new Error(say("push_unavailable"));
  });
  const { p256dh = "", auth = "" } = made.toJSON().keys ?? {};
  await call("put", "/v1/device/push", {}, { body: { endpoint: made.endpoint, keys: { p256dh, auth } } });
  await sync();
}

export async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") throw new Error(say("push_denied"));
  await subscribe();
  isWanted.value = true;
}

export async function turnOff() {
  await call("delete", "/v1/device/push");
  isWanted.value = false;
  await sync();
}

/** A push service ends a subscription when it likes, and reminders must not then stop unnoticed. */
export async function renewIfLapsed() {
  if (isWanted.peek() && device.peek()?.notified === false && !device.peek()?.list) await subscribe();
}
