"""Files that are read together share their imports, and are read just as each would be alone."""

from boundcheck.language import files
from boundcheck.run.sources import read_documents


def outline(document):
    lemmas = [lemma.name for lemma in (*document.imported, *document.lemmas)]
    return document.files, lemmas, document.diagnostics


def test_together_or_alone(write, tmp_path):
    imports = {
        "a": ["base"],
        "b": ["inner/c", "a"],
        "base": [],
        "inner/c": ["../a"],
        "loop": ["a", "pool"],
        "pool": ["loop"],
    }
    for name, others in imports.items():
        lines = [f'import "{other}.bound"' for other in others]
        write("\n".join([*lines, f"lemma {name.replace('/', '_')}", "show 0 < 1"]), f"{name}.bound")
    together = read_documents([tmp_path], {})
    alone = [read_documents([document.path], {})[0] for document in together]
    assert list(map(outline, together)) == list(map(outline, alone))


def test_a_common_import_is_parsed_once(write, tmp_path, monkeypatch):
    parsed, read_tokens = [], files.read_tokens
    monkeypatch.setattr(files, "read_tokens", lambda text: parsed.append(text) or read_tokens(text))
    write("const c = 1", "base.bound")
    for name in "ac":
        write(f'import "base.bound"\nlemma {name}\n show c > 0', f"{name}.bound")
    read_documents([tmp_path], {})
    assert len(parsed) == 3
