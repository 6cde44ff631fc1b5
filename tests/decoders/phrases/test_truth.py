import random
import re
from datetime import date

import pytest

import c2t
from c2t.records import Example, Record


def text_of(model, example):
    return model.generate([example])[0].text


def test_fields_that_are_always_stated_are_stated_once(model, cabins):
    for generation in model.generate(cabins[240:]):
        fields = [span.field for span in generation.spans]
        assert [fields.count(name) for name in ("town", "ferry from", "bedrooms", "acres", "price", "extras")] == [
            1
        ] * 6


def test_every_number_and_name_has_a_span(model, cabins):
    for generation in model.generate(cabins[240:]):
        for match in re.finditer(r"\d+|(?<=[a-z] )[A-Z]\w+", generation.text):
            assert any(span.start <= match.start() < span.end for span in generation.spans), generation.text


def test_unseen_values_are_copied_in_the_learnt_format(model, changed):
    text = text_of(model, changed(town="Zürich-Nord", price=1_234_500, bedrooms=14))
    assert "Zürich-Nord" in text and "£1,234,500" in text and "14 bedrooms" in text


def test_roles_follow_their_fields(model, changed):
    for town, ferry in (("Elsby", "Irby"), ("Irby", "Elsby")):
        text = text_of(model, changed(town=town, ferry_from=ferry))
        assert f"from {ferry}" in text and f"in {town.lower()}" in text.lower()


def test_descriptions_that_no_field_predicts_are_not_learnt(model, cabins):
    texts = [text.text for texts in model.n_best(cabins[240:], 5) for text in texts]
    assert not [text for text in texts if "renovated" in text or "stunning" in text]


@pytest.mark.parametrize(("dogs", "said"), [("yes", ["welcome"]), ("no", ["not allowed"]), (None, []), ("ask", [])])
def test_no_is_never_yes_and_a_blank_is_neither(model, changed, dogs, said):
    best, *others = model.n_best([changed(dogs=dogs)], 6)[0]
    assert re.findall("welcome|not allowed", best.text) == said
    assert {found for other in others for found in re.findall("welcome|not allowed", other.text)} <= set(said)


def test_articles_and_plurals_agree_with_values_never_seen(model, changed):
    text = text_of(model, changed(acres=8, bedrooms=1))
    assert "an 8-acre plot" in text and re.search(r"1 bedroom\b", text)


def test_a_list_is_written_as_a_list(model, changed):
    assert "an open fire, bikes and kayaks." in text_of(model, changed(extras=["open fire", "bikes", "kayaks"]))


def test_a_weekday_is_derived_and_traced(model, changed):
    generation = model.generate([changed(free_from=date(2031, 3, 9).isoformat())])[0]
    assert "Sunday 9 March" in generation.text
    weekday = next(span for span in generation.spans if generation.text[span.start : span.end] == "Sunday")
    assert weekday.sources == ((0, "free from"),)


def match(number, rng):
    home, away = rng.sample(["Arden", "Bexley", "Colne", "Dray", "Esk", "Fenby", "Gorse", "Holt", "Ince", "Jura"], 2)
    scored, conceded = rng.randint(0, 4), rng.randint(0, 4)
    verb = "beat" if scored > conceded else "lost to" if scored < conceded else "drew with"
    fields = {"home": home, "away": away, "home goals": scored, "away goals": conceded}
    return Example(str(number), [Record("match", fields)], [f"{home} {verb} {away} {scored}-{conceded} at home."])


def test_words_that_compare_two_numbers_are_true():
    rng = random.Random(1)
    matches = [match(number, rng) for number in range(260)]
    written = c2t.train(matches[:200]).generate(matches[200:])
    assert [generation.text for generation in written] == [example.text[0] for example in matches[200:]]


def race(number, rng):
    names = rng.sample([f"{first} {last}" for first in ("Ana", "Bo", "Cy", "Di") for last in ("Roe", "Lux", "Moy")], 6)
    points = rng.sample(range(10, 99), 6)
    laps = [rng.randint(100, 140) for _ in names]
    records = [Record("driver", {"points": p, "laps": n}, name) for name, p, n in zip(names, points, laps, strict=True)]
    first, second, third = sorted(records, key=lambda record: -record.fields["points"])[:3]
    text = f"{first.entity} won with {first.fields['points']} points after {first.fields['laps']} laps."
    text += f" {second.entity} took {second.fields['points']} points."
    text += f" {third.entity} took {third.fields['points']} points."
    text += f" {first.entity} races in Monaco next week and has won {rng.randint(200, 300)} times."
    return Example(str(number), records, [text])


