"""Write the tutorial's spreadsheets. They are synthetic: the places, homes and descriptions come from this program.

Usage: python data/make_listings.py [FOLDER]

`listings.csv` has 800 homes with descriptions, and `new-listings.csv` has 20 without. Like real descriptions, these
leave out some of the row and add sales talk that no column supports.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random

TOWNS = {  # with the start of their postcodes, and how dear they are
    "Ashcombe": ("AC1", 1.3),
    "Barrowfield": ("BW4", 0.8),
    "Caldwick": ("CK2", 1.0),
    "Denholt": ("DT7", 0.7),
    "Elmstead Green": ("EG3", 1.5),
    "Foxley": ("FX9", 1.1),
    "Harbury Vale": ("HV5", 1.2),
    "Kingsmere": ("KM6", 1.6),
    "Lowbridge": ("LB8", 0.75),
    "Oakhurst": ("OH2", 1.0),
}
STREETS = (
    "Abbey Acacia Albert Beech Bridge Castle Cedar Chapel Chestnut Church Clarence Elm Ferry Forge Garland Grange "
    "Hawthorn Highfield Kiln Laurel Linden Manor Maple Meadow Mill Orchard Poplar Priory Quarry Rectory School "
    "Spring Sycamore Tanner Victoria Vine Walnut Water Willow Windmill"
)
WAYS = ("Road", "Street", "Lane", "Avenue", "Close", "Crescent", "Drive")
TYPES = {  # how common, and the fewest and most bedrooms
    "flat": (5, 1, 3),
    "maisonette": (1, 1, 3),
    "terraced house": (4, 2, 4),
    "semi-detached house": (4, 2, 5),
    "detached house": (3, 3, 6),
    "bungalow": (1, 2, 4),
    "cottage": (1, 1, 3),
}
FEATURES = {
    "fitted kitchen": "a fitted kitchen",
    "double glazing": "double glazing",
    "underfloor heating": "underfloor heating",
    "wooden floors": "wooden floors",
    "high ceilings": "high ceilings",
    "home office": "a home office",
    "open fireplace": "an open fireplace",
    "utility room": "a utility room",
    "conservatory": "a conservatory",
    "solar panels": "solar panels",
}
WORDS = ("no", "one", "two", "three", "four", "five", "six")
OPENINGS = (
    "A {look}{beds}-bedroom {type} on {street}, {town}.",
    "A {look}{beds}-bedroom {type} in {town}, priced at {price}.",
    "This {look}{type} on {street} in {town} has {bedrooms}.",
    "This {look}{type} in {town} offers {bedrooms} and {bathrooms}.",
    "We are pleased to offer this {beds}-bedroom {type} on {street}, {town}.",
    "Situated on {street} in {town}, this {look}{type} has {bedrooms} and {bathrooms}.",
    "For sale at {price} is this {look}{beds}-bedroom {type} in {town}.",
    "New to the market is a {beds}-bedroom {type} on {street} in the {district} area of {town}.",
)
LOOKS = ("", "", "", "", "bright ", "well-presented ", "charming ")
SIZES = (
    "The accommodation extends to {area} sq ft.",
    "It offers {area} sq ft of living space.",
    "There is {area} sq ft of floor space in all.",
)
SIZES_WITH_BATHROOMS = ("It has {bathrooms} and {area} sq ft of living space.", "The {area} sq ft include {bathrooms}.")
BATHROOMS = ("There are {bathrooms}.", "It also has {bathrooms}.")
INSIDE = ("The property benefits from {features}.", "Inside you will find {features}.", "It comes with {features}.")
PARKING = {
    "garage": ("a garage",),
    "driveway": ("a driveway", "parking on the driveway"),
    "permit": ("permit parking",),
}
GARDENS = ("a garden", "a private garden", "a garden to the rear")
OUTSIDE = ("Outside there is {outside}.", "The home also has {outside}.", "Buyers will appreciate {outside}.")
STATIONS = (
    "{station} station is {walk} minutes away on foot.",
    "It takes {walk} minutes to walk to {station} station.",
    "Commuters can reach {station} station in {walk} minutes.",
)
RATINGS = ("It has an energy rating of {epc}.", "An energy rating of {epc} keeps the bills low.")
TENURES = ("The property is {tenure}.", "It is sold {tenure}.")
CHAIN_FREE = ("There is no onward chain.", "It is offered chain free.", "The sale comes with no onward chain.")
DATES = ("It is available from {available}.", "Viewings start on {available}.")
PRICES = ("The asking price is {price}.", "Offers are invited at {price}.", "It is on the market for {price}.")
SALES_TALK = (
    "Early viewing is recommended.",
    "Call us today to arrange a viewing.",
    "The current owners have lived here for {years} years.",
    "The boiler was replaced in {year}.",
    "It is close to {school} Primary School.",
    "Shops and cafés are just around the corner.",
)


@dataclass
class Home:
    """One row of the spreadsheet."""

    street: str
    town: str
    postcode: str
    type: str
    bedrooms: int
    bathrooms: int
    area: int | None
    price: int
    tenure: str
    garden: bool
    parking: str | None
    features: list[str]
    epc: str | None
    station: str | None
    walk: int | None
    chain_free: bool
    available: date | None


def make_home(rng: Random) -> Home:
    """A home whose size, price and tenure fit its type and town."""
    town = rng.choice(list(TOWNS))
    district, dearness = TOWNS[town]
    kind = rng.choices(list(TYPES), [weight for weight, _, _ in TYPES.values()])[0]
    upstairs = kind in ("flat", "maisonette")
    bedrooms = rng.randint(*TYPES[kind][1:])
    area = 5 * round((260 + 270 * bedrooms) * rng.uniform(0.85, 1.25) / 5)
    station = f"{town} {rng.choice(('Central', 'Parkway', 'North'))}" if rng.random() < 0.75 else None
    return Home(
        street=f"{rng.choice(STREETS.split())} {rng.choice(WAYS)}",
        town=town,
        postcode=f"{district} {rng.randint(1, 9)}{''.join(rng.choices('ABDEFGHJLNPQRSTUWXYZ', k=2))}",
        type=kind,
        bedrooms=bedrooms,
        bathrooms=rng.randint(max(1, bedrooms - 3), max(1, min(bedrooms - 1, 4))),
        area=area if rng.random() < 0.8 else None,
        price=5000 * round(area * 340 * dearness * rng.uniform(0.9, 1.1) / 5000),
        tenure="leasehold" if rng.random() < (0.9 if upstairs else 0.05) else "freehold",
        garden=rng.random() < (0.15 if upstairs else 0.85),
        parking=rng.choice((None, None, "permit") if upstairs else (None, "garage", "driveway", "driveway", "permit")),
        features=rng.sample(list(FEATURES)[: 6 if upstairs else None], rng.choice((0, 1, 2, 2, 3))),
        epc=rng.choice(("A", "B", "B", "C", "C", "C", "D", "D", "E", None)),
        station=station,
        walk=rng.randint(2, 30) if station else None,
        chain_free=rng.random() < 0.35,
        available=date(2026, 1, 5) + timedelta(rng.randrange(300)) if rng.random() < 0.4 else None,
    )


def describe(rng: Random, home: Home) -> str:
    """The description of a home."""
    outside = [rng.choice(GARDENS)] * home.garden + ([rng.choice(PARKING[home.parking])] if home.parking else [])
    words = vars(home) | {
        "look": "spacious " if (home.area or 0) > 1500 and rng.random() < 0.6 else rng.choice(LOOKS),
        "beds": WORDS[home.bedrooms],
        "bedrooms": counted(home.bedrooms, "bedroom"),
        "bathrooms": counted(home.bathrooms, "bathroom"),
        "district": home.postcode.split()[0],
        "area": f"{home.area or 0:,}",
        "price": f"£{home.price:,}",
        "features": listed([FEATURES[feature] for feature in home.features]),
        "outside": listed(outside),
        "available": home.available and f"{home.available.day} {home.available:%B %Y}",
        "years": rng.randint(7, 35),
        "year": rng.randint(2015, 2024),
        "school": rng.choice(("Greenfields", "Northgate", "Riverside", "Hillcrest")),
    }
    return " ".join(pattern.format_map(words) for pattern in patterns(rng, home))


def patterns(rng: Random, home: Home) -> Iterator[str]:
    """A writer mentions what helps the sale, and not always all of that."""
    opening = rng.choice(OPENINGS)
    yield opening
    bathrooms = home.bathrooms > 1 and "{bathrooms}" not in opening
    if home.area and rng.random() < 0.85:
        yield rng.choice(SIZES_WITH_BATHROOMS if bathrooms else SIZES)
    elif bathrooms:
        yield rng.choice(BATHROOMS)
    if home.features:
        yield rng.choice(INSIDE)
    if home.garden or home.parking:
        yield rng.choice(OUTSIDE)
    extras = [
        (STATIONS, home.walk is not None and home.walk <= 15),
        (RATINGS, home.epc in ("A", "B")),
        (TENURES, rng.random() < (0.9 if home.tenure == "leasehold" else 0.15)),
        (CHAIN_FREE, home.chain_free),
        (DATES, home.available is not None),
    ]
    if rng.random() < 0.25:
        extras[:2] = extras[1::-1]
    yield from (rng.choice(choices) for choices, wanted in extras if wanted and rng.random() < 0.95)
    if "{price}" not in opening:
        yield rng.choice(PRICES)
    if rng.random() < 0.3:
        yield rng.choice(SALES_TALK)


def counted(count: int, noun: str) -> str:
    return f"{WORDS[count]} {noun}{'s' * (count != 1)}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def row(number: int, home: Home) -> dict[str, object]:
    """The cells of a home, as a person would type them."""
    return {
        "ID": f"{number:05}",
        "Street": home.street,
        "Town": home.town,
        "Postcode": home.postcode,
        "Type": home.type,
        "Bedrooms": home.bedrooms,
        "Bathrooms": home.bathrooms,
        "Area sq ft": home.area,
        "Price": f"£{home.price:,}",
        "Tenure": home.tenure,
        "Garden": "yes" if home.garden else "no",
        "Parking": home.parking,
        "Features": "; ".join(home.features),
        "Energy rating": home.epc,
        "Station": home.station,
        "Minutes to station": home.walk,
        "Chain free": "yes" if home.chain_free else "no",
        "Available": home.available and f"{home.available.day} {home.available:%b %Y}",
    }


def write(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(folder: Path) -> None:
    rng = Random(0)
    homes = [make_home(rng) for _ in range(820)]
    old = [row(i, home) | {"Description": describe(rng, home)} for i, home in enumerate(homes[:800], 1)]
    write(folder / "listings.csv", old)
    # Three new homes are unlike any old one, so that the review sheet has something to point at.
    homes[802].type, homes[805].price, homes[808].town = "barn conversion", 2_450_000, "Wexcombe"
    write(folder / "new-listings.csv", [row(i, home) for i, home in enumerate(homes[800:], 801)])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
