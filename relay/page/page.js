history.replaceState(null, ""); // so that a reload does not send the form again
for (const field of document.querySelectorAll(".single")) {
  const [input, reveal, details, lines] = field.querySelectorAll("input, button, details, textarea");
  reveal.hidden = false;
  reveal.onclick = () => {
    const show = input.type === "password";
    input.type = show ? "text" : "password";
    reveal.textContent = show ? "Hide" : "Show";
    reveal.ariaPressed = show;
  };
  // A one-line field would drop the line breaks without a word.
  input.onpaste = (event) => {
    const text = event.clipboardData.getData("text");
    if (!text.trim().includes("\n")) return;
    event.preventDefault();
    [input.value, lines.value, details.open] = ["", text, true];
    lines.focus();
  };
}
// The autofocus attribute would scroll past the error and the command.
document.getElementById("value-0")?.focus({ preventScroll: true });
document.querySelector("form")?.addEventListener("submit", () => {
  const start = document.getElementById("start");
  [start.textContent, start.disabled] = ["Starting…", true];
});
