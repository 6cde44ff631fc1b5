"""What the verifier finds in a text."""

from msgspec import Struct

from c2t.records import Scalar, Value


class Claim(Struct, gc=False):
    """The characters `start:end` of a text say that a field has the value `stated`."""

    start: int
    end: int
    record: int | None  # None if the input has no record that the claim could be about
    field: str | None  # None for a name that belongs to no record
    true: bool
    stated: Scalar
    actual: Value | None  # what the record holds; None if the field is empty
    type: str  # of the record
    entity: str | None = None
