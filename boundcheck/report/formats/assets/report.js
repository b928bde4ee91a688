const form = document.getElementById("filter");
const lemmas = [...document.querySelectorAll("article[data-kinds]")];

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/);
  for (const lemma of lemmas) {
    const text = lemma.querySelector("header").textContent.toLowerCase();
    const isOfKind = lemma.dataset.kinds.split(" ").includes(form.elements.kind.value);
    lemma.hidden = !(isOfKind && words.every((word) => text.includes(word)));
  }
  for (const heading of document.querySelectorAll("#lemmas > h3")) {
    let next = heading.nextElementSibling;
    while (next?.matches("article[hidden]")) next = next.nextElementSibling;
    heading.hidden = !next?.matches("article");
  }
  form.elements.count.value = `${lemmas.filter((lemma) => !lemma.hidden).length} of ${lemmas.length}`;
  form.parentElement.classList.toggle("brief", !form.elements.derivations.checked);
}

// A link must lead somewhere even if the filter hides its lemma.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden]")) {
    form.elements.words.value = "";
    form.elements.kind.value = "lemma";
    filter();
    target.scrollIntoView();
  }
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
filter();
