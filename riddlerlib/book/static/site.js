// Whatever scrolls sideways must be reachable by keyboard, and a printed page hides nothing.
addEventListener("load", async () => {
  await window.MathJax?.startup.promise;
  const markScrollers = () => {
    const boxes = "pre, div.math, mjx-container, .text_html, .rl-scroll, .pst-scrollable-table-container";
    for (const box of document.querySelectorAll(`article :is(${boxes})`)) {
      if (box.scrollWidth > box.clientWidth && box.clientWidth) box.tabIndex = 0;
    }
  };
  new ResizeObserver(markScrollers).observe(document.body);
});

addEventListener("beforeprint", () => {
  const folds = [...document.querySelectorAll("article details:not([open], .hide)")];
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});

// From file://, a browser ignores `download` and cannot fetch, but it can load a script.
// So each notebook has a twin that hands its text to saveNotebook.
addEventListener("click", (event) => {
  const link = event.target.closest("a[download][href$='.ipynb']");
  if (link?.protocol !== "file:") return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
});

function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
