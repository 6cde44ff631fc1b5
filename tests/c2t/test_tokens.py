import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from c2t.tokens import GLUE, Tokeniser, key

NATURAL = Tokeniser(natural=True)
STYLES = st.builds(Tokeniser, st.booleans(), st.booleans(), st.booleans())

TRICKY = "aB1 2.,:!?'\"()-£%\n\t\u00a0\u200d\u0301\x1cİßǅяΣعह\u093f한🙂▁" + GLUE
ANY_TEXT = st.text(TRICKY + "東京のー。ก\u0e31", max_size=12) | st.text(max_size=12)
MANY = settings(max_examples=300)

SCRIPTS = [
    "The Mill costs £20.50, (about $25) and isn't family-friendly.",
    'It is near. It is approx. five miles, e.g. an hour. She said "go." He went.',
    "山田 太郎さんは東京に住んでいます。",
    "Die Wohnung hat 3,5 Zimmer; sie kostet 1.200 € „warm“.",
    "¿Dónde está? ¡Aquí, a 2 km!",
    "Завтра в Москве −5 °C, снег.",
    "Αύριο: ήλιος, 25°C.",
    "الطقس غدًا مشمس، ٢٥ درجة.",
    "कल दिल्ली में बारिश होगी। तापमान 30 रहेगा।",
    "내일 서울은 맑고, 25도입니다.",
    "明日の東京は晴れ、最高気温は25度です。",
    "北京明天多云，气温12到20度。",
    "พรุ่งนี้ฝนตก อุณหภูมิ 30 องศา",
]


def _letters(token):
    return token.replace(GLUE, "").replace("▁", "").strip().upper().casefold()


@pytest.mark.parametrize("text", SCRIPTS)
def test_a_learnt_style_gives_its_text_back(text):
    tokeniser = Tokeniser.learn([text])
    assert tokeniser.natural
    assert tokeniser.join(tokeniser.split(text)) == (text, tokeniser.offsets(text))


@MANY
@given(ANY_TEXT, st.booleans())
def test_joining_undoes_splitting_but_for_runs_of_spaces(text, natural):
    tokeniser = Tokeniser(natural=natural)
    assert tokeniser.join(tokeniser.pieces(text))[0] == " ".join(text.replace(GLUE, " ").replace("▁", " ").split())


@MANY
@given(ANY_TEXT, STYLES)
@example("İ1 aİb", Tokeniser(natural=True, lowercase=True))
def test_offsets_cover_each_token(text, tokeniser):
    covered = [_letters(text[start:end]) for start, end in tokeniser.offsets(text)]
    assert covered == [_letters(token) for token in tokeniser.split(text)]


@MANY
@given(ANY_TEXT, STYLES)
def test_joined_offsets_point_at_the_tokens(text, tokeniser):
    tokens = tokeniser.split(text)
    joined, offsets = tokeniser.join(tokens)
    assert [_letters(joined[start:end]) for start, end in offsets] == [_letters(token) for token in tokens]


@MANY
@given(ANY_TEXT, STYLES)
def test_sentences_partition_the_tokens(text, tokeniser):
    tokens = tokeniser.split(text)
    sentences = tokeniser.sentences(tokens)
    assert [i for start, end in sentences for i in range(start, end)] == list(range(len(tokens)))
    assert all(start < end for start, end in sentences)


def test_glue_goes_on_punctuation_so_that_a_word_has_one_spelling():
    assert NATURAL.pieces("£20. (cheap)") == [f"£{GLUE}", "20", f"{GLUE}.", f"({GLUE}", "cheap", f"{GLUE})"]
    assert key(f"{GLUE}KM") == "km"


@pytest.mark.parametrize(
    ("text", "count"),
    [("One. Two! Three?", 3), ("It is 3.5 km.", 1), ("See example.org now.", 1), ("Wait... go.", 2), ("晴れ。雨。", 2)],
)
def test_sentence_count(text, count):
    assert len(NATURAL.sentences(NATURAL.split(text))) == count


def test_an_abbreviation_ends_no_sentence():
    tokeniser = Tokeniser(natural=True, capitalises=True)
    tokens = tokeniser.split("Es sind ca. 80 Meter bzw. zwei Minuten. 3 Zimmer sind frei.")
    assert [tokeniser.join(tokens[start:end])[0] for start, end in tokeniser.sentences(tokens)] == [
        "Es sind ca. 80 Meter bzw. zwei Minuten.",
        "3 Zimmer sind frei.",
    ]


def test_tokenised_lower_case_text_stays_so():
    tokeniser = Tokeniser.learn(["mostly cloudy , with a low near 9 .", "winds of 5-10 mph ."])
    assert tokeniser.split("Winds of 5-10 .") == ["winds", "of", "5-10", "."]
    assert tokeniser.join(["Boston", ",", "now"])[0] == "boston , now"


def test_names_keep_their_capital_and_other_words_lose_it():
    tokeniser = Tokeniser.learn(["The inn is in Leeds.", "Leeds has the inn."])
    assert tokeniser.split("Leeds won. The end") == ["Leeds", "won", f"{GLUE}.", "the", "end"]
    assert tokeniser.join(["the", "end", f"{GLUE}.", "iPhone"])[0] == "The end. iPhone"
