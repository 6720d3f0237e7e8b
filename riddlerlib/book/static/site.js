// Whatever scrolls sideways must be reachable by keyboard, and a printed page hides nothing.
addEventListener("load", async () => {
  await window.MathJax?.startup.promise;
  const markScrollers = () => {
    const boxes = "pre, div.math, mjx-container, .text_html, .rl-scroll, .pst-scrollable-table-container";
    for (const box of document.querySelectorAll(`article :is(${boxes})`)) {
      if (box.scrollWidth > box.clientWidth && box.clientWidth) box.tabIndex = 0;
    }
  };
  new ResizeObserver(markScrollers).observe(document.querySelector("article"));
});

addEventListener("beforeprint", () => {
  const folds = [...document.querySelectorAll("article details:not([open], .hide)")];
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});
