"""Random files of lemmas, full of near misses: steps that would follow if a rule were forgotten."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, Final

from boundcheck.hunt import lemmas as the
from boundcheck.hunt.lemmas import Claim, Duty, Each, Lemma, Node, Premise, Scope, Test, Use, Value

_BINDABLE: Final = "xynkcp"  # so few that they collide
_VALUES: Final = [*map(Fraction, "-2 -1 -1/2 0 0 1/3 1/2 1 1 3/2 2 3 4 20".split())]  # noqa: SIM905
_FUNCTIONS: Final[list[Callable[[Any], Any]]] = [
    *(abs, lambda t: t, lambda t: -t, lambda t: t * t, lambda t: 1 - t, lambda t: t // 1),
    *(lambda t: 0, lambda t: 1, lambda t: -1, lambda t: 2 * (t > 0)),
]
_POINTS: Final = 120
_ONE: Final = partial(Fraction, 1)


def _number(value: object) -> Node:
    return Node(the.NUMBER, name=str(value))


def _name(name: str) -> Node:
    return Node(the.NAME, name=name)


def _rewritten(node: Node, values: Mapping[str, Value], careful: bool) -> Node:
    """Substitution, which captures names unless it is `careful`. It only suggests what to claim."""
    form, args, name = node.form, node.args, node.name
    if form in (the.SUM, the.FORALL):
        new = f"j{len(str(node))}" if careful else name
        inner = {**values, name: Value(_name(new))}
        parts = _rewritten(args[0], values, careful), _rewritten(args[1], inner, careful)
        return Node(form, parts, new)
    args = tuple(_rewritten(arg, values, careful) for arg in args)
    if form not in (the.NAME, the.CALL) or name not in values:
        return Node(form, args, name)
    body, parameter = values[name]
    return _rewritten(body, {parameter: Value(args[0])}, careful) if args else body


def random_file(rng: Random) -> tuple[str, list[tuple[Lemma, list[Scope]]]]:
    """The text, and each lemma with some points. The lemmas' lines end the text, in this order."""
    plain = _Author(rng, Lemma("", {}, {"a": Value(_number(rng.choice(_VALUES)))}))
    parameter = rng.choice(_BINDABLE)
    shared = plain.lemma.definitions | {"g": Value(plain.term(2, parameter), parameter)}
    head = [f"const a = {shared['a'].body}", f"def g({parameter}) = {shared['g'].body}"]
    written: list[tuple[Lemma, list[Scope]]] = []
    for name in ("first", "second", "third")[: rng.randint(2, 3)]:
        variables = {"x": "real", "n": rng.choice(["int", "int", "int", "real"])}
        extras = {"y": "real", "c": "real", "k": "int"}
        variables |= rng.sample(sorted(extras.items()), rng.randint(0, 1))
        variables |= {"f": "function"} if rng.random() < 0.35 else {}
        author = _Author(rng, Lemma(name, variables, dict(shared)))
        author.write([lemma for lemma, _ in written])
        written.append((author.lemma, author.points))
    return "\n".join([*head, *(text for each, _ in written for text, _ in each.lines)]), written


