import random
from fractions import Fraction

import pytest

from boundcheck.language import InputError, parse_file, read_file, read_text
from boundcheck.language.document import Kind
from boundcheck.logic.hints import Cases, Split, Substitute, UseFact
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort, number, variable

PAPER = """\
const c = 4                 # the leading constant
const twice = 2c
def rate(x, k) = twice*x^k

lemma first "Lemma #1"
  real x, γ
  int n
  note "Why it holds."
  let y = x + n
  assume x > 0, 0 < γ ≤ 1
  example x = 1, γ = x/2, n = 3
  cite vc "a book": y <= rate(x, γ)
  show chain: x
    ≤ y          # since n is not negative

    < max(y,
          1) + 1
  erratum "sign": x < 0

lemma second
  real x, γ
  use first(n = 2)
  unchecked "later": x > 0
"""
x = variable("x")


def lemma_of(*lines):
    document = read_text("\n".join(["lemma a", "real x", *lines]))
    assert document.diagnostics == ()
    return document.lemmas[0]


def errors(text):
    return [f"{d.span.line}: {d.message} ({d.hint})" for d in read_text(text).diagnostics]


def formulas(document):
    lines = [line for lemma in document.lemmas for line in lemma.lines if line.kind != Kind.USE]
    return [link.formula for line in lines for link in line.links]


def test_the_document_model():
    document = read_text(PAPER)
    first, second = document.lemmas
    assume, cite, chain, erratum = first.lines
    assert document.diagnostics == ()
    assert (first.title, first.notes[0].text) == ("Lemma #1", "Why it holds.")
    assert first.variables == (x, variable("γ"), variable("n", Sort.INT))
    assert [link.statement for link in assume.links] == ["x > 0", "0 < γ", "γ ≤ 1"]
    assert (cite.label, cite.reason, cite.consts) == ("vc", "a book", {"c", "twice"})
    assert show(cite.formula) == "x + n <= (2*4)*x^γ"
    assert show(cite.links[0].written) == "y <= rate(x, γ)"
    assert [(link.span.line, link.statement) for link in chain.links] == [
        (14, "x ≤ y"),
        (16, "y < max(y, 1) + 1"),
    ]
    assert (erratum.kind, erratum.consts) == (Kind.ERRATUM, set())
    assert list(map(show, first.examples[0].point.values())) == ["1", "1/2", "3"]
    assert {v.name: show(t) for v, t in second.lines[0].bindings.items()} == {
        "x": "x",
        "γ": "γ",
        "n": "2",
    }


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PAPER,
        PAPER.replace("\n", "\r\n"),
        PAPER.replace("\n", "\r"),
        PAPER.replace(" ", "\u00a0"),
        PAPER.replace("  ", "\t").rstrip(),
        PAPER.replace('"a book"', "“a book”").replace("γ", "𝛾"),
    ],
    ids=["mark", "crlf", "cr", "no-break", "tabs", "pasted"],
)
def test_the_way_a_file_is_saved_does_not_matter(tmp_path, saved):
    (path := tmp_path / "paper.bound").write_bytes(saved.encode())
    document = read_file(path)
    assert document.diagnostics == ()
    assert formulas(document) == formulas(read_text(PAPER))


def test_a_def_does_not_capture():
    document = read_text("def f(x, y) = x - y\nlemma a\nreal x, y\nshow f(y, x) > 0")
    assert show(*formulas(document)) == "y - x > 0"


def test_hints():
    (line,) = lemma_of(
        "show x^2 >= 0 by split x = 1 by cases x <= 1, x > 1",
        "by substitute u = x^2",
        "by fact u >= 0",
    ).lines
    u = variable("u")
    cases = Cases((x <= 1, x > 1))
    assert line.hints == (Split(x, number(1)), cases, Substitute(u, x**2), UseFact(u >= 0))


@pytest.mark.parametrize("value", ["3/2", 1.5, Fraction(3, 2), number(Fraction(3, 2))], ids=repr)
def test_an_override_reaches_imported_files(tmp_path, value):
    (tmp_path / "base.bound").write_text("const c = 4\ndef f(x) = x^c")
    (path := tmp_path / "main.bound").write_text('import "base.bound"\nlemma a\nshow f(2) > 0')
    parsed = parse_file(path)
    assert show(*formulas(parsed({"c": value}))) == "2^(3/2) > 0"
    assert show(*formulas(parsed({}))) == "2^4 > 0"


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"twise": 1}, "did you mean `twice`"),
        ({"rate": 1}, "no `const rate`"),
        ({"c": "x"}, "unknown name `x`"),
        ({"c": x}, "no variables"),
        ({"c": "1 > 0"}, "expected a number"),
    ],
)
def test_bad_overrides(overrides, said):
    with pytest.raises(InputError, match=said):
        read_text(PAPER, overrides=overrides)


def test_imports_are_read_once_and_keep_their_own_log_base(tmp_path):
    (tmp_path / "sub").mkdir()
    files = {
        "base.bound": "log base 2\ndef bits(x) = log(x)\nlemma base\nshow 1 > 0",
        "sub/side.bound": 'import "../base.bound"',
        "main.bound": 'import "sub/side.bound"\nimport "base.bound"\n'
        "lemma a\nshow bits(3) > log(3)\nlemma b\nuse base",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    document = read_file(tmp_path / "main.bound")
    assert document.diagnostics == ()
    assert [lemma.name for lemma in document.imported] == ["base"]
    assert show(*formulas(document)) == "log2(3) > ln(3)"


def test_an_import_cycle(tmp_path):
    (tmp_path / "a.bound").write_text('import "b.bound"\nlemma a\nshow 1 > 0')
    (tmp_path / "b.bound").write_text('import "a.bound"')
    (fault,) = read_file(tmp_path / "a.bound").diagnostics
    assert "a.bound -> b.bound -> a.bound" in fault.message


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (None, "cannot read"),
        (b"\x7fELF\0\0", "binary"),
        ("lemma a\n# Erdős".encode("cp1250"), ":2:6: error: .* not UTF-8"),
        (b" " * 8_000_001, "over the limit"),
    ],
    ids=["missing", "binary", "legacy", "large"],
)
def test_unreadable_files(tmp_path, data, said):
    path = tmp_path / "a.bound"
    if data:
        path.write_bytes(data)
    with pytest.raises(InputError, match=said):
        read_file(path)


