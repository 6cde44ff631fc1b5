"""`verify`: the claims of some texts, by a model's verifier."""

from collections.abc import Iterable, Sequence

from c2t.errors import C2TError
from c2t.model import Model
from c2t.records import Example
from c2t.verifier.claims import Claim


def verifier_name(model: Model) -> str | None:
    """The name of the model's verifier, if it has one; of several, the one called "verifier", else the first."""
    names = [name for name, description in model.descriptions.items() if description.system == "verifier"]
    return min(names, key=lambda name: name != "verifier", default=None)


def verify(texts: Sequence[str], examples: Iterable[Example], model: Model) -> list[list[Claim]]:
    """The statements of each text, judged against the records of the example in the same place."""
    if not (name := verifier_name(model)):
        raise C2TError("the model has no verifier: add one with `c2t train --system verifier FILE --out DIR`")
    inputs = model.conform(examples, name)
    if len(texts) != len(inputs):
        raise C2TError(f"there are {len(texts)} texts, but {len(inputs)} examples")
    claims = model.part(name).system.claims  # type: ignore[attr-defined]
    return [claims(example, text) for example, text in zip(inputs, texts, strict=True)]
