// The countdown of a timed set, shared by the notebook and the offline sheet.

// A hidden tab's timers may fire only once a minute. A longer gap means that the computer was asleep.
const MAX_TICK_GAP_SECONDS = 90;

/**
 * Show the time left in `element`, counting only while the element is in an open page.
 *
 * The time used is saved in localStorage under `storageKey`, so a reload or a second tab continues from it.
 * `usedSeconds` is a lower bound known from elsewhere. `onTick(usedSeconds, isExpired)` is called once for each second
 * shown. Returns a function that stops the clock.
 */
function startMockClock({ element, storageKey, limitSeconds, usedSeconds = 0, onTick }) {
  let lastTime = Date.now();
  let shownSeconds;
  const timer = setInterval(updateClock, 250);

  function updateClock() {
    const gapSeconds = (Date.now() - lastTime) / 1000;
    lastTime = Date.now();
    if (!element.isConnected) return;
    if (gapSeconds > 0 && gapSeconds <= MAX_TICK_GAP_SECONDS) usedSeconds += gapSeconds;
    try {
      usedSeconds = Math.max(usedSeconds, Number(localStorage.getItem(storageKey)) || 0);
      localStorage.setItem(storageKey, usedSeconds);
    } catch {
      // Without localStorage the clock still runs, from `usedSeconds`.
    }
    const secondsLeft = Math.max(Math.ceil(limitSeconds - usedSeconds), 0);
    if (secondsLeft === shownSeconds) return;
    shownSeconds = secondsLeft;
    element.textContent = `${Math.floor(secondsLeft / 60)}:${String(secondsLeft % 60).padStart(2, "0")}`;
    if (!secondsLeft) clearInterval(timer);
    onTick(Math.min(usedSeconds, limitSeconds), !secondsLeft);
  }

  queueMicrotask(updateClock);
  return () => clearInterval(timer);
}
