// Clicks a control, and gives the seconds until the view has changed and is wholly painted.
async (control) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const drawn = () =>
    document.querySelector('[data-test-script-state="notRunning"]') &&
    !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]') &&
    [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every((chart) =>
      chart.querySelector(".main-svg"),
    );
  const app = document.querySelector('[data-testid="stApp"]');
  let rerun = false;
  const watcher = new MutationObserver(() => (rerun = true));
  watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
  const [before, start] = [location.href, performance.now()];
  control.click();
  do {
    await frame();
    if (performance.now() - start > 100_000) throw new Error(`${control.textContent} was not drawn.`);
  } while (!rerun || location.href === before || !drawn());
  watcher.disconnect();
  await frame();
  return (performance.now() - start) / 1000;
}
