"""What the verifier finds in a text."""

from collections.abc import Hashable

from msgspec import Struct

from c2t.records import Scalar, Value


class Claim(Struct, gc=False):
    """The characters `start:end` of a text say that a field has the value `stated`."""

    start: int
    end: int
    record: int | None  # None if the input has no record that the claim could be about
    field: str
    true: bool
    stated: Scalar
    actual: Value | None  # what the record holds; None if the field is empty
    type: str  # of the record
    entity: str | None = None
    direct: bool = True  # a given field, spelled out, with any name in the same sentence: what RG, CS and CO count

    @property
    def fact(self) -> Hashable:
        """What two claims share if they say the same, in whatever words."""
        value = self.actual if self.true and not isinstance(self.actual, list) else self.stated
        return self.type, self.entity or self.record, self.field, self.true, value