def test_named_records_keep_their_own_facts_and_the_best_comes_first():
    rng = random.Random(2)
    races = [race(number, rng) for number in range(180)]
    for example, generation in zip(races[150:], c2t.train(races[:150]).generate(races[150:]), strict=True):
        assert generation.text.startswith(example.text[0].split(". ")[0])
        assert "Monaco" not in generation.text and "times" not in generation.text
        points = {record.entity: record.fields["points"] for record in example.records}
        stated = re.findall(r"(\w+ \w+) (?:won with|took) (\d+) points", generation.text)
        assert len(stated) == 3 and all(points[name] == int(number) for name, number in stated)


def test_another_language_keeps_its_nouns_and_its_decimal_comma():
    rng = random.Random(3)

    def bike(number):
        brand, weight, gears = (
            rng.choice(["Velo", "Rada", "Kettwig", "Spur"]),
            rng.randint(81, 189) / 10,
            rng.randint(3, 30),
        )
        light = rng.choice(["ja", "nein"])
        text = f"Das Rad von {brand} wiegt {weight:.1f} Kilo und hat {gears} Gänge.".replace(
            f"{weight:.1f}", f"{weight:.1f}".replace(".", ",")
        )
        text += " Ein Licht ist dabei." if light == "ja" else " Ein Licht fehlt."
        return Example(
            str(number), [Record("rad", {"marke": brand, "gewicht": weight, "gänge": gears, "licht": light})], [text]
        )

    bikes = [bike(number) for number in range(70)]
    assert [text.text for text in c2t.train(bikes[:50]).generate(bikes[50:])] == [bike.text[0] for bike in bikes[50:]]


def test_a_list_in_one_string_is_a_list_and_a_threshold_holds():
    rng = random.Random(4)
    genres = ["shooter", "puzzle", "racing", "strategy", "platformer", "sport", "trivia"]

    def game(number):
        own, score = rng.sample(genres, rng.randint(1, 3)), rng.randint(0, 100)
        said = " and ".join(filter(None, [", ".join(own[:-1]), own[-1]]))
        text = f"Game{number} is a {said} game. {'It is a classic and' if score > 70 else 'It'} scored {score}."
        fields = {"name": f"Game{number}", "genres": ", ".join(own), "score": score}
        return Example(str(number), [Record("game", fields)], [text])

    games = [game(number) for number in range(500)]
    written = c2t.train(games[:300]).generate(games[300:])
    for example, generation in zip(games[300:], written, strict=True):
        assert generation.text.split(".")[0] == example.text[0].split(".")[0]
        assert "classic" not in generation.text or example.records[0].fields["score"] > 70
    assert any("classic" in generation.text for generation in written)


def test_a_phrase_that_depends_on_two_fields_is_true_of_both():
    rng = random.Random(5)

    def dog(number):
        sex, done, age = rng.choice(["male", "female"]), rng.choices(["yes", "no"], [7, 3])[0], rng.randint(2, 15)
        text = f"Rex{number} is {age} years old."
        if done == "yes" and rng.random() < 0.8:
            text += " He has been neutered." if sex == "male" else " She has been spayed."
        text += f" {'He' if sex == 'male' else 'She'} swims in the canal." * (rng.random() < 0.7)
        return Example(
            str(number), [Record("dog", {"name": f"Rex{number}", "sex": sex, "done": done, "age": age})], [text]
        )

    dogs = [dog(number) for number in range(330)]
    said = set()
    for example, generation in zip(dogs[270:], c2t.train(dogs[:270]).generate(dogs[270:]), strict=True):
        fields = example.records[0].fields
        said |= {(fields["sex"], fields["done"], word) for word in re.findall("neutered|spayed|canal", generation.text)}
    assert said == {("male", "yes", "neutered"), ("female", "yes", "spayed")}
