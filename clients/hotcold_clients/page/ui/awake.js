// Keeps the screen on while a match is waited for or watched. Browsers offer this only over HTTPS
// and on localhost, and take the lock back whenever the tab is hidden.

/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let lock;
let wanted = false;

/** @param {boolean} awake */
export function keepAwake(awake) {
  wanted = awake;
  if (awake && !document.hidden) {
    // A device that is saving power refuses.
    lock ??= navigator.wakeLock?.request("screen").catch(() => undefined);
  } else {
    lock?.then((held) => held?.release());
    lock = undefined;
  }
}

document.addEventListener("visibilitychange", () => keepAwake(wanted));
