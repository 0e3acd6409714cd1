// A button with data-confirm asks before it submits.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A button with data-copy="id" copies that element's text.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  window.getSelection().selectAllChildren(source);
  // The clipboard exists only on HTTPS and localhost; elsewhere the text stays selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
});

// A form with data-guard-unsaved asks before its changes are left behind.
for (const [type, state] of [["input", "changed"], ["submit", "clean"]]) {
  document.addEventListener(type, (event) => {
    const form = event.target.closest("[data-guard-unsaved]");
    if (form) form.dataset.guardUnsaved = state;
  });
}
window.addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-guard-unsaved=changed]")) event.preventDefault();
});

document.addEventListener("change", (event) => {
  const input = event.target;
  if (!input.matches(".kb-page [type=file]")) return;
  // Unfold's listener expects its own widget, and would write into the nearest text field.
  event.stopPropagation();
  // The server refuses too many files only after the whole upload.
  const most = Number(input.dataset.mostFiles ?? Infinity);
  input.setCustomValidity(input.files.length > most ? `Choose at most ${most} files.` : "");
}, { capture: true });

// Reloading a page that shows a new secret must not post its form again and make another.
document.addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("[data-shown-once]")) history.replaceState(null, "", location.href);
});

// A checkbox with data-tick-all="name" sets every checkbox of that name.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.tickAll) return;
  for (const box of document.getElementsByName(target.dataset.tickAll)) box.checked = target.checked;
});
