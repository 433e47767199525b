// Times one gesture inside the page: from its start to the first task after the picture changes.
// Ours starts at the input event. The recipe's starts later, when its request leaves, so that
// the delay with which Streamlit's slider reports is not counted against it.
(() => {
  let start = null;
  const begin = () => (start ??= performance.now());
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    if (this.url.includes("_stcore")) begin();
    return send.call(this, data);
  };
  for (const type of ["input", "pointermove", "pointerup", "wheel"]) {
    addEventListener(type, ({ target }) => target.closest?.(".svm") && begin(), true);
  }

  addEventListener("keydown", ({ key }) => ["PageDown", "z"].includes(key) && begin(), true);

  const shown = (mark) =>
    [...document.querySelectorAll(`[${mark}]`)].map((node) => node.getAttribute(mark)).join() ||
    document.querySelector(".gtitle")?.textContent;

  const chart = () => document.querySelector("[data-testid=chart]");

  window.elapsed = () => performance.now() - start;
  window.arm = (mark = "data-frame") => {
    const [before, charted] = [shown(mark), chart()?.dataset.frame];
    start = null;
    window.lap = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error("The picture did not change.")), 90_000);
      const observer = new MutationObserver(() => {
        if ([undefined, before].includes(shown(mark))) return;
        if (chart()?.offsetParent && chart().dataset.frame === charted) return; // only a figure beside it has
        observer.disconnect();
        setTimeout(() => resolve(elapsed()));
      });
      observer.observe(document.body, { subtree: true, childList: true, attributeFilter: [mark] });
    });
  };
})();