class _Author:
    def __init__(self, rng: Random, lemma: Lemma) -> None:
        self.rng, self.lemma = rng, lemma
        self.points: list[Scope] = [
            {name: self._sample(sort) for name, sort in lemma.variables.items()}
            for _ in range(_POINTS)
        ]
        self._alive: list[Scope] = []  # where the premises so far hold
        self._said: list[Node] = []  # true or not

    def _sample(self, sort: str) -> Callable[..., Any]:
        if sort == "function":
            function = self.rng.choice(_FUNCTIONS)
            return lambda argument: Fraction(function(argument()))
        return partial(Fraction, self.rng.randint(-1, 4) if sort == "int" else self._value())

    def _value(self) -> Fraction:
        return self.rng.choice(_VALUES)

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _names(self, functions: bool) -> list[str]:
        own = [n for n, sort in self.lemma.variables.items() if (sort == "function") == functions]
        named = [n for n, v in self.lemma.definitions.items() if bool(v.parameter) == functions]
        return own * 3 + named

    def term(self, depth: int, bound: str = "") -> Node:
        pick, functions = self.rng.choice, self._names(functions=True)
        if depth == 0 or self._chance(0.25):
            name = pick([*self._names(functions=False), *bound * 6])
            return _number(pick([0, 1, 2, "1/2"])) if self._chance(0.2) else _name(name)
        if functions and self._chance(0.35):
            return Node(the.CALL, (self.term(depth - 1, bound),), pick(functions))
        if self._chance(0.15):
            index = pick(_BINDABLE)
            return Node(the.SUM, (_number(2), self.term(depth - 1, bound + index)), index)
        form = pick([*the.OPERATIONS, the.OVER])
        return Node(form, tuple(self.term(depth - 1, bound) for _ in range(form.count("{}"))))

    def _last(self) -> Node:
        counts = [name for name, sort in self.lemma.variables.items() if sort == "int"]
        return self.rng.choice([_number(2), *(_name(name) for name in counts)])

    def _formula(self, bound: str = "") -> Node:
        if not bound and self._chance(0.15):
            index = self.rng.choice(_BINDABLE)
            return Node(the.FORALL, (self._last(), self._formula(index)), index)
        sides = [self.term(self.rng.randint(0, 2), bound), self.term(self._chance(0.3), bound)]
        self.rng.shuffle(sides)
        return Node(self.rng.choice([the.AT_MOST, the.AT_MOST, the.BELOW]), tuple(sides))

    def _varied(self, formula: Node) -> Node:
        """It again, or something a little weaker or stronger, or one thing that it presumes."""
        form, args, name = formula.form, formula.args, formula.name
        if form == the.FORALL and self._chance(0.5):
            return _rewritten(args[1], {name: Value(self.rng.choice([_number(1), args[0]]))}, True)
        if form in (the.FORALL, the.IMPLIES):
            keep = form == the.FORALL or self._chance(0.7)
            return Node(form, (args[0], self._varied(args[1])), name) if keep else args[1]
        if (divisors := _divisors(formula)) and self._chance(0.3):
            return Node(the.UNEQUAL, (self.rng.choice(divisors), _number(0)))
        if self._chance(0.25):
            return Node(self.rng.choice([the.AT_MOST, the.BELOW]), args)
        slack = _number(self.rng.choice([1, 1, "1/2", "-1/2"]))
        return (
            Node(form, (args[0], Node(the.PLUS, (args[1], slack))))
            if self._chance(0.5)
            else formula
        )

    def _unfolded(self, node: Node, lemma: Lemma) -> Node:
        careful = self._chance(0.7)
        for name, value in reversed(lemma.definitions.items()):
            node = _rewritten(node, {name: value}, careful)
        return node

    def _statement(self) -> Node:
        if self._said and self._chance(0.7):
            return self._varied(self.rng.choice(self._said[-4:]))
        if self._chance(0.3):
            term = self.term(2)
            return Node(the.EQUAL, (term, self._unfolded(term, self.lemma)))
        tries = [self._formula() for _ in range(6)]
        return max(tries, key=lambda each: sum(the.holds(each, at) for at in self._alive[:12]))

    def _each(self) -> Each:
        if self._chance(0.72):
            return Each()
        name = self.rng.choice(_BINDABLE)
        return Each(name, self._last(), self._formula(name) if self._chance(0.4) else None)

    def write(self, earlier: list[Lemma]) -> None:
        lemma, rng = self.lemma, self.rng
        lemma.lines.append((f"lemma {lemma.name}", []))
        for name, sort in lemma.variables.items():
            lemma.lines.append((f"real {name}(x)" if sort == "function" else f"{sort} {name}", []))
        for name, parameter in (("y", ""), ("h", rng.choice(_BINDABLE))):
            if name not in lemma.variables and self._chance(0.4):
                value = lemma.definitions[name] = Value(self.term(2, parameter), parameter)
                head = f"{name}({parameter})" if parameter else name
                lemma.lines.append((f"let {head} = {value.body}", []))
        self._alive = [*map(lemma.scope, self.points)]
        uses = [
            self._plan(rng.choice(earlier[-2:])) for _ in range(rng.randint(1, 2) if earlier else 0)
        ]
        wanted = [
            self._imitated(use, premise.formula)
            for use in uses
            for premise in use.lemma.premises
            if self._chance(0.3 if premise.may_fail else 0.7)
        ]
        for formula in wanted if uses else [self._formula() for _ in range(rng.randint(0, 2))]:
            if self._admits(formula):
                lemma.lines.append((f"assume {formula}", []))
                self._premise(Premise(formula, formula))
        uses += uses[:1] * self._chance(0.3)
        moves: list[Callable[[], None]] = [partial(self._use, use) for use in uses]
        moves += rng.choices([self._cite, self._step, self._order], [4, 3, 1], k=rng.randint(1, 2))
        rng.shuffle(moves)
        for move in moves:
            move()
            self._step()
        if lemma.prices:
            self._budget()

    def _admits(self, test: Test) -> bool:
        """Whether a premise leaves some points, which are then the only ones alive."""
        alive = [scope for scope in self._alive if the.holds(test, scope)]
        self._alive = alive or self._alive
        return bool(alive)

    def _premise(self, premise: Premise) -> None:
        self.lemma.premises.append(premise)
        self._said.append(premise.formula)

    def _duty(self, test: Test, sure: bool = False) -> Duty:
        return Duty(tuple(p for p in self.lemma.premises if not (sure and p.may_fail)), test)

    def _step(self) -> None:
        word, formula = self.rng.choice(["show"] * 4 + ["have", 'erratum "":']), self._statement()
        self.lemma.lines.append((f"{word} {formula}", [Claim([self._duty(formula)])]))
        self.lemma.conclusions += [formula] * (word == "show")
        self._said.append(formula)

    def _order(self) -> None:
        pick, size = self.rng.choice, Node(the.SIZE, (self.term(1),))
        factor = pick([_number(3), _name("x"), self.term(0)])
        sides = Node(the.TIMES, (factor, size)), size
        formula = Node(pick([*the.ORDERS]), sides)
        if self._chance(0.25):
            bound = Node(the.TIMES, (_name("p"), size))
            formula = Node(the.SOME_CONSTANT, (Node(the.AT_MOST, (sides[0], bound)),), "p")
        if self._chance(0.3):
            formula = Node(
                the.WHEN, (formula, Node(the.AT_MOST, (Node(the.SIZE, (factor,)), _number(4))))
            )
        depends = pick(["", "x", "x", "n"])
        claim = Claim([self._duty(formula)], depends=frozenset(depends))
        self.lemma.lines.append((f"show {formula}{depends and ' depending on '}{depends}", [claim]))
        guess = Node(the.TIMES, (pick([_number(1), _number(10), Node(the.SIZE, (factor,))]), size))
        self._said.append(Node(the.AT_MOST, (sides[0], guess)))
        self.lemma.conclusions.append(self._said[-1])

    def _price(self, each: Each) -> Node:
        return self.term(1, each.name) if self._chance(0.25) else _number("1/8")

    def _about(self, cost: Test) -> Node:
        """The most that this comes to, or a little less."""
        costs = [cost(at) for at in self._alive[:20] if the.holds(_defined(cost), at)]
        return _number(max(costs, default=0) - Fraction(self._chance(0.25), 8))

    def _cite(self) -> None:
        each = self._each()
        formula = self._statement() if self._chance(0.3) else self._formula(each.name)
        if "f" in self.lemma.variables and self._chance(0.5):  # a function may drop the quotient
            quotient = Node(the.OVER, (_number(1), self.term(0)))
            formula = Node(the.AT_MOST, (Node(the.CALL, (quotient,), "f"), self.term(0)))
        elif self.lemma.premises and self._chance(0.3):  # an event that would meet a premise
            each, formula = Each(), self.lemma.premises[-1].formula
        if not self._admits(test := each.every(formula)):
            return
        price = self._price(each) if self._chance(0.65) else None
        duties = [self._duty(_defined(test))]
        if price:
            duties.append(self._duty(fair := each.every(lambda at: price(at) >= 0), sure=True))
            self.lemma.prices.append((each.total(price), fair))
        clause = f" with probability 1 - {price}" if price else ""
        self.lemma.lines.append((f'cite "a source"{clause}{each}: {formula}', [Claim(duties)]))
        self._premise(Premise(test, _quantified(each, formula), may_fail=bool(price)))

    def _budget(self) -> None:
        lemma, limit = self.lemma, self._about(self.lemma.spent)
        duty = self._duty(lambda scope: lemma.spent(scope) <= limit(scope), sure=True)
        fair = tuple(self._duty(test, sure=True) for _, test in lemma.prices)
        lemma.lines.append((f"show with probability 1 - {limit}", [Claim([duty], implied=fair)]))

    def _plan(self, other: Lemma) -> Use:
        each, arguments = self._each(), {}
        for name, sort in other.variables.items():
            parameter = self.rng.choice(_BINDABLE) if sort == "function" else ""
            if name in [*self._names(bool(parameter)), each.name] and self._chance(0.55):
                arguments[name] = _namesake(name)
            elif sort == "int" and self._chance(0.5):
                arguments[name] = Value(self._last())
            else:
                body = self.term(self.rng.randint(0, 1 + bool(parameter)), each.name + parameter)
                arguments[name] = Value(body, parameter)
        return Use(other, arguments, each)

    def _imitated(self, use: Use, formula: Node) -> Node:
        formula = _rewritten(self._unfolded(formula, use.lemma), use.arguments, self._chance(0.8))
        return _quantified(use.each, formula)

    def _use(self, use: Use) -> None:
        lemma, other, each = self.lemma, use.lemma, use.each
        price = None
        if other.prices and self._chance(0.75):
            fair = self._about(lambda at: other.spent(use.inside({**at, each.name: _ONE})))
            price = fair if self._chance(0.8) else self._price(each)
        duties, before, after = [self._duty(use.needs(with_events=not price))], [], []
        for event in (p for p in other.premises if p.may_fail and price):
            before.append(Claim([self._duty(_defined(test := use.here(event.test)))]))
            self._premise(Premise(test, self._imitated(use, event.formula), True, len(lemma.lines)))
            self._admits(test)
            duties.append(self._duty(use.here(event.test, strict=True)))
        if price:
            duties.append(self._duty(signed := each.every(lambda at: price(at) >= 0), sure=True))
            enough = each.every(lambda at: other.spent(use.inside(at)) <= price(at))
            after.append(Claim([self._duty(enough, sure=True)]))
            lemma.prices.append((each.total(price), lambda at: signed(at) and enough(at)))
        listed = [
            f"{name} = {value.parameter}{value.parameter and ' -> '}{value.body}"
            for name, value in use.arguments.items()
            if value != _namesake(name)
        ]
        text = f"use {other.name}" + f"({', '.join(listed)})" * bool(listed)
        text += f" with probability 1 - {price}" * bool(price) + str(each)
        excuses = [Duty(duties[0].premises, use.here(_defined(f))) for f in other.conclusions]
        lemma.lines.append((text, [*before, Claim(duties, excuses=tuple(excuses)), *after]))
        self._said += [self._imitated(use, formula) for formula in other.conclusions]


def _namesake(name: str) -> Value:
    """What a variable takes if `use` does not list it."""
    return Value(Node(the.CALL, (_name("t"),), name), "t") if name == "f" else Value(_name(name))


def _quantified(each: Each, formula: Node) -> Node:
    formula = Node(the.IMPLIES, (each.where, formula)) if each.where else formula
    return Node(the.FORALL, (each.last, formula), each.name) if each.name else formula


def _divisors(node: Node) -> list[Node]:
    args = () if node.form == the.SUM else node.args
    return [*args[1:] * (node.form == the.OVER), *(d for arg in args for d in _divisors(arg))]


def _defined(test: Test) -> Test:
    return lambda scope: test(scope) is not None
