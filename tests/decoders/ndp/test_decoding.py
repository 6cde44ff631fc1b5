from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import torch
from msgspec import structs

import c2t
from c2t import C2TError, Record, Style
from c2t.systems import Request
from decoders.ndp.beam import NEVER, beam_search
from neural.batches import END


def said(generation):
    return [(span.record, span.field, generation.text[span.start : span.end]) for span in generation.spans]


class Chain:
    """Scores depend on the step and on the action before."""

    def expand(self, given, state, trail):
        return given[:, trail.shape[2]].gather(1, state[..., None].expand(-1, -1, given.shape[3])), state

    def advance(self, given, state, actions):
        return torch.zeros(actions.shape), actions, actions[..., None]


def test_a_wide_beam_finds_what_enumeration_finds():
    torch.manual_seed(0)
    scores = (2 * torch.randn(20, 4, 3, 3)).log_softmax(3)
    scores[:, -1, :, [0, 2]] = NEVER
    found = beam_search(Chain(), scores, torch.zeros(20, 1, dtype=int), torch.zeros(20, 1, 0, 1, dtype=int), 24, 0)
    paths = [(*path, END) for length in range(4) for path in product((0, 2), repeat=length)]
    for table, (best, *_) in zip(scores, found, strict=True):
        totals = {p: sum(float(table[t, (0, *p)[t], p[t]]) for t in range(len(p))) for p in paths}
        assert tuple(best.trail[:, 0]) == max(totals, key=totals.get)
        assert best.score == pytest.approx(max(totals.values()), abs=1e-4)


def test_new_inputs_get_the_right_records_and_only_their_values(model, matches):
    right = 0
    for example, generation in zip(matches[60:], model.generate(matches[60:]), strict=True):
        right += generation.text == example.text[0].replace("made", "scored").partition(" A crowd")[0]
        for record, field, words in said(generation):
            assert words == str(example.records[record].fields.get(field, example.records[record].entity))
    assert right >= 8


def test_unsupported_sentences_are_not_learnt(model):
    words = model.part().system.writer.vocabulary.words
    assert "added" in words
    assert not {"crowd", "9731"} & set(words)


def test_unseen_values_are_copied(model, matches):
    records = [Record("player", {"points": 777, "assists": 888}, "Zoë van Quux"), *matches[0].records]
    [generation] = model.generate([structs.replace(matches[0], records=records)])
    assert generation.text.startswith("Zoë van Quux scored 777 points, with 888 assists.")


def test_batched_decoding_equals_single_decoding_from_any_thread(model, matches):
    examples = [structs.replace(x, records=x.records[: 2 + i % 5]) for i, x in enumerate(matches[60:])]
    with ThreadPoolExecutor(2) as pool:
        single = [one for [one] in pool.map(lambda example: model.generate([example]), examples)]
    for together, alone in zip(model.generate(examples), single, strict=True):
        assert (together.text, together.spans, together.plan) == (alone.text, alone.spans, alone.plan)
        assert together.score == pytest.approx(alone.score, abs=2e-3)


def test_a_plan_of_records_is_followed(model, matches):
    plans = [[[4], [1]], [[0], [5], [2]]]
    generations = model.generate([structs.replace(matches[61], plan=plan) for plan in plans])
    assert [generation.plan for generation in generations] == plans
    assert all(generation.text.count(".") == len(generation.plan) for generation in generations)


def test_a_planned_number_comes_after_the_name_of_its_entity(model, matches):
    [generation] = model.generate([structs.replace(matches[61], plan=[[(3, "points")], [(2, "assists")]])])
    assert [item[:2] for item in said(generation)] == [(3, "entity"), (3, "points"), (2, "entity"), (2, "assists")]


def test_a_plan_with_an_unknown_field_is_refused(model, matches):
    with pytest.raises(C2TError, match=r"pionts.*points"):
        model.generate([structs.replace(matches[61], plan=[[(3, "pionts")]])])


def test_the_planner_alone_gives_the_cells_of_each_sentence(model, matches):
    first, second = sorted(range(6), key=lambda index: -matches[1].records[index].fields["points"])[:2]
    expected = [[(first, "entity"), (first, "points"), (first, "assists")], [(second, "entity"), (second, "points")]]
    assert model.part().system.plan(matches[1:2]) == [expected]


def test_scores_prefer_fluent_texts_and_take_unfinished_ones(model, matches):
    [good] = model.generate(matches[62:63])
    garbled = structs.replace(good, text=good.text.replace("scored", "points"))
    end = good.text.index(".") + 1
    begun = structs.replace(good, text=good.text[:end], spans=[span for span in good.spans if span.end < end])
    none, scores = model.part().system.score(matches[61:63], [[], [good, garbled, begun]])
    assert none == []
    assert -3 < scores[0] < 0
    assert scores[1] < min(scores[0], scores[2]) - 3


def test_the_dynamic_plan_points_at_each_value_as_it_is_written(model, matches):
    [generation] = model.generate(matches[63:64])
    heat = generation.details["dynamic_plan"]
    assert len(heat["weights"]) == len(heat["tokens"])
    for record, field, words in said(generation):
        weights = heat["weights"][heat["tokens"].index(words.split()[-1])]
        assert field == "entity" or heat["items"][weights.index(max(weights))] == [record, field]


@pytest.mark.parametrize(
    "style",
    [Style(ban=("scored",)), Style(ban=("points, with",)), Style(require=("assists",)), Style(max_characters=40)],
)
def test_the_search_itself_obeys_a_style(model, matches, style):
    examples = [structs.replace(x, records=x.records[:3], text=[]) for x in matches[60:64]]
    system = model.part().system
    for example, [free], [ruled] in zip(
        examples, system.generate(examples, Request()), system.generate(examples, Request(1, style)), strict=True
    ):
        assert style.faults(example, free)
        assert not style.faults(example, ruled)


def test_n_best_texts_differ(model, matches):
    [texts] = model.n_best(matches[64:65], 3)
    assert len({generation.text for generation in texts}) == len(texts) > 1


def test_a_saved_model_writes_the_same(model, matches, tmp_path):
    model.save(tmp_path)
    assert c2t.load(tmp_path).generate(matches[60:]) == model.generate(matches[60:])


def test_an_input_with_nothing_known_still_gets_an_answer(model, matches):
    [generation] = model.generate([structs.replace(matches[0], records=[Record("weather", {"wind": 3})])])
    assert generation.spans == []