HEAD = "lemma a\nreal x, kappa\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# nothing", "1: this file has no lemmas"),
        ("lemma a\nreal x", "1: lemma `a` has no step"),
        ("show 1 > 0", "1: this line is outside any lemma"),
        ('import "absent.bound"', "1: there is no file"),
        ("const c = 1\nconst c = 2", "2: `c` is already declared"),
        ("def f(x) = f(x)", "1: unknown function `f`"),
        ("def f(x) = x\n" + HEAD + "show f(x, x) > 0", "4: `f` takes 1 argument, but has 2"),
        (HEAD + "show kapa > 0", "3: unknown name `kapa` (did you mean `kappa`?)"),
        (HEAD + "show κ > 0", "did you mean `kappa`?"),
        (HEAD + "show xkappa > 0", "write `x*kappa`"),
        (HEAD + "shwo x > 0", "did you mean `show`?"),
        (HEAD + "real e\nshow x > 0", "3: `e` is a built-in constant"),
        (HEAD + "int x\nshow x > 0", "3: `x` is already declared"),
        (HEAD + "show x > 0\nassume x > 0", "4: `assume` lines come before"),
        (HEAD + "show x > 0\nkappa", "4: expected a keyword"),
        (HEAD + "show (x > 0\nshow x > 0", "3: this bracket is not closed"),
        (HEAD + "cite x > 0", 'write `cite "source": formula`'),
        (HEAD + "have h: x > 0\nhave h: x > 1", "4: the label `h` is already taken"),
        (HEAD + "example x = 1\nshow x > 0", "3: this example gives no value to `kappa`"),
        (HEAD + "let y = 1/2x\nshow y > 0\nshow y > 1", "3: `1/2x` is ambiguous"),
        (HEAD + "show x > 0 by substitute x = 1", "3: `x` is already declared"),
        (HEAD + "use a", "3: lemmas use one another in a cycle: a -> a"),
        (HEAD + "use b", "3: unknown lemma `b`"),
        (HEAD + "use b\nlemma b\nreal y\nshow y > 0", "3: lemma `b` needs a value for `y`"),
        (HEAD + "use b(z = 1)\nlemma b\nshow 1 > 0", "3: lemma `b` has no variable `z`"),
        (HEAD + "show x > 0\n" + HEAD + "show x > 1", "4: there is already a lemma `a`"),
    ],
)
def test_one_fault_gives_one_error(text, said):
    (only,) = errors(text)
    assert said in only


def test_an_error_shows_its_line_with_a_caret():
    (fault,) = read_text(HEAD + "\tshow x <= kapa", "a.bound").diagnostics
    assert str(fault).splitlines() == [
        "a.bound:3:12: error: unknown name `kapa`",
        "     show x <= kapa",
        "               ^^^^",
        "  hint: did you mean `kappa`?",
    ]


def test_errors_spoil_only_the_lemmas_that_depend_on_them():
    document = read_text(
        "const c = 1 +\nlog base 3\n"
        "lemma good\nshow ln(2) > 0\n"
        "lemma unknown\nshow a > b\n"
        "lemma user\nuse unknown\n"
        "lemma constant\nshow c > 0\n"
        "lemma logarithm\nshow log(2) > 0\n"
        "lemma later\nuse good"
    )
    assert [lemma.name for lemma in document.lemmas if not lemma.diagnostics] == ["good", "later"]
    assert [d.span.line for d in document.diagnostics] == [1, 2, 6, 6, 8, 10, 12]


def test_every_lemma_of_a_long_cycle_is_spoiled():
    document = read_text("".join(f"lemma l{k}\nuse l{(k + 1) % 2000}\n" for k in range(2000)))
    assert all(lemma.diagnostics for lemma in document.lemmas)


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("def f{1}(x) = f{0}(x) + f{0}(x)", "too large"),
        ("def f{1}(x) = f{0}(f{0}(x))", "too deeply"),
    ],
)
def test_expansion_is_limited(step, said):
    lines = ["def f0(x) = x + 1", *(step.format(k, k + 1) for k in range(100))]
    (only,) = errors("\n".join(lines))
    assert said in only


def test_an_overlong_line_is_refused_before_it_is_parsed():
    (only,) = errors("lemma a\n show " + "1 + " * 150_000 + "nonsense > 0")
    assert "too large" in only


def test_a_damaged_file_gives_errors_and_never_a_crash():
    rng = random.Random(0)
    words = PAPER.split(" ")
    for _ in range(500):
        damaged = words.copy()
        for _ in range(3):
            damaged[rng.randrange(len(words))] = rng.choice([*words, "\n", '"', "by fact"])
        document = read_text(" ".join(damaged))
        for lemma in document.lemmas:
            assert set(lemma.diagnostics) <= set(document.diagnostics)
            if not lemma.diagnostics:
                stated = [line.formula for line in lemma.lines if line.kind != Kind.USE]
                assert all(formula.free <= set(lemma.variables) for formula in stated)
