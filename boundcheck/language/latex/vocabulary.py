"""The commands that the reader knows."""

from typing import Final

from boundcheck.logic.terms import Op


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK_NAMES: Final = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda
    mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta
    Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
LETTERS: Final = dict(
    zip(_GREEK_NAMES.split(), "αβγδϵεζηθϑικϰλμνξπϖρϱσςτυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True)
)
ACCENTS: Final = commands(
    "hat widehat tilde widetilde bar overline underline check breve dot ddot vec mathring"
)
UPRIGHT: Final = r"\mathrm"
TEXT: Final = r"\text"
FONTS: Final = {
    UPRIGHT: "rm",
    TEXT: "rm",
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
    r"\mathbb": "bb",
    r"\mathbf": "bold",
    r"\boldsymbol": "bm",
    r"\mathsf": "sf",
    r"\mathtt": "tt",
    r"\mathit": "it",
}
FUNCTIONS: Final = commands("ln log lg exp sin cos tan sinh cosh tanh max min")
BIG_OPERATORS: Final = commands("sum prod int iint oint sup inf lim limsup liminf max min arg")

DEFINES: Final = ":="
DEFINED_AS: Final = "=:"
COMPARISONS: Final = {
    "<": Op.LT,
    r"\le": Op.LE,
    "=": Op.EQ,
    r"\ne": Op.NE,
    r"\ge": Op.GE,
    ">": Op.GT,
    DEFINES: Op.EQ,
    DEFINED_AS: Op.EQ,
}
INEXACT: Final = commands(
    "lesssim gtrsim lessapprox gtrapprox approx sim simeq asymp ll gg propto cong"
)
RELATIONS: Final = frozenset(COMPARISONS).union(
    INEXACT,
    commands("in notin equiv doteq to gets mapsto prec preceq succ succeq"),
    commands("subset subseteq supset supseteq"),
)
IMPLICATIONS: Final = commands("implies iff")
PRODUCT_SIGNS: Final = frozenset({r"\cdot", "*"})
OPERATORS: Final = PRODUCT_SIGNS | {"+", "-", "/", r"\wedge", r"\vee"}
BRACKETS: Final = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lceil": r"\rceil",
    r"\lfloor": r"\rfloor",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
    r"\langle": r"\rangle",
}
GROUPING: Final = ("(", "[", r"\{")
CLOSERS: Final = frozenset(BRACKETS.values())
SIZES: Final = commands("big Big bigg Bigg")
BARS: Final = frozenset({"|", *(size + "|" for size in SIZES)})  # each may open or close
# These have no value of their own, but are known not to be a relation or a condition.
NOT_NUMBERS: Final = BIG_OPERATORS | commands(
    "| lVert langle Pr nabla partial det dim deg pm mp cdots infty cap cup oplus otimes setminus "
    "circ top mid arccos arcsin arctan cot coth gcd bmod emptyset # %"
)

SYNONYMS: Final = {
    variant: standard
    for standard, variants in {
        r"\le": r"\leq \leqslant \leqq ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
        r"\ne": r"\neq ≠",
        "<": r"\lt",
        ">": r"\gt",
        DEFINES: r"\coloneqq \coloneq \triangleq ≔",
        DEFINED_AS: r"\eqqcolon",
        r"\in": "∈",
        r"\to": r"\rightarrow \longrightarrow",
        r"\gets": r"\leftarrow",
        r"\implies": r"\Rightarrow \Longrightarrow ⇒",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow",
        r"\cdot": r"\times × · ⋅",
        r"\cdots": r"\dots \ldots \dotsb \dotsc",
        "-": "− –",
        "/": r"\div \slash",
        "*": r"\ast",
        "'": "′ ’",
        "|": r"\vert",
        r"\|": r"\Vert",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\quad": r"\qquad \hfill",
        r"\stackrel": r"\overset \underset",
        UPRIGHT: r"\operatorname",
        TEXT: r"\textrm \textnormal \textup \textit \textsc \textsf \texttt \textbf \emph \mbox",
        r"\boldsymbol": r"\bm \pmb",
        r"\mathbb": r"\mathds \mathbbm",
        r"\intertext": r"\shortintertext",
        **{"\\" + name: letter for name, letter in LETTERS.items()},
    }.items()
    for variant in variants.split()
}
KNOWN: Final = frozenset("^_'!.").union(
    (f"\\{name}" for name in LETTERS),
    commands("frac sqrt binom over choose star dagger prime"),
    *(ACCENTS, FONTS, FUNCTIONS, OPERATORS, BRACKETS, CLOSERS, BARS, NOT_NUMBERS - {r"\mid"}),
)
