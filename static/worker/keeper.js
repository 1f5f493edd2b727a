// Runs under every screen: copies the socket's schedule to the phone, and sends what is waiting.

import { now, reachable, session, useEffect, useLayoutEffect, useLiveEvent } from "kit";
import { openDiary, syncedAt, takeSchedule } from "./diary.js";
import { sendWaiting } from "./reports.js";

const TRY_EVERY_MS = 5_000;

export default function Keeper() {
  useLayoutEffect(openDiary, []);
  useLiveEvent("change", () => takeSchedule([...session.live.schedule.values()]));
  useLiveEvent("job", ({ cause }) => cause !== "updated" && navigator.userActivation?.hasBeenActive && navigator.vibrate?.(200));
  useEffect(() => {
    const send = () => reachable.get() && sendWaiting();
    const timer = setInterval(() => {
      if (session.live?.schedule.synced && reachable.get()) syncedAt.set(now());
      send();
    }, TRY_EVERY_MS);
    const unwatch = reachable.watch(send);
    send();
    return () => {
      clearInterval(timer);
      unwatch();
    };
  }, []);
  return null;
}
