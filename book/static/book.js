// Nothing is clipped on a narrow page: tables of prose are stacked, and numbers and equations shrink.

function stack(table) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  for (const row of table.tBodies[0].rows) {
    [...row.cells].forEach((cell, at) => (cell.dataset.heading = headings[at]));
  }
  table.classList.add("stacked");
}

function fit(frame) {
  const content = frame.querySelectorAll("table, mjx-container[display]");
  for (const each of content) {
    each.classList.remove("stacked");
    each.style.zoom = "";
  }
  const share = frame.clientWidth / frame.scrollWidth;
  for (const each of share < 1 ? content : []) {
    if (each.tHead && !each.matches(".dataframe, :has([colspan])")) stack(each);
    else each.style.zoom = share - 0.02;
  }
}

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const frames = ".pst-scrollable-table-container, .text_html:not(:has(.thesislib)), .thesislib, div.math";
  const fitAll = () => document.querySelectorAll(`article :is(${frames})`).forEach(fit);
  fitAll();
  document.body.dataset.fitted = "yes";
  // A phone also sends "resize" while it scrolls, when its address bar slides away.
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && fitAll());
});
