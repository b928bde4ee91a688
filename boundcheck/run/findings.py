"""Answers as cache entries, and back. An entry is only a suggestion until the kernel accepts it.

An entry is two lines of JSON: the evidence, and a point that meets the premises. The point is
read only if no other is known.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from boundcheck.goals.evidence import Instances, Reader, Writer
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Instance, Proved, Unknown
from boundcheck.kernel.certificate import read_nodes, read_terms
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Proof
from boundcheck.run.tasks import Answer


def encode(answer: Answer) -> bytes | None:
    """None if there is nothing to keep: `unknown` may change with more time or a new version."""
    evidence = answer.evidence
    if isinstance(evidence, Unknown):
        return None
    instance = evidence.instance if isinstance(evidence, Proved) else answer.instance
    point = b"" if instance is None else _encode_point(instance)
    return _line(lambda writer: writer.write(evidence)) + b"\n" + point


@lru_cache(maxsize=16)
def _encode_point(instance: Instance) -> bytes:
    return _line(lambda writer: writer.point(instance.point))


def _line(write: Callable[[Writer], dict[str, Any]]) -> bytes:
    writer = Writer()
    return json.dumps(write(writer) | {"terms": writer.table.rows}, separators=(",", ":")).encode()


def recall(
    questions: Sequence[tuple[Obligation, bytes]], known: Instance | None = None
) -> list[Answer | None]:
    """For each obligation, the answer in its entry if the kernel accepts that.

    The caller must see that the `facts` of a proof are proved.
    """
    instances = Instances(*filter(None, [known]))

    def answer(obligation: Obligation, entry: bytes) -> Answer | None:
        with suppress(Exception):  # an entry may hold anything
            return _judge(obligation, entry, instances)
        return None

    return [answer(*question) for question in questions]


def _judge(obligation: Obligation, entry: bytes, instances: Instances) -> Answer:
    first, second = entry.split(b"\n")
    data, point = json.loads(first), partial(_decode_point, second)
    evidence = Reader(data["terms"], instances).judge(obligation, data, point)
    if isinstance(evidence, Unknown):
        raise ValueError("the entry is empty")
    if isinstance(evidence, Proved):
        if evidence.certificate is not None:
            encoded = replace(evidence.certificate, source=partial(_decode_proof, first))
            evidence = replace(evidence, certificate=encoded)
        return Answer(evidence, evidence.instance, cached=True)
    with suppress(Rejected, ValueError):  # a failure needs no point, and may have none
        return Answer(evidence, instances.of(obligation, point), cached=True)
    return Answer(evidence, cached=True)


@lru_cache(maxsize=16)
def _decode_proof(line: bytes) -> Proof:
    data = json.loads(line)
    return read_nodes(data["proof"], read_terms(data["terms"]))


@lru_cache(maxsize=16)
def _decode_point(line: bytes) -> Point:
    data = json.loads(line)
    return Reader(data["terms"], Instances()).point(data)
