"""`--system verifier`."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from c2t.facts.cells import Cell
from c2t.facts.lexicon import Lexicon
from c2t.facts.usage import value_key
from c2t.records import Example
from c2t.systems import State, Stored, Training
from c2t.verifier.claims import Claim
from c2t.verifier.features import Pairing, Site
from c2t.verifier.fitting import Customs, Fitted, VerifierSettings, fit
from c2t.verifier.glossary import Glossary
from c2t.verifier.holdings import EXACT, fits
from c2t.verifier.names import Names
from c2t.verifier.network import Network, Rows
from c2t.verifier.reading import Reader

# A value that is spelled out is a claim even where training texts often get it wrong; words that only tend to go with
# a value are none. These multiply the odds that a reading needs.
_CAUTION = {"copy": 0.25, "wording": 2.0}
_LEAD = 0.5  # the best field has at least this share of all fields' probability
_TIE = 0.8  # a second record shares a site ("14 points each") if it is nearly as likely as the first
_DENIALS = ("no", "n", "false", "0")


class Verifier:
    """Reads (record, field, value) statements from a text, and checks them. Several threads may share one."""

    Settings: ClassVar[type] = VerifierSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init__(self, reader: Reader, fitted: Fitted, settings: VerifierSettings) -> None:
        self._reader, self._fitted, self._settings = reader, fitted, settings
        self._columns = {feature: column for column, feature in enumerate(fitted.features)}

    @classmethod
    def train(cls, training: Training, settings: VerifierSettings) -> Self:
        """Learn from records and texts alone. The lexicon is the verifier's own, shared with no generator."""
        examples, tokeniser = training.examples, training.tokeniser
        names = Names.learn(examples, tokeniser)
        glossary = Glossary.learn(examples, names, Lexicon.learn(examples, training.schema, tokeniser))
        reader = Reader(glossary, names, tokeniser)
        return cls(reader, fit(reader, examples, settings, training.seed), settings)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        data, arrays = stored.state.data, stored.state.arrays
        glossary = msgspec.convert(data["glossary"], Glossary, str_keys=True)
        reader = Reader(glossary, msgspec.convert(data["names"], Names), stored.tokeniser)
        customs = msgspec.convert(data["customs"], Customs, str_keys=True)
        return cls(reader, Fitted(data["features"], Network(**arrays), customs), stored.settings)

    def state(self) -> State:
        """The verifier as plain data."""
        features, network, customs = self._fitted
        data = {"glossary": self._reader.glossary, "names": self._reader.names}
        return State(data | {"features": features, "customs": customs}, network._asdict())

    def claims(self, example: Example, text: str) -> list[Claim]:
        """The statements of a text, in its order, each judged against the example's records."""
        held, sites = self._reader.read(example, text)
        offsets = self._reader.tokeniser.offsets(text)
        claims = []
        used: set[tuple[int | None, str]] = set()
        for site, pairing, label in self._readings(sites) if sites else ():
            cells = held.get(pairing.name.record if pairing.name else None, {}).get(self._reader.whole[label], [])
            cells = [] if pairing.name and pairing.name.record is None else cells
            span = offsets[site.unit.start][0], offsets[site.unit.end - 1][1]
            claims.append(self._judge(example, span, site, pairing, label, cells, used))
            used.add((claims[-1].record, claims[-1].field))
        return claims

    def _readings(self, sites: Sequence[Site]) -> Iterator[tuple[Site, Pairing, int]]:
        """What the sites claim. The records have no say in this."""
        known = self._columns
        rows = Rows.of(sites, lambda features: [known[f] for f in features if f in known], len(self._reader.whole))
        probabilities = self._fitted.network.probabilities(rows)
        pairings = [(site, pairing) for site in sites for pairing in site.pairings]
        totals, best = probabilities.sum(1), probabilities.max(1)
        rival = np.maximum.reduceat(best, np.searchsorted(rows.site, np.arange(len(sites))))[rows.site]
        odds = self._settings.threshold / (1 - self._settings.threshold)
        needed = odds * np.array([_CAUTION.get(site.unit.kind, 1.0) for site, _ in pairings])
        for row in np.flatnonzero((totals > needed * (1 - totals)) & (best > _LEAD * totals) & (best > _TIE * rival)):
            site, pairing = pairings[row]
            label = int(probabilities[row].argmax())
            if not (site.negated and label in site.unit.meanings and site.unit.kind != "number"):
                yield site, pairing, label
            else:
                yield from ((site, pairing, read) for read in self._under_negation(label))

    def _under_negation(self, label: int) -> list[int]:
        """Where training showed no negation of a label: "no garden" is the field's "no", and "not Italian" no claim."""
        if label in self._fitted.customs.negated:
            return [label]
        labels = self._reader.glossary.labels
        sisters = (i for i, other in enumerate(labels) if other[:2] == labels[label][:2] and other.value is not None)
        return [index for index in sisters if value_key(labels[index].value) in _DENIALS]  # type: ignore[arg-type]

    def _judge(
        self,
        example: Example,
        span: tuple[int, int],
        site: Site,
        pairing: Pairing,
        label: int,
        cells: Sequence[Cell],
        used: Container[tuple[int | None, str]],
    ) -> Claim:
        """Where unnamed records share a type, a claim is true if any of them bears it out; one not yet `used` first."""
        unit, name = site.unit, pairing.name
        record_type, field, _ = self._reader.glossary.labels[label]
        accepted = {EXACT, *self._fitted.customs.forms.get(label, ())}
        keys = self._reader.keys(unit, label)
        fitting = [c for c in cells if any(not accepted.isdisjoint(fits(c.value).get(key, ())) for key in keys)]
        stated = unit.meanings[label][0] if label in unit.meanings else unit.literal
        cell = min(fitting or cells, key=lambda cell: (cell.record, field) in used, default=None)
        of_type = (index for index, record in enumerate(example.records) if record.type == record_type)
        record = name.record if name else cell.record if cell else next(of_type, None)
        actual = None if not cell else list(cell.value) if isinstance(cell.value, tuple) else cell.value
        implied = unit.kind == "quantity" or (record_type, field) in self._reader.derived
        direct = not (implied or pairing.carried or (name and name.nickname))
        return Claim(
            *span, record, field, bool(fitting), stated, actual, record_type, name.entity if name else None, direct
        )
